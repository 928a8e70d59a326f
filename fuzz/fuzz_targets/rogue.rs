#![no_main]

samerun_fuzz::differential!("rogue" => samerun_sim::rogue::Rogue);
