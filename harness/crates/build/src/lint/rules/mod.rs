//! The rules. Each file looks at every node for one family of hazards.

mod ambient;
mod comparator;
mod lost_bits;
mod maths;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::Span;
use serde::{Serialize, Serializer};

use super::code::LintedFile;

pub use ambient::TIMERS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    ApproximateMath,
    Random,
    Clock,
    LocalTime,
    Locale,
    Host,
    Comparator,
    LostBits,
    ModuleState,
}

impl Rule {
    pub const ALL: [Self; 9] = [
        Self::ApproximateMath,
        Self::Random,
        Self::Clock,
        Self::LocalTime,
        Self::Locale,
        Self::Host,
        Self::Comparator,
        Self::LostBits,
        Self::ModuleState,
    ];

    pub fn name(self) -> &'static str {
        self.texts()[0]
    }

    pub fn summary(self) -> &'static str {
        self.texts()[1]
    }

    pub fn help(self) -> &'static str {
        self.texts()[2]
    }

    fn texts(self) -> [&'static str; 3] {
        match self {
            Self::ApproximateMath => [
                "approximate-math",
                "Maths that engines may round differently",
                "use the portable maths module or a table; write a small power as `x * x`",
            ],
            Self::Random => [
                "random",
                "Randomness that does not come from the seed",
                "draw from a generator that is seeded in `init` and kept in the state",
            ],
            Self::Clock => [
                "clock",
                "A read of the real clock",
                "count ticks, and pass a date in through the setup",
            ],
            Self::LocalTime => [
                "local-time",
                "A date in the machine's time zone",
                "use `Date.UTC` and the `getUTC` and `setUTC` methods, and end a time with `Z`",
            ],
            Self::Locale => [
                "locale",
                "Text handled in the machine's locale",
                "compare with `<`, and format for people outside the simulation",
            ],
            Self::Host => [
                "host",
                "A timer, the garbage collector or the machine's environment",
                "let only the setup and the inputs reach the simulation",
            ],
            Self::Comparator => [
                "comparator",
                "A comparator that leaves the order to the engine's sort",
                "return a negative number, 0 or a positive one, as `a - b` does; to shuffle, use Fisher-Yates",
            ],
            Self::LostBits => [
                "lost-bits",
                "A multiply that can pass 2^53 before it is cut down",
                "use `Math.imul` for 32 bits, or BigInt for more",
            ],
            Self::ModuleState => [
                "module-state",
                "State that outlives a run and is not saved with it",
                "keep it in the object that `init` returns",
            ],
        }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A hazard, before it is known whether what it reaches is compared.
pub struct PossibleHazard {
    pub rule: Rule,
    pub span: Span,
    pub message: String,
    /// The expression that may differ.
    pub value: NodeId,
}

impl PossibleHazard {
    fn of_value(code: &LintedFile<'_, '_>, rule: Rule, node: NodeId, message: String) -> Self {
        Self { rule, span: code.span(node), message, value: node }
    }
}

/// `steadied` names the built-ins that samerun makes repeatable for this code.
pub fn possible_hazards(code: &LintedFile<'_, '_>, steadied: &[&str]) -> Vec<PossibleHazard> {
    let mut found = Vec::new();
    for node in code.nodes() {
        if let Some(name) = built_in_used(code, node).filter(|name| !steadied.contains(&&**name)) {
            found.extend(
                maths::function(code, node, &name).or_else(|| ambient::built_in(code, node, &name)),
            );
        }
        found.extend(maths::power(code, node));
        found.extend(comparator::sort(code, node));
    }
    found.extend(ambient::methods(code));
    found.extend(lost_bits::multiplies(code));
    found
}

/// The built-in that a node uses. An alias counts where it is used, or where it is exported.
fn built_in_used(code: &LintedFile<'_, '_>, node: NodeId) -> Option<String> {
    if let AstKind::BindingIdentifier(name) = code.kind(node) {
        return code
            .global_in(name.symbol_id())
            .filter(|_| code.is_declared_exported(name.symbol_id()));
    }
    let name = code.global(node)?;
    let is_only_named = match code.kind(code.user(node)) {
        AstKind::VariableDeclarator(it) => {
            it.id.get_symbol_ids().iter().all(|alias| !code.is_reassigned(*alias))
        }
        AstKind::TSTypeReference(_) | AstKind::TSTypeQuery(_) | AstKind::TSQualifiedName(_) => true,
        _ => code.is_assigned_to(node),
    };
    (!is_only_named).then_some(name)
}
