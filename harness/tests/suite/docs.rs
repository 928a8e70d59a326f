//! The manual is true to the binary: README.md, docs/*.md and the README of examples/.
//!
//! For those who write it:
//! - Every `samerun ...` command in a fenced block is parsed as written, and then run in a scratch
//!   project, where it must not exit with 2. Other programs' lines are not run; `cd` is followed.
//! - The scratch project has each game, case, receipt and folder that the command names. A search is
//!   cut to a few cases. Shell variables, `{}`, `*` and `...` stand for 1, `N` for 1 and `I/N` for 1/1.
//! - `serve`, a command on a runtime that the scratch project lacks, and the commands of a block
//!   under the line `<!-- parse only: REASON -->` are only parsed. `--nocapture` lists them.
//! - In inline code and in a synopsis with `[BRACKETS]`, the subcommand and the flags must exist.
//! - A `toml` block that declares a game may have no unknown key, and a link must lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Project, Ran, repository};

const SCRATCH_RUNTIMES: [&str; 5] = ["quickjs", "node", "jsc", "native", "wasm"];

struct Page {
    path: PathBuf,
    prose: String,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    /// The page and line.
    place: String,
    language: String,
    is_parsed_only: bool,
    text: String,
}

impl Page {
    fn new(path: PathBuf, text: &str) -> Self {
        let (mut prose, mut blocks, mut open) = (String::new(), Vec::new(), None::<Block>);
        for (line, number) in text.lines().zip(1..) {
            match (line.trim_start().strip_prefix("```"), &mut open) {
                (Some(_), Some(_)) => blocks.extend(open.take()),
                (Some(language), None) => {
                    let above = prose.trim_end().lines().last().unwrap_or_default();
                    open = Some(Block {
                        place: format!("{}:{number}", path.display()),
                        language: language.into(),
                        is_parsed_only: above.starts_with("<!-- parse only: "),
                        ..Block::default()
                    });
                    prose.push_str(".\n");
                }
                (None, Some(block)) => block.text.extend([line, "\n"]),
                (None, None) => prose.extend([line, "\n"]),
            }
        }
        assert!(open.is_none(), "{} leaves a block open", path.display());
        Self { path, prose, blocks }
    }

    fn read(path: &Path) -> Self {
        Self::new(path.into(), &fs::read_to_string(repository().join(path)).unwrap())
    }

    fn all() -> Vec<Self> {
        let docs = fs::read_dir(repository().join("docs")).unwrap();
        let mut paths: Vec<PathBuf> =
            docs.map(|entry| Path::new("docs").join(entry.unwrap().file_name())).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.extend(["README.md", "examples/README.md"].map(PathBuf::from));
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    /// The names by which GitHub links to its headings.
    fn anchors(&self) -> Vec<String> {
        let anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
        };
        self.prose.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
    }

    fn broken_links(&self) -> Vec<String> {
        let outside_code: String = self.prose.split('`').step_by(2).collect();
        let targets = outside_code.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let leads_somewhere = |target: &str| {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let (path, has_anchor) = (self.path.with_file_name(file), |page: &Self| {
                page.anchors().iter().any(|own| own == anchor)
            });
            if file.is_empty() {
                return has_anchor(self);
            }
            repository().join(&path).exists()
                && (anchor.is_empty() || has_anchor(&Self::read(&path)))
        };
        let broken = targets.filter(|target| !target.contains("://") && !leads_somewhere(target));
        broken.map(|target| format!("{}: {target}", self.path.display())).collect()
    }
}

fn help(words: &[&str]) -> Ran {
    Project::new(&[]).run(&format!("{} --help", words.join(" ")))
}

/// The argument lists of the calls of samerun on a line of shell, those in quoted scripts included.
fn calls(line: &str, is_shell: bool) -> Vec<Vec<String>> {
    let line =
        line.replace("${{ ", "${").replace(" }}", "}").replace("$(", "$ ; ").replace(");", " ;");
    let words =
        shlex::split(&line).unwrap_or_else(|| line.split_whitespace().map(Into::into).collect());
    let ends_command = |word: &String| {
        ["|", "||", "&", "&&", ";", ":::"].contains(&word.as_str())
            || word.trim_start_matches('2').starts_with(['>', '<'])
    };
    let words: Vec<String> = words
        .iter()
        .flat_map(|word| match word.strip_suffix(';') {
            Some(rest) if !rest.is_empty() => vec![rest.into(), ";".into()],
            _ => vec![word.clone()],
        })
        .collect();
    let mut found = Vec::new();
    for command in words.split(ends_command) {
        let is_cargo_run = command.starts_with(&["cargo".into(), "run".into()])
            && !command.contains(&"--example".into());
        let is_program = |word: &String| {
            word == "samerun" || word.ends_with("/samerun") || is_cargo_run && word == "--"
        };
        if let Some(at) = command.iter().position(is_program) {
            let leads = command[..at].iter().all(|word| {
                word.contains('=') || ["$", "-", "run:", "time"].contains(&word.as_str())
            });
            // After another program's name it may be a package or a folder, unless a subcommand follows.
            let is_call = |next: &String| {
                is_shell && leads
                    || is_cargo_run
                    || !next.starts_with('-') && help(&[next]).status == 0
            };
            found.extend(
                command.get(at + 1).is_some_and(is_call).then(|| command[at + 1..].to_vec()),
            );
        }
        let scripts = command.iter().filter(|word| word.contains("samerun ") && is_shell);
        found.extend(scripts.flat_map(|script| calls(script, false)));
    }
    found
}

/// A word with a value for whatever the shell or the reader would fill in, and inside the project.
fn filled_in(word: &str) -> String {
    let part = |part: &str| match part {
        "I" | "N" | "TICK" => "1".into(),
        "~" | ".." | "" => ".".into(),
        _ if part.contains(['$', '{']) && part.ends_with(".json") => "1.json".into(),
        _ if part.contains(['$', '{']) => "1".into(),
        _ => part.replace("...", "1").replace(['*', '…'], "1"),
    };
    word.split('/').map(part).collect::<Vec<String>>().join("/")
}

fn check_words(arguments: &[&str]) -> Result<(), String> {
    let is_name = |word: &&&str| word.chars().all(|c| c.is_ascii_lowercase());
    let names: Vec<&str> = arguments.iter().take(2).take_while(is_name).copied().collect();
    let help =
        help(&names[..names.len().min(if names.first() == Some(&"corpus") { 2 } else { 1 })]);
    let flags = arguments.iter().filter_map(|word| word.trim_start_matches('[').strip_prefix("--"));
    let mut flags = flags.filter_map(|flag| flag.split(['=', ']']).next());
    let known: Vec<&str> =
        help.stdout.split([' ', '\n', '[']).filter_map(|word| word.strip_prefix("--")).collect();
    match flags.find(|flag| !known.contains(flag)) {
        _ if help.status != 0 => Err(help.stderr),
        Some(flag) => Err(format!("there is no flag --{flag}")),
        None => Ok(()),
    }
}

/// With no project to work on, a command stops as soon as it is parsed.
fn parse(arguments: &[String]) -> Result<(), String> {
    let ran = Ran::of(Project::new(&[]).command("").args(arguments));
    let is_misuse =
        ran.status == 2 && (ran.stderr.contains("Usage:") || ran.stderr.contains("try '--help'"));
    if is_misuse { Err(ran.stderr) } else { Ok(()) }
}

fn value_of<'a>(arguments: &'a [String], flag: &str) -> Option<&'a str> {
    arguments.get(arguments.iter().position(|word| word == flag)? + 1).map(String::as_str)
}

/// The same command with a short search, on the scratch project's configuration.
fn shortened(arguments: &[String]) -> Vec<String> {
    let mut words = arguments.to_vec();
    for flag in ["--cases", "--config"] {
        words.iter().position(|word| word == flag).map(|at| words.drain(at..at + 2).count());
    }
    if ["check", "fuzz", "gate", "release"].contains(&words[0].as_str())
        && help(&[&words[0]]).stdout.contains("--cases")
    {
        let shards = value_of(arguments, "--shard").and_then(|shard| shard.split('/').nth(1));
        words.extend(["--cases", shards.unwrap_or("2")].map(String::from));
        // Two cases from a fresh seed may both be idle, and then compare nothing.
        if words[0] == "fuzz" && !words.iter().any(|word| word == "--seed") {
            words.extend(["--seed", "0"].map(String::from));
        }
    }
    words
}

/// The templates' game under each name that a command may mean, with the files that it reads.
fn scratch(arguments: &[String]) -> Project {
    let (project, subcommand) = (Project::copy_of("harness/templates/js"), arguments[0].as_str());
    fs::copy(repository().join("sdk/js/portable-math.js"), project.path("portable-math.js"))
        .unwrap();
    let mut builds = "js = \"game.js\"\nengines = [\"quickjs\"]".to_owned();
    if value_of(arguments, "--runtime")
        .is_some_and(|names| names.contains("native") || names.contains("wasm"))
    {
        fs::copy(repository().join("harness/templates/c/game.c"), project.path("game.c")).unwrap();
        builds += "\nc = \"game.c\"\nexport = \"coins\"";
    }
    let table =
        project.read("samerun.toml").replace("js = \"game.js\"", &builds).replace("600", "60");
    let is_name = |word: &&String| word.chars().all(char::is_alphabetic);
    let mut games: Vec<&str> = arguments[1..].iter().filter(is_name).map(String::as_str).collect();
    games.push("coins");
    games.sort_unstable();
    games.dedup();
    let tables = games.iter().map(|game| table.replace("game.coins", &format!("game.{game}")));
    project.write("samerun.toml", tables.collect::<String>());

    match subcommand {
        "gate" | "verify" | "release" => drop(project.run("release")),
        "report" | "corpus" => drop(project.run("fuzz --cases 2 --seed 0").exits(0)),
        _ => {}
    }
    let ticks = value_of(arguments, "--at").unwrap_or("9");
    let mut case = format!(
        r#"{{"format":1,"game":"GAME","version":1,"setup":{{"seed":1}},"ticks":{ticks},"tape":[]}}"#
    );
    case = case.replace(
        "GAME",
        arguments
            .get(1)
            .map(String::as_str)
            .filter(|name| subcommand != "corpus" && games.contains(name))
            .unwrap_or("coins"),
    );
    for (word, before) in arguments[1..].iter().zip(arguments) {
        let is_file = word.ends_with(".json")
            || word.ends_with(".jsonl")
            || ["CASE", "FILE"].contains(&word.as_str());
        match subcommand {
            _ if word.starts_with('-') || before == "--out" || project.path(word).exists() => {}
            "report" if is_file => {
                drop(fs::rename(project.path("reports/report.json"), made(&project, word)))
            }
            "report" => drop(fs::rename(
                project.path("reports/report.json"),
                made(&project, &format!("{word}/report.json")),
            )),
            _ if is_file => project.write(word, &case),
            "corpus" if arguments[1] == "merge" && word != "merge" => {
                project.write(&format!("{word}/coins/repros/case.json"), &case)
            }
            _ if before == "--add" => project.write(&format!("{word}/case.json"), &case),
            _ => {}
        }
    }
    project
}

/// A path whose folder exists.
fn made(project: &Project, name: &str) -> PathBuf {
    fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
    project.path(name)
}

/// Gives how many commands it ran, or the first that fails.
fn run_block(block: &Block) -> Result<usize, String> {
    let is_shell = ["sh", "bash", "shell", "console"].contains(&block.language.as_str());
    // A block that starts a project goes on in that one.
    let (mut started, mut folder, mut count) = (None::<Project>, PathBuf::new(), 0);
    for line in block.text.replace("\\\n", " ").lines() {
        let fail = |why: String| format!("{}: {line}\n{why}", block.place);
        for part in line.split("&&") {
            if let Some(target) = part.trim().trim_start_matches("$ ").strip_prefix("cd ") {
                let target = folder.join(filled_in(target.split_whitespace().next().unwrap()));
                folder = if started.as_ref().is_some_and(|it| it.root().join(&target).is_dir()) {
                    target
                } else {
                    folder
                };
            }
            for written in calls(part, is_shell) {
                if written.iter().any(|word| word.starts_with('[')) {
                    check_words(&written.iter().map(String::as_str).collect::<Vec<_>>())
                        .map_err(fail)?;
                    continue;
                }
                let arguments: Vec<String> = written.iter().map(|word| filled_in(word)).collect();
                parse(&arguments).map_err(fail)?;
                let mut runtimes = value_of(&arguments, "--runtime")
                    .into_iter()
                    .flat_map(|names| names.split(','));
                if block.is_parsed_only
                    || arguments.contains(&"serve".into())
                    || runtimes.any(|name| !SCRATCH_RUNTIMES.contains(&name))
                {
                    println!("only parsed: {}: {line}", block.place);
                    continue;
                }
                if arguments[0] == "init" {
                    (started, folder) = (Some(Project::new(&[])), PathBuf::new());
                }
                let own = started.is_none().then(|| scratch(&arguments));
                let project = own.as_ref().or(started.as_ref()).unwrap();
                let config = value_of(&arguments, "--config").filter(|_| own.is_none());
                let mut command = project
                    .command(&config.map(|path| format!("--config {path}")).unwrap_or_default());
                let ran = Ran::of(
                    command.args(shortened(&arguments)).current_dir(project.root().join(&folder)),
                );
                if ![0, 1].contains(&ran.status) {
                    return Err(fail(ran.stderr));
                }
                println!("ran: {}: {line}", block.place);
                count += 1;
            }
        }
    }
    Ok(count)
}

#[test]
fn the_commands_run() {
    let results: Vec<_> = Page::all().iter().flat_map(|page| &page.blocks).map(run_block).collect();
    let failures: Vec<&str> =
        results.iter().filter_map(|it| it.as_ref().err()).map(String::as_str).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let count: usize = results.into_iter().flatten().sum();
    assert!(count >= 8, "only {count} commands were found");
}

#[test]
fn commands_in_prose_exist() {
    let mut failures = Vec::new();
    for page in Page::all() {
        for code in page
            .prose
            .split('`')
            .skip(1)
            .step_by(2)
            .filter_map(|code| code.strip_prefix("samerun "))
        {
            let words: Vec<&str> = code.split_whitespace().collect();
            failures.extend(
                check_words(&words)
                    .err()
                    .map(|why| format!("{}: {code}: {why}", page.path.display())),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn configurations_have_only_known_keys_and_values() {
    for block in Page::all().iter().flat_map(|page| &page.blocks) {
        if block.language == "toml" && block.text.contains("[game.") {
            let project = Project::new(&[("samerun.toml", &block.text)]);
            // An excerpt's files are not here, and it may name none.
            let is_excerpt =
                |why: &String| why.contains("cannot find") || why.contains("nothing to run");
            let mistake =
                samerun::Project::load(project.root()).err().map(|error| error.to_string());
            assert_eq!(mistake.filter(|why| !is_excerpt(why)), None, "{}", block.place);
        }
    }
}

#[test]
fn links_lead_somewhere() {
    let broken: Vec<String> = Page::all().iter().flat_map(Page::broken_links).collect();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_wrong_page_is_caught() {
    let page = |text: &str| Page::new("docs/planted.md".into(), text);
    for (language, line) in [
        ("sh", "samerun chek"),
        ("sh", "samerun check --casez 5 | tee log"),
        ("sh", "samerun check --shard 3/2"),
        ("sh", "samerun check [GAME...] [--quick]"),
        ("sh", "samerun serve --unheard"),
        ("sh", "samerun init a && samerun check"),
        ("sh", "parallel 'samerun check \\\n --shards {}/4' ::: 1 2"),
        ("yaml", "- run: samerun replay"),
    ] {
        assert!(
            run_block(&page(&format!("```{language}\n{line}\n```")).blocks[0]).is_err(),
            "{line}"
        );
    }
    let links = "# Here\n[a](absent.md) [b](guide.md#absent) [c](hooks.md#shapes) [d](#here)";
    assert_eq!(page(links).broken_links().len(), 2);
}
