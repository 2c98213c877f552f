//! `routeloom elites`: pools of instances with good plans, which EPR learns from.

mod elite;
mod folder;
mod record;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::generate::Distribution;
use shared::instance::{MOST_NODES, Problem, Rounding};

pub use self::elite::{Elite, check_plain, solve};
pub use self::folder::instances_in;
pub use self::record::Record;
use crate::instance_args::by_name;
use crate::journal;
use crate::source::{PoolSettings, Source};

const GENERATING: [&str; 6] = ["problem", "distribution", "stops", "count", "iterations_per_stop", "seed"];

/// Build a pool of solved instances to train on, or import one from another solver
///
/// Running the same command again resumes the pool, and a larger --count extends it.
#[derive(clap::Args)]
pub struct Elites {
    /// The pool, a JSON Lines file
    #[arg(long, value_name = "POOL")]
    output: PathBuf,
    /// cvrp or tsp
    #[arg(long, default_value = "cvrp", value_parser = by_name::<Problem>)]
    problem: Problem,
    /// uniform, clustered, x, long, gaussian, mixture or lattice; several take turns
    #[arg(long, value_name = "D", default_value = "x", value_parser = by_name::<Distribution>)]
    distribution: Vec<Distribution>,
    /// The customers of a CVRP, or the nodes of a TSP: one size, or a range to draw from
    #[arg(long, value_name = "LEAST[,MOST]", default_value = "100", value_parser = stop_range)]
    stops: [usize; 2],
    /// How many elites the pool is to hold
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The search's effort [default: 1000 for a CVRP, 20 for a TSP]
    #[arg(long, value_name = "N")]
    iterations_per_stop: Option<u64>,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take this folder's .vrp or .tsp files, each with the .sol, .tour or .opt.tour of its name
    #[arg(long, value_name = "DIR", conflicts_with_all = GENERATING)]
    import: Option<PathBuf>,
    /// How imported distances are rounded: nearest, up, down or none [default: each file's rule]
    #[arg(long, value_name = "RULE", value_parser = by_name::<Rounding>)]
    #[arg(requires = "import", conflicts_with_all = GENERATING)]
    rounding: Option<Rounding>,
}

fn stop_range(text: &str) -> Result<[usize; 2], String> {
    let (least, most) = text.split_once(',').unwrap_or((text, text));
    match (least.trim().parse::<usize>(), most.trim().parse::<usize>()) {
        (Ok(least), Ok(most)) if 2 <= least && least <= most && most < MOST_NODES => Ok([least, most]),
        _ => Err(format!(
            "write one size or the least and the most, such as 50,200, from 2 to {}",
            MOST_NODES - 1
        )),
    }
}

impl Elites {
    pub fn run(self) -> Result<()> {
        let elites = match &self.import {
            Some(folder) => self.import(folder)?,
            None => self.generate()?,
        };
        let mean = elites.iter().map(|elite| elite.plan.cost()).sum::<f64>() / elites.len() as f64;
        let (pool, count) = (self.output.display(), elites.len());
        Ok(writeln!(io::stdout(), "{pool}: {count} checked elites, mean cost {mean:.2}")?)
    }

    fn generate(&self) -> Result<Vec<Elite>> {
        let Self { problem, seed, .. } = *self;
        let iterations_per_stop =
            self.iterations_per_stop.unwrap_or(if problem == Problem::Cvrp { 1000 } else { 20 });
        let settings = PoolSettings { stops: self.stops, iterations_per_stop, seed };
        Source::Generated(problem, self.distribution.clone()).elites(
            &self.output,
            settings,
            self.count as usize,
        )
    }

    fn import(&self, folder: &Path) -> Result<Vec<Elite>> {
        let elites = folder::elites_in(folder, self.rounding)?;
        // By contents, so that a pool is never taken for the import of a folder that has since changed.
        let origin = format!("import of {} plans, checksum {:08x}", elites.len(), record::checksum(&elites)?);
        journal::fill(&self.output, &origin, elites.len(), |number| Ok(elites[number].clone()))
    }
}
