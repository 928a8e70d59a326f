#![no_main]

samerun_fuzz::differential!("snake" => samerun_sim::snake::Snake);
