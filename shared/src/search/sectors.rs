//! A large CVRP cut into sectors around the depot, so that a team can share the making of its first plan.

use std::sync::Arc;

use crate::instance::{DEPOT, Instance, Node, Problem};
use crate::plan::Plan;

/// A smaller sector saves too little time to make up for its borders.
const LEAST_STOPS: usize = 1000;
/// Each sector may end with a route that is nearly empty.
const LEAST_ROUTES: usize = 20;

pub struct Sector {
    pub instance: Arc<Instance>,
    /// The whole instance's node for each of ours.
    originals: Vec<Node>,
}

impl Sector {
    /// From two to `most` sectors of equal size, if the instance allows it.
    pub fn cut(whole: &Instance, most: usize) -> Option<Vec<Self>> {
        let load: f64 = whole.stops().map(|stop| whole.demand(stop) as f64).sum();
        let routes = (load / whole.limits().capacity as f64) as usize;
        let count = most.min(whole.stops().len() / LEAST_STOPS).min(routes / LEAST_ROUTES);
        // A fleet or a fixed edge would tie the sectors together.
        let is_separable = whole.problem() == Problem::Cvrp
            && whole.distances().has_coordinates()
            && whole.limits().vehicles.is_none()
            && whole.fixed_edges().is_empty();
        if count < 2 || !is_separable {
            return None;
        }
        let mut stops: Vec<_> = whole.stops().collect();
        stops.sort_by_cached_key(|&stop| {
            let offset = |axis: usize| whole.points()[stop][axis] - whole.points()[DEPOT][axis];
            (offset(1).atan2(offset(0)) * 1e9) as i64
        });
        Some(stops.chunks(stops.len().div_ceil(count)).map(|stops| Self::new(whole, stops)).collect())
    }

    fn new(whole: &Instance, stops: &[Node]) -> Self {
        let originals = [&[DEPOT], stops].concat();
        let demands = originals.iter().map(|&node| whole.demand(node)).collect();
        Self { instance: Arc::new(whole.selection(&originals, demands)), originals }
    }

    /// The routes of a plan for this sector, in the whole instance's nodes.
    pub fn outward(&self, plan: &Plan) -> Vec<Vec<Node>> {
        plan.routes.iter().map(|stops| stops.iter().map(|&stop| self.originals[stop]).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Sector;
    use crate::checker::certify;
    use crate::plan::Plan;
    use crate::savings::savings;
    use crate::testing::random_cvrp;

    #[test]
    fn the_sectors_plans_add_up_to_a_plan_of_the_whole() {
        let whole = random_cvrp(4, 3500);
        let sectors = Sector::cut(&whole, 8).unwrap();
        assert_eq!(sectors.len(), 3);
        let routes = sectors.iter().flat_map(|sector| sector.outward(&savings(&sector.instance))).collect();
        assert!(certify(&whole, Plan { routes }).is_ok());
    }

    #[test]
    fn one_thread_or_a_small_instance_has_no_sectors() {
        assert!(Sector::cut(&random_cvrp(4, 3500), 1).is_none());
        assert!(Sector::cut(&random_cvrp(4, 500), 8).is_none());
    }
}
