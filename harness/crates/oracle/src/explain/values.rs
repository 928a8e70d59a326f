//! Says how two values relate, from the values alone.

use super::SideState;
use crate::event::Class;
use crate::state::{Path, Value};

/// Further apart than this, two floats have not just been rounded differently.
const MOST_ULPS: u64 = 64;
const MOST_DRAWS_AHEAD: i64 = 256;
const EXACT_INTEGERS: i128 = 1 << 53;

/// One step of a generator whose whole state is one integer, and that state's bits.
type Generator = (fn(u64) -> u64, u32);

const GENERATORS: [Generator; 11] = [
    // Mulberry32, and SplitMix in 32 and 64 bits.
    (|state| state + 0x6d2b_79f5, 32),
    (|state| state + 0x9e37_79b9, 32),
    (|state| state.wrapping_add(0x9e37_79b9_7f4a_7c15), 64),
    // The linear congruential ones of Numerical Recipes, C, Lehmer and Knuth.
    (|state| state * 1_664_525 + 1_013_904_223, 32),
    (|state| state * 1_103_515_245 + 12_345, 32),
    (|state| state * 1_103_515_245 + 12_345, 31),
    (|state| state * 16_807 % 0x7fff_ffff, 32),
    (|state| state * 48_271 % 0x7fff_ffff, 32),
    (
        |state| {
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407)
        },
        64,
    ),
    (|state| xorshift(state, [13, 17, 5], u32::MAX.into()), 32),
    (|state| xorshift(state, [13, 7, 17], u64::MAX), 64),
];

pub struct Relation {
    /// `None` where the values show too little to name a class.
    pub class: Option<Class>,
    /// Ends the sentence "the values are ...".
    pub words: String,
}

fn relation(class: Class, words: impl Into<String>) -> Relation {
    Relation { class: Some(class), words: words.into() }
}

pub fn relate(own: SideState<'_>, other: SideState<'_>, path: &Path) -> Option<Relation> {
    let (a, b) = (own.state.at(path), other.state.at(path));
    let is_reordered = |length| {
        let outer = Path(path.0[..length].to_vec());
        is_permutation(own.state.value.at(&outer), other.state.value.at(&outer))
    };
    if (0..=path.0.len()).any(is_reordered) {
        return Some(relation(Class::Order, "the same items in another order"));
    }
    match integer(&a).zip(integer(&b)) {
        Some((a, b)) => {
            draws_ahead(a, b).map(|draws| lead(own, other, draws)).or_else(|| integers(a, b))
        }
        None => floats(a.number()?, b.number()?),
    }
}

/// `draws` is how far `own` is ahead.
pub fn lead(own: SideState<'_>, other: SideState<'_>, draws: i64) -> Relation {
    let leader = if draws > 0 { own } else { other }.side.name();
    let (draws, plural) = (draws.abs(), if draws.abs() == 1 { "" } else { "s" });
    relation(Class::DrawsAhead, format!("one generator, {draws} draw{plural} ahead in {leader}"))
}

/// Whether two numbers are too large and too far apart to follow each other by chance.
pub fn look_drawn(a: f64, b: f64) -> bool {
    [a, b, a - b].iter().all(|number| number.fract() == 0.0 && number.abs() > 4096.0)
}

/// Whether two numbers could be one result, rounded differently along the way.
pub fn are_close(a: &Value, b: &Value) -> bool {
    let is_close = |(a, b): (f64, f64)| (a - b).abs() <= 1e-9 * a.abs().clamp(1.0, 1e8);
    a.number().zip(b.number()).is_some_and(is_close)
}

fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e30 => {
            Some(*number as i128)
        }
        Value::Big(digits) => {
            digits.parse().ok().filter(|number: &i128| number.unsigned_abs() < 1 << 100)
        }
        _ => None,
    }
}

fn is_permutation(a: &Value, b: &Value) -> bool {
    fn sorted(items: &[Value]) -> Vec<&Value> {
        let mut items: Vec<&Value> = items.iter().collect();
        items.sort_by(|a, b| a.order(b));
        items
    }
    let letters = |text: &str| {
        let mut letters: Vec<char> = text.chars().collect();
        letters.sort_unstable();
        letters
    };
    match (a, b) {
        (Value::List(a), Value::List(b)) => a != b && a.len() == b.len() && sorted(a) == sorted(b),
        (Value::Text(a), Value::Text(b)) => a != b && letters(a) == letters(b),
        _ => false,
    }
}

fn integers(a: i128, b: i128) -> Option<Relation> {
    let (low, high) = (a.min(b), a.max(b));
    let gap = high - low;
    if let Some(bits) =
        [8, 16, 32, 64].into_iter().find(|bits| gap == 1 << bits && low < 0 && low >= -gap / 2)
    {
        return Some(relation(
            Class::Signedness,
            format!("the same {bits} bits, signed against unsigned"),
        ));
    }
    // The low bits of a product past 2^53 are rounded away, whatever is kept of the high ones.
    let is_rounded = |bits: u32| gap <= 1 << (bits - 1) && low.abs() >= 1 << (bits + 8).max(20);
    let zeros = a.trailing_zeros().max(b.trailing_zeros()).min(64);
    if low.abs() > EXACT_INTEGERS && gap <= low.abs() >> 50
        || zeros >= 6 && gap > 1 && is_rounded(zeros)
    {
        return Some(relation(Class::LostBits, "alike but for bits lost above 2^53"));
    }
    // Too common to be put down to a rounded half without a substitution.
    (gap == 1).then(|| Relation { class: None, words: "1 apart".into() })
}

fn floats(a: f64, b: f64) -> Option<Relation> {
    let is_narrow = |number: f64| f64::from(number as f32) == number;
    let apart = |ulps: u64, unit: &str| relation(Class::LastBit, format!("{ulps} {unit} apart"));
    let ulps = a.to_bits().abs_diff(b.to_bits());
    let narrow_ulps = (a as f32).to_bits().abs_diff((b as f32).to_bits()).into();
    match (is_narrow(a), is_narrow(b)) {
        _ if !a.is_finite() || !b.is_finite() => None,
        _ if a == b => Some(Relation { class: None, words: "zeros of opposite signs".into() }),
        _ if ulps <= MOST_ULPS => Some(apart(ulps, "ulp")),
        (true, true) if narrow_ulps <= MOST_ULPS => Some(apart(narrow_ulps, "f32 ulp")),
        _ if are_close(&Value::Number(a), &Value::Number(b))
            && (a - b).abs() < 1e-12 * a.abs().max(1.0) =>
        {
            Some(relation(Class::LastBit, format!("{:.1e} apart", (a - b).abs())))
        }
        (true, false) | (false, true) if narrow_ulps <= 4 => {
            Some(relation(Class::FloatWidth, "one number as an f32 and as an f64"))
        }
        _ => None,
    }
}

fn xorshift(mut state: u64, [left, right, last]: [u32; 3], mask: u64) -> u64 {
    state ^= state << left & mask;
    state ^= state >> right;
    state ^ state << last
}

/// How many steps of a well-known generator lead from `b` to `a`, or from `a` to `b` if negative.
fn draws_ahead(a: i128, b: i128) -> Option<i64> {
    let steps = |from: i128, to: i128| {
        GENERATORS.iter().find_map(|&(step, bits)| {
            let mask = u64::MAX >> (64 - bits);
            let mut state = from as u64 & mask;
            (1..=MOST_DRAWS_AHEAD).find(|_| {
                state = step(state) & mask;
                state == to as u64 & mask
            })
        })
    };
    let is_telling = a.abs().max(b.abs()) > 1 << 16 && a as u32 != b as u32;
    is_telling.then(|| steps(b, a).or_else(|| Some(-steps(a, b)?))).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(relation: Option<Relation>) -> Option<Class> {
        relation?.class
    }

    #[test]
    fn floats_are_classed_only_when_they_are_near() {
        assert_eq!(floats(10.25, 10.250000000000002).unwrap().words, "1 ulp apart");
        assert_eq!(
            floats(0.1f32.into(), 0.1f32.next_up().into()).unwrap().words,
            "1 f32 ulp apart"
        );
        assert_eq!(class(floats(0.0, 6.1e-17)), Some(Class::LastBit));
        assert_eq!(class(floats(0.1, 0.1f32.into())), Some(Class::FloatWidth));
        for (a, b) in [(0.5, 0.75), (0.1, 0.1001), (f64::NAN, 1.0), (1.5, -1.5)] {
            assert_eq!(class(floats(a, b)), None, "{a} {b}");
        }
    }

    #[test]
    fn integers_are_classed_only_when_chance_is_unlikely() {
        assert_eq!(class(integers(-1, u32::MAX.into())), Some(Class::Signedness));
        assert_eq!(class(integers((1 << 60) + 1, 1 << 60)), Some(Class::LostBits));
        assert_eq!(class(integers(0x9e37_7a00, 0x9e37_79b1)), Some(Class::LostBits));
        for (a, b) in [(-2, -3), (-1, 3), (128, 100), (0, 256), (3_000_000, 3_000_100)] {
            assert_eq!(class(integers(a, b)), None, "{a} {b}");
        }
        assert!(integers(-1, 1).is_none());
    }

    #[test]
    fn a_known_generator_is_followed_either_way() {
        let later = (0..3)
            .fold(12_345u32, |state, _| state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        assert_eq!(draws_ahead(later.into(), 12_345), Some(3));
        assert_eq!(draws_ahead(12_345, (later as i32).into()), Some(-3));
        assert_eq!(draws_ahead(later.into(), 12_346), None);
    }
}
