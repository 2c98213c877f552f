//! Choosing how and where the first plan is built, and fetching the weights for it.

use std::error::Error;

use frontend::{Backbone, Model, Processor, Reply};
use gloo::net::http::Request;
use neural::device::{DeviceError, DeviceKind, Gpu, cpu, open_gpu};
use neural::pipeline::Start;
use neural::policy::Decoding;
use neural::weights::{Header, Role, Weights, WeightsError};
use shared::instance::{Instance, Problem};
use shared::refusal::Refusal;

use crate::reply;

/// Up to here one rollout on the CPU is over within the animation. See docs/benchmarks.md.
const MOST_STOPS: usize = 20_000;
/// Each step on a GPU waits for a read-back, however small the network.
const MOST_STOPS_ON_GPU: usize = 2_000;

#[derive(Default)]
pub struct Policies {
    /// The adapter can be opened only once.
    gpu: Option<Result<Gpu, DeviceError>>,
    /// The local policy if `None`.
    backbone: Option<Backbone>,
    /// With their file's name.
    dropped: Option<(String, Weights)>,
}

impl Policies {
    /// For the runs that follow.
    pub fn choose(&mut self, model: Model) -> Result<(), Refusal> {
        let name = model.name().to_owned();
        (self.backbone, self.dropped) = match model {
            Model::Shipped(backbone) => (Some(backbone), None),
            Model::Dropped(file) => {
                let loaded = Weights::from_bytes(&file.bytes)
                    .and_then(|weights| weights.as_role(weights.header.role, &cpu(), Some).map(|_| weights));
                let refusal = |error: WeightsError| {
                    Refusal::new(error.to_string(), "The model is left as it was").within(&file.name)
                };
                (None, Some((file.name.clone(), loaded.map_err(refusal)?)))
            }
        };
        reply(&Reply::Chosen(name));
        Ok(())
    }

    async fn weights(&self, problem: Problem, notes: &mut Vec<String>) -> Result<Weights, Box<dyn Error>> {
        match &self.dropped {
            Some((name, weights)) if weights.header.role == (Role::Policy { problem }) => {
                let Header { architecture, provenance, .. } = &weights.header;
                notes.push(format!(
                    "{name} holds {architecture}, trained for {} steps from seed {}.",
                    provenance.steps, provenance.seed
                ));
                return Ok(weights.clone());
            }
            Some((name, _)) => {
                notes.push(format!("{name} is not for the {problem}, so the local policy is used."))
            }
            None => {}
        }
        fetch(&self.backbone.unwrap_or(Backbone::Local).path(problem)).await
    }

    /// Whatever departs from the policy on the wanted processor is said in `notes`.
    pub async fn start(
        &mut self,
        instance: &Instance,
        wanted: Option<Processor>,
        notes: &mut Vec<String>,
    ) -> (Start, Processor) {
        let stops = instance.stops().len();
        if stops > MOST_STOPS {
            notes.push(format!("Above {MOST_STOPS} stops, the first plan is built by savings."));
            return (Start::Savings, Processor::Cpu);
        }
        let gpu = match wanted {
            Some(Processor::WebGpu) => self
                .gpu()
                .await
                .inspect_err(|error| notes.push(format!("The policy runs on the CPU, because {error}.")))
                .ok(),
            None if stops <= MOST_STOPS_ON_GPU => self.gpu().await.ok().filter(|gpu| !gpu.is_software),
            _ => None,
        };
        let (device, processor) = gpu.map_or((cpu(), Processor::Cpu), |gpu| (gpu.device, Processor::WebGpu));
        let weights = self.weights(instance.problem(), notes).await;
        let fault = match weights.and_then(|weights| Ok(weights.policy(instance.problem(), &device)?)) {
            Ok(policy) => match policy.check(instance, Decoding::Greedy) {
                Ok(()) => return (Start::Policy(policy, Decoding::Greedy), processor),
                Err(Refusal { cause, .. }) => {
                    format!("{cause}. Choose the local policy to see a network build it")
                }
            },
            Err(error) => format!("the policy did not load: {error}"),
        };
        notes.push(format!("The first plan is built by savings, because {fault}."));
        (Start::Savings, Processor::Cpu)
    }

    async fn gpu(&mut self) -> Result<Gpu, DeviceError> {
        let opened = match self.gpu.take() {
            Some(opened) => opened,
            None => open_gpu(DeviceKind::DefaultDevice).await,
        };
        self.gpu.insert(opened).clone()
    }
}

async fn fetch(path: &str) -> Result<Weights, Box<dyn Error>> {
    let response = Request::get(path).send().await?;
    if !response.ok() {
        return Err(format!("the host answered {} for {path}", response.status()).into());
    }
    Ok(Weights::from_bytes(&response.binary().await?)?)
}
