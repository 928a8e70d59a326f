//! What a condition does to a compiled game: another build, other answers from the platform, or both.

use std::sync::Arc;

use super::conditions::BaseRun;
use super::{Choices, Condition, Fit};
use crate::build::{Variant, has_cpp};
use crate::error::{Error, Result};
use crate::event::Class;
use crate::runtime::{About, Code, Interposition, Lineup, Observer, Rebuilt, Run, World};

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub variant: Variant,
    pub interposition: Option<Interposition>,
    /// Of a cause that is only known as where the builds part.
    pub class: Class,
    /// Another change to the same effect, whose calls can be tried one by one.
    pub stand_in: Option<Box<Change>>,
}

impl Change {
    /// `None` for a game that has no native library.
    pub fn of_platform(lineup: &Lineup, interposition: Interposition) -> Option<Self> {
        lineup
            .builds
            .native
            .as_ref()
            .map(|_| Self { interposition: Some(interposition), ..Self::default() })
    }

    /// `None` for a game that samerun does not compile.
    pub fn of_build(lineup: &Lineup, variant: Variant, class: Class) -> Option<Self> {
        lineup.can_rebuild(variant.is_wasm).then(|| Self { variant, class, ..Self::default() })
    }

    /// `None` for a game that samerun does not compile from C or C++.
    pub fn of_c(lineup: &Lineup, variant: Variant, class: Class) -> Option<Self> {
        lineup.game.sources.c.as_ref().and_then(|_| Self::of_build(lineup, variant, class))
    }

    pub fn is_for(&self, runtime: &About) -> bool {
        matches!(
            (&runtime.code, self.variant.is_wasm),
            (Code::Native, false) | (Code::Wasm { .. }, true)
        )
    }

    pub fn build(&self, lineup: &Lineup) -> Result<Arc<Rebuilt>, String> {
        lineup.rebuilt(&self.variant, &|_| {}).unwrap_or_else(|error| Err(error.to_string()))
    }
}

pub fn is_cpp(lineup: &Lineup) -> bool {
    lineup.game.sources.c.as_ref().is_some_and(has_cpp)
}

/// `reaches` says whether the build has anything for the change to act on.
pub fn fit(
    condition: &dyn Condition,
    lineup: &Lineup,
    runtime: &About,
    reaches: impl Fn(&Rebuilt) -> bool,
) -> Fit {
    let is_prebuilt = matches!(runtime.code, Code::Native) && !lineup.can_rebuild(false);
    match condition.change(lineup, &Choices::default()) {
        Some(change) if change.is_for(runtime) => match change.build(lineup) {
            Ok(built) => Fit::if_used(built.has_effect && reaches(&built)),
            Err(reason) => Fit::Unavailable(reason),
        },
        None if is_prebuilt => Fit::Unsupported,
        _ => Fit::OfOtherBuilds,
    }
}

/// Whether a native library takes a function with one of these words in its name.
pub fn imports(built: &Rebuilt, words: &[&str]) -> bool {
    built.imports.iter().any(|name| words.iter().any(|word| name.contains(word)))
}

pub fn play(
    condition: &dyn Condition,
    base: BaseRun<'_>,
    choices: &Choices,
    observer: Observer<'_>,
) -> Result<Run> {
    let refuse = |reason: &str| {
        Error::Refused(format!("the condition `{}` cannot be played: {reason}", condition.name()))
    };
    let change = condition
        .change(base.lineup, choices)
        .ok_or_else(|| refuse("the game has no such build, or it has no such option"))?;
    let built = base.lineup.rebuilt(&change.variant, &|_| {})?.map_err(|reason| refuse(&reason))?;
    let world =
        World { interposition: change.interposition.map(Box::new), ..base.blank.world.clone() };
    let mut request = base.blank.whole(base.case);
    request.world = world;
    built.runtime.observe(&request, observer)
}
