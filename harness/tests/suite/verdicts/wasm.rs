//! What a wasm module may use, and what is said when it fails, on wasmtime and in an engine alike.

use super::*;

const BOTH: &str = "wasm,wasm@node";

/// A C game with the state `total`. `step` is the body of that hook.
fn game(flags: &str, prelude: &str, step: &str) -> Project {
    let code = format!(
        "#include <samerun.h>\n#include <stdio.h>\n#include <wasi/api.h>\n{prelude}\nstatic uint64_t total;
         static void init(samerun_fields setup) {{ total = 0; }}
         static void step(samerun_fields input) {{ bool push = samerun_get_bool(input, \"push\"); total += 1 + push; {step} }}
         static void state(samerun_out *out) {{ samerun_put_uint(out, \"total\", total); }}
         SAMERUN_EXPORT({{.name = \"g\", .init = init, .step = step, .state = state}})"
    );
    let build = format!(
        r#"clang --target=wasm32-wasi -O1 -mexec-model=reactor {flags} -I"$SAMERUN_INCLUDE" game.c -o game.wasm"#
    );
    let config = format!("[game.g]\nwasm = 'game.wasm'\nbuild = '{build}'\n{PUSH}");
    Project::new(&[("samerun.toml", &config), ("game.c", &code)])
}

/// The crash that each of the two runtimes finds by itself.
fn crashes(project: &Project) -> [Json; 2] {
    ["wasm", "wasm@node"].map(|runtime| {
        let finding = project.run(&format!("{CHECK} --runtime {runtime}")).only_finding();
        assert_eq!(finding["kind"], "crash");
        finding
    })
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn the_two_copies_of_wasi_answer_every_call_alike() {
    let project = game(
        "",
        include_str!("../../fixtures/languages/wasi-calls.h"),
        "total = call_everything(total);",
    );
    project.run(&format!("{CHECK} --no-conditions --runtime {BOTH}")).exits(0);
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn a_monotonic_reading_is_never_0_and_in_the_state_is_ambient() {
    let project =
        game("", "", "if (__wasi_clock_time_get(1, 1, &total) || !total) __builtin_trap();");
    assert_eq!(project.run(&format!("{CHECK} --runtime {BOTH}")).only_finding()["kind"], "ambient");
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn a_trap_shows_what_the_failing_call_wrote_to_standard_error() {
    let project = game(
        "",
        "",
        r#"fprintf(stderr, push ? "no such unit\n" : "all is well\n"); if (push) __builtin_trap();"#,
    );
    for finding in crashes(&project) {
        assert!(
            finding["message"].as_str().unwrap().ends_with("after it wrote: no such unit"),
            "{finding}"
        );
    }
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn the_abort_of_assemblyscript_is_a_crash_with_its_place() {
    let prelude = r#"__attribute__((import_module("env"), import_name("abort"))) void give_up(const void *, const void *, int, int);
        static const struct { uint32_t bytes; uint16_t text[9]; } why = { 12, u"too äf" }, file = { 14, u"game.ts" };"#;
    for finding in crashes(&game("", prelude, "if (push) give_up(why.text, file.text, 7, 3);")) {
        let cause = &finding["causes"][0];
        assert_eq!(
            json!([finding["message"], cause["file"], cause["line"]]),
            json!(["in `step`, aborted: too äf", "game.ts", 7])
        );
    }
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn a_module_that_was_built_for_threads_runs_on_one() {
    let flags = "-matomics -mbulk-memory -Wl,--shared-memory,--import-memory,--max-memory=16777216,--no-check-features";
    let project = game(flags, "", "__atomic_fetch_add(&total, 2, __ATOMIC_SEQ_CST);");
    project.run(&format!("{CHECK} --runtime {BOTH}")).exits(0);
    project.edit(
        "game.c",
        "__atomic_fetch_add(&total, 2, __ATOMIC_SEQ_CST);",
        "static int never; if (push) __builtin_wasm_memory_atomic_wait32(&never, 0, -1);",
    );
    crashes(&project);
}
