//! Small random instances for tests. The seed also picks which constraints each one has.

use std::sync::Arc;

use rand::seq::SliceRandom;

use crate::checker::check;
use crate::instance::{Draft, Geometry, Instance, Load, Node, Problem, Rounding, RouteLength};
use crate::plan::Plan;
use crate::random::{Random, below, seeded};

/// Odd seeds are asymmetric, and every third seed has fixed edges.
fn random_draft(seed: u64, nodes: usize, first_fixed: usize, random: &mut Random) -> Draft {
    let mut draft = if seed % 2 == 1 {
        let entries = (0..nodes * nodes).map(|_| 20.0 + below(random, 80) as f64).collect();
        Draft::new("asymmetric", Geometry::Matrix { size: nodes, entries }, Rounding::Nearest)
    } else {
        let points: Vec<_> = (0..nodes).map(|_| [0; 2].map(|_| below(random, 70) as f64)).collect();
        Draft::in_plane("plane", &points, Rounding::Nearest)
    };
    if seed.is_multiple_of(3) {
        let mut order: Vec<_> = (first_fixed..nodes).collect();
        order.shuffle(random);
        draft.fixed_edges =
            order.windows(2).take(1 + below(random, 2)).map(|pair| (pair[0], pair[1])).collect();
    }
    draft
}

pub fn random_tsp(seed: u64, nodes: usize) -> Arc<Instance> {
    Arc::new(random_draft(seed, nodes, 0, &mut seeded(seed, 0)).validate().expect("a valid tour"))
}

/// By the seed modulo 5, the fleet or the route length is limited. A limited fleet may be too tight to meet.
pub fn random_cvrp(seed: u64, customers: usize) -> Arc<Instance> {
    const CAPACITY: Load = 18;
    let random = &mut seeded(seed, 0);
    let demands: Vec<_> =
        (0..=customers).map(|node| if node == 0 { 0 } else { below(random, 7) as Load }).collect();
    let mut draft = random_draft(seed, customers + 1, 1, random).with_demands(&demands, CAPACITY);
    if let Some(deliveries) = &mut draft.deliveries {
        let fewest = (demands.iter().sum::<Load>() as usize).div_ceil(CAPACITY as usize);
        deliveries.vehicles = (seed % 5 < 2).then_some(fewest.max(2));
        let longest = if draft.fixed_edges.is_empty() { 210.0 } else { 420.0 };
        deliveries.route_length = (seed % 5 == 2).then_some(RouteLength { longest, service_time: 7.5 });
    }
    Arc::new(draft.validate().expect("a valid instance"))
}

/// Every feasible plan of a tiny instance, by brute force.
pub fn feasible_plans(instance: &Instance) -> Vec<Plan> {
    let (mut plan, mut found) = (Plan::default(), Vec::new());
    if instance.problem() == Problem::Tsp {
        plan = Plan::tour(vec![0]);
    }
    place_from(1, instance, &mut plan, &mut found);
    found
}

/// Tries each place for each stop, which makes every plan once.
fn place_from(stop: Node, instance: &Instance, plan: &mut Plan, found: &mut Vec<Plan>) {
    if stop == instance.node_count() {
        found.extend(check(instance, plan).violations.is_empty().then(|| plan.clone()));
        return;
    }
    for route in 0..plan.routes.len() {
        for at in usize::from(instance.problem() == Problem::Tsp)..=plan.routes[route].len() {
            plan.routes[route].insert(at, stop);
            place_from(stop + 1, instance, plan, found);
            plan.routes[route].remove(at);
        }
    }
    if instance.problem() == Problem::Cvrp {
        plan.routes.push(vec![stop]);
        place_from(stop + 1, instance, plan, found);
        plan.routes.pop();
    }
}
