//! Choosing how and where the first plan is built, and fetching the weights for it.

use frontend::Processor;
use gloo::net::http::Request;
use neural::device::{DeviceError, Gpu, cpu, open_gpu};
use neural::pipeline::Start;
use neural::policy::Decoding;
use neural::weights::Weights;
use shared::instance::{Instance, Problem};

/// Up to here one rollout on the CPU is over within the animation. See docs/benchmarks.md.
const MOST_STOPS: usize = 20_000;
/// Each step on a GPU waits for a read-back, however small the network.
const MOST_STOPS_ON_GPU: usize = 2_000;

#[derive(Default)]
pub struct Policies {
    /// The adapter can be opened only once.
    gpu: Option<Result<Gpu, DeviceError>>,
}

impl Policies {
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
        let network = async {
            Ok::<_, Box<dyn std::error::Error>>(
                fetch(instance.problem()).await?.policy(instance.problem(), &device)?,
            )
        };
        match network.await {
            Ok(network) => (Start::Policy(network, Decoding::Greedy), processor),
            Err(error) => {
                notes.push(format!(
                    "The first plan is built by savings, because the policy did not load: {error}."
                ));
                (Start::Savings, Processor::Cpu)
            }
        }
    }

    async fn gpu(&mut self) -> Result<Gpu, DeviceError> {
        let opened = match self.gpu.take() {
            Some(opened) => opened,
            None => open_gpu().await,
        };
        self.gpu.insert(opened).clone()
    }
}

async fn fetch(problem: Problem) -> Result<Weights, Box<dyn std::error::Error>> {
    let path = format!("models/{}.safetensors", problem.to_string().to_lowercase());
    let response = Request::get(&path).send().await?;
    if !response.ok() {
        return Err(format!("the host answered {} for {path}", response.status()).into());
    }
    Ok(Weights::from_bytes(&response.binary().await?)?)
}
