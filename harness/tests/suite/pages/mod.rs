//! Pages as games, and the DOM around an adapter.

mod findings;
mod lint;
mod loading;
mod mistakes;
mod releases;

use crate::common::Project;

/// A page whose script starts on line 3, on QuickJS. `declaration` continues its table.
fn page(declaration: &str, script: &str) -> Project {
    let config = format!(
        "[game.g]\npage = 'index.html'\nticks = 40\nengines = ['quickjs']\n{declaration}\n"
    );
    let html = format!(
        "<!doctype html><canvas width=200 height=100></canvas>\n<script>\n{script}\n</script>"
    );
    Project::new(&[("samerun.toml", &config), ("index.html", &html)])
}

/// A page whose state is `x`, and whose frame is `body`, on line 5.
fn looping(declaration: &str, body: &str) -> Project {
    let script = format!(
        "let x = 0, last = 0; const pen = document.querySelector('canvas').getContext('2d');\n\
         function frame(now) {{\n{body}\nrequestAnimationFrame(frame); }}\nrequestAnimationFrame(frame);"
    );
    page(&format!("state = '({{ x }})'\n{declaration}"), &script)
}
