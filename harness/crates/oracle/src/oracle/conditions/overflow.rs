//! Plays a Rust game's build with overflow checks. It does not check the game's dependencies.

use super::{BaseRun, Choices, Condition, Fit};
use crate::build::Builder;
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Code, Lineup, Observer, Run, Wasm};

#[derive(Debug)]
pub struct Overflow;

impl Condition for Overflow {
    fn name(&self) -> &'static str {
        "overflow"
    }

    fn kind(&self) -> Kind {
        Kind::Crash
    }

    fn prepare(&self, lineup: &mut Lineup, builder: &mut Builder<'_>) -> Result<()> {
        if lineup.builds.wasm.is_some()
            && let Some(module) = builder.overflow_checked(&lineup.game)?
        {
            let checked = Wasm::open(builder.project, &lineup.game, "wasm", &module)?;
            lineup.variants.insert(self.name(), checked);
        }
        Ok(())
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        match (&runtime.code, lineup.variants.get(self.name())) {
            (Code::JavaScript(_), _) => Fit::NothingToChange,
            (_, Some(checked)) if checked.about().shares_build(runtime) => Fit::Applies,
            _ => Fit::Unsupported,
        }
    }

    fn play(&self, base: BaseRun<'_>, _: &Choices, observer: Observer<'_>) -> Result<Run> {
        let checked = base.lineup.variants.get(self.name()).map_or(base.runtime, AsRef::as_ref);
        checked.observe(&base.blank.whole(base.case), observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with overflow checks".into()
    }

    fn help(&self) -> &'static str {
        "a debug build panics here and a release build wraps; say which is meant with `wrapping_*`, `saturating_*` or a wider type"
    }
}
