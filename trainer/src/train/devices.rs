//! Data parallelism: a step's shards are spread over the cores and the devices.

use anyhow::Result;
use burn::module::Module;
use burn::optim::{GradientsAccumulator, GradientsParams};
use burn::tensor::{Device, Tensor};
use rand::RngExt;
use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use shared::random::{Random, seeded};
use shared::refusal::Refusal;

use crate::device::DeviceChoice;

pub struct Devices {
    /// The first holds the weights and the optimiser.
    devices: Vec<Device>,
    pub name: String,
}

pub struct Gradient {
    pub values: GradientsParams,
    pub loss: f32,
}

impl Devices {
    pub fn open(choices: &[DeviceChoice]) -> Result<Self> {
        if (1..choices.len())
            .any(|at| choices[..at].contains(&choices[at]) || choices.contains(&DeviceChoice::Auto))
        {
            return Err(Refusal::new(
                "--device names a device twice, or auto beside others",
                "Name each one once",
            )
            .into());
        }
        let (devices, names): (Vec<_>, Vec<_>) =
            choices.iter().map(|choice| choice.open()).collect::<Result<_>>()?;
        Ok(Self { devices: devices.into_iter().map(Device::autodiff).collect(), name: names.join(" and ") })
    }

    pub fn main(&self) -> &Device {
        &self.devices[0]
    }

    /// The gradient of the shards' mean loss. It does not depend on the number of cores.
    pub fn gradient<N: Module + Sync>(
        &self,
        network: &N,
        shards: usize,
        random: &mut Random,
        loss: impl Fn(&N, &mut Random) -> Result<Option<Tensor<1>>> + Sync,
    ) -> Result<Gradient> {
        let seed = random.random();
        let of_shard = |shard: usize| -> Result<Option<Gradient>> {
            // A fork has a graph of its own, so the threads do not wait for each other.
            let replica = network.clone().fork(&self.devices[shard % self.devices.len()]);
            let Some(loss) = loss(&replica, &mut seeded(seed, shard as u64))? else { return Ok(None) };
            let loss = loss / shards as f32;
            let values = GradientsParams::from_grads(loss.backward(), &replica)
                .to_device(&self.main().clone().without_autodiff(), &replica);
            Ok(Some(Gradient { values, loss: loss.try_into_scalar()? }))
        };
        let parts: Vec<_> =
            (0..shards).into_par_iter().with_max_len(1).map(of_shard).collect::<Result<_>>()?;
        let (mut sum, mut loss) = (GradientsAccumulator::new(), 0.0);
        for part in parts.into_iter().flatten() {
            sum.accumulate(network, part.values);
            loss += part.loss;
        }
        Ok(Gradient { values: sum.grads(), loss })
    }
}
