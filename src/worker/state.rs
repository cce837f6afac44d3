//! A worker's state between requests.

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use web_sys::{Blob, FileReaderSync};

use super::message::{NamedBlob, build_protocol_error, deserialize_body};
use crate::data::Dataset;
use crate::layout::Layout;
use crate::lesson::FigureRenderer;
use crate::study::{Runner, Study};
use crate::{Error, Result};

/// The attachments of the current request, and the values cached between requests.
#[derive(Default)]
pub struct WorkerState {
    pub(super) attachments: Vec<NamedBlob>,
    pub(super) response_attachment: Option<NamedBlob>,
    dataset: Option<(String, Arc<Dataset>)>,
    pub(super) layout: Option<Layout>,
    pub(super) renderer: FigureRenderer,
    runner: Option<(Study, Runner)>,
}

impl WorkerState {
    /// The dataset or file of a request that takes one attachment.
    pub(super) fn first_attachment(&self) -> Result<&NamedBlob> {
        self.attachments
            .first()
            .ok_or_else(|| build_protocol_error("the request has no attachment"))
    }

    /// Returns the attached dataset, which is deserialized only if it differs from the cached one.
    pub(super) fn load_dataset(&mut self) -> Result<Arc<Dataset>> {
        let attachment = self.first_attachment()?.clone();
        let cached = self.dataset.take().filter(|(key, _)| *key == attachment.name);
        let dataset = match cached {
            Some((_, dataset)) => dataset,
            None => {
                self.runner = None;
                Arc::new(deserialize_body(&read_blob(&attachment)?.to_vec())?)
            }
        };
        self.dataset = Some((attachment.name.clone(), dataset.clone()));
        Ok(dataset)
    }

    /// Returns the runner of `study` on the attached dataset, which caches what its jobs share.
    pub(super) fn get_or_create_runner(&mut self, study: Study) -> Result<&mut Runner> {
        let dataset = self.load_dataset()?;
        let runner = match self.runner.take().filter(|(cached_study, _)| *cached_study == study) {
            Some((_, runner)) => runner,
            None => Runner::new(&study, dataset)?,
        };
        Ok(&mut self.runner.insert((study, runner)).1)
    }

    /// Attaches `bytes` to the response as `name`.
    pub(super) fn attach_bytes(&mut self, name: String, bytes: &[u8]) -> Result<()> {
        let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        self.response_attachment = Some(NamedBlob {
            name,
            blob: blob.map_err(|_| build_protocol_error("the attachment is too large"))?,
        });
        Ok(())
    }
}

pub(super) fn read_blob(attachment: &NamedBlob) -> Result<Uint8Array> {
    let buffer =
        FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&attachment.blob));
    let error_message =
        "cannot be read. If it was moved or changed, or is a directory, open its files again";
    Ok(Uint8Array::new(
        &buffer.map_err(|_| Error::in_file(&attachment.name, error_message))?.into(),
    ))
}
