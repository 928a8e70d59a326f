//! Turns TypeScript, packages and CommonJS into one ES module, with the user's own esbuild.

use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use oxc_sourcemap::{SourceMap, Token};

use crate::error::{Error, Result};
use crate::event::Place;
use crate::project::Project;

const FLAGS: &[&str] = &[
    "--bundle",
    "--format=esm",
    "--platform=browser",
    // Old enough for every engine, and new enough that `**` and BigInts stay as they are written.
    "--target=es2022",
    "--loader:.js=jsx",
    "--loader:.wasm=binary",
    // As a build for players has them.
    "--define:process.env.NODE_ENV=\"production\"",
    "--define:global=globalThis",
    "--sourcemap=inline",
    "--sources-content=false",
    "--log-level=error",
    "--color=false",
];

/// Rules often share a file with what draws them. Without a DOM, these are of no use.
const ASSETS: &[&str] = &[
    "avif", "css", "flac", "gif", "glb", "jpeg", "jpg", "less", "m4a", "mp3", "mp4", "ogg", "otf",
    "png", "sass", "scss", "svg", "ttf", "wav", "webm", "webp", "woff", "woff2",
];

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// Where each line of the text comes from.
    pub places: Vec<Option<Place>>,
}

/// `reason` says why the game needs a bundler.
pub fn bundle(project: &Project, entry: &Path, reason: &str) -> Result<Output> {
    let program = find(entry.ancestors().skip(1).chain(project.root.ancestors())).ok_or_else(|| {
        Error::Build(format!(
            "{reason}, so the game needs esbuild, which is neither in node_modules nor on PATH\n\
             install it with `npm install --save-dev esbuild`, or with `npm install` if package.json lists it"
        ))
    })?;
    let name = project.relative(entry);
    let mut command = Command::new(program);
    command.arg(format!("./{name}")).args(FLAGS).current_dir(&project.root);
    command.args(ASSETS.iter().map(|ending| format!("--loader:.{ending}=empty")));
    let printed =
        super::run_tool(command, &format!("esbuild cannot bundle {name}")).map_err(advise)?;
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::Build(format!("esbuild gave no usable source map for {name}: {cause}"))
    };
    let (code, url) =
        printed.rsplit_once("//# sourceMappingURL=").ok_or_else(|| unreadable(&"it is missing"))?;
    let encoded = url.trim_end().rsplit(',').next().unwrap_or_default();
    let json = BASE64_STANDARD.decode(encoded).map_err(|error| unreadable(&error))?;
    let json = str::from_utf8(&json).map_err(|error| unreadable(&error))?;
    let map = SourceMap::from_json_string(json).map_err(|error| unreadable(&error))?;
    Ok(one_place_a_line(project, code, &map))
}

/// Replaces esbuild's advice, which is about flags that a user of samerun cannot pass.
fn advise(error: Error) -> Error {
    const REMEDIES: [(&str, &str); 3] = [
        (
            "is built into node",
            "a game runs as in a browser, without Node's modules; keep this import out of the rules, \
             or install a package that stands in for it",
        ),
        ("as external", "run `npm install`, or check how the import is spelt"),
        (
            "No loader is configured",
            "bundle the game yourself with a `build` command, and give `js` the ES module it writes",
        ),
    ];
    let Error::Build(printed) = &error else { return error };
    let kept = printed
        .lines()
        .filter(|line| !line.contains("as external") && !line.contains("--platform"));
    let remedies = REMEDIES.iter().filter(|(sign, _)| printed.contains(sign));
    let lines = kept.map(String::from).chain(remedies.map(|(_, remedy)| format!("help: {remedy}")));
    Error::Build(lines.collect::<Vec<_>>().join("\n"))
}

/// The esbuild that is installed in the first of these folders to have one, or else on PATH.
pub fn find<'a>(mut folders: impl Iterator<Item = &'a Path>) -> Option<PathBuf> {
    let installed = |folder: &Path| which::which(folder.join("node_modules/.bin/esbuild")).ok();
    folders.find_map(installed).or_else(|| which::which("esbuild").ok())
}

/// Breaks up the lines that esbuild has joined, so that a line alone tells the place: engines
/// disagree on columns, and instrumenting moves them.
fn one_place_a_line(project: &Project, code: &str, map: &SourceMap<'_>) -> Output {
    // A package's own source map may name files on its author's machine.
    let files: Vec<Option<String>> = (map.get_sources().map(Option::unwrap_or_default))
        .map(|file| percent_encoding::percent_decode_str(file).decode_utf8_lossy().into_owned())
        .map(|file| {
            let path = project.root.join(&file);
            (crate::files::is_library(&file) || path.is_file()).then(|| project.relative(&path))
        })
        .collect();
    let place = |token: &Token| {
        let file = files.get(token.get_source_id()? as usize)?.clone()?;
        Some(Place { file, line: token.get_src_line() + 1 })
    };
    let mut output = Output::default();
    let mut push = |text: &str, token: Option<&Token>| {
        output.text.extend([text, "\n"]);
        output.places.push(token.and_then(place));
    };
    let mut tokens = map.get_tokens().peekable();
    for (number, line) in (0..).zip(code.lines()) {
        let mut on_line =
            std::iter::from_fn(|| tokens.next_if(|next| next.get_dst_line() == number));
        // esbuild starts an indented line with a filler, which repeats the mapping before it.
        let indent = line.len() - line.trim_start().len();
        let is_ascii = line.is_ascii();
        let (mut start, mut current) = (0, on_line.next());
        for token in on_line {
            let column = token.get_dst_col() as usize;
            let origin = |token: &Token| (token.get_source_id(), token.get_src_line());
            if column <= indent {
                current = Some(token);
            } else if current.as_ref().map(origin) != Some(origin(&token))
                && is_ascii
                && line.get(start..column).is_some_and(may_end_a_line)
            {
                push(&line[start..column], current.as_ref());
                (start, current) = (column, Some(token));
            }
        }
        push(&line[start..], current.as_ref());
    }
    output
}

/// After punctuation, a line break never ends a statement early.
fn may_end_a_line(code: &str) -> bool {
    code.trim_end().ends_with(|last| ",.;:?([{=<>+-*/%&|^".contains(last))
}
