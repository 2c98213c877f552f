//! The page's worker: it answers requests, and between them advances the current run.

mod helpers;
mod inputs;
mod policy;
mod run;

use frontend::{Reply, Request, link};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};

use crate::inputs::Inputs;
use crate::policy::Policies;
use crate::run::Run;

fn reply(message: &Reply) {
    link::answer(message);
}

/// Burn's GPU backend has thousands of static constructors. Unless the program calls them itself, the
/// linker makes every call from JavaScript run them all again.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "only the linker defines the function")]
fn run_constructors() {
    unsafe extern "C" {
        safe fn __wasm_call_ctors();
    }
    __wasm_call_ctors();
}

fn main() {
    #[cfg(target_family = "wasm")]
    run_constructors();
    console_error_panic_hook::set_once();
    let (sender, requests) = unbounded();
    link::listen(move |request| drop(sender.unbounded_send(request)));
    wasm_bindgen_futures::spawn_local(serve(requests));
    reply(&Reply::Ready);
}

/// One task does everything in turn, so the replies of two runs never mix.
async fn serve(mut requests: UnboundedReceiver<Request>) {
    let (mut inputs, mut policies) = (Inputs::default(), Policies::default());
    // The earlier run is kept until its successor has a plan.
    let (mut run, mut earlier): (Option<Run>, Option<Run>) = (None, None);
    loop {
        let request = match run.as_mut().filter(|run| run.is_active()) {
            Some(active) => match requests.try_recv() {
                Ok(request) => Some(request),
                Err(_) => {
                    active.advance().await;
                    if active.has_plan() {
                        earlier = None;
                    } else if !active.is_active() {
                        run = earlier.take();
                    }
                    continue;
                }
            },
            None => requests.next().await,
        };
        match (request, run.as_mut()) {
            (Some(Request::Solve(input, model, settings)), _) => {
                match model.map_or(Ok(()), |model| policies.choose(model)).and_then(|()| inputs.open(input)) {
                    Ok(Some(opened)) => {
                        let replaced = run.replace(Run::begin(opened, settings, &mut policies).await);
                        earlier = replaced.filter(Run::has_plan).map(Run::ended).or(earlier);
                    }
                    Ok(None) => reply(&Reply::Idle),
                    Err(refusal) => reply(&Reply::Refused(refusal, inputs.subject())),
                }
            }
            (Some(Request::Stop), Some(run)) => run.stop(),
            (Some(Request::Export(format)), Some(run)) => run.export(format),
            (Some(_), None) => {}
            (None, _) => return,
        }
    }
}
