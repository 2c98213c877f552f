//! The page's line to its worker.

use frontend::link::Link;
use frontend::{Reply, Request};
use wasm_bindgen::JsValue;
use yew::Callback;

pub struct WorkerLink {
    link: Link,
    /// Requests made before the worker was ready. `None` once it is.
    waiting: Option<Vec<Request>>,
}

impl WorkerLink {
    pub fn spawn(on_reply: Callback<Reply>, on_crash: Callback<()>) -> Result<Self, JsValue> {
        let link = Link::spawn("worker", move |reply| match reply {
            Some(reply) => on_reply.emit(reply),
            None => on_crash.emit(()),
        })?;
        Ok(Self { link, waiting: Some(Vec::new()) })
    }

    pub fn send(&mut self, request: Request) {
        match &mut self.waiting {
            Some(waiting) => waiting.push(request),
            None => self.link.send(&request),
        }
    }

    pub fn note_ready(&mut self) {
        self.waiting.take().into_iter().flatten().for_each(|request| self.send(request));
    }
}
