//! How small the shrinker gets, on faults that are functions of the input alone.

use fastrand::Rng;

use super::*;
use crate::case::{Domain, Field, FieldValue, generate};

fn schema() -> Schema {
    let field = |name: &str, domain: Domain, pulse| Field {
        name: name.into(),
        default: domain.resting_value(),
        domain,
        pulse,
        optional: false,
    };
    Schema {
        setup: vec![
            field("seed", Domain::Int { min: 0, max: u32::MAX.into() }, false),
            field("name", Domain::Text, false),
        ],
        input: vec![
            field("dir", Domain::Int { min: -8, max: 8 }, false),
            field("hold", Domain::Bool, false),
            field("fire", Domain::Bool, true),
        ],
        players: None,
        ticks: 600,
    }
}

/// `fault` sees the setup and the inputs so far, and says whether the last of them shows it.
fn shrink_all(fault: impl Fn(&[FieldValue], &[Vec<FieldValue>]) -> bool) -> Vec<Case> {
    let schema = schema();
    let first_tick = |case: &Case| {
        let (mut inputs, mut stretches) = (Vec::new(), case.stretches(&schema, 0..case.ticks));
        while let Some((input, ticks)) = stretches.advance() {
            inputs.extend(std::iter::repeat_n(input.to_vec(), ticks as usize));
        }
        (1..=inputs.len())
            .find(|&ticks| fault(&case.setup, &inputs[..ticks]))
            .map(|ticks| ticks as u32)
    };
    let cases = (0..2000).map(|seed| generate::case(&schema, &mut Rng::with_seed(seed)));
    let failing = cases.filter_map(|case| Some(case.cut(first_tick(&case)?)));
    let mut test = |experiment: &mut Experiment| {
        Ok(Tested {
            shown: first_tick(&experiment.case).map(|ticks| (ticks, ())),
            ticks_played: experiment.case.ticks,
        })
    };
    let shrunk: Vec<Case> = failing
        .take(10)
        .map(|case| {
            shrink(&schema, Experiment::plain(case), USUAL_BUDGET, &mut (), &mut test).unwrap().case
        })
        .collect();
    assert_eq!(shrunk.len(), 10);
    shrunk
}

const ON: FieldValue = FieldValue::Bool(true);

#[test]
fn inputs_that_must_coincide_become_one_entry_with_the_simplest_values() {
    for case in
        shrink_all(|_, inputs| matches!(inputs.last().unwrap()[..], [FieldValue::Int(5..), ON, ON]))
    {
        assert_eq!((case.ticks, case.entries(&schema()).count()), (1, 1));
        assert_eq!(case.tape[0].value, FieldValue::Int(5));
        assert_eq!(case.setup, [FieldValue::Int(0), FieldValue::Text(String::new())]);
    }
}

#[test]
fn a_long_hold_keeps_its_length_and_no_more() {
    let released_after_30 = |_: &[FieldValue], inputs: &[Vec<FieldValue>]| {
        inputs.last().unwrap()[1] != ON
            && inputs.iter().rev().skip(1).take_while(|input| input[1] == ON).count() >= 30
    };
    for case in shrink_all(released_after_30) {
        assert_eq!((case.ticks, case.tape.len()), (31, 2));
    }
}

#[test]
fn counted_pulses_close_up() {
    for case in shrink_all(|_, inputs| inputs.iter().filter(|input| input[2] == ON).count() == 7) {
        assert_eq!((case.ticks, case.tape.len()), (7, 7));
    }
}

#[test]
fn the_setup_goes_to_its_threshold() {
    let fault = |setup: &[FieldValue], _: &[Vec<FieldValue>]| matches!(setup, [FieldValue::Int(3_393_264..), FieldValue::Text(name)] if name.contains('🥟'));
    for case in shrink_all(fault) {
        assert_eq!(case.setup, [FieldValue::Int(3_393_264), FieldValue::Text("🥟".into())]);
        assert!(case.tape.is_empty());
    }
}
