//! Models of public reports. A plain `check` gives one finding with the line, and passes the mended game.

use super::*;
use crate::common::repository;

#[track_caller]
fn is_found(name: &str, line: u64, [fault, cure]: [&str; 2]) {
    let code =
        std::fs::read_to_string(repository().join("harness/tests/fixtures/compiled").join(name))
            .unwrap();
    let (project, file) = match name.ends_with(".rs") {
        true => (Project::rust(FIELDS, &code), "sim/src/lib.rs"),
        false => (
            Project::new(&[
                ("samerun.toml", &format!("[game.g]\nc = '{name}'\n{FIELDS}")),
                (name, &code),
            ]),
            name,
        ),
    };
    let check = "check --json --cases 32 --strategy random";
    let finding = project.run(check).only_finding();
    let causes = finding["causes"].as_array().unwrap();
    assert!(
        causes.iter().any(|cause| cause["file"] == file && cause["line"] == line),
        "{causes:#?}"
    );
    project.edit(file, fault, cure);
    project.run(check).exits(0);
}

macro_rules! reports {
    ($($test:ident: $name:literal, $line:literal, $fault:literal => $cure:literal;)+) => {$(
        #[test]
        #[ignore = "needs gcc, clang and libc++ for wasm32, on Linux"]
        fn $test() {
            is_found($name, $line, [$fault, $cure]);
        }
    )+};
}

reports! {
    a_dead_leader: "c-dead-leader.c", 13, "score += 50;" => "score += 50; for (int i = 1; i < 4; i++) pack[i]->leader = NULL;";
    the_order_of_arguments: "cpp-arg-order.cpp", 12, "place(roll() % 16, roll() % 8);" => "int x = roll() % 16, y = roll() % 8; place(x, y);";
    a_decimal_comma: "cpp-atof-locale.cpp", 7, "setlocale(LC_ALL, \"\");" => "setlocale(LC_NUMERIC, \"C\");";
    // Lines 3, 7 and 8 all fuse, and the smallest case rests on the last two.
    a_fused_polynomial: "cpp-fma.cpp", 8, "#include <samerun.h>" => "#include <samerun.h>\n#ifdef __clang__\n#pragma clang fp contract(off)\n#else\n#pragma GCC optimize(\"fp-contract=off\")\n#endif";
    a_map_by_address: "cpp-pointer-key.cpp", 6, "std::less<Worker *>()(a, b)" => "a->id < b->id";
    ties_in_a_sort: "cpp-sort-ties.cpp", 13, "std::sort" => "std::stable_sort";
    a_debug_assertion: "rs-debug-assert.rs", 17, "debug_assert!(self.take_arrow());" => "let taken = self.take_arrow(); debug_assert!(taken);";
    a_sine_of_f32: "rs-f32-sine.rs", 13, "self.angle.sin_cos()" => "(samerun_sdk::math::sinf(self.angle), samerun_sdk::math::cosf(self.angle))";
    a_nan_in_a_checksum: "rs-nan-sign.rs", 13, "gap / gap.abs()" => "if gap == 0.0 { 0.0 } else { gap / gap.abs() }";
}
