// Prints, as a JSON list, what is wrong with each of some documents: null for one that is valid.
//   node validate.js SCHEMA FILE_WITH_A_LIST_OF_DOCUMENTS

import { readFileSync } from "node:fs";
import Ajv from "ajv";

const [schema, documents] = process.argv.slice(2).map((file) => JSON.parse(readFileSync(file, "utf8")));
const ajv = new Ajv({ allowUnionTypes: true });
const isValid = ajv.compile(schema);
console.log(JSON.stringify(documents.map((document) => (isValid(document) ? null : ajv.errorsText(isValid.errors)))));
