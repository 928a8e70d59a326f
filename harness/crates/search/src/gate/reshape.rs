//! A change of shape: fields that the state gained or lost since its release.

use super::pair::Pair;
use super::play::Player;
use super::shape::{FirstSeen, Shape};
use super::{declared, repros};
use crate::build::Builds;
use crate::case::Case;
use crate::corpus::release::Release;
use crate::error::{Error, Result};
use crate::event::{Cause, Class, FieldDifference, Finding, Kind};
use crate::oracle::group;
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Runtime};
use crate::state::{self, Path, Value};

/// What tells a change of shape from a game's other drift.
pub const KEY: &str = "shape";
const SURVEYED_REPLAYS: usize = 32;
const FIELDS_SHOWN: usize = 50;

struct ChangedField {
    path: Path,
    is_added: bool,
    /// It ends where the field first has a value.
    case: Case,
}

/// Fields that were added or removed.
pub struct ShapeChange {
    /// Such as "added `a`; removed `b`".
    pub words: String,
    finding: Finding,
    /// The earliest sight of one of them.
    case: Case,
}

impl ShapeChange {
    /// One finding for all the fields. Its repro is stored.
    pub fn into_finding(mut self, project: &Project, game: &Game) -> Result<Finding> {
        repros::attach(project, game, &mut self.finding, self.case)?;
        Ok(self.finding)
    }

    /// Removes the repro that an earlier `gate` may have stored, which has the same name as a new one.
    pub fn remove_repro(self, project: &Project, game: &Game) -> Result<()> {
        let path = project.root.join(self.into_finding(project, game)?.repro.unwrap_or_default());
        std::fs::remove_file(&path).map_err(Error::file(&path))
    }
}

pub struct Reshaping<'a> {
    today: &'a Lineup,
    release: &'a Release,
    /// The same on every shard, so that they all see one shape.
    sample: Vec<Case>,
    /// Paths that are new and that today's declaration ignores. They change nothing.
    unseen: Vec<Path>,
    fields: Vec<ChangedField>,
}

/// The cases in which a release's shape is surveyed, of those that `release` chose.
pub fn sample<T>(cases: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    cases.take(SURVEYED_REPLAYS)
}

impl<'a> Reshaping<'a> {
    pub fn new(today: &'a Lineup, release: &'a Release, pair: Option<&Pair>) -> Result<Self> {
        let cases =
            sample(release.first_lines()).map(|line| Ok(line?.parse(&release.game.schema)?.case));
        let sample = cases.collect::<Result<_>>()?;
        let mut reshaping = Self { today, release, sample, unseen: Vec::new(), fields: Vec::new() };
        let mut ignored = declared::newly_ignored(&release.game, &today.game);
        if !ignored.is_empty() {
            let old = reshaping.old_shape(pair, &reshaping.sample)?;
            ignored.retain(|path| !old.has(path));
            reshaping.unseen = ignored;
        }
        Ok(reshaping)
    }

    /// Replays that `release` chose.
    pub fn sample(&self) -> &[Case] {
        &self.sample
    }

    /// The paths to which a comparison of the rules must be blind.
    pub fn masked(&self) -> Vec<Path> {
        self.unseen.iter().chain(self.fields.iter().map(|field| &field.path)).cloned().collect()
    }

    /// Looks for more changed fields, given cases that differ, and says whether it found any.
    pub fn learn(&mut self, pair: Option<&Pair>, differing: Vec<Case>) -> Result<bool> {
        let mut cases = self.sample.clone();
        // With no frozen build, other cases than the sample have nothing to be compared with.
        cases.extend(differing.into_iter().filter(|_| pair.is_some()));
        let old = self.old_shape(pair, &cases)?;
        let new = Shape::survey(&self.player(), self.runtime(pair), &cases)?;
        let builds = pair.map(|pair| (&pair.lineup.builds, &self.release.builds));
        let only_in = |own: &Builds, other: &Builds, word: &str| {
            mentions(own, word) && !mentions(other, word)
        };
        let added = new
            .fields_beyond(&old, |word| builds.is_some_and(|(new, old)| only_in(new, old, word)));
        let removed = old
            .fields_beyond(&new, |word| builds.is_some_and(|(new, old)| only_in(old, new, word)));
        let allowed = self.today.game.allow.iter().filter(|entry| entry.kind == Kind::Drift);
        let mut settled = self.masked();
        settled.extend(allowed.filter_map(|entry| entry.path.clone()));
        let known = self.fields.len();
        for (is_added, fields) in [(true, added), (false, removed)] {
            for (path, FirstSeen { tick, case }) in fields {
                if !settled.iter().any(|settled| settled.covers(&path)) {
                    self.fields.push(ChangedField { path, is_added, case: cases[case].cut(tick) });
                }
            }
        }
        Ok(self.fields.len() > known)
    }

    fn words(&self) -> Option<String> {
        let list = |(is_added, verb): (bool, &str)| {
            let fields = self.fields.iter().filter(|field| field.is_added == is_added);
            let names: Vec<String> = fields.map(|field| format!("`{}`", field.path)).collect();
            (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
        };
        let lists: Vec<String> =
            [(true, "added"), (false, "removed")].into_iter().filter_map(list).collect();
        (!lists.is_empty()).then(|| lists.join("; "))
    }

    pub fn change(&self, pair: Option<&Pair>) -> Result<Option<ShapeChange>> {
        let earliest =
            self.fields.iter().min_by_key(|field| (field.case.ticks, field.case.tape.len()));
        let (Some(field), Some(words)) = (earliest, self.words()) else { return Ok(None) };
        let game = &self.today.game;
        let message =
            format!("the state's shape changed since version {} was released", game.version);
        let mut finding = repros::drift(game, KEY, field.case.ticks, message);
        finding.path = Some(field.path.to_string());
        finding.causes.push(Cause {
            class: Class::ShapeChange,
            message: words.clone(),
            confirmed: true,
            ..Cause::default()
        });
        finding.detail.help = Some(
            "if no rule changed, accept the new shape with `samerun release --accept-shape`".into(),
        );
        if let Some(pair) = pair {
            finding.detail.fields = self.differences(pair, &field.case)?;
            finding.detail.runtimes = pair.lineup.summaries();
        }
        if let Some(first) = finding.detail.fields.first() {
            (finding.path, finding.groups) = (Some(first.path.clone()), first.groups.clone());
        }
        Ok(Some(ShapeChange { words, finding, case: field.case.clone() }))
    }

    /// What each side has in the changed fields at the end of a case.
    fn differences(&self, pair: &Pair, case: &Case) -> Result<Vec<FieldDifference>> {
        let (player, sides) = (self.player(), [pair.today(), pair.frozen()]);
        let (Some(new), Some(old)) =
            (player.last_state(sides[0], case)?, player.last_state(sides[1], case)?)
        else {
            return Ok(Vec::new());
        };
        let mut differences = state::differences(&[&new, &old], FIELDS_SHOWN);
        differences.retain(|found| self.fields.iter().any(|field| field.path.covers(&found.path)));
        let show = |found: state::Difference| FieldDifference {
            path: found.path.to_string(),
            groups: group(
                sides.iter().map(|side| side.about().name.clone()).zip(found.values),
                Value::brief,
            ),
        };
        Ok(differences.into_iter().map(show).collect())
    }

    fn player(&self) -> Player<'a> {
        Player::new(&self.release.game).ignoring(&self.unseen)
    }

    fn runtime<'p>(&'p self, pair: Option<&'p Pair>) -> &'p dyn Runtime {
        pair.map_or(self.today.runtimes[0].as_ref(), Pair::today)
    }

    fn old_shape(&self, pair: Option<&Pair>, cases: &[Case]) -> Result<Shape> {
        match pair {
            Some(pair) => Shape::survey(&self.player(), pair.frozen(), cases),
            None => Ok(Shape::of_paths(&self.release.manifest.fields)),
        }
    }
}

fn mentions(builds: &Builds, word: &str) -> bool {
    let in_module = |bytes: &[u8]| {
        word.is_empty() || bytes.windows(word.len()).any(|part| part == word.as_bytes())
    };
    builds.bundles.iter().any(|bundle| bundle.code.contains(word))
        || builds.wasm.as_ref().is_some_and(|module| in_module(&module.bytes))
}
