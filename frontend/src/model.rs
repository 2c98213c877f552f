//! The weights that build the first plan.

use serde::{Deserialize, Serialize};
use shared::instance::Problem;

use crate::NamedBytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backbone {
    Local,
    Pomo,
    SymPomo,
    OmniPomo,
    ElgPomo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Model {
    /// Fetched from beside the page when it is first needed.
    Shipped(Backbone),
    Dropped(NamedBytes),
}

impl Backbone {
    pub const ALL: [Self; 5] = [Self::Local, Self::Pomo, Self::SymPomo, Self::OmniPomo, Self::ElgPomo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "Local policy",
            Self::Pomo => "POMO",
            Self::SymPomo => "Sym-POMO",
            Self::OmniPomo => "Omni-POMO",
            Self::ElgPomo => "ELG-POMO",
        }
    }

    /// Relative to the page.
    pub fn path(self, problem: Problem) -> String {
        let prefix = if self == Self::Local { String::new() } else { format!("{}-", self.name()) };
        format!("models/{prefix}{problem}.safetensors").to_lowercase()
    }
}

impl Model {
    pub fn name(&self) -> &str {
        match self {
            Self::Shipped(backbone) => backbone.name(),
            Self::Dropped(file) => &file.name,
        }
    }
}
