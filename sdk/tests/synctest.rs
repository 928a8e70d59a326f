//! `synctest` passes a sound game, and finds and shrinks a fault of each kind.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use samerun_sdk::{Input, Sim, Snapshot, SyncTest};
use serde::{Deserialize, Serialize};

const SOUND: u8 = 0;
const FLAKY: u8 = 1;
const LEAKY: u8 = 2;
const LOSSY_SAVE: u8 = 3;
const STALE_CACHE: u8 = 4;
const PANICS: u8 = 5;

#[derive(Deserialize, Input)]
struct Setup {
    seed: u64,
    #[input(one_of = ["day", "a \"night\""])]
    light: String,
}

#[derive(Deserialize, Input)]
struct Controls {
    #[input(min = -1, max = 1)]
    walk: i8,
    #[input(min = 0.5, max = 1.5)]
    pace: f32,
    #[input(max = 3, pulse)]
    orders: Vec<Order>,
    #[input(move)]
    gate: Option<u32>,
}

#[derive(Deserialize, Input)]
#[serde(tag = "type")]
enum Order {
    Dig {
        #[input(max = 9)]
        depth: u8,
    },
    Wait,
}

#[derive(Clone, Serialize, Deserialize)]
struct World {
    x: i32,
    gold: u32,
}

#[derive(Clone)]
struct Game<const FAULT: u8> {
    world: World,
    digs: u32,
}

thread_local!(static DIGS_HERE: Cell<u32> = const { Cell::new(0) });
static DIGS_ANYWHERE: AtomicU32 = AtomicU32::new(0);

impl<const FAULT: u8> Sim for Game<FAULT> {
    type Setup = Setup;
    type Input = Vec<Controls>;

    fn init(setup: Setup) -> Self {
        assert!(["day", "a \"night\""].contains(&&*setup.light));
        Self { world: World { x: (setup.seed % 5) as i32, gold: 0 }, digs: 0 }
    }

    fn step(&mut self, players: &Vec<Controls>) {
        let [first, _] = &players[..] else { panic!("two players are the default") };
        assert!(
            (0.5..=1.5).contains(&first.pace)
                && first.gate.is_none_or(|gate| gate / 2 == self.world.gold)
        );
        self.world.x += i32::from(first.walk);
        for order in &first.orders {
            let Order::Dig { depth: depth @ 5.. } = order else { continue };
            assert!(FAULT != PANICS, "too deep");
            self.digs += 1;
            self.world.gold += u32::from(*depth)
                * match FAULT {
                    FLAKY => DIGS_ANYWHERE.fetch_add(1, Ordering::Relaxed) % 1000,
                    LEAKY => DIGS_HERE.replace(DIGS_HERE.get() + 1),
                    _ => self.digs,
                };
        }
    }

    fn state(&self) -> impl Serialize {
        &self.world
    }

    fn moves(&self, _: usize) -> impl Serialize {
        [2 * self.world.gold, 2 * self.world.gold + 1]
    }

    fn save(&self) -> Option<Vec<u8>> {
        serde_json::to_vec(&(&self.world, if FAULT == LOSSY_SAVE { 0 } else { self.digs })).ok()
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(saved)
            .map(|(world, digs)| Self { world, digs })
            .map_err(|error| error.to_string())
    }

    fn snapshot(&mut self) -> Option<Snapshot<Self>> {
        Some(if FAULT == STALE_CACHE {
            Snapshot::of_part(self, |game| &mut game.world)
        } else {
            Snapshot::of(self)
        })
    }
}

fn failure<const FAULT: u8>() -> String {
    SyncTest::<Game<FAULT>>::new().run().unwrap_err().to_string()
}

#[test]
fn a_sound_game_passes_every_condition() {
    let summary = SyncTest::<Game<SOUND>>::new().cases(10).run().unwrap();
    assert!(summary.ends_with("ticks under repeat, leak, restore, rollback"), "{summary}");
}

#[test]
fn each_fault_is_named_and_shrunk() {
    for (failure, start) in [
        (failure::<FLAKY>(), "repeat: the run changes at tick 1 "),
        (failure::<LEAKY>(), "leak: the run changes at tick 1 "),
        (
            failure::<LOSSY_SAVE>(),
            "restore: the run changes at tick 2 when it is saved at ticks [1]",
        ),
        (
            failure::<STALE_CACHE>(),
            "rollback: the run changes at tick 1 when it is rolled back to ticks [0]",
        ),
    ] {
        assert!(failure.starts_with(start) && failure.contains("fields: gold\n"), "{failure}");
        assert!(
            failure.contains(r#"setup: {"seed":0,"light":"day"}"#)
                && !failure.contains(r#""walk":1"#)
                && !failure.contains("Wait"),
            "{failure}"
        );
    }
    assert!(failure::<PANICS>().starts_with("the game fails at tick 1: it panics: too deep"));
}

#[test]
fn an_ignored_field_hides_its_fault_and_no_tick_is_no_pass() {
    SyncTest::<Game<STALE_CACHE>>::new().cases(5).ignore("gold").run().unwrap();
    assert!(
        SyncTest::<Game<SOUND>>::new()
            .ticks(0)
            .run()
            .unwrap_err()
            .to_string()
            .contains("nothing was compared")
    );
}
