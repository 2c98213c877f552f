//! EPR's modulation: what an elite's patterns make of each step's weight. It serves every backbone.

use neural::policy::{Attempt, Step};
use serde::{Deserialize, Serialize};
use shared::patterns::{ElitePatterns, Marks, Standing, standings};

use super::objective::{Advantage, Emphasis};
use crate::elites::Elite;

/// η is divided by no smaller Δ, so a rollout that ties with its elite is safe.
const LEAST_GAP: f64 = 0.1;
/// Beyond this a sure choice's shifted probability would round to nothing, and a step's weight would
/// drown the batch where rollouts nearly tie.
const MOST_MODULATION: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Epr {
    /// The share of the instances that have an elite.
    pub p: f64,
    /// The nodes in a pattern.
    pub k: usize,
    pub eta: f64,
    /// Whether a pattern also counts backward.
    pub symmetry: bool,
    pub mode: Mode,
}

/// Where ±η/Δ goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// On the chosen node's score, as the paper writes it.
    Paper,
    /// On the step's advantage.
    Advantage,
}

/// One rollout, compared with its elite.
pub struct Verdict {
    mode: Mode,
    /// Δ.
    gap: f64,
    /// ±η/Δ.
    modulation: f64,
    marks: Marks,
}

impl Epr {
    /// `attempts` are those of the elite's instance, and `unit` is the cost of a length of 1.
    pub fn judge(&self, elite: &Elite, attempts: &[Attempt], unit: f64) -> Vec<Verdict> {
        let instance = &elite.instance;
        let elite_cost = elite.plan.plan().cost(instance);
        // A rollout that beats the elite takes its place, so Δ is never negative.
        let rivals = attempts.iter().map(|attempt| (attempt.cost, &attempt.plan));
        let (best_cost, best) = rivals
            .fold((elite_cost, elite.plan.plan()), |best, rival| if rival.0 < best.0 { rival } else { best });
        let patterns = ElitePatterns::new(instance, best, self.k, self.symmetry);
        let costs: Vec<_> = attempts.iter().map(|attempt| attempt.cost).collect();
        let verdict = |(attempt, standing): (&Attempt, Standing)| {
            let gap = (attempt.cost - best_cost) as f64 / unit;
            let size = (self.eta / gap.max(LEAST_GAP)).min(MOST_MODULATION);
            let modulation = if standing == Standing::Superior { size } else { -size };
            Verdict { mode: self.mode, gap, modulation, marks: patterns.mark(&attempt.plan, standing) }
        };
        attempts.iter().zip(standings(&costs)).map(verdict).collect()
    }
}

impl Verdict {
    pub fn emphasis(&self, step: &Step, advantage: Advantage) -> Emphasis {
        let modulation = if self.marks.covers(step.from, step.to) { self.modulation } else { 0.0 };
        let weighted = (1.0 + self.gap) * advantage.length;
        let most = MOST_MODULATION * advantage.scale;
        let (length, shift) = match self.mode {
            Mode::Paper => (weighted, modulation),
            Mode::Advantage => (weighted + modulation.clamp(-most, most), 0.0),
        };
        Emphasis { shift: shift as f32, ..Advantage { length, ..advantage }.into() }
    }
}
