//! Takes connections, and closes those on which nothing is being answered.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::server::REQUEST_TIME;
use crate::sys;

/// How long a client may take over a request's head, or leave a pause in its body.
pub const SILENCE: Duration = Duration::from_secs(10);
/// What is left of that, or of the time to read an answer, once the referee is stopping.
pub const LAST_CHANCE: Duration = Duration::from_secs(2);

/// Tells whether the referee was asked to stop. Every request has one among its extensions.
#[derive(Clone)]
pub struct Stopping(watch::Receiver<bool>);

impl Stopping {
    pub async fn begun(&mut self) {
        let _ = self.0.wait_for(|is_stopping| *is_stopping).await;
    }
}

/// Serves until Ctrl-C or SIGTERM, and then until the requests in flight are answered.
pub async fn listen(
    address: SocketAddr,
    router: Router,
    on_ready: impl FnOnce(SocketAddr),
) -> io::Result<()> {
    let (ask_to_stop, mut asked_to_stop) = tokio::sync::mpsc::unbounded_channel();
    sys::on_stop_request(move || ask_to_stop.send(()).unwrap_or_default())?;
    let listener = TcpListener::bind(address).await?;
    tracing::info!(address = %listener.local_addr()?, "listening");
    on_ready(listener.local_addr()?);
    let stop = watch::Sender::new(false);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => drop(tokio::spawn(serve(stream, peer, router.clone(), Stopping(stop.subscribe())))),
                // Most likely no descriptor is free, until a silent connection is closed.
                Err(_) => sleep(Duration::from_millis(50)).await,
            },
            _ = asked_to_stop.recv() => break,
        }
    }
    drop(listener);
    tracing::info!("stopping once the requests in flight are answered");
    stop.send_replace(true);
    tokio::select! {
        () = stop.closed() => Ok(()),
        _ = timeout(REQUEST_TIME, asked_to_stop.recv()) => Ok(()),
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, router: Router, mut stopping: Stopping) {
    let (is_answering, mut activity) = watch::channel(false);
    let (router, for_requests) = (TowerToHyperService::new(router), stopping.clone());
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(for_requests.clone());
        let (answer, is_answering) = (router.call(request), is_answering.clone());
        is_answering.send_replace(true);
        async move {
            let response = answer.await;
            is_answering.send_replace(false);
            response
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(SILENCE);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = &mut connection => return,
        // Nothing else ends a client that does not read its answer.
        () = at_rest_for(REQUEST_TIME, &mut activity) => return,
        () = stopping.begun() => connection.as_mut().graceful_shutdown(),
    }
    tokio::select! {
        _ = connection => {}
        () = at_rest_for(LAST_CHANCE, &mut activity) => {}
    }
}

/// Ends once no request has been in the referee's hands for this long.
async fn at_rest_for(time: Duration, is_answering: &mut watch::Receiver<bool>) {
    while is_answering.wait_for(|is_answering| !is_answering).await.is_ok() {
        if timeout(time, is_answering.changed()).await.is_err() {
            return;
        }
    }
}
