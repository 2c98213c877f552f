//! The page's line to its worker.

use frontend::{Reply, Request, decode, encode};
use gloo::events::EventListener;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::Callback;

/// Trunk writes this beside the page.
const LOADER: &str = "./worker_loader.js";

pub struct WorkerLink {
    worker: Worker,
    /// Requests made before the worker was ready. `None` once it is.
    waiting: Option<Vec<Request>>,
    _listeners: [EventListener; 2],
}

impl WorkerLink {
    pub fn spawn(on_reply: Callback<Reply>, on_crash: Callback<()>) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(LOADER, &options)?;
        let crashed = on_crash.clone();
        let listeners = [
            EventListener::new(&worker, "message", move |event| {
                match decode(&event.unchecked_ref::<MessageEvent>().data()) {
                    Some(reply) => on_reply.emit(reply),
                    None => crashed.emit(()),
                }
            }),
            EventListener::new(&worker, "error", move |_| on_crash.emit(())),
        ];
        Ok(Self { worker, waiting: Some(Vec::new()), _listeners: listeners })
    }

    pub fn send(&mut self, request: Request) {
        match &mut self.waiting {
            Some(waiting) => waiting.push(request),
            // Posting bytes to a worker cannot fail.
            None => drop(self.worker.post_message(&encode(&request))),
        }
    }

    pub fn note_ready(&mut self) {
        self.waiting.take().into_iter().flatten().for_each(|request| self.send(request));
    }
}

impl Drop for WorkerLink {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
