//! How a game gets in: Rust, C, WASI, plain modules, and JavaScript that needs a bundler.

mod bundled;
mod bundling;
mod c;
mod modules;
mod rust;
mod wasi;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::Project;

const CHECK: &str = "check --json --cases 10 --jobs 1";
/// For a compiled game, which would otherwise run in every JavaScript engine on PATH too.
const CHECK_BUILDS: &str = "check --json --cases 10 --jobs 1 --runtime native,wasm";
const PUSH: &str = "ticks = 20\n[game.g.input]\npush = \"bool\"";

/// A C game whose state is `total`. `step` is the body of that hook.
fn c_game(prelude: &str, step: &str) -> Project {
    let code = format!(
        "#include <samerun.h>\n{prelude}\nstatic int64_t total;\n\
         static void init(samerun_fields setup) {{ total = samerun_get_int(setup, \"seed\") % 7; }}\n\
         static void step(samerun_fields input) {{ bool push = samerun_get_bool(input, \"push\"); {step} }}\n\
         static void state(samerun_out *out) {{ samerun_put_int(out, \"total\", total); }}\n\
         SAMERUN_EXPORT({{.name = \"g\", .init = init, .step = step, .state = state}})\n"
    );
    let config = format!("[game.g]\nc = \"game.c\"\n{PUSH}\n");
    Project::new(&[("samerun.toml", &config), ("game.c", &code)])
}

/// PATH, with these shell scripts in front of the tools of their names.
fn path_with(project: &Project, scripts: &[(&str, &str)]) -> OsString {
    for (name, script) in scripts {
        let file = format!("bin/{name}");
        project.write(&file, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(project.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = std::env::var_os("PATH").unwrap();
    let folders = [project.path("bin")].into_iter().chain(std::env::split_paths(&path));
    std::env::join_paths(folders).unwrap()
}
