//! The messages between the main thread and a worker.

use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use crate::{Error, Result};

/// A file or a serialized dataset. Blobs are passed to workers without copying.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedBlob {
    /// The file name, or the dataset's hash.
    pub name: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub blob: Blob,
}

/// A message from the main thread to a worker.
#[derive(Serialize, Deserialize)]
pub struct RequestMessage {
    /// The [`WorkerRequest::NAME`](super::WorkerRequest::NAME).
    pub request_name: String,
    /// The postcard-serialized request.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub body: Uint8Array,
    /// The dataset to work on, or the files to read.
    pub attachments: Vec<NamedBlob>,
}

/// A message from a worker to the main thread.
#[derive(Serialize, Deserialize)]
pub enum ResponseMessage {
    /// The worker has started from this compiled module, which later workers can reuse. A request
    /// sent before this message would be lost.
    Ready(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue),
    /// The request's progress, from 0 to 1.
    Progress(f64),
    /// The request succeeded.
    Done {
        /// The postcard-serialized output.
        #[serde(with = "serde_wasm_bindgen::preserve")]
        body: Uint8Array,
        /// The dataset or file that the request created.
        attachment: Option<NamedBlob>,
    },
    /// The request failed, and the worker can accept another.
    Failed(Error),
    /// The worker crashed with this message and cannot be reused.
    Panicked(String),
}

pub(super) fn build_protocol_error(error: impl ToString) -> Error {
    Error::Failed(format!("invalid worker message: {}", error.to_string()))
}

/// Serializes `value` with postcard.
pub fn serialize_body<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(build_protocol_error)
}

/// Deserializes the output of [`serialize_body`].
pub fn deserialize_body<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(build_protocol_error)
}
