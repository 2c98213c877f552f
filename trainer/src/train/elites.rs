//! Generated instances with the plans that our search finds for them.

use std::sync::Arc;

use anyhow::Result;
use neural::pipeline::{Effort, Solver, Start};
use neural::policy::Terrain;
use rand::RngExt;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use shared::checker::CheckedPlan;
use shared::random::{Random, seeded};

use super::recipe::Recipe;
use crate::progress;

pub struct Elite {
    pub terrain: Arc<Terrain>,
    pub plan: CheckedPlan,
}

/// Uses every core, and gives the same elites on any number of them.
pub fn solve_elites(recipe: &Recipe, count: usize, mut random: Random) -> Result<Vec<Elite>> {
    let (seed, bar) = (random.random(), progress::bar("elites", count as u64));
    let solve = |index: usize| {
        let random = &mut seeded(seed, index as u64);
        let instance = Arc::new(recipe.draw_instance(recipe.elites.stops, random)?);
        let effort = Effort::Iterations(recipe.elites.iterations_per_stop * instance.stops().len() as u64);
        let mut solver = Solver::new(instance.clone(), Start::Savings, effort, random.random());
        while !solver.is_done() {
            pollster::block_on(solver.step(0.0, |_| ()))?;
        }
        bar.inc(1);
        Ok(Elite { terrain: Arc::new(Terrain::new(instance)), plan: solver.best()? })
    };
    let elites = (0..count).into_par_iter().map(solve).collect();
    bar.finish_and_clear();
    elites
}
