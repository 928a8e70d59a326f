//! A Rust game that is linked into this process, as in a user's test or fuzz target.
//!
//! Nothing here can stop a hang or survive an abort. The runtimes that count work play first and keep the
//! worst from it.

use std::env::consts::{ARCH, OS};

use samerun_sdk::abi::{self, Export, REPLY_HEADER};

use super::abi::{AbiInstance, Exports};
use super::{About, Call, Capabilities, Code, Observer, Request, Run, Runtime, drive};
use crate::case::Schema;
use crate::error::{Error, Result};

const NAME: &str = "native";
const EXPORT: &str = "game";

pub struct Linked {
    about: About,
    schema: Schema,
    export: Export,
}

impl Linked {
    pub fn new<G: samerun_sdk::Sim + 'static>(schema: &Schema) -> Self {
        let about = About {
            name: NAME.into(),
            engine: None,
            version: format!("{ARCH} {OS}, linked"),
            code: Code::Native,
            can: Capabilities::default(),
            execution: crate::Execution::Native,
        };
        Self {
            about,
            schema: schema.clone(),
            export: Export { name: EXPORT, slot: abi::slot::<G>, declarations: Default::default },
        }
    }
}

impl Runtime for Linked {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let exports = LinkedExports { export: self.export, session: abi::Session::default() };
        let mut instance = AbiInstance::new(exports, EXPORT, &self.schema)
            .map_err(|refusal| Error::runtime(NAME, refusal.at_start()))?;
        // A panic within a leap would not tell its tick.
        instance.leaps = false;
        drive(NAME, &mut instance, &self.schema, request, observer)
    }
}

struct LinkedExports {
    export: Export,
    session: abi::Session,
}

impl Exports for LinkedExports {
    fn version(&mut self) -> Call<u32> {
        Ok(abi::VERSION)
    }

    fn set_argument(&mut self, bytes: &[u8]) -> Call<()> {
        bytes.clone_into(&mut self.session.argument);
        Ok(())
    }

    fn call(&mut self, operation: u32) -> Call<(u32, &[u8])> {
        let (header, body) = self.session.call(&[self.export], operation).split_at(REPLY_HEADER);
        Ok((header[0].into(), body))
    }
}
