//! A page is released, gated and verified as any game is.

use serde_json::json;

use super::page;

#[test]
fn a_release_keeps_a_page_with_its_assets() {
    let script = "var score = 0, worth;\nfetch('worth.json').then((answer) => answer.json()).then((own) => (worth = own));\n\
                  onkeydown = () => (score += worth);";
    let project = page(
        "state = '({ score })'\ninput.go = { type = 'bool', key = 'Space', pulse = true }",
        script,
    );
    project.write("worth.json", "3");
    project.run("release").exits(0);
    project.run("gate --cases 4").exits(0);

    project.write("worth.json", "4");
    project.run("gate --cases 4").exits(1).says("drift");
    project.edit("samerun.toml", "ticks", "version = 2\nticks");
    project.run("release").exits(0);
    for (claim, status) in [(6, 0), (8, 1)] {
        let receipt = json!({
            "format": 1, "game": "g", "version": 1, "setup": { "seed": 1 }, "ticks": 40,
            "tape": [{ "tick": 2, "input": { "go": true } }, { "tick": 3, "input": { "go": true } }], "claimed_score": claim,
        });
        project.write("receipt.json", receipt.to_string());
        project.run("verify receipt.json").exits(status);
    }
}
