//! The web workers: the requests that the main thread can send, and the loop that runs them.
//!
//! A request and its output are serialized with postcard into a typed array, inside a small
//! message object. A dataset is a blob, which the main thread forwards without reading it.

mod detection;
mod dispatch;
mod export;
mod lessons;
mod load;
mod message;
mod message_loop;
mod scene;
mod state;
mod study;

pub(crate) use detection::*;
pub(crate) use dispatch::WorkerRequest;
pub(crate) use export::{DatasetExportRequest, StudyExportRequest};
pub(crate) use lessons::{
    FigureRenderRequest, FigureRenderResponse, LessonParseRequest, ManifestParseRequest,
};
pub(crate) use load::{DatasetInfo, DatasetLoadRequest, SampleGenerationRequest, check_input_size};
pub(crate) use message::{
    NamedBlob, RequestMessage, ResponseMessage, deserialize_body, serialize_body,
};
pub(crate) use scene::*;
pub(crate) use study::*;

use dispatch::{RequestHandler, create_handler};
use message_loop::start_message_loop;

/// The two WebAssembly modules that a worker can run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WasmModule {
    /// The web app's own module, which is small and already loaded.
    Ui,
    /// The same algorithms optimized for speed, plus file import and export, tasks and lessons.
    /// It is fetched on first use.
    Engine,
}

impl WasmModule {
    /// Selects the module by the size of the serialized `dataset`. Both give identical results.
    pub fn for_dataset(dataset: &NamedBlob) -> Self {
        /// About 10,000 edges and as many ratings.
        const MAX_UI_MODULE_BYTES: f64 = 150e3;
        if dataset.blob.size() <= MAX_UI_MODULE_BYTES { Self::Ui } else { Self::Engine }
    }
}

/// Returns the handlers that both modules have.
fn create_common_handlers() -> Vec<RequestHandler> {
    vec![
        create_handler::<DetectionRequest>(),
        create_handler::<AgreementRequest>(),
        create_handler::<StabilityRequest>(),
        create_handler::<SceneRequest>(),
        create_handler::<LayoutStepRequest>(),
        create_handler::<CentralityRequest>(),
    ]
}

fn create_ui_handlers() -> Vec<RequestHandler> {
    [create_common_handlers(), vec![create_handler::<SampleGenerationRequest>()]].concat()
}

fn create_engine_handlers() -> Vec<RequestHandler> {
    let engine_handlers = vec![
        create_handler::<JobRequest>(),
        create_handler::<PairPredictionRequest>(),
        create_handler::<RowCommunitiesRequest>(),
        create_handler::<PredictionOutcomesRequest>(),
        create_handler::<DatasetLoadRequest>(),
        create_handler::<DatasetExportRequest>(),
        create_handler::<StudyExportRequest>(),
        create_handler::<PredictionExportRequest>(),
        create_handler::<ManifestParseRequest>(),
        create_handler::<LessonParseRequest>(),
        create_handler::<FigureRenderRequest>(),
    ];
    [create_common_handlers(), engine_handlers].concat()
}

/// Starts the message loop of a worker that runs the web app's module.
pub(crate) fn start_ui_worker() {
    start_message_loop(create_ui_handlers());
}

/// Starts the message loop of a worker that runs the engine module.
pub fn start_engine_worker() {
    start_message_loop(create_engine_handlers());
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::dispatch::dispatch_request;
    use super::state::WorkerState;
    use super::*;
    use crate::graph::Communities;
    use crate::measure::Agreement;
    use crate::progress::Unwatched;
    use crate::settings::Spec;
    use crate::{ErrorKind, Result};

    fn dispatch_to_ui_module(name: &str, body: &[u8]) -> Result<Vec<u8>> {
        let (handlers, mut state) = (create_ui_handlers(), WorkerState::default());
        dispatch_request(&handlers, name, body.to_vec(), &mut state, &mut Unwatched)
    }

    fn serialize_agreement_request() -> Vec<u8> {
        serialize_body(&AgreementRequest(vec![(Communities::single(4), false); 2])).unwrap()
    }

    #[test]
    fn request_names_are_unique_per_module() {
        for handlers in [create_ui_handlers(), create_engine_handlers()] {
            let mut names = BTreeSet::new();
            for handler in handlers {
                assert!(names.insert(handler.name), "duplicate request name {}", handler.name);
            }
        }
    }

    #[test]
    fn dispatches_a_request_and_serializes_its_output() {
        let output = dispatch_to_ui_module(AgreementRequest::NAME, &serialize_agreement_request());
        let rows: Vec<Vec<Agreement>> = deserialize_body(&output.unwrap()).unwrap();
        assert_eq!(rows.iter().map(Vec::len).collect::<Vec<_>>(), [1, 2]);
    }

    #[test]
    fn rejects_an_unknown_request_type() {
        // Only the engine module handles `JobRequest`.
        for name in ["", "missing", JobRequest::NAME] {
            let error = dispatch_to_ui_module(name, &[]).unwrap_err();
            assert_eq!(error.to_string(), format!("unknown worker request type \"{name}\""));
        }
    }

    #[test]
    fn rejects_every_truncation_of_a_payload() {
        let body = serialize_agreement_request();
        for length in 0..body.len() {
            let error = dispatch_to_ui_module(AgreementRequest::NAME, &body[..length]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Failed);
            assert!(error.to_string().starts_with("invalid worker message"), "{length}: {error}");
        }
    }

    #[test]
    fn rejects_a_request_without_its_dataset() {
        let body = serialize_body(&DetectionRequest(Spec::from_name("louvain"), 0)).unwrap();
        let error = dispatch_to_ui_module(DetectionRequest::NAME, &body).unwrap_err();
        assert_eq!(error.to_string(), "invalid worker message: the request has no attachment");
    }
}
