//! Makes a wasm module ask its host about each sign that processors choose differently: that of a NaN
//! which an operation makes, and that of the least or greatest of 0 and -0.

use std::collections::{HashMap, HashSet};

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    BlockType, CodeSection, EntityType, Function, ImportSection, Module, SectionId, TypeSection,
    ValType,
};
use wasmparser::{
    CustomSectionReader, FunctionBody, ImportSectionReader, KnownCustom, Name, Operator, Parser,
    Payload, TypeRef, TypeSectionReader,
};

use crate::build::data;
use crate::error::{Error, Result};

/// It is given both operands as `f64` and a position in [`OPERATIONS`], and says whether to flip the result's sign.
pub const IMPORT: (&str, &str) = ("samerun", "sign");
pub const OPERATIONS: [&str; 7] = ["+", "-", "*", "/", "sqrt", "min", "max"];
const SQRT: i32 = 4;
pub const FIRST_OF_ZEROS: i32 = 5;

pub struct Hooked {
    pub bytes: Vec<u8>,
    /// For the offset of each call, where it or its operation was in the original.
    pub original_offsets: HashMap<u64, u64>,
    pub sites: usize,
}

pub fn instrument(wasm: &[u8]) -> Result<Hooked> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::Build(format!("cannot rewrite the wasm module: {cause}"))
    };
    let (mut rewriter, mut module) =
        (Rewriter::survey(wasm).map_err(|error| refuse(&error))?, Module::new());
    rewriter
        .parse_core_module(&mut module, Parser::new(0), wasm)
        .map_err(|error| refuse(&error))?;
    let (bytes, mut offsets) = (module.finish(), Vec::new());
    for payload in Parser::new(0).parse_all(&bytes).flatten() {
        let Payload::CodeSectionEntry(body) = payload else { continue };
        let operators = body
            .get_operators_reader()
            .map_err(|error| refuse(&error))?
            .into_iter_with_offsets()
            .flatten();
        offsets.extend(operators.filter(|(own, _)| is_call(own)).map(|(_, offset)| offset as u64));
    }
    Ok(Hooked {
        original_offsets: offsets.into_iter().zip(rewriter.calls).collect(),
        sites: rewriter.sites,
        bytes,
    })
}

fn is_call(operator: &Operator<'_>) -> bool {
    matches!(operator, Operator::Call { .. } | Operator::CallIndirect { .. })
}

#[derive(Default)]
struct Rewriter {
    /// For each type, how many parameters it has.
    parameters: Vec<u32>,
    function_types: Vec<u32>,
    imported: u32,
    /// The C library's `fmin` and its kin, each with whether it is of `f32`, and its operation.
    extremes: HashMap<u32, (bool, i32)>,
    has_import: bool,
    bodies: u32,
    calls: Vec<u64>,
    sites: usize,
}

impl Rewriter {
    fn survey(wasm: &[u8]) -> wasmparser::Result<Self> {
        let mut own = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(types) => {
                    for kind in types.into_iter_err_on_gc_types() {
                        own.parameters.push(kind?.params().len() as u32);
                    }
                }
                Payload::ImportSection(imports) => {
                    own.imported = imports
                        .into_imports()
                        .flatten()
                        .filter(|own| matches!(own.ty, TypeRef::Func(_)))
                        .count() as u32
                }
                Payload::FunctionSection(functions) => {
                    own.function_types = functions.into_iter().collect::<Result<_, _>>()?
                }
                Payload::CustomSection(section) => own.find_extremes(&section),
                _ => {}
            }
        }
        Ok(own)
    }

    fn find_extremes(&mut self, section: &CustomSectionReader<'_>) {
        let KnownCustom::Name(names) = section.as_known() else { return };
        let known = HashSet::from(["fmin", "fmax", "fminimum_num", "fmaximum_num"]);
        for subsection in names.map_while(|own| own.ok()) {
            let Name::Function(names) = subsection else { continue };
            for naming in names.into_iter().map_while(|own| own.ok()) {
                let of_f32 = naming.name.strip_suffix('f');
                if known.contains(of_f32.unwrap_or(naming.name)) {
                    self.extremes.insert(
                        naming.index,
                        (
                            of_f32.is_some(),
                            FIRST_OF_ZEROS + i32::from(naming.name.starts_with("fmax")),
                        ),
                    );
                }
            }
        }
    }

    fn operation(&self, operator: &Operator<'_>) -> Option<(bool, i32)> {
        use Operator::*;
        let of_f32 = [F32Add, F32Sub, F32Mul, F32Div, F32Sqrt, F32Min, F32Max];
        let of_f64 = [F64Add, F64Sub, F64Mul, F64Div, F64Sqrt, F64Min, F64Max];
        let among =
            |all: &[Operator<'_>]| all.iter().position(|own| own == operator).map(|at| at as i32);
        match operator {
            Call { function_index } => self.extremes.get(function_index).copied(),
            _ => among(&of_f32).map(|at| (true, at)).or(among(&of_f64).map(|at| (false, at))),
        }
    }

    fn add_import(&mut self, imports: &mut ImportSection) {
        self.has_import = true;
        imports.import(IMPORT.0, IMPORT.1, EntityType::Function(self.parameters.len() as u32));
    }
}

impl Reencode for Rewriter {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(index + u32::from(index >= self.imported))
    }

    fn parse_type_section(
        &mut self,
        types: &mut TypeSection,
        section: TypeSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        utils::parse_type_section(self, types, section)?;
        types.ty().function([ValType::F64, ValType::F64, ValType::I32], [ValType::I32]);
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: ImportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        utils::parse_import_section(self, imports, section)?;
        self.add_import(imports);
        Ok(())
    }

    fn intersperse_section_hook(
        &mut self,
        module: &mut Module,
        _: Option<SectionId>,
        before: Option<SectionId>,
    ) -> Result<(), reencode::Error> {
        if !self.has_import && before == Some(SectionId::Function) {
            let mut imports = ImportSection::new();
            self.add_import(&mut imports);
            module.section(&imports);
        }
        Ok(())
    }

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: FunctionBody<'_>,
    ) -> Result<(), reencode::Error> {
        let kind = self
            .function_types
            .get(self.bodies as usize)
            .and_then(|own| self.parameters.get(*own as usize));
        let (mut first_free, mut locals) = (kind.copied().unwrap_or_default(), Vec::new());
        // Their callers are asked, and asking twice would flip twice.
        let is_extreme = self.extremes.contains_key(&(self.imported + self.bodies));
        self.bodies += 1;
        for local in body.get_locals_reader()? {
            let (count, kind) = local?;
            first_free += count;
            locals.push((count, self.val_type(kind)?));
        }
        locals.extend([(3, ValType::F32), (3, ValType::F64)]);
        let mut function = Function::new(locals);
        for operator in body.get_operators_reader()?.into_iter_with_offsets() {
            let (operator, offset) = operator?;
            self.calls.extend(is_call(&operator).then_some(offset as u64));
            let (hooked, instruction) =
                (self.operation(&operator).filter(|_| !is_extreme), self.instruction(operator)?);
            let Some((is_f32, operation)) = hooked else {
                function.instruction(&instruction);
                continue;
            };
            let [a, b, result] = [0, 1, 2].map(|at| first_free + at + if is_f32 { 0 } else { 3 });
            match operation {
                SQRT => function.instructions().local_tee(a).local_tee(b),
                _ => function.instructions().local_set(b).local_tee(a).local_get(b),
            };
            let mut code = function.instruction(&instruction).instructions();
            code.local_tee(result);
            match (operation < FIRST_OF_ZEROS, is_f32) {
                (true, true) => code.local_get(result).f32_ne(),
                (true, false) => code.local_get(result).f64_ne(),
                (false, true) => code.f32_const(0.0.into()).f32_eq(),
                (false, false) => code.f64_const(0.0.into()).f64_eq(),
            };
            code.if_(BlockType::Empty);
            match is_f32 {
                true => code.local_get(a).f64_promote_f32().local_get(b).f64_promote_f32(),
                false => code.local_get(a).local_get(b),
            };
            code.i32_const(operation).call(self.imported).if_(BlockType::Empty).local_get(result);
            if is_f32 {
                code.f32_neg()
            } else {
                code.f64_neg()
            };
            code.local_set(result).end().end().local_get(result);
            self.calls.push(offset as u64);
            self.sites += 1;
        }
        code.function(&function);
        Ok(())
    }

    fn parse_custom_section(
        &mut self,
        module: &mut Module,
        section: CustomSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        if ["name", data::SECTION].contains(&section.name()) {
            utils::parse_custom_section(self, module, section)?;
        }
        Ok(())
    }
}
