//! Shares the time among the searches of one command.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::budget::{Budget, GRACE};
use super::rounds::Search;
use super::{Options, Results, Searched, require_reach};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::{Kind, Listener, SearchLimit};
use crate::interrupt;
use crate::oracle::Oracle;
use crate::project::Project;
use crate::runtime::Lineup;

/// The share of a game's own time limit that is kept for bundling it, stopping its engines and reporting.
const CLOSING_SHARE: f64 = 0.1;

/// Replays the stored cases, then searches for at most `options.time`. The explorer goes on from the
/// `known` cases as from its own. An oracle for `Drift` replays only the drift repros of the game's version.
pub fn check(
    results: &mut Results<'_>,
    oracle: Oracle<'_>,
    known: &[Case],
    options: &Options,
) -> Searched {
    let mut searches = [Search::new(results, oracle, options)];
    searches[0].known = known;
    let ending = take_turns(&mut searches, options.time);
    let [search] = searches;
    let searched = search.finish();
    Searched { ending: ending.and(searched.ending), ..searched }
}

/// [`check`] for several games, sending `GameFinished` for each. A search that `learns` resumes from
/// the corpus and adds to it, and Ctrl-C is its usual end.
pub fn check_all(
    project: &Project,
    lineups: &[Lineup],
    options: &Options,
    learns: bool,
    listener: Listener<'_>,
) -> Result<()> {
    // Games that share a time limit, or have no limit, must take turns.
    let together =
        if options.time.is_none() && options.cases.is_some() { 1 } else { lineups.len() };
    let mut shortfalls = Vec::new();
    let mut batches: VecDeque<Vec<Lineup>> =
        lineups.chunks(together.max(1)).map(Vec::from).collect();
    let mut started = Instant::now();
    while let Some(lineups) = &batches.pop_front() {
        let own_time = options
            .time_per_game
            .map(|time| time.mul_f64(1.0 - CLOSING_SHARE).saturating_sub(lineups[0].load_time));
        let time = options
            .time_after(lineups)
            .or(own_time)
            .map(|time| time.saturating_sub(started.elapsed()));
        let mut results: Vec<_> =
            lineups.iter().map(|lineup| Results::new(project, lineup, options, listener)).collect();
        let mut searches = Vec::new();
        for (results, lineup) in results.iter_mut().zip(lineups) {
            searches.push(Search::new(results, Oracle::new(lineup, Kind::Mismatch), options));
        }
        searches.iter_mut().filter(|_| learns).for_each(Search::keep_learning);
        let mut ending = take_turns(&mut searches, time);
        if let Some(error) = ending.as_ref().err()
            && let Some((position, rest)) =
                searches.iter().enumerate().find_map(|(position, search)| {
                    Some((
                        position,
                        lineups[position].without_unfit(error).filter(|_| search.has_failed)?,
                    ))
                })
        {
            // What was found is stored, so the new search starts by replaying it.
            batches.push_front(lineups.clone());
            batches[0][position] = rest;
            continue;
        }
        started = Instant::now();
        if learns && matches!(ending, Err(Error::Interrupted)) {
            ending = Ok(());
        }
        let searched: Vec<Searched> = searches.into_iter().map(Search::finish).collect();
        let has_failed = results.iter().any(Results::has_open);
        let stops = interrupt::by_user() || options.fail_fast && has_failed;
        for (results, Searched { summary, ending: own, .. }) in results.iter().zip(searched) {
            // A game that a failure elsewhere kept from its turn has nothing to report.
            if !(stops && has_failed && own.is_err() && !results.has_open()) {
                shortfalls.extend(results.report(summary, options));
                ending = ending.and(own);
            }
        }
        ending?;
        if stops {
            break;
        }
    }
    require_reach(shortfalls)
}

/// Gives a turn to whichever search has had the least time, until all have ended.
fn take_turns(searches: &mut [Search<'_, '_>], time: Option<Duration>) -> Result<()> {
    let budget = Budget::starting_now(time);
    let with_grace = Budget::starting_now(time.map(|time| time.saturating_add(GRACE)));
    while !searches.iter().any(|search| search.ended == Some(SearchLimit::FailFast)) {
        let waiting: Vec<_> = searches.iter_mut().filter(|search| search.ended.is_none()).collect();
        let (count, unstarted) =
            (waiting.len() as u32, waiting.iter().filter(|search| !search.has_searched()).count());
        let spent: Duration = waiting.iter().map(|search| search.spent).sum();
        let Some(search) = waiting.into_iter().min_by_key(|search| search.spent) else {
            return Ok(());
        };
        let fair = budget.time().map(|left| {
            (left.saturating_add(spent) / count).saturating_sub(search.spent).min(left)
        });
        let grace = with_grace
            .share(unstarted)
            .time()
            .filter(|_| !search.has_searched())
            .map(|share| share.min(GRACE));
        if interrupt::within(fair.max(grace), || search.take_turn())?.is_none() {
            search.ended.get_or_insert(SearchLimit::Time);
        }
    }
    searches
        .iter_mut()
        .for_each(|search| search.ended = search.ended.or(Some(SearchLimit::FailFast)));
    Ok(())
}
