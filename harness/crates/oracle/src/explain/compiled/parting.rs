//! Where two traced runs part: at an order, a stored value or a branch. Nothing here is confirmed.

use std::collections::{HashMap, HashSet};

use super::played::{Played, Player, Step};
use super::wording;
use crate::build::{CompilerChoice, Variant};
use crate::error::Result;
use crate::event::{Cause, Class, Place};
use crate::runtime::Interposition;
use crate::runtime::trace::What;

/// What iterates over a hash table, in Rust and in both C++ libraries.
const HASH_ITERATORS: [&str; 7] = [
    "RawIter",
    "hash::map::",
    "hash::set::",
    "_Node_iterator",
    "_Node_const_iterator",
    "__hash_iterator",
    "__hash_const_iterator",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Stored {
    pub size: u8,
    pub value: u64,
}

/// A position in the first side's steps, and what the other stores in its place, if that is known.
struct Difference(usize, Option<Stored>);

fn is_address(value: u64) -> bool {
    (1 << 44..1 << 48).contains(&value)
}

fn cause(class: Class, message: String, place: &Place) -> Cause {
    Cause {
        class,
        file: Some(place.file.clone()),
        line: Some(place.line),
        message,
        ..Cause::default()
    }
}

fn trace_both(
    player: &Player<'_>,
    sides: [(&Variant, Interposition); 2],
) -> Result<Option<[Played; 2]>> {
    let [own, other] = sides.map(|(variant, wanted)| {
        player.record(variant, Interposition { records_steps: true, ..wanted })
    });
    Ok(own?.zip(other?).map(Into::into))
}

/// The order of a hash table or of addresses, if one build rests on that as the platform changes.
pub fn by_order(
    player: &Player<'_>,
    variant: &Variant,
    change: &Interposition,
) -> Result<Vec<Cause>> {
    let both =
        trace_both(player, [(variant, Interposition::default()), (variant, change.clone())])?;
    let steps = both.map(|both| both.each_ref().map(|own| player.steps(own)));
    Ok(steps.map(|[own, other]| orders(&own, &other)).unwrap_or_default())
}

fn orders(own: &[Step], other: &[Step]) -> Vec<Cause> {
    let is_iteration = |step: &&Step| {
        let mut names = step.stack.libraries.iter();
        let iterates = |name: &str| {
            ["Iter", "iterator", "Keys", "Values", "Drain"].iter().any(|word| name.contains(word))
        };
        names.next().is_some_and(|first| {
            !first.contains("insert") && !first.contains("operator[]") && !first.contains("drop")
        }) && step
            .stack
            .libraries
            .iter()
            .any(|name| iterates(name) && HASH_ITERATORS.iter().any(|word| name.contains(word)))
            && !step
                .stack
                .libraries
                .iter()
                .any(|name| name.contains("rehash") || name.contains("resize"))
    };
    let last_tick = own.last().map_or(0, |step| step.tick);
    let parted = first_stored(own, other, last_tick).or_else(|| first_stored(own, other, 0));
    let iteration =
        own[..parted.map_or(own.len(), |Difference(at, _)| at)].iter().rfind(is_iteration);
    let iteration = iteration.map(|step| {
        cause(
            Class::HashOrder,
            "a hash table is iterated, in an order that differs".into(),
            &step.stack.own[0],
        )
    });
    let alike = own.iter().zip(other).take_while(|(a, b)| a.stack == b.stack);
    let compared = alike.filter(|(a, b)| match (&a.what, &b.what) {
        (What::Comparison(a), What::Comparison(b)) => {
            a.iter().chain(b).all(|value| is_address(*value)) && (a[0] < a[1]) != (b[0] < b[1])
        }
        _ => false,
    });
    let compared = compared.last().map(|(step, _)| {
        cause(
            Class::AddressOrder,
            "two addresses are compared, and come in either order".into(),
            &step.stack.own[0],
        )
    });
    compared.into_iter().chain(iteration).collect()
}

/// `class` is that of a difference in the user's own code.
pub fn causes(
    player: &Player<'_>,
    sides: [(&Variant, Interposition); 2],
    names: [&str; 2],
    class: Class,
) -> Result<Vec<Cause>> {
    // Clang tells of stores to local variables too, so it is preferred wherever it shows the difference.
    let by_clang = sides.each_ref().map(|(own, _)| Variant {
        compiler: if own.is_wasm { own.compiler } else { CompilerChoice::Clang },
        ..(*own).clone()
    });
    let mut both = None;
    if player.facts.oracle.lineup.game.sources.c.is_some()
        && sides.iter().all(|(own, _)| own.compiler != CompilerChoice::Other)
    {
        both = trace_both(player, [0, 1].map(|at| (&by_clang[at], sides[at].1.clone())))?;
        both.take_if(|[a, b]| player.agree(a.state.as_ref(), b.state.as_ref()));
    }
    let Some(both) = both.map_or_else(|| trace_both(player, sides), |both| Ok(Some(both)))? else {
        return Ok(Vec::new());
    };
    let [own, other] = both.each_ref().map(|played| player.steps(played));
    let (mut causes, tick) = (Vec::new(), own.last().map_or(0, |step| step.tick));
    // Builds with no optimization may agree where the real ones do not.
    if !player.agree(both[0].state.as_ref(), both[1].state.as_ref()) {
        causes.extend(
            orders(&own, &other)
                .into_iter()
                .filter(|_| [Class::FirstDifference, Class::StandardLibrary].contains(&class)),
        );
        let alone = [(&own, &other, names[0]), (&other, &own, names[1])]
            .into_iter()
            .find_map(|(a, b, name)| Some((only_in(a, b, tick)?, name)));
        let stored = first_stored(&own, &other, tick);
        let earliest =
            first_stored(&own, &other, 0).filter(|Difference(at, _)| own[*at].tick < tick);
        for Difference(at, theirs) in stored.into_iter().chain(earliest) {
            let (step, value) =
                (&own[at], stored_by(&own[at]).unwrap_or(Stored { size: 0, value: 0 }));
            let is_narrower = class == Class::FirstDifference
                && theirs.is_some_and(|theirs| {
                    theirs.size < value.size || theirs.value == value.value & 0xffff_ffff
                });
            causes.extend(with_caller(
                if is_narrower { Class::PointerWidth } else { class.clone() },
                wording::stores(value, theirs, names, step.tick),
                step,
            ));
        }
        if let Some((step, name)) = alone {
            causes.extend(with_caller(
                class.clone(),
                format!(
                    "the branches part: only {name} runs this line, and changes something there"
                ),
                step,
            ));
        }
    }
    causes.extend(last_write(player, &both[0], &own).filter(|last| {
        causes.iter().all(|known| (&known.file, known.line) != (&last.file, last.line))
    }));
    Ok(causes)
}

/// What is at fault is often how a small function was called.
fn with_caller(class: Class, message: String, step: &Step) -> Vec<Cause> {
    let mut causes = vec![cause(class.clone(), message, &step.stack.own[0])];
    causes.extend(
        step.stack.own.get(1).map(|caller| cause(class, "that line is called".into(), caller)),
    );
    causes
}

fn stored_by(step: &Step) -> Option<Stored> {
    match step.what {
        What::Store { size, value: Some(value), .. } if step.stack.is_direct => {
            Some(Stored { size, value })
        }
        _ => None,
    }
}

/// Whether they are one number, in perhaps two widths.
fn is_equal(a: Stored, b: Stored) -> bool {
    let signed = |own: Stored| (own.value as i64) << (64 - 8 * own.size) >> (64 - 8 * own.size);
    a.value == b.value || signed(a) == signed(b)
}

/// The first store from a tick on whose value the other side does not store on that line in that tick.
fn first_stored(own: &[Step], other: &[Step], from_tick: u32) -> Option<Difference> {
    fn by_line(steps: &[Step]) -> HashMap<(u32, &Place), Vec<Option<Stored>>> {
        let mut lines: HashMap<_, Vec<_>> = HashMap::new();
        for step in steps
            .iter()
            .filter(|step| matches!(step.what, What::Store { .. }) && step.stack.is_direct)
        {
            lines.entry((step.tick, &step.stack.own[0])).or_default().push(stored_by(step));
        }
        lines
    }
    let (ours, theirs, mut counts) = (by_line(own), by_line(other), HashMap::new());
    let anywhere: HashSet<u64> =
        other.iter().filter_map(stored_by).map(|stored| stored.value).collect();
    let stores = own.iter().enumerate().filter(|(_, step)| {
        step.tick >= from_tick && matches!(step.what, What::Store { .. }) && step.stack.is_direct
    });
    stores.into_iter().find_map(|(at, step)| {
        let line = (step.tick, &step.stack.own[0]);
        let position = *counts.entry(line).and_modify(|count| *count += 1).or_insert(0);
        let (stored, others) =
            (stored_by(step).filter(|own| !is_address(own.value))?, theirs.get(&line)?);
        // One platform passes as a word what another copies as two fields.
        let is_pair = stored.size == 8
            && stored.value >> 32 != 0
            && [stored.value >> 32, stored.value & 0xffff_ffff]
                .iter()
                .all(|half| anywhere.contains(half));
        if others.len() == ours[&line].len() {
            let twin = others[position].filter(|twin| !is_address(twin.value))?;
            let is_split = is_pair && twin.size < stored.size;
            (!is_equal(stored, twin) && !is_split).then_some(Difference(at, Some(twin)))
        } else {
            let is_absent =
                others.iter().all(|twin| twin.is_some_and(|twin| !is_equal(stored, twin)));
            (is_absent && !is_pair).then_some(Difference(at, None))
        }
    })
}

/// The first store to lasting memory in a tick, on a line that the other side does not run then.
fn only_in<'s>(own: &'s [Step], other: &[Step], tick: u32) -> Option<&'s Step> {
    let run: HashSet<&Place> =
        other.iter().filter(|step| step.tick == tick).flat_map(|step| &step.stack.own).collect();
    let is_lasting = |step: &&Step| {
        step.tick == tick
            && step.stack.is_direct
            && matches!(step.what, What::Store { is_local: false, .. })
    };
    own.iter().filter(is_lasting).find(|step| !run.is_empty() && !run.contains(&step.stack.own[0]))
}

fn last_write(player: &Player<'_>, played: &Played, steps: &[Step]) -> Option<Cause> {
    let path = player.facts.prober.path?;
    let number = played.state.as_ref()?.at(path).number()?;
    let is_it = |step: &&Step| match step.what {
        What::Store { size, value: Some(value), is_local: false } => {
            let whole = Stored { size: 8, value: number as i64 as u64 };
            number.fract() == 0.0 && is_equal(Stored { size, value }, whole)
                || size == 8 && value == number.to_bits()
                || size == 4 && value == u64::from((number as f32).to_bits())
        }
        _ => false,
    };
    let step = steps.iter().rfind(is_it).filter(|step| step.tick == player.case.ticks)?;
    Some(cause(
        Class::LastWrite,
        format!("the value of `{path}` is last written"),
        &step.stack.own[0],
    ))
}
