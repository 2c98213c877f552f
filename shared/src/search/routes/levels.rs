//! An annealer for the instance, and one for each coarsening of it that is in use.

use std::sync::Arc;

use super::Stops;
use super::annealer::Annealer;
use super::coarsening::Coarsening;
use super::record::Record;
use crate::instance::Instance;

pub struct Levels {
    finest: Annealer,
    /// The last is at work. If there are none, `finest` is.
    coarser: Vec<(Coarsening, Annealer)>,
}

impl Levels {
    pub fn new(instance: Arc<Instance>) -> Self {
        Self { finest: Annealer::new(instance), coarser: Vec::new() }
    }

    pub fn instance(&self) -> &Arc<Instance> {
        self.finest.instance()
    }

    pub fn is_coarse(&self) -> bool {
        !self.coarser.is_empty()
    }

    pub fn at_work(&self) -> &Annealer {
        self.coarser.last().map_or(&self.finest, |level| &level.1)
    }

    pub fn at_work_mut(&mut self) -> &mut Annealer {
        self.coarser.last_mut().map_or(&mut self.finest, |level| &mut level.1)
    }

    /// The finest annealer's, unless it holds only a territory.
    pub fn whole_record(&self) -> Option<&Record> {
        self.finest.has_every_stop().then(|| self.finest.record())
    }

    /// Turns a plan of the level at work into one of `level`, and puts that level to work.
    /// `looseness` is as for a `Coarsening` of the finest level.
    pub fn move_to(&mut self, level: usize, mut routes: Vec<Stops>, looseness: &[f32]) -> Vec<Stops> {
        let mut looseness = if self.is_coarse() { Vec::new() } else { looseness.to_vec() };
        while self.coarser.len() < level {
            let (coarsening, coarse_routes) =
                Coarsening::new(self.at_work().instance().clone(), &routes, &looseness);
            looseness = coarsening.inherit(&looseness);
            let annealer = Annealer::new(coarsening.coarser.clone());
            self.coarser.push((coarsening, annealer));
            routes = coarse_routes;
        }
        for (coarsening, _) in self.coarser.drain(level..).rev() {
            routes = routes.iter().map(|route| coarsening.expand(route)).collect();
        }
        routes
    }
}
