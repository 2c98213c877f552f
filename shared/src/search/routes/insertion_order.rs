//! The order in which a rebuild puts its strands back: one of SISR's four, drawn at random.

use fearless_simd::prelude::*;
use rand::Rng as _;

use super::route_arrays::RouteArrays;
use super::ruin::{MOST_STRANDS, Strand};
use crate::instance::DEPOT;
use crate::random::{Random, below};

#[derive(Clone, Copy)]
enum Order {
    Heaviest,
    Farthest,
    Nearest,
    Shuffled,
}

/// Indices into `strands`, as many as it has.
#[inline(always)]
pub fn insertion_order<S: Simd>(
    simd: S,
    routes: &RouteArrays,
    strands: &[Strand],
    random: &mut Random,
) -> [u8; MOST_STRANDS] {
    let order = match below(random, 100) {
        0..60 => Order::Heaviest,
        60..80 => Order::Farthest,
        80..83 => Order::Nearest,
        _ => Order::Shuffled,
    };
    let mut keys = [0; MOST_STRANDS];
    for (index, (key, strand)) in keys.iter_mut().zip(strands).enumerate() {
        // A positive float's bits sort as it does.
        let remoteness = || (routes.instance.cost(DEPOT, routes.node(strand.first)) as f32).to_bits();
        let measure = match order {
            Order::Heaviest => (routes.load(strand.first - 1, strand.last) as f32).to_bits(),
            Order::Farthest => remoteness(),
            Order::Nearest => !remoteness(),
            Order::Shuffled => 0,
        };
        // The last bits break ties, by chance and then for certain.
        *key = (measure & !0x1fff | random.next_u32() & 0x1fe0 | index as u32) as i32;
    }

    // Counting the greater keys has no branches to mispredict, unlike sorting.
    let mut ranks = [0; MOST_STRANDS];
    for first in (0..strands.len()).step_by(S::i32s::LEN) {
        let (these, mut greater) =
            (S::i32s::from_slice(simd, &keys[first..first + S::i32s::LEN]), S::i32s::splat(simd, 0));
        for &key in &keys[..strands.len()] {
            greater = these.simd_lt(key).select(greater + 1, greater);
        }
        greater.store_slice(&mut ranks[first..first + S::i32s::LEN]);
    }
    let mut indices = [0; MOST_STRANDS];
    for (index, &rank) in ranks[..strands.len()].iter().enumerate() {
        indices[rank as usize % MOST_STRANDS] = index as u8;
    }
    indices
}
