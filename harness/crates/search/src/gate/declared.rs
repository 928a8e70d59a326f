//! How today's declaration of a game differs from a released one.

use crate::case::{Case, Change, Field, Schema};
use crate::corpus::release;
use crate::project::Game;
use crate::state::Path;

/// The changes that make other cases valid, or give a case another meaning.
pub fn rule_changes(old: &Game, new: &Game) -> Vec<String> {
    let mut changes = Vec::new();
    let players = |game: &Game| {
        game.schema.players.map_or_else(|| "undeclared".into(), |players| players.to_string())
    };
    let settings = [
        ("ticks", old.schema.ticks.to_string(), new.schema.ticks.to_string()),
        ("tick_rate", old.tick_rate.to_string(), new.tick_rate.to_string()),
        ("players", players(old), players(new)),
    ];
    for (key, old, new) in settings.into_iter().filter(|(_, old, new)| old != new) {
        changes.push(format!("`{key}` was {old} and is {new}"));
    }
    for (what, old, new) in [
        ("setup", &old.schema.setup, &new.schema.setup),
        ("input", &old.schema.input, &new.schema.input),
    ] {
        // Every case spells out its setup, so only an input's default matters.
        let meaning = |field: &Field| match what {
            "input" => format!(
                "{} (default {}{})",
                field.domain,
                field.default,
                if field.pulse { ", pulse" } else { "" }
            ),
            _ => field.domain.to_string(),
        };
        for field in old {
            match named(new, &field.name).map(|(_, now)| meaning(now)) {
                None => changes.push(format!("{what} `{}` is gone", field.name)),
                Some(now) if now == meaning(field) => {}
                Some(now) => changes.push(format!(
                    "{what} `{}` was {} and is {now}",
                    field.name,
                    meaning(field)
                )),
            }
        }
        let added = new.iter().filter(|field| named(old, &field.name).is_none());
        changes.extend(added.map(|field| format!("{what} `{}` is new", field.name)));
    }
    changes
}

/// The keys that changed and are no rules of play. The release keeps its own values of them.
pub fn other_changes(old: &Game, new: &Game) -> Vec<&'static str> {
    let paths_differ = |key| {
        let [mut old, mut new] = [old, new].map(|game| release::declared_paths(game, key));
        old.sort();
        new.sort();
        old != new
    };
    let keys = [
        ("ignore", paths_differ("ignore")),
        ("unordered", paths_differ("unordered")),
        ("floats", old.rules.signed_zero != new.rules.signed_zero),
        ("compare", old.every_tick != new.every_tick),
        ("score", old.score != new.score),
        ("authority", old.authority != new.authority),
        ("limits", old.limits != new.limits),
    ];
    keys.into_iter().filter(|(_, changed)| *changed).map(|(key, _)| key).collect()
}

pub fn newly_ignored(old: &Game, new: &Game) -> Vec<Path> {
    let (before, mut paths) =
        (release::declared_paths(old, "ignore"), release::declared_paths(new, "ignore"));
    paths.retain(|path| !before.contains(path));
    paths
}

/// A case of an old schema as play under a new one: new fields rest, and lost ones are dropped.
/// It is `None` if it has a value that is no longer allowed.
pub fn translate(case: &Case, old: &Schema, new: &Schema) -> Option<Case> {
    let setup = new.setup.iter().map(|field| match named(&old.setup, &field.name) {
        Some((position, _)) => field.domain.read(&case.setup[position].to_json()).ok(),
        None => Some(field.default.clone()),
    });
    let mut translated =
        Case { setup: setup.collect::<Option<_>>()?, ticks: case.ticks, tape: Vec::new() };
    for change in &case.tape {
        let player = old.player(change.slot);
        let field =
            named(&new.input, &old.field(change.slot).name).filter(|_| player < new.player_count());
        if let Some((position, field)) = field {
            let value = field.domain.read(&change.value.to_json()).ok()?;
            translated.tape.push(Change {
                tick: change.tick,
                slot: new.slot(player, position),
                value,
            });
        }
    }
    if new.ticks < old.ticks {
        translated.ticks = case.ticks.min(new.ticks);
    }
    translated.tidy(new);
    Some(translated)
}

fn named<'a>(fields: &'a [Field], name: &str) -> Option<(usize, &'a Field)> {
    fields.iter().enumerate().find(|(_, field)| field.name == name)
}
