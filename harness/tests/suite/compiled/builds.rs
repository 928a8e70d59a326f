//! Games as they are built: many sources, data files, wasm-bindgen and an ECS.

use super::*;
use crate::common::repository;

const CHECK: &str = "check --json --cases 8 --no-conditions";

#[test]
fn a_glob_takes_c_and_cpp_and_only_a_changed_source_is_compiled_again() {
    let project = c_game("game.c", "", "int bonus(int);", "value += bonus(dx);");
    project.write("more/deep/bonus.cpp", "#include <string>\n#include \"size.h\"\nextern \"C\" int bonus(int dx) { return std::to_string(dx * SIZE).size(); }");
    project.write("more/deep/size.h", "#define SIZE 10");
    project.edit(
        "samerun.toml",
        "c = 'game.c'",
        "c = { files = ['*.c', 'more/**/*'], flags = ['-std=c++17'] }",
    );
    let objects = || {
        project.run(&format!("{CHECK} --runtime native")).exits(0);
        project.list(".samerun/objects").iter().filter(|name| name.ends_with(".o")).count()
    };
    assert_eq!([objects(), objects()], [2, 2]);
    project.write("more/deep/size.h", "#define SIZE 100");
    assert_eq!(objects(), 3);
    project.edit("samerun.toml", "more/**/*", "less/*.c");
    project.run(CHECK).exits(2).says("no file matches `less/*.c`");
}

#[test]
#[ignore = "needs clang with wasi-libc, and node"]
fn data_files_are_read_on_every_runtime_and_frozen_with_a_release() {
    let step = r#"FILE *file = fopen("levels/../levels/one.txt", "r"); int number = 0, count = 0;
    fseek(file, -3, SEEK_END); if (fscanf(file, "%d", &number) != 1 || ftell(file) < 4 || fopen("levels/none", "r")) abort(); fclose(file);
    DIR *folder = opendir("levels"); while (readdir(folder)) count++; closedir(folder);
    value += number + count;"#;
    let project =
        c_game("game.c", "engines = ['node']", "#include <stdio.h>\n#include <dirent.h>", step);
    project.write("levels/one.txt", "1 234");
    project.write("secret.txt", "hidden words");
    assert_eq!(project.run(CHECK).exits(0).runtimes(), ["native", "wasm", "wasm@node"]);
    project.run("release --cases 8 --no-conditions").exits(0);
    let release = format!("corpus/g/releases/{}", project.list("corpus/g/releases")[0]);
    let module = project.list(&release).into_iter().find(|name| name.ends_with(".wasm")).unwrap();
    assert!(
        !String::from_utf8_lossy(
            &std::fs::read(project.path(&format!("{release}/{module}"))).unwrap()
        )
        .contains("hidden words")
    );
    project.write("levels/one.txt", "1 235");
    project.run("gate --cases 8 --no-conditions").exits(1).says("drift");
    project.edit("samerun.toml", "ticks =", "data = ['secret.txt']\nticks =");
    project.run(CHECK).exits(2).says("levels/one.txt, which is not among its data files");
}

#[test]
#[ignore = "needs clang"]
fn the_functions_that_no_case_entered_are_named() {
    let project = c_game(
        "game.c",
        "",
        "static void never(double *own) {\n *own = 1;\n}",
        "if (value > 1e9)\n never(&value);",
    );
    let reach = project.run(CHECK).exits(0).json()["games"][0]["reach"].take();
    assert_eq!(
        reach["never_entered"],
        serde_json::json!([{ "name": "never", "file": "game.c", "line": 2, "lines": 3 }])
    );
    assert_eq!(
        reach["lines"]["total"].as_u64().unwrap() - reach["lines"]["reached"].as_u64().unwrap(),
        4
    );
}

const IMPORTS: &str = r#"#[link(wasm_import_module = "__wbindgen_placeholder__")]
unsafe extern "C" { safe fn __wbg_now_1f2e() -> f64; safe fn __wbg_log_3d4c(text: u32); }
#[inline(never)] fn shout() { __wbg_log_3d4c(1); std::hint::black_box(()); }"#;

#[test]
fn the_clock_of_wasm_bindgen_is_the_stand_in_and_another_import_names_its_caller() {
    let project = rust_game(
        "conditions = ['ambient']",
        IMPORTS,
        "self.value += __wbg_now_1f2e() % 1000.0; if self.value < -1e9 { shout() }",
    );
    let check = "check --json --cases 4 --runtime wasm";
    assert_eq!(project.run(check).only_finding()["kind"], "ambient");
    project.edit("sim/src/lib.rs", "self.value < -1e9", "true");
    project.run(check).exits(2).says("::shout` calls JavaScript through wasm-bindgen");
}

#[test]
#[ignore = "needs clang and node"]
fn a_module_with_glue_runs_in_the_engines() {
    let above = "#ifdef GLUED\n__attribute__((import_module(\"wbg\"), import_name(\"bonus\"))) int bonus(void);\n#else\nstatic int bonus(void) { return 3; }\n#endif";
    let declaration = "wasm = { module = 'pkg/game_bg.wasm', glue = 'pkg/game.js' }\nengines = ['node']
build = 'clang --target=wasm32 -ffreestanding -mbulk-memory -nostdlib -Wl,--no-entry -O2 -DGLUED -I$SAMERUN_INCLUDE game.c -o pkg/game_bg.wasm'";
    let project = c_game("game.c", declaration, above, "value += bonus() / 4.0;");
    let glue = "export function initSync(module) { return new WebAssembly.Instance(module, { wbg: { bonus: () => 3 } }).exports; }
export default async () => fetch(new URL('game_bg.wasm', import.meta.url));";
    project.write("pkg/game.js", glue);
    assert!(project.run(CHECK).exits(0).runtimes().contains(&"node".into()));
    project.edit("pkg/game.js", "=> 3", "=> 4");
    assert_eq!(project.run(CHECK).only_finding()["kind"], "mismatch");
}

#[test]
#[ignore = "needs clang"]
fn portable_maths_in_c_gives_the_bits_that_rust_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        2.0,
        -3.0,
        1e22,
        1e300,
        5e-324,
        std::f64::consts::PI,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let mut number = || match rng.u8(..4) {
        0 => edges[rng.usize(..edges.len())],
        1 => f64::from_bits(rng.u64(..)),
        _ => (rng.f64() - 0.5) * 10f64.powi(rng.i32(-2..4)),
    };
    let pairs: Vec<[f64; 2]> = (0..20_000).map(|_| [number(), number()]).collect();
    let code = "#include <stdio.h>\n#include <samerun_math.h>\nint main(void) { double in[2]; while (fread(in, 8, 2, stdin) == 2) { double a = in[0], b = in[1], out[] = {
        samerun_sin(a), samerun_cos(a), samerun_tan(a), samerun_exp(a), samerun_log(a), samerun_atan2(a, b), samerun_pow(a, b), samerun_hypot(a, b), samerun_sinf((float)a)}; fwrite(out, 8, 9, stdout); } }";
    let project = Project::new(&[("main.c", code)]);
    project
        .write("in", pairs.iter().flatten().flat_map(|own| own.to_ne_bytes()).collect::<Vec<_>>());
    for compiler in ["cc -O2", "clang -O2", "clang -x c++"] {
        let script = format!(
            "{compiler} -march=native -Wall -Werror -I{}/sdk/include main.c -lm && ./a.out <in",
            repository().display()
        );
        let output = std::process::Command::new("sh")
            .args(["-c", &script])
            .current_dir(project.root())
            .output()
            .unwrap();
        assert_eq!(
            output.stdout.len(),
            72 * pairs.len(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        for (&[a, b], given) in pairs.iter().zip(output.stdout.chunks(72)) {
            use samerun_sdk::math::*;
            let expected = [
                sin(a),
                cos(a),
                tan(a),
                exp(a),
                log(a),
                atan2(a, b),
                pow(a, b),
                hypot(a, b),
                sinf(a as f32).into(),
            ];
            for (at, (expected, given)) in expected
                .iter()
                .zip(given.as_chunks().0.iter().map(|own| f64::from_ne_bytes(*own)))
                .enumerate()
            {
                assert!(
                    expected.to_bits() == given.to_bits() || expected.is_nan() && given.is_nan(),
                    "{compiler}: function {at} of {a:e}, {b:e}: {given:e} for {expected:e}"
                );
            }
        }
    }
}

/// `spawning` makes `world` with a named entity, one with no name, and a component that is not listed.
fn reads_a_world(library: &str, dependency: &str, derive: &str, spawning: &str) -> Json {
    let above = format!(
        "#[derive(Serialize{derive})] struct Place(f64);\n#[derive(Serialize{derive})] struct Mood {{ calm: bool }}\n#[derive(Serialize{derive})] struct Sprite;
#[derive(Serialize{derive})] struct Name(&'static str);\nimpl std::fmt::Display for Name {{ fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ f.write_str(self.0) }} }}"
    );
    let project = rust_game("", &above, "");
    let state = format!(
        "{{ {spawning} world.spawn((Name(\"hero\"), Place(self.value), Sprite)); world.spawn((Place(2.0), Mood {{ calm: true }})); samerun_sdk::{}_state!(world, [Place], key = Name, ignore = [Sprite]) }}",
        &library[..4]
    );
    project.edit("sim/src/lib.rs", "{ self }", &state);
    project.edit(
        "sim/Cargo.toml",
        "\" }\nserde",
        &format!("\", features = [\"{library}\"] }}\n{dependency}\nserde"),
    );
    project.write(
        "case.json",
        r#"{ "format": 1, "game": "g", "setup": { "seed": 3 }, "ticks": 1, "tape": [] }"#,
    );
    project
        .run("replay case.json --at 0 --runtime wasm")
        .exits(0)
        .says("\"hero\"")
        .says("\"Place 1\"");
    let warnings =
        project.run(&format!("{CHECK} --runtime wasm")).exits(0).json()["games"][0]["warnings"]
            .take();
    assert_eq!(warnings.as_array().unwrap().len(), 1, "{warnings}");
    warnings[0]["message"].clone()
}

#[test]
#[ignore = "needs hecs, from crates.io"]
fn a_hecs_world_is_a_state() {
    let warning =
        reads_a_world("hecs", "hecs = \"=0.10.5\"", "", "let mut world = hecs::World::new();");
    assert!(warning.as_str().unwrap().contains("a component of the entities with Place"));
}

#[test]
#[ignore = "needs bevy_ecs, from crates.io"]
fn a_bevy_world_is_a_state() {
    let dependency =
        "bevy_ecs = { version = \"=0.16.1\", default-features = false, features = [\"std\"] }";
    let warning = reads_a_world(
        "bevy_ecs",
        dependency,
        ", bevy_ecs::component::Component",
        "let mut world = bevy_ecs::world::World::new();",
    );
    assert!(warning.as_str().unwrap().contains("::Mood`"));
}
