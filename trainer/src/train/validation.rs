//! The gap to the elites of instances that are not trained on.

use anyhow::Result;
use burn::module::Module;
use neural::policy::{Decoder, Decoding, Policy};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use shared::checker::certify;
use shared::random::seeded;

use super::teacher::Gaps;
use crate::elites::Elite;

pub struct Validation {
    /// Their kinds follow each other in turn.
    pub elites: Vec<Elite>,
    pub kinds: usize,
}

impl Validation {
    /// The mean gaps of one greedy rollout each.
    pub fn measure(&self, policy: &Policy) -> Result<Gaps> {
        let policy = policy.valid();
        let gap = |Elite { instance, plan: elite }: &Elite| {
            let decoder = Decoder::new(policy.clone(), instance.clone(), Decoding::Greedy, seeded(0, 0));
            let Ok(plan) = certify(instance, pollster::block_on(decoder.finish())?) else {
                anyhow::bail!("the network's scores are not finite; lower the learning rate");
            };
            Ok(if elite.cost() > 0.0 { 100.0 * (plan.cost() / elite.cost() - 1.0) } else { 0.0 })
        };
        let gaps: Vec<f64> = self.elites.par_iter().map(gap).collect::<Result<_>>()?;
        let mean = |first: usize, stride: usize| {
            let part = gaps.iter().skip(first).step_by(stride);
            part.clone().sum::<f64>() / part.len().max(1) as f64
        };
        Ok(Gaps { all: mean(0, 1), by_kind: (0..self.kinds).map(|kind| mean(kind, self.kinds)).collect() })
    }
}
