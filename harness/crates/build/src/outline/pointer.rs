//! What a page's scripts do with the mouse or a finger.

use std::collections::HashMap;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use crate::lint::code::{LintedFile, argument, id};

const PRESSES: [&str; 6] =
    ["mousedown", "mouseup", "pointerdown", "pointerup", "touchstart", "touchend"];
const MOVES: [&str; 3] = ["mousemove", "pointermove", "touchmove"];
const COORDINATES: [&str; 4] = ["client", "offset", "page", "layer"];

#[derive(Debug, Default)]
pub struct Pointer {
    pub presses: bool,
    moves: bool,
    reads: [bool; 2],
    /// The width and the height that a script gives a canvas.
    pub canvas_size: [Option<u32>; 2],
    /// The selectors of the elements that listen for a click or a press.
    pub clicked: Vec<String>,
    /// The selector behind each variable that holds an element.
    elements: HashMap<String, String>,
}

impl Pointer {
    /// Whether the scripts follow the pointer's x, and its y.
    pub fn axes(&self) -> [bool; 2] {
        // A game engine reads the coordinates on the game's behalf.
        let is_unsaid = self.moves && self.reads == [false; 2];
        self.reads.map(|reads| is_unsaid || reads && (self.moves || self.presses))
    }

    pub(super) fn read(&mut self, code: &LintedFile<'_, '_>) {
        for node in code.nodes() {
            match code.kind(node) {
                AstKind::VariableDeclarator(it) => {
                    if let Some(selector) =
                        it.init.as_ref().and_then(|it| self.selector(code, id(it)))
                    {
                        self.elements.insert(code.text(it.id.node_id()).into(), selector);
                    }
                }
                AstKind::AssignmentExpression(it) => {
                    self.read_assignment(code, it.left.node_id(), id(&it.right))
                }
                AstKind::CallExpression(it) => {
                    let Some((target, Some(method))) = code.member(id(&it.callee)) else {
                        continue;
                    };
                    match argument(&it.arguments, 0).map(|first| code.kind(first)) {
                        Some(AstKind::StringLiteral(events)) if it.arguments.len() > 1 => {
                            events
                                .value
                                .split(' ')
                                .for_each(|event| self.listen(code, target, event));
                        }
                        // jQuery has a method for each event.
                        Some(_) => self.listen(code, target, method),
                        None => {}
                    }
                }
                AstKind::IdentifierName(it) => {
                    for (reads, axis) in self.reads.iter_mut().zip(['X', 'Y']) {
                        *reads |=
                            it.name.strip_suffix(axis).is_some_and(|it| COORDINATES.contains(&it));
                    }
                }
                _ => {}
            }
        }
    }

    fn read_assignment(&mut self, code: &LintedFile<'_, '_>, place: NodeId, value: NodeId) {
        if let Some(selector) = self.selector(code, value) {
            self.elements.insert(code.text(place).into(), selector);
        }
        let Some((target, Some(name))) = code.member(place) else { return };
        if let Some(event) = name.strip_prefix("on") {
            self.listen(code, target, event);
        } else if let Some(axis) = ["width", "height"].iter().position(|side| *side == name)
            && let AstKind::NumericLiteral(size) = code.kind(code.resolved(value))
            && is_canvas(code.text(target))
        {
            self.canvas_size[axis].get_or_insert(size.value as u32);
        }
    }

    fn listen(&mut self, code: &LintedFile<'_, '_>, target: NodeId, event: &str) {
        self.moves |= MOVES.contains(&event);
        self.presses |= PRESSES.contains(&event);
        if !["click", "mousedown", "pointerdown"].contains(&event) {
            return;
        }
        let text = code.text(target);
        match self.selector(code, target) {
            Some(selector) if !is_canvas(text) && !is_canvas(&selector) => {
                self.clicked.extend((!self.clicked.contains(&selector)).then_some(selector));
            }
            selector => {
                self.presses |= selector.is_some()
                    || is_canvas(text)
                    || ["window", "document", "document.body", "$(document)"].contains(&text);
            }
        }
    }

    fn selector(&self, code: &LintedFile<'_, '_>, element: NodeId) -> Option<String> {
        let AstKind::CallExpression(call) = code.kind(element) else {
            return self.elements.get(code.text(element)).cloned();
        };
        let AstKind::StringLiteral(text) = code.kind(argument(&call.arguments, 0)?) else {
            return None;
        };
        let callee = id(&call.callee);
        match code.member(callee).map_or(Some(code.text(callee)), |(_, method)| method)? {
            "getElementById" => Some(selector_of_id(&text.value)),
            "querySelector" | "$" | "jQuery" if !text.value.starts_with('<') => {
                Some(text.value.to_string())
            }
            _ => None,
        }
    }
}

pub fn selector_of_id(id: &str) -> String {
    let is_plain = id.starts_with(|c: char| c.is_ascii_alphabetic())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    match is_plain {
        true => format!("#{id}"),
        false => format!("[id=\"{}\"]", id.replace('\\', r"\\").replace('"', "\\\"")),
    }
}

fn is_canvas(text: &str) -> bool {
    text.to_ascii_lowercase().contains("canvas")
}
