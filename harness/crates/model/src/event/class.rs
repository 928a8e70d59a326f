//! The classes of cause, which docs/causes.md describes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Kind;

/// What sort of thing a cause is. It is written in kebab case, such as `math-library`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Class {
    // Calls.
    MathLibrary,
    Comparator,
    Clock,
    Random,
    TimeZone,
    Locale,
    Screen,
    // Two implementations.
    LostBits,
    Overflow,
    Signedness,
    Rounding,
    Remainder,
    FloatWidth,
    PointerWidth,
    Text,
    Rule,
    LastWrite,
    StateShape,
    // Compiled code.
    FusedMultiplyAdd,
    SortTies,
    NanSign,
    CharSign,
    Heap,
    HashOrder,
    AddressOrder,
    DirectoryOrder,
    Threads,
    UndefinedBehaviour,
    Compiler,
    StandardLibrary,
    DebugBuild,
    FirstDifference,
    // Hidden state.
    SharedState,
    LostInSave,
    RenderEffect,
    LostInRecording,
    // Values.
    LastBit,
    Order,
    DrawsAhead,
    // Drift.
    ChangedCode,
    Declaration,
    ShapeChange,
    // Evidence.
    Reproduced,
    /// The line at which a game failed has the kind of its finding.
    #[serde(untagged)]
    Failure(Kind),
    /// From an outcome that another version of samerun stored.
    #[serde(untagged)]
    Other(String),
}

impl Default for Class {
    fn default() -> Self {
        Self::Other(String::new())
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_class_is_read_and_written_back() {
        for (text, class) in [
            ("time-zone", Class::TimeZone),
            ("crash", Class::Failure(Kind::Crash)),
            ("cosmic-ray", Class::Other("cosmic-ray".into())),
        ] {
            assert_eq!(serde_json::from_value::<Class>(text.into()).unwrap(), class);
            assert_eq!(serde_json::to_value(&class).unwrap(), text);
            assert_eq!(class.to_string(), text);
        }
    }
}
