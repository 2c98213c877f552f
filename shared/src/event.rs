//! What a solver reports as it works. The types live here so that the page needs no network code.

use serde::{Deserialize, Serialize};

use crate::instance::Node;

/// Where the first plan came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Policy,
    Savings,
    /// The user's own plan.
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// The policy has joined `to` to the plan. A route's first stop has no `from`.
    StopChosen {
        from: Option<Node>,
        to: Node,
    },
    Constructed(Origin),
    /// The first plan is not feasible, so the search must mend it before there is a plan to show.
    Repairing,
    /// The solver's best plan has changed.
    PlanImproved,
}
