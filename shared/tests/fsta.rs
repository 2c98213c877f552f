//! FSTA's properties, on small instances with every constraint. Nothing here claims that a
//! reduction keeps the optimum: one wrongly frozen edge can lose it.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use shared::checker::check;
use shared::delegation::{OwnSearch, Task};
use shared::instance::{Cost, Draft, Instance, Load, Node, Problem, Rounding, RouteLength};
use shared::plan::{Plan, arcs};
use shared::random::{Random, seeded};
use shared::segments::{Reduction, changed_edges};
use shared::testing::{feasible_plans, random_cvrp, random_tsp};

struct Case {
    seed: u64,
    whole: Arc<Instance>,
    /// Every feasible plan.
    plans: Vec<Plan>,
    plan: Plan,
    cuts: Vec<bool>,
    random: Random,
}

fn cases() -> impl Iterator<Item = Case> {
    let instances = (0..60).flat_map(|seed| {
        [(seed, random_cvrp(seed, 3 + seed as usize % 4)), (seed, random_tsp(seed, 3 + seed as usize % 5))]
    });
    instances.filter_map(|(seed, whole)| {
        let (mut plans, mut random) = (feasible_plans(&whole), seeded(seed, 9));
        plans.shuffle(&mut random);
        // The fewest routes have the longest segments.
        let plan = plans.iter().min_by_key(|plan| plan.routes.len())?.clone();
        let cuts = random_cuts(&whole, &mut random);
        Some(Case { seed, whole, plans, plan, cuts, random })
    })
}

fn random_cuts(instance: &Instance, random: &mut Random) -> Vec<bool> {
    (0..instance.node_count()).map(|_| random.random_bool(0.35)).collect()
}

impl Case {
    fn reduction(&self) -> Reduction {
        Reduction::new(&self.whole, &self.plan, &self.cuts)
    }

    fn optimum_with(&self, cuts: &[bool]) -> Cost {
        let reduction = Reduction::new(&self.whole, &self.plan, cuts);
        feasible_plans(&reduction.instance).iter().map(|plan| plan.cost(&reduction.instance)).min().unwrap()
            + reduction.offset
    }
}

fn loads(instance: &Instance, plan: &Plan) -> Vec<Load> {
    plan.routes.iter().map(|stops| stops.iter().map(|&stop| instance.demand(stop)).sum()).collect()
}

#[test]
fn every_feasible_reduced_plan_recovers_to_a_feasible_one_with_the_same_loads() {
    for case in cases() {
        let reduction = case.reduction();
        for reduced in feasible_plans(&reduction.instance) {
            let recovered = reduction.recover(&reduced);
            assert_eq!(check(&case.whole, &recovered).violations, [], "seed {}", case.seed);
            assert_eq!(loads(&case.whole, &recovered), loads(&reduction.instance, &reduced));
        }
    }
}

#[test]
fn recovery_adds_the_same_offset_to_every_plan_and_so_keeps_their_order() {
    for case in cases() {
        let reduction = case.reduction();
        let mut plans = feasible_plans(&reduction.instance);
        plans.sort_by_key(|plan| plan.cost(&reduction.instance));
        let recovered = |plan: &Plan| reduction.recover(plan).cost(&case.whole);
        assert!(plans.is_sorted_by_key(recovered), "seed {}", case.seed);
        for plan in &plans {
            assert_eq!(
                recovered(plan) - plan.cost(&reduction.instance),
                reduction.offset,
                "seed {}",
                case.seed
            );
        }
    }
}

#[test]
fn the_image_of_a_plan_is_feasible_and_recovers_to_that_plan() {
    for case in cases() {
        let reduction = case.reduction();
        assert_eq!(check(&reduction.instance, &reduction.plan).violations, [], "seed {}", case.seed);
        let recovered = reduction.recover(&reduction.plan);
        assert_eq!(changed_edges(&case.whole, &case.plan, &recovered), [], "seed {}", case.seed);
        assert!(case.whole.problem() == Problem::Tsp || recovered == case.plan, "seed {}", case.seed);
    }
}

#[test]
fn a_step_on_the_reduced_instance_finds_its_optimum_and_is_never_worse() {
    let mut gains = 0;
    for case in cases() {
        // A task's cuts are numbered along its routes.
        let nodes = (0..case.whole.stops().start).chain(case.plan.routes.concat());
        let task = Task {
            routes: case.plan.routes.clone(),
            vehicles: case.whole.limits().vehicles,
            cuts: Some(nodes.map(|node| case.cuts[node]).collect()),
            experience: 2000.0,
            lengthening: 1,
            most_iterations: u64::MAX,
            seed: case.seed,
        };
        let revision = task.run(&case.whole, &OwnSearch).unwrap();
        assert_eq!(
            case.plan.cost(&case.whole) - revision.gain,
            case.optimum_with(&case.cuts),
            "seed {}",
            case.seed
        );
        gains += usize::from(revision.gain > 0);
    }
    assert!(gains > 20);
}

#[test]
fn a_segment_becomes_at_most_two_nodes_that_carry_its_load() {
    for case in cases() {
        let Reduction { instance, segments, .. } = case.reduction();
        let load = |instance: &Instance, stops: &[Node]| {
            stops.iter().map(|&stop| instance.demand(stop)).sum::<Load>()
        };
        assert_eq!(
            instance.stops().len(),
            segments.iter().map(|segment| segment.len().min(2)).sum::<usize>()
        );
        assert_eq!(
            load(&instance, &Vec::from_iter(instance.stops())),
            load(&case.whole, &Vec::from_iter(case.whole.stops()))
        );
        assert!(segments.iter().all(|segment| load(&case.whole, segment) <= case.whole.limits().capacity));
        let mut stops = segments.concat();
        stops.sort_unstable();
        assert_eq!(stops, Vec::from_iter(case.whole.stops()));
    }
}

#[test]
fn only_edges_that_were_cut_can_change() {
    for case in cases().filter(|case| case.cuts.contains(&true)) {
        let reduction = case.reduction();
        for reduced in feasible_plans(&reduction.instance) {
            for (from, to) in changed_edges(&case.whole, &case.plan, &reduction.recover(&reduced)) {
                let is_at_depot = ![from, to].iter().all(|end| case.whole.stops().contains(end));
                assert!(case.cuts[from] || is_at_depot, "seed {}", case.seed);
            }
        }
    }
}

#[test]
fn flipping_a_pair_changes_only_its_two_outer_edges() {
    let whole = random_cvrp(4, 6);
    let reduction = Reduction::new(
        &whole,
        &Plan { routes: vec![(1..=6).collect()] },
        &[false, true, false, false, false, true, false],
    );
    assert_eq!(reduction.plan.routes, [[1, 2, 3, 4]]);
    assert_eq!(reduction.recover(&Plan { routes: vec![vec![1, 3, 2, 4]] }).routes, [[1, 5, 4, 3, 2, 6]]);
}

#[test]
fn cutting_everything_changes_nothing_and_cutting_nothing_leaves_a_segment_a_route() {
    for Case { seed, whole, plan, .. } in cases() {
        let nodes = whole.node_count();
        assert_eq!(Reduction::new(&whole, &plan, &vec![false; nodes]).segments.len(), plan.routes.len());
        if whole.fixed_edges().is_empty() {
            let same = Reduction::new(&whole, &plan, &vec![true; nodes]);
            assert_eq!((same.offset, &same.plan), (0, &plan), "seed {seed}");
            assert_eq!(feasible_plans(&same.instance), feasible_plans(&whole));
            assert!(
                (0..nodes * nodes).all(
                    |at| same.instance.cost(at / nodes, at % nodes) == whole.cost(at / nodes, at % nodes)
                )
            );
        }
    }
}

#[test]
fn more_cuts_never_hurt_and_those_of_an_optimal_plan_reach_it() {
    for mut case in cases().filter(|case| case.cuts.contains(&true)) {
        let more: Vec<_> =
            case.cuts.iter().zip(random_cuts(&case.whole, &mut case.random)).map(|(a, b)| a | b).collect();
        assert!(case.optimum_with(&more) <= case.optimum_with(&case.cuts), "seed {}", case.seed);

        let best = case.plans.iter().min_by_key(|plan| plan.cost(&case.whole)).unwrap();
        for target in [best, &case.plans[0]] {
            let mut needed = vec![false; case.whole.node_count()];
            changed_edges(&case.whole, &case.plan, target).iter().for_each(|&(from, _)| needed[from] = true);
            let reduction = Reduction::new(&case.whole, &case.plan, &needed);
            let is_target =
                |plan: &Plan| changed_edges(&case.whole, target, &reduction.recover(plan)).is_empty();
            assert!(feasible_plans(&reduction.instance).iter().any(is_target), "seed {}", case.seed);
            assert!(
                target != best || case.optimum_with(&needed) == best.cost(&case.whole),
                "seed {}",
                case.seed
            );
        }
    }
}

#[test]
fn two_reductions_recover_in_turn_and_their_offsets_add() {
    for mut case in cases() {
        let first = case.reduction();
        let second =
            Reduction::new(&first.instance, &first.plan, &random_cuts(&first.instance, &mut case.random));
        for reduced in feasible_plans(&second.instance) {
            let recovered = first.recover(&second.recover(&reduced));
            assert_eq!(check(&case.whole, &recovered).violations, [], "seed {}", case.seed);
            assert_eq!(
                recovered.cost(&case.whole),
                reduced.cost(&second.instance) + first.offset + second.offset
            );
        }
    }
}

/// The segment goes out and back, so its ends are close and its length is not.
#[test]
fn a_hypernode_pair_takes_its_segments_length_and_service_from_the_limit() {
    let points = [[0.0, 0.0], [10.0, 0.0], [10.0, 40.0], [13.0, 40.0], [13.0, 0.0], [20.0, 0.0]];
    let with_limit = |longest: f64| {
        let mut draft = Draft::in_plane("", &points, Rounding::Nearest).with_demands(&[0, 1, 1, 1, 1, 1], 9);
        draft.deliveries.as_mut().unwrap().route_length = Some(RouteLength { longest, service_time: 2.5 });
        let whole = draft.validate().unwrap();
        let reduced =
            Reduction::new(&whole, &Plan { routes: vec![vec![1, 2, 3, 4], vec![5]] }, &[false; 6]).instance;
        assert_eq!(
            arcs(&reduced, &[1, 2]).map(|(from, to)| reduced.cost(from, to)).collect::<Vec<_>>(),
            [10, 88, 13]
        );
        check(&reduced, &Plan { routes: vec![vec![1, 2, 3]] }).violations.is_empty()
    };
    // 10 + 83 + 7 + 20 of travel, and five services.
    assert_eq!([with_limit(132.5), with_limit(132.4)], [true, false]);
}
