//! The weights that a solve uses: the user's, or those inside the program.

use std::path::PathBuf;

use anyhow::{Context, Result};
use neural::weights::{Role, Weights, WeightsError};
use shared::instance::Problem;
use shared::refusal::Refusal;

use crate::files;

fn shipped_policy(problem: Problem) -> &'static [u8] {
    match problem {
        Problem::Cvrp => include_bytes!("../../models/cvrp.safetensors"),
        Problem::Tsp => include_bytes!("../../models/tsp.safetensors"),
    }
}

/// The policy for `problem` among the given files, or the shipped one if none is given.
pub fn policy_weights(given: &[PathBuf], problem: Problem) -> Result<Weights> {
    let all = given.iter().map(|path| files::read_weights(path)).collect::<Result<Vec<_>>>()?;
    let mut suitable = all.iter().filter(|weights| weights.header.role == Role::Policy { problem });
    match (suitable.next(), suitable.next(), all.first()) {
        (Some(weights), None, _) => Ok(weights.clone()),
        (Some(_), Some(_), _) => {
            Err(Refusal::new(format!("two {problem} policies were given"), "Give one --model for each role")
                .into())
        }
        (None, _, Some(other)) => {
            let Role::Policy { problem: found } = other.header.role;
            Err(WeightsError::Problem { found, wanted: problem })
                .with_context(|| given[0].display().to_string())
        }
        (None, _, None) => Ok(Weights::from_bytes(shipped_policy(problem))?),
    }
}
