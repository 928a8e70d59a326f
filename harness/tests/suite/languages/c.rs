//! C games, through `samerun.h`.

use serde_json::json;

use crate::common::{Project, Ran};
use crate::languages::{CHECK, CHECK_BUILDS, c_game, path_with};

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn long_is_narrower_in_wasm() {
    let project = c_game(
        "#include \"word.h\"",
        "if (push) total = (int64_t)((word)(total + 5) * 4000000007u % 1000003u);",
    );
    project.write("word.h", "typedef unsigned long word;");
    let finding = project.run(CHECK_BUILDS).only_finding();
    assert_eq!(
        json!([finding["kind"], finding["path"], finding["changes"]]),
        json!(["mismatch", "total", 1])
    );
    // The fix is in a header alone, which the build cache must notice.
    project.write("word.h", "typedef uint64_t word;");
    project.run(CHECK_BUILDS).exits(0);
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn segfault_is_a_minimized_crash() {
    let project = c_game("", "if (push) *(volatile int *)(uintptr_t)-64 = 1; total++;");
    let outcome = project.run(CHECK_BUILDS).exits(1).says("SIGSEGV").json();
    for finding in outcome["findings"].as_array().unwrap() {
        assert_eq!(json!([finding["kind"], finding["changes"]]), json!(["crash", 1]));
    }
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn reads_every_kind_of_field_as_javascript_does() {
    let config = r#"
        [game.g]
        c = { files = ["game.c", "export.c"], flags = ["-std=c99", "-Wall", "-Wextra", "-Werror"] }
        js = "game.js"
        engines = ["quickjs"]
        ticks = 20
        players = 2
        build = 'cc -DSAMERUN_PROGRAM -std=c99 -Wall -Wextra -Werror -I"$SAMERUN_INCLUDE" game.c export.c -o program'
        command = { program = ["./program"] }
        input = { on = "bool", i = "i32", u = "u32", wide = "u64", say = "text", aim = { min = -1.0, max = 1.0 }, gear = ["low", "lower"] }
    "#;
    let project = Project::new(&[
        ("samerun.toml", config),
        ("game.c", include_str!("../../fixtures/languages/echo.c")),
        ("export.c", include_str!("../../fixtures/languages/export.c")),
        (
            "game.js",
            "export const init = () => ({ players: [] });\n\
                     export function step(game, input) { game.players = input.map((own) => ({ ...own, gear: own.gear === 'low' })); }",
        ),
    ]);
    assert_eq!(project.run(CHECK).exits(0).runtimes(), ["native", "program", "quickjs", "wasm"]);
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn hooks_work_in_a_program_too() {
    let project = Project::template("c");
    let program = r#"
        build = 'cc -DSAMERUN_PROGRAM -I"$SAMERUN_INCLUDE" game.c -o program'
        command = { program = ["./program"] }"#;
    project.edit("samerun.toml", "version = 1", program);
    project.edit("game.c", "WINNING_SCORE = 10", "WINNING_SCORE = 2");
    project.run(&format!("{CHECK} --runtime program,wasm")).exits(0);
    project.edit("game.c", "    return true;", "    game.random = 0;\n    return true;");
    assert_eq!(
        project.run(&format!("{CHECK} --runtime program")).only_finding()["kind"],
        "restore"
    );
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn mistakes_are_errors_that_name_their_cause() {
    for (step, cause) in [
        (
            "total += samerun_get_int(input, \"psuh\");",
            "`psuh`, which samerun.toml does not declare",
        ),
        ("total += samerun_get_int(input, \"push\");", "`push` as an integer"),
        ("samerun_player(input, 0);", "`players`"),
        ("total += ;", "game.c:5"),
        ("int elsewhere(void); total += elsewhere();", "elsewhere"),
    ] {
        c_game("", step).run(CHECK_BUILDS).exits(2).says(cause);
    }
    c_game("", "").run_without_tools(CHECK_BUILDS).exits(2).says("apt install gcc");
    c_game("", "").run_without_tools("check --runtime wasm").exits(2).says("apt install clang lld");
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn needs_wasi_libc_only_if_it_uses_the_c_library() {
    let run = |project: Project| {
        let clang = which::which("clang").expect("these tests need clang and lld");
        let bare = format!("exec {clang:?} --sysroot=/nonexistent \"$@\"");
        Ran::of(project.command(CHECK_BUILDS).env("PATH", path_with(&project, &[("clang", &bare)])))
    };
    run(Project::template("c")).exits(0);
    run(c_game("#include <math.h>", "total += push;")).exits(2).says("apt install wasi-libc");
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn prebuilt_files_come_from_the_build_command() {
    let project = c_game("", "total += push * (long)sizeof(BIG);");
    let builds = r#"native = "out/game.so"
        wasm = "out/game.wasm"
        build = """mkdir -p out && flags="-DBIG=long -I$SAMERUN_INCLUDE" &&
            cc $flags -shared -fPIC game.c -o out/game.so &&
            clang $flags --target=wasm32-wasi -mexec-model=reactor game.c -o out/game.wasm""""#;
    project.edit("samerun.toml", "c = \"game.c\"", builds);
    assert_eq!(project.run(CHECK_BUILDS).only_finding()["path"], "total");
    project.edit("samerun.toml", "BIG=long", "BIG=int");
    assert_eq!(project.run(CHECK_BUILDS).exits(0).runtimes(), ["native", "wasm"]);
    project.edit("samerun.toml", "\"out/game.wasm", "\"out/gaem.wasm");
    project.run(CHECK_BUILDS).exits(2).says("out/gaem.wasm");
}
