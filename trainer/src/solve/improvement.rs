//! The options that decide how the first plan is improved.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use neural::pipeline::{Method, Rule, Search, default_iterations};
use neural::weights::Role;
use shared::instance::{Instance, Problem};
use shared::refusal::Refusal;

use crate::lkh::{DEFAULT_TRIALS, Lkh};
use crate::models::Models;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SearchChoice {
    /// Annealed ruin and recreate for routes; Lin-Kernighan moves for a tour
    Anneal,
    /// The same, on a few neighbouring routes at a time, drawn at random
    Lns,
    /// As lns, with the routes chosen by Learning to Delegate's selector
    L2d,
    /// The LKH-3 program that --lkh names
    Lkh,
    /// Return the constructed plan
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SegmentChoice {
    /// Whatever measured best for the search and the instance
    Auto,
    /// Freeze the edges that the segmenter expects to stay
    Learned,
    None,
    /// As learned, but both edges of an unstable stop are cut, as in the paper
    LearnedStops,
    /// A control: cut edges at random, at the same rate
    Random,
    /// A control: cut the longest edges
    Longest,
    /// A control: cut where the plan changed last
    Recent,
    /// A bound: cut what a plain step would change. That step is not on the clock, and Ctrl-C waits for it
    Oracle,
}

#[derive(clap::Args)]
pub struct Improvement {
    #[arg(long, value_enum, default_value_t = SearchChoice::Anneal)]
    search: SearchChoice,
    /// Which segments of the plan are frozen while the rest is searched
    #[arg(long, value_enum, default_value_t = SegmentChoice::Auto)]
    segment: SegmentChoice,
    /// Your LKH-3 program, for --search lkh
    #[arg(long, value_name = "PATH")]
    lkh: Option<PathBuf>,
}

impl Improvement {
    pub fn searches(&self) -> bool {
        self.search != SearchChoice::None
    }

    pub fn default_iterations(&self, instance: &Instance) -> u64 {
        if self.search == SearchChoice::Lkh { DEFAULT_TRIALS } else { default_iterations(instance) }
    }

    pub fn method(&self, instance: &Instance, models: &Models) -> Result<Method> {
        let search = match (self.search, &self.lkh) {
            (SearchChoice::Lkh, Some(path)) => {
                Lkh::check(instance)?;
                Search::External(Arc::new(Lkh::at(path)?))
            }
            (SearchChoice::Lkh, None) => {
                Err(Refusal::new("--search lkh needs the LKH-3 program", "Give its path with --lkh"))?
            }
            (_, Some(_)) => Err(Refusal::new("--lkh is for --search lkh", "Add that, or leave out --lkh"))?,
            (SearchChoice::Anneal | SearchChoice::None, None) => Search::Anneal,
            (SearchChoice::Lns, None) => Search::Lns,
            (SearchChoice::L2d, None) => Search::L2d(models.selector()?),
        };
        let rule = match self.segment {
            SegmentChoice::None => None,
            SegmentChoice::Auto if !self.searches() => None,
            SegmentChoice::Auto if !models.has(Role::Segmenter) => search.best_rule(instance),
            _ if !self.searches() => {
                Err(Refusal::new("--segment is for a search, and --search is none", "Leave one of them out"))?
            }
            _ if self.search == SearchChoice::Anneal && instance.problem() == Problem::Tsp => {
                Err(Refusal::new(
                    "our search for tours takes no segments",
                    "Leave out --segment and any segmenter, or use --search lns",
                ))?
            }
            SegmentChoice::Auto | SegmentChoice::Learned => Some(Rule::Learned(models.segmenter()?)),
            SegmentChoice::LearnedStops => Some(Rule::LearnedStops(models.segmenter()?)),
            SegmentChoice::Random => Some(Rule::Random),
            SegmentChoice::Longest => Some(Rule::Longest),
            SegmentChoice::Recent => Some(Rule::Recent),
            SegmentChoice::Oracle => Some(Rule::Oracle),
        };
        Ok(Method { search, rule })
    }
}
