//! The page's worker: it answers requests, and between them advances the current run.

mod adapter;
mod helpers;
mod inputs;
mod networks;
mod portrayal;
mod run;

use crate::{Job, Reply, Request, link};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};

use self::inputs::{Given, Refused};
use self::networks::Networks;
use self::run::Run;

fn reply(message: &Reply) {
    link::answer(message);
}

pub fn start() {
    let (sender, requests) = unbounded();
    link::listen(&Reply::Ready, move |request| drop(sender.unbounded_send(request)));
    wasm_bindgen_futures::spawn_local(serve(requests));
}

/// One task does everything in turn, so the replies of two runs never mix.
async fn serve(mut requests: UnboundedReceiver<Request>) {
    let (mut networks, mut run) = (Networks::default(), None::<Run>);
    loop {
        let request = match run.as_mut().filter(|run| run.is_active()) {
            Some(active) => match requests.try_recv() {
                Ok(request) => Some(request),
                Err(_) => {
                    active.advance().await;
                    continue;
                }
            },
            None => requests.next().await,
        };
        match (request, run.as_mut()) {
            (None, _) => return,
            (Some(Request::Solve(job)), _) => {
                if let Err(refused) = take_up(*job, &mut run, &mut networks).await {
                    reply(&Reply::Refused(refused.refusal, refused.subject));
                }
                reply(&Reply::Answered);
            }
            (Some(Request::Preview(source, first)), _) => {
                reply(&Reply::Previewed(inputs::preview(&source, |_| first)))
            }
            (Some(_), None) => {}
            (Some(Request::Proceed), Some(run)) => run.proceed(),
            (Some(Request::Stop), Some(run)) => run.stop(),
            (Some(Request::Export(format)), Some(run)) => run.export(format),
            (Some(Request::DriverSheets), Some(run)) => run.driver_sheets(),
            (Some(Request::Patterns(length)), Some(run)) => run.patterns(length),
            (Some(Request::Segments), Some(run)) => run.segments(&mut networks).await,
        }
    }
}

async fn take_up(job: Job, run: &mut Option<Run>, networks: &mut Networks) -> Result<(), Box<Refused>> {
    let given = Given::of(&job.input)?;
    if run.is_none() || !given.is_only_a_plan {
        let models = networks::read(&job.weights, &given.weights)?;
        let loaded = inputs::open(&given.source)?;
        *run = Some(Run::begin(job, &given, loaded, models, networks).await);
    }
    if let (Some(run), Some(file)) = (run, &given.plan) {
        reply(&Reply::Compared(portrayal::rival(file, run.instance())?));
    }
    Ok(())
}
