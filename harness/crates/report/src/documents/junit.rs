//! JUnit XML: a suite for each game, with a test for its search and one for each finding.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::plain_text;
use crate::error::{Error, Result};
use crate::event::{Finding, GameSummary, Outcome};
use crate::{count, printable};

pub fn render(outcome: &Outcome) -> Result<String> {
    let mut report = Report::new("samerun");
    report.add_test_suites(outcome.games.iter().map(|game| suite(game, &outcome.findings)));
    let denied = outcome.denied_warnings();
    if !denied.is_empty() {
        let mut suite = TestSuite::new("warnings");
        for (game, warning) in denied {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type(text(&warning.kind)).set_message(text(&warning.to_string()));
            suite.add_test_case(test(
                game,
                &format!("{} {}", warning.kind, warning.subject),
                status,
            ));
        }
        report.add_test_suite(suite);
    }
    if let Some(error) = &outcome.error {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(text(error.lines().next().unwrap_or_default()));
        status.set_description(text(error));
        let mut suite = TestSuite::new("samerun");
        suite.add_test_case(test("samerun", "the run finishes", status));
        report.add_test_suite(suite);
    }
    report.to_string().map_err(|error| Error::Storage(format!("cannot write JUnit XML: {error}")))
}

fn suite(game: &GameSummary, findings: &[Finding]) -> TestSuite {
    let time = Duration::try_from_secs_f64(game.seconds).unwrap_or_default();
    let findings: Vec<&Finding> = findings.iter().filter(|f| f.game == game.name).collect();
    let mut suite = TestSuite::new(text(&game.name));
    suite.set_time(time);
    suite.set_system_out(format!(
        "{} and {}",
        count(game.cases, "case"),
        count(game.ticks, "tick")
    ));
    for runtime in &game.runtimes {
        let (name, version) = (text(&format!("runtime.{}", runtime.name)), text(&runtime.version));
        suite.add_property((name.as_str(), version.as_str()));
    }
    if findings.iter().all(|finding| finding.allowed) {
        let mut search = test(&game.name, "same run everywhere", TestCaseStatus::success());
        search.set_time(time);
        suite.add_test_case(search);
    }
    suite.add_test_cases(findings.into_iter().map(of_finding));
    for skipped in &game.skipped {
        let mut status = TestCaseStatus::skipped();
        status.set_message(text(&skipped.reason));
        suite.add_test_case(test(&game.name, &format!("runtime {}", skipped.name), status));
    }
    suite
}

fn of_finding(finding: &Finding) -> TestCase {
    let mut status = if finding.allowed {
        TestCaseStatus::skipped()
    } else {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    };
    status.set_type(finding.kind.to_string());
    status.set_message(text(&finding.message));
    status.set_description(text(&plain_text(finding)));
    // No tick, so that a CI service follows one fault from run to run.
    let path = finding.path.as_ref().map(|path| format!(" {path}")).unwrap_or_default();
    test(&finding.game, &format!("{}{path} ({})", finding.kind, finding.id), status)
}

fn test(game: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(text(name), status);
    test.set_classname(text(game));
    test
}

/// XML has no way to write control characters or these two.
fn text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
