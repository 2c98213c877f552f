//! Driving solvers by the clock: one on each thread, until the budget ends or the user interrupts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressBar;
use neural::pipeline::{Effort, Solver, Start};
use rand::RngExt;
use shared::checker::CheckedPlan;
use shared::event::{Event, Origin};
use shared::formats::short;
use shared::instance::Instance;
use shared::random::seeded;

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
    pub effort: Effort,
    pub seed: u64,
    pub started: Instant,
    pub time: Option<Duration>,
}

impl Race {
    pub fn run(&self, threads: usize) -> Result<CheckedPlan> {
        // Against a clock, searches that share a core only make each other late.
        let threads = thread::available_parallelism()
            .ok()
            .filter(|_| self.time.is_some())
            .map_or(threads, |cores| threads.min(cores.get()));
        let bar = progress::bar("solving", BAR_LENGTH);
        let outcomes: Vec<_> = thread::scope(|scope| {
            let others: Vec<_> = (1..threads as u64)
                .map(|index| scope.spawn(move || self.drive(seeded(self.seed, index).random(), None)))
                .collect();
            let joined = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|_| Err(anyhow!("a search thread failed"))));
            [self.drive(self.seed, Some(&bar))].into_iter().chain(joined).collect()
        });
        bar.finish_and_clear();
        let cost = |outcome: &Result<CheckedPlan>| outcome.as_ref().map_or(f64::INFINITY, CheckedPlan::cost);
        outcomes.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).context("no search ran")?
    }

    /// The share of the time that has gone.
    fn spent(&self) -> f64 {
        let reserve = RESERVE.0 + RESERVE.1 * self.instance.node_count() as u32;
        match self.time {
            _ if IS_INTERRUPTED.load(Ordering::Relaxed) => 1.0,
            Some(time) => {
                self.started.elapsed().as_secs_f64()
                    / time.saturating_sub(reserve).max(time / 2).as_secs_f64()
            }
            None => 0.0,
        }
    }

    /// Only the solver that has the bar speaks to the user.
    fn drive(&self, seed: u64, bar: Option<&ProgressBar>) -> Result<CheckedPlan> {
        let mut solver = Solver::new(self.instance.clone(), self.start.clone(), self.effort, seed);
        let (mut drawn, mut chosen, mut has_improved) = (Instant::now(), 0, false);
        while !solver.is_done() {
            let spent = self.spent();
            pollster::block_on(solver.step(spent, |event| match (event, bar) {
                (Event::StopChosen { .. }, _) => chosen += 1,
                (Event::PlanImproved, _) => has_improved = true,
                (Event::Constructed(Origin::Savings), Some(bar))
                    if matches!(self.start, Start::Policy(..)) =>
                {
                    bar.suspend(|| {
                        eprintln!("The policy had no time to finish, so the plan is from savings.")
                    });
                }
                (Event::Repairing, Some(bar)) if self.start.origin() != Origin::Plan => {
                    bar.suspend(|| eprintln!("The first plan needs too many vehicles, so it is repacked."));
                }
                (Event::Constructed(_) | Event::Repairing, _) => {}
            }))?;
            if let Some(bar) = bar.filter(|bar| drawn.elapsed() > REDRAW_EVERY && !bar.is_hidden()) {
                let done = match self.effort {
                    Effort::FirstPlan => chosen as f64 / self.instance.node_count() as f64,
                    Effort::Iterations(total) => solver.iterations() as f64 / total as f64,
                    Effort::Clock => spent,
                };
                bar.set_position((done * BAR_LENGTH as f64) as u64);
                if std::mem::take(&mut has_improved) {
                    bar.set_message(format!("cost {}", short(solver.best()?.cost())));
                }
                drawn = Instant::now();
            }
        }
        Ok(solver.best()?)
    }
}
