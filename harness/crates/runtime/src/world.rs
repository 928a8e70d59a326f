//! What surrounds a game: the stand-in clock, randomness, zone and locale, and any probes.

use serde::{Deserialize, Serialize};

use crate::instrument::Flavour;
use crate::probes::Probes;

/// What surrounds a game. The default is the same on every runtime.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct World {
    /// Added to the stand-in clock. In JavaScript, a shifted clock also runs at an uneven pace.
    pub clock_shift_ms: i64,
    /// Chooses the stream of `Math.random` and of WASI's random bytes.
    pub random_seed: u32,
    /// One of the zones in `js/clock.js`; `None` is UTC.
    pub zone: Option<String>,
    /// One of the locales in `js/locale.js`; `None` is `en-US`.
    pub locale: Option<String>,
    /// For a game with a DOM.
    pub screen: Screen,
    /// Which rewriting of a JavaScript game to run.
    pub flavour: Flavour,
    /// Their scripts are loaded only when there are some.
    pub probes: Option<Box<Probes>>,
    /// For a compiled game.
    #[serde(skip)]
    pub interposition: Option<Box<crate::Interposition>>,
}

/// What a page is shown on. The usual value of each `None` is in `js/web/screen.js`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Screen {
    pub size: Option<[u32; 2]>,
    pub pixel_ratio: Option<f64>,
    /// Whose user agent string it has.
    pub agent: Option<String>,
    /// Frames a second, where that is not the tick rate.
    pub frame_rate: Option<f64>,
    /// Whether a tick then keeps its time and has several frames, or stays one frame and takes that one's time.
    pub splits_ticks: bool,
}

impl Screen {
    pub const USUAL_SIZE: [u32; 2] = [1280, 720];
}

impl World {
    /// What the stand-in clock shows at tick 0, unless it is shifted.
    pub const START_MS: i64 = 1_704_110_400_000;

    /// Whether a run reports what the probes recorded or, where lines are counted, `js/audit.js`.
    pub(crate) fn reports_probes(&self) -> bool {
        self.probes.is_some() || self.flavour == Flavour::OwnLines
    }

    /// The same world, with one more of the probes' settings.
    pub fn probing(mut self, set: impl FnOnce(&mut Probes)) -> Self {
        set(self.probes.get_or_insert_default());
        self
    }

    /// The same world, in a flavour whose `**` the probes can reach.
    pub fn reaching_powers(mut self) -> Self {
        if self.flavour == Flavour::Plain {
            self.flavour = Flavour::Powers;
        }
        self
    }
}
