//! Driving the solver by the clock, until the budget ends or the user interrupts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::Result;
use burn::module::Module;
use indicatif::ProgressBar;
use neural::device::cpu;
use neural::pipeline::{Effort, Method, Rule, SolveError, Solver, Start};
use neural::policy::Decoding;
use shared::checker::CheckedPlan;
use shared::delegation::Part;
use shared::event::{Event, Origin};
use shared::formats::short;
use shared::instance::{Instance, Node};
use shared::plan::Plan;
use shared::search::sectors::sectors;

use super::threads::Threads;
use super::trace::Trace;
use crate::progress;

const BAR_LENGTH: u64 = 1000;
const REDRAW_EVERY: Duration = Duration::from_millis(250);
/// Kept back from `--time` to check and write the plan: this much, and this much a node.
const RESERVE: (Duration, Duration) = (Duration::from_millis(10), Duration::from_nanos(1000));

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The first signal asks for the best plan so far, and a second insists.
pub fn listen_for_signals() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            process::exit(1);
        }
    })?)
}

pub struct Race {
    pub instance: Arc<Instance>,
    pub start: Start,
    pub method: Method,
    pub effort: Effort,
    pub seed: u64,
    pub started: Instant,
    pub time: Option<Duration>,
    pub is_traced: bool,
}

pub struct Finish {
    pub plan: CheckedPlan,
    pub trace: Trace,
    /// What ended the search before its time.
    pub failure: Option<SolveError>,
}

impl Race {
    pub fn run(&self, threads: usize) -> Result<Finish> {
        // Against a clock, threads that share a core only make each other late.
        let threads = thread::available_parallelism()
            .ok()
            .filter(|_| self.time.is_some())
            .map_or(threads, |cores| threads.min(cores.get()));
        let bar = progress::bar("solving", BAR_LENGTH);
        let start = self.shared_start(threads).unwrap_or_else(|| self.start.clone());
        let outcome = self.drive(start, Threads::spawn(&self.instance, threads - 1)?, &bar);
        bar.finish_and_clear();
        outcome
    }

    /// The share of the time that has gone.
    fn spent(&self, elapsed: Duration) -> f64 {
        let reserve = RESERVE.0 + RESERVE.1 * self.instance.node_count() as u32;
        match self.time {
            _ if IS_INTERRUPTED.load(Ordering::Relaxed) => 1.0,
            Some(time) => elapsed.as_secs_f64() / time.saturating_sub(reserve).max(time / 2).as_secs_f64(),
            None => 0.0,
        }
    }

    /// The greedy policy's plan, with a sector for each thread. `None` leaves the first plan to the lead.
    fn shared_start(&self, threads: usize) -> Option<Start> {
        let Start::Policy(policy, Decoding::Greedy) = &self.start else { return None };
        if self.effort == Effort::FirstPlan || policy.devices() != [cpu()] {
            return None;
        }
        let sectors = sectors(&self.instance, threads)?;
        thread::scope(|scope| {
            let spawn = |sector| thread::Builder::new().spawn_scoped(scope, move || self.construct(sector));
            let builders: Vec<_> = sectors.iter().map(spawn).collect();
            let parts = builders.into_iter().map(|builder| builder.ok()?.join().ok()?);
            Some(Start::Plan(Plan { routes: parts.collect::<Option<Vec<_>>>()?.concat() }))
        })
    }

    /// The sector's routes, unless the time ends first.
    fn construct(&self, sector: &Part) -> Option<Vec<Vec<Node>>> {
        let mut solver =
            Solver::new(sector.instance.clone(), self.start.clone(), Effort::FirstPlan, self.seed);
        while !solver.is_done() && self.spent(self.started.elapsed()) < 1.0 {
            pollster::block_on(solver.step(0.0, drop)).ok()?;
        }
        Some(sector.outward(solver.best().ok()?.routes()))
    }

    fn drive(&self, start: Start, crew: Threads, bar: &ProgressBar) -> Result<Finish> {
        let mut solver = Solver::with_crew(self.instance.clone(), start, self.effort, self.seed, crew)
            .with_method(self.method.clone());
        let (mut drawn, mut chosen, mut trace, mut failure) = (Instant::now(), 0, Trace::default(), None);
        // Whether a better plan has yet to be shown, and to be traced.
        let (mut is_news, mut off_the_clock) = ([false; 2], Duration::ZERO);
        while !solver.is_done() && failure.is_none() {
            let (began, is_guiding) = (Instant::now(), solver.will_guide());
            let spent = self.spent(began - self.started - off_the_clock);
            let step = solver.step(spent, |event| match event {
                Event::StopChosen { .. } => chosen += 1,
                Event::PlanImproved => is_news = [true; 2],
                Event::Stepped { edges, changed } => trace.latest.count_step(edges, changed),
                other => {
                    self.remark(&other).into_iter().for_each(|remark| bar.suspend(|| eprintln!("{remark}")))
                }
            });
            failure = pollster::block_on(step).err();
            if is_guiding && matches!(self.method.rule, Some(Rule::Oracle)) {
                off_the_clock += began.elapsed();
            } else if is_guiding {
                trace.latest.guiding_seconds += began.elapsed().as_secs_f64();
            }
            if self.is_traced && is_news[1] {
                let seconds = (self.started.elapsed() - off_the_clock).as_secs_f64();
                if trace.is_due(seconds) {
                    trace.note(seconds, solver.best()?.cost());
                    is_news[1] = false;
                }
            }
            if began > drawn + REDRAW_EVERY && !bar.is_hidden() {
                let done = match self.effort {
                    Effort::FirstPlan => chosen as f64 / self.instance.node_count() as f64,
                    Effort::Iterations(total) => solver.iterations() as f64 / total as f64,
                    Effort::Clock => spent,
                };
                bar.set_position((done * BAR_LENGTH as f64) as u64);
                if std::mem::take(&mut is_news[0]) {
                    bar.set_message(format!("cost {}", short(solver.best()?.cost())));
                }
                drawn = Instant::now();
            }
        }
        let plan = solver.best().map_err(|error| failure.take().unwrap_or(error))?;
        trace.note((self.started.elapsed() - off_the_clock).as_secs_f64(), plan.cost());
        Ok(Finish { plan, trace, failure })
    }

    fn remark(&self, event: &Event) -> Option<&'static str> {
        match event {
            Event::Constructed(Origin::Savings) if matches!(self.start, Start::Policy(..)) => {
                Some("The policy had no time to finish, so the plan is from savings.")
            }
            Event::Repairing if self.start.origin() != Origin::Plan => {
                Some("The first plan needs too many vehicles, so it is repacked.")
            }
            _ => None,
        }
    }
}
