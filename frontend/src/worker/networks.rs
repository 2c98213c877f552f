//! Choosing the networks of a run and where they run, and fetching their weights.

use std::collections::HashMap;
use std::error::Error;
use std::rc::Rc;

use crate::{BUILD, Choices, NamedBytes, Processor, SearchChoice, SegmentChoice};
use gloo::net::http::Request;
use neural::device::{Device, DeviceError, cpu};
use neural::guide::Segmenter;
use neural::pipeline::{Method, Rule, Search, Start};
use neural::policy::Decoding;
use neural::weights::{Role, Weights, WeightsError};
use shared::instance::Instance;
use shared::refusal::Refusal;

use super::adapter::{self, Adapter};

/// Up to here one rollout on the CPU is over within the animation. See docs/benchmarks.md.
const MOST_STOPS: usize = 20_000;
/// Each step on a GPU waits for a read-back, however small the network.
const MOST_STOPS_ON_GPU: usize = 2_000;

/// The user's own weights.
pub struct Own {
    pub file: Rc<NamedBytes>,
    pub weights: Weights,
    /// Whether this job has brought them.
    is_new: bool,
}

#[derive(Default)]
pub struct Networks {
    /// The adapter can be opened only once.
    gpu: Option<Result<Adapter, DeviceError>>,
    fetched: HashMap<String, Weights>,
    pub own: Vec<Own>,
    /// The current run's, if it is not the CPU.
    device: Option<Device>,
}

/// The last file of each role.
pub fn read(earlier: &[Rc<NamedBytes>], new: &[Rc<NamedBytes>]) -> Result<Vec<Own>, Refusal> {
    let mut own: Vec<Own> = Vec::new();
    for (at, file) in earlier.iter().chain(new).enumerate() {
        let checked = Weights::from_bytes(&file.bytes)
            .and_then(|weights| weights.as_role(weights.header.role, &cpu(), Some).map(|_| weights));
        let refusal = |error: WeightsError| {
            Refusal::new(error.to_string(), "The model is left as it was").within(&file.name)
        };
        let weights = checked.map_err(refusal)?;
        own.retain(|other| other.weights.header.role != weights.header.role);
        own.push(Own { file: file.clone(), weights, is_new: at >= earlier.len() });
    }
    Ok(own)
}

impl Networks {
    /// Takes up the user's weights and a processor, for a new run. Any departure from the choices is said in `notes`.
    pub async fn prepare(
        &mut self,
        own: Vec<Own>,
        choices: &mut Choices,
        instance: &Instance,
        notes: &mut Vec<String>,
    ) -> Processor {
        for role in own.iter().filter(|own| own.is_new).map(|own| own.weights.header.role) {
            match role {
                Role::Policy { .. } => {}
                Role::Segmenter => choices.segment = SegmentChoice::Learned,
                Role::Selector => choices.search = SearchChoice::L2d,
            }
        }
        let gpu = match choices.processor {
            Some(Processor::WebGpu) => self
                .gpu()
                .await
                .inspect_err(|error| notes.push(format!("The networks run on the CPU, because {error}.")))
                .ok(),
            None if instance.stops().len() <= MOST_STOPS_ON_GPU => {
                self.gpu().await.ok().filter(|gpu| !gpu.is_software)
            }
            _ => None,
        };
        (self.own, self.device) = (own, gpu.map(|gpu| gpu.device));
        if self.device.is_some() { Processor::WebGpu } else { Processor::Cpu }
    }

    async fn gpu(&mut self) -> Result<Adapter, DeviceError> {
        let opened = match self.gpu.take() {
            Some(opened) => opened,
            None => adapter::open().await,
        };
        self.gpu.insert(opened).clone()
    }

    fn device(&self) -> Device {
        self.device.clone().unwrap_or_else(cpu)
    }

    /// The user's own for the role, or else the shipped ones of that name.
    async fn weights(&mut self, role: Role, name: &str) -> Result<Weights, Box<dyn Error>> {
        let own = self.own.iter().map(|own| &own.weights).find(|weights| weights.header.role == role);
        if let Some(weights) = own.or(self.fetched.get(name)) {
            return Ok(weights.clone());
        }
        let response = Request::get(&format!("models/{name}.safetensors?build={BUILD}")).send().await?;
        if !response.ok() {
            return Err(format!("the host answered {} for the model {name}", response.status()).into());
        }
        let weights = Weights::from_bytes(&response.binary().await?)?;
        Ok(self.fetched.entry(name.into()).or_insert(weights).clone())
    }

    pub async fn start(&mut self, choices: &Choices, instance: &Instance, notes: &mut Vec<String>) -> Start {
        if instance.stops().len() > MOST_STOPS {
            notes.push(format!("Above {MOST_STOPS} stops, the first plan is built by savings."));
            return Start::Savings;
        }
        let problem = instance.problem();
        let is_for_the_other = |own: &&Own| matches!(own.weights.header.role, Role::Policy { problem: other } if other != problem);
        notes.extend(
            self.own
                .iter()
                .filter(is_for_the_other)
                .map(|own| format!("{} is not for the {problem}, and is not used.", own.file.name)),
        );
        let weights = self.weights(Role::Policy { problem }, &choices.backbone.model(problem)).await;
        let fault = match weights.and_then(|weights| Ok(weights.policy(problem, &self.device())?)) {
            Ok(policy) => match policy.check(instance, Decoding::Greedy) {
                Ok(()) => return Start::Policy(policy, Decoding::Greedy),
                Err(Refusal { cause, .. }) => {
                    format!("{cause}. Choose the local policy to see a network build it")
                }
            },
            Err(error) => format!("the policy did not load: {error}"),
        };
        notes.push(format!("The first plan is built by savings, because {fault}."));
        Start::Savings
    }

    pub async fn segmenter(&mut self) -> Result<Segmenter, Box<dyn Error>> {
        Ok(self.weights(Role::Segmenter, "segmenter").await?.segmenter(&self.device())?)
    }

    pub async fn method(
        &mut self,
        choices: &Choices,
        instance: &Instance,
        notes: &mut Vec<String>,
    ) -> Method {
        let mut give_up = |what: &str, error: Box<dyn Error>| {
            notes.push(format!("The search goes without the {what}, which did not load: {error}."))
        };
        let search = match choices.search {
            SearchChoice::Anneal => Search::Anneal,
            SearchChoice::Lns => Search::Lns,
            SearchChoice::L2d => {
                let selector = self
                    .weights(Role::Selector, "selector")
                    .await
                    .and_then(|weights| Ok(weights.selector(&self.device())?));
                selector.map_err(|error| give_up("selector", error)).map_or(Search::Lns, Search::L2d)
            }
        };
        let rule = match choices.segment {
            SegmentChoice::Auto => search.best_rule(instance),
            SegmentChoice::Learned => {
                self.segmenter().await.map_err(|error| give_up("segmenter", error)).ok().map(Rule::Learned)
            }
            SegmentChoice::None => None,
        };
        Method { search, rule }
    }
}
