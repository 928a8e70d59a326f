//! What differs from machine to machine and from run to run: randomness, clocks, zones, locales.

use std::collections::HashSet;

use oxc_ast::AstKind;
use oxc_ast::ast::Argument;
use oxc_semantic::NodeId;

use super::{PossibleHazard, Rule};
use crate::lint::code::{LintedFile, argument, id};

pub const TIMERS: [&str; 5] =
    ["setTimeout", "setInterval", "setImmediate", "requestAnimationFrame", "queueMicrotask"];
const DATE_PARTS: [&str; 7] = ["FullYear", "Year", "Month", "Date", "Day", "Hours", "Minutes"];
const LOCALE_METHODS: [&str; 6] = [
    "localeCompare",
    "toLocaleString",
    "toLocaleDateString",
    "toLocaleTimeString",
    "toLocaleLowerCase",
    "toLocaleUpperCase",
];

pub fn built_in(code: &LintedFile<'_, '_>, node: NodeId, name: &str) -> Option<PossibleHazard> {
    let call = code.call_of(node);
    let whole = call.map_or(node, |(call, _)| call);
    let value = |rule, what: &str| {
        Some(PossibleHazard::of_value(code, rule, whole, format!("`{name}` {what}")))
    };
    match name {
        "Math.random" | "crypto.randomUUID" | "crypto.getRandomValues" => {
            value(Rule::Random, "differs in every run")
        }
        "Date.now"
        | "performance.now"
        | "performance.timeOrigin"
        | "process.hrtime"
        | "process.uptime"
        | "Temporal.Now" => value(Rule::Clock, "reads the real clock"),
        "Date" | "Date.parse" => {
            let arguments = call?.1;
            let is_new = matches!(code.kind(whole), AstKind::NewExpression(_));
            if name == "Date" && (!is_new || arguments.is_empty()) {
                value(Rule::Clock, "reads the real clock")
            } else if is_local_date(code, arguments) {
                value(Rule::LocalTime, "reads this date in the machine's time zone")
            } else {
                None
            }
        }
        _ if name.strip_prefix("Intl.").is_some_and(|rest| !rest.contains('.')) => {
            value(Rule::Locale, "depends on the engine's locale data")
        }
        "navigator.language" | "navigator.languages" => {
            value(Rule::Locale, "is the player's locale")
        }
        _ if TIMERS.contains(&name) => {
            call.and_then(|_| value(Rule::Host, "runs code between ticks"))
        }
        "WeakRef" | "FinalizationRegistry" => {
            call.and_then(|_| value(Rule::Host, "shows when the garbage collector runs"))
        }
        "navigator.userAgent"
        | "navigator.hardwareConcurrency"
        | "process.platform"
        | "process.arch"
        | "process.pid"
        | "devicePixelRatio"
        | "innerWidth"
        | "innerHeight"
        | "localStorage" => value(Rule::Host, "differs from machine to machine"),
        _ => None,
    }
}

/// `new Date(y, m)` is local, and so is text but for a bare ISO date or one that names its zone.
fn is_local_date(code: &LintedFile<'_, '_>, arguments: &[Argument<'_>]) -> bool {
    let Some(first) = argument(arguments, 0).filter(|_| arguments.len() == 1) else {
        return !arguments.is_empty();
    };
    let ending = |node| match code.kind(code.resolved(node)) {
        AstKind::StringLiteral(text) => Some(text.value.as_str()),
        AstKind::TemplateLiteral(template) => Some(template.quasis.last()?.value.raw.as_str()),
        _ => None,
    };
    let text = match code.kind(code.resolved(first)) {
        AstKind::BinaryExpression(sum) => ending(id(&sum.right)),
        _ => ending(first),
    };
    text.is_some_and(|text| {
        let is_bare_date = text.chars().all(|c| c.is_ascii_digit() || c == '-');
        let has_offset = text.split_once(':').is_some_and(|(_, time)| time.contains(['+', '-']));
        !(is_bare_date || has_offset || ["Z", "UTC", "GMT"].iter().any(|zone| text.ends_with(zone)))
    })
}

/// Methods are known by name alone, so a name that the file defines itself is left alone.
pub fn methods(code: &LintedFile<'_, '_>) -> Vec<PossibleHazard> {
    let defined = code.nodes().filter_map(|node| match code.kind(node) {
        AstKind::MethodDefinition(it) => it.key.static_name(),
        AstKind::PropertyDefinition(it) => it.key.static_name(),
        AstKind::ObjectProperty(it) => it.key.static_name(),
        _ => None,
    });
    let defined: HashSet<_> = defined.collect();
    let possible = |node| {
        let (object, Some(method)) = code.member(node)? else { return None };
        let (call, _) = code.call_of(node)?;
        let is_date = matches!(code.kind(code.resolved(object)),
            AstKind::NewExpression(new) if code.global(id(&new.callee)).as_deref() == Some("Date"));
        let has_part =
            |prefix| method.strip_prefix(prefix).is_some_and(|part| DATE_PARTS.contains(&part));
        let is_local = has_part("get")
            || matches!(method, "getTimezoneOffset" | "toDateString" | "toTimeString")
            || is_date && method == "toString";
        let in_zone = || format!("`{method}` works in the machine's time zone");
        let possible = if defined.contains(method) && !is_date {
            return None;
        } else if LOCALE_METHODS.contains(&method) {
            let message =
                format!("`{method}` depends on the machine's locale and the engine's data");
            PossibleHazard::of_value(code, Rule::Locale, call, message)
        } else if is_local || has_part("set") {
            PossibleHazard::of_value(code, Rule::LocalTime, call, in_zone())
        } else {
            return None;
        };
        Some(PossibleHazard { span: code.property_span(node), ..possible })
    };
    code.nodes().filter_map(possible).collect()
}
