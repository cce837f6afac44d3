//! The [`WorkerRequest`] trait, and dispatch by request name. It calls no browser API.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message::{deserialize_body, serialize_body};
use super::state::WorkerState;
use crate::progress::Progress;
use crate::{Error, Result};

/// An operation that runs in a worker.
pub trait WorkerRequest: Serialize + DeserializeOwned {
    /// The request type's name, which must be unique within a WebAssembly module.
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned;

    fn run(self, state: &mut WorkerState, progress: &mut dyn Progress) -> Result<Self::Output>;
}

type HandlerFunction = fn(Vec<u8>, &mut WorkerState, &mut dyn Progress) -> Result<Vec<u8>>;

/// A type-erased [`WorkerRequest`] that maps a serialized request to its serialized output.
#[derive(Clone, Copy)]
pub(super) struct RequestHandler {
    pub name: &'static str,
    handle: HandlerFunction,
}

pub(super) fn create_handler<R: WorkerRequest>() -> RequestHandler {
    RequestHandler {
        name: R::NAME,
        handle: |body, state, progress| {
            let request: R = deserialize_body(&body)?;
            drop(body);
            serialize_body(&request.run(state, progress)?)
        },
    }
}

/// Runs the handler called `name` on the serialized request `body`.
pub(super) fn dispatch_request(
    handlers: &[RequestHandler],
    name: &str,
    body: Vec<u8>,
    state: &mut WorkerState,
    progress: &mut dyn Progress,
) -> Result<Vec<u8>> {
    match handlers.iter().find(|handler| handler.name == name) {
        Some(handler) => (handler.handle)(body, state, progress),
        None => Err(Error::Failed(format!("unknown worker request type \"{name}\""))),
    }
}
