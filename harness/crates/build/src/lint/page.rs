//! The hazards of a page's classic scripts.
//!
//! Each run loads the page afresh, so nothing outlives a run, and its timers run on samerun's clock.

use oxc_ast::ast::Statement;
use oxc_span::{SourceType, Span};

use super::code::{LintedFile, id};
use super::flow::{self, Content, Linking, Program, Slot};
use super::rules::TIMERS;
use super::scan::{Locate, Scan};
use super::{Hazard, Linted};
use crate::error::{Error, Result, Source};
use crate::state::Path as StatePath;
use crate::syntax::{self, Lines};

pub struct PageScripts<'p> {
    /// The page's file, as the user would name it.
    pub page: &'p str,
    /// Its classic scripts as one, with whatever else runs in it, such as `onclick` attributes.
    pub text: &'p str,
    /// For a line of `text`, the user's file and the line in it, both lines counted from 1. A
    /// top-level statement that starts on a line with none is a library's, and is not read.
    pub locate: Locate<'p>,
    /// An expression over the page's globals.
    pub state: &'p str,
    /// The paths in the state that are not compared.
    pub ignored: &'p [StatePath],
    pub seeds_random: bool,
}

/// The hazards that can reach the page's state. The files that it reads are added to `linted`.
pub fn page_hazards(scripts: &PageScripts<'_>, linted: &mut Linted) -> Result<Vec<Hazard>> {
    let mut program = Program::new()?;
    let scan = read_scripts(scripts, &mut program).map_err(|error| relocated(error, scripts))?;
    let state = read_state(scripts.state, &mut program)?;
    let reach = flow::of_page(&program, state, scripts.ignored);
    if reach.is_none() {
        linted.unfollowed.insert(scripts.page.into());
    }
    let lines = (1..).zip(scripts.text.lines());
    linted.files.extend(lines.filter_map(|(line, _)| Some((scripts.locate)(line)?.0)));
    Ok(scan.hazards(reach.as_ref(), scripts.locate))
}

fn read_scripts(scripts: &PageScripts<'_>, program: &mut Program) -> Result<Scan> {
    let source = Source { name: scripts.page, text: scripts.text };
    let mut steadied = TIMERS.to_vec();
    steadied.extend(scripts.seeds_random.then_some("Math.random"));
    syntax::analyse(source, SourceType::script(), |semantic| {
        let (code, lines) = (LintedFile::new(semantic), Lines::new(scripts.text));
        let is_own = |statement: Span| (scripts.locate)(lines.line(statement.start)).is_some();
        let module = program.add_module(Content::Library);
        let slots = flow::lower(program, &code, module, Linking::Script(&is_own));
        Scan::new(source, &code, &slots, &steadied)
    })
}

fn read_state(expression: &str, program: &mut Program) -> Result<Slot> {
    let text = format!("({expression}\n)");
    let source = Source { name: "`state`", text: &text };
    syntax::analyse(source, SourceType::script(), |semantic| {
        let module = program.add_module(Content::Library);
        let slots =
            flow::lower(program, &LintedFile::new(semantic), module, Linking::Script(&|_| true));
        let value = match semantic.nodes().program().body.as_slice() {
            [Statement::ExpressionStatement(it)] => slots.get(&id(&it.expression)).copied(),
            _ => None,
        };
        value.ok_or_else(|| source.mistake(1..1 + expression.len(), "this is not one expression"))
    })
}

fn relocated(mut error: Error, scripts: &PageScripts<'_>) -> Error {
    if let Error::Mistake(mistake) = &mut error
        && let Some((file, line)) = (scripts.locate)(mistake.line as u32)
    {
        (mistake.file, mistake.line) = (file, line as usize);
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joins files as a page would, and gives each hazard as `file:line rule`.
    fn found(files: &[(&str, &str)], state: &str, seeds_random: bool) -> Result<Vec<String>> {
        let text: Vec<&str> = files.iter().flat_map(|(_, text)| text.lines()).collect();
        let origins: Vec<(&str, u32)> = files
            .iter()
            .flat_map(|(file, text)| (1..).zip(text.lines()).map(|(line, _)| (*file, line)))
            .collect();
        let locate = |line: u32| {
            let (file, line) = origins.get(line as usize - 1)?;
            (!file.ends_with(".min.js")).then(|| (file.to_string(), *line))
        };
        let scripts = PageScripts {
            page: "index.html",
            text: &text.join("\n"),
            locate: &locate,
            state,
            ignored: &[],
            seeds_random,
        };
        let hazards = page_hazards(&scripts, &mut Linted::default())?;
        let shown = hazards.iter().filter(|hazard| !hazard.is_suppressed);
        Ok(shown.map(|it| format!("{}:{} {}", it.file, it.line, it.rule.name())).collect())
    }

    const UTIL: &str = "\
        function between(a, b) { return a + Math.random() * (b - a); }
        function clamp(x, most) { return Math.min(Math.max(x, 0), most); }
        function unused() { score = Date.now(); }";
    const GAME: &str = "\
        var canvas = document.querySelector('canvas'), pen = canvas.getContext('2d');
        let score = 0, drop = { x: 0, y: 0 }, stars = [];
        basket = { x: 010 };
        canvas.width = window.innerWidth;
        canvas.height = window.innerHeight;
        window.onkeydown = function () { basket.x = clamp(basket.x + Math.cos(score), canvas.width); };
        function frame() {
          if (++drop.y > 400) { drop = { x: between(0, 400), y: 0 }; score++; }
          stars.push({ x: Math.random(), y: clamp(Math.sin(Date.now()), 1) });
          stars.forEach(function (star) { pen.fillRect(star.x, star.y, 1, canvas.height); });
          document.title = score.toLocaleString();
          requestAnimationFrame(frame);
        }
        setTimeout(frame, 10);";
    const CATCH: [(&str, &str); 2] = [("util.js", UTIL), ("game.js", GAME)];

    #[test]
    fn only_what_reaches_the_expression_is_a_hazard() {
        assert_eq!(
            found(&CATCH, "({ score, basket, drop })", false).unwrap(),
            ["util.js:1 random", "game.js:4 host", "game.js:6 approximate-math"]
        );
        assert!(found(&CATCH, "drop.y + 1 // no more", true).unwrap().is_empty());
        assert_eq!(
            found(&CATCH, "stars.map((star) => star.x)", false).unwrap(),
            ["game.js:9 random"]
        );
    }

    #[test]
    fn a_seeded_math_random_is_no_hazard() {
        assert_eq!(found(&CATCH, "drop", false).unwrap(), ["util.js:1 random"]);
        assert!(found(&CATCH, "drop", true).unwrap().is_empty());
    }

    #[test]
    fn a_library_is_not_read_and_may_keep_what_it_is_given() {
        let files = [
            ("engine.min.js", "var Engine = { id: Math.random() };"),
            (
                "game.js",
                "var ball;
                 new Engine.Game({ scene: { create() { ball = this.add.ball(); }, update } });
                 function update() { ball.push(Math.sin(ball.angle)); }",
            ),
        ];
        assert_eq!(found(&files, "ball.x", false).unwrap(), ["game.js:3 approximate-math"]);
    }

    #[test]
    fn a_comment_for_a_file_covers_no_other() {
        let files = [
            ("a.js", "// samerun-lint-ignore-file clock\nvar a = Date.now();"),
            ("b.js", "var b = Date.now();"),
        ];
        assert_eq!(found(&files, "[a, b]", false).unwrap(), ["b.js:1 clock"]);
    }

    #[test]
    fn mistakes_name_the_users_file() {
        let error = |files, state| found(files, state, false).unwrap_err().to_string();
        assert!(error(&[("a.js", "var a;\nvar b;"), ("b.js", "var = 1;")], "a").contains("b.js:1"));
        assert!(error(&CATCH, "score); (drop").contains("not one expression"));
    }
}
