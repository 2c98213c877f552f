//! Which network it is, as recipes and weights files name it.

use std::fmt;

use serde::{Deserialize, Serialize};

use shared::instance::Problem;

use crate::guide;
use crate::policy::{attention, local};
use crate::weights::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "backbone", rename_all = "kebab-case")]
pub enum Architecture {
    Local(local::Shape),
    Pomo(attention::Shape),
    SymPomo(attention::Shape),
    OmniPomo(attention::Shape),
    ElgPomo(attention::Shape),
    Segmenter(guide::Shape),
    Selector(guide::Shape),
}

impl Architecture {
    pub fn role(&self, problem: Problem) -> Role {
        match self {
            Self::Segmenter(_) => Role::Segmenter,
            Self::Selector(_) => Role::Selector,
            _ => Role::Policy { problem },
        }
    }

    /// Only the four POMO backbones have one.
    pub fn attention_shape(&self) -> Option<attention::Shape> {
        match *self {
            Self::Local(_) | Self::Segmenter(_) | Self::Selector(_) => None,
            Self::Pomo(shape) | Self::SymPomo(shape) | Self::OmniPomo(shape) | Self::ElgPomo(shape) => {
                Some(shape)
            }
        }
    }

    pub fn width_and_layers(&self) -> (usize, usize) {
        match self {
            Self::Local(shape) => (shape.width, shape.layers),
            Self::Segmenter(shape) | Self::Selector(shape) => (shape.width, shape.layers),
            Self::Pomo(shape) | Self::SymPomo(shape) | Self::OmniPomo(shape) | Self::ElgPomo(shape) => {
                (shape.width, shape.layers)
            }
        }
    }

    /// The name of what the network sees. Weights are trained for one.
    pub fn feature_set(&self) -> &'static str {
        match self {
            Self::Local(_) => local::FEATURE_SET,
            Self::Segmenter(_) => guide::SEGMENTER_FEATURES,
            Self::Selector(_) => guide::SELECTOR_FEATURES,
            _ => attention::FEATURE_SET,
        }
    }

    /// Why no network has this shape, if none has.
    pub fn fault(&self) -> Option<&'static str> {
        let (width, layers) = self.width_and_layers();
        let mut requirements = vec![
            ((1..=1024).contains(&width), "width must be from 1 to 1024"),
            (layers <= 32, "layers must be at most 32"),
        ];
        let heads = match self {
            Self::Segmenter(shape) | Self::Selector(shape) => shape.heads,
            _ => self.attention_shape().map_or(1, |shape| shape.heads),
        };
        requirements.extend([
            (width.is_multiple_of(heads), "heads must divide the width"),
            (heads <= 32, "heads must be at most 32"),
        ]);
        if let Some(shape) = self.attention_shape() {
            requirements.extend([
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
            Self::Segmenter(_) => "the L2Seg segmenter",
            Self::Selector(_) => "the L2D selector",
        })
    }
}
