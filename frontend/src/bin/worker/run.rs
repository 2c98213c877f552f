//! One solve, driven by the browser's clock in slices that leave room for requests.

use std::sync::Arc;

use frontend::{NamedBytes, Phase, Reply, Scene, SearchEffort, Settings, Update};
use gloo::timers::future::TimeoutFuture;
use neural::pipeline::{Effort, SolveError, Solver, Start, default_iterations};
use shared::checker::CheckedPlan;
use shared::event::{Event, Origin};
use shared::formats::{Benchmark, ExportFormat, Loaded, Summary, export};
use shared::instance::Instance;

use crate::helpers::Helpers;
use crate::inputs::Opened;
use crate::policy::Policies;
use crate::reply;

/// All times are in seconds.
const SLICE: f64 = 0.05;
const FRAME: f64 = 0.02;
/// Construction is slowed to this pace for the eye: a time a stop, up to a time in all.
const ANIMATION: (f64, f64) = (0.04, 3.0);
/// Sending and drawing a plan takes time, so large ones are shown less often.
const PAUSE_PER_NODE: f64 = 1e-5;

fn now() -> f64 {
    js_sys::Date::now() / 1e3
}

pub struct Run {
    instance: Arc<Instance>,
    benchmark: Option<Benchmark>,
    notes: Vec<String>,
    solver: Solver<Helpers>,
    phase: Phase,
    search_seconds: Option<f64>,
    animation_seconds: f64,
    started: f64,
    search_started: f64,
    seconds: f64,
    stops_chosen: usize,
    is_stopped: bool,
    has_improved: bool,
    /// The plan that the page shows, and when it was sent.
    shown: Option<(CheckedPlan, f64)>,
}

impl Run {
    pub async fn begin(opened: Opened, settings: Settings, policies: &mut Policies) -> Self {
        let Opened { loaded: Loaded { instance, benchmark, notes }, start, subject, source } = opened;
        let mut remarks = notes.clone();
        let (start, processor) = match start {
            Some(plan) => (Start::Plan(plan), frontend::Processor::Cpu),
            None => policies.start(&instance, settings.processor, &mut remarks).await,
        };
        reply(&Reply::Opened(Scene {
            name: instance.name().into(),
            problem: instance.problem(),
            points: instance.points().to_vec(),
            benchmark: benchmark.clone(),
            notes: remarks,
            formats: ExportFormat::ALL
                .into_iter()
                .filter(|format| format.check_suits(&instance).is_ok())
                .collect(),
            subject,
            processor,
            origin: start.origin(),
        }));
        let effort = if settings.seconds.is_some() {
            Effort::Clock
        } else {
            Effort::Iterations(default_iterations(&instance))
        };
        let animation_seconds = (ANIMATION.0 * instance.node_count() as f64).min(ANIMATION.1);
        let helpers = Helpers::spawn(&source, &instance, settings.workers);
        if settings.workers.is_some() {
            helpers.await_all().await;
        }
        let instance = Arc::new(instance);
        Self {
            phase: Phase::Constructing,
            solver: Solver::with_crew(instance.clone(), start, effort, 0, helpers),
            instance,
            benchmark,
            notes,
            search_seconds: settings.seconds,
            animation_seconds: if settings.is_motion_reduced { 0.0 } else { animation_seconds },
            started: now(),
            search_started: now(),
            seconds: 0.0,
            stops_chosen: 0,
            is_stopped: false,
            has_improved: false,
            shown: None,
        }
    }

    pub fn is_active(&self) -> bool {
        self.phase != Phase::Done
    }

    pub fn has_plan(&self) -> bool {
        self.shown.is_some()
    }

    pub fn ended(mut self) -> Self {
        self.end();
        self
    }

    fn end(&mut self) {
        self.phase = Phase::Done;
        self.solver.crew().dismiss();
    }

    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    pub async fn advance(&mut self) {
        // Only a timer lets the browser deliver a request. It takes at least 4 ms, which pass during the slice.
        let timer = TimeoutFuture::new(0);
        match self.slice().await {
            Ok(update) => reply(&Reply::Updated(update)),
            Err(error) => {
                self.end();
                reply(&Reply::Failed(error.to_string()));
            }
        }
        if self.is_ahead_of_animation() { TimeoutFuture::new((FRAME * 1e3) as u32) } else { timer }.await;
    }

    fn is_ahead_of_animation(&self) -> bool {
        let share = self.stops_chosen as f64 / self.instance.node_count() as f64;
        self.phase == Phase::Constructing
            && !self.is_stopped
            && now() < self.started + share * self.animation_seconds
    }

    fn spent(&self) -> f64 {
        match self.search_seconds {
            _ if self.is_stopped => 1.0,
            Some(seconds) if self.phase == Phase::Improving => {
                (now() - self.search_started) / seconds.max(1e-3)
            }
            _ => 0.0,
        }
    }

    async fn slice(&mut self) -> Result<Update, SolveError> {
        let (deadline, phase) = (now() + SLICE, self.phase);
        let (mut chosen, mut origin) = (Vec::new(), None::<Origin>);
        // A slice ends with its phase, so the page sees the constructed plan before the search changes it.
        while self.phase == phase
            && !self.solver.is_done()
            && now() < deadline
            && !self.is_ahead_of_animation()
        {
            let stepped = self.solver.step(self.spent(), |event| match event {
                Event::StopChosen { from, to } => {
                    self.stops_chosen += 1;
                    chosen.push((from, to));
                }
                Event::Constructed(by) => {
                    (origin, self.phase, self.search_started) = (Some(by), Phase::Improving, now())
                }
                Event::Repairing | Event::Segmented(_) | Event::Stepped { .. } => {}
                Event::PlanImproved => self.has_improved = true,
            });
            stepped.await?;
        }
        self.seconds = now() - self.started;

        let pause = PAUSE_PER_NODE * self.instance.node_count() as f64;
        let is_due = self.has_improved && self.shown.as_ref().is_none_or(|(_, sent)| now() > sent + pause);
        let mut plan = None;
        if is_due || self.solver.is_done() {
            let best = self.solver.best()?;
            plan = Some((best.plan().clone(), best.cost()));
            (self.shown, self.has_improved) = (Some((best, now())), false);
        }
        let search =
            SearchEffort { workers: self.solver.crew().workers(), iterations: self.solver.iterations() };
        if self.solver.is_done() {
            self.end();
        }
        Ok(Update { phase: self.phase, origin, seconds: self.seconds, search, chosen, plan })
    }

    pub fn export(&self, format: ExportFormat) {
        let Some((plan, _)) = &self.shown else { return };
        let summary = Summary {
            instance: &self.instance,
            plan,
            benchmark: self.benchmark.as_ref(),
            notes: &self.notes,
            seconds: self.seconds,
        };
        // The page offers only the formats that suit the instance.
        if let Ok(text) = export(format, summary) {
            let name = format!("{}-plan.{}", self.instance.name(), format.extension());
            reply(&Reply::Exported(NamedBytes { name, bytes: text.into_bytes() }));
        }
    }
}
