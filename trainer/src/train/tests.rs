use std::fs;
use std::sync::{Arc, LazyLock};

use burn::module::Module;
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::{Device, Tensor};
use neural::device::{cpu, read_back};
use neural::guide::{PlanGraph, Surveyor};
use neural::network::Network;
use neural::policy::{Attempt, Policy, Step, View};
use neural::weights::Weights;
use shared::checker::certify;
use shared::delegation::Ledger;
use shared::generate::Distribution;
use shared::instance::{Draft, Problem, Rounding};
use shared::plan::Plan;
use shared::random::seeded;
use shared::savings::savings;

use super::guidance::{Epr, Mode};
use super::objective::{Emphasis, advantages, loss};
use super::recipe::{Recipe, Setting};
use super::technique::{Scaling, Technique};
use crate::device::DeviceChoice;
use crate::elites::Elite;
use crate::source::Source;

const QUICK: &str = include_str!("../../../models/quick.toml");
const PLAIN: Technique = Technique { copies: 1, scaling: Scaling::None, is_meta_learning: false };

/// Needs an adapter. `scripts/setup --tests` installs a software one.
static GPU: LazyLock<Device> = LazyLock::new(|| DeviceChoice::Gpu.open().unwrap().0);

fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    pollster::block_on(read_back(tensor)).unwrap()
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

fn recipe(name: &str) -> Recipe {
    Recipe::parse(&fs::read_to_string(format!("../models/{name}.toml")).unwrap(), &[]).unwrap()
}

fn shipped_names() -> impl Iterator<Item = String> {
    ["", "pomo-", "sym-pomo-", "omni-pomo-", "elg-pomo-"]
        .into_iter()
        .flat_map(|backbone| ["cvrp", "tsp"].map(|problem| format!("{backbone}{problem}")))
}

/// The corners of a 4 by 3 rectangle. The elite goes round it, and has length 14.
fn rectangle_emphases(mode: Mode, tours: [[usize; 4]; 2]) -> Vec<Emphasis> {
    let points = [[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [0.0, 3.0]];
    let instance = Arc::new(Draft::in_plane("", &points, Rounding::Nearest).validate().unwrap());
    let elite =
        Elite { plan: certify(&instance, Plan::tour(vec![0, 1, 2, 3])).unwrap(), instance: instance.clone() };
    let attempts =
        tours.map(|tour| Plan::tour(tour.to_vec())).map(|plan| Attempt { cost: plan.cost(&instance), plan });
    let unit = View::symmetry(instance, 0).unit_cost();
    let advantages = advantages(&attempts.each_ref().map(|attempt| attempt.cost as f64 / unit), PLAIN);
    let verdicts = Epr { p: 1.0, k: 2, eta: 0.25, symmetry: true, mode }.judge(&elite, &attempts, unit);
    let emphasis = |attempt: usize| {
        let step = Step { attempt, from: Some(tours[attempt][0]), to: tours[attempt][1] };
        verdicts[attempt].emphasis(&step, advantages[attempt])
    };
    vec![emphasis(0), emphasis(1)]
}

/// The loss and its gradient, where each step chose the first of two nodes with equal scores.
fn loss_and_gradient(emphases: &[Emphasis]) -> (f32, Vec<f32>) {
    let scores = Tensor::<2>::zeros([2, 2], &cpu().autodiff()).require_grad();
    let chosen = burn::tensor::activation::log_softmax(scores.clone(), 1).narrow(1, 0, 1).reshape([2]);
    let loss = loss(chosen, emphases);
    let gradient = values(scores.grad(&loss.backward()).unwrap());
    (values(loss)[0], gradient)
}

/// The tours have lengths 16 and 18, and the unit is 4. So Δ is 0.5 and 1, the advantages are ±0.25,
/// their weighted values 0.375 and -0.5, and the modulations 0.5 and -0.25.
#[test]
fn the_loss_and_its_gradient_match_a_case_worked_by_hand() {
    let tours = [[0, 3, 1, 2], [0, 2, 3, 1]];
    let (found, gradient) = loss_and_gradient(&rectangle_emphases(Mode::Advantage, tours));
    // The weights are 0.875 and -0.75, and each probability is a half.
    assert!((found - 0.125 * 2_f32.ln()).abs() < 1e-6, "{found}");
    assert!(largest_difference(&gradient, &[-0.4375, 0.4375, 0.375, -0.375]) < 1e-6, "{gradient:?}");

    let (found, gradient) = loss_and_gradient(&rectangle_emphases(Mode::Paper, tours));
    // The probabilities become 1 / (1 + e^-0.5) = 0.622459 and 1 / (1 + e^0.25) = 0.437823.
    assert!((found - (0.375 * 0.474077 - 0.5 * 0.825939)).abs() < 1e-5, "{found}");
    assert!(
        largest_difference(&gradient, &[-0.141578, 0.141578, 0.281088, -0.281088]) < 1e-5,
        "{gradient:?}"
    );
}

#[test]
fn a_rollout_that_ties_with_its_elite_gets_a_finite_reward() {
    let [tie, _] = rectangle_emphases(Mode::Advantage, [[0, 3, 2, 1], [0, 2, 3, 1]])[..] else { panic!() };
    assert_eq!(tie, Emphasis { weight: 0.5 + 0.25 / 0.1, shift: 0.0 });
}

#[test]
fn rollouts_that_nearly_tie_do_not_blow_the_modulation_up() {
    let points = [[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [0.0, 3.0]];
    let instance = Arc::new(Draft::in_plane("", &points, Rounding::Nearest).validate().unwrap());
    let plan = Plan::tour(vec![0, 1, 2, 3]);
    let elite = Elite { plan: certify(&instance, plan.clone()).unwrap(), instance };
    let verdicts = Epr { p: 1.0, k: 2, eta: 1.0, symmetry: true, mode: Mode::Advantage }.judge(
        &elite,
        &[Attempt { plan, cost: 14 }],
        4.0,
    );
    let advantage = advantages(&[3.5], Technique { scaling: Scaling::Largest, ..PLAIN })[0];
    assert_eq!(verdicts[0].emphasis(&Step { attempt: 0, from: Some(0), to: 1 }, advantage).weight, 10.0);
}

#[test]
fn a_rollout_that_beats_its_elite_replaces_it() {
    let points = [[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [0.0, 3.0]];
    let instance = Arc::new(Draft::in_plane("", &points, Rounding::Nearest).validate().unwrap());
    let [good, bad] = [vec![0, 1, 2, 3], vec![0, 2, 3, 1]].map(Plan::tour);
    let elite = Elite { plan: certify(&instance, bad.clone()).unwrap(), instance };
    let attempts = [Attempt { plan: good, cost: 14 }, Attempt { plan: bad, cost: 18 }];
    let verdicts =
        Epr { p: 1.0, k: 4, eta: 0.25, symmetry: true, mode: Mode::Paper }.judge(&elite, &attempts, 4.0);
    let advantages = advantages(&[3.5, 4.5], PLAIN);
    let emphases = [0, 1].map(|attempt| {
        verdicts[attempt].emphasis(&Step { attempt, from: Some(0), to: 2 }, advantages[attempt])
    });
    assert_eq!(emphases, [Emphasis { weight: 0.5, shift: 2.5 }, Emphasis { weight: -1.0, shift: -0.25 }]);
}

#[test]
fn each_backbone_has_its_own_advantages() {
    let weights = |technique| -> Vec<f32> {
        advantages(&[1.0, 3.0, 5.0, 7.0], technique)
            .into_iter()
            .map(|advantage| Emphasis::from(advantage).weight)
            .collect()
    };
    assert_eq!(weights(PLAIN), [3.0, 1.0, -1.0, -3.0]);
    assert_eq!(weights(Technique { copies: 2, ..PLAIN }), [4.0, 0.0, 0.0, -4.0]);
    assert_eq!(weights(Technique { scaling: Scaling::Largest, ..PLAIN })[..2], [1.0, 1.0 / 3.0]);
}

#[test]
fn wgpu_agrees_with_the_cpu_on_every_backbone_before_and_after_a_training_step() {
    for name in shipped_names() {
        let Recipe { network, problem, distributions, .. } = recipe(&name);
        let instance =
            Source::Generated(problem, distributions.unwrap()).draw(0, 9, &mut seeded(1, 0)).unwrap();
        let views = [0, 3].map(|number| View::symmetry(instance.clone(), number));
        let run = |device: &Device| {
            let explore = |policy: &Policy| {
                pollster::block_on(policy.explore(&views, 2, 3, &mut seeded(2, 0))).unwrap()
            };
            let policy = Network::untrained(network, problem, &device.clone().autodiff(), &mut seeded(3, 0))
                .policy()
                .unwrap();
            let before = explore(&policy);
            let chosen = before.log_probabilities.unwrap();
            let loss = before.own_loss.into_iter().fold(-chosen.clone().mean(), Tensor::add);
            let gradients = GradientsParams::from_grads(loss.backward(), &policy);
            // Plain descent, because Adam would blow a rounding error in a near-zero gradient up to a full step.
            let after = explore(&SgdConfig::new().init().step(2e-3, policy, gradients));
            [values(chosen), values(after.log_probabilities.unwrap())]
        };
        let (on_cpu, on_gpu) = (run(&cpu()), run(&GPU));
        assert!(on_cpu[0] != on_cpu[1], "{name}: the step changed nothing");
        for (cpu, gpu) in on_cpu.iter().zip(&on_gpu) {
            assert!(largest_difference(cpu, gpu) < 2e-3, "{name}: {}", largest_difference(cpu, gpu));
        }
    }
}

#[test]
fn wgpu_agrees_with_the_cpu_on_the_segmenter_and_the_selector_before_and_after_a_training_step() {
    let instance =
        Source::Generated(Problem::Cvrp, vec![Distribution::Uniform]).draw(0, 40, &mut seeded(1, 0)).unwrap();
    let ledger = Ledger::new(&instance, savings(&instance));
    let graph = PlanGraph::new(&instance, &savings(&instance), &Vec::from_iter(instance.stops()), 10.0);
    let groups = Surveyor::new(&instance).features(&instance, &ledger, &[vec![0, 1], vec![1, 2]]);
    let output = |network: &Network| match network {
        Network::Segmenter(segmenter) => segmenter.logits(&graph).flatten(0, 1),
        other => other.clone().selector().unwrap().promise(&groups),
    };
    for Recipe { network, problem, .. } in ["segmenter", "selector"].map(recipe) {
        let run = |device: &Device| {
            let network = Network::untrained(network, problem, &device.clone().autodiff(), &mut seeded(3, 0));
            let before = output(&network);
            let gradients = GradientsParams::from_grads(before.clone().mean().backward(), &network);
            [values(before), values(output(&SgdConfig::new().init().step(1e-2, network, gradients)))]
        };
        let (on_cpu, on_gpu) = (run(&cpu()), run(&GPU));
        assert!(on_cpu[0] != on_cpu[1], "{network}: the step changed nothing");
        assert!(
            on_cpu.iter().zip(&on_gpu).all(|(cpu, gpu)| largest_difference(cpu, gpu) < 1e-3),
            "{network}"
        );
    }
}

#[test]
fn the_papers_recipes_have_the_published_parameter_counts() {
    let count = |name: &str| {
        let Recipe { network, problem, .. } = recipe(&format!("paper/{name}"));
        Network::untrained(network, problem, &cpu(), &mut seeded(0, 0)).policy().unwrap().num_params()
    };
    let plain = [("tsp", 1_269_760, 4256), ("cvrp", 1_254_016, 4288)];
    for (problem, pomo, local_policy) in plain {
        let counts = ["pomo", "omni-pomo", "elg-pomo", "sym-pomo"]
            .map(|backbone| count(&format!("{backbone}-{problem}")));
        assert_eq!(counts, [pomo, pomo, pomo + local_policy, pomo + 3 * 128 * 128 + 2 * 128]);
    }
}

#[test]
fn the_shipped_weights_are_small_and_come_from_the_committed_recipes() {
    for name in shipped_names().chain(["segmenter", "selector"].map(String::from)) {
        let bytes = fs::read(format!("../models/{name}.safetensors")).unwrap();
        let (provenance, recipe) = (Weights::from_bytes(&bytes).unwrap().header.provenance, recipe(&name));
        assert_eq!(Recipe::parse(&provenance.recipe, &[]).unwrap(), recipe, "{name}");
        assert!(bytes.len() < 1_000_000, "{name}");
    }
}

#[test]
fn a_faulty_recipe_is_refused_by_key() {
    let refusal =
        |from: &str, to: &str| Recipe::parse(&QUICK.replacen(from, to, 1), &[]).unwrap_err().to_string();
    assert!(refusal("width", "widht").contains("unknown field `widht`"));
    assert!(refusal("batch", "bach").starts_with("line 21: unknown field `bach`"));
    assert!(refusal("[40, 120]", "[120, 40]").starts_with("stops must be"));
    assert!(refusal("rollouts = 8", "rollouts = 1").starts_with("rollouts must be at least 2"));
    assert!(refusal("shard = 2", "shard = 3").starts_with("shard must divide"));
    assert!(refusal("p = 0.1", "p = 10").starts_with("p must be from 0 to 1"));
    assert!(refusal("count = 200", "").starts_with("imitation and EPR need"));
}

#[test]
fn a_setting_changes_one_key_and_is_checked_like_the_recipe() {
    let with = |settings: &[&str]| {
        Recipe::parse(QUICK, &settings.iter().map(|text| text.parse().unwrap()).collect::<Vec<Setting>>())
    };
    let changed = with(&["epr.mode=paper", "epr.p=1", "problem=tsp", "elites.stops=[5, 60]"]).unwrap();
    assert_eq!(changed.epr.map(|epr| (epr.mode, epr.p, epr.k)), Some((Mode::Paper, 1.0, 3)));
    assert_eq!((changed.problem, changed.elites.unwrap().stops), (Problem::Tsp, [5, 60]));
    assert_eq!(with(&["distributions=", "folder=days"]).unwrap().folder, Some("days".into()));
    for (setting, cause) in [
        ("epr.q=1", "unknown field `q`"),
        ("seed.x=1", "names no key"),
        ("epr.k=1", "k must be"),
        ("epr.k=x", "`epr.k`"),
        ("elites.stops=[5,6]", "to overlap"),
    ] {
        assert!(with(&[setting]).unwrap_err().to_string().contains(cause), "{setting}");
    }
}
