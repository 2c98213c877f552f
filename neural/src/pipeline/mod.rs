//! Solving, as a stepper: construct, improve, check. The caller owns the clock and the drawing.

mod annealing;
mod delegator;
mod method;
mod rule;

use std::sync::Arc;

use shared::checker::{CheckedPlan, certify};
use shared::delegation::{Backbone, BackboneError, OwnSearch};
use shared::event::{Event, Origin, Segmentation};
use shared::instance::{Instance, Problem};
use shared::plan::Plan;
use shared::random::seeded;
use shared::savings::savings;
use shared::search::Progress;
use shared::search::team::{Crew, Nobody};

use self::annealing::Annealing;
use self::delegator::Delegator;
pub use self::method::{Method, Search};
pub use self::rule::Rule;
use self::rule::Situation;
use crate::device::DeviceError;
use crate::guide::Segmenter;
use crate::policy::{Decoder, Decoding, Policy};

/// More time than an instant would find nothing better for so few.
const MOST_TINY_STOPS: usize = 15;
/// At most a few milliseconds of search.
const ITERATIONS_PER_STEP: u64 = 128;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a solve makes only one")]
pub enum Start {
    /// The policy's `check` must have passed.
    Policy(Policy, Decoding),
    Savings,
    /// It may lack stops or break limits, and is repaired if it does.
    Plan(Plan),
}

impl Start {
    pub fn origin(&self) -> Origin {
        match self {
            Self::Policy(..) => Origin::Policy,
            Self::Savings => Origin::Savings,
            Self::Plan(_) => Origin::Plan,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Stop at the first feasible plan.
    FirstPlan,
    Iterations(u64),
    /// Search until the caller says that its time is spent. A tiny instance is done sooner.
    Clock,
}

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error(transparent)]
    Backbone(#[from] BackboneError),
    #[error(
        "no plan with at most {0} vehicles was found before the search ended. Allow more vehicles, or a longer search"
    )]
    FleetNotMet(usize),
    #[error("the solver made a plan that fails its check, which is a fault in Routeloom: {0}")]
    FailedCheck(String),
}

enum Stage {
    Decoding(Decoder),
    /// Savings has yet to run, or the given plan to be taken.
    Starting(Option<Plan>),
    Constructed,
    Annealing(Box<Annealing>),
    Delegating(Box<Delegator>),
}

pub struct Solver<C = Nobody> {
    instance: Arc<Instance>,
    effort: Effort,
    method: Method,
    seed: u64,
    crew: C,
    stage: Stage,
    first_plan: Plan,
    has_plan: bool,
    iterations: u64,
    /// The share of the caller's time that went before the first iteration.
    spent_before: Option<f64>,
    is_done: bool,
}

/// The iterations for an instance when the user sets no budget: an instant for ten stops, about a
/// second for a few hundred, and then growing with the square root of the size.
pub fn default_iterations(instance: &Instance) -> u64 {
    let stops = instance.stops().len() as f64;
    let rebuilds = (30.0 * stops * stops).min(30_000.0 * stops.sqrt()) as u64;
    // A kick and its descent cost about as much as this many rebuilds.
    2_000 + if instance.problem() == Problem::Tsp { rebuilds / 30 } else { rebuilds }
}

impl Solver {
    pub fn new(instance: Arc<Instance>, start: Start, effort: Effort, seed: u64) -> Self {
        Self::with_crew(instance, start, effort, seed, Nobody)
    }
}

impl<C: Crew> Solver<C> {
    /// The crew shares the search. An effort in iterations is for each of its members.
    pub fn with_crew(instance: Arc<Instance>, start: Start, effort: Effort, seed: u64, crew: C) -> Self {
        let is_tiny = effort == Effort::Clock && instance.stops().len() <= MOST_TINY_STOPS;
        let effort = if is_tiny { Effort::Iterations(4 * default_iterations(&instance)) } else { effort };
        let stage = match start {
            Start::Policy(policy, decoding) => {
                Stage::Decoding(Decoder::new(policy, instance.clone(), decoding, seeded(seed, 0)))
            }
            Start::Savings => Stage::Starting(None),
            Start::Plan(plan) => Stage::Starting(Some(plan)),
        };
        Self {
            instance,
            effort,
            method: Method::default(),
            seed,
            crew,
            stage,
            first_plan: Plan::default(),
            has_plan: false,
            iterations: 0,
            spent_before: None,
            is_done: false,
        }
    }

    /// By default the plan is annealed, without segments.
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Whether the next step chooses routes or scores edges, rather than searching.
    pub fn will_guide(&self) -> bool {
        match &self.stage {
            Stage::Annealing(annealing) => annealing.is_advice_due(),
            Stage::Delegating(delegator) => delegator.is_between_steps(),
            _ => false,
        }
    }

    pub fn crew(&mut self) -> &mut C {
        &mut self.crew
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// Does a little work. `spent` is the share of the caller's time that has gone, or 0 without a
    /// time limit. From 1 on the solver winds up: it is done within a few steps, and a policy that
    /// has not finished a rollout gives way to savings.
    pub async fn step(&mut self, spent: f64, mut report: impl FnMut(Event)) -> Result<(), SolveError> {
        let is_late = spent >= 1.0;
        match &mut self.stage {
            Stage::Decoding(decoder) => {
                match if is_late { decoder.conclude(&mut report) } else { decoder.step(&mut report).await? } {
                    Some(plan) => self.constructed(plan, Origin::Policy, report),
                    None if is_late => self.stage = Stage::Starting(None),
                    None => {}
                }
            }
            Stage::Starting(plan) => match plan.take() {
                Some(plan) => self.constructed(plan, Origin::Plan, report),
                None => self.constructed(savings(&self.instance), Origin::Savings, report),
            },
            Stage::Constructed if is_late && self.has_plan => self.is_done = true,
            Stage::Constructed => {
                if self.has_plan && self.delegate(self.first_plan.clone()) {
                    return Ok(());
                }
                let (instance, plan, rule) =
                    (self.instance.clone(), self.first_plan.clone(), self.method.rule.clone());
                let annealing = Annealing::begin(instance, plan, rule, self.seed, &mut self.crew);
                if !self.has_plan && annealing.lead.best().is_some() {
                    self.has_plan = true;
                    report(Event::PlanImproved);
                }
                self.stage = Stage::Annealing(Box::new(annealing));
            }
            Stage::Annealing(_) | Stage::Delegating(_) => self.improve(spent, report).await?,
        }
        Ok(())
    }

    /// Whether the method takes over from this feasible plan.
    fn delegate(&mut self, plan: Plan) -> bool {
        let delegator = Delegator::new(
            self.instance.clone(),
            &self.method,
            plan,
            seeded(self.seed, u64::MAX - 1),
            &mut self.crew,
        );
        let Some(delegator) = delegator else { return false };
        (self.stage, self.iterations, self.spent_before) = (Stage::Delegating(Box::new(delegator)), 0, None);
        true
    }

    /// Steps need a feasible plan, so our own search mends the first.
    fn is_mending_for_steps(&self) -> bool {
        matches!(self.stage, Stage::Annealing(_)) && !matches!(self.method.search, Search::Anneal)
    }

    /// The iterations that are left, and the progress.
    fn budget(&mut self, spent: f64) -> (u64, Progress) {
        let counted =
            |total: u64| (total.saturating_sub(self.iterations), Progress::counted(self.iterations, total));
        let (left, progress) = match self.effort {
            Effort::FirstPlan => counted(if self.has_plan { 0 } else { default_iterations(&self.instance) }),
            // Mending the first plan must not spend the steps' budget, which may count another solver's trials.
            Effort::Iterations(total) if self.is_mending_for_steps() => {
                counted(total.max(default_iterations(&self.instance)))
            }
            Effort::Iterations(total) => counted(total),
            Effort::Clock => {
                let before = *self.spent_before.get_or_insert(spent.min(1.0 - f64::EPSILON));
                let spent = ((spent - before) / (1.0 - before)).clamp(1e-9, 1.0);
                let planned_iterations = self.iterations as f64 / spent;
                // A team's round is long, and must not outlast the time.
                let left = (planned_iterations * (1.0 - spent)) as u64;
                (left.max(ITERATIONS_PER_STEP), Progress { spent, planned_iterations })
            }
        };
        (if spent >= 1.0 { 0 } else { left }, progress)
    }

    async fn improve(&mut self, spent: f64, mut report: impl FnMut(Event)) -> Result<(), SolveError> {
        let (left, progress) = self.budget(spent);
        let is_mending = self.is_mending_for_steps();
        self.is_done = left == 0;
        match &mut self.stage {
            Stage::Delegating(delegator) => {
                // Until a step has ended, the clock says nothing of how many iterations it allows.
                let left = if left > 0 && self.effort == Effort::Clock && self.iterations == 0 {
                    u64::MAX
                } else {
                    left
                };
                self.iterations += delegator.advance(left, &mut self.crew, report).await?;
            }
            Stage::Annealing(annealing) => {
                let (iterations, has_improved) = annealing.advance(left, progress, &mut self.crew).await?;
                self.iterations += iterations;
                if has_improved {
                    self.has_plan = true;
                    report(Event::PlanImproved);
                }
                if let Some(plan) = is_mending.then(|| annealing.lead.best()).flatten() {
                    self.delegate(plan);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn constructed(&mut self, plan: Plan, origin: Origin, mut report: impl FnMut(Event)) {
        self.has_plan = certify(&self.instance, plan.clone()).is_ok();
        self.is_done = self.has_plan && self.effort == Effort::FirstPlan;
        (self.first_plan, self.stage) = (plan, Stage::Constructed);
        report(Event::Constructed(origin));
        report(if self.has_plan { Event::PlanImproved } else { Event::Repairing });
    }

    /// How the segmenter would cut the whole of the best plan for a step of LNS.
    pub async fn segment_best(&self, segmenter: Segmenter) -> Result<Segmentation, SolveError> {
        let (instance, best, open) = (&*self.instance, self.best()?, &Vec::from_iter(self.instance.stops()));
        let experience = self.iterations as f64 / instance.node_count() as f64;
        let situation = Situation {
            instance,
            plan: best.plan(),
            open,
            experience,
            age: &|_| 0,
            look_ahead: &|_| Ok(Vec::new()),
        };
        Ok(Rule::Learned(segmenter).cut(&situation, OwnSearch.cutting(), &mut seeded(self.seed, 0)).await?.1)
    }

    /// The best plan so far, checked. Call it after an [`Event::PlanImproved`], or when done.
    pub fn best(&self) -> Result<CheckedPlan, SolveError> {
        let plan = match &self.stage {
            Stage::Annealing(annealing) => annealing.lead.best(),
            Stage::Delegating(delegator) => Some(delegator.best()),
            _ => self.has_plan.then(|| self.first_plan.clone()),
        };
        let plan =
            plan.ok_or(SolveError::FleetNotMet(self.instance.limits().vehicles.unwrap_or_default()))?;
        certify(&self.instance, plan).map_err(|report| {
            SolveError::FailedCheck(
                report
                    .violations
                    .iter()
                    .take(1)
                    .map(|violation| violation.describe(&self.instance).to_string())
                    .collect(),
            )
        })
    }
}
