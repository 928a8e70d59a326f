//! Starting the referee, the layers around its routes, and stopping it.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{io, thread};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::api_error::ApiError;
use super::connections::listen;
use super::leaderboard::Leaderboard;
use super::limiter::Limiter;
use super::pool::Pool;
use super::secrets::Secrets;
use super::store::Store;
use super::{Options, Referee, routes};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::parallel::STACK_BYTES;
use crate::project::Project;
use crate::verify::Verifier;
use crate::{files, sys};

/// How long a request may take, its body included, and so how long a shutdown may.
pub const REQUEST_TIME: Duration = Duration::from_secs(30);

/// Serves until Ctrl-C or SIGTERM. `on_ready` is given the address once requests are taken.
pub fn run(
    project: Project,
    peers: Vec<String>,
    options: Options,
    on_ready: impl FnOnce(SocketAddr),
) -> Result<()> {
    let _ = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(io::stderr)
        .try_init();
    let cors = cors(&options.allowed_origins)?;
    let verifier = Verifier::with(project, peers, |event| match event {
        Event::Working(what) => tracing::info!("{what}"),
        Event::Warning(text) => tracing::warn!("{text}"),
        _ => {}
    })?;
    let boards = prepare_boards(&verifier, &options.games)?;
    make_private_folder(&options.data)?;
    let (desync_stored, desyncs) = mpsc::sync_channel(1);
    let referee = Arc::new(Referee {
        verifier,
        boards,
        store: Store::open(&options.data.join("referee.sqlite"))?,
        secrets: Secrets::open(&options.data)?,
        clock: options.clock,
        trusted_proxies: options.trusted_proxies.iter().map(|proxy| proxy.to_canonical()).collect(),
        writes: Limiter::default(),
        bursts: Limiter::default(),
        desync_stored,
    });
    referee.clock.now()?;
    let serve = || {
        start_minimizer(referee.clone(), desyncs)?;
        let pool = Arc::new(Pool::new(options.jobs, options.queue));
        let router = router((referee.clone(), pool), cors);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads(8)
            .enable_all()
            .build()?;
        runtime.block_on(listen(options.listen, router, on_ready))
    };
    serve()
        .map_err(|error| Error::Refused(format!("cannot serve on {}: {error}", options.listen)))?;
    referee.store.checkpoint().map_err(|error| Error::Storage(error.to_string()))?;
    tracing::info!("stopped");
    Ok(())
}

/// Starts every runtime that a verdict may need, so that a broken one stops the start and no player.
fn prepare_boards(verifier: &Verifier, names: &[String]) -> Result<Vec<Leaderboard>> {
    let mut all = Vec::new();
    for game in verifier.project.select(names)? {
        let boards = Leaderboard::all_of(game, verifier.released(game))?;
        for &number in boards.iter().flat_map(|board| &board.versions) {
            verifier.prepare(game, number).map_err(|error| match number == game.version {
                true => error,
                false => Error::Refused(format!("{error}; to take no runs of version {number}, leave it out of `accepted_versions` under `[game.{}.referee]`, as with `accepted_versions = []`", game.name)),
            })?;
        }
        let warn = |text: &str| tracing::warn!(game = game.name, "{text}");
        if !verifier.released(game).contains(&game.version) {
            warn("this version is not released, so today's builds judge it; run `samerun release`");
        }
        if game.score.is_none() {
            warn("no `score` is declared, so the state's field `score` is read");
        }
        let longest = f64::from(game.schema.ticks) / game.tick_rate;
        if boards.iter().any(|board| board.settings.token_lifetime.as_secs_f64() < longest) {
            warn("the longest run outlasts its token; raise `token_lifetime`");
        }
        all.extend(boards);
    }
    Ok(all)
}

/// A new folder is its owner's alone, and hides itself from Git.
fn make_private_folder(folder: &Path) -> Result<()> {
    if !folder.exists() {
        sys::create_private_folder(folder).map_err(Error::file(folder))?;
        files::write_atomic(&folder.join(".gitignore"), b"*\n")?;
    }
    Ok(())
}

/// Minimizing takes seconds, so no request waits for it. What a stop cuts short is done at the next start.
fn start_minimizer(referee: Arc<Referee>, wakeups: Receiver<()>) -> io::Result<()> {
    let work = move || {
        let mut done = 0;
        for () in [()].into_iter().chain(wakeups) {
            match referee.keep_desyncs(done) {
                Ok(last) => done = last,
                Err(error) => tracing::error!(cause = error.to_string(), "desyncs cannot be read"),
            }
        }
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(drop)
}

fn cors(origins: &[String]) -> Result<CorsLayer> {
    let origin = |text: &String| {
        let uri = text.parse::<Uri>().ok();
        let bare = uri.and_then(|uri| Some(format!("{}://{}", uri.scheme()?, uri.authority()?)));
        let value = bare.filter(|bare| bare.eq_ignore_ascii_case(text.trim_end_matches('/')));
        value
            .and_then(|bare| HeaderValue::try_from(as_browsers_send(&bare.to_lowercase())).ok())
            .ok_or_else(|| {
                Error::Refused(format!(
                    "--allow-origin takes `*` or the like of https://example.com, not `{text}`"
                ))
            })
    };
    let allowed = match origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(origins.iter().map(origin).collect::<Result<Vec<_>>>()?),
    };
    Ok(CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(3600)))
}

/// An origin without its scheme's default port.
fn as_browsers_send(origin: &str) -> &str {
    let default_port = if origin.starts_with("https:") { ":443" } else { ":80" };
    origin.strip_suffix(default_port).unwrap_or(origin)
}

fn router(shared: routes::Shared, cors: CorsLayer) -> Router {
    let wrong_method = async || {
        ApiError::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "bad_request",
            "this route takes another method",
        )
    };
    routes::table()
        .into_iter()
        .fold(Router::new(), |router, (_, path, route)| router.route(path, route))
        .fallback(async || ApiError::not_found("there is no such route; see /openapi.json"))
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(shared.0.clone(), oversee))
        .layer(cors)
        .with_state(shared)
}

/// Limits a request's time, and logs it. The query is left out, and so is every credential.
async fn oversee(State(referee): State<Arc<Referee>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let (head, body) = request.into_parts();
    let (address, method, uri) = (referee.address(&head), head.method.clone(), head.uri.clone());
    let answered =
        tokio::time::timeout(REQUEST_TIME, next.run(Request::from_parts(head, body))).await;
    let mut response = answered.unwrap_or_else(|_| {
        ApiError::busy("the request took too long; send it again").into_response()
    });
    response.headers_mut().extend([
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
    ]);
    tracing::info!(
        %address,
        %method,
        path = %uri.path().as_bytes()[..uri.path().len().min(200)].escape_ascii(),
        status = response.status().as_u16(),
        error = response.extensions().get::<ApiError>().map(|refusal| refusal.code.as_str()),
        micros = started.elapsed().as_micros() as u64,
        "request"
    );
    response
}
