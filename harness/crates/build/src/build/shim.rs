//! Builds the shim in `c/`, which stands in for parts of the C library in a native worker.

use std::fs;
use std::path::PathBuf;

use super::c::Compiler;
use super::{keep_text, run_tool};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::{files, sys};

macro_rules! sources {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../c/", $name)))),+] };
}

const SOURCES: [(&str, &str); 7] =
    sources!["shim.h", "functions.h", "record.c", "maths.c", "heap.c", "ambient.c", "order.c"];

#[derive(Clone, Debug)]
pub struct Shim {
    pub library: PathBuf,
    /// A folder for `LOCPATH`, which has [`Shim::LOCALE`].
    pub locales: PathBuf,
}

impl Shim {
    /// Its numbers have a decimal comma. Few machines have such a locale installed.
    pub const LOCALE: &str = "de_DE";

    pub fn build(project: &Project) -> Result<Self> {
        if !sys::HAS_SHIM {
            return Err(Error::Build("this needs 64-bit Linux with glibc".into()));
        }
        let (compiler, folder) = (Compiler::native()?, project.cache_folder().join("shim"));
        let key = files::sha256(format!("{:?}", (&compiler.version, SOURCES)).as_bytes());
        let library = project.cache_folder().join(format!("builds/shim-{}.so", &key[..32]));
        files::cached(&library, || {
            for (name, text) in SOURCES {
                keep_text(project, &format!("shim/{name}"), text)?;
            }
            let output = tempfile::NamedTempFile::new_in(&folder).map_err(Error::file(&folder))?;
            let mut command = compiler.command();
            command.args([
                "-O0",
                "-std=gnu11",
                "-w",
                "-fno-builtin",
                "-ffp-contract=off",
                "-fno-omit-frame-pointer",
                "-U_FORTIFY_SOURCE",
                "-shared",
            ]);
            command.args(SOURCES.iter().map(|(name, _)| name).filter(|name| name.ends_with(".c")));
            command
                .args(["-Wl,--no-as-needed", "-lm", "-ldl", "-o"])
                .arg(output.path())
                .current_dir(&folder);
            run_tool(command, "cannot build the shim")?;
            fs::read(output.path()).map_err(Error::file(output.path()))
        })?;
        let locales = folder.join("locales");
        files::cached(&locales.join(Self::LOCALE).join("LC_NUMERIC"), || {
            Ok::<_, Error>(numeric_locale())
        })?;
        Ok(Self { library, locales })
    }
}

/// glibc's file for `LC_NUMERIC`: a mark, a count and offsets, and then the decimal point, the separator
/// of thousands, the grouping, the first two again as wide characters, and the character set.
fn numeric_locale() -> Vec<u8> {
    const MARK: u32 = 0x2003_1114;
    let (comma, point) = (u32::from(b',').to_ne_bytes(), u32::from(b'.').to_ne_bytes());
    let items: [&[u8]; 6] = [b",\0\0\0", b".\0\0\0", b"\x03\x03\0\0", &comma, &point, b"UTF-8\0"];
    let offsets = (0..6).map(|at| 32 + 4 * at);
    let header = [MARK, 6].into_iter().chain(offsets).flat_map(u32::to_ne_bytes);
    header.chain(items.concat()).collect()
}
