//! Another way to build a game's sources, for a condition or to explain a finding.

/// The default is the plain native build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Continues "building FILE for PLATFORM".
    pub purpose: &'static str,
    pub is_wasm: bool,
    pub detail: Detail,
    pub compiler: CompilerChoice,
    /// C flags that the project's own override.
    pub weak_flags: Vec<&'static str>,
    /// C flags that override the project's.
    pub flags: Vec<&'static str>,
    /// Keys of cargo's profile, for the packages that are the user's own.
    pub profile: Vec<&'static str>,
    /// For the game's crate alone.
    pub rustc_flags: Vec<&'static str>,
    pub hooks: Hooks,
}

/// How much a build tells of itself. One that tells more gives no verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    None,
    /// Unoptimized, with DWARF.
    Lines,
    /// The same, with a call at each block, comparison and store.
    Steps,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CompilerChoice {
    #[default]
    Usual,
    /// Clang if the usual one is GCC, and else GCC.
    Other,
    Clang,
    /// One whose sanitizers can be loaded into a worker.
    Sanitizing,
}

/// Where a build asks the shim, or the host, what to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Hooks {
    #[default]
    None,
    /// Before C++'s unstable sorts.
    Sorts,
    /// Where clang may fuse a multiplication and an addition.
    Fused,
    /// Where wasm makes a NaN, or takes the least or greatest of two zeros.
    Signs,
}

impl Variant {
    /// Whether the build calls functions that only the shim has.
    pub fn needs_shim(&self) -> bool {
        !self.is_wasm && (self.detail == Detail::Steps || self.hooks != Hooks::None)
    }

    /// The same build, telling at least so much.
    pub fn telling(&self, detail: Detail) -> Self {
        Self { detail: detail.max(self.detail), ..self.clone() }
    }

    pub fn wasm() -> Self {
        Self { is_wasm: true, ..Self::default() }
    }

    pub(super) fn words(&self) -> String {
        let detail = match self.detail {
            Detail::None => "",
            Detail::Lines => " with its lines",
            Detail::Steps => " to be traced",
        };
        if self.purpose.is_empty() { detail.into() } else { format!(" {}", self.purpose) }
    }
}

/// The names in `c/functions.h`, for doubles and for floats.
pub fn approximate_functions() -> Vec<String> {
    let listed = include_str!("../../c/functions.h").split("ARY(").skip(1);
    let names = listed.filter_map(|rest| Some(rest.split_once(')')?.0));
    names.flat_map(|name| [name.into(), format!("{name}f")]).collect()
}
