//! The page's line to its worker.

use frontend::link::{Fault, Link};
use frontend::{Reply, Request};
use yew::Callback;

pub struct WorkerLink {
    link: Link,
    pub has_gpu: bool,
    /// Requests made before the worker was ready. `None` once it is.
    waiting: Option<Vec<Request>>,
}

impl WorkerLink {
    pub fn spawn(has_gpu: bool, hear: Callback<Result<Reply, Fault>>) -> Option<Self> {
        let link =
            Link::spawn(if has_gpu { "gpu_worker" } else { "worker" }, move |reply| hear.emit(reply)).ok()?;
        Some(Self { link, has_gpu, waiting: Some(Vec::new()) })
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
