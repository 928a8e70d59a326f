//! Native requests that may share a process.

use std::process::Command;
use std::time::Duration;

use samerun_build::build::Builder;
use samerun_model::case::{Case, FieldValue};
use samerun_model::project::Limits;
use samerun_runtime::{How, Lineup, Report, Request, Run, Selection, Start, Watch};

use crate::common::Project;

const DECLARATION: &str = "[game.g]\nc = 'game.c'\nticks = 5\nsetup = { fault = 'i32' }
    input = { push = 'bool' }\nlimits = { time = '200ms', memory_mib = 16 }";
/// Its state is how many games its process has started.
const GAME: &str = r#"#include <samerun.h>
    static int runs, fault, ticks;
    static char *volatile hoard;
    static void init(samerun_fields setup) { runs++; ticks = 0; fault = samerun_get_int(setup, "fault"); }
    static void step(samerun_fields input) {
        if (++ticks < 3) return;
        if (fault == 1) samerun_fail("planted");
        if (fault == 2 || (fault == 5 && runs > 1)) abort();
        while (fault == 3) hoard = 0;
        while (fault == 4) *(hoard = malloc(1 << 20)) = 1;
    }
    static void state(samerun_out *out) { samerun_put_int(out, "runs", runs); }
    SAMERUN_EXPORT({.name = "g", .init = init, .step = step, .state = state})"#;
const FAILS_ONLY_WARM: i64 = 5;

/// Runs `test` again in a process that has `SAMERUN_BIN`, unless this is one.
fn with_native_game(test: impl FnOnce(&Lineup)) {
    if std::env::var_os("SAMERUN_BIN").is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", std::thread::current().name().unwrap()]);
        let output = again.env("SAMERUN_BIN", env!("CARGO_BIN_EXE_samerun")).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(printed.contains(" 1 passed"), "{printed}");
    }
    let folder = Project::new(&[("samerun.toml", DECLARATION), ("game.c", GAME)]);
    let project = samerun::Project::load(folder.root()).unwrap();
    let selection = Selection { names: vec!["native".into()], ..Selection::default() };
    let game = project.game("g").unwrap();
    test(&Lineup::assemble(&mut Builder::new(&project, &|_| {}), game, &selection).unwrap());
}

fn play(lineup: &Lineup, fault: i64, start: Start, limits: Limits) -> Run {
    let case = Case { setup: vec![FieldValue::Int(fault)], ticks: 5, tape: Vec::new() };
    let request = Request::new(Watch::last(Report::Digest), &lineup.game.rules, limits);
    lineup.runtime("native").unwrap().run(&Request { start, ..request.whole(&case) }).unwrap()
}

#[test]
fn only_a_warm_request_sees_what_a_warm_one_left() {
    with_native_game(|lineup| {
        let limits = lineup.game.limits;
        let state = |start, limits| play(lineup, 0, start, limits).digests;
        let first = state(Start::Fresh, limits);
        let mut seen = Vec::new();
        for _ in 0..4 {
            let warm = state(Start::Warm, limits);
            assert_eq!(warm == first, seen.is_empty());
            assert!(!seen.contains(&warm));
            seen.push(warm);
            assert_eq!(state(Start::Fresh, limits), first);
        }
        let other_limits = Limits { time: Duration::from_secs(1), ..limits };
        assert_eq!(state(Start::Warm, other_limits), first);
    });
}

#[test]
fn a_warm_request_fails_as_a_fresh_one_does_and_leaves_nothing() {
    with_native_game(|lineup| {
        let play = |fault, start| play(lineup, fault, start, lineup.game.limits);
        let first = play(0, Start::Fresh).digests;
        for (fault, how) in [(1, How::Crash), (2, How::Crash), (3, How::Hang), (4, How::Memory)] {
            assert_eq!(play(0, Start::Warm).digests, first, "before fault {fault}");
            let (warm, fresh) = (play(fault, Start::Warm), play(fault, Start::Fresh));
            assert_eq!(warm.failure().map(|failure| (failure.how, failure.tick)), Some((how, 3)));
            assert_eq!((warm.stop, warm.tick), (fresh.stop, fresh.tick));
        }
        assert_eq!(play(0, Start::Warm).digests, first);
        let retried = play(FAILS_ONLY_WARM, Start::Warm);
        assert_eq!((retried.stop, retried.digests), (None, first));
    });
}
