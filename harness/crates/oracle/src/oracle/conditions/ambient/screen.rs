//! The options of `ambient` that only a game with a DOM has: its screen, its browser and the pace of its frames.

use std::hash::{Hash, Hasher};

use fastrand::Rng;
use rustc_hash::FxHasher;

use crate::case::generate::pick;
use crate::error::Result;
use crate::oracle::conditions::{BaseRun, Choices};
use crate::project::Game;
use crate::runtime::{Report, Request, Screen, Watch, World};

/// A phone each way up, a tablet, a laptop and a desktop.
const SIZES: [&str; 5] = ["390x844", "844x390", "820x1180", "1366x641", "2560x1313"];
const PIXEL_RATIOS: [&str; 4] = ["1.25", "1.5", "2", "3"];
/// Those of `js/web/screen.js`.
const AGENTS: [&str; 4] = ["iphone", "android", "firefox", "safari"];
const LARGEST_SIDE: u32 = 16_384;

/// Draws options to go with those that are chosen already.
pub fn draw(choices: &Choices, game: &Game) -> Vec<String> {
    let mut hasher = FxHasher::default();
    choices.options.hash(&mut hasher);
    let rng = &mut Rng::with_seed(hasher.finish());
    let mut options = vec![
        format!("window={}", pick(&SIZES, rng)),
        format!("pixel-ratio={}", pick(&PIXEL_RATIOS, rng)),
        format!("agent={}", pick(&AGENTS, rng)),
    ];
    let rates = other_rates(game);
    if !rates.is_empty() {
        options.push(format!("frames={}", pick(&rates, rng)));
    }
    // Now and then one is left out, so that one fault does not hide another.
    if rng.bool() {
        options.remove(rng.usize(..options.len()));
    }
    options
}

/// Every option that a player's machine can be guessed to have had.
pub fn all(game: &Game) -> Vec<String> {
    let named = |name: &str, values: &[&str]| -> Vec<String> {
        values.iter().map(|value| format!("{name}={value}")).collect()
    };
    let rates = other_rates(game).iter().map(|rate| format!("frames={rate}")).collect();
    [named("window", &SIZES), named("pixel-ratio", &PIXEL_RATIOS), named("agent", &AGENTS), rates]
        .concat()
}

fn other_rates(game: &Game) -> Vec<f64> {
    game.frame_rates.iter().copied().filter(|rate| *rate != game.tick_rate).collect()
}

pub fn apply(name: &str, value: &str, screen: &mut Screen) -> Option<()> {
    let number =
        |least: f64, most: f64| value.parse().ok().filter(|own| (least..=most).contains(own));
    match name {
        "window" => {
            let side =
                |text: &str| text.parse().ok().filter(|own| (1..=LARGEST_SIDE).contains(own));
            let (width, height) = value.split_once('x')?;
            screen.size = Some([side(width)?, side(height)?]);
        }
        "pixel-ratio" => screen.pixel_ratio = Some(number(0.1, 10.0)?),
        "agent" if AGENTS.contains(&value) => screen.agent = Some(value.into()),
        "frames" => screen.frame_rate = Some(number(1.0, 1000.0)?),
        _ => return None,
    }
    Some(())
}

pub fn describe(name: &str, value: &str) -> Option<String> {
    Some(match name {
        "window" => format!("the window is {value}"),
        "pixel-ratio" => format!("the pixel ratio is {value}"),
        "agent" => format!("the user agent is {value}'s"),
        "frames" => format!("there are {value} frames a second"),
        _ => return None,
    })
}

/// A game may count frames, or take fixed steps by the clock, and either is sound. This says whether the
/// run holds for longer where a tick keeps its time and gets more frames than where it stays one frame.
pub fn keeps_time(base: &BaseRun<'_>, frame_rate: f64) -> Result<bool> {
    let digests = |screen: Screen| {
        let (watch, world) = (Watch::all(Report::Digest), World { screen, ..World::default() });
        let request = Request { watch, world, ..base.blank.clone() };
        base.runtime.run(&request.whole(base.case)).map(|run| run.digests)
    };
    let usual = digests(Screen::default())?;
    let holds_for = |splits_ticks| {
        let varied =
            digests(Screen { frame_rate: Some(frame_rate), splits_ticks, ..Screen::default() });
        varied.map(|own| own.iter().zip(&usual).take_while(|(own, usual)| own == usual).count())
    };
    let by_frames = holds_for(false)?;
    Ok(by_frames < usual.len() && holds_for(true)? > by_frames)
}
