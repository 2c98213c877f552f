//! Which network a policy is, as recipes and weights files name it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{attention, local};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "backbone", rename_all = "kebab-case")]
pub enum Architecture {
    Local(local::Shape),
    Pomo(attention::Shape),
    SymPomo(attention::Shape),
    OmniPomo(attention::Shape),
    ElgPomo(attention::Shape),
}

impl Architecture {
    /// `None` for the local policy.
    pub fn attention_shape(&self) -> Option<attention::Shape> {
        match *self {
            Self::Local(_) => None,
            Self::Pomo(shape) | Self::SymPomo(shape) | Self::OmniPomo(shape) | Self::ElgPomo(shape) => {
                Some(shape)
            }
        }
    }

    pub fn width_and_layers(&self) -> (usize, usize) {
        match self {
            Self::Local(shape) => (shape.width, shape.layers),
            Self::Pomo(shape) | Self::SymPomo(shape) | Self::OmniPomo(shape) | Self::ElgPomo(shape) => {
                (shape.width, shape.layers)
            }
        }
    }

    /// The name of what the network sees. Weights are trained for one.
    pub fn feature_set(&self) -> &'static str {
        self.attention_shape().map_or(local::FEATURE_SET, |_| attention::FEATURE_SET)
    }

    /// Why no network has this shape, if none has.
    pub fn fault(&self) -> Option<&'static str> {
        let (width, layers) = self.width_and_layers();
        let mut requirements = vec![
            ((1..=1024).contains(&width), "width must be from 1 to 1024"),
            (layers <= 32, "layers must be at most 32"),
        ];
        if let Some(shape) = self.attention_shape() {
            requirements.extend([
                (width.is_multiple_of(shape.heads), "heads must divide the width"),
                (shape.heads <= 32, "heads must be at most 32"),
                ((1..=4096).contains(&shape.feed_forward), "feed_forward must be from 1 to 4096"),
                match self {
                    Self::ElgPomo(_) => (
                        matches!(shape.neighbours, Some(1..=100)),
                        "elg-pomo needs neighbours, from 1 to 100",
                    ),
                    _ => (shape.neighbours.is_none(), "only elg-pomo has neighbours"),
                },
            ]);
        }
        requirements.into_iter().find(|(holds, _)| !holds).map(|(_, requirement)| requirement)
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Local(_) => "the local policy",
            Self::Pomo(_) => "POMO",
            Self::SymPomo(_) => "Sym-POMO",
            Self::OmniPomo(_) => "Omni-POMO",
            Self::ElgPomo(_) => "ELG-POMO",
        })
    }
}
