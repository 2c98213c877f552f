//! The options that decide the first plan.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use neural::pipeline::{Effort, Start};
use neural::policy::Decoding;
use neural::policy::local::budget;
use neural::weights::Role;
use shared::formats::read_start;
use shared::instance::{Instance, Problem};
use shared::refusal::Refusal;

use crate::files::Contents;
use crate::models::Models;

const DEFAULT_ROLLOUTS: usize = 100;
/// Every rollout holds its own copy of the plan.
const MOST_ROLLOUT_STOPS: usize = 100_000_000;
/// Below this much time for each stop, the policy would take too much of it from the search.
const LEAST_TIME_PER_STOP: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, ValueEnum)]
enum DecodeChoice {
    /// One rollout that takes the best score at each step
    Greedy,
    /// The best of several sampled rollouts
    Sampled,
    /// The best of several greedy rollouts from different first stops
    MultiStart,
    /// Multi-start in each of the eight symmetries
    Augmented,
    /// Rounds of rollouts that keep a growing start of the best one
    Staged,
    /// Beams of rollouts, of which the most promising go on at each step
    Beam,
}

#[derive(clap::Args)]
pub struct Construction {
    /// The first plan: auto, policy, savings, or a plan's file. Auto is the policy for a CVRP with
    /// coordinates, or if a policy option is given, and savings otherwise
    #[arg(long, value_name = "START", default_value = "auto")]
    start: PathBuf,
    /// [default: with --search none the best for the policy, else greedy]
    #[arg(long, value_enum, help_heading = HEADING)]
    decode: Option<DecodeChoice>,
    /// Rollouts, or for staged and beam decoding their work in all [default: 100, or by size]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    rollouts: Option<NonZeroUsize>,
}

const HEADING: &str = "Policy options";

impl Construction {
    /// The file that these options may read.
    pub fn path(&self) -> &Path {
        &self.start
    }

    pub fn start(
        &self,
        instance: &Instance,
        effort: Effort,
        time: Option<Duration>,
        models: &Models,
    ) -> Result<Start> {
        let has_policy_option = self.decode.is_some() || self.rollouts.is_some();
        let is_policy_meant = has_policy_option
            || models.has(Role::Policy { problem: instance.problem() })
            || models.insists_on_a_gpu() && !models.is_any_used();
        match self.start.to_str() {
            Some("policy") => self.policy(instance, effort, models),
            Some("auto") if is_policy_meant || does_policy_pay(instance, time) => {
                self.policy(instance, effort, models)
            }
            _ if has_policy_option => {
                let cause = "--decode and --rollouts are for the policy, and --start does not use it";
                Err(Refusal::new(cause, "Leave them out, or use --start policy").into())
            }
            Some("auto" | "savings") => Ok(Start::Savings),
            _ if !self.start.exists() => {
                let cause = format!("there is no start or file called {}", self.start.display());
                Err(Refusal::new(cause, "Give auto, policy, savings, or a plan's file").into())
            }
            _ => {
                let mut notes = Vec::new();
                let plan = read_start(Contents::of(&self.start)?.as_file(), instance, &mut notes)?;
                notes.iter().for_each(|note| eprintln!("{note}"));
                Ok(Start::Plan(plan))
            }
        }
    }

    fn policy(&self, instance: &Instance, effort: Effort, models: &Models) -> Result<Start> {
        let (stops, asked) = (instance.stops().len(), self.rollouts.map(NonZeroUsize::get));
        let rollouts = asked.unwrap_or(DEFAULT_ROLLOUTS);
        // Each rollout's state and features cost about as much as 10,000 stops do.
        let most = MOST_ROLLOUT_STOPS / stops.max(10_000);
        if rollouts > most {
            return Err(Refusal::new(
                format!("{rollouts} rollouts would not fit in memory"),
                format!("Ask for at most {most}"),
            )
            .into());
        }
        let policy = models.policy(instance.problem())?;
        let is_alone = effort == Effort::FirstPlan || asked.is_some();
        let decoding = match self.decode {
            None if is_alone => policy.thorough_decoding(instance, asked),
            Some(DecodeChoice::Greedy) if asked.is_some_and(|rollouts| rollouts > 1) => {
                return Err(Refusal::new(
                    "greedy decoding makes one rollout",
                    "Leave out --rollouts, or choose another --decode",
                )
                .into());
            }
            None | Some(DecodeChoice::Greedy) => Decoding::Greedy,
            Some(DecodeChoice::Sampled) => Decoding::Sampled { rollouts },
            Some(DecodeChoice::MultiStart) => Decoding::MultiStart { rollouts },
            Some(DecodeChoice::Augmented) => Decoding::Augmented { rollouts },
            Some(DecodeChoice::Staged) => budget::staged(instance, asked),
            Some(DecodeChoice::Beam) => budget::beams(instance, asked),
        };
        policy.check(instance, decoding)?;
        Ok(Start::Policy(policy, decoding))
    }
}

/// Where the policy beats savings at equal time, as measured in docs/benchmarks.md. It cannot see a matrix.
fn does_policy_pay(instance: &Instance, time: Option<Duration>) -> bool {
    instance.problem() == Problem::Cvrp
        && instance.distances().has_coordinates()
        && time.is_none_or(|time| time >= LEAST_TIME_PER_STOP * instance.node_count() as u32)
}
