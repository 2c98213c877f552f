//! Typed messages between a worker and whoever spawned it.

use gloo::events::{EventListener, EventListenerOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::{decode, encode};

/// The spawner's end. Dropping it ends the worker.
pub struct Link {
    worker: Worker,
    _listeners: [EventListener; 2],
}

fn message<T: DeserializeOwned>(event: &Event) -> Option<T> {
    decode(&event.unchecked_ref::<MessageEvent>().data())
}

impl Link {
    /// `name` is the worker's binary. `hear` gets `None` if the worker has crashed.
    pub fn spawn<T: DeserializeOwned>(
        name: &str,
        hear: impl Fn(Option<T>) + Clone + 'static,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        // Trunk writes the loaders beside the page.
        let worker = Worker::new_with_options(&format!("./{name}_loader.js"), &options)?;
        let hear_error = hear.clone();
        let listeners = [
            EventListener::new(&worker, "message", move |event| hear(message(event))),
            EventListener::new_with_options(
                &worker,
                "error",
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    // Or a helper's crash would reach the page as its worker's.
                    event.prevent_default();
                    hear_error(None);
                },
            ),
        ];
        Ok(Self { worker, _listeners: listeners })
    }

    pub fn send(&self, message: &impl Serialize) {
        // Posting bytes to a worker cannot fail.
        drop(self.worker.post_message(&encode(message)));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// In a worker: hears the spawner from now on.
pub fn listen<T: DeserializeOwned>(mut hear: impl FnMut(T) + 'static) {
    EventListener::new(&scope(), "message", move |event| message(event).into_iter().for_each(&mut hear))
        .forget();
}

/// In a worker: tells the spawner. If that is gone, there is no one left to tell.
pub fn answer(message: &impl Serialize) {
    drop(scope().post_message(&encode(message)));
}
