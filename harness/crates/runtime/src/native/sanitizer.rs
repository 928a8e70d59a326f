//! Reads what AddressSanitizer or UBSan printed as it ended a game.

use std::path::Path;

use crate::build::Symbols;
use crate::event::{Cause, Class, Place};
use crate::project::Project;

const OPTIONS: &str =
    "symbolize=0:abort_on_error=1:print_summary=0:stack_trace_format='frame %o %m'";

/// The variables that make the sanitizers print what [`read`] reads.
pub fn environment() -> [(&'static str, String); 2] {
    let of_addresses = "detect_leaks=0:print_legend=0:malloc_context_size=16:allocator_may_return_null=1:quarantine_size_mb=32:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:detect_odr_violation=0";
    [
        ("ASAN_OPTIONS", format!("{OPTIONS}:{of_addresses}")),
        ("UBSAN_OPTIONS", format!("{OPTIONS}:print_stacktrace=1")),
    ]
}

/// The fault, and then where the memory was freed and allocated, as far as the report says.
pub fn read(project: &Project, library: &Path, printed: &str) -> Option<Vec<Cause>> {
    let start = ["ERROR: AddressSanitizer: ", "runtime error: "]
        .iter()
        .filter_map(|mark| Some(printed.find(mark)? + mark.len()))
        .min()?;
    let binary = std::fs::read(library).ok()?;
    let (symbols, mut lines) = (Symbols::new(project, &binary), printed[start..].lines());
    let own_place = |line: &str| -> Option<Place> {
        let (offset, module) = line.trim().strip_prefix("frame 0x")?.split_once(' ')?;
        let offset = u64::from_str_radix(offset, 16)
            .ok()
            .filter(|_| Path::new(module).file_name() == library.file_name())?;
        symbols.frames(offset).iter().find_map(|frame| frame.place.clone())
    };
    let cause = |message: String| Cause {
        class: Class::UndefinedBehaviour,
        message,
        confirmed: true,
        ..Cause::default()
    };
    let first = lines.next()?;
    // Addresses differ from run to run.
    let words =
        first.split(" on address").next()?.split(' ').filter(|word| !word.starts_with("0x"));
    let mut causes = vec![cause(words.collect::<Vec<_>>().join(" "))];
    for line in lines {
        let current = causes.last_mut()?;
        if let Some((access, _)) = line
            .split_once(" at 0x")
            .filter(|_| line.starts_with("READ") || line.starts_with("WRITE"))
        {
            current.message += &format!(", in a {}", access.to_lowercase());
        } else if line.starts_with("freed by") {
            causes.push(cause("the memory is freed".into()));
        } else if line.contains("allocated by") {
            causes.push(Cause { confirmed: false, ..cause("the memory is allocated".into()) });
        } else if let Some(Place { file, line }) =
            current.file.is_none().then(|| own_place(line)).flatten()
        {
            (current.file, current.line) = (Some(file), Some(line));
        }
    }
    Some(causes)
}
