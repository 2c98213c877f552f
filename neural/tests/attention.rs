//! The POMO backbones, with untrained and with shipped weights.

use std::sync::Arc;

use neural::architecture::Architecture;
use neural::device::cpu;
use neural::network::Network;
use neural::policy::attention::{MOST_STOPS, Shape};
use neural::policy::{Decoder, Decoding, Policy};
use neural::weights::Weights;
use shared::checker::certify;
use shared::event::Event;
use shared::generate::{Distribution, Sample};
use shared::instance::{Draft, Instance, Problem, Rounding};
use shared::plan::{Plan, arcs};
use shared::random::seeded;
use shared::savings::savings;
use shared::testing::{random_cvrp, random_tsp};

const SHAPE: Shape = Shape { width: 8, layers: 1, heads: 2, feed_forward: 8, neighbours: None };
const BACKBONES: [Architecture; 4] = [
    Architecture::Pomo(SHAPE),
    Architecture::SymPomo(SHAPE),
    Architecture::OmniPomo(SHAPE),
    Architecture::ElgPomo(Shape { neighbours: Some(5), ..SHAPE }),
];
const DECODINGS: [Decoding; 4] = [
    Decoding::Greedy,
    Decoding::Sampled { rollouts: 5 },
    Decoding::MultiStart { rollouts: 5 },
    Decoding::Augmented { rollouts: 5 },
];

fn untrained(architecture: Architecture, problem: Problem) -> Policy {
    Network::untrained(architecture, problem, &cpu(), &mut seeded(0, 0)).policy().unwrap()
}

fn generated(problem: Problem, distribution: Distribution, stops: usize, seed: u64) -> Arc<Instance> {
    Arc::new(Sample { problem, distribution, stops, capacity: None, seed }.generate().unwrap())
}

fn decode(policy: &Policy, instance: &Arc<Instance>, decoding: Decoding) -> (Plan, Vec<Event>) {
    policy.check(instance, decoding).unwrap();
    let (mut decoder, mut events) =
        (Decoder::new(policy.clone(), instance.clone(), decoding, seeded(1, 0)), Vec::new());
    loop {
        if let Some(plan) = pollster::block_on(decoder.step(|event| events.push(event))).unwrap() {
            return (plan, events);
        }
    }
}

#[test]
fn any_weights_and_decoding_give_a_feasible_plan_and_report_its_arcs() {
    for (seed, problem) in (0..16).zip([Problem::Cvrp, Problem::Tsp].into_iter().cycle()) {
        let instance = generated(problem, Distribution::X, 2 + seed as usize, seed);
        for (architecture, decoding) in
            BACKBONES.into_iter().flat_map(|each| DECODINGS.map(|decoding| (each, decoding)))
        {
            let (plan, events) = decode(&untrained(architecture, problem), &instance, decoding);
            assert!(certify(&instance, plan.clone()).is_ok(), "{architecture}, {decoding:?}, seed {seed}");
            let joined = |event: &Event| match *event {
                Event::StopChosen { from, to } => Some((from?, to)),
                _ => None,
            };
            let mut reported: Vec<_> = events.iter().filter_map(joined).collect();
            let mut planned: Vec<_> = plan.routes.iter().flat_map(|route| arcs(&instance, route)).collect();
            reported.sort_unstable();
            planned.sort_unstable();
            assert_eq!(reported, planned);
        }
    }
}

#[test]
fn loads_too_fine_for_single_precision_never_overfill_a_vehicle() {
    let capacity = 1 << 40;
    let draft = Draft::in_plane("", &[[0.0, 0.0]; 5], Rounding::Nearest);
    let demands = [0, capacity / 2, capacity / 2 + 1, capacity, 1];
    let instance = Arc::new(draft.with_demands(&demands, capacity).validate().unwrap());
    for (architecture, rollouts) in
        BACKBONES.into_iter().flat_map(|each| (1..6).map(move |count| (each, count)))
    {
        let (plan, _) =
            decode(&untrained(architecture, Problem::Cvrp), &instance, Decoding::Sampled { rollouts });
        assert!(certify(&instance, plan).is_ok());
    }
}

#[test]
fn what_a_backbone_cannot_take_is_refused_with_the_remedy() {
    let refusal = |instance: &Instance| {
        untrained(BACKBONES[0], instance.problem()).check(instance, Decoding::Greedy).err()
    };
    let [most, more] = [MOST_STOPS, MOST_STOPS + 1]
        .map(|stops| refusal(&generated(Problem::Tsp, Distribution::Uniform, stops, 0)));
    assert!(
        most.is_none()
            && more.is_some_and(
                |more| more.cause.contains("at most 2000 stops") && more.remedy.contains("local policy")
            )
    );
    for instance in (0..30).flat_map(|seed| [random_cvrp(seed, 12), random_tsp(seed, 12)]) {
        let is_plain = instance.limits().route_length.is_none() && instance.fixed_edges().is_empty();
        assert_eq!(refusal(&instance).is_none(), is_plain);
    }
}

#[test]
fn the_shipped_backbones_come_near_savings_and_starts_and_symmetries_help() {
    for backbone in ["pomo", "sym-pomo", "omni-pomo", "elg-pomo"] {
        for problem in [Problem::Cvrp, Problem::Tsp] {
            let path = format!("../models/{backbone}-{}.safetensors", problem.to_string().to_lowercase());
            let policy =
                Weights::from_bytes(&std::fs::read(&path).unwrap()).unwrap().policy(problem, &cpu()).unwrap();
            let total = |plan: &dyn Fn(&Arc<Instance>) -> Plan| {
                let instances = (0..4).map(|seed| generated(problem, Distribution::Uniform, 50, seed));
                instances.map(|instance| plan(&instance).cost(&instance) as f64).sum::<f64>()
            };
            let [greedy, _, multi_start, augmented] =
                DECODINGS.map(|decoding| total(&|instance| decode(&policy, instance, decoding).0));
            assert!(
                augmented < multi_start && multi_start < greedy,
                "{path}: {augmented}, {multi_start}, {greedy}"
            );
            assert!(augmented < 1.1 * total(&|instance| savings(instance)), "{path}");
        }
    }
}
