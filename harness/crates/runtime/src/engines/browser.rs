//! A headless browser as a worker. A server on loopback stands between its page and two pipes.

use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

use super::stage::MAIN;
use crate::host::Process;
use crate::sys;

/// What a browser needs for as long as it runs.
pub struct Bridge {
    server: Arc<Server>,
    profile: TempDir,
}

struct Site {
    /// Starts every path. No other page or program on the machine can guess it.
    prefix: String,
    folder: PathBuf,
    input: Mutex<BufReader<PipeReader>>,
    output: PipeWriter,
}

/// Starts a browser on a page that runs the worker in `folder`.
pub fn spawn(mut command: Command, folder: &Path) -> io::Result<(Process, Bridge)> {
    let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
    let server = Arc::new(Server::http("127.0.0.1:0").map_err(io::Error::other)?);
    let profile =
        tempfile::Builder::new().prefix("samerun-").tempdir_in(sys::folder_for_sockets())?;
    let site = Arc::new(Site {
        prefix: format!("/{}/", secret()),
        folder: folder.into(),
        input: Mutex::new(BufReader::new(its_input)),
        output: its_output,
    });
    if sys::is_root() {
        // Chromium refuses to start its sandbox as root.
        command.arg("--no-sandbox");
    }
    command.arg(format!("--user-data-dir={}", profile.path().display()));
    command.arg(format!("http://{}{}", server.server_addr(), site.prefix));
    // A killed browser leaves its own temporary files behind.
    command.env(sys::TEMP_VARIABLE, profile.path()).stdin(Stdio::null()).stdout(Stdio::null());
    let bridge = Bridge { server: server.clone(), profile };
    thread::Builder::new().spawn(move || {
        for request in server.incoming_requests() {
            // The wait for input must not hold up the output.
            let site = site.clone();
            let _ = thread::Builder::new().spawn(move || site.answer(request));
        }
    })?;
    Ok((Process::spawn_with(command, input, output)?, bridge))
}

fn secret() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{:016x}{:016x}", RandomState::new().hash_one(0), RandomState::new().hash_one(0))
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.server.unblock();
        // A browser's processes take a moment to die, and may write to the folder until then.
        for _ in 0..50 {
            if fs::remove_dir_all(self.profile.path()).is_ok() {
                break;
            }
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Site {
    fn answer(&self, mut request: Request) -> io::Result<()> {
        let Some(path) = request.url().strip_prefix(&self.prefix).map(String::from) else {
            return request.respond(Response::empty(404));
        };
        let (kind, body) = match path.as_str() {
            "" => ("text/html", format!("<!doctype html><script src={MAIN}></script>").into()),
            "input" => {
                let mut line = Vec::new();
                self.input
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .read_until(b'\n', &mut line)?;
                ("text/plain", line)
            }
            "output" => {
                io::copy(request.as_reader(), &mut &self.output)?;
                ("text/plain", Vec::new())
            }
            _ if path.starts_with('/') || path.contains("..") => {
                return request.respond(Response::empty(404));
            }
            _ => ("text/javascript", fs::read(self.folder.join(path))?),
        };
        let mut response = Response::from_data(body).with_chunked_threshold(usize::MAX);
        for header in [&format!("Content-Type: {kind}; charset=utf-8"), "Cache-Control: no-store"] {
            response.add_header(header.parse::<Header>().map_err(|()| io::ErrorKind::InvalidData)?);
        }
        request.respond(response)
    }
}
