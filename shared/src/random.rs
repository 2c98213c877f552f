//! The one random generator: seeded by the caller, and the same on every platform.

use rand::{Rng as _, RngExt, SeedableRng};

pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// An independent generator for each `stream` of one seed.
pub fn seeded(seed: u64, stream: u64) -> Random {
    let scrambled = Random::seed_from_u64(seed).next_u64();
    Random::seed_from_u64(scrambled ^ stream)
}

/// A number in `0..bound`. Its bias of `bound / 2^32` buys a branch-free draw for hot loops.
#[inline]
pub fn below(random: &mut Random, bound: usize) -> usize {
    ((u64::from(random.next_u32()) * bound as u64) >> 32) as usize
}

/// A draw from the exponential distribution of mean 1.
#[inline]
pub fn exponential(random: &mut Random) -> f64 {
    -(1.0 - random.random::<f64>()).ln()
}

/// Draws an index from the softmax of `scores / temperature`, by Gumbel noise. At 0, takes the first best.
pub fn by_softmax(scores: &[f32], temperature: f32, random: &mut Random) -> usize {
    let mut noise = || if temperature > 0.0 { -temperature * exponential(random).ln() as f32 } else { 0.0 };
    let noisy = scores.iter().map(|score| score + noise()).enumerate();
    noisy.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map_or(0, |(index, _)| index)
}
