//! The files of each template, embedded so that `init` needs no checkout.

use samerun_sdk::sources;

use super::Plan;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Template {
    /// Plain ES modules, which need no other tool
    Js,
    /// A crate with its own copy of the SDK
    Rust,
    /// One C file, built with cc and clang
    C,
}

/// Names in the new project, each with its text. `"name" = "stored"` is for a file whose own name
/// would mean something to cargo or git here.
macro_rules! embed {
    ($from:literal: $($name:literal $(= $stored:literal)?),+ $(,)?) => {
        [$(($name, embed!(@text $from, $($stored,)? $name))),+].as_slice()
    };
    (@text $from:literal, $stored:literal $(, $name:literal)?) => {
        include_str!(concat!("../../", $from, $stored))
    };
}

impl Template {
    pub fn plan(self) -> Plan {
        let files = self.files().into_iter().map(|(name, text)| (name.into(), text.into()));
        let sdk = matches!(self, Self::Rust).then(sources::crate_files).into_iter().flatten();
        Plan { files: files.chain(sdk).collect(), gitignore: self.gitignore(), ..Plan::default() }
    }

    fn files(self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Js => [
                embed!("templates/js/": "samerun.toml", "game.js"),
                &[("portable-math.js", sources::PORTABLE_MATH)],
            ]
            .concat(),
            Self::Rust => embed!("templates/rust/":
                "samerun.toml", "Cargo.toml" = "manifest.toml", "clippy.toml", "src/lib.rs")
            .into(),
            Self::C => embed!("templates/c/": "samerun.toml", "game.c", "compile_flags.txt").into(),
        }
    }

    pub(super) fn gitignore(self) -> &'static str {
        match self {
            Self::Js => include_str!("../../templates/js/gitignore"),
            Self::Rust => include_str!("../../templates/rust/gitignore"),
            Self::C => include_str!("../../templates/c/gitignore"),
        }
    }
}
