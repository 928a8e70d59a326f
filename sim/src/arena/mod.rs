//! Steer, dash, collect shards and avoid hazards. The rules are in `rules/arena.md`.

mod geometry;
mod picture;

use std::collections::VecDeque;

use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

use crate::generators::Mulberry32;
use crate::saving;
use geometry::confine;
pub use geometry::{DIRECTIONS, Point};

pub const WIDTH: f64 = 640.0;
pub const HEIGHT: f64 = 480.0;
pub const RUN_TICKS: u32 = 3600;
pub const LIVES: u32 = 5;
const FRENZY_AFTER_TICK: u32 = 3000;
const PLAYER_RADIUS: f64 = 10.0;
const HAZARD_RADIUS: f64 = 12.0;
const REACH: f64 = 20.0;
const MAGNET_REACH: f64 = 120.0;
const MAX_COMBO: u32 = 8;
const TRAIL_FRAMES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Twist {
    None,
    Wind,
    Ice,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub seed: u32,
    pub twist: Twist,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// One of the 64 directions, or -1 to coast.
    pub dir: i8,
    pub dash: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    pub x: f64,
    pub y: f64,
    pub vx: f64,
    pub vy: f64,
    pub facing: u8,
    pub shield: bool,
    pub dashing: u32,
    pub cooldown: u32,
    pub grace: u32,
    pub magnet: u32,
}

impl Player {
    pub fn position(&self) -> Point {
        Point { x: self.x, y: self.y }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hazard {
    pub x: f64,
    pub y: f64,
    pub vx: f64,
    pub vy: f64,
}

impl Hazard {
    fn new(position: Point, velocity: Point) -> Self {
        Self { x: position.x, y: position.y, vx: velocity.x, vy: velocity.y }
    }

    pub fn position(&self) -> Point {
        Point { x: self.x, y: self.y }
    }

    fn advance(&mut self, pace: f64) {
        self.x += self.vx * pace;
        self.y += self.vy * pace;
        if confine(&mut self.x, HAZARD_RADIUS, WIDTH) {
            self.vx = -self.vx;
        }
        if confine(&mut self.y, HAZARD_RADIUS, HEIGHT) {
            self.vy = -self.vy;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Power {
    Shield,
    Magnet,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PowerUp {
    pub x: f64,
    pub y: f64,
    pub kind: Power,
}

impl PowerUp {
    pub fn position(&self) -> Point {
        Point { x: self.x, y: self.y }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arena {
    pub tick: u32,
    pub rng: Mulberry32,
    pub twist: Twist,
    pub wind: u8,
    pub player: Player,
    pub shards: [Point; 5],
    pub hazards: Vec<Hazard>,
    pub power_up: Option<PowerUp>,
    pub lives: u32,
    pub combo: u32,
    /// Ticks left to collect the next shard of the combo.
    pub chain: u32,
    pub score: u32,
    #[serde(skip)]
    trail: VecDeque<Point>,
}

fn draw_below(rng: &mut Mulberry32, count: u8) -> u8 {
    (rng.next_f64() * f64::from(count)).floor() as u8
}

fn draw_spot(rng: &mut Mulberry32) -> Point {
    Point { x: 20.0 + rng.next_f64() * 600.0, y: 20.0 + rng.next_f64() * 440.0 }
}

fn draw_entrance(rng: &mut Mulberry32, y: f64) -> Point {
    Point { x: HAZARD_RADIUS + rng.next_f64() * (WIDTH - 2.0 * HAZARD_RADIUS), y }
}

impl Arena {
    fn in_frenzy(&self) -> bool {
        self.tick > FRENZY_AFTER_TICK
    }

    fn run_clock(&mut self) {
        self.tick += 1;
        let Player { dashing, cooldown, grace, magnet, .. } = &mut self.player;
        for timer in [dashing, cooldown, grace, magnet, &mut self.chain] {
            *timer = timer.saturating_sub(1);
        }
        if self.chain == 0 {
            self.combo = 0;
        }
    }

    fn steer(&mut self, input: &Input) {
        let player = &mut self.player;
        let steered = u8::try_from(input.dir).ok();
        player.facing = steered.unwrap_or(player.facing);
        if input.dash && player.cooldown == 0 {
            let burst = Point::direction(player.facing).scaled(9.0);
            (player.vx, player.vy) = (burst.x, burst.y);
            (player.dashing, player.cooldown) = (8, 90);
        }
        if player.dashing > 0 {
            return;
        }
        let (thrust, drag) = if self.twist == Twist::Ice { (0.15, 0.97) } else { (0.5, 0.88) };
        if let Some(direction) = steered {
            let push = Point::direction(direction).scaled(thrust);
            player.vx += push.x;
            player.vy += push.y;
        }
        player.vx *= drag;
        player.vy *= drag;
    }

    fn move_player(&mut self) {
        let player = &mut self.player;
        player.x += player.vx;
        player.y += player.vy;
        if self.twist == Twist::Wind {
            let gust = Point::direction(self.wind).scaled(0.6);
            player.x += gust.x;
            player.y += gust.y;
        }
        if confine(&mut player.x, PLAYER_RADIUS, WIDTH) {
            player.vx = 0.0;
        }
        if confine(&mut player.y, PLAYER_RADIUS, HEIGHT) {
            player.vy = 0.0;
        }
    }

    fn gather_shards(&mut self) {
        let here = self.player.position();
        let worth = if self.in_frenzy() { 20 } else { 10 };
        for shard in &mut self.shards {
            if shard.is_within(REACH, here) {
                self.combo = MAX_COMBO.min(self.combo + 1);
                self.chain = 150;
                self.score += worth * self.combo;
                *shard = draw_spot(&mut self.rng);
            } else if self.player.magnet > 0 && shard.is_within(MAGNET_REACH, here) {
                let pull = shard.stride_to(here, 3.0);
                shard.x += pull.x;
                shard.y += pull.y;
            }
        }
    }

    fn take_power_up(&mut self) {
        let here = self.player.position();
        let taken = self.power_up.take_if(|item| item.position().is_within(REACH, here));
        match taken.map(|item| item.kind) {
            Some(Power::Magnet) => self.player.magnet = 300,
            Some(Power::Shield) if self.player.shield => self.score += 100,
            Some(Power::Shield) => self.player.shield = true,
            None => {}
        }
    }

    fn take_hit(&mut self) {
        let here = self.player.position();
        let touches =
            |hazard: &Hazard| hazard.position().is_within(PLAYER_RADIUS + HAZARD_RADIUS, here);
        if self.player.dashing > 0 || self.player.grace > 0 || !self.hazards.iter().any(touches) {
            return;
        }
        self.player.grace = 120;
        if !std::mem::take(&mut self.player.shield) {
            self.lives -= 1;
            self.combo = 0;
            self.score -= (self.score + 10) / 20;
        }
    }

    fn admit_arrivals(&mut self) {
        let rng = &mut self.rng;
        if self.twist == Twist::Wind && self.tick.is_multiple_of(120) {
            self.wind = (self.wind + DIRECTIONS + draw_below(rng, 17) - 8) % DIRECTIONS;
        }
        if self.tick.is_multiple_of(450) {
            let Point { x, y } = draw_spot(rng);
            let kind = if rng.next_f64() < 0.5 { Power::Shield } else { Power::Magnet };
            self.power_up = Some(PowerUp { x, y, kind });
        }
        if self.tick.is_multiple_of(900) && self.tick < RUN_TICKS {
            let player_is_high = self.player.y < HEIGHT / 2.0;
            let y = if player_is_high { HEIGHT - HAZARD_RADIUS } else { HAZARD_RADIUS };
            let entrance = draw_entrance(rng, y);
            let velocity = entrance.stride_to(self.player.position(), 2.5);
            self.hazards.push(Hazard::new(entrance, velocity));
        }
    }
}

impl Sim for Arena {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        let mut rng = Mulberry32::new(setup.seed);
        let wind = draw_below(&mut rng, DIRECTIONS);
        let shards = std::array::from_fn(|_| draw_spot(&mut rng));
        let hazards = (0..6)
            .map(|_| {
                let entrance = draw_entrance(&mut rng, HAZARD_RADIUS);
                let heading = Point::direction(draw_below(&mut rng, DIRECTIONS));
                Hazard::new(entrance, heading.scaled(2.0))
            })
            .collect();
        Self {
            tick: 0,
            rng,
            twist: setup.twist,
            wind,
            player: Player { x: WIDTH / 2.0, y: HEIGHT / 2.0, ..Player::default() },
            shards,
            hazards,
            power_up: None,
            lives: LIVES,
            combo: 0,
            chain: 0,
            score: 0,
            trail: VecDeque::new(),
        }
    }

    fn step(&mut self, input: &Input) {
        self.run_clock();
        self.steer(input);
        self.move_player();
        let pace = if self.in_frenzy() { 1.5 } else { 1.0 };
        self.hazards.iter_mut().for_each(|hazard| hazard.advance(pace));
        self.gather_shards();
        self.take_power_up();
        self.take_hit();
        self.admit_arrivals();
        if self.tick == RUN_TICKS {
            self.score += 200 * self.lives;
        }
    }

    fn state(&self) -> impl Serialize {
        self
    }

    fn over(&self) -> bool {
        self.lives == 0 || self.tick >= RUN_TICKS
    }

    fn save(&self) -> Option<Vec<u8>> {
        saving::save(self)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        saving::load(saved)
    }

    fn invariant(&self) -> Result<(), String> {
        let on_field = |at: Point| (0.0..=WIDTH).contains(&at.x) && (0.0..=HEIGHT).contains(&at.y);
        let hazards = self.hazards.iter().map(Hazard::position);
        if !hazards.chain(self.shards).chain([self.player.position()]).all(on_field) {
            return Err("something has left the field".into());
        }
        if self.combo > MAX_COMBO || (self.combo > 0 && self.chain == 0) {
            return Err("the combo is too long or has outlived its chain".into());
        }
        Ok(())
    }

    fn render(&mut self) {
        self.trail.push_front(self.player.position());
        self.trail.truncate(TRAIL_FRAMES);
    }

    fn draw(&self) -> Vec<Shape> {
        picture::of(self)
    }
}
