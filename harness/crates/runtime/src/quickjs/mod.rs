//! A JavaScript game under QuickJS, inside this process.

mod context;
mod encode;
mod instance;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use instance::QuickJsInstance;

use super::javascript;
use super::preludes::{self, Prelude, Setting};
use super::{About, Capabilities, Code, Observer, Request, Run, Runtime, World, drive};
use crate::build::Bundle;
use crate::error::{Error, Result};
use crate::instrument::{self, Flavour};
use crate::project::{Engine, Game, Limits};
use crate::session::{InProcess, Session};
use crate::state::Rules;

pub struct QuickJs {
    about: About,
    game: Game,
    bundle: Arc<Bundle>,
    has_dom: bool,
    /// Bytecode, which a fresh context loads many times faster than source.
    preludes: Vec<(&'static Prelude, Vec<u8>)>,
    flavours: Mutex<HashMap<Flavour, Arc<[u8]>>>,
}

impl QuickJs {
    pub fn engine_version() -> String {
        format!("QuickJS-NG {}", context::version())
    }

    pub fn open(
        game: &Game,
        engine: &Engine,
        name: String,
        bundle: &Arc<Bundle>,
    ) -> Result<Arc<dyn Runtime>> {
        if engine.program.is_some() || !engine.flags.is_empty() {
            return Err(Error::runtime(
                &name,
                "QuickJS is built in, and takes no `path` or `flags`",
            ));
        }
        Ok(Arc::new(Self::new(game, &engine.name, name, bundle)?))
    }

    pub fn new(game: &Game, engine: &str, name: String, bundle: &Arc<Bundle>) -> Result<Self> {
        let compile = |prelude: &'static Prelude| {
            Ok((prelude, context::compile(prelude.name, &preludes::as_script(prelude.code))?))
        };
        let preludes: Result<_, String> = preludes::needed(
            |word| bundle.mentions(word),
            game.surroundings,
            Setting::of(bundle, false),
        )
        .into_iter()
        .map(compile)
        .collect();
        let preludes = preludes.map_err(|reason| Error::runtime(&name, reason))?;
        let about = About {
            name,
            engine: Some(engine.into()),
            version: Self::engine_version(),
            code: Code::JavaScript(bundle.clone()),
            can: Capabilities {
                count_work: true,
                isolate: true,
                vary_world: true,
                trace_tail_calls: true,
                stay_warm: false,
                take_screenshots: false,
            },
            execution: crate::Execution::Interpreted,
        };
        Ok(Self {
            about,
            game: game.clone(),
            bundle: bundle.clone(),
            has_dom: bundle.has_dom(),
            preludes,
            flavours: Mutex::default(),
        })
    }

    fn bytecode(&self, flavour: Flavour) -> Result<Arc<[u8]>> {
        let mut flavours = self.flavours.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(bytecode) = flavours.get(&flavour) {
            return Ok(bytecode.clone());
        }
        let code = instrument::javascript(&self.bundle, flavour)?;
        let bytecode = context::compile(Bundle::SCRIPT_NAME, &code).map_err(|reason| {
            let place = self
                .bundle
                .frames(&reason)
                .next()
                .map_or_else(|| self.bundle.entry.clone(), |place| place.to_string());
            Error::runtime(
                &self.about.name,
                format!("{place}: {}", reason.lines().next().unwrap_or_default()),
            )
        })?;
        Ok(flavours.entry(flavour).or_insert(bytecode.into()).clone())
    }

    /// A fresh context, in which the game's modules have run.
    pub fn instantiate<'a>(
        &'a self,
        rules: &'a Rules,
        limits: Limits,
        world: &World,
    ) -> Result<QuickJsInstance<'a>> {
        let preludes = self
            .preludes
            .iter()
            .filter(|(prelude, _)| !prelude.for_probes || world.probes.is_some());
        let preludes: Vec<&[u8]> = preludes.map(|(_, bytecode)| bytecode.as_slice()).collect();
        let settings = javascript::settings(&self.game, world, self.has_dom).to_string();
        let instance = QuickJsInstance::new(
            &preludes,
            &self.bytecode(world.flavour)?,
            &settings,
            &self.bundle,
            &self.game.schema,
            rules,
            limits,
        );
        crate::interrupt::check()?;
        instance.map_err(|refusal| Error::runtime(&self.about.name, refusal.at_start()))
    }
}

impl Runtime for QuickJs {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let mut instance = self.instantiate(&request.rules, request.limits, &request.world)?;
        let mut run = drive(&self.about.name, &mut instance, &self.game.schema, request, observer)?;
        if request.world.flavour.has_counters() {
            instance.with_counters(|counters| run.counters = counters.into());
        }
        if request.world.reports_probes() {
            run.probed = instance.probed();
        }
        Ok(run)
    }

    fn session(&self, limits: Limits, _: crate::Start) -> Result<Option<Box<dyn Session + '_>>> {
        let world = World { flavour: Flavour::Covered, ..World::default() };
        let instance = self.instantiate(&self.game.rules, limits, &world)?;
        Ok(Some(Box::new(InProcess {
            name: &self.about.name,
            schema: &self.game.schema,
            instance,
        })))
    }
}
