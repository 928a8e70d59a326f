//! Finds the expressions of a script that another language, or another library, works out differently.

use super::bisect::take_group;
use super::prober::{is_glue, share_script};
use super::repair::{self, Impact, Repair, Subject};
use super::{Explanation, Facts, builds, calls, mutations, values, wording};
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::runtime::probes::Substitution::{self, Narrow, UlpDown, UlpUp, Utf8};
use crate::runtime::probes::{Filter, Intervention};

/// More sites than this of one substitution are tried together before they are tried alone.
const FEW_SITES: usize = 12;
/// A value may pass several sites of which any would do.
const MOST_ALTERNATIVES: usize = 2;

/// For runtimes that disagree, of which no two run one script.
pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let (prober, pairs) = (&facts.prober, facts.disagreeing());
    if pairs.iter().any(|[a, b]| share_script(a.side, b.side)) {
        return Ok(());
    }
    let mut subjects: Vec<Subject<'_>> = Vec::new();
    for &[own, other] in pairs.iter().filter(|[own, _]| !is_glue(own.side)) {
        if subjects.iter().all(|known| !share_script(known.side, own.side)) {
            subjects.extend(Subject::new(prober, own.side, other)?);
        }
    }
    // Where one source's two builds differ, no line of a port is to blame for more than sharing a fault.
    let builds_differ = pairs.iter().any(builds::is_native_and_wasm);
    let is_wanted = |one: &Substitution| !builds_differ || one.class() == Class::MathLibrary;
    let mut repairs = Vec::new();
    for subject in &subjects {
        repairs.extend(find_repairs(subject, is_wanted)?);
    }
    let mut suspects = Vec::new();
    if !builds_differ && repairs.iter().all(|repair| !repair.is_complete) {
        for subject in &subjects {
            suspects.extend(calls::of_port(prober, subject.side, &subject.usual)?);
            if repairs.is_empty() {
                suspects.extend(inexact_calls(subject)?);
            }
        }
        // Text beyond ASCII is too weak a sign to end the search.
        if suspects.iter().all(|suspect| suspect.class == Class::Text) {
            for subject in &subjects {
                repairs.extend(mutations::repairs(subject)?);
            }
        }
    }
    found.causes.extend(suspects.into_iter().chain(repair::best(repairs)));
    Ok(())
}

pub fn find_repairs(
    subject: &Subject<'_>,
    wanted: impl Fn(&Substitution) -> bool,
) -> Result<Vec<Repair>> {
    let substitutions: Vec<Substitution> =
        Substitution::PORTS.iter().copied().filter(wanted).collect();
    let repairs = search(subject, &substitutions)?;
    // What went wrong may have lain unseen since an earlier tick.
    match repairs.is_empty().then(|| subject.without_shortcut()).transpose()?.flatten() {
        Some(whole) => search(&whole, &substitutions),
        None => Ok(repairs),
    }
}

fn search(subject: &Subject<'_>, substitutions: &[Substitution]) -> Result<Vec<Repair>> {
    subject.prober.begin();
    let mut repairs = Vec::new();
    // Those that change the state, and do not repair all of it.
    let mut partial: Vec<(Intervention, Impact)> = Vec::new();
    for &substitution in substitutions {
        let mut interventions = interventions_of(subject, substitution);
        let mut alternatives = 0;
        let most = if substitution == Narrow { FEW_SITES } else { usize::MAX };
        for intervention in interventions.iter().take(most) {
            if subject.prober.is_spent() || alternatives == MOST_ALTERNATIVES {
                break;
            }
            match subject.impact(&Filter::one(intervention))? {
                Impact::Repairs => {
                    alternatives += 1;
                    repairs.extend(validate(subject, std::slice::from_ref(intervention))?);
                }
                Impact::Fails | Impact::None => {}
                impact => partial.push((intervention.clone(), impact)),
            }
        }
        if alternatives == 0 && interventions.len() > 1 && !subject.prober.is_spent() {
            let suffices =
                |some: &[Intervention]| Ok(subject.impact(&Filter::only(some))? == Impact::Repairs);
            repairs.extend(validate(subject, &take_group(&mut interventions, suffices)?)?);
        }
        if repairs.iter().any(|repair| repair.is_complete) {
            return Ok(repairs);
        }
    }
    if repairs.is_empty() { several_at_once(subject, &partial) } else { Ok(repairs) }
}

fn interventions_of(subject: &Subject<'_>, substitution: Substitution) -> Vec<Intervention> {
    subject.interventions.iter().filter(|one| one.substitution == substitution).cloned().collect()
}

fn validate(subject: &Subject<'_>, group: &[Intervention]) -> Result<Option<Repair>> {
    if group.is_empty() { Ok(None) } else { subject.lasting_repair(group, &Filter::only(group)) }
}

/// Two faults of different kinds in one tick or, failing that, one that repairs the field at issue.
fn several_at_once(
    subject: &Subject<'_>,
    partial: &[(Intervention, Impact)],
) -> Result<Vec<Repair>> {
    let likeliest = &partial[..partial.len().min(FEW_SITES)];
    for (position, (second, _)) in likeliest.iter().enumerate() {
        for (first, _) in &likeliest[..position] {
            let pair = [first.clone(), second.clone()];
            if !subject.prober.is_spent()
                && subject.impact(&Filter::only(&pair))? == Impact::Repairs
                && let Some(repair) = validate(subject, &pair)?
            {
                return Ok(vec![repair]);
            }
        }
    }
    let mut repairing = partial.iter().filter(|(_, impact)| *impact == Impact::RepairsField);
    let first = repairing.next().map(|(one, _)| validate(subject, std::slice::from_ref(one)));
    Ok(Vec::from_iter(first.transpose()?.flatten()))
}

/// Calls on which the field rests, and which differ between languages in ways that cannot be
/// imitated: approximate maths, where the values are close, and text beyond ASCII.
fn inexact_calls(subject: &Subject<'_>) -> Result<Vec<Cause>> {
    let prober = subject.prober;
    prober.begin();
    let is_close = prober.path.is_some_and(|path| {
        values::are_close(&subject.usual.at(path), &subject.goal.state.at(path))
    });
    let tried: &[Substitution] = if is_close { &[UlpUp, UlpDown] } else { &[Utf8] };
    let mut causes: Vec<Cause> = Vec::new();
    let mut sites = Vec::new();
    for intervention in tried.iter().flat_map(|&one| interventions_of(subject, one)) {
        if prober.is_spent()
            || sites.len() > MOST_ALTERNATIVES
            || sites.contains(&intervention.site)
        {
            continue;
        }
        let state = subject.run(&Filter::one(&intervention))?.state;
        if state.is_some() && !prober.agree(state.as_ref(), Some(&subject.usual)) {
            sites.push(intervention.site);
            let mut cause = subject.cause(&intervention, &Filter::one(&intervention))?;
            if is_close {
                cause.message = format!(
                    "the field rests on the last bit of {}, which is {}",
                    wording::call(&intervention),
                    intervention.usual
                );
            }
            causes.push(cause);
        }
    }
    Ok(causes)
}
