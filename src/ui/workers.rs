//! The main thread's worker clients and worker pool. Dropping a request's future cancels it.

use std::cell::RefCell;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::future::select;
use js_sys::{Array, Object, Reflect, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

use crate::ui::browser::{EventListener, download_blob, read_site_version, sleep, spawn_task};
use crate::worker::{
    NamedBlob, RequestMessage, ResponseMessage, WasmModule, WorkerRequest, deserialize_body,
    serialize_body,
};
use crate::{Error, Result};

/// Time that a cancelled request may keep running before its worker is terminated and replaced.
const CANCEL_GRACE_PERIOD: Duration = Duration::from_millis(60);
const MAX_WORKERS: usize = 8;
/// Maximum serialized dataset bytes summed over all workers. A working worker needs about 20 bytes
/// of memory per serialized byte.
const SERIALIZED_BYTES_BUDGET: f64 = 100e6;

/// Returns the number of workers for `dataset`, limited by the core count and the memory budget.
pub fn compute_worker_count(dataset: &NamedBlob) -> usize {
    let core_count = window().navigator().hardware_concurrency() as usize;
    core_count
        .clamp(2, MAX_WORKERS)
        .min((SERIALIZED_BYTES_BUDGET / dataset.blob.size()) as usize)
        .max(1)
}

/// The handle of one worker, which is terminated on drop.
pub struct WorkerClient {
    handle: web_sys::Worker,
    replies: mpsc::UnboundedReceiver<ResponseMessage>,
    _listeners: [EventListener; 2],
    wasm_module: WasmModule,
    status: WorkerStatus,
}

#[derive(PartialEq)]
enum WorkerStatus {
    Starting,
    Idle,
    Busy,
    Crashed,
}

fn build_crash_error(reason: &str) -> Error {
    Error::Failed(format!(
        "a worker crashed ({reason}) and was replaced. If the tab ran out of memory, use the \
         command-line program, which handles larger datasets"
    ))
}

impl WorkerClient {
    pub fn spawn(wasm_module: WasmModule) -> Result<Self> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let script = format!("app-{}/worker.js", read_site_version());
        let handle = web_sys::Worker::new_with_options(&script, &options)
            .map_err(|_| Error::Failed("the browser could not start a worker".into()))?;
        let (sender, replies) = mpsc::unbounded();
        let error_sender = sender.clone();
        let listeners = [
            EventListener::new(&handle, "message", move |event: MessageEvent| {
                let reply = serde_wasm_bindgen::from_value(event.data());
                _ = sender.unbounded_send(
                    reply.unwrap_or_else(|e| ResponseMessage::Panicked(e.to_string())),
                );
            }),
            EventListener::new(&handle, "error", move |event: web_sys::Event| {
                event.prevent_default();
                let message = Reflect::get(&event, &"message".into()).ok();
                let reason = message.and_then(|message| message.as_string());
                let default_reason = "its script could not be fetched: reload the page";
                _ = error_sender.unbounded_send(ResponseMessage::Panicked(
                    reason.unwrap_or(default_reason.into()),
                ));
            }),
        ];
        let (name, module) = match wasm_module {
            WasmModule::Ui => ("page", wasm_bindgen::module()),
            WasmModule::Engine => ("engine", ENGINE_MODULE.with_borrow(Clone::clone)),
        };
        let init_message = Object::new();
        _ = Reflect::set(&init_message, &"program".into(), &name.into());
        _ = Reflect::set(&init_message, &"module".into(), &module);
        handle
            .post_message(&init_message)
            .map_err(|_| build_crash_error("its module could not be sent"))?;
        Ok(Self {
            handle,
            replies,
            _listeners: listeners,
            wasm_module,
            status: WorkerStatus::Starting,
        })
    }

    pub fn has_crashed(&self) -> bool {
        self.status == WorkerStatus::Crashed
    }

    /// Sends `request` and returns its output, with the dataset or file that it attached, if any.
    pub async fn send_request<R: WorkerRequest>(
        &mut self,
        request: &R,
        attachments: &[NamedBlob],
        progress: &dyn Fn(f64),
    ) -> Result<(R::Output, Option<NamedBlob>)> {
        let request_message = RequestMessage {
            request_name: R::NAME.into(),
            body: Uint8Array::from(serialize_body(request)?.as_slice()),
            attachments: attachments.to_vec(),
        };
        let (body, attachment) = self.send_message(request_message, progress).await?;
        Ok((deserialize_body(&body.to_vec())?, attachment))
    }

    async fn send_message(
        &mut self,
        request_message: RequestMessage,
        progress: &dyn Fn(f64),
    ) -> Result<(Uint8Array, Option<NamedBlob>)> {
        if self.status == WorkerStatus::Starting {
            self.wait_for_reply(progress).await?;
        }
        let message = serde_wasm_bindgen::to_value(&request_message)
            .expect("a request message converts to a JS value");
        let post_result = self
            .handle
            .post_message_with_transfer(&message, &Array::of1(&request_message.body.buffer()));
        post_result
            .map_err(|_| Error::Failed("the request could not be sent to a worker".into()))?;
        self.status = WorkerStatus::Busy;
        self.wait_for_reply(progress).await
    }

    /// Waits until the worker has started, or has finished its request.
    async fn wait_for_reply(
        &mut self,
        progress: &dyn Fn(f64),
    ) -> Result<(Uint8Array, Option<NamedBlob>)> {
        loop {
            let (status, result) =
                match self.replies.next().await.expect("the listeners own the senders") {
                    ResponseMessage::Progress(fraction) => {
                        progress(fraction);
                        continue;
                    }
                    ResponseMessage::Ready(module) => {
                        if self.wasm_module == WasmModule::Engine {
                            ENGINE_MODULE.set(module);
                        }
                        (WorkerStatus::Idle, Ok((Uint8Array::default(), None)))
                    }
                    ResponseMessage::Done { body, attachment } => {
                        (WorkerStatus::Idle, Ok((body, attachment)))
                    }
                    ResponseMessage::Failed(error) => (WorkerStatus::Idle, Err(error)),
                    ResponseMessage::Panicked(reason) => {
                        (WorkerStatus::Crashed, Err(build_crash_error(&reason)))
                    }
                };
            self.status = status;
            return result;
        }
    }
}

impl Drop for WorkerClient {
    fn drop(&mut self) {
        self.handle.terminate();
    }
}

/// Reusable workers for short requests.
#[derive(Default)]
struct WorkerPool {
    idle: Vec<WorkerClient>,
    in_use_count: usize,
    /// Dropping these senders wakes the tasks that wait for a worker.
    waiters: Vec<oneshot::Sender<()>>,
}

thread_local! {
    /// The compiled engine module, once a worker has fetched it.
    static ENGINE_MODULE: RefCell<JsValue> = const { RefCell::new(JsValue::UNDEFINED) };
    static POOL: RefCell<WorkerPool> = RefCell::default();
}

/// A worker that returns to the pool on drop, unless it crashed or is still busy.
struct PooledWorker(Option<WorkerClient>);

impl PooledWorker {
    async fn acquire(wasm_module: WasmModule, pool_size: usize) -> Result<Self> {
        while POOL.with_borrow(|pool| pool.in_use_count >= pool_size) {
            let (sender, receiver) = oneshot::channel();
            POOL.with_borrow_mut(|pool| pool.waiters.push(sender));
            _ = receiver.await;
        }
        let idle = POOL.with_borrow_mut(|pool| {
            pool.idle.retain(|worker| worker.wasm_module == wasm_module);
            pool.idle.pop()
        });
        let worker = idle.map_or_else(|| WorkerClient::spawn(wasm_module), Ok)?;
        POOL.with_borrow_mut(|pool| pool.in_use_count += 1);
        Ok(Self(Some(worker)))
    }
}

impl Drop for PooledWorker {
    fn drop(&mut self) {
        let Some(mut worker) = self.0.take() else { return };
        spawn_task(async move {
            if worker.status == WorkerStatus::Busy {
                let reply = Box::pin(worker.wait_for_reply(&|_| ()));
                select(reply, Box::pin(sleep(CANCEL_GRACE_PERIOD))).await;
            }
            POOL.with_borrow_mut(|pool| {
                pool.in_use_count -= 1;
                pool.idle.extend(
                    matches!(worker.status, WorkerStatus::Starting | WorkerStatus::Idle)
                        .then_some(worker),
                );
                pool.waiters.clear();
            });
        });
    }
}

/// Runs `request` on a pooled worker, whose module is selected by the size of `dataset`.
pub async fn send_request_with_attachment<R: WorkerRequest>(
    request: &R,
    dataset: Option<&NamedBlob>,
    progress: &dyn Fn(f64),
) -> Result<(R::Output, Option<NamedBlob>)> {
    let wasm_module = dataset.map_or(WasmModule::Ui, WasmModule::for_dataset);
    send_request_to_module(wasm_module, request, dataset, progress).await
}

/// Runs `request` on a pooled worker of `wasm_module`.
pub async fn send_request_to_module<R: WorkerRequest>(
    wasm_module: WasmModule,
    request: &R,
    attachment: Option<&NamedBlob>,
    progress: &dyn Fn(f64),
) -> Result<(R::Output, Option<NamedBlob>)> {
    let mut pooled_worker =
        PooledWorker::acquire(wasm_module, attachment.map_or(2, compute_worker_count)).await?;
    let worker = pooled_worker.0.as_mut().expect("the worker is present until drop");
    worker.send_request(request, attachment.cloned().as_slice(), progress).await
}

/// Runs `request` on `dataset` and returns only its output.
pub async fn send_request<R: WorkerRequest>(
    request: &R,
    dataset: &NamedBlob,
    progress: &dyn Fn(f64),
) -> Result<R::Output> {
    Ok(send_request_with_attachment(request, Some(dataset), progress).await?.0)
}

/// Runs `request` on a new worker and downloads the attached file as `file_name`.
pub async fn download_request_output<R: WorkerRequest>(
    file_name: &str,
    request: &R,
    dataset: Option<&NamedBlob>,
) -> Result<()> {
    let mut worker = WorkerClient::spawn(WasmModule::Engine)?;
    let (_, file) = worker.send_request(request, dataset.cloned().as_slice(), &|_| ()).await?;
    file.inspect(|file| download_blob(file_name, &file.blob));
    Ok(())
}
