#![no_main]

samerun_fuzz::differential!("blocks" => samerun_sim::blocks::Blocks);
