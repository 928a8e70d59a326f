//! One outcome from those of several shards, or of separate runs on separate games.

use std::collections::BTreeMap;

use super::stored::Part;
use crate::event::{
    Bump, ConditionSummary, CoveragePoint, Finding, GameSummary, Outcome, Reach, ReleaseSummary,
    ScoreMove, Verdict, Warning,
};
use crate::files::sha256;

/// Parts that do not make one whole run give the verdict `error`, along with what they found.
pub fn join(mut parts: Vec<Part>) -> Outcome {
    parts.sort_by_key(|part| part.outcome.shard.map(|shard| shard.index));
    let mut errors: Vec<String> = check(&parts).err().into_iter().collect();
    let asked = parts
        .iter()
        .filter_map(|part| part.outcome.asked.clone())
        .max_by_key(|asked| asked.deny_warnings);
    let starts = parts.iter().filter_map(|part| part.outcome.started.clone());
    let started = starts.min_by(|a, b| a.at.cmp(&b.at));
    let is_alone = parts.len() == 1;
    let is_sharded = parts.iter().any(|part| part.outcome.shard.is_some());
    let (mut games, mut findings) = (Vec::<GameSummary>::new(), Vec::new());
    for Part { file, outcome } in parts {
        if outcome.verdict == Verdict::Error {
            let error = outcome.error.unwrap_or_else(|| "the run could not finish".into());
            errors.push(if is_alone { error } else { format!("{file}: {error}") });
        }
        merge(&mut games, outcome.games, |game| game.name.clone(), add_game);
        merge(&mut findings, outcome.findings, |f| (f.game.clone(), f.id.clone()), add_finding);
    }
    let releases = games.iter_mut().flat_map(|game| &mut game.archive);
    let bumps = releases.filter_map(|release| release.bump.as_mut());
    for bump in bumps.filter(|bump| !bump.scores.is_empty()) {
        crate::event::rank(std::mem::take(&mut bump.scores), bump);
    }
    if errors.is_empty() && is_sharded {
        errors.extend(games.iter().filter_map(|game| game.reach.as_ref()?.shortfall(&game.name)));
    }
    if errors.is_empty() && findings.is_empty() && games.iter().all(compared_nothing) {
        errors.push("these outcomes compared nothing".into());
    }
    let error = (!errors.is_empty()).then(|| errors.join("\n"));
    Outcome { started, ..Outcome::new(games, findings, error).of(asked, None) }
}

fn compared_nothing(game: &GameSummary) -> bool {
    game.cases == 0 && game.ticks == 0 && game.replayed == 0
}

fn check(parts: &[Part]) -> Result<(), String> {
    let sharded = parts.iter().find_map(|part| Some((part, part.outcome.shard?.count)));
    let Some((first, count)) = sharded else { return check_separate(parts) };
    let mut seen = BTreeMap::new();
    for part in parts {
        let Some(shard) = part.outcome.shard.filter(|shard| shard.count == count) else {
            let other = part.outcome.shard.map(|shard| format!("one of {}", shard.count));
            return Err(format!(
                "mismatched shards: {} is one of {count}, and {} is {}; name the files of one run",
                first.file,
                part.file,
                other.as_deref().unwrap_or("a whole run")
            ));
        };
        if let Some(earlier) = seen.insert(shard.index, &part.file) {
            let (index, file) = (shard.index, &part.file);
            return Err(format!("shard {index}/{count} is repeated: {earlier} and {file}"));
        }
    }
    const MISSING_NAMED: usize = 10;
    let missing = (1..=count).filter(|index| !seen.contains_key(index)).take(MISSING_NAMED);
    let missing: Vec<String> = missing.map(|index| format!("{index}/{count}")).collect();
    match count as usize - seen.len() {
        0 => check_alike(parts).and_then(|()| check_origin(parts)),
        1 => Err(format!("shard {} is missing", missing[0])),
        all @ ..=MISSING_NAMED => Err(format!("{all} shards are missing: {}", missing.join(", "))),
        all => Err(format!("{all} shards are missing: {}, and more", missing.join(", "))),
    }
}

/// Shards must have run the same versions of the same games on the same runtimes.
fn check_alike(parts: &[Part]) -> Result<(), String> {
    let subjects = |part: &Part| -> Vec<String> {
        let describe = |game: &GameSummary| {
            let mut runtimes: Vec<&str> = game.runtimes.iter().map(|r| r.name.as_str()).collect();
            runtimes.sort_unstable();
            format!("{} version {} on {}", game.name, game.version, runtimes.join(", "))
        };
        part.outcome.games.iter().map(describe).collect()
    };
    let Some(fullest) = parts.iter().max_by_key(|part| part.outcome.games.len()) else {
        return Ok(());
    };
    let expected = subjects(fullest);
    for part in parts {
        let own = subjects(part);
        // An error or `--fail-fast` ends a shard before its last game.
        let stopped_early = part.outcome.verdict != Verdict::Pass && expected.starts_with(&own);
        if own != expected && !stopped_early {
            return Err(format!(
                "mismatched shards: {} ran {}, and {} ran {}",
                part.file,
                own.join("; "),
                fullest.file,
                expected.join("; ")
            ));
        }
    }
    Ok(())
}

/// Shards must come from one command on the same builds. An older samerun recorded neither.
fn check_origin(parts: &[Part]) -> Result<(), String> {
    let mut firsts = BTreeMap::new();
    for Part { file, outcome } in parts {
        let asked = outcome.asked.iter().map(|asked| (None, format!("`{asked}`")));
        let games = outcome.games.iter().filter(|game| !game.builds.is_empty());
        let builds =
            games.map(|game| (Some(&game.name), format!("build {} of {}", game.builds, game.name)));
        for (subject, own) in asked.chain(builds) {
            let (first, expected) = firsts.entry(subject).or_insert((file, own.clone()));
            if *expected != own {
                return Err(format!(
                    "mismatched shards: {first} ran {expected}, and {file} ran {own}"
                ));
            }
        }
    }
    Ok(())
}

fn check_separate(parts: &[Part]) -> Result<(), String> {
    let mut seen = BTreeMap::new();
    for Part { file, outcome } in parts {
        for game in &outcome.games {
            if let Some(earlier) = seen.insert(&game.name, file) {
                let name = &game.name;
                return Err(format!("a whole run of `{name}` is repeated: {earlier} and {file}"));
            }
        }
    }
    Ok(())
}

/// Adds each item to the one that has its key, or to the end of the list.
fn merge<T, K: PartialEq>(
    all: &mut Vec<T>,
    more: Vec<T>,
    key: impl Fn(&T) -> K,
    add: impl Fn(&mut T, T),
) {
    for item in more {
        let wanted = key(&item);
        match all.iter_mut().find(|known| key(known) == wanted) {
            Some(known) => add(known, item),
            None => all.push(item),
        }
    }
}

fn unite<T: Clone + PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
    merge(all, more, T::clone, |_, _| {});
}

fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

/// The smaller repro stands for both.
fn add_finding(known: &mut Finding, other: Finding) {
    let hits = known.detail.hits.saturating_add(other.detail.hits);
    let rank = |finding: &Finding| (finding.allowed, finding.changes, finding.tick);
    if rank(&other) < rank(known) {
        *known = other;
    }
    known.detail.hits = hits;
}

fn add_game(game: &mut GameSummary, other: GameSummary) {
    // Each shard lists what it left unreached, and one that searched nothing lists nothing.
    let key = |warning: &Warning| (warning.kind.clone(), warning.subject.clone());
    let mut theirs = other.warnings;
    if game.cases == 0 {
        game.unreached = other.unreached;
    } else if other.cases > 0 {
        game.warnings
            .retain(|own| !own.of_all_cases || theirs.iter().any(|other| key(other) == key(own)));
        theirs.retain(|warning| !warning.of_all_cases);
        for own in &mut game.unreached {
            let theirs = other.unreached.iter().find(|theirs| theirs.file == own.file);
            own.lines.retain(|line| theirs.is_some_and(|theirs| theirs.lines.contains(line)));
        }
        game.unreached.retain(|unreached| !unreached.lines.is_empty());
    }
    merge(&mut game.warnings, theirs, key, |_, _| {});
    game.unexercised.retain(|own| {
        other.unexercised.iter().any(|theirs| (&theirs.file, theirs.line) == (&own.file, own.line))
    });
    match (&mut game.reach, other.reach) {
        (Some(reach), Some(other)) => add_reach(reach, other),
        (reach, other) => *reach = reach.take().or(other),
    }
    // Each shard has flags of its own.
    game.ended.iter_mut().for_each(|ended| ended.repeat = None);
    merge(
        &mut game.timings,
        other.timings,
        |timing| (timing.phase, timing.runtime.clone()),
        |own, theirs| {
            own.seconds += theirs.seconds;
            own.warm_seconds += theirs.warm_seconds;
            add(&mut own.runs, theirs.runs);
        },
    );
    game.timings.sort_by_key(|timing| timing.phase);
    add(&mut game.warm_cases, other.warm_cases);
    add(&mut game.cases, other.cases);
    add(&mut game.ticks, other.ticks);
    add(&mut game.replayed, other.replayed);
    add(&mut game.fixed, other.fixed);
    add(&mut game.inconclusive, other.inconclusive);
    add(&mut game.explored_ticks, other.explored_ticks);
    game.seconds += other.seconds;
    game.fingerprint = sha256(format!("{} {}", game.fingerprint, other.fingerprint).as_bytes());
    game.coverage = side_by_side(&game.coverage, &other.coverage);
    merge(
        &mut game.runtimes,
        other.runtimes,
        |runtime| runtime.name.clone(),
        |own, theirs| {
            for (own, theirs) in [(&mut own.cases, theirs.cases), (&mut own.ticks, theirs.ticks)] {
                *own = own.zip(theirs).map(|(own, theirs)| own.saturating_add(theirs));
            }
            if !own.version.contains(&theirs.version) {
                own.version = format!("{}; {}", own.version, theirs.version);
            }
        },
    );
    merge(&mut game.conditions, other.conditions, |c| c.name.clone(), add_condition);
    merge(&mut game.archive, other.archive, |release| release.version, add_release);
    unite(&mut game.skipped, other.skipped);
    unite(&mut game.notes, other.notes);
    unite(&mut game.weakened, other.weakened);
}

/// Shards do not say which lines they reached, so the larger count stands: a lower bound.
fn add_reach(reach: &mut Reach, other: Reach) {
    reach.best_score = reach.best_score.into_iter().chain(other.best_score).reduce(f64::max);
    reach.longest_run = reach.longest_run.max(other.longest_run);
    if reach.lines.is_none() {
        reach.never_entered = other.never_entered;
    } else if other.lines.is_some() {
        reach.never_entered.retain(|function| other.never_entered.contains(function));
    }
    reach.lines = reach.lines.into_iter().chain(other.lines).max_by_key(|lines| lines.reached);
    merge(
        &mut reach.must_reach,
        other.must_reach,
        |entry| entry.target.clone(),
        |own, theirs| (own.met, own.absent) = (own.met || theirs.met, own.absent && theirs.absent),
    );
}

fn add_condition(condition: &mut ConditionSummary, other: ConditionSummary) {
    add(&mut condition.runs, other.runs);
    unite(&mut condition.runtimes, other.runtimes);
    unite(&mut condition.skipped, other.skipped);
}

fn add_release(release: &mut ReleaseSummary, other: ReleaseSummary) {
    add(&mut release.replays, other.replays);
    match (&mut release.bump, other.bump) {
        (Some(bump), Some(other)) => add_bump(bump, other),
        (bump @ None, other) => *bump = other,
        (Some(_), None) => {}
    }
}

fn add_bump(bump: &mut Bump, other: Bump) {
    add(&mut bump.replays_changed, other.replays_changed);
    add(&mut bump.scores_changed, other.scores_changed);
    add(&mut bump.ranks_changed, other.ranks_changed);
    if other.first_tick.is_some_and(|tick| bump.first_tick.is_none_or(|own| tick < own)) {
        (bump.first_tick, bump.first_path) = (other.first_tick, other.first_path);
    }
    let size = |moved: &ScoreMove| match (moved.old_score, moved.new_score) {
        (Some(old), Some(new)) => (new - old).abs(),
        _ => f64::INFINITY,
    };
    bump.scores.extend(other.scores);
    bump.moves.extend(other.moves);
    bump.moves.sort_by(|a, b| size(b).total_cmp(&size(a)));
}

/// Two searches as if they had started together. Shards do not say which blocks they reached, so
/// the larger count stands: a lower bound.
fn side_by_side(one: &[CoveragePoint], other: &[CoveragePoint]) -> Vec<CoveragePoint> {
    let at = |points: &[CoveragePoint], seconds: f64| {
        let reached = points.partition_point(|point| point.seconds <= seconds);
        points[..reached].last().copied().unwrap_or_default()
    };
    let mut times: Vec<f64> = one.iter().chain(other).map(|point| point.seconds).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let point = |seconds| {
        let (a, b) = (at(one, seconds), at(other, seconds));
        CoveragePoint {
            seconds,
            cases: a.cases.saturating_add(b.cases),
            blocks: a.blocks.max(b.blocks),
            features: a.features.max(b.features),
        }
    };
    times.into_iter().map(point).collect()
}
