//! A large CVRP cut into sectors around the depot, so that a team can share the making of its first plan.

use crate::delegation::Part;
use crate::instance::{DEPOT, Instance, Node, Problem};

/// A smaller sector saves too little time to make up for its borders.
const LEAST_STOPS: usize = 1000;
/// Each sector may end with a route that is nearly empty.
const LEAST_ROUTES: usize = 20;

/// A key that sorts groups of stops by their direction from the depot.
pub fn bearing(instance: &Instance, stops: impl Iterator<Item = Node> + Clone) -> i64 {
    let points = instance.points();
    let offset =
        |axis: usize| stops.clone().map(|stop| points[stop][axis] - points[DEPOT][axis]).sum::<f64>();
    (offset(1).atan2(offset(0)) * 1e9) as i64
}

/// From two to `most` sectors of equal size, if the instance allows it.
pub fn sectors(whole: &Instance, most: usize) -> Option<Vec<Part>> {
    let routes = (whole.total_demand() / whole.limits().capacity as f64) as usize;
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
    stops.sort_by_cached_key(|&stop| bearing(whole, std::iter::once(stop)));
    Some(
        stops
            .chunks(stops.len().div_ceil(count))
            .map(|stops| Part::new(whole, &[stops.to_vec()], None))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::sectors;
    use crate::checker::certify;
    use crate::plan::Plan;
    use crate::savings::savings;
    use crate::testing::random_cvrp;

    #[test]
    fn the_sectors_plans_add_up_to_a_plan_of_the_whole() {
        let whole = random_cvrp(4, 3500);
        let sectors = sectors(&whole, 8).unwrap();
        assert_eq!(sectors.len(), 3);
        let routes =
            sectors.iter().flat_map(|sector| sector.outward(&savings(&sector.instance).routes)).collect();
        assert!(certify(&whole, Plan { routes }).is_ok());
    }

    #[test]
    fn one_thread_or_a_small_instance_has_no_sectors() {
        assert!(sectors(&random_cvrp(4, 3500), 1).is_none());
        assert!(sectors(&random_cvrp(4, 500), 8).is_none());
    }
}
