//! Decodings that share out a budget: the work of so many rollouts, or a few seconds of one core.

use shared::instance::{Instance, Problem};

use crate::policy::Decoding;

/// The choices in all, where no budget is given.
const STAGED_STEPS: usize = 240_000;
const BEAM_STEPS: usize = 280_000;
const ROLLOUTS_PER_STAGE: usize = 16;
/// A beam copies a rollout at each fork, which takes as long as the instance is large.
const MOST_BEAM_STOPS: usize = 5000;
const MOST_BEAMS: usize = 8;
/// A narrower beam gains more from width than from another start.
const LEAST_BEAM_WIDTH: usize = 100;

fn affordable(instance: &Instance, rollouts: Option<usize>, steps: usize) -> usize {
    rollouts.unwrap_or(steps / instance.stops().len()).max(1)
}

pub fn staged(instance: &Instance, rollouts: Option<usize>) -> Decoding {
    let affordable = affordable(instance, rollouts, STAGED_STEPS);
    let rollouts = affordable.min(ROLLOUTS_PER_STAGE);
    // A later round makes half a rollout's choices, on average.
    Decoding::Staged {
        rollouts,
        stages: (2 * (affordable - rollouts) / rollouts).min(instance.stops().len()),
    }
}

pub fn beams(instance: &Instance, rollouts: Option<usize>) -> Decoding {
    let affordable = affordable(instance, rollouts, BEAM_STEPS);
    let starts = (affordable / LEAST_BEAM_WIDTH).clamp(1, MOST_BEAMS);
    Decoding::Beam { width: affordable / starts, starts }
}

/// Tours meet again after a detour far more often than routes do, and that is what a beam lives on.
pub fn thorough(instance: &Instance, rollouts: Option<usize>) -> Decoding {
    let is_small_tour = instance.problem() == Problem::Tsp && instance.stops().len() <= MOST_BEAM_STOPS;
    if is_small_tour { beams(instance, rollouts) } else { staged(instance, rollouts) }
}
