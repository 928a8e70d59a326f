//! Who is asking, and from where.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Referee;
use super::api_error::{ApiError, ApiResult};
use super::names::is_unseen;
use super::secrets::{Secret, Signed};

const PASS_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const LONGEST_PLAYER_ID: usize = 200;

/// The backend's word that the bearer is this player.
#[derive(Serialize, Deserialize)]
struct Pass {
    player: String,
    expires: i64,
}

impl Signed for Pass {
    const LABEL: &str = "pass1";
}

pub struct Caller {
    pub player: String,
    /// Whether the game's backend is speaking for the player.
    pub is_backend: bool,
}

impl Referee {
    pub fn issue_pass(&self, player: &str, now: Timestamp) -> ApiResult<Json> {
        let expires = now + PASS_LIFETIME;
        let pass = Pass { player: checked_id(player)?, expires: expires.as_millisecond() };
        Ok(json!({ "pass": self.secrets.signing.sign(&pass), "expires_at": expires.to_string() }))
    }

    /// The bearer of a pass, or the player whom the backend names.
    pub fn caller(
        &self,
        request: &Parts,
        named: Option<&str>,
        now: Timestamp,
    ) -> ApiResult<Caller> {
        let bearer = bearer(request)?;
        if self.secrets.backend.is(bearer) {
            let player =
                named.ok_or_else(|| ApiError::bad_request("name a player with ?player=ID"))?;
            return Ok(Caller { player: checked_id(player)?, is_backend: true });
        }
        let pass: Option<Pass> = self.secrets.signing.check(bearer);
        let pass = pass.filter(|pass| now.as_millisecond() <= pass.expires);
        let pass =
            pass.ok_or_else(|| ApiError::unauthorized("the pass is not valid, or has expired"))?;
        if named.is_some_and(|named| named != pass.player) {
            return Err(ApiError::forbidden("backend_only", "only the backend speaks for others"));
        }
        Ok(Caller { player: pass.player, is_backend: false })
    }

    /// Counts a write against the address that it came from.
    pub fn count_write(&self, request: &Parts, per_minute: u32, now: Timestamp) -> ApiResult<()> {
        let address = self.address(request);
        // One subscriber has a whole /64.
        let subscriber = match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        self.writes.admit(subscriber, per_minute, Duration::from_secs(60), now).map_err(|wait| {
            ApiError::too_many("rate_limited", "too many writes from this address", wait)
        })
    }

    /// The nearest hop that is no trusted proxy. Whatever that hop says of earlier ones may be a lie.
    pub fn address(&self, request: &Parts) -> IpAddr {
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
        let mut address = peer.expect("the server records each peer").0.ip().to_canonical();
        let headers = request.headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = headers.flat_map(|header| header.as_bytes().rsplit(|byte| *byte == b','));
        while self.trusted_proxies.contains(&address)
            && let Some(hop) = hops.next().and_then(hop_address)
        {
            address = hop.to_canonical();
        }
        address
    }
}

/// Some proxies add the port.
fn hop_address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().ok().or_else(|| hop.parse::<SocketAddr>().ok().map(|address| address.ip()))
}

pub fn require(secret: &Secret, request: &Parts) -> ApiResult<()> {
    let is_right = secret.is(bearer(request)?);
    is_right
        .then_some(())
        .ok_or_else(|| ApiError::unauthorized("this is not the secret for this route"))
}

fn bearer(request: &Parts) -> ApiResult<&str> {
    let header = request.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
    match header.and_then(|header| header.split_once(' ')) {
        Some((scheme, credential)) if scheme.eq_ignore_ascii_case("bearer") => {
            Ok(credential.trim())
        }
        _ => Err(ApiError::unauthorized("send `Authorization: Bearer` and a pass or a secret")),
    }
}

fn checked_id(player: &str) -> ApiResult<String> {
    if player.is_empty() || player.len() > LONGEST_PLAYER_ID || player.chars().any(is_unseen) {
        return Err(ApiError::bad_request(format!(
            "a player's id is 1 to {LONGEST_PLAYER_ID} bytes with no control characters"
        )));
    }
    Ok(player.into())
}
