//! Only `sys` knows which operating system this is, so that a port adds files there alone.

use std::fs;

use crate::common::repository;
use crate::layers::sources;

const SIGNS: [&str; 10] = [
    "libc::",
    "nix::",
    "std::os::",
    "/proc",
    "\"/dev/",
    "target_os",
    "(unix)",
    "(windows)",
    "windows_sys",
    "consts::FAMILY",
];

#[test]
fn only_sys_names_an_operating_system() {
    let files = ["src", "crates"].map(|name| sources(&repository().join("harness").join(name)));
    let sys = repository().join("harness/crates/model/src/sys");
    let (inside, outside): (Vec<_>, Vec<_>) = (files.concat().into_iter())
        .filter(|file| {
            let code = fs::read_to_string(file).unwrap();
            SIGNS.iter().any(|sign| code.contains(sign))
        })
        .partition(|file| file.starts_with(&sys));
    assert!(!inside.is_empty() && outside.is_empty(), "{outside:#?}");
}
