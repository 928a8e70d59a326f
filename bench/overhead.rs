//! What samerun adds to a bare step loop in each engine, on the recorded full runs of arena.

#[path = "../sim/examples/bare_arena/run.rs"]
mod run;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use rquickjs::{Context, Function, Module, Runtime};
use samerun::testing::Harness;
use samerun::unstable::Start;
use wasmtime::{Config, Engine, Instance, Store};

use self::run::{RECORDINGS, Run};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const FULL_RUN: u32 = samerun_sim::arena::RUN_TICKS;
const WASM_TARGET: &str = "wasm32-unknown-unknown";
const JS_LOOPS: &str = r#"
import { init, step } from "./arena.js";
globalThis.prepare = (text, stringifies) => {
  const { setup, inputs } = JSON.parse(text);
  return () => {
    const game = init(setup);
    for (const input of inputs) {
      step(game, input);
      if (stringifies) JSON.stringify(game);
    }
    return game.tick;
  };
};"#;

fn build_bare_module() -> Vec<u8> {
    let folder = Path::new(ROOT).join(".samerun/target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "-p", "samerun-sim", "--example", "bare_arena"]);
    cargo.args(["--target", WASM_TARGET, "--target-dir"]).arg(&folder).current_dir(ROOT);
    assert!(cargo.status().unwrap().success());
    std::fs::read(folder.join(WASM_TARGET).join("release/examples/bare_arena.wasm")).unwrap()
}

fn load_js(context: &Context) {
    let read = |name| std::fs::read_to_string(format!("{ROOT}/sim/js/{name}")).unwrap();
    context.with(|js| {
        for name in ["generators.js", "arena.js"] {
            Module::declare(js.clone(), name, read(name)).unwrap();
        }
        Module::evaluate(js, "loops.js", JS_LOOPS).unwrap().finish::<()>().unwrap();
    });
}

fn overhead(criterion: &mut Criterion) {
    let harness = Harness::open(ROOT, "arena").unwrap_or_else(|error| panic!("{error}"));
    let engine = Engine::new(Config::new().consume_fuel(true)).unwrap();
    let mut store = Store::new(&engine, ());
    store.set_fuel(u64::MAX).unwrap();
    let module = wasmtime::Module::new(&engine, build_bare_module()).unwrap();
    let instance = Instance::new(&mut store, &module, &[]).unwrap();
    let bare_wasm = instance.get_typed_func::<u32, u32>(&mut store, "bare_play").unwrap();
    let context = Context::full(&Runtime::new().unwrap()).unwrap();
    load_js(&context);

    let mut group = criterion.benchmark_group("overhead");
    group.sampling_mode(SamplingMode::Flat);
    for (number, (name, text)) in (0..).zip(RECORDINGS) {
        let run = Run::read(text).unwrap();
        let case = harness.read_case(format!("{ROOT}/corpus/arena/replays/{name}.json")).unwrap();
        let replay = |runtime, every_tick, start| {
            samerun::unstable::replay(&harness, runtime, &case, every_tick, start).unwrap()
        };
        let mut measure = |what: &str, play: &mut dyn FnMut() -> u32| {
            group.bench_function(BenchmarkId::new(what, name), |bencher| {
                bencher.iter(|| assert_eq!(play(), FULL_RUN));
            });
        };
        measure("native-bare", &mut || run.play());
        measure("native-final", &mut || replay("native", false, Start::Warm));
        measure("native-final-fresh", &mut || replay("native", false, Start::Fresh));
        measure("wasm-bare", &mut || bare_wasm.call(&mut store, number).unwrap());
        measure("wasm-final", &mut || replay("wasm", false, Start::Fresh));
        context.with(|js| {
            let prepare: Function = js.globals().get("prepare").unwrap();
            for (what, stringifies) in [("quickjs-bare", false), ("quickjs-stringify", true)] {
                let text = serde_json::to_string(&run).unwrap();
                let play: Function = prepare.call((text, stringifies)).unwrap();
                measure(what, &mut || play.call(()).unwrap());
            }
        });
        measure("quickjs-every-tick", &mut || replay("quickjs", true, Start::Fresh));
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(15)
        .configure_from_args();
    overhead(&mut criterion);
    criterion.final_summary();
}
