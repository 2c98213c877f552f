//! Hands each route in turn to the TSP search, which orders hundreds of stops better than rebuilds do.

use std::sync::Arc;

use rand::SeedableRng;

use super::Stops;
use super::record::Feasible;
use super::territories::{PricedRoute, Survey};
use crate::instance::{DEPOT, Instance, Node};
use crate::plan::Plan;
use crate::random::Random;
use crate::search::{Progress, Search, begin};

/// An iteration of the TSP search takes about as long as this many rebuilds.
const REBUILDS_PER_TOUR_ITERATION: u64 = 32;

pub struct Polisher {
    instance: Arc<Instance>,
    /// They keep every limit, and a shorter order keeps them too.
    routes: Vec<Stops>,
    /// The route whose turn it is, and its search.
    turn: Option<(usize, Box<dyn Search>)>,
}

impl Polisher {
    pub fn new(instance: Arc<Instance>, routes: Vec<Stops>) -> Self {
        Self { instance, routes, turn: None }
    }

    /// The routes share the stage by their sizes. Returns whether one got shorter.
    pub fn run(&mut self, iterations: u64, stage: Progress, random: &mut Random) -> bool {
        let stops = self.routes.iter().map(Vec::len).sum::<usize>() as f64;
        let spans = self.routes.iter().scan(0.0, |end, route| {
            let share = route.len() as f64 / stops;
            *end += share;
            Some((*end - share, share))
        });
        let Some((due, (start, share))) =
            spans.enumerate().take_while(|(_, span)| span.0 <= stage.spent).last()
        else {
            return false;
        };
        // No route is skipped, even if the ones before took too long.
        let index = self.turn.as_ref().map_or(0, |&(index, _)| (index + 1).min(due.max(index)));
        if self.turn.as_ref().is_none_or(|turn| turn.0 != index) {
            self.routes = self.polished();
            let nodes: Vec<_> =
                std::iter::once(DEPOT).chain(self.routes[index].iter().map(|&stop| stop as Node)).collect();
            let tour = Plan::tour((0..nodes.len()).collect());
            self.turn = Some((
                index,
                begin(Arc::new(self.instance.tour_through(&nodes)), &tour, Random::from_rng(random)),
            ));
        }
        let progress = Progress {
            spent: ((stage.spent - start) / share).min(1.0),
            planned_iterations: share * stage.planned_iterations / REBUILDS_PER_TOUR_ITERATION as f64,
        };
        self.turn
            .as_mut()
            .is_some_and(|(_, search)| search.run(iterations.div_ceil(REBUILDS_PER_TOUR_ITERATION), progress))
    }

    pub fn survey(&self) -> Survey {
        let routes = self.polished();
        let nodes = |stops: &Stops| stops.iter().map(|&stop| stop as Node).collect();
        let length = Plan { routes: routes.iter().map(nodes).collect() }.cost(&self.instance);
        Survey {
            routes: routes.iter().cloned().map(PricedRoute::from).collect(),
            cost: length as f64,
            best: Some(Feasible { length, routes }),
        }
    }

    fn polished(&self) -> Vec<Stops> {
        let mut routes = self.routes.clone();
        if let Some((index, search)) = &self.turn
            && let Some(tour) = search.best()
        {
            routes[*index] =
                tour.routes.concat()[1..].iter().map(|&node| self.routes[*index][node - 1]).collect();
        }
        routes
    }
}

#[cfg(test)]
mod tests {
    use super::{Plan, Polisher, Progress};
    use crate::checker::{certify, check};
    use crate::random::seeded;
    use crate::savings::savings;
    use crate::testing::random_cvrp;

    #[test]
    fn polished_routes_keep_every_limit_and_are_as_long_as_reported() {
        let mut shortened = 0;
        for seed in (0..40).filter(|seed| seed % 5 >= 2) {
            let instance = random_cvrp(seed, 30);
            let start = savings(&instance);
            let routes =
                start.routes.iter().map(|stops| stops.iter().map(|&stop| stop as u32).collect()).collect();
            let mut polisher = Polisher::new(instance.clone(), routes);
            for slice in 0..20 {
                polisher.run(
                    100,
                    Progress { spent: f64::from(slice) / 20.0, planned_iterations: 2000.0 },
                    &mut seeded(seed, 1),
                );
            }
            let best = polisher.survey().best.unwrap();
            let plan = Plan {
                routes: best
                    .routes
                    .iter()
                    .map(|stops| stops.iter().map(|&stop| stop as usize).collect())
                    .collect(),
            };
            assert_eq!(certify(&instance, plan).unwrap().cost(), best.length as f64, "seed {seed}");
            assert!(best.length as f64 <= check(&instance, &start).cost);
            shortened += usize::from((best.length as f64) < check(&instance, &start).cost);
        }
        assert!(shortened > 10);
    }
}
