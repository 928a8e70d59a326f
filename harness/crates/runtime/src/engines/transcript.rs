//! What `js/drive.js` says while it carries out a request. Each line is a word and its details.
//!
//! | line | meaning |
//! |---|---|
//! | `loaded`, `begun` | a fresh instance has run its modules; it has a game. Both may take long |
//! | `counters BASE64` | what an instrumented build has counted |
//! | `call HOOK TICK` | in a careful pass, the call that comes next |
//! | `digests BASE64` | more digests, perhaps none: a sign of life |
//! | `sight TICK OVER BASE64 [BASE64]` | what the observer is to get, and with a state any moves |
//! | `saved TICK TEXT` | what the last `Save` kept |
//! | `end JSON` | an [`Ending`] |

use base64::prelude::{BASE64_STANDARD, Engine};
use samerun_sdk::digest::digest;
use samerun_sdk::encoding::Reader;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error as WordError;
use serde_json::Value as Json;

use crate::case::Schema;
use crate::drive::{state_too_large, unreadable_state};
use crate::error::{Error, Result};
use crate::javascript::{Thrown, opaque_message};
use crate::moves::{Moves, with_moves};
use crate::project::Limits;
use crate::state::{MAX_STATE_BYTES, Step};
use crate::{About, Hook, How, Observer, Refusal, Report, Request, Run, Saved, Snapshot, abi};

#[derive(Default)]
pub struct Transcript {
    pub run: Run,
    /// The last call that was announced.
    pub call: Option<(Hook, u32)>,
    /// How many sights the observer has had.
    pub sights: usize,
    pub is_loaded: bool,
    pub has_begun: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    /// Whether the worker can take another request.
    pub is_clean: bool,
    pub tick: u32,
    has_nan: bool,
    probed: Option<Json>,
    /// The last call, or `None` if the game did not load.
    call: Option<(Hook, u32)>,
    problem: Option<PartProblem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PartProblem {
    Absent,
    TooLarge,
    Thrown(Thrown),
    /// Its steps are innermost first.
    Opaque {
        what: String,
        steps: Vec<Json>,
    },
}

impl Transcript {
    /// Takes in one line, and gives the ending if it is that.
    pub fn read(
        &mut self,
        about: &About,
        schema: &Schema,
        request: &Request<'_>,
        line: &[u8],
        observer: Observer<'_>,
    ) -> Result<Option<Ending>> {
        let refuse = |reason: String| Error::runtime(&about.name, reason);
        let garbled = || {
            let start = String::from_utf8_lossy(&line[..line.len().min(200)]);
            refuse(format!("the engine says what samerun cannot read: {start}"))
        };
        let text = str::from_utf8(line).map_err(|_| garbled())?;
        let (word, details) = text.split_once(' ').unwrap_or((text, ""));
        let (first, rest) = details.split_once(' ').unwrap_or((details, ""));
        let number = |text: &str| text.parse::<u32>().map_err(|_| garbled());
        let bytes = |text: &str| BASE64_STANDARD.decode(text).map_err(|_| garbled());
        match word {
            "loaded" => self.is_loaded = true,
            "begun" => (self.is_loaded, self.has_begun) = (true, true),
            "counters" => self.run.counters = bytes(first)?,
            "call" => {
                let hook = Hook::deserialize(first.into_deserializer());
                self.call = Some((hook.map_err(|_: WordError| garbled())?, number(rest)?));
            }
            "digests" => self
                .run
                .digests
                .extend(bytes(first)?.as_chunks().0.iter().copied().map(u64::from_le_bytes)),
            "sight" => {
                let (over, encoded) = rest.split_once(' ').unwrap_or((rest, ""));
                let (tick, over) = (number(first)?, over == "1");
                let bytes = match encoded.split_once(' ') {
                    None => bytes(encoded)?,
                    Some((state, lists)) => {
                        let lists = bytes(lists)?;
                        let mut reader = Reader::new(lists.get(1..).unwrap_or_default());
                        let lists = (0..schema.player_count()).map(|_| Moves::decode(&mut reader));
                        let lists = lists.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
                        with_moves(&bytes(state)?, schema, lists.iter())
                    }
                };
                if bytes.len() > MAX_STATE_BYTES {
                    return Err(refuse(state_too_large()));
                } else if request.watch.report == Report::Digest {
                    // The engine leaves to this side what it cannot digest.
                    let digest = digest(&bytes, over, &request.rules)
                        .map_err(|error| refuse(unreadable_state(tick, &error)))?;
                    self.run.digests.push(digest.value);
                    self.run.has_nan |= digest.has_nan;
                } else {
                    self.sights += 1;
                    observer(Snapshot { tick, over, bytes: &bytes });
                }
            }
            "saved" => self.run.saved = Some(Saved { tick: number(first)?, bytes: rest.into() }),
            "end" => return serde_json::from_str(details).map(Some).map_err(|_| garbled()),
            _ => return Err(garbled()),
        }
        Ok(None)
    }

    pub fn finish(self, about: &About, limits: Limits, ending: Ending) -> Result<Run> {
        let has_nan = self.run.has_nan || ending.has_nan;
        let run = Run { tick: ending.tick, has_nan, probed: ending.probed, ..self.run };
        let Some(problem) = ending.problem else { return Ok(run) };
        let refusal = match problem.into_refusal(about) {
            Refusal::Failed { how: How::Memory, place, .. } => {
                Refusal::out_of_memory(limits).at(place)
            }
            refusal => refusal,
        };
        match ending.call {
            Some((hook, tick)) => run.cut_short(&about.name, hook, tick, refusal),
            None => Err(Error::runtime(&about.name, refusal.at_start())),
        }
    }
}

impl PartProblem {
    fn into_refusal(self, about: &About) -> Refusal {
        match (self, about.bundle()) {
            (Self::Absent, _) => Refusal::Absent,
            (Self::TooLarge, _) => Refusal::Unfit(state_too_large()),
            (Self::Thrown(thrown), Some(bundle)) => thrown.into_refusal(bundle),
            (Self::Thrown(Thrown { how, message, .. }), None) => match how {
                Some(How::Crash) => abi::crash(&message),
                Some(how) => Refusal::failed(how, message),
                None => Refusal::Unfit(message),
            },
            (Self::Opaque { what, steps }, bundle) => {
                let step = |step: Json| match step {
                    Json::String(key) => Step::Key(key),
                    index => Step::Index(index.as_u64().unwrap_or_default() as usize),
                };
                let entry = bundle.map_or("", |bundle| &bundle.entry);
                let message = opaque_message(&what, steps.into_iter().map(step).collect());
                Refusal::Unfit(format!("{entry}: {message}"))
            }
        }
    }
}
