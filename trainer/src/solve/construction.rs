//! The options that decide the first plan.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use neural::pipeline::{Effort, Start};
use neural::policy::Decoding;
use shared::formats::read_start;
use shared::instance::Instance;
use shared::refusal::Refusal;

use crate::device::DeviceChoice;
use crate::files::Contents;
use crate::models;

/// The choices that staged decoding makes in all: a few seconds on one core.
const STAGED_STEPS: usize = 450_000;
const DEFAULT_ROLLOUTS: usize = 100;
/// Every rollout holds its own copy of the plan.
const MOST_ROLLOUT_STOPS: usize = 100_000_000;

#[derive(Clone, Copy, ValueEnum)]
enum DecodeChoice {
    /// One rollout that takes the best score at each step
    Greedy,
    /// The best of several sampled rollouts
    Sampled,
    /// The best of several greedy rollouts from different first stops
    MultiStart,
    /// Rounds of rollouts that keep a growing start of the best one
    Staged,
}

#[derive(clap::Args)]
pub struct Construction {
    /// The first plan: auto, policy, savings, or a plan's file. Auto is savings, or the policy if a
    /// policy option is given
    #[arg(long, value_name = "START", default_value = "auto")]
    start: PathBuf,
    /// A weights file to use in place of the built-in one
    #[arg(long, value_name = "WEIGHTS", help_heading = HEADING)]
    model: Vec<PathBuf>,
    /// [default: staged with --search none, else greedy]
    #[arg(long, value_enum, help_heading = HEADING)]
    decode: Option<DecodeChoice>,
    /// Rollouts, or for staged decoding their work in all [default: 100, or by size if staged]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    rollouts: Option<NonZeroUsize>,
    /// Where the network runs
    #[arg(long, value_enum, default_value_t = DeviceChoice::Cpu, help_heading = HEADING)]
    device: DeviceChoice,
}

const HEADING: &str = "Policy options";

impl Construction {
    pub fn model_paths(&self) -> impl Iterator<Item = &Path> {
        self.model.iter().map(PathBuf::as_path)
    }

    pub fn start(&self, instance: &Instance, effort: Effort) -> Result<Start> {
        let has_policy_option = !self.model.is_empty() || self.decode.is_some() || self.rollouts.is_some();
        match self.start.to_str() {
            Some("policy") => self.policy(instance, effort),
            Some("auto") if has_policy_option || self.device == DeviceChoice::Gpu => {
                self.policy(instance, effort)
            }
            _ if has_policy_option => Err(Refusal::new(
                "--model, --decode and --rollouts are for the policy, and --start does not use it",
                "Leave them out, or use --start policy",
            )
            .into()),
            Some("auto" | "savings") => Ok(Start::Savings),
            _ => {
                let mut notes = Vec::new();
                let plan = read_start(Contents::of(&self.start)?.as_file(), instance, &mut notes)?;
                notes.iter().for_each(|note| eprintln!("{note}"));
                Ok(Start::Plan(plan))
            }
        }
    }

    fn policy(&self, instance: &Instance, effort: Effort) -> Result<Start> {
        let (stops, asked) = (instance.stops().len(), self.rollouts.map(NonZeroUsize::get));
        let rollouts = asked.unwrap_or(DEFAULT_ROLLOUTS);
        // Each rollout's state and features weigh about as much as 1,000 stops do.
        let most = MOST_ROLLOUT_STOPS / stops.max(1000);
        if rollouts > most {
            return Err(Refusal::new(
                format!("{rollouts} rollouts would not fit in memory"),
                format!("Ask for at most {most}"),
            )
            .into());
        }
        let is_alone = effort == Effort::FirstPlan || asked.is_some();
        let decoding =
            match self.decode.unwrap_or(if is_alone { DecodeChoice::Staged } else { DecodeChoice::Greedy }) {
                DecodeChoice::Greedy => Decoding::Greedy,
                DecodeChoice::Sampled => Decoding::Sampled { rollouts },
                DecodeChoice::MultiStart => Decoding::MultiStart { rollouts },
                DecodeChoice::Staged => {
                    Decoding::staged(asked.map_or(STAGED_STEPS, |rollouts| rollouts * stops), stops)
                }
            };
        let weights = models::policy_weights(&self.model, instance.problem())?;
        let (device, name) = self.device.open()?;
        eprintln!("device: {name}");
        Ok(Start::Policy(weights.policy(instance.problem(), &device).context("--model")?, decoding))
    }
}
