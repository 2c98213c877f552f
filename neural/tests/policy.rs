//! The policy and the pipeline, with untrained and with shipped weights.

use std::sync::Arc;

use neural::architecture::Architecture;
use neural::device::cpu;
use neural::network::Network;
use neural::pipeline::{Effort, SolveError, Solver, Start};
use neural::policy::{Decoding, Policy, local};
use neural::weights::Weights;
use shared::event::{Event, Origin};
use shared::generate::{Distribution, Sample};
use shared::instance::{Draft, Instance, Problem, Rounding};
use shared::plan::arcs;
use shared::random::seeded;
use shared::testing::{random_cvrp, random_tsp};

const DECODINGS: [Decoding; 6] = [
    Decoding::Greedy,
    Decoding::Sampled { rollouts: 5 },
    Decoding::MultiStart { rollouts: 5 },
    Decoding::Augmented { rollouts: 5 },
    Decoding::Staged { rollouts: 4, stages: 6 },
    Decoding::Beam { width: 8, starts: 2 },
];

/// The local policy's layers are the same for both problems.
fn untrained() -> Policy {
    let architecture = Architecture::Local(local::Shape { width: 8, layers: 1 });
    Network::untrained(architecture, Problem::Cvrp, &cpu(), &mut seeded(0, 0)).policy().unwrap()
}

fn shipped(problem: Problem) -> Policy {
    let path = format!("../models/{}.safetensors", problem.to_string().to_lowercase());
    Weights::from_bytes(&std::fs::read(path).unwrap()).unwrap().policy(problem, &cpu()).unwrap()
}

fn generated(problem: Problem, seed: u64) -> Arc<Instance> {
    Arc::new(
        Sample { problem, distribution: Distribution::X, stops: 150, capacity: None, seed }
            .generate()
            .unwrap(),
    )
}

fn solve(instance: &Arc<Instance>, start: Start, effort: Effort, spent: f64) -> (Solver, Vec<Event>) {
    let (mut solver, mut events) = (Solver::new(instance.clone(), start, effort, 3), Vec::new());
    while !solver.is_done() {
        pollster::block_on(solver.step(spent, |event| events.push(event))).unwrap();
    }
    (solver, events)
}

fn first_cost(instance: &Arc<Instance>, start: Start) -> f64 {
    solve(instance, start, Effort::FirstPlan, 0.0).0.best().unwrap().cost()
}

#[test]
fn any_weights_and_decoding_keep_every_constraint_and_report_the_plans_own_arcs() {
    for seed in 0..30 {
        for (instance, decoding) in
            [random_cvrp(seed, 2 + 2 * seed as usize), random_tsp(seed, 2 + seed as usize)]
                .iter()
                .flat_map(|instance| DECODINGS.map(|decoding| (instance, decoding)))
        {
            let (solver, events) =
                solve(instance, Start::Policy(untrained(), decoding), Effort::FirstPlan, 0.0);
            let plan = solver.best().unwrap();
            assert!(events.contains(&Event::Constructed(Origin::Policy)));
            if instance.problem() == Problem::Cvrp && instance.limits().vehicles.is_some() {
                continue; // Fitting the fleet may have changed the arcs.
            }
            let unordered = |(a, b): (usize, usize)| (a.min(b), a.max(b));
            let joined = |event: &Event| {
                if let Event::StopChosen { from: Some(from), to } = *event { Some((from, to)) } else { None }
            };
            let mut reported: Vec<_> = events.iter().filter_map(joined).map(unordered).collect();
            let mut planned: Vec<_> =
                plan.routes().iter().flat_map(|route| arcs(instance, route)).map(unordered).collect();
            reported.sort_unstable();
            planned.sort_unstable();
            assert_eq!(reported, planned, "seed {seed}, {decoding:?}");
        }
    }
}

#[test]
fn the_shipped_policies_come_near_the_search_and_more_rollouts_help() {
    for problem in [Problem::Cvrp, Problem::Tsp] {
        let total = |cost: &dyn Fn(&Arc<Instance>) -> f64| {
            (0..8).map(|seed| cost(&generated(problem, seed))).sum::<f64>()
        };
        let searched = total(&|instance| {
            solve(instance, Start::Savings, Effort::Iterations(3000), 0.0).0.best().unwrap().cost()
        });
        let [greedy, sampled, multi_start, augmented, staged, beam] = DECODINGS.map(|decoding| {
            total(&|instance| first_cost(instance, Start::Policy(shipped(problem), decoding))) / searched
        });
        assert!(greedy < 1.13 && sampled < 1.13, "{problem}: {greedy} and {sampled} times the search's cost");
        assert!(
            [multi_start, augmented, staged].iter().all(|&cost| cost < greedy),
            "{problem}: {multi_start}, {augmented} and {staged} against {greedy}"
        );
        // So narrow a beam does not help routes.
        assert!(problem == Problem::Cvrp || beam < greedy, "{beam} against {greedy}");
        assert!(
            total(&|instance| first_cost(instance, Start::Policy(untrained(), Decoding::Greedy)))
                > 1.25 * searched
        );
    }
}

#[test]
fn a_beam_that_holds_every_set_of_stops_finds_the_optimum_with_any_weights() {
    for (seed, problem) in (0..10).zip([Problem::Cvrp, Problem::Tsp].into_iter().cycle()) {
        let sample = Sample { problem, distribution: Distribution::Uniform, stops: 7, capacity: None, seed };
        let instance = Arc::new(sample.generate().unwrap());
        let optimum =
            solve(&instance, Start::Savings, Effort::Iterations(5000), 0.0).0.best().unwrap().cost();
        let beam = Decoding::Beam { width: 20_000, starts: 1 };
        assert_eq!(first_cost(&instance, Start::Policy(untrained(), beam)), optimum, "seed {seed}");
    }
}

#[test]
fn the_policy_is_blind_to_scale_and_position() {
    let original = generated(Problem::Tsp, 1);
    let moved: Vec<_> =
        original.points().iter().map(|[x, y]| [4096.0 + x / 1024.0, y / 1024.0 - 64.0]).collect();
    let moved = Arc::new(Draft::in_plane("moved", &moved, Rounding::None).validate().unwrap());
    let [a, b] = [original, moved].map(|instance| {
        solve(&instance, Start::Policy(shipped(Problem::Tsp), Decoding::Greedy), Effort::FirstPlan, 0.0)
            .0
            .best()
            .unwrap()
    });
    assert_eq!(a.routes(), b.routes());
}

#[test]
fn greedy_construction_is_reported_as_it_goes() {
    let mut solver = Solver::new(
        generated(Problem::Cvrp, 0),
        Start::Policy(untrained(), Decoding::Greedy),
        Effort::FirstPlan,
        0,
    );
    let mut events = Vec::new();
    pollster::block_on(solver.step(0.0, |event| events.push(event))).unwrap();
    assert!(matches!(events[..], [Event::Weighed(_), Event::StopChosen { from: None, .. }]));
}

#[test]
fn with_no_time_left_savings_still_gives_a_plan() {
    let instance = generated(Problem::Cvrp, 0);
    let (solver, events) = solve(&instance, Start::Policy(untrained(), Decoding::Greedy), Effort::Clock, 1.0);
    assert_eq!(events, [Event::Constructed(Origin::Savings), Event::PlanImproved]);
    assert_eq!(solver.best().unwrap().cost(), first_cost(&instance, Start::Savings));
}

#[test]
fn a_fleet_that_no_packing_fits_is_an_error() {
    let mut draft =
        Draft::in_plane("tight", &[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 0.0]], Rounding::Nearest)
            .with_demands(&[0, 6, 6, 6], 10);
    draft.deliveries.as_mut().unwrap().vehicles = Some(2);
    let (solver, _) =
        solve(&Arc::new(draft.validate().unwrap()), Start::Savings, Effort::Iterations(500), 0.0);
    assert!(matches!(solver.best(), Err(SolveError::FleetNotMet(2))));
}
