//! samerun from a user's own `cargo test`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::common::Project;
use arbitrary::Unstructured;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use samerun::testing::Harness;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Setup {}

#[derive(Deserialize)]
struct Input {
    add: i32,
}

#[derive(Serialize)]
struct Dial {
    position: i32,
}

impl samerun_sdk::Sim for Dial {
    type Setup = Setup;
    type Input = Input;

    fn init(_: Setup) -> Self {
        Self { position: 0 }
    }

    fn step(&mut self, input: &Input) {
        self.position = (self.position + input.add).rem_euclid(10);
    }

    fn state(&self) -> impl Serialize {
        self
    }
}

const SOUND: &str = "(game.position + add + 10) % 10";
const FAULTY: &str = "(game.position + add) % 10";

fn dial(position: &str) -> (Project, Harness) {
    let project = Project::js(
        "ticks = 60\n[game.g.input]\nadd = { min = -3, max = 3, pulse = true }",
        &format!(
            "export const init = () => ({{ position: 0 }});
             export function step(game, {{ add }}) {{ game.position = {position}; }}"
        ),
    );
    let harness = Harness::linked::<Dial>(project.root(), "g").unwrap();
    (project, harness)
}

fn run_cases(harness: &Harness) -> Result<(), TestError<samerun::testing::Case>> {
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(&harness.cases(), |case| {
        harness.assert_same(&case);
        Ok(())
    })
}

fn panic_message(work: impl FnOnce()) -> Option<String> {
    catch_unwind(AssertUnwindSafe(work)).err().map(|panic| *panic.downcast().unwrap())
}

#[test]
fn a_sound_port_passes() {
    let (_project, harness) = dial(SOUND);
    run_cases(&harness).unwrap();
    harness.assert_check();
}

#[test]
fn proptest_finds_a_fault_and_leaves_one_repro() {
    let (project, harness) = dial(FAULTY);
    let Err(TestError::Fail(reason, case)) = run_cases(&harness) else { panic!("it passed") };
    assert!(reason.message().contains("mismatch in g at tick 1: position"), "{reason}");
    assert_eq!(project.list("corpus/g/repros").len(), 1);

    project.write("printed.json", format!("{case:?}"));
    let case = harness.read_case(project.path("printed.json")).unwrap();
    assert!(panic_message(|| harness.assert_same(&case)).is_some());
}

#[test]
fn a_fuzzers_bytes_become_a_case_and_its_crash_a_repro() {
    let (project, harness) = dial(FAULTY);
    let play = |bytes: &[u8]| {
        let case = harness.arbitrary_case(&mut Unstructured::new(bytes)).unwrap();
        panic_message(|| harness.assert_same(&case))
    };
    assert_eq!(play(&[]), None);
    assert!(play(&Vec::from_iter(0..=255)).unwrap().contains("samerun replay"));
    assert_eq!(project.list("corpus/g/repros").len(), 1);
}

#[test]
fn one_call_does_a_whole_check() {
    let (_project, harness) = dial(FAULTY);
    assert!(panic_message(|| harness.assert_check()).unwrap().contains("mismatch in g"));
}
