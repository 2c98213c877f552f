//! The searches against brute force, under every constraint.

use std::sync::Arc;

use shared::checker::{certify, check};
use shared::instance::{Draft, Geometry, Instance, Problem, Rounding};
use shared::plan::Plan;
use shared::random::{below, seeded};
use shared::savings::savings;
use shared::search::{self, Progress};
use shared::spatial::Neighbours;
use shared::testing::{feasible_plans, random_cvrp, random_tsp};

fn improve(instance: &Arc<Instance>, start: &Plan, slices: u32) -> Option<f64> {
    let mut search = search::begin(instance.clone(), start, seeded(7, 0));
    for slice in 0..slices {
        search.run(
            100,
            Progress {
                spent: f64::from(slice) / f64::from(slices),
                planned_iterations: 100.0 * f64::from(slices),
            },
        );
    }
    search.best().map(|plan| certify(instance, plan).unwrap().cost())
}

fn optimum(instance: &Instance) -> Option<f64> {
    feasible_plans(instance).iter().map(|plan| check(instance, plan).cost).min_by(f64::total_cmp)
}

#[test]
fn tiny_cvrps_reach_the_optimum() {
    for seed in 0..90 {
        let instance = random_cvrp(seed, 1 + seed as usize % 7);
        assert_eq!(improve(&instance, &savings(&instance), 30), optimum(&instance), "seed {seed}");
    }
}

#[test]
fn tiny_tours_reach_the_optimum() {
    for seed in 0..126 {
        let instance = random_tsp(seed, 2 + seed as usize % 7);
        assert_eq!(improve(&instance, &savings(&instance), 5), optimum(&instance), "seed {seed}");
    }
}

#[test]
fn a_feasible_start_is_kept_as_it_is_and_never_made_worse() {
    for seed in 0..30 {
        for instance in [random_cvrp(seed, 40), random_tsp(seed, 40)] {
            let Ok(start) = certify(&instance, savings(&instance)) else {
                assert!(
                    instance.problem() == Problem::Cvrp && instance.limits().vehicles.is_some(),
                    "seed {seed}"
                );
                continue;
            };
            assert_eq!(improve(&instance, start.plan(), 0), Some(start.cost()), "seed {seed}");
            assert!(improve(&instance, start.plan(), 3).unwrap() <= start.cost(), "seed {seed}");
        }
    }
}

#[test]
fn any_start_is_repaired() {
    let starts = [
        vec![],
        vec![vec![5, 5, 0, 9], vec![9, 2]],
        vec![(0..31).collect()],
        (0..31).map(|stop| vec![stop]).collect(),
    ];
    for seed in 0..30 {
        for (instance, routes) in [random_cvrp(seed, 30), random_tsp(seed, 31)]
            .iter()
            .flat_map(|i| starts.iter().map(move |s| (i, s)))
        {
            assert!(improve(instance, &Plan { routes: routes.clone() }, 10).is_some(), "seed {seed}");
        }
    }
}

#[test]
fn a_tour_that_is_all_fixed_is_the_answer() {
    let mut draft =
        Draft::in_plane("bow tie", &[[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]], Rounding::Nearest);
    draft.fixed_edges = vec![(0, 2), (2, 1), (1, 3), (3, 0)];
    let instance = Arc::new(draft.validate().unwrap());
    assert_eq!(improve(&instance, &savings(&instance), 2), Some(18.0));
}

fn grid_point(index: usize) -> [f64; 2] {
    [(index * 37 % 101) as f64 * 10.0, (index * index * 13 % 89) as f64 * 10.0]
}

#[test]
fn missing_roads_do_not_hinder_the_search() {
    let cost_with = |is_missing: fn(usize, usize) -> bool| {
        let length = |at: usize| {
            let ([ax, ay], [bx, by]) = (grid_point(at / 60), grid_point(at % 60));
            if is_missing(at / 60, at % 60) { 999_999_999.0 } else { (ax - bx).hypot(ay - by) }
        };
        let geometry = Geometry::Matrix { size: 60, entries: (0..3600).map(length).collect() };
        let demands: Vec<_> = (0..60).map(|node| (node * 7 % 9).max(node.min(1))).collect();
        let instance = Arc::new(
            Draft::new("roads", geometry, Rounding::None).with_demands(&demands, 30).validate().unwrap(),
        );
        improve(&instance, &Plan::default(), 40).unwrap()
    };
    let (open, blocked) =
        (cost_with(|_, _| false), cost_with(|from, to| from > 0 && from < to && (from + to) % 11 == 0));
    assert!(blocked < 1.04 * open, "{blocked} against {open}");
}

#[test]
fn many_stops_at_each_address_cost_no_more_than_one() {
    let draft = |copies: usize| {
        Draft::in_plane(
            "addresses",
            &(0..30 * copies).map(|stop| grid_point(stop % 30)).collect::<Vec<_>>(),
            Rounding::None,
        )
    };
    let solve = |draft: Draft| improve(&Arc::new(draft.validate().unwrap()), &Plan::default(), 10).unwrap();
    assert!((solve(draft(50)) - solve(draft(1))).abs() < 1e-6);

    let crowded = draft(50).validate().unwrap();
    let near = Neighbours::new(&crowded, 12);
    assert_eq!(near.of(7).iter().filter(|&&other| crowded.cost(7, other as usize) == 0).count(), 3);
}

#[test]
fn breeding_keeps_every_constraint_and_is_no_worse_than_a_short_annealing() {
    for seed in 0..15 {
        let instance = random_cvrp(seed, 16);
        let mut search = search::begin(instance.clone(), &savings(&instance), seeded(seed, 0));
        // This many iterations a stop make it breed.
        for slice in 0..50 {
            search.run(900, Progress { spent: f64::from(slice) / 50.0, planned_iterations: 45_000.0 });
        }
        let bred = certify(&instance, search.best().unwrap()).unwrap().cost();
        assert!(bred <= improve(&instance, &savings(&instance), 20).unwrap(), "seed {seed}");
    }
}

fn scattered(stops: usize, depot: [f64; 2]) -> Draft {
    let random = &mut seeded(5, 0);
    let points = (0..stops).map(|_| [0; 2].map(|_| below(random, 1000) as f64));
    Draft::in_plane("scattered", &[depot].into_iter().chain(points).collect::<Vec<_>>(), Rounding::Nearest)
}

#[test]
fn demands_that_overload_by_a_hair_do_not_stall_the_search() {
    let cost = |demand: i64, capacity: i64| {
        let demands: Vec<_> = (0..=80).map(|node| node.min(1) * demand).collect();
        let instance =
            Arc::new(scattered(80, [500.0; 2]).with_demands(&demands, capacity).validate().unwrap());
        (check(&instance, &savings(&instance)).cost, improve(&instance, &savings(&instance), 200).unwrap())
    };
    let ((start, sixths), (_, fifths)) = (cost(166_666_666_666_667, 1_000_000_000_000_000), cost(1, 5));
    assert!(sixths < start.midpoint(fifths), "{sixths} against {fifths}, from {start}");
}

#[test]
fn a_short_search_far_from_the_depot_does_not_end_overloaded_and_lose_its_work() {
    let random = &mut seeded(6, 0);
    let demands: Vec<_> = (0..=3000).map(|node| node.min(1) * (1 + below(random, 100) as i64)).collect();
    let instance = Arc::new(scattered(3000, [-20_000.0; 2]).with_demands(&demands, 250).validate().unwrap());
    let start = savings(&instance);
    let costs = [10, 100, 600].map(|slices| improve(&instance, &start, slices).unwrap());
    assert!(costs[2] < 0.99 * check(&instance, &start).cost && costs.is_sorted_by(|a, b| a > b), "{costs:?}");
}
