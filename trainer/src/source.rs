//! Where training instances come from: our generators, or the user's own files.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rand::RngExt;
use rand::seq::IteratorRandom;
use shared::generate::{Distribution, Sample};
use shared::instance::{Draft, Instance, Load, Problem};
use shared::random::{Random, seeded};
use shared::refusal::Refusal;

use crate::elites::{self, Elite, instances_in};
use crate::journal;

/// From this many files on, one in so many is kept for validation.
const FILES_PER_HELD_OUT: usize = 5;

#[derive(Clone)]
pub enum Source {
    Generated(Problem, Vec<Distribution>),
    Files(Vec<Arc<Instance>>),
}

/// All that decides the elites of a source, but for their number.
#[derive(Clone, Copy)]
pub struct PoolSettings {
    pub stops: [usize; 2],
    pub iterations_per_stop: u64,
    pub seed: u64,
}

impl Source {
    /// The folder's files to train on, and those to validate on.
    pub fn split_folder(folder: &Path, problem: Problem) -> Result<[Self; 2]> {
        let mut files = Vec::new();
        for (path, instance) in instances_in(folder)? {
            elites::check_plain(&instance).with_context(|| path.display().to_string())?;
            if instance.problem() != problem {
                let cause = format!(
                    "{} is a {}, and the recipe is for the {problem}",
                    path.display(),
                    instance.problem()
                );
                return Err(Refusal::new(cause, "Keep one problem in a folder").into());
            }
            files.push(Arc::new(instance));
        }
        if files.len() < FILES_PER_HELD_OUT {
            eprintln!(
                "With fewer than {FILES_PER_HELD_OUT} files, the validation uses those that are trained on."
            );
            return Ok([Self::Files(files.clone()), Self::Files(files)]);
        }
        Ok([false, true].map(|is_held_out| {
            let part =
                (1..).zip(&files).filter(|(number, _)| (number % FILES_PER_HELD_OUT == 0) == is_held_out);
            Self::Files(part.map(|(_, file)| file.clone()).collect())
        }))
    }

    /// How many distributions or files there are.
    pub fn kinds(&self) -> usize {
        match self {
            Self::Generated(_, distributions) => distributions.len(),
            Self::Files(files) => files.len(),
        }
    }

    /// A file gives a random sample of its stops, or all of them if it has no more.
    pub fn draw(&self, kind: usize, stops: usize, random: &mut Random) -> Result<Arc<Instance>, Refusal> {
        let instance = match self {
            Self::Generated(problem, distributions) => {
                let (problem, distribution) = (*problem, distributions[kind]);
                Sample { problem, distribution, stops, capacity: None, seed: random.random() }.generate()
            }
            Self::Files(files) => sample_of(&files[kind], stops, random),
        };
        instance.map(Arc::new)
    }

    /// The first `count` elites, kept at `path`. Their kinds follow each other in turn.
    pub fn elites(&self, path: &Path, settings: PoolSettings, count: usize) -> Result<Vec<Elite>> {
        let PoolSettings { stops: [least, most], iterations_per_stop, seed } = settings;
        let origin = format!(
            "{}, {least} to {most} stops, {iterations_per_stop} iterations per stop, seed {seed}",
            self.described()
        );
        journal::fill(path, &origin.to_lowercase(), count, |number| {
            let random = &mut seeded(seed, number as u64);
            let stops = random.random_range(least as u64..=most as u64) as usize;
            elites::solve(
                self.draw(number % self.kinds(), stops, random)?,
                iterations_per_stop,
                random.random(),
            )
        })
    }

    pub fn described(&self) -> String {
        match self {
            Self::Generated(problem, distributions) => format!("{problem}, distributions {distributions:?}"),
            Self::Files(files) => {
                // By contents, so that a pool is never taken for that of a folder that has since changed.
                let mut hasher = crc32fast::Hasher::new();
                files.iter().for_each(|file| hasher.update(shared::formats::write_instance(file).as_bytes()));
                format!("{} files, checksum {:08x}", files.len(), hasher.finalize())
            }
        }
    }
}

/// The same stops, with a capacity that about so many of them fill.
pub fn with_route_stops(instance: &Instance, route_stops: f64) -> Result<Instance, Refusal> {
    let demands: Vec<_> = (0..instance.node_count()).map(|node| instance.demand(node)).collect();
    let mean = demands.iter().sum::<Load>() as f64 / instance.stops().len() as f64;
    let capacity = demands.iter().copied().fold((mean * route_stops).ceil() as Load, Load::max).max(1);
    Draft::in_plane(instance.name(), instance.points(), instance.distances().rounding())
        .with_demands(&demands, capacity)
        .validate()
}

fn sample_of(instance: &Instance, stops: usize, random: &mut Random) -> Result<Instance, Refusal> {
    let nodes: Vec<_> = (0..instance.stops().start).chain(instance.stops().sample(random, stops)).collect();
    let points: Vec<_> = nodes.iter().map(|&node| instance.points()[node]).collect();
    let draft = Draft::in_plane(instance.name(), &points, instance.distances().rounding());
    match instance.problem() {
        Problem::Tsp => draft.validate(),
        Problem::Cvrp => {
            let demands: Vec<_> = nodes.iter().map(|&node| instance.demand(node)).collect();
            draft.with_demands(&demands, instance.limits().capacity).validate()
        }
    }
}
