//! What the page knows of the current run.

use std::rc::Rc;

use frontend::{Phase, Scene, SearchEffort, Update};
use shared::event::Origin;
use shared::instance::Node;
use shared::plan::Plan;

pub struct RunView {
    pub scene: Rc<Scene>,
    pub phase: Phase,
    pub origin: Origin,
    pub seconds: f64,
    pub search: SearchEffort,
    /// Each route's arcs, while the policy builds them.
    pub growing: Vec<Vec<(Node, Node)>>,
    /// The checked plan and its cost.
    pub best: Option<(Plan, f64)>,
}

impl RunView {
    pub fn new(scene: Scene) -> Self {
        Self {
            origin: scene.origin,
            scene: scene.into(),
            phase: Phase::Constructing,
            seconds: 0.0,
            search: SearchEffort::default(),
            growing: Vec::new(),
            best: None,
        }
    }

    /// Whether the picture changed.
    pub fn apply(&mut self, Update { phase, origin, seconds, search, chosen, plan }: Update) -> bool {
        let has_changed = !chosen.is_empty() || plan.is_some();
        (self.phase, self.origin, self.seconds) = (phase, origin.unwrap_or(self.origin), seconds);
        self.search = search;
        for (from, to) in chosen {
            match (from, self.growing.last_mut()) {
                (Some(from), Some(route)) => route.push((from, to)),
                _ => self.growing.push(vec![(to, to)]),
            }
        }
        self.best = plan.or(self.best.take());
        has_changed
    }

    pub fn route_count(&self) -> usize {
        self.best.as_ref().map_or(self.growing.len(), |(plan, _)| plan.routes.len())
    }
}
