//! The user's work: what is being solved and how, and the jobs that the worker has yet to answer.

mod actions;
mod keeping;
mod recovery;
mod replies;
mod subject;

use std::collections::VecDeque;

use frontend::link::Fault;
use frontend::{Begin, Choices, Input, Job, Model, NamedBytes, Processor, Reply, Request};
use gloo::file::ObjectUrl;
use shared::refusal::Refusal;
use yew::Callback;

use self::keeping::Keeping;
use self::recovery::Foothold;
use self::subject::Desk;
use crate::browser;
use crate::panels::OPENING_SAMPLE;
use crate::run_view::{Provenance, RunView};
use crate::worker_link::WorkerLink;

/// A job that the worker has yet to answer.
struct Pending {
    input: Input,
    begin: Begin,
    /// `None` leaves it to be told from the instance.
    provenance: Option<Provenance>,
    is_watched: bool,
    /// The user has asked for it. Any other job brings back work that a failure has interrupted.
    is_new_work: bool,
}

impl Pending {
    fn recovery(input: Input, begin: Begin, provenance: Provenance) -> Self {
        Self { input, begin, provenance: Some(provenance), is_watched: false, is_new_work: false }
    }
}

pub struct Session {
    hear: Callback<Result<Reply, Fault>>,
    /// `None` until a job needs one.
    worker: Option<WorkerLink>,
    pub has_hardware_gpu: bool,
    pending: VecDeque<Pending>,
    /// For the files that the browser is still reading.
    tickets: Vec<u64>,
    last_ticket: u64,
    pub choices: Choices,
    pub models: Vec<Model>,
    pub run: Option<RunView>,
    /// The last run with a plan, while the current one has none.
    foothold: Option<Foothold>,
    /// Whether the worker has the run on show. A new one lacks it.
    is_run_held: bool,
    /// Since the user last asked for a run.
    failures: usize,
    pub desk: Option<Desk>,
    pub alert: Option<String>,
    pub keeping: Keeping,
    pub driver_sheets: Option<Vec<Vec<String>>>,
    last_download: Option<ObjectUrl>,
}

impl Session {
    pub fn new(hear: Callback<Result<Reply, Fault>>) -> Self {
        Self {
            worker: None,
            has_hardware_gpu: false,
            hear,
            pending: VecDeque::new(),
            tickets: Vec::new(),
            last_ticket: 0,
            choices: Choices::default(),
            models: Vec::new(),
            run: None,
            foothold: None,
            is_run_held: false,
            failures: 0,
            desk: None,
            alert: None,
            keeping: Keeping::new(),
            driver_sheets: None,
            last_download: None,
        }
    }

    /// Whether something is on its way that may replace the run.
    pub fn is_reading(&self) -> bool {
        !self.tickets.is_empty() || self.pending.iter().any(|pending| pending.is_new_work)
    }

    pub fn send(&mut self, request: Request) {
        if let Some(worker) = &mut self.worker {
            worker.send(request);
        }
    }

    /// The instance on show, or the one that is about to be.
    fn current_input(&self) -> Option<Input> {
        let shown = || self.run.as_ref().map(|run| Input::Source(run.source().clone()));
        self.pending.back().map(|pending| pending.input.clone()).or_else(shown)
    }

    /// Files are about to be read or fetched. Returns the ticket to hand them in with.
    pub fn expect_files(&mut self) -> u64 {
        self.last_ticket += 1;
        self.tickets.push(self.last_ticket);
        self.last_ticket
    }

    /// They are dropped if something that was given later has overtaken them.
    pub fn take_files(
        &mut self,
        ticket: u64,
        files: Result<Vec<NamedBytes>, Refusal>,
        provenance: Provenance,
    ) {
        if !self.tickets.contains(&ticket) {
            return;
        }
        self.tickets.retain(|&other| other > ticket);
        let files = match files {
            Ok(files) => files,
            Err(refusal) => return self.alert = Some(refusal.to_string()),
        };
        // A matrix may be what a refused sheet lacks.
        let may_mend = self.pending.is_empty() && !files.iter().all(NamedBytes::is_weights);
        let refused = self
            .desk
            .as_ref()
            .filter(|desk| may_mend && desk.refusal.is_some() && desk.subject.preview.is_some());
        // A plan or a matrix cannot be meant for a sample that nobody asked for.
        let is_unasked =
            self.pending.back().map_or(self.run.as_ref().map(|run| run.provenance), |job| job.provenance)
                == Some(Provenance::Sample(OPENING_SAMPLE));
        let shown = self.current_input().filter(|_| !is_unasked || files.iter().all(NamedBytes::is_weights));
        let other = refused.map(|desk| Input::Source(desk.subject.source.clone())).or(shown);
        self.solve(Input::Files(files.into(), other.map(Box::new)), Begin::Build, Some(provenance));
    }

    pub fn solve(&mut self, input: Input, begin: Begin, provenance: Option<Provenance>) {
        if !matches!(input, Input::Files(..) | Input::Source(_)) {
            self.tickets.clear();
        }
        (self.alert, self.failures) = (None, 0);
        let is_watched = !browser::matches("(prefers-reduced-motion: reduce)");
        self.submit(Pending { input, begin, provenance, is_watched, is_new_work: true });
    }

    fn provide_worker(&mut self, needs_gpu: bool) {
        if self.worker.as_ref().is_some_and(|worker| worker.has_gpu || !needs_gpu) {
            return;
        }
        self.lose_worker();
        self.worker = WorkerLink::spawn(needs_gpu, self.hear.clone());
        if self.worker.is_none() {
            self.hear.emit(Err(Fault::Crashed));
        }
    }

    fn submit(&mut self, job: Pending) {
        let mut choices = self.choices;
        // A visitor's first sight does not wait for the larger worker.
        if job.input == Input::Sample(OPENING_SAMPLE) {
            choices.processor = Some(Processor::Cpu);
        }
        self.provide_worker(
            choices.processor.map_or(self.has_hardware_gpu, |processor| processor == Processor::WebGpu),
        );
        let (input, begin, is_watched) = (job.input.clone(), job.begin.clone(), job.is_watched);
        let weights = self.models.iter().map(|model| model.file.clone()).collect();
        self.pending.push_back(job);
        self.send(Request::Solve(Box::new(Job { input, begin, choices, weights, is_watched })));
    }
}
