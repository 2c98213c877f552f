//! Typed messages between a worker and whoever spawned it. They travel as bytes, so that any text
//! is a failure, which every build can read.

use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::BUILD;

const OTHER_BUILD: &str = "another build";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Crashed,
    /// The site has been deployed anew since the spawner was loaded.
    OtherBuild,
}

/// The spawner's end. Dropping it ends the worker.
pub struct Link {
    worker: Worker,
    _listeners: [EventListener; 2],
}

fn encode(message: &impl Serialize) -> JsValue {
    Uint8Array::from(postcard::to_allocvec(message).unwrap_or_default().as_slice()).into()
}

fn message<T: DeserializeOwned>(event: &Event) -> Result<T, Fault> {
    let data = event.unchecked_ref::<MessageEvent>().data();
    match data.dyn_ref::<Uint8Array>() {
        Some(bytes) => postcard::from_bytes(&bytes.to_vec()).map_err(|_| Fault::Crashed),
        None => Err(if data == OTHER_BUILD { Fault::OtherBuild } else { Fault::Crashed }),
    }
}

impl Link {
    /// `name` is the worker's binary.
    pub fn spawn<T: DeserializeOwned>(
        name: &str,
        hear: impl Fn(Result<T, Fault>) + Clone + 'static,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(&format!("./loader.js?name={name}&build={BUILD}"), &options)?;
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
                    hear_error(Err(Fault::Crashed));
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

/// In a worker: greets the spawner and hears it from now on, if the two are of one build.
pub fn listen<T: DeserializeOwned>(greeting: &impl Serialize, mut hear: impl FnMut(T) + 'static) {
    let fail = |cause: &str| drop(scope().post_message(&cause.into()));
    if !scope().location().search().ends_with(&format!("build={BUILD}")) {
        return fail(OTHER_BUILD);
    }
    // A failure in an asynchronous task raises no error event.
    std::panic::set_hook(Box::new(move |panic| {
        console_error_panic_hook::hook(panic);
        fail("panic");
    }));
    EventListener::new(&scope(), "message", move |event| message(event).into_iter().for_each(&mut hear))
        .forget();
    answer(greeting);
}

/// In a worker: tells the spawner. If that is gone, there is no one left to tell.
pub fn answer(message: &impl Serialize) {
    drop(scope().post_message(&encode(message)));
}
