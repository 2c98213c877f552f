//! One solve, driven by the browser's clock in slices that leave room for requests.

use std::sync::Arc;

use crate::{Begin, Job, NamedBytes, Phase, Reply, Scene, SearchEffort, Step, Update};
use gloo::timers::future::TimeoutFuture;
use neural::pipeline::{Effort, SolveError, Solver, Start, default_iterations};
use shared::checker::CheckedPlan;
use shared::event::{Event, Origin};
use shared::formats::{Benchmark, ExportFormat, Loaded, Summary, driver_rows, export};
use shared::instance::{Geometry, Instance, Metric};
use shared::plan::Plan;
use shared::search::sectors::bearing;

use super::helpers::Helpers;
use super::inputs::{self, Given};
use super::networks::{Networks, Own};
use super::{portrayal, reply};

/// All times are in seconds.
const SLICE: f64 = 0.04;
/// Sending and drawing a plan takes time, so large ones are shown less often.
const PAUSE_PER_NODE: f64 = 1e-5;
/// For helpers that are still loading: by default, and where the user has asked for them.
const PATIENCE: (f64, f64) = (1.0, 20.0);

fn now() -> f64 {
    js_sys::Date::now() / 1e3
}

pub struct Run {
    instance: Arc<Instance>,
    benchmark: Option<Benchmark>,
    notes: Vec<String>,
    solver: Solver<Helpers>,
    phase: Phase,
    is_watched: bool,
    budget: Option<f64>,
    /// How long the search may wait for its helpers, until it has begun.
    patience: Option<f64>,
    search_started: f64,
    search_seconds: f64,
    is_stopped: bool,
    has_improved: bool,
    first_plan: Option<Plan>,
    /// The plan that the page shows, and when it was sent.
    shown: Option<(CheckedPlan, f64)>,
}

/// From positions in the file to nodes.
fn in_nodes(instance: &Instance, plan: &Plan) -> Plan {
    let route = |stops: &Vec<usize>| {
        stops.iter().filter_map(|&position| instance.node_at_position(position)).collect()
    };
    Plan { routes: plan.routes.iter().map(route).collect() }
}

impl Run {
    pub async fn begin(
        job: Job,
        given: &Given,
        loaded: Loaded,
        own: Vec<Own>,
        networks: &mut Networks,
    ) -> Self {
        let (Loaded { instance, benchmark, notes }, mut choices) = (loaded, job.choices);
        let mut remarks = notes.clone();
        let processor = networks.prepare(own, &mut choices, &instance, &mut remarks).await;
        let start = match &job.begin {
            Begin::Build => networks.start(&choices, &instance, &mut remarks).await,
            Begin::Continue(plan) | Begin::Restore(plan) => Start::Plan(in_nodes(&instance, plan)),
        };
        let method = networks.method(&choices, &instance, &mut remarks).await;
        let nodes = || 0..instance.node_count();
        reply(&Reply::Opened(Box::new(Scene {
            name: instance.name().into(),
            problem: instance.problem(),
            points: instance.points().to_vec(),
            labels: nodes().map(|node| instance.label(node).to_string()).collect(),
            demands: nodes().map(|node| portrayal::amount(&instance, instance.demand(node))).collect(),
            positions: nodes().map(|node| instance.position_in_file(node)).collect(),
            columns: instance
                .columns()
                .iter()
                .map(|column| (column.header.clone(), column.cells.clone()))
                .collect(),
            capacity: portrayal::amount(&instance, instance.limits().capacity),
            is_in_kilometres: matches!(
                instance.distances().geometry(),
                Geometry::Coordinates(Metric::GreatCircle, _)
            ),
            benchmark: benchmark.clone(),
            notes: remarks,
            formats: ExportFormat::ALL
                .into_iter()
                .filter(|format| format.check_suits(&instance).is_ok())
                .collect(),
            subject: inputs::subject(&given.source, |_| 0),
            processor,
            origin: start.origin(),
            choices,
            models: networks.own.iter().map(portrayal::model).collect(),
        })));

        let (effort, workers) = match (&job.begin, choices.seconds) {
            (Begin::Restore(_), _) => (Effort::FirstPlan, Some(1)),
            (_, Some(_)) => (Effort::Clock, choices.workers),
            (_, None) => (Effort::Iterations(default_iterations(&instance)), choices.workers),
        };
        let helpers = Helpers::spawn(&given.source, &instance, workers);
        let instance = Arc::new(instance);
        Self {
            solver: Solver::with_crew(instance.clone(), start, effort, choices.seed, helpers)
                .with_method(method),
            instance,
            benchmark,
            notes,
            phase: Phase::Constructing,
            is_watched: job.is_watched,
            budget: choices.seconds,
            patience: Some(if workers.is_some() { PATIENCE.1 } else { PATIENCE.0 }),
            search_started: now(),
            search_seconds: 0.0,
            is_stopped: false,
            has_improved: false,
            first_plan: None,
            shown: None,
        }
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    pub fn is_active(&self) -> bool {
        matches!(self.phase, Phase::Constructing | Phase::Improving)
    }

    fn end(&mut self) {
        self.phase = Phase::Done;
        self.solver.crew().dismiss();
    }

    pub fn proceed(&mut self) {
        if self.phase == Phase::Waiting {
            (self.phase, self.search_started) = (Phase::Improving, now());
        }
    }

    pub fn stop(&mut self) {
        (self.is_stopped, self.is_watched) = (true, false);
        self.proceed();
    }

    pub async fn advance(&mut self) {
        // Only a timer lets the browser deliver a request. It takes at least 4 ms, which pass during the slice.
        let timer = TimeoutFuture::new(0);
        if self.is_awaiting_helpers() {
            return TimeoutFuture::new(10).await;
        }
        match self.slice().await {
            Ok(update) => reply(&Reply::Updated(update)),
            Err(error) => {
                self.end();
                reply(&match error {
                    SolveError::Device(error) => Reply::DeviceLost(error.to_string()),
                    error => Reply::Failed(error.to_string()),
                });
            }
        }
        timer.await;
    }

    /// The search's clock starts once they have joined, or it is plain that one will not.
    fn is_awaiting_helpers(&mut self) -> bool {
        let Some(patience) = self.patience.filter(|_| self.phase == Phase::Improving) else { return false };
        if self.is_stopped || self.solver.crew().have_joined() || now() > self.search_started + patience {
            (self.patience, self.search_started) = (None, now());
        }
        self.patience.is_some()
    }

    fn spent(&self) -> f64 {
        match self.budget {
            _ if self.is_stopped => 1.0,
            // The clock may not have moved yet.
            Some(0.0) if self.phase == Phase::Improving => 1.0,
            Some(seconds) if self.phase == Phase::Improving => (now() - self.search_started) / seconds,
            _ => 0.0,
        }
    }

    async fn slice(&mut self) -> Result<Update, SolveError> {
        let (deadline, phase) = (now() + SLICE, self.phase);
        let (mut steps, mut odds, mut origin, mut segmentation) = (Vec::new(), Vec::new(), None, None);
        // A slice ends with construction, so the page sees the first plan before the search changes it.
        while origin.is_none() && !self.solver.is_done() && now() < deadline {
            let stepped = self.solver.step(self.spent(), |event| match event {
                Event::Weighed(candidates) => odds = candidates,
                Event::StopChosen { from, to } => {
                    steps.push(Step { from, to, odds: std::mem::take(&mut odds) })
                }
                Event::Constructed(by) => origin = Some(by),
                Event::PlanImproved => self.has_improved = true,
                Event::Segmented(latest) => segmentation = Some(latest),
                Event::Repairing | Event::Stepped { .. } => {}
            });
            stepped.await?;
        }
        if phase == Phase::Improving {
            self.search_seconds = now() - self.search_started;
        } else if origin.is_some() {
            self.phase = Phase::Waiting;
            if !self.is_watched || origin != Some(Origin::Policy) {
                self.proceed();
            }
        }

        let pause = PAUSE_PER_NODE * self.instance.node_count() as f64;
        let is_due = self.has_improved && self.shown.as_ref().is_none_or(|(_, sent)| now() > sent + pause);
        let mut better = None;
        if is_due || self.solver.is_done() {
            // Around the depot, so that neighbours differ in colour and a route keeps its own as the plan improves.
            let best =
                self.solver.best()?.sorted_by_key(|stops| bearing(&self.instance, stops.iter().copied()));
            better = Some(portrayal::shown(&self.instance, &best));
            self.first_plan.get_or_insert_with(|| best.plan().clone());
            (self.shown, self.has_improved) = (Some((best, now())), false);
        }
        let (seconds, iterations) = (self.search_seconds, self.solver.iterations());
        let search = SearchEffort { seconds, workers: self.solver.crew().workers(), iterations };
        if self.solver.is_done() {
            self.end();
        }
        Ok(Update { phase: self.phase, origin, search, steps, better, segmentation })
    }

    pub fn export(&self, format: ExportFormat) {
        let Some((plan, _)) = &self.shown else { return };
        let (instance, benchmark) = (&self.instance, self.benchmark.as_ref());
        // The page offers only the formats that suit the instance.
        if let Ok(text) = export(
            format,
            Summary { instance, plan, benchmark, notes: &self.notes, seconds: self.search_seconds },
        ) {
            let name = format!("{}-plan.{}", self.instance.name(), format.extension());
            reply(&Reply::Exported(NamedBytes { name, bytes: text.into_bytes() }));
        }
    }

    pub fn driver_sheets(&self) {
        self.shown
            .iter()
            .for_each(|(plan, _)| reply(&Reply::DriverSheets(driver_rows(&self.instance, plan))));
    }

    pub fn patterns(&self, length: usize) {
        if let (Some(rollout), Some((elite, _))) = (&self.first_plan, &self.shown) {
            reply(&Reply::Patterns(portrayal::patterns(&self.instance, rollout, elite.plan(), length)));
        }
    }

    pub async fn segments(&self, networks: &mut Networks) {
        let segmentation = match networks.segmenter().await {
            Ok(segmenter) => self.solver.segment_best(segmenter).await.map_err(|error| error.to_string()),
            Err(error) => Err(format!("the segmenter did not load: {error}")),
        };
        reply(&Reply::Segments(segmentation));
    }
}
