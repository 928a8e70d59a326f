//! Makes a script of a module and its wasm-bindgen glue, which the engines then run as any other.

use base64::Engine;
use serde_json::json;

use super::keep_text;
use crate::error::{Error, Result};
use crate::files;
use crate::project::{Game, Glued, Project};

pub fn write_entry(project: &Project, game: &Game, glued: &Glued) -> Result<()> {
    keep_text(project, "glued/abi.js", include_str!("../../js/glued.js"))?;
    let module = std::fs::read(&glued.module).map_err(Error::file(&glued.module))?;
    let glue = crate::syntax::as_url(&project.relative(&glued.glue));
    let moves = if game.schema.move_field().is_some() { ", moves" } else { "" };
    let code = format!(
        "import * as glue from {};\nimport {{ open }} from \"../abi.js\";\nexport const {{ init, step, state, over, invariant, checksum{moves} }} = open(glue, \"{}\", {});\n",
        json!(format!("../../../{glue}")),
        base64::engine::general_purpose::STANDARD.encode(module),
        json!(game.sources.export),
    );
    files::write_output(&glued.entry, code.as_bytes())
}
