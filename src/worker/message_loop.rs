//! A worker's message loop: receives requests, and posts progress and responses.

use std::time::Duration;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use web_time::Instant;

use super::dispatch::{RequestHandler, dispatch_request};
use super::message::{RequestMessage, ResponseMessage, build_protocol_error};
use super::state::WorkerState;
use crate::Result;

/// Minimum interval between progress messages.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

fn get_worker_scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post_response(response: &ResponseMessage) {
    let transferables = match response {
        ResponseMessage::Done { body, .. } => Array::of1(&body.buffer()),
        _ => Array::new(),
    };
    let message =
        serde_wasm_bindgen::to_value(response).expect("a response converts to a JS value");
    get_worker_scope()
        .post_message_with_transfer(&message, &transferables)
        .expect("a response can be cloned");
}

fn handle_request(
    handlers: &[RequestHandler],
    state: &mut WorkerState,
    message: JsValue,
) -> Result<ResponseMessage> {
    let request: RequestMessage =
        serde_wasm_bindgen::from_value(message).map_err(build_protocol_error)?;
    state.attachments = request.attachments;
    let mut last_report = Instant::now();
    let body = dispatch_request(
        handlers,
        &request.request_name,
        request.body.to_vec(),
        state,
        &mut |fraction: f64| {
            if last_report.elapsed() >= PROGRESS_INTERVAL {
                last_report = Instant::now();
                post_response(&ResponseMessage::Progress(fraction));
            }
            Ok(())
        },
    )?;
    let body = Uint8Array::from(body.as_slice());
    Ok(ResponseMessage::Done { body, attachment: state.response_attachment.take() })
}

pub(super) fn start_message_loop(handlers: Vec<RequestHandler>) {
    // Without the hook, the main thread would receive only "unreachable".
    std::panic::set_hook(Box::new(|panic| {
        post_response(&ResponseMessage::Panicked(panic.to_string()))
    }));
    let mut state = WorkerState::default();
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        post_response(
            &handle_request(&handlers, &mut state, event.data())
                .unwrap_or_else(ResponseMessage::Failed),
        );
    });
    get_worker_scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post_response(&ResponseMessage::Ready(wasm_bindgen::module()));
}
