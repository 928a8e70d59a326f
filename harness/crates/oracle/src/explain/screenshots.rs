//! Photographs a page at a fault, in a real browser.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::prober::tolerate;
use crate::error::Result;
use crate::event::{Group, Screenshot};
use crate::oracle::{Experiment, Oracle, Side};
use crate::runtime::{Report, Runtime, Watch};

/// Larger ones are left out, since every report holds them all.
const MOST_BYTES: usize = 4 << 20;

/// One for each group of sides that has a browser in it. Under a condition, any browser can play both sides.
pub fn screenshots(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    tick: u32,
    groups: &[Group],
) -> Result<Vec<Screenshot>> {
    let runtimes = oracle.lineup.runtimes.iter().map(AsRef::as_ref);
    let browsers: Vec<&dyn Runtime> =
        runtimes.filter(|own| own.about().can.take_screenshots).collect();
    let sides: Vec<Side<'_>> = match &experiment.variation {
        Some(variation) => {
            let varied = oracle.lineup.runtime(&variation.runtime);
            let browser = browsers
                .iter()
                .find(|own| varied.is_some_and(|it| it.about().shares_build(own.about())));
            let both =
                |&runtime| [Side::plain(runtime), Side { runtime, variation: Some(variation) }];
            browser.into_iter().flat_map(both).collect()
        }
        None => {
            let browser = |group: &Group| {
                browsers.iter().find(|own| group.runtimes.contains(&own.about().name))
            };
            groups.iter().filter_map(browser).map(|&own| Side::plain(own)).collect()
        }
    };
    let (case, mut taken) = (experiment.case.cut(tick), Vec::new());
    for side in sides {
        let watch = Watch::last(Report::Screenshot);
        tolerate(side.play(oracle, &case, watch, &oracle.world, &mut |sight| {
            if sight.bytes.len() <= MOST_BYTES {
                taken.push(Screenshot {
                    side: side.name(),
                    png: BASE64_STANDARD.encode(sight.bytes),
                });
            }
        }))?;
    }
    Ok(taken)
}
