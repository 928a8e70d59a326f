#![no_main]

samerun_fuzz::differential!("arena" => samerun_sim::arena::Arena);
