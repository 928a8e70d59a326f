//! Each condition catches its planted fault at its line, and passes the game once that is mended.

use super::*;

struct Planted<'a> {
    condition: &'a str,
    class: &'a str,
    /// On the line at fault, and what mends it.
    fault: &'a str,
    cure: &'a str,
}

#[track_caller]
fn catches(project: Project, file: &str, Planted { condition, class, fault, cure }: Planted<'_>) {
    project.edit("samerun.toml", "ticks =", &format!("conditions = ['{condition}']\nticks ="));
    let check = format!(
        "check --json --cases 12 --strategy random --runtime {}",
        if condition == "nan-sign" { "wasm" } else { "native" }
    );
    let finding = project.run(&check).only_finding();
    assert_eq!(finding["condition"], condition);
    assert_names(&project, &finding, class, file, fault);
    project.edit(file, fault, cure);
    let outcome = project.run(&check).exits(0).json();
    assert!(outcome["games"][0]["ticks"].as_u64() > Some(0));
}

macro_rules! planted {
    ($($test:ident: $condition:literal, $class:literal, $file:literal, $above:literal, $step:literal, $fault:literal => $cure:literal;)+) => {$(
        #[test]
        #[ignore = "needs gcc and clang, on Linux"]
        fn $test() {
            let project = if $file.ends_with(".rs") { rust_game("", $above, $step) } else { c_game($file, "", $above, $step) };
            (0..9).for_each(|number| project.write(&format!("levels/{number}"), ""));
            catches(project, $file, Planted { condition: $condition, class: $class, fault: $fault, cure: $cure });
        }
    )+};
}

planted! {
    a_read_out_of_bounds: "sanitizers", "undefined-behaviour", "game.c", "static int row[2] = {4, 5};", "value += row[dx + 1];", "dx + 1" => "dx & 1";
    a_float_that_fits_no_integer: "sanitizers", "undefined-behaviour", "game.c", "", "value += (unsigned char)(dx * 3.5);", "(unsigned char)" => "(int)";
    a_field_that_is_never_set: "heap", "heap", "game.c", "#include <stdlib.h>", "int *volatile own = malloc(400); own[dx + 1] = 1;\n value += own[51] < 0; free(own);", "malloc(400)" => "calloc(1, 400)";
    a_signed_char: "char-sign", "char-sign", "game.c", "static char speed;", "speed = dx;\n value += speed;", "value += speed" => "value += (signed char)speed";
    an_effect_in_an_assertion: "debug", "debug-build", "game.c", "#include <assert.h>", "assert(value += 1000.5);", "assert(value += 1000.5)" => "value += 1000.5; assert(value)";
    a_sine: "last-bit", "math-library", "game.c", "#include <math.h>\n#include <samerun_math.h>", "value += cos(0 * value) + pow(2, dx);\n value = 9 * sin(value);", "sin(value)" => "samerun_sin(value)";
    ties_in_qsort: "sort", "sort-ties", "game.c", "#include <stdlib.h>\nstatic int by_tens(const void *a, const void *b) { return *(int *)a / 10 - *(int *)b / 10; }\nstatic int by_all(const void *a, const void *b) { return *(int *)a - *(int *)b; }", "int all[] = {21, 5 + dx, 2};\n qsort(all, 3, sizeof *all, by_tens);\n value += all[0];", "sizeof *all, by_tens" => "sizeof *all, by_all";
    a_distribution: "standard-library", "standard-library", "game.cpp", "#include <random>", "std::mt19937 generator(dx + 2);\n int roll = std::uniform_int_distribution<int>(0, 999)(generator);\n value += roll;", "std::uniform_int_distribution<int>(0, 999)(generator)" => "generator() % 1000";
    the_day: "ambient", "clock", "game.c", "#include <time.h>", "time_t logged = time(NULL); (void)logged;\n value += time(0) / 86400 % 1000;", "time(0)" => "1";
    the_local_hour: "ambient", "time-zone", "game.c", "#include <time.h>", "time_t when = 1000000;\n value += localtime(&when)->tm_hour;", "localtime" => "gmtime";
    the_c_librarys_generator: "ambient", "random", "game.c", "#include <stdlib.h>", "srand(dx);\n value += rand() % 100;", "rand() % 100" => "7";
    the_first_file: "ambient", "directory-order", "game.c", "#include <dirent.h>", "DIR *folder = opendir(\"levels\"); int sum = 0;\n for (struct dirent *own; (own = readdir(folder));) sum = sum * 3 + own->d_name[0];\n closedir(folder); value += sum;", "sum * 3" => "sum";
    a_sum_by_threads: "threads", "threads", "sim/src/lib.rs", "", "let parts = std::thread::available_parallelism().unwrap().get();\n self.value += (0..parts).map(|part| (part + 100) / parts).sum::<usize>() as f64 + 0.1 * parts as f64;", "std::thread::available_parallelism().unwrap().get()" => "4";
    the_least_of_two_zeros: "nan-sign", "nan-sign", "game.c", "#include <math.h>", "double least = fmin(0.0, dx * 0.0);\n value += copysign(1, least);", "fmin(0.0, dx * 0.0)" => "0.0";
}

#[test]
#[ignore = "needs gcc, on Linux"]
fn the_loop_over_a_hash_map_is_named_and_not_where_it_is_made() {
    let step = "let other: HashMap<u8, u8> = HashMap::from([(1, 1)]);
        let map: HashMap<i32, i32> = (0..9).map(|key| (key, key + dx)).collect();
        let mut mixed = i32::from(other[&1]);
        for own in map.values() {
            mixed = (mixed * 3 + own) % 1009;
        }
        self.value += f64::from(mixed);";
    let project = rust_game("", "use std::collections::HashMap;", step);
    let finding = project.run("check --json --cases 4 --runtime native").only_finding();
    assert_names(&project, &finding, "hash-order", "sim/src/lib.rs", "map.values()");
    assert!(finding["help"].as_str().unwrap().contains("BTreeMap"));
}

#[test]
#[ignore = "needs gcc and clang, on Linux"]
fn a_type_of_two_widths_is_named_where_the_builds_first_differ() {
    let project = c_game(
        "game.c",
        "conditions = []",
        "",
        "unsigned long mixed = 4000000000u;\n mixed *= 3 + dx;\n value += mixed % 1000;",
    );
    let finding = project.run("check --json --cases 4").only_finding();
    assert_names(&project, &finding, "pointer-width", "game.c", "mixed *=");
    assert!(finding["help"].as_str().unwrap().contains("int64_t"));
}

#[test]
fn a_condition_that_the_machine_cannot_try_says_why() {
    let project = c_game("game.c", "conditions = ['compiler']", "", "");
    let cc = which::which("cc").unwrap();
    project.write("tools/.keep", "");
    for tool in ["as", "ld"] {
        std::os::unix::fs::symlink(
            which::which(tool).unwrap(),
            project.path(&format!("tools/{tool}")),
        )
        .unwrap();
    }
    let mut command = project.command("check --cases 4 --runtime native");
    crate::common::Ran::of(command.env("PATH", project.path("tools")).env("CC", cc))
        .exits(0)
        .says("not run      compiler: ")
        .says("apt install");
}

#[test]
#[ignore = "needs gcc, on Linux"]
fn a_crate_with_a_profile_of_its_own_gets_its_debug_build() {
    let step = "debug_assert!({ self.value += 1.0; true });";
    let project = rust_game("conditions = ['debug']", "", step);
    let manifest = project.read("sim/Cargo.toml");
    let name = manifest.split('"').nth(1).unwrap();
    let profile = format!("[profile.release.package.{name}]\nopt-level = 2\n");
    project.write("sim/Cargo.toml", format!("{manifest}{profile}"));
    let finding = project.run("check --json --cases 12 --runtime native").only_finding();
    assert_eq!(finding["condition"], "debug");
}
