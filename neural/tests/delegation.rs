//! The searches that take steps, with and without segments.

use std::sync::Arc;

use neural::device::cpu;
use neural::guide::{PlanGraph, Segmenter};
use neural::pipeline::{Effort, Method, Rule, Search, SolveError, Solver, Start};
use neural::weights::Weights;
use shared::delegation::expert::LookAhead;
use shared::delegation::{Backbone, BackboneError, Ledger, OwnSearch, Step};
use shared::event::Event;
use shared::generate::{Distribution, Sample};
use shared::instance::{Instance, Problem};
use shared::plan::Plan;
use shared::random::{Random, seeded};
use shared::savings::savings;
use shared::segments::{Cutting, edge_lengths};
use shared::testing::{random_cvrp, random_tsp};

fn shipped(name: &str) -> Weights {
    Weights::from_bytes(&std::fs::read(format!("../models/{name}.safetensors")).unwrap()).unwrap()
}

fn segmenter() -> Segmenter {
    shipped("segmenter").segmenter(&cpu()).unwrap()
}

fn methods() -> Vec<Method> {
    let searches = [Search::Anneal, Search::Lns, Search::L2d(shipped("selector").selector(&cpu()).unwrap())];
    let rules = [
        Rule::Learned(segmenter()),
        Rule::LearnedStops(segmenter()),
        Rule::Random,
        Rule::Longest,
        Rule::Recent,
        Rule::Oracle,
    ];
    let with_each_rule = |search: &Search| {
        rules
            .iter()
            .cloned()
            .map(Some)
            .chain([None])
            .map(|rule| Method { search: search.clone(), rule })
            .collect::<Vec<_>>()
    };
    searches.iter().flat_map(with_each_rule).collect()
}

fn clustered(stops: usize, seed: u64) -> Arc<Instance> {
    let sample = Sample {
        problem: Problem::Cvrp,
        distribution: Distribution::Clustered,
        stops,
        capacity: Some(200),
        seed,
    };
    Arc::new(sample.generate().unwrap())
}

fn solve(
    instance: &Arc<Instance>,
    method: Method,
    iterations: u64,
) -> (Solver, Vec<Event>, Option<SolveError>) {
    let mut solver =
        Solver::new(instance.clone(), Start::Savings, Effort::Iterations(iterations), 3).with_method(method);
    let (mut events, mut failure) = (Vec::new(), None);
    while !solver.is_done() && failure.is_none() {
        failure = pollster::block_on(solver.step(0.0, |event| events.push(event))).err();
    }
    (solver, events, failure)
}

#[test]
fn every_method_gives_a_checked_plan_under_every_constraint() {
    let methods = methods();
    for seed in 0..30 {
        for instance in
            [random_cvrp(seed, [1, 2, 30][seed as usize / 2 % 3]), random_tsp(seed, 3 + seed as usize)]
        {
            let is_solvable = solve(&instance, Method::default(), 3000).0.best().is_ok();
            for (index, method) in methods.iter().enumerate().skip(seed as usize / 3 % 3).step_by(3) {
                let (solver, _, failure) = solve(&instance, method.clone(), 3000);
                assert!(failure.is_none(), "seed {seed}, method {index}: {failure:?}");
                assert!(solver.best().is_ok() || !is_solvable, "seed {seed}, method {index}");
            }
        }
    }
}

#[test]
fn every_method_improves_a_plan_and_repeats_itself() {
    let instance = clustered(500, 77);
    let first = savings(&instance).cost(&instance) as f64;
    let mut plans = Vec::new();
    for (index, method) in methods().into_iter().enumerate() {
        let [plan, again] = [0, 1].map(|_| solve(&instance, method.clone(), 40_000).0.best().unwrap());
        assert!(plan.cost() < 0.99 * first && plan == again, "method {index}");
        assert!(!plans.contains(&plan), "method {index} is no other than an earlier one");
        plans.push(plan);
    }
}

#[test]
fn events_carry_the_probabilities_and_the_frozen_segments() {
    let method = Method { search: Search::Lns, rule: Some(Rule::Learned(segmenter())) };
    let (_, events, _) = solve(&clustered(500, 77), method, 20_000);
    let shown = events
        .iter()
        .filter_map(|event| if let Event::Segmented(shown) = event { Some(shown) } else { None });
    assert!(shown.clone().count() > 0);
    for segmentation in shown {
        let (stops, reduced) = segmentation.shrinkage();
        assert!(reduced < stops && segmentation.probabilities.len() == stops);
        assert!(segmentation.probabilities.iter().all(|chance| (0.0..=1.0).contains(chance)));
    }
}

#[test]
fn the_shipped_segmenter_finds_more_of_the_experts_edges_than_their_lengths_do() {
    let (mut learned, mut longest) = (0, 0);
    for seed in 900..906 {
        let (instance, random) = (clustered(600, seed), &mut seeded(seed, 0));
        let mut ledger = Ledger::new(&instance, savings(&instance));
        for _ in 0..10 {
            let state = LookAhead::new(&instance, &ledger, &OwnSearch, 1, random).unwrap();
            let part = ledger.task(&instance, &state.group, true, 0).part(&instance);
            let open = &Vec::from_iter(part.instance.stops());
            let graph = PlanGraph::new(&part.instance, &part.plan, open, ledger.experience());
            let mut found = |scores: &[f32]| {
                let cuts = Cutting { share: 0.3, noise: 0.0, window: None }.apply(scores, open, random);
                state.labels[0].changed.iter().filter(|edge| cuts[edge.0]).count()
            };
            learned += found(&pollster::block_on(segmenter().predict(&graph)).unwrap().edges);
            longest += found(&edge_lengths(&part.instance, &part.plan));
            state.follow(&instance, &mut ledger);
        }
    }
    assert!(learned as f64 > 1.05 * longest as f64, "{learned} against {longest}");
}

/// Answers with all the stops on one route.
struct Overloader;

impl Backbone for Overloader {
    fn takes_whole_plans(&self) -> bool {
        true
    }

    fn cutting(&self) -> Cutting {
        OwnSearch.cutting()
    }

    fn step_length(&self, _: &Instance, _: f64) -> u64 {
        1
    }

    fn begin(
        &self,
        _: Arc<Instance>,
        start: &Plan,
        _: u64,
        _: Random,
    ) -> Result<Box<dyn Step>, BackboneError> {
        Ok(Box::new(Answer(Plan { routes: vec![start.routes.concat()] })))
    }
}

struct Answer(Plan);

impl Step for Answer {
    fn advance(&mut self) -> Result<bool, BackboneError> {
        Ok(true)
    }

    fn end(&mut self) -> Result<Option<Plan>, BackboneError> {
        Ok(Some(self.0.clone()))
    }
}

#[test]
fn mending_the_first_plan_leaves_the_backbone_its_trials() {
    let method = Method { search: Search::External(Arc::new(Overloader)), rule: None };
    let mut solver = Solver::new(clustered(200, 1), Start::Plan(Plan::default()), Effort::Iterations(1), 0)
        .with_method(method);
    let steps =
        std::iter::from_fn(|| (!solver.is_done()).then(|| pollster::block_on(solver.step(0.0, drop))));
    assert!(
        matches!(steps.collect::<Result<(), _>>(), Err(SolveError::Backbone(_))),
        "the backbone was never asked"
    );
}

#[test]
fn an_infeasible_answer_is_an_error_and_the_best_plan_stays() {
    let instance = clustered(200, 1);
    for rule in [None, Some(Rule::Longest)] {
        let (solver, _, failure) =
            solve(&instance, Method { search: Search::External(Arc::new(Overloader)), rule }, 10);
        assert!(failure.unwrap().to_string().ends_with("a vehicle is overloaded"));
        assert_eq!(solver.best().unwrap().plan(), &savings(&instance));
    }
}
