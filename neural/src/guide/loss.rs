//! L2Seg's loss (Ouyang et al., 2025, section 2.2), for the set V⁺ that the expert re-optimised:
//!
//! `-(δ / |V⁺|) Σ_{v in V⁺} ln p_v + α (Σ_v p_v - |V⁺|)²`

use burn::tensor::activation::log_sigmoid;
use burn::tensor::{Tensor, TensorData};
use serde::{Deserialize, Serialize};

/// What the second term counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CountUnit {
    /// As the paper prints it. At a few hundred stops it drowns the first term.
    Stops,
    /// Of all the nodes.
    Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SegmentLoss {
    pub alpha: f32,
    pub count: CountUnit,
    /// δ is the gain for each stop, in mean spacings, raised to this power. At 1 it is in proportion to the gain, as in the paper.
    pub gain_power: f32,
    /// And then multiplied by this.
    pub gain_scale: f32,
}

impl SegmentLoss {
    /// `None` if nothing was re-optimised.
    pub fn of(self, logits: Tensor<1>, is_chosen: &[bool], gain: f32) -> Option<Tensor<1>> {
        let chosen = is_chosen.iter().filter(|&&is_chosen| is_chosen).count() as f32;
        if chosen == 0.0 {
            return None;
        }
        let mask = TensorData::new(
            is_chosen.iter().map(|&is_chosen| f32::from(is_chosen)).collect(),
            [is_chosen.len()],
        );
        let logs = log_sigmoid(logits);
        let likelihood = (logs.clone() * Tensor::from_data(mask, &logs.device())).sum();
        let unit = if self.count == CountUnit::Share { is_chosen.len() as f32 } else { 1.0 };
        let excess = (logs.exp().sum() - chosen) / unit;
        let delta = self.gain_scale * gain.powf(self.gain_power);
        Some(likelihood * (-delta / chosen) + excess.clone() * excess * self.alpha)
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Tensor;

    use super::{CountUnit, SegmentLoss};
    use crate::device::cpu;

    /// With p = (1/2, 1/4, 4/5, 1/10), V⁺ = {1st, 3rd} and δ = 3, the first term is
    /// -(3/2)(ln 1/2 + ln 4/5) = 1.374436, and the second 5 (1.65 - 2)² = 0.6125.
    #[test]
    fn the_loss_is_the_hand_worked_one() {
        let logits = || Tensor::<1>::from_floats([1.0, 1.0 / 3.0, 4.0, 1.0 / 9.0].map(f32::ln), &cpu());
        let value = |loss: SegmentLoss| {
            loss.of(logits(), &[true, false, true, false], 3.0).unwrap().into_scalar::<f32>()
        };
        let paper = SegmentLoss { alpha: 5.0, count: CountUnit::Stops, gain_power: 1.0, gain_scale: 1.0 };
        assert!((value(paper) - (1.374436 + 0.6125)).abs() < 1e-5);
        let rescaled = SegmentLoss { count: CountUnit::Share, gain_power: 2.0, gain_scale: 0.1, ..paper };
        assert!((value(rescaled) - (0.3 * 1.374436 + 0.6125 / 16.0)).abs() < 1e-5);
        assert!(paper.of(logits(), &[false; 4], 3.0).is_none());
    }
}
