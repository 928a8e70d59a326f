//! The lines of a trace, which `docs/formats.md` defines, and a game's own way to write one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use serde::Deserialize;

use crate::Sim;
use crate::abi::{self, Export, REPLY_HEADER, Session, operation};
use crate::digest::{Rules, digest, fields};
use crate::encoding::{self, Error, Reader, tag};
use crate::program::{encode, to_json_text};

/// Plays the cases of a trace that `samerun trace` wrote, and writes this machine's trace of them for `samerun compare`.
///
/// `name` is the game's name in [`export!`](crate::export). Other games in the trace are left out.
pub fn trace<G: Sim + 'static>(
    name: &'static str,
    from: impl AsRef<Path>,
    to: impl AsRef<Path>,
) -> io::Result<()> {
    let export = Export { name, slot: abi::slot::<G>, declarations: Default::default };
    retrace(&[export], from.as_ref(), to.as_ref())
}

/// Writes the line of each tick of one case.
#[derive(Default)]
pub struct Rows {
    /// A line has only the fields that differ from these.
    last: BTreeMap<String, u32>,
}

impl Rows {
    pub fn state(
        &mut self,
        tick: u32,
        state: &[u8],
        over: bool,
        rules: &Rules,
    ) -> Result<String, Error> {
        let now = fields(state, over, rules)?;
        let hash = |sums: &BTreeMap<String, u32>, name| sums.get(name).copied().unwrap_or_default();
        let names: BTreeSet<&String> = self.last.keys().chain(now.keys()).collect();
        let changed = names.into_iter().filter(|name| hash(&self.last, *name) != hash(&now, *name));
        let changed: Vec<String> =
            changed.map(|name| format!("\"{name}\":{}", hash(&now, name))).collect();
        self.last = now;
        let digest = digest(state, over, rules)?.value;
        Ok(format!(
            "{{\"tick\":{tick},\"digest\":\"{digest:016x}\",\"fields\":{{{}}}}}",
            changed.join(",")
        ))
    }

    pub fn failure(tick: u32, message: &[u8]) -> String {
        format!("{{\"tick\":{tick},\"failed\":{}}}", to_json_text(message))
    }
}

#[derive(Deserialize)]
struct Header {
    export: String,
    ignore: Vec<Vec<Option<String>>>,
    unordered: Vec<Vec<Option<String>>>,
    signed_zero: bool,
}

/// What the lines so far have set up.
#[derive(Default)]
struct Player {
    session: Session,
    /// `None` within a game that this program lacks.
    rules: Option<Rules>,
    /// The operation that makes the next state, and its argument.
    next: (u32, Vec<u8>),
    tick: u32,
    /// `None` once the game has failed.
    rows: Option<Rows>,
}

pub fn retrace(exports: &[Export], from: &Path, to: &Path) -> io::Result<()> {
    let about = |path: &Path, problem: &dyn std::fmt::Display| {
        io::Error::other(format!("{}: {problem}", path.display()))
    };
    let lines = BufReader::new(File::open(from).map_err(|error| about(from, &error))?).lines();
    let partial = to.with_extension("partial");
    let mut out = BufWriter::new(File::create(&partial).map_err(|error| about(to, &error))?);
    let (mut player, mut has_played, mut has_ended) = (Player::default(), false, false);
    for (number, line) in (1..).zip(lines) {
        let line = line.map_err(|error| about(from, &error))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        has_ended |= line.starts_with("{\"end\":");
        let own = player
            .answer(exports, line)
            .map_err(|problem| about(from, &format_args!("line {number}: {problem}")))?;
        has_played |= player.rows.is_some();
        own.map_or(Ok(()), |own| writeln!(out, "{own}"))?;
    }
    if !(has_played && has_ended) {
        std::fs::remove_file(partial)?;
        return Err(about(from, &"it is cut short, or is no trace of this program's games"));
    }
    out.into_inner()?.sync_all()?;
    std::fs::rename(partial, to)
}

impl Player {
    /// This machine's line for one of another's.
    fn answer(&mut self, exports: &[Export], line: &str) -> Result<Option<String>, String> {
        let value_of = |key: &str| line.strip_prefix(key)?.strip_suffix('}').map(encode);
        if line.starts_with("{\"format\":") {
            return self.start_game(exports, line);
        } else if line.starts_with("{\"end\":") {
            return Ok(Some(line.into()));
        } else if self.rules.is_none() || line.is_empty() {
            return Ok(None);
        } else if line.starts_with("{\"tick\":") {
            return self.play(exports);
        } else if let Some(setup) = value_of("{\"setup\":") {
            (self.next, self.tick, self.rows) =
                ((operation::INIT, setup), 0, Some(Rows::default()));
        } else if let Some(input) = value_of("{\"input\":") {
            self.next =
                (operation::PLAY, [&[tag::I32, 1, 0, 0, 0], &input[..], &[tag::END]].concat());
        }
        Ok(Some(line.into()))
    }

    fn start_game(&mut self, exports: &[Export], line: &str) -> Result<Option<String>, String> {
        let rest = line
            .strip_prefix("{\"format\":1,\"trace\":")
            .and_then(|rest| rest.split_once(",\"game\":"));
        let (_, rest) = rest.ok_or("this SDK reads traces of format 1")?;
        let header: Header =
            encoding::decode(&mut Reader::new(&encode(line))).map_err(|error| error.to_string())?;
        let mut rules = Rules { signed_zero: header.signed_zero, ..Rules::default() };
        for (paths, is_ignored) in [(&header.ignore, true), (&header.unordered, false)] {
            for path in paths {
                let steps: Vec<Option<&str>> = path.iter().map(Option::as_deref).collect();
                if is_ignored { rules.mask.ignore(&steps) } else { rules.mask.unorder(&steps) }
            }
        }
        self.rules =
            self.call(exports, operation::SELECT, header.export.into()).is_ok().then_some(rules);
        let machine =
            format!("a Rust program, {} {}", std::env::consts::ARCH, std::env::consts::OS);
        Ok(self
            .rules
            .as_ref()
            .map(|_| format!("{{\"format\":1,\"trace\":\"{machine}\",\"game\":{rest}")))
    }

    fn play(&mut self, exports: &[Export]) -> Result<Option<String>, String> {
        let Some(mut rows) = self.rows.take() else { return Ok(None) };
        let ((operation, argument), tick) = (self.next.clone(), self.tick);
        self.tick += 1;
        match self
            .call(exports, operation, argument)
            .and_then(|_| self.call(exports, operation::STATE, Vec::new()))
        {
            Ok(state) => {
                let row = rows.state(
                    tick,
                    &state[1..],
                    state[0] != 0,
                    self.rules.get_or_insert_default(),
                );
                self.rows = Some(rows);
                row.map(Some).map_err(|error| error.to_string())
            }
            Err((abi::status::FAILED, message)) => Ok(Some(Rows::failure(tick, &message))),
            Err((_, message)) => Err(String::from_utf8_lossy(&message).into()),
        }
    }

    /// The error is a status and its message.
    fn call(
        &mut self,
        exports: &[Export],
        operation: u32,
        argument: Vec<u8>,
    ) -> Result<Vec<u8>, (u32, Vec<u8>)> {
        self.session.argument = argument;
        let (header, body) = self.session.call(exports, operation).split_at(REPLY_HEADER);
        if u32::from(header[0]) == abi::status::OK {
            Ok(body.into())
        } else {
            Err((header[0].into(), body.into()))
        }
    }
}
