//! `samerun verify`, its library, and the recorder that writes receipts for it.

mod reading;
mod recorder;
mod verdicts;

use crate::common::{Project, Ran};
use serde_json::{Value as Json, json};

const DECLARATION: &str = "version = 1
ticks = 10000
score = 'score'
input.speed = { min = 0, max = 9 }
input.boost = { type = 'bool', pulse = true }";

const GAME: &str = "export const init = ({ seed }) => ({ seed, score: 0 });
export function step(game, { speed, boost }) { game.score += speed + 100 * boost; }";

/// One run, which scores 120, in each spelling of a tape.
const FIXTURE: &str = include_str!("../../fixtures/formats/receipts-1.jsonl");

fn project() -> Project {
    Project::js(DECLARATION, GAME)
}

/// The fixture's run, with some members replaced.
fn receipt(members: Json) -> Json {
    let mut receipt: Json = serde_json::from_str(FIXTURE.lines().next().unwrap()).unwrap();
    receipt.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    receipt
}

fn unclaimed(members: Json) -> Json {
    let mut receipt = receipt(members);
    receipt.as_object_mut().unwrap().remove("claimed_score");
    receipt
}

fn claiming(score: u32) -> Json {
    receipt(json!({ "claimed_score": score }))
}

fn verify(project: &Project, receipts: &[Json]) -> Ran {
    let lines: String = receipts.iter().map(|receipt| format!("{receipt}\n")).collect();
    project.write("receipts.jsonl", lines);
    project.run("verify receipts.jsonl --json")
}

impl Ran {
    fn judgements(&self) -> Vec<Json> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One member of each judgement.
    fn column(&self, key: &str) -> Json {
        self.judgements().iter().map(|judgement| judgement[key].clone()).collect()
    }
}
