//! What is wrong with a page or its declaration is refused with its place.

use super::{looping, page};
use crate::common::Project;

#[test]
fn a_wrong_declaration_is_refused_at_its_line() {
    for (declaration, message) in [
        ("input.a = 'bool'", "give it `key`, `pointer` or `click`"),
        ("input.a = { type = 'bool', key = 'ArowLeft' }", "`ArrowLeft`"),
        ("input.a = { min = 0, max = 3, key = 'a' }", "a key or a button is up or down"),
        ("input.a = { type = 'bool', pointer = 'x' }", "takes `min` and `max`"),
        ("input.a = { type = 'bool', key = 'a', click = 'p' }", "takes one of"),
        ("setup.a = { type = 'bool', key = 'a' }", "go on a page's own inputs"),
        ("seed_random = 'sed'", "`seed`"),
        ("frame_rates = [0]", "`frame_rates` must be from 1 to 1000"),
        ("over = 'x); (x'", "`over` must be one JavaScript expression"),
        ("bundle.loader = { '.glsl' = 'txt' }", "`text`"),
    ] {
        looping(declaration, "x++;").run("check").exits(2).says(message).says("samerun.toml:6");
    }
    page("", "").run("check").exits(2).says("a page needs `state`");
    for (declaration, message) in [
        ("state = 'x'", "only for a `page`"),
        ("frame_rates = [30]", "needs `page` or `dom = true`"),
    ] {
        Project::js(declaration, "").run("check").exits(2).says(message).says("samerun.toml:4");
    }
}

#[test]
fn a_page_that_cannot_run_says_where() {
    for (script, message, place) in [
        ("let x = ;", "Unexpected token", "index.html:3"),
        ("let x;\n</script><script>let x;", "declares `x` too", "index.html:4"),
        ("</script>\n<script src='gone.js'>", "there is no file `gone.js`", "index.html:4"),
        ("</script>\n<script type=module>\nimport './gone.js';", "gone.js", "index.html:5"),
    ] {
        page("state = 'x'", script).run("check").exits(2).says(message).says(place);
    }
    page("state = '({ scor })'", "var score = 0;")
        .run("check")
        .exits(2)
        .says("`state`")
        .says("scor");
    page("state = '({ x })'", "var x = 0;")
        .run("check --cases 2")
        .exits(2)
        .says("`start` or an input");
}

#[test]
fn a_script_from_a_network_is_named_and_may_be_replaced() {
    const URL: &str = "https://unpkg.com/tally@1.2.0/dist/tally.js";
    let project = looping("", "x = tally(x);");
    project.edit(
        "index.html",
        "<canvas",
        &format!("<script src='{URL}'></script><script>tally(0)</script><canvas"),
    );
    project.run("check --cases 2").exits(2).says(URL).says("bundle.alias");
    for (file, declaration) in [
        ("copy.js", format!("bundle.alias = {{ '{URL}' = 'copy.js' }}")),
        ("node_modules/tally/dist/tally.js", String::new()),
    ] {
        let config = project.read("samerun.toml");
        project.write(file, "function tally(n) { return n + 1; }");
        project.write("samerun.toml", format!("{config}{declaration}"));
        project.run("check --cases 2").exits(0);
        project.write("samerun.toml", config);
    }
}

#[test]
fn a_page_reads_alike_however_it_was_saved() {
    let project = looping("", "x += innerWidth;");
    project.write(
        "index.html",
        format!("\u{feff}{}", project.read("index.html").replace('\n', "\r\n")),
    );
    project.run("check --cases 4").exits(1).says("index.html:5");
    project.write("index.html", b"<p>caf\xe9</p>");
    project.run("check").exits(2).says("index.html").says("not UTF-8");
}
