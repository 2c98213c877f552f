//! What differs between training a policy, a segmenter and a selector.

use anyhow::Result;
use burn::optim::ModuleOptimizer;
use neural::network::Network;
use shared::random::Random;

use super::devices::Gradient;

/// All that a checkpoint must hold.
pub struct State {
    pub network: Network,
    pub optimizer: ModuleOptimizer,
    /// The steps that are done.
    pub step: u64,
}

pub struct Lesson {
    pub gradient: Gradient,
    pub rate: f64,
    /// Those that were rolled out. Imitation has none.
    pub instances: usize,
}

/// How the network does on instances that it is not trained on, in percent. Lower is better.
pub struct Gaps {
    pub all: f64,
    pub by_kind: Vec<f64>,
}

pub trait Teacher: Sync {
    /// For the step that is due. `gaps` are the last validation's, by kind.
    fn lesson(&self, state: &mut State, gaps: &[f64], random: &mut Random) -> Result<Lesson>;

    fn validate(&self, network: &Network) -> Result<Gaps>;

    /// How many elites or labelled searches it teaches from.
    fn material(&self) -> usize;
}
