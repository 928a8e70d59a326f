//! A page needs no adapter, only a configuration that names its state and its controls.

use std::collections::HashSet;
use std::path::Path;

use samerun_build::build::{CodeKind, Element, PageContents};
use samerun_build::outline::{self, Outline};

use super::{CONFIGURATION, name_of_folder, relative};
use crate::error::{Error, Result};
use crate::scaffold::text::{plain_name, quoted};
use crate::scaffold::{Found, Plan, Template};

/// The size of a canvas that is given none.
const DEFAULT_CANVAS: [u32; 2] = [300, 150];

/// For the first of these subfolders that has an `index.html` with a script.
pub fn plan(folder: &Path, subfolders: &[&str]) -> Result<Option<Plan>> {
    let pages = subfolders.iter().map(|subfolder| folder.join(subfolder).join("index.html"));
    for page in pages.filter(|page| page.is_file()) {
        let Some(name) = relative(folder, &page) else { continue };
        let PageContents { code, remote_scripts, elements } = PageContents::read(&page, &name)?;
        let scripts = code.into_iter().filter(|own| own.kind != CodeKind::Handler);
        let scripts: Vec<_> = scripts.map(|own| (own.file, own.text)).collect();
        if scripts.is_empty() {
            continue;
        }
        let count = crate::report::count(scripts.len() as u64, "script");
        let outline = outline::outline(folder, scripts);
        return Ok(Some(Plan {
            found: Some(Found {
                kind: "page",
                description: format!("a page, {name}, with {count}"),
            }),
            files: vec![(
                CONFIGURATION.into(),
                configuration(&name_of_folder(folder), &name, &outline, &elements),
            )],
            gitignore: match folder.join("package.json").exists() {
                true => Template::Js.gitignore(),
                false => Template::C.gitignore(),
            },
            steps: steps(folder, &outline, &remote_scripts),
        }));
    }
    Ok(None)
}

pub fn step_for_unread(error: &Error) -> String {
    let said = error.to_string();
    format!(
        "a page was passed over, since {}; to check it instead, build it, delete what was written and run `init` again",
        said.lines().next().unwrap_or_default()
    )
}

fn steps(folder: &Path, outline: &Outline, remote: &[String]) -> Vec<String> {
    let mut steps =
        vec![format!("read `state` and the inputs in {CONFIGURATION}, which are guesses")];
    let unread: Vec<String> = outline.unread.iter().filter_map(|it| relative(folder, it)).collect();
    if !unread.is_empty() {
        steps.push(format!(
            "add what belongs there from {}, which could not be parsed",
            unread.join(", ")
        ));
    }
    if !remote.is_empty() {
        steps.push(format!(
            "samerun reaches no network, so if the game needs {}, load a copy from the project",
            remote.join(" or ")
        ));
    }
    steps
}

fn configuration(game: &str, page: &str, outline: &Outline, elements: &[Element]) -> String {
    let mut lines =
        vec![format!("[game.{game}]"), format!("page = {}", quoted(page)), String::new()];
    lines.extend(state(&outline.state));
    lines.push("# over = \"lives === 0\" # an expression that ends the run".into());
    lines.push("# start = \"newGame()\"  # run once, after the page has loaded".into());
    if outline.uses_math_random {
        lines.push(
            "\n# The scripts use Math.random. This seeds it from the setup field `seed`.".into(),
        );
        lines.push("seed_random = \"seed\"".into());
    }
    let inputs = inputs(outline, elements);
    lines.push(match inputs.is_empty() {
        true => "\n# No keys or pointer events were found in the scripts. Declare what the player can do.",
        false => "\n# Guesses, from the keys and events that the scripts look for. Delete those that are not play.",
    }.into());
    lines.push(format!("[game.{game}.input]"));
    if inputs.is_empty() {
        lines.push("# left = { type = \"bool\", key = \"ArrowLeft\" }".into());
    }
    let mut taken = HashSet::new();
    for (name, field) in inputs {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        lines.extend(
            names
                .find(|name| taken.insert(name.clone()))
                .map(|name| format!("{name} = {{ {field} }}")),
        );
    }
    lines.join("\n") + "\n"
}

fn state(members: &[String]) -> [String; 2] {
    const LONGEST_LINE: usize = 100;
    if members.is_empty() {
        return [
            "# A guess: the page's text, as no top-level variable seems to hold the game. If a function keeps it\n\
             # to itself, give it a name there, as in `window.game = game`, and pick its data here."
                .into(),
            "state = \"document.body.textContent\"".into(),
        ];
    }
    let advice = "# A guess: the top-level variables that hold data and change. This expression is what must match,\n\
                  # so take out what is only drawn, and add what is missing. If a function keeps the game to itself,\n\
                  # give it a name there, as in `window.game = game`.";
    let line = format!("state = {}", quoted(&format!("({{ {} }})", members.join(", "))));
    // The members are made of identifiers, which cannot end a literal string.
    let lines = || format!("state = '''({{\n  {},\n}})'''", members.join(",\n  "));
    [advice.into(), if line.len() <= LONGEST_LINE { line } else { lines() }]
}

/// Each input's name, and the inside of its table.
fn inputs(outline: &Outline, elements: &[Element]) -> Vec<(String, String)> {
    let mut inputs = Vec::new();
    for code in &outline.keys {
        let name = code.strip_prefix("Arrow").map_or(code.replace("Key", "key_"), String::from);
        inputs.push((name.to_lowercase(), format!("type = \"bool\", key = {}", quoted(code))));
    }
    let (pointer, canvas) = (&outline.pointer, elements.iter().find(|own| own.tag == "canvas"));
    for (axis, (name, side)) in [("x", "width"), ("y", "height")].into_iter().enumerate() {
        let in_page = canvas
            .and_then(|canvas| canvas.attributes.get(side)?.trim_end_matches("px").parse().ok());
        let size = pointer.canvas_size[axis].or(in_page).unwrap_or(DEFAULT_CANVAS[axis]);
        if pointer.axes()[axis] {
            inputs.push((
                name.into(),
                format!("min = 0, max = {}, pointer = \"{name}\"", size.max(2) - 1),
            ));
        }
    }
    if pointer.presses {
        inputs.push(("press".into(), "type = \"bool\", pointer = \"down\"".into()));
    }
    let with_handlers = elements.iter().filter(|own| own.attributes.contains_key("onclick"));
    let in_page =
        with_handlers.filter_map(|own| Some(outline::selector_of_id(own.attributes.get("id")?)));
    let in_page = in_page.filter(|selector| !pointer.clicked.contains(selector));
    for selector in pointer.clicked.iter().cloned().chain(in_page) {
        let field = format!("type = \"bool\", pulse = true, click = {}", quoted(&selector));
        inputs.push((plain_name(&selector, "_", "click"), field));
    }
    inputs
}
