//! EPR's patterns, against the paper's definitions written with sets.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use shared::generate::{Distribution, Sample};
use shared::instance::{Cost, DEPOT, Instance, Node, Problem};
use shared::patterns::Standing::{Inferior, Superior};
use shared::patterns::{ElitePatterns, Marks, Window, standings};
use shared::plan::{Plan, arcs};
use shared::random::{Random, below, seeded};

type Pattern = Vec<Node>;

fn instance(problem: Problem, stops: usize) -> Instance {
    Sample { problem, distribution: Distribution::Uniform, stops, capacity: None, seed: 1 }
        .generate()
        .unwrap()
}

fn plan(routes: &[&[Node]]) -> Plan {
    Plan { routes: routes.iter().map(|route| route.to_vec()).collect() }
}

fn windows(problem: Problem, plan: &Plan, length: usize) -> Vec<(Window, Pattern)> {
    let mut windows = Vec::new();
    for (route, stops) in plan.routes.iter().enumerate() {
        let patterns: Vec<Pattern> = match problem {
            Problem::Cvrp => {
                [&[DEPOT], &stops[..], &[DEPOT]].concat().windows(length).map(Vec::from).collect()
            }
            Problem::Tsp if stops.len() < length => Vec::new(),
            Problem::Tsp => stops.repeat(2).windows(length).take(stops.len()).map(Vec::from).collect(),
        };
        windows
            .extend(patterns.into_iter().enumerate().map(|(start, nodes)| (Window { route, start }, nodes)));
    }
    windows
}

/// The paper's Pattern(τ, K).
fn patterns(problem: Problem, plan: &Plan, length: usize, is_symmetric: bool) -> HashSet<Pattern> {
    let mut patterns = HashSet::new();
    for (_, pattern) in windows(problem, plan, length) {
        if is_symmetric {
            patterns.insert(pattern.iter().rev().copied().collect());
        }
        patterns.insert(pattern);
    }
    patterns
}

/// Patterns know nothing of capacity, so the routes are cut anywhere.
fn random_plan(instance: &Instance, random: &mut Random) -> Plan {
    let mut stops: Vec<_> = instance.stops().collect();
    stops.shuffle(random);
    let usual_length = 1 + below(random, 6);
    let stays = |_: &Node, _: &Node| instance.problem() == Problem::Tsp || below(random, usual_length) > 0;
    Plan { routes: stops.chunk_by(stays).map(Vec::from).collect() }
}

/// A plan a few changes from the elite, so that long windows are shared too.
fn variation(problem: Problem, elite: &Plan, random: &mut Random) -> Plan {
    let mut routes = elite.routes.clone();
    for _ in 0..below(random, 4) {
        let route = below(random, routes.len());
        let mut stops = routes.swap_remove(route);
        let cut = below(random, stops.len());
        match below(random, 5) {
            0 => stops.reverse(),
            1 => stops[cut..].reverse(),
            2 if problem == Problem::Cvrp && cut > 0 => routes.push(stops.split_off(cut)),
            3 => stops.extend(routes.pop().unwrap_or_default()),
            _ => stops.rotate_left(cut),
        }
        routes.push(stops);
    }
    Plan { routes }
}

fn assert_covers(problem: Problem, rollout: &Plan, marks: &Marks, length: usize) {
    for (route, stops) in rollout.routes.iter().enumerate() {
        let period = if problem == Problem::Tsp { stops.len() } else { usize::MAX };
        let covered: HashSet<_> = (marks.windows().iter().filter(|window| window.route == route))
            .flat_map(|window| (window.start..window.start + length).map(|position| position % period))
            .collect();
        for (index, &stop) in stops.iter().enumerate() {
            let expected = covered.contains(&(index + usize::from(problem == Problem::Cvrp)));
            let from = index.checked_sub(1).map(|before| stops[before]);
            assert_eq!(marks.covers(from, stop), expected, "{stop} in {rollout:?}, K = {length}");
        }
        if problem == Problem::Cvrp {
            let closing = covered.contains(&(stops.len() + 1));
            assert_eq!(marks.covers(stops.last().copied(), DEPOT), closing, "{rollout:?}, K = {length}");
            assert!(stops.len() == 1 || marks.covers(Some(stops[0]), DEPOT) == covered.contains(&0));
            assert!(!marks.covers(None, DEPOT) && !marks.covers(Some(DEPOT), DEPOT));
        }
    }
}

/// Returns how many windows were positive, and how many negative.
fn compare(
    instance: &Instance,
    elite: &Plan,
    rollouts: &[Plan],
    length: usize,
    is_symmetric: bool,
) -> [usize; 2] {
    let problem = instance.problem();
    let cost = |plan: &Plan| -> Cost {
        plan.routes.iter().flat_map(|route| arcs(instance, route)).map(|(a, b)| instance.cost(a, b)).sum()
    };
    let standings = standings(&rollouts.iter().map(cost).collect::<Vec<_>>());
    let union = |wanted| -> HashSet<Pattern> {
        let members = rollouts.iter().zip(&standings).filter(|&(_, &standing)| standing == wanted);
        members.flat_map(|(rollout, _)| patterns(problem, rollout, length, is_symmetric)).collect()
    };
    let in_elite = patterns(problem, elite, length, is_symmetric);
    let sets = [&union(Superior) & &in_elite, &union(Inferior) - &in_elite];

    let elite_patterns = ElitePatterns::new(instance, elite, length, is_symmetric);
    let mut counts = [0; 2];
    for (rollout, &standing) in rollouts.iter().zip(&standings) {
        let side = usize::from(standing == Inferior);
        let expected: Vec<_> = windows(problem, rollout, length)
            .into_iter()
            .filter_map(|(window, pattern)| sets[side].contains(&pattern).then_some(window))
            .collect();
        let marks = elite_patterns.mark(rollout, standing);
        assert_eq!(marks.windows(), expected, "{rollout:?} against {elite:?}, K = {length}, {is_symmetric}");
        assert_covers(problem, rollout, &marks, length);
        counts[side] += expected.len();
    }
    counts
}

#[test]
fn marks_are_the_papers_positive_and_negative_patterns() {
    for problem in [Problem::Cvrp, Problem::Tsp] {
        let mut long_windows = [0; 2];
        for seed in 0..150 {
            let random = &mut seeded(seed, 0);
            let stops = 2 + below(random, 11);
            let instance = instance(problem, stops);
            let elite = random_plan(&instance, random);
            let mut rollouts: Vec<_> = (0..6).map(|_| variation(problem, &elite, random)).collect();
            rollouts.push(random_plan(&instance, random));
            for (length, is_symmetric) in (1..=stops + 3).flat_map(|length| [(length, false), (length, true)])
            {
                let [positive, negative] = compare(&instance, &elite, &rollouts, length, is_symmetric);
                if length >= 5 {
                    long_windows = [long_windows[0] + positive, long_windows[1] + negative];
                }
            }
        }
        assert!(long_windows.iter().all(|&count| count > 500), "too few cases: {long_windows:?}");
    }
}

#[test]
fn a_cost_at_the_mean_is_superior_however_large() {
    assert_eq!(standings(&[1, 2, 3]), [Superior, Superior, Inferior]);
    assert_eq!(standings(&[Cost::MAX; 3]), [Superior; 3]);
    assert_eq!(standings(&[Cost::MAX, Cost::MAX - 1]), [Inferior, Superior]);
    assert_eq!(standings(&[]), []);
}

#[test]
fn a_lone_stop_is_not_the_end_of_a_longer_route() {
    let patterns = ElitePatterns::new(&instance(Problem::Cvrp, 3), &plan(&[&[1, 2], &[3]]), 3, true);
    let marks = patterns.mark(&plan(&[&[1], &[], &[2], &[3]]), Superior);
    assert_eq!(marks.windows(), [Window { route: 3, start: 0 }]);
}

#[test]
fn long_windows_take_no_longer() {
    let instance = instance(Problem::Tsp, 200_000);
    let tour = Plan::tour(instance.stops().collect());
    let marked =
        |length| ElitePatterns::new(&instance, &tour, length, true).mark(&tour, Superior).windows().len();
    assert_eq!([marked(200_000), marked(usize::MAX)], [200_000, 0]);
}
