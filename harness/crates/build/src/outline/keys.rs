//! The keys that a page's scripts look for.

use std::collections::{HashMap, HashSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, PropertyKey};
use oxc_semantic::NodeId;

use crate::lint::code::{LintedFile, MOST_HOPS, argument, id};

/// The properties of an event that say which key it is.
const KEY_PROPERTIES: [&str; 5] = ["key", "code", "keyCode", "which", "charCode"];
const KEY_TABLES: [&str; 6] = ["KEY", "KEYS", "KEY_CODES", "Key", "Keys", "KeyCode"];
/// Each key's `code`, its `keyCode`, and its other names.
const NAMED_KEYS: [(&str, u32, &[&str]); 11] = [
    ("ArrowLeft", 37, &["left", "left_arrow"]),
    ("ArrowRight", 39, &["right", "right_arrow"]),
    ("ArrowUp", 38, &["up", "up_arrow"]),
    ("ArrowDown", 40, &["down", "down_arrow"]),
    ("Space", 32, &[" ", "spacebar"]),
    ("Enter", 13, &["return"]),
    ("Escape", 27, &["esc"]),
    ("ShiftLeft", 16, &["shift"]),
    ("ControlLeft", 17, &["control", "ctrl"]),
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
];

/// Something that may stand for a key.
#[derive(Clone, Debug)]
enum Mention {
    Text(String),
    Number(f64),
    /// A constant, such as the `LEFT` of `KEY.LEFT`, which another script may define.
    Constant(String),
}

#[derive(Debug, Default)]
pub struct Keys {
    compared: Vec<Mention>,
    constants: HashMap<String, Mention>,
    /// The names of the objects and sets that an event's key is looked up in or stored in.
    tables: HashSet<String>,
    /// For any name, the keys that are looked up in it or that its literal has.
    entries: Vec<(String, Mention)>,
}

impl Keys {
    pub fn read(&mut self, code: &LintedFile<'_, '_>) {
        let is_key = |node| is_key(code, node, MOST_HOPS / 2);
        let mention = |node| mention(code, node);
        for node in code.nodes() {
            match code.kind(node) {
                AstKind::BinaryExpression(it) => {
                    let (left, right) = (id(&it.left), id(&it.right));
                    if it.operator.is_in() {
                        self.look_up(code, right, left);
                    } else if it.operator.is_equality() {
                        self.compared.extend(mention(right).filter(|_| is_key(left)));
                        self.compared.extend(mention(left).filter(|_| is_key(right)));
                    }
                }
                AstKind::SwitchStatement(it) if is_key(id(&it.discriminant)) => {
                    let tests = it.cases.iter().filter_map(|case| case.test.as_ref());
                    self.compared.extend(tests.filter_map(|test| mention(id(test))));
                }
                AstKind::ComputedMemberExpression(it) => {
                    self.look_up(code, id(&it.object), id(&it.expression));
                }
                AstKind::StaticMemberExpression(it) => {
                    let (table, key) = (last_name(code, id(&it.object)), it.property.name.as_str());
                    // A game engine's own list of keys.
                    if table.is_some_and(|table| table == "KeyCodes") {
                        self.compared.push(Mention::Text(key.into()));
                    }
                    // The page's own list, as in `Game.KEY.LEFT`, however the event gets there.
                    if table.is_some_and(|table| KEY_TABLES.contains(&table)) {
                        self.compared.push(Mention::Constant(key.into()));
                    }
                    self.entries
                        .extend(table.map(|table| (table.into(), Mention::Text(key.into()))));
                }
                AstKind::CallExpression(it) => {
                    self.read_call(code, id(&it.callee), argument(&it.arguments, 0))
                }
                AstKind::VariableDeclarator(it) => {
                    let name = it.id.get_binding_identifier().map(|name| name.name.as_str());
                    self.define(code, name, it.init.as_ref().map(id));
                }
                AstKind::AssignmentExpression(it) => {
                    self.define(code, last_name(code, it.left.node_id()), Some(id(&it.right)));
                }
                AstKind::ObjectProperty(it) => {
                    let name = it.key.static_name();
                    self.define(code, name.as_deref(), Some(id(&it.value)));
                    if name.is_some_and(|name| name == "keys") {
                        self.compared.extend(
                            mention(id(&it.value)).filter(|it| matches!(it, Mention::Text(_))),
                        );
                    }
                }
                // These mean a key wherever they stand.
                AstKind::StringLiteral(it) => {
                    let text = it.value.as_str();
                    let is_code =
                        text.len() > 3 && code_of_text(text).is_some_and(|code| code == text);
                    let key = if is_code { Some(text) } else { text.strip_prefix("keydown-") };
                    self.compared.extend(key.map(|key| Mention::Text(key.into())));
                }
                _ => {}
            }
        }
    }

    fn read_call(&mut self, code: &LintedFile<'_, '_>, callee: NodeId, first: Option<NodeId>) {
        let name = last_name(code, callee).unwrap_or_default();
        match (code.member(callee), first) {
            _ if name == "createCursorKeys" => {
                self.compared.extend(NAMED_KEYS[..4].iter().map(|key| Mention::Text(key.0.into())));
            }
            (Some((table, Some("has" | "add" | "get" | "set" | "includes"))), Some(key)) => {
                self.look_up(code, table, key);
            }
            // As in `isKeyDown("a")`.
            (_, Some(key)) if name.contains("Key") || name.starts_with("key") && name != "keys" => {
                self.compared.extend(mention(code, key));
            }
            _ => {}
        }
    }

    fn look_up(&mut self, code: &LintedFile<'_, '_>, table: NodeId, key: NodeId) {
        let is_key = is_key(code, key, MOST_HOPS / 2);
        match last_name(code, table) {
            Some(name) if is_key => drop(self.tables.insert(name.into())),
            Some(name) => self.entries.extend(mention(code, key).map(|key| (name.into(), key))),
            None if is_key => self.compared.extend(listed(code, table)),
            None => {}
        }
    }

    fn define(&mut self, code: &LintedFile<'_, '_>, name: Option<&str>, value: Option<NodeId>) {
        let Some((name, value)) = name.zip(value) else { return };
        self.entries.extend(listed(code, value).into_iter().map(|key| (name.into(), key)));
        // `LEFT` is often both a direction and a key, and only one of them is a key's number.
        if let Some(value) = mention(code, value).filter(|value| code_of(value).is_some()) {
            self.constants.entry(name.into()).or_insert(value);
        }
    }

    pub fn codes(&self) -> Vec<String> {
        let in_tables = self.entries.iter().filter(|(table, _)| self.tables.contains(table));
        let mentions = self.compared.iter().chain(in_tables.map(|(_, key)| key));
        let mut codes: Vec<String> = Vec::new();
        for mention in mentions {
            let code = match mention {
                Mention::Constant(name) => match self.constants.get(name) {
                    Some(value) => code_of(value),
                    None => code_of_text(name).filter(|_| *name == name.to_uppercase()),
                },
                literal => code_of(literal),
            };
            codes.extend(code.filter(|code| !codes.contains(code)));
        }
        codes
    }
}

/// The `b` of `a.b`, or a variable's name.
fn last_name<'a>(code: &LintedFile<'_, 'a>, node: NodeId) -> Option<&'a str> {
    match code.kind(node) {
        AstKind::IdentifierReference(it) => Some(it.name.as_str()),
        _ => code.member(node)?.1,
    }
}

fn mention(code: &LintedFile<'_, '_>, node: NodeId) -> Option<Mention> {
    match code.kind(code.resolved(node)) {
        AstKind::StringLiteral(it) => Some(Mention::Text(it.value.to_string())),
        AstKind::NumericLiteral(it) => Some(Mention::Number(it.value)),
        _ => Some(Mention::Constant(last_name(code, node)?.into())),
    }
}

/// The items of an array literal, or the keys of an object literal.
fn listed(code: &LintedFile<'_, '_>, node: NodeId) -> Vec<Mention> {
    match code.kind(node) {
        AstKind::ArrayExpression(it) => {
            it.elements.iter().filter_map(|item| mention(code, id(item.as_expression()?))).collect()
        }
        AstKind::ObjectExpression(it) => {
            let key = |key: &PropertyKey<'_>| match key.as_expression() {
                Some(key) => mention(code, id(key)),
                None => Some(Mention::Text(key.static_name()?.into())),
            };
            it.properties.iter().filter_map(|it| key(&it.as_property()?.key)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether an expression is the key of an event.
fn is_key(code: &LintedFile<'_, '_>, node: NodeId, hops: usize) -> bool {
    let Some(hops) = hops.checked_sub(1) else { return false };
    let is_key = |expression| is_key(code, id(expression), hops);
    match code.kind(node) {
        AstKind::StaticMemberExpression(it) => KEY_PROPERTIES.contains(&it.property.name.as_str()),
        AstKind::LogicalExpression(it) => is_key(&it.left) || is_key(&it.right),
        AstKind::ConditionalExpression(it) => is_key(&it.consequent),
        AstKind::CallExpression(it) => match code.member(id(&it.callee)) {
            Some((key, Some("toLowerCase" | "toUpperCase"))) => self::is_key(code, key, hops),
            _ => false,
        },
        AstKind::IdentifierReference(it) => {
            let Some(symbol) = code.symbol(node) else { return false };
            let is_unpacked = match code.kind(code.declaration(symbol)) {
                AstKind::VariableDeclarator(it) => {
                    matches!(it.id, BindingPattern::ObjectPattern(_))
                }
                AstKind::FormalParameter(it) => {
                    matches!(it.pattern, BindingPattern::ObjectPattern(_))
                }
                _ => false,
            };
            it.name == "keyCode"
                || is_unpacked && KEY_PROPERTIES.contains(&it.name.as_str())
                || code.initial_value(symbol).is_some_and(|value| self::is_key(code, value, hops))
        }
        _ => false,
    }
}

fn code_of(mention: &Mention) -> Option<String> {
    match mention {
        Mention::Text(text) => code_of_text(text),
        Mention::Number(number) => {
            match NAMED_KEYS.iter().find(|key| f64::from(key.1) == *number) {
                Some(key) => Some(key.0.into()),
                None => {
                    code_of_character(char::from_u32(*number as u32).filter(|c| !c.is_lowercase())?)
                }
            }
        }
        Mention::Constant(_) => None,
    }
}

fn code_of_text(text: &str) -> Option<String> {
    let lower = text.to_lowercase();
    let named =
        NAMED_KEYS.iter().find(|key| key.0.to_lowercase() == lower || key.2.contains(&&*lower));
    let single = text.strip_prefix("Key").or(text.strip_prefix("Digit")).unwrap_or(text);
    named.map(|key| key.0.into()).or_else(|| code_of_character(single.parse().ok()?))
}

fn code_of_character(character: char) -> Option<String> {
    match character {
        '0'..='9' => Some(format!("Digit{character}")),
        'a'..='z' | 'A'..='Z' => Some(format!("Key{}", character.to_ascii_uppercase())),
        _ => None,
    }
}
