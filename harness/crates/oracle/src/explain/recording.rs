//! Names what a game's own recording gives back otherwise than it was played.

use super::{Explanation, Facts, prober};
use crate::case::{Case, Field, FieldValue};
use crate::error::Result;
use crate::event::Class;
use crate::oracle::Side;
use crate::oracle::conditions::{self, Exposes};
use crate::runtime::Request;

const MOST_CAUSES: usize = 3;

pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let Some((varied, Exposes::Recording)) = facts.exposed() else { return Ok(()) };
    let (oracle, live) = (facts.oracle, &facts.experiment.case);
    let (schema, blank) =
        (&oracle.lineup.game.schema, Request::new(oracle.watch(), &oracle.rules, oracle.limits));
    let Ok(back) = conditions::played_back(varied.runtime, schema, &blank, live)? else {
        return Ok(());
    };

    let last_state = |case: &Case| {
        Side::plain(varied.runtime).last_state(oracle, case, &oracle.world).map(|(state, _)| state)
    };
    let usual = last_state(live)?;
    let mut losses = Vec::new();
    let lost = |field: &Field, when: &str, played: &FieldValue, given: &FieldValue| {
        format!(
            "`{}`{when} is {played} in play, and {given} once recorded and imported",
            field.name
        )
    };
    if !facts.prober.agree(
        last_state(&Case { setup: back.setup.clone(), ..live.clone() })?.as_ref(),
        usual.as_ref(),
    ) {
        let values = schema.setup.iter().zip(live.setup.iter().zip(&back.setup));
        losses.extend(
            values
                .filter(|(_, (a, b))| a != b)
                .map(|(field, (a, b))| lost(field, " of the setup", a, b)),
        );
    }
    // The last inputs come first, since a value that is held from before may never have mattered.
    for tick in (0..live.ticks).rev() {
        let [played, given] = [live, &back].map(|case| {
            case.stretches(schema, tick..tick + 1)
                .advance()
                .map(|(input, _)| input.to_vec())
                .unwrap_or_default()
        });
        for (slot, (a, b)) in (0..).zip(played.iter().zip(&given)).filter(|(_, (a, b))| a != b) {
            let player = schema
                .players
                .map(|_| format!(" of player {}", schema.player(slot)))
                .unwrap_or_default();
            losses.push(lost(schema.field(slot), &format!("{player} at tick {tick}"), a, b));
        }
        if losses.len() >= MOST_CAUSES {
            break;
        }
    }
    let causes = losses.into_iter().take(MOST_CAUSES);
    found
        .causes
        .extend(causes.map(|message| prober::cause(Class::LostInRecording, message, None, &[])));
    Ok(())
}
