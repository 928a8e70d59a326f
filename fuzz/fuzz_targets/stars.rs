#![no_main]

samerun_fuzz::differential!("stars" => samerun_sim::stars::Stars);
