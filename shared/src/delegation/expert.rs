//! The look-ahead expert: one backbone step from a state, under several seeds, says which edges
//! are worth changing there.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Backbone, BackboneError, Group, Ledger, Revision, neighbouring_routes};
use crate::instance::{Cost, Instance, Node};
use crate::random::{Random, below};
use crate::segments::marks;

/// What one seed's step did, in the nodes of the group's `Part`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// The paper's δ.
    pub gain: Cost,
    /// Their ends are the re-optimised stops.
    pub changed: Vec<(Node, Node)>,
}

impl Label {
    /// For each of a part's nodes, whether one of its edges changed: the paper's V⁺.
    pub fn stops(&self, nodes: usize) -> Vec<bool> {
        marks(nodes, self.changed.iter().flat_map(|&(from, to)| [from, to]))
    }

    /// For each of a part's nodes, whether the edge after it changed.
    pub fn edges(&self, nodes: usize) -> Vec<bool> {
        marks(nodes, self.changed.iter().map(|&(from, _)| from))
    }
}

/// One state of a search, and the way on from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookAhead {
    pub group: Group,
    pub iterations: u64,
    /// The search goes on with the first, so that its states are those of a plain run.
    pub labels: Vec<Label>,
    /// The first label's, if it gained anything.
    pub routes: Vec<Vec<Node>>,
}

impl LookAhead {
    /// From the ledger's state, on a group drawn as the plain backbone would.
    pub fn new(
        instance: &Instance,
        ledger: &Ledger,
        backbone: &dyn Backbone,
        seeds: usize,
        random: &mut Random,
    ) -> Result<Self, BackboneError> {
        let group = if backbone.takes_whole_plans() {
            (0..ledger.routes().len()).collect()
        } else {
            let mut groups = neighbouring_routes(instance, ledger.routes());
            groups.swap_remove(below(random, groups.len()))
        };
        let step = |_| ledger.task(instance, &group, true, random.random()).run(instance, backbone);
        let revisions: Vec<_> = (0..seeds.max(1)).map(step).collect::<Result<_, _>>()?;
        let (iterations, routes) = (revisions[0].iterations, revisions[0].routes.clone());
        let labels =
            revisions.into_iter().map(|Revision { gain, changed, .. }| Label { gain, changed }).collect();
        Ok(Self { group, iterations, labels, routes })
    }

    /// Whether it can have been made at the ledger's state. One read from a file must be asked.
    pub fn fits(&self, instance: &Instance, ledger: &Ledger) -> bool {
        let routes: Option<Vec<_>> =
            self.group.iter().map(|&route| ledger.routes().get(route).cloned()).collect();
        let (Some(routes), Some(first)) = (routes.filter(|routes| !routes.is_empty()), self.labels.first())
        else {
            return false;
        };
        let sorted = |routes: &[Vec<Node>]| {
            let mut stops = routes.concat();
            stops.sort_unstable();
            stops
        };
        let nodes = instance.stops().start + routes.iter().map(Vec::len).sum::<usize>();
        self.group.is_sorted_by(|a, b| a < b)
            && self.iterations <= u32::MAX.into()
            && self
                .labels
                .iter()
                .all(|label| label.gain >= 0 && label.changed.iter().all(|edge| edge.0.max(edge.1) < nodes))
            && (first.gain == 0 || sorted(&self.routes) == sorted(&routes))
    }

    /// Moves the ledger on to the next state.
    pub fn follow(&self, instance: &Instance, ledger: &mut Ledger) {
        let Label { gain, changed } = self.labels[0].clone();
        let revision = Revision { iterations: self.iterations, gain, routes: self.routes.clone(), changed };
        ledger.enter(instance, &self.group, revision);
        ledger.tidy();
    }
}
