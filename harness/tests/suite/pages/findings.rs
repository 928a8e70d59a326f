//! Rules that rest on the screen, the frames or storage are found, and a picture that does is not.

use serde_json::{Value as Json, json};

use super::{looping, page};
use crate::common::Project;
use crate::common::engines::wants;

const CHECK: &str = "check --cases 12 --json";
const RATES: &str = "frame_rates = [30, 60, 144]\nseed_random = 'seed'";
const FIXED_STEPS: &str = "for (; last + 1000 / 60 <= now; last += 1000 / 60) x += Math.random();";

/// Its kind, and the class and line of its first cause.
#[track_caller]
fn cause(project: &Project) -> Json {
    let finding = project.run(CHECK).only_finding();
    let cause = &finding["causes"][0];
    assert_eq!(cause["file"], "index.html", "{finding}");
    json!([finding["kind"], cause["class"], cause["line"]])
}

#[test]
fn rules_that_read_the_screen_are_found_at_their_line() {
    for read in [
        "innerWidth",
        "devicePixelRatio",
        "navigator.userAgent.length",
        "document.documentElement.clientHeight",
        "matchMedia('(max-width: 900px)').matches",
        "pen.measureText('score').width",
        "pen.getImageData(0, 0, 1, 1).data[0]",
    ] {
        let found = cause(&looping("", &format!("x += {read} + 1;")));
        assert_eq!(found, json!(["ambient", "screen", 5]), "{read}");
    }
}

#[test]
fn what_only_reaches_the_picture_is_no_finding() {
    let drawing =
        "pen.fillRect(Math.random() * innerWidth, Math.sin(now), devicePixelRatio, Date.now());";
    looping("frame_rates = [30, 144]", &format!("x++; {drawing}")).run(CHECK).exits(0);
}

#[test]
fn the_pace_of_frames_varies_only_where_it_is_declared() {
    let by_frame_time = "x += (100 - x) * (now - last) / 1000; last = now;";
    looping("", by_frame_time).run(CHECK).exits(0);
    let paced = looping(RATES, by_frame_time);
    assert_eq!(cause(&paced), json!(["ambient", "last-write", 5]));
    paced.run("check --cases 12").says("frames a second").says("a step of a fixed length");
    let timed = looping(RATES, "if (++last === 9) x = performance.now();");
    assert_eq!(cause(&timed), json!(["ambient", "clock", 5]));
}

#[test]
fn fixed_steps_are_sound_until_the_drawing_shares_their_generator() {
    looping(RATES, FIXED_STEPS).run(CHECK).exits(0);
    let shared = looping(RATES, &format!("{FIXED_STEPS}\npen.globalAlpha = Math.random();"));
    assert_eq!(cause(&shared), json!(["ambient", "random", 6]));
}

#[test]
fn a_score_that_is_kept_in_storage_is_a_leak() {
    for kept in [
        "x = localStorage.frames = Number(localStorage.frames ?? 0) + 1;",
        "x = Number(sessionStorage.getItem('n')) + 1;\nsessionStorage.setItem('n', x);",
        "x += document.cookie.length + 1;\ndocument.cookie = 'seen=1; path=/';",
    ] {
        assert_eq!(cause(&looping("", kept)), json!(["leak", "shared-state", 5]), "{kept}");
    }
}

#[test]
fn a_listener_that_throws_is_a_crash_from_one_input() {
    let script = "var n = 0; setInterval(() => n++, 10);\nonkeydown = () =>\n  missing();";
    let project = page("state = '({ n })'\ninput.up = { type = 'bool', key = 'ArrowUp' }", script);
    let finding = project.run(CHECK).only_finding();
    assert_eq!((&finding["kind"], &finding["changes"]), (&json!("crash"), &json!(1)));
    assert_eq!(finding["causes"][0]["line"], 5);
}

#[test]
fn a_real_browser_photographs_each_side() {
    for browser in ["chromium", "firefox"].into_iter().filter(|name| wants(name)) {
        let project = looping(
            "conditions = ['ambient']",
            "x = innerWidth + now; pen.fillRect(0, 0, 50, 50);",
        );
        project.edit("samerun.toml", "'quickjs'", &format!("'quickjs', '{browser}'"));
        let finding = project.run("check --cases 2 --jobs 1 --json").only_finding();
        let shots = finding["screenshots"].as_array().unwrap();
        let sides: Vec<&str> = shots.iter().map(|shot| shot["side"].as_str().unwrap()).collect();
        assert_eq!(sides, [browser.into(), format!("{browser}+ambient")]);
        assert_ne!(shots[0]["png"], shots[1]["png"]);
        assert_eq!(
            project
                .read("reports/report.html")
                .matches("src=\"data:image/png;base64,iVBOR")
                .count(),
            2
        );
    }
}

#[test]
fn a_browser_that_disagrees_with_the_light_dom_is_traced_to_the_guess() {
    if wants("chromium") {
        let body = "const wide = innerWidth;\nconst text = pen.measureText('WWW').width;\nx += wide + text;";
        let project = looping("conditions = []", body);
        project.edit("samerun.toml", "'quickjs'", "'quickjs', 'chromium'");
        let finding = project.run("check --cases 1 --json").only_finding();
        let causes = finding["causes"].as_array().unwrap();
        let lines: Vec<_> = causes.iter().map(|own| json!([own["class"], own["line"]])).collect();
        assert_eq!(json!([finding["kind"], lines]), json!(["mismatch", [["screen", 6]]]));
    }
}
