//! How each backbone's authors train it, beyond the network itself.

use neural::architecture::Architecture;
use shared::instance::Problem;

use super::recipe::Recipe;

/// What an instance's advantages are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    None,
    Largest,
    Deviation,
}

#[derive(Clone, Copy, Debug)]
pub struct Technique {
    /// Sym-NCO's L: the turned copies of an instance that share a baseline.
    pub copies: usize,
    pub scaling: Scaling,
    /// Omni-VRP's first-order MAML, with its curriculum of sizes and its choice of tasks.
    pub is_meta_learning: bool,
}

impl Technique {
    pub fn of(recipe: &Recipe) -> Self {
        let plain = Self { copies: 1, scaling: Scaling::None, is_meta_learning: false };
        match recipe.network {
            Architecture::Pomo(_) | Architecture::Segmenter(_) | Architecture::Selector(_) => plain,
            Architecture::SymPomo(_) => {
                Self { copies: if recipe.problem == Problem::Tsp { 2 } else { 4 }, ..plain }
            }
            Architecture::OmniPomo(_) => Self { is_meta_learning: true, ..plain },
            Architecture::ElgPomo(_) => Self { scaling: Scaling::Largest, ..plain },
            Architecture::Local(_) => Self { scaling: Scaling::Deviation, ..plain },
        }
    }
}
