//! The integration tests, in one binary so that they compile and link once.

mod adopt;
mod causes;
mod commands;
mod common;
mod compiled;
mod conditions;
mod docs;
mod engines;
mod equality;
mod evidence;
mod exploring;
mod formats;
mod gate;
mod init;
mod input;
mod languages;
mod layers;
mod library;
mod limits;
mod lint;
mod mistakes;
mod output;
mod pace;
mod pages;
mod portability;
mod reach;
mod reports;
mod runtimes;
mod schemas;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod triage;
mod verdicts;
mod verify;
mod warm_native;
