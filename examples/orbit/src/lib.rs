//! Two ships that turn and thrust, with `f32` trigonometry as many rollback games have it.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

const TURN: f32 = 0.042;
const THRUST: f32 = 0.25;
const DRAG: f32 = 0.98;

#[derive(Deserialize)]
pub struct Setup {
    seed: u32,
}

#[derive(Deserialize)]
pub struct Input {
    turn: i8,
    thrust: bool,
}

#[derive(Default, Serialize)]
struct Ship {
    heading: f32,
    position: [f32; 2],
    velocity: [f32; 2],
}

#[derive(Serialize)]
pub struct Orbit {
    ships: [Ship; 2],
}

fn direction(heading: f32) -> [f32; 2] {
    if cfg!(feature = "portable") {
        [samerun_sdk::math::cosf(heading), samerun_sdk::math::sinf(heading)]
    } else {
        [heading.cos(), heading.sin()]
    }
}

impl samerun_sdk::Sim for Orbit {
    type Setup = Setup;
    type Input = Vec<Input>;

    fn init(setup: Setup) -> Self {
        let heading = (setup.seed % 360) as f32 / 360.0 * TAU;
        Self { ships: [heading, TAU - heading].map(|heading| Ship { heading, ..Ship::default() }) }
    }

    fn step(&mut self, inputs: &Vec<Input>) {
        for (ship, input) in self.ships.iter_mut().zip(inputs) {
            ship.heading = (ship.heading + f32::from(input.turn) * TURN).rem_euclid(TAU);
            let push = if input.thrust { direction(ship.heading) } else { [0.0; 2] };
            for (axis, push) in push.into_iter().enumerate() {
                ship.velocity[axis] = ship.velocity[axis] * DRAG + push * THRUST;
                ship.position[axis] += ship.velocity[axis];
            }
        }
    }

    fn state(&self) -> impl Serialize {
        self
    }
}

samerun_sdk::export!("orbit" => Orbit);
