//! The adapter: what samerun needs to know of the scene.

mod scene;

use scene::Scene;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Setup {
    seed: u32,
}

#[derive(Deserialize)]
pub struct Input {
    push: i8,
}

#[derive(Serialize)]
struct Body {
    x: f32,
    y: f32,
    cos: f32,
    sin: f32,
}

impl samerun_sdk::Sim for Scene {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        Scene::new(setup.seed)
    }
    fn step(&mut self, input: &Input) {
        self.advance(input.push.into())
    }
    fn state(&self) -> impl Serialize {
        let bodies = self.poses().map(|pose| Body {
            x: pose.translation.x,
            y: pose.translation.y,
            cos: pose.rotation.re,
            sin: pose.rotation.im,
        });
        std::collections::BTreeMap::from([("bodies", bodies.collect::<Vec<_>>())])
    }
}

samerun_sdk::export!("pile" => Scene);
