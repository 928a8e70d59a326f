//! The signing key, and the secrets of the game's backend and of the admin.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use crate::error::{Error, Result};
use crate::files;

const SHORTEST: usize = 16;

pub struct Secrets {
    pub signing: Secret,
    pub backend: Secret,
    pub admin: Secret,
}

pub struct Secret(Hmac<Sha256>);

/// Something that the referee signs and later takes back.
pub trait Signed: Serialize + DeserializeOwned {
    /// Starts the text and is signed with it, so that no kind or format passes for another.
    const LABEL: &str;
}

impl Secrets {
    /// Makes any that neither the environment nor the folder has.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            signing: Secret::open("SAMERUN_SIGNING_KEY", &folder.join("signing.key"))?,
            backend: Secret::open("SAMERUN_BACKEND_SECRET", &folder.join("backend.secret"))?,
            admin: Secret::open("SAMERUN_ADMIN_SECRET", &folder.join("admin.secret"))?,
        })
    }
}

impl Secret {
    fn open(variable: &str, path: &Path) -> Result<Self> {
        let (origin, text) = match std::env::var_os(variable) {
            Some(text) => (variable.into(), text.to_string_lossy().into_owned()),
            None => {
                if !path.exists() {
                    create(path, &hex::encode(random::<32>()?)).map_err(Error::file(path))?;
                }
                (path.to_string_lossy(), files::read_text(path, files::MIB)?)
            }
        };
        if text.trim().len() < SHORTEST {
            return Err(Error::Refused(format!(
                "{origin} must have at least {SHORTEST} characters"
            )));
        }
        Ok(Self::new(text.trim()))
    }

    fn new(text: &str) -> Self {
        Self(Hmac::new_from_slice(text.as_bytes()).expect("HMAC takes a key of any length"))
    }

    /// Compares in constant time.
    pub fn is(&self, guess: &str) -> bool {
        self.0.clone().verify(&Self::new(guess).0.finalize().into_bytes()).is_ok()
    }

    pub fn sign<T: Signed>(&self, claims: &T) -> String {
        let body = format!("{}.{}", T::LABEL, BASE64.encode(serde_json::json!(claims).to_string()));
        let signature = self.0.clone().chain_update(&body).finalize().into_bytes();
        format!("{body}.{}", BASE64.encode(signature))
    }

    pub fn check<T: Signed>(&self, text: &str) -> Option<T> {
        let (body, signature) = text.rsplit_once('.')?;
        self.0.clone().chain_update(body).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        let claims = body.strip_prefix(T::LABEL)?.strip_prefix('.')?;
        serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()
    }
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::Refused(format!("the system gives no random bytes: {error}")))?;
    Ok(bytes)
}

/// The file is whole or absent, readable by its owner alone, and never replaces another.
fn create(path: &Path, secret: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    writeln!(file, "{secret}")?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
