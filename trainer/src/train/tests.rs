use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::{Device, Tensor};
use neural::device::{cpu, read_back};
use neural::policy::Network;
use shared::random::seeded;

use super::batch::Batch;
use super::elites::solve_elites;
use super::recipe::Recipe;
use crate::device::DeviceChoice;

const QUICK: &str = include_str!("../../../models/quick.toml");

fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    pollster::block_on(read_back(tensor)).unwrap()
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

/// Needs an adapter. `scripts/setup --tests` installs a software one.
#[test]
fn wgpu_agrees_with_the_cpu_forward_and_after_a_training_step() {
    let recipe = Recipe::parse(QUICK).unwrap();
    let batch = Batch::imitating(&solve_elites(&recipe, 2, seeded(1, 0)).unwrap(), 24, &mut seeded(2, 0));
    let run = |device: Device| {
        let network = Network::untrained(recipe.network, &device.autodiff(), &mut seeded(3, 0));
        let (before, loss) = (
            values(network.scores(&batch.observations)),
            network.loss(&batch.observations, &batch.weighted_slots),
        );
        let gradients = GradientsParams::from_grads(loss.backward(), &network);
        // Plain descent, because Adam would blow a rounding error in a near-zero gradient up to a full step.
        let trained = SgdConfig::new().init().step(0.1, network, gradients);
        [before, values(loss), values(trained.scores(&batch.observations))]
    };
    let (on_cpu, on_gpu) = (run(cpu()), run(DeviceChoice::Gpu.open().unwrap().0));
    assert!(largest_difference(&on_cpu[0], &on_cpu[2]) > 1e-2, "the step changed nothing");
    for (cpu, gpu) in on_cpu.iter().zip(&on_gpu) {
        assert!(largest_difference(cpu, gpu) < 1e-4, "{}", largest_difference(cpu, gpu));
    }
}

#[test]
fn a_faulty_recipe_is_refused_by_key() {
    let refusal = |from: &str, to: &str| Recipe::parse(&QUICK.replacen(from, to, 1)).unwrap_err().to_string();
    assert!(refusal("width", "widht").starts_with("line 10: unknown field `widht`"));
    assert!(refusal("[40, 120]", "[120, 40]").starts_with("stops must be"));
    assert!(refusal("rollouts = 8", "rollouts = 1").contains("rollouts at least 2"));
}
