//! Beam search. Rollouts that have served the same stops and stand at the same place have the same
//! future, so only the shortest of them goes on.

use std::collections::HashMap;

use shared::instance::{Cost, DEPOT, Node, Problem};

use super::Network;
use super::outlook::Outlook;
use super::rollout::{Position, Rollout};
use super::stepping::score_all;
use crate::device::DeviceError;

/// Reinforcement leaves scores tens apart, far surer than a search should be.
const TEMPERATURE: f32 = 60.0;
/// A unit of doubt weighs as much as this many spacings of length.
const DOUBT_WEIGHT: f32 = 2.5;

/// A rollout is ranked by the sum of these, in the terrain's units of length.
#[derive(Clone, Copy, Default)]
struct Rank {
    /// Minus the log-probability of its choices.
    doubt: f32,
    outlook: f32,
}

/// A choice that a rollout could make.
#[derive(Clone, Copy)]
struct Offshoot {
    parent: usize,
    choice: Node,
    length: Cost,
    rank: Rank,
}

pub struct Beam {
    width: usize,
    rollouts: Vec<Rollout>,
    ranks: Vec<Rank>,
    /// The best that has ended.
    pub best: Option<Rollout>,
}

impl Beam {
    pub fn new(root: Rollout, width: usize) -> Self {
        let mut beam = Self { width, rollouts: Vec::new(), ranks: Vec::new(), best: None };
        beam.keep(root, Rank::default());
        beam
    }

    pub fn is_done(&self) -> bool {
        self.rollouts.is_empty()
    }

    fn keep(&mut self, rollout: Rollout, rank: Rank) {
        if rollout.is_done() {
            self.best = self.best.take().into_iter().chain([rollout]).min_by_key(Rollout::cost);
        } else {
            self.rollouts.push(rollout);
            self.ranks.push(rank);
        }
    }

    /// Serves one more stop in every rollout, and keeps the best of them.
    pub async fn step(&mut self, network: &Network) -> Result<(), DeviceError> {
        let (mut offshoots, mut scored) = (Vec::new(), 0);
        while scored < self.rollouts.len() {
            offshoots = self.branch(network, scored, offshoots).await?;
            scored = self.rollouts.len();
            // A leg's end serves no stop, so it must branch again before it is compared with the others.
            let is_cvrp = self.rollouts[0].problem() == Problem::Cvrp;
            for offshoot in offshoots.extract_if(.., |offshoot| is_cvrp && offshoot.choice == DEPOT) {
                let mut rollout = self.rollouts[offshoot.parent].clone();
                rollout.advance(DEPOT, |_| ());
                self.keep(rollout, offshoot.rank);
            }
        }

        let mut children = vec![0; self.rollouts.len()];
        offshoots.iter().for_each(|offshoot| children[offshoot.parent] += 1);
        let mut parents: Vec<_> = self.rollouts.drain(..).map(Some).collect();
        self.ranks.clear();
        for Offshoot { parent, choice, rank, .. } in offshoots {
            children[parent] -= 1;
            // The last child inherits, which saves most of the copying.
            let inherited =
                if children[parent] == 0 { parents[parent].take() } else { parents[parent].clone() };
            if let Some(mut rollout) = inherited {
                rollout.advance(choice, |_| ());
                self.keep(rollout, rank);
            }
        }
        Ok(())
    }

    /// The best of `offshoots` and of the choices of the rollouts from `first` on.
    async fn branch(
        &self,
        network: &Network,
        first: usize,
        mut offshoots: Vec<Offshoot>,
    ) -> Result<Vec<Offshoot>, DeviceError> {
        let key = |offshoot: &Offshoot| (self.rollouts[offshoot.parent].position(), offshoot.choice);
        let mut places: HashMap<(Position, Node), usize> = offshoots.iter().map(key).zip(0..).collect();
        score_all(network, &self.rollouts[first..], |step| {
            let (parent, rollout) = (first + step.rollout, &self.rollouts[first + step.rollout]);
            let highest = step.scores.iter().copied().fold(f32::MIN, f32::max);
            let shortfall = |score: f32| (highest - score) / TEMPERATURE;
            let normaliser = step.scores.iter().map(|&score| (-shortfall(score)).exp()).sum::<f32>().ln();
            let outlook = Outlook::of(rollout);
            let doubt_unit = DOUBT_WEIGHT * rollout.terrain.spacing;
            for (&choice, &score) in step.nodes.iter().zip(step.scores) {
                let rank = Rank {
                    doubt: self.ranks[parent].doubt + doubt_unit * (shortfall(score) + normaliser),
                    outlook: self.ranks[parent].outlook + outlook.change(choice),
                };
                let offshoot = Offshoot { parent, choice, length: rollout.length_with(choice), rank };
                let place = *places.entry(key(&offshoot)).or_insert(offshoots.len());
                match offshoots.get_mut(place) {
                    None => offshoots.push(offshoot),
                    Some(rival) => {
                        // The shorter is at least as promising as the other, whatever the network thought.
                        let doubt = rival.rank.doubt.min(rank.doubt);
                        *rival = if offshoot.length < rival.length { offshoot } else { *rival };
                        rival.rank.doubt = doubt;
                    }
                }
            }
        })
        .await?;
        if offshoots.len() > self.width {
            let total = |offshoot: &Offshoot| offshoot.rank.doubt + offshoot.rank.outlook;
            offshoots.select_nth_unstable_by(self.width, |a, b| total(a).total_cmp(&total(b)));
            offshoots.truncate(self.width);
        }
        Ok(offshoots)
    }
}
