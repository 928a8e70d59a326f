//! The deterministic WASI.

use serde_json::json;

use crate::languages::{CHECK, c_game};

const POSIX: &str = "#include <stdio.h>\n#include <time.h>\n#include <unistd.h>\n\
    static int64_t ms(clockid_t clock) { struct timespec t; clock_gettime(clock, &t); return t.tv_sec * 1000LL + t.tv_nsec / 1000000; }\n\
    static uint32_t entropy(void) { uint32_t word; getentropy(&word, 4); return word; }";

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn has_the_clock_and_the_random_stream_of_javascript() {
    for (c, js) in [("ms(CLOCK_REALTIME)", "Date.now()"), ("entropy()", "Math.random() * 2 ** 32")]
    {
        let project = c_game(POSIX, &format!("total = {c};"));
        project.edit("samerun.toml", "ticks", "js = \"game.js\"\ntick_rate = 7\nticks");
        project.write(
            "game.js",
            format!("export const init = ({{ seed }}) => ({{ total: seed % 7 }});\nexport function step(game) {{ game.total = {js}; }}"),
        );
        project.run(&format!("{CHECK} --runtime wasm,quickjs --no-conditions")).exits(0);
        let finding = project.run(&format!("{CHECK} --runtime wasm")).only_finding();
        assert_eq!(json!([finding["kind"], finding["path"]]), json!(["ambient", "total"]));
    }
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn discards_output_writes_no_files_and_has_no_environment() {
    let project = c_game(
        POSIX,
        "if (printf(\"noise %lld\\n\", ms(CLOCK_MONOTONIC) + entropy()) < 0 || fflush(stdout) || sleep(100)) abort();\
         if (fopen(\"samerun.toml\", \"w\") || fopen(\"missing\", \"r\") || getenv(\"PATH\") || getchar() != EOF) abort();\
         for (int64_t start = ms(CLOCK_REALTIME); ms(CLOCK_REALTIME) == start;);\
         total += push;",
    );
    let ran = project.run(&format!("{CHECK} --runtime wasm")).exits(0);
    assert!(!ran.stdout.contains("noise") && !ran.stderr.contains("noise"));
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn exit_is_a_crash_and_endless_printing_is_a_hang() {
    let check = format!("{CHECK} --runtime wasm");
    let exits = c_game(POSIX, "if (push) exit(3); total++;");
    assert_eq!(exits.run(&check).says("exited with status 3").only_finding()["kind"], "crash");
    let prints = c_game(POSIX, "while (push) write(1, \".\", 1); total++;");
    prints.edit("samerun.toml", "ticks", "limits = { work = 1000000 }\nticks");
    assert_eq!(prints.run(&check).only_finding()["kind"], "hang");
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn a_wasi_command_module_runs_main_first() {
    let main = "static int ready;\nint main(void) { ready = 1; exit(0); }";
    let project = c_game(main, "if (!ready) abort(); total += push;");
    let build = r#"build = 'clang --target=wasm32-wasi -I"$SAMERUN_INCLUDE" game.c -o game.wasm'"#;
    project.edit("samerun.toml", "c = \"game.c\"", &format!("wasm = \"game.wasm\"\n{build}"));
    project.run(&format!("{CHECK} --runtime wasm")).exits(0);
    project.edit("game.c", "exit(0)", "exit(4)");
    project.run(&format!("{CHECK} --runtime wasm")).exits(2).says("status 4");
}
