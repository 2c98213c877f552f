//! What a solver reports as it works. The types live here so that the page needs no network code.

use serde::{Deserialize, Serialize};

use crate::instance::Node;
use crate::segments::Segment;

/// Where the first plan came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Policy,
    Savings,
    /// The user's own plan.
    Plan,
}

/// Some routes, as the segmenter saw and cut them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segmentation {
    /// Each route's segments. One of several stops is frozen, and its ends are the hypernodes.
    pub routes: Vec<Vec<Segment>>,
    /// Each stop's chance of being re-optimised, in the order of `routes`. Empty for an unlearned rule.
    pub probabilities: Vec<f32>,
}

impl Segmentation {
    /// How many stops there are, and how many are left in the reduced instance.
    pub fn shrinkage(&self) -> (usize, usize) {
        let sizes = || self.routes.iter().flatten().map(Vec::len);
        (sizes().sum(), sizes().map(|size| size.min(2)).sum())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The likeliest candidates for the next stop, with their probabilities. Only a lone rollout reports them.
    Weighed(Vec<(Node, f32)>),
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
    Segmented(Segmentation),
    /// A backbone's step is over, and has replaced so many of the edges that it was given.
    Stepped {
        edges: usize,
        changed: usize,
    },
}
