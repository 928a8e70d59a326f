//! Changes the stand-in clock, random stream, time zone and locale, each by an option of its own.
//!
//! A native game gets them from the shim, and also its folders' entries in another order. A game
//! with a DOM has more options, in `ambient/screen.rs`.

mod screen;

use fastrand::Rng;
use jiff::Timestamp;

use super::{
    BaseRun, Change, Choices, Clues, Condition, Effort, Exposes, Fit, change, unknown_option,
};
use crate::case::generate::pick;
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::project::Game;
use crate::runtime::{About, Code, Interposition, Lineup, Observer, Run, Source, World};

const AMBIENT_WORDS: &[&str] = &[
    "Date",
    "performance",
    "Temporal",
    "random",
    "crypto",
    "toLocale",
    "localeCompare",
    "Intl",
    ".language",
    "setTimeout",
    "setInterval",
    "requestAnimationFrame",
    "WebAssembly",
    "__samerun$load",
];

/// Those of `js/clock.js`. The first three are on the day before at midnight UTC.
const ZONES: [&str; 7] = [
    "America/New_York",
    "America/St_Johns",
    "America/Santiago",
    "Europe/Berlin",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
    "Pacific/Kiritimati",
];
/// The same as `TZ` takes them, where the machine has no table of zones.
const ZONE_RULES: [&str; 7] = [
    "EST5EDT,M3.2.0,M11.1.0",
    "NST3:30NDT,M3.2.0,M11.1.0",
    "<-04>4<-03>,M9.1.6/24,M4.1.6/24",
    "CET-1CEST,M3.5.0,M10.5.0/3",
    "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
    "<+0545>-5:45",
    "<+14>-14",
];
const FOLDERS_REVERSED: &str = "folders=reversed";
/// Those of `js/locale.js`. Each has a decimal comma.
const LOCALES: [&str; 6] = ["de-DE", "sv-SE", "da-DK", "cs-CZ", "et-EE", "tr-TR"];

/// In seconds: midnights UTC that end a year, a leap day and a week, and New York's two clock changes.
const TURNING_POINTS: [i64; 5] =
    [1_767_225_600, 1_835_481_600, 1_750_032_000, 1_741_503_600, 1_762_063_200];
const YEAR_MS: i64 = 365 * 24 * 3_600_000;

#[derive(Debug)]
pub struct Ambient;

impl Condition for Ambient {
    fn name(&self) -> &'static str {
        "ambient"
    }

    fn kind(&self) -> Kind {
        Kind::Ambient
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::Calls)
    }

    fn wasi_source(&self, option: &str) -> Option<(Class, &'static str)> {
        match option.split_once('=')?.0 {
            "clock" => Some((Class::Clock, "clock")),
            "random" => Some((Class::Random, "random bytes")),
            _ => None,
        }
    }

    /// With no options, it changes everything.
    fn change(&self, lineup: &Lineup, choices: &Choices) -> Option<Change> {
        let all = [
            "clock=2025-06-15T23:59:59Z",
            "random=1",
            "zone=America/New_York",
            "locale=de-DE",
            FOLDERS_REVERSED,
        ]
        .map(String::from);
        let (mut world, mut varied) = (World::default(), Vec::new());
        for option in if choices.options.is_empty() { &all[..] } else { &choices.options } {
            apply(option, &mut world)?;
            varied.push(match option.split_once('=')?.0 {
                "clock" => Source::Clock,
                "random" => Source::Random,
                "zone" => Source::Zone,
                "locale" => Source::Locale,
                _ => Source::Directory,
            });
        }
        let zone = ZONES
            .iter()
            .position(|name| world.zone.as_deref() == Some(name))
            .map(|at| ZONE_RULES[at].into());
        let (seed, clock_shift_ms) = (world.random_seed, world.clock_shift_ms);
        Change::of_platform(
            lineup,
            Interposition { varied, seed, clock_shift_ms, zone, ..Interposition::default() },
        )
    }

    fn adapt(&self, choices: &mut Choices, game: &Game, runtime: &About) {
        if has_dom(runtime) {
            choices.options.extend(screen::draw(choices, game));
        }
        choices
            .options
            .extend(matches!(runtime.code, Code::Native).then(|| FOLDERS_REVERSED.into()));
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        match &runtime.code {
            Code::Native => change::fit(self, lineup, runtime, |_| true),
            Code::Wasm { uses_wasi: false } => Fit::NothingToChange,
            _ if !runtime.can.vary_world => Fit::Unsupported,
            Code::JavaScript(bundle) => Fit::if_used(
                bundle.has_dom() || AMBIENT_WORDS.iter().any(|word| bundle.code.contains(word)),
            ),
            _ => Fit::Applies,
        }
    }

    /// WASI's monotonic clock runs on through `init` and `load`, and a timer is not saved.
    fn outranks(&self) -> &'static [Kind] {
        &[Kind::Leak, Kind::Restore]
    }

    fn cross_check(&self, _: &Case, runtime: &About) -> Option<Choices> {
        let options = vec!["clock=2025-06-15T23:59:59Z".into()];
        matches!(runtime.code, Code::Wasm { uses_wasi: true })
            .then(|| Choices { options, ..Choices::default() })
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, choices: &Choices) -> Effort {
        // Up to three more runs tell how the game takes another pace of frames.
        let runs = if choices.option("frames").is_some() { 4 } else { 1 };
        Effort { fresh_starts: runs, ticks: ticks.saturating_mul(runs) }
    }

    /// Options are left out now and then, so that one fault does not hide another.
    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        let start_ms = if rng.bool() {
            pick(&TURNING_POINTS, rng) * 1000 - rng.i64(1..2000)
        } else {
            World::START_MS + rng.i64(1..4 * YEAR_MS)
        };
        let mut options = vec![
            format!("clock={}", Timestamp::from_millisecond(start_ms).unwrap_or_default()),
            format!("random={}", rng.u32(1..)),
            format!("zone={}", pick(if rng.bool() { &ZONES[..3] } else { &ZONES }, rng)),
            format!("locale={}", pick(&LOCALES, rng)),
        ];
        if rng.bool() {
            options.remove(rng.usize(..2));
        }
        Choices { options, ..Choices::default() }
    }

    /// A clock or a random stream cannot be guessed, but a zone or a locale can.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        let mut options = vec![FOLDERS_REVERSED.to_owned()];
        options.extend(ZONES.map(|zone| format!("zone={zone}")));
        options.extend(LOCALES.map(|locale| format!("locale={locale}")));
        if has_dom(clues.runtime.about()) {
            options.extend(screen::all(&clues.oracle.lineup.game));
        }
        options.retain(|option| {
            option.split_once('=').is_some_and(|(name, _)| so_far.option(name).is_none())
        });
        Ok(vec![options.into_iter().map(|option| so_far.clone().with(option)).collect()])
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        if matches!(base.runtime.about().code, Code::Native) && !choices.options.is_empty() {
            return change::play(self, base, choices, observer);
        }
        let mut world = base.blank.world.clone();
        for option in &choices.options {
            apply(option, &mut world).ok_or_else(|| unknown_option(self, option))?;
        }
        if let Some(rate) = world.screen.frame_rate {
            world.screen.splits_ticks = screen::keeps_time(&base, rate)?;
        }
        base.play_in(world, observer)
    }

    fn describe(&self, choices: &Choices) -> String {
        let change = |option: &String| match option.split_once('=') {
            Some(("clock", start)) => format!("the clock starts at {start} and runs unevenly"),
            Some(("zone", zone)) => format!("the time zone is {zone}"),
            Some(("locale", locale)) => format!("the locale is {locale}"),
            Some(("folders", _)) => "folders are listed in another order".into(),
            other => other
                .and_then(|(name, value)| screen::describe(name, value))
                .unwrap_or_else(|| "the system gives other random numbers".into()),
        };
        format!("when {}", choices.options.iter().map(change).collect::<Vec<_>>().join(", and "))
    }

    fn help(&self) -> &'static str {
        "take time from the tick, randomness from a generator seeded by the setup, dates in UTC, and compare text with `<`"
    }
}

fn has_dom(runtime: &About) -> bool {
    runtime.bundle().is_some_and(|bundle| bundle.has_dom())
}

fn apply(option: &str, world: &mut World) -> Option<()> {
    match option.split_once('=')? {
        ("clock", start) => {
            world.clock_shift_ms =
                start.parse::<Timestamp>().ok()?.as_millisecond() - World::START_MS;
        }
        ("random", seed) => world.random_seed = seed.parse().ok()?,
        ("zone", zone) if ZONES.contains(&zone) => world.zone = Some(zone.into()),
        ("locale", locale) if LOCALES.contains(&locale) => world.locale = Some(locale.into()),
        _ if option == FOLDERS_REVERSED => {}
        (name, value) => screen::apply(name, value, &mut world.screen)?,
    }
    Some(())
}
