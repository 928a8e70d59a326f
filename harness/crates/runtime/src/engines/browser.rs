//! A headless browser as a worker. A server on loopback stands between its page and two pipes.

use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use socket2::SockRef;
use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

use super::stage::MAIN;
use crate::host::Process;
use crate::sys;

const SCREENSHOT: &str = "screenshot.png";
/// A game's frame loads nothing by itself: its assets come as data, and its code through the worker.
const FRAME_POLICY: &str = "Content-Security-Policy: default-src data:; connect-src 'self'; frame-src 'self'; \
img-src 'self' data:; script-src 'self' 'unsafe-eval'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'";

/// Firefox takes no flags for these. With no name looked up, only the page on loopback is reached.
const FIREFOX_PREFERENCES: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.process.enabled", false);
user_pref("app.update.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.sessionstore.resume_from_crash", false);
user_pref("extensions.enabledScopes", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("dom.max_script_run_time", 0);
user_pref("dom.navigation.navigationRateLimit.count", 0);
user_pref("dom.ipc.processHangMonitor", false);
user_pref("fission.autostart", false);
user_pref("intl.accept_languages", "en-US");
"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Browser {
    Chromium,
    Firefox,
}

/// Where in the browser a game runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Worker,
    /// A frame, which has a document.
    Frame,
    /// The same, in a window of this size, which is photographed once the game has stopped.
    Screenshot([u32; 2]),
}

/// What a browser needs for as long as it runs.
pub struct Bridge {
    server: Arc<Server>,
    site: Arc<Site>,
    profile: TempDir,
}

struct Site {
    /// Starts every path. No other page or program on the machine can guess it.
    prefix: String,
    folder: PathBuf,
    context: Context,
    input: Mutex<BufReader<PipeReader>>,
    output: PipeWriter,
    /// A browser takes its screenshot when the page has loaded, so one picture is held back until then.
    may_load: (Mutex<bool>, Condvar),
}

/// Starts a browser on a page that runs the worker in `folder`.
pub fn spawn(
    browser: Browser,
    mut command: Command,
    folder: &Path,
    context: Context,
) -> io::Result<(Process, Bridge)> {
    let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    // Connections inherit this. Without it, an answer's body waits 40 ms for its head to be acknowledged.
    SockRef::from(&listener).set_tcp_nodelay(true)?;
    let server = Arc::new(Server::from_listener(listener, None).map_err(io::Error::other)?);
    let profile =
        tempfile::Builder::new().prefix("samerun-").tempdir_in(sys::folder_for_sockets())?;
    let site = Arc::new(Site {
        prefix: format!("/{}/", secret()),
        folder: folder.into(),
        context,
        input: Mutex::new(BufReader::new(its_input)),
        output: its_output,
        may_load: Default::default(),
    });
    match browser {
        Browser::Chromium => {
            // Chromium refuses to start its sandbox as root.
            command.args(sys::is_root().then_some("--no-sandbox"));
            command.arg(format!("--user-data-dir={}", profile.path().display()));
        }
        Browser::Firefox => {
            fs::write(profile.path().join("user.js"), FIREFOX_PREFERENCES)?;
            command.arg("--profile").arg(profile.path()).env("HOME", profile.path());
            command.args(sys::BROWSERS_DETACH.then_some("--wait-for-browser"));
            command.env("MOZ_CRASHREPORTER_DISABLE", "1");
        }
    }
    if let Context::Screenshot([width, height]) = context {
        command.arg(format!("--window-size={width},{height}"));
        command.arg(format!("--screenshot={}", profile.path().join(SCREENSHOT).display()));
    }
    command.arg(format!("http://{}{}", server.server_addr(), site.prefix));
    // A killed browser leaves its own temporary files behind.
    command.env(sys::TEMP_VARIABLE, profile.path()).stdin(Stdio::null()).stdout(Stdio::null());
    let bridge = Bridge { server: server.clone(), site: site.clone(), profile };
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

impl Bridge {
    /// Lets the browser take its screenshot and end.
    pub fn finish_loading(&self) {
        let (may_load, changed) = &self.site.may_load;
        *may_load.lock().unwrap_or_else(PoisonError::into_inner) = true;
        changed.notify_all();
    }

    pub fn screenshot(&self) -> io::Result<Vec<u8>> {
        fs::read(self.profile.path().join(SCREENSHOT))
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.finish_loading();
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
            "" if self.context != Context::Worker => {
                let is_held = matches!(self.context, Context::Screenshot(_));
                let (mark, held) =
                    if is_held { ("data-photographed", "<img src=held hidden>") } else { ("", "") };
                let page = format!(
                    "<!doctype html><body style='margin:0;overflow:hidden'>\
                     <iframe src=frame {mark} scrolling=no style='border:0;display:block'></iframe>{held}"
                );
                ("text/html", page.into())
            }
            "" | "frame" => {
                ("text/html", format!("<!doctype html><script src={MAIN}></script>").into())
            }
            "held" => {
                let (may_load, changed) = &self.may_load;
                let may_load = may_load.lock().unwrap_or_else(PoisonError::into_inner);
                drop(changed.wait_while(may_load, |may_load| !*may_load));
                ("text/plain", Vec::new())
            }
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
            _ if path.starts_with('/') || path.contains(['\\', ':']) || path.contains("..") => {
                return request.respond(Response::empty(404));
            }
            _ => ("text/javascript", fs::read(self.folder.join(path))?),
        };
        let mut response = Response::from_data(body).with_chunked_threshold(usize::MAX);
        let headers = [&format!("Content-Type: {kind}; charset=utf-8"), "Cache-Control: no-store"];
        let policy = (self.context != Context::Worker).then_some(FRAME_POLICY);
        for header in headers.into_iter().chain(policy) {
            response.add_header(header.parse::<Header>().map_err(|()| io::ErrorKind::InvalidData)?);
        }
        request.respond(response)
    }
}
