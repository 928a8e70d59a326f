//! The engines that samerun knows. A new one is an entry here and, for a new shell, a script.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::browser::Browser;
use crate::sys;

pub struct EngineKind {
    pub name: &'static str,
    /// What its program may be called, best first. `*` stands for a version, and the highest wins.
    programs: &'static [&'static str],
    /// What comes before the user's flags and the worker's script.
    pub arguments: &'static [&'static str],
    /// The script that gives the worker its input and output.
    pub host: &'static str,
    /// A browser is slow to start, so it joins in only when named.
    pub browser: Option<Browser>,
    /// JavaScriptCore leaves the callers of tail calls out of a stack trace.
    pub drops_tail_calls: bool,
    version: fn(&Path) -> Option<String>,
    pub how_to_get: &'static str,
}

const NODE_HOST: &str = include_str!("../../js/hosts/node.js");

pub const KINDS: &[EngineKind] = &[
    EngineKind {
        name: "node",
        programs: &["node", "nodejs"],
        arguments: &[],
        host: NODE_HOST,
        browser: None,
        drops_tail_calls: false,
        version: |program| {
            Some(format!("node {}", asked_version(program)?.trim_start_matches('v')))
        },
        how_to_get: "install Node.js from https://nodejs.org, or `apt install nodejs`",
    },
    EngineKind {
        name: "deno",
        programs: &["deno"],
        arguments: &[
            "run",
            "--quiet",
            "--no-config",
            "--no-lock",
            "--no-prompt",
            "--allow-read",
            "--allow-env",
        ],
        host: NODE_HOST,
        browser: None,
        drops_tail_calls: false,
        version: |program| Some(asked_version(program)?.split(" (").next()?.into()),
        how_to_get: "install it from https://deno.com, or `npm install -g deno`",
    },
    EngineKind {
        name: "bun",
        programs: &["bun"],
        arguments: &[],
        host: NODE_HOST,
        browser: None,
        drops_tail_calls: true,
        version: |program| Some(format!("bun {}", asked_version(program)?)),
        how_to_get: "install it from https://bun.sh, or `npm install -g bun`",
    },
    EngineKind {
        name: "jsc",
        programs: &[
            "jsc",
            "/System/Library/Frameworks/JavaScriptCore.framework/Versions/Current/Helpers/jsc",
        ],
        arguments: &[],
        host: include_str!("../../js/hosts/jsc.js"),
        browser: None,
        drops_tail_calls: true,
        version: |program| Some(format!("JavaScriptCore {}", packaged_version(program)?)),
        how_to_get: "`apt install libjavascriptcoregtk-4.0-bin` (or `libjavascriptcoregtk-bin`); macOS has it",
    },
    EngineKind {
        name: "spidermonkey",
        programs: &["spidermonkey", "js*", "js"],
        arguments: &[],
        host: include_str!("../../js/hosts/spidermonkey.js"),
        browser: None,
        drops_tail_calls: false,
        version: spidermonkey_version,
        how_to_get: "`apt install libmozjs-102-dev` (or a later one), or `brew install spidermonkey`",
    },
    EngineKind {
        name: "chromium",
        programs: &[
            "chromium",
            "chromium-browser",
            "google-chrome",
            "google-chrome-stable",
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            "C:/Program Files/Google/Chrome/Application/chrome.exe",
            "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
        ],
        arguments: &[
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--disable-renderer-backgrounding",
            "--no-proxy-server",
            "--disable-ipc-flooding-protection",
            // Only the page on loopback is needed, so no name is ever looked up.
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ],
        host: include_str!("../../js/hosts/browser.js"),
        browser: Some(Browser::Chromium),
        drops_tail_calls: false,
        version: chromium_version,
        how_to_get: "`apt install chromium`, or install Google Chrome",
    },
    EngineKind {
        name: "firefox",
        programs: &[
            "firefox",
            "firefox-esr",
            "/Applications/Firefox.app/Contents/MacOS/firefox",
            "C:/Program Files/Mozilla Firefox/firefox.exe",
        ],
        arguments: &["--headless", "--no-remote"],
        host: include_str!("../../js/hosts/browser.js"),
        browser: Some(Browser::Firefox),
        drops_tail_calls: false,
        version: |program| Some(asked_version(program)?.trim_start_matches("Mozilla ").into()),
        how_to_get: "`apt install firefox-esr`, or install it from https://www.firefox.com",
    },
];

impl EngineKind {
    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.name == name)
    }

    pub fn find(&self) -> Option<PathBuf> {
        self.programs.iter().find_map(|program| match program.strip_suffix('*') {
            Some(stem) => highest_numbered(stem),
            // On Debian, `js` is Node.js.
            None if *program == "js" => {
                which::which(program).ok().filter(|found| spidermonkey_version(found).is_some())
            }
            None if sys::NOT_ENGINES.contains(program) => None,
            None => which::which(program).ok(),
        })
    }

    pub fn version(&self, program: &Path) -> String {
        // Every game has several runtimes in one engine, and asking takes a process.
        static ASKED: Mutex<BTreeMap<(&str, PathBuf), Option<String>>> =
            Mutex::new(BTreeMap::new());
        let mut asked = ASKED.lock().unwrap_or_else(PoisonError::into_inner);
        let version =
            asked.entry((self.name, program.into())).or_insert_with(|| (self.version)(program));
        version.clone().unwrap_or_else(|| format!("{} of unknown version", self.name))
    }
}

/// Such as `js128`, where `js102` is on PATH too.
fn highest_numbered(stem: &str) -> Option<PathBuf> {
    const VERSIONS: [u32; 7] = [153, 140, 128, 115, 102, 91, 78];
    VERSIONS.iter().find_map(|version| which::which(format!("{stem}{version}")).ok())
}

fn chromium_version(program: &Path) -> Option<String> {
    if !sys::BROWSERS_DETACH {
        return Some(asked_version(program)?.split(" built on").next()?.into());
    }
    // `--version` would open a window, and a folder beside the program has the version as its name.
    let names = program.parent()?.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    let numbers =
        |name: &String| name.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let newest = names
        .flat_map(|name| name.into_string())
        .filter(|name| numbers(name).is_some())
        .max_by_key(numbers)?;
    Some(format!("{} {newest}", program.file_stem()?.display()))
}

fn spidermonkey_version(program: &Path) -> Option<String> {
    Some(format!("SpiderMonkey {}", asked_version(program)?.strip_prefix("JavaScript-C")?))
}

fn asked_version(program: &Path) -> Option<String> {
    first_line(Command::new(program), &["--version"])
}

/// `jsc` cannot say its version, so the system that installed it is asked.
fn packaged_version(program: &Path) -> Option<String> {
    let program = crate::files::canonical(program).ok()?;
    let program = program.to_str()?;
    let ask = |tool: &str, arguments: &[&str]| first_line(Command::new(tool), arguments);
    if program.starts_with("/System/") {
        return Some(format!("of macOS {}", ask("sw_vers", &["-productVersion"])?));
    }
    // Looking a package up by its file would take dpkg far longer than starting the engine.
    let debian = || {
        let arguments = ["--show", "--showformat=${Version}\n", "libjavascriptcoregtk*-bin"];
        ask("dpkg-query", &arguments).filter(|_| program == "/usr/bin/jsc")
    };
    debian().or_else(|| ask("rpm", &["--query", "--queryformat=%{VERSION}", "--file", program]))
}

fn first_line(mut command: Command, arguments: &[&str]) -> Option<String> {
    command.args(arguments);
    let output = sys::output_within(command, Duration::from_secs(10)).ok()?;
    let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    text.lines().map(str::trim).find(|line| !line.is_empty()).map(Into::into)
}
