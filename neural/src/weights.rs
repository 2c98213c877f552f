//! The weights file: safetensors, whose metadata says what the weights are and how they were made.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use burn::module::{Module, ModuleVisitor, Param};
use burn::tensor::{Device, Tensor};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use shared::instance::Problem;

use crate::architecture::Architecture;
use crate::guide::{Segmenter, Selector};
use crate::network::Network;
use crate::parameters::Parameters;
use crate::policy::Policy;

const FORMAT_VERSION: u32 = 1;
/// One key holds everything, because safetensors writes its keys in a random order.
const METADATA_KEY: &str = "routeloom";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Role {
    Policy { problem: Problem },
    Segmenter,
    Selector,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policy { problem } => write!(f, "{problem} policy"),
            Self::Segmenter => f.write_str("segmenter"),
            Self::Selector => f.write_str("selector"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The resolved recipe, as TOML.
    pub recipe: String,
    pub seed: u64,
    pub steps: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    pub role: Role,
    pub architecture: Architecture,
    pub features: String,
    pub provenance: Provenance,
    /// CRC-32 of the tensors' bytes, in the order of their names.
    checksum: u32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WeightsError {
    #[error("this is not a weights file, or it is damaged ({0}). Copy it again, or train anew")]
    Damaged(String),
    #[error(
        "the weights have format version {0}, and this Routeloom reads up to {FORMAT_VERSION}. Update Routeloom"
    )]
    Newer(u32),
    #[error(
        "the weights need the feature set {found:?}, and this Routeloom has {wanted:?}. Train them again"
    )]
    Features { found: String, wanted: &'static str },
    #[error("the weights are a {found}, where a {wanted} is needed. Give a {wanted}")]
    Role { found: Role, wanted: Role },
}

/// The contents of a weights file, on no device yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub header: Header,
    tensors: Tensors,
}

type Tensors = BTreeMap<String, (Vec<usize>, Vec<u8>)>;

fn checksum(tensors: &Tensors) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    tensors.values().for_each(|(_, bytes)| hasher.update(bytes));
    hasher.finalize()
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value))
}

fn damaged(detail: impl ToString) -> WeightsError {
    WeightsError::Damaged(detail.to_string())
}

impl Weights {
    /// Blocks on the device, which a browser does not allow.
    pub fn of(
        network: &Network,
        problem: Problem,
        architecture: Architecture,
        provenance: Provenance,
    ) -> Self {
        let mut collector = Collector::default();
        network.visit(&mut collector);
        let header = Header {
            version: FORMAT_VERSION,
            role: architecture.role(problem),
            architecture,
            features: architecture.feature_set().into(),
            provenance,
            checksum: checksum(&collector.tensors),
        };
        Self { header, tensors: collector.tensors }
    }

    pub fn are_finite(&self) -> bool {
        self.tensors.values().flat_map(|(_, bytes)| floats(bytes)).all(f32::is_finite)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, WeightsError> {
        let views = self.tensors.iter().map(|(name, (shape, bytes))| {
            Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes).map_err(damaged)?))
        });
        let metadata =
            HashMap::from([(METADATA_KEY.to_owned(), serde_json::to_string(&self.header).map_err(damaged)?)]);
        safetensors::serialize(views.collect::<Result<Vec<_>, _>>()?, Some(metadata)).map_err(damaged)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
        let header = header.ok_or_else(|| damaged("it has no Routeloom header"))?;
        let Versioned { version } = serde_json::from_str(header).map_err(damaged)?;
        if version > FORMAT_VERSION {
            return Err(WeightsError::Newer(version));
        }
        let header: Header = serde_json::from_str(header).map_err(damaged)?;
        let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let tensors = file
            .iter()
            .map(|(name, view)| (name.to_owned(), (view.shape().to_vec(), view.data().to_vec())))
            .collect();
        if checksum(&tensors) != header.checksum {
            return Err(damaged("its checksum does not match"));
        }
        Ok(Self { header, tensors })
    }

    pub fn policy(&self, problem: Problem, device: &Device) -> Result<Policy, WeightsError> {
        self.as_role(Role::Policy { problem }, device, Network::policy)
    }

    pub fn segmenter(&self, device: &Device) -> Result<Segmenter, WeightsError> {
        self.as_role(Role::Segmenter, device, Network::segmenter)
    }

    pub fn selector(&self, device: &Device) -> Result<Selector, WeightsError> {
        self.as_role(Role::Selector, device, Network::selector)
    }

    /// The network that the file holds, if it has that role.
    pub fn as_role<N>(
        &self,
        wanted: Role,
        device: &Device,
        unwrap: fn(Network) -> Option<N>,
    ) -> Result<N, WeightsError> {
        if self.header.role != wanted {
            return Err(WeightsError::Role { found: self.header.role, wanted });
        }
        unwrap(self.network(device)?).ok_or_else(|| damaged("its role is not that of its network"))
    }

    fn network(&self, device: &Device) -> Result<Network, WeightsError> {
        let architecture = self.header.architecture;
        let problem = if let Role::Policy { problem } = self.header.role { problem } else { Problem::Cvrp };
        let wanted = architecture.feature_set();
        if self.header.features != wanted {
            return Err(WeightsError::Features { found: self.header.features.clone(), wanted });
        }
        if let Some(fault) = architecture.fault() {
            return Err(damaged(fault));
        }
        if !self.are_finite() {
            return Err(damaged("a weight is not finite"));
        }
        let mut stored_values = |name: &str, shape: &[usize], _| {
            let stored = self.tensors.get(name).filter(|(stored, bytes)| {
                stored == shape && bytes.len() == 4 * shape.iter().product::<usize>()
            });
            let (_, bytes) =
                stored.ok_or_else(|| damaged(format!("it has no tensor {name} of shape {shape:?}")))?;
            Ok(floats(bytes).collect())
        };
        let network =
            Network::build(architecture, problem, &mut Parameters::new(device, &mut stored_values))?;
        let stored: usize = self.tensors.values().map(|(_, bytes)| bytes.len() / 4).sum();
        (network.num_params() == stored)
            .then_some(network)
            .ok_or_else(|| damaged("it has tensors that its architecture lacks"))
    }
}

#[derive(Default)]
struct Collector {
    path: Vec<String>,
    tensors: Tensors,
}

impl ModuleVisitor for Collector {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let tensor = param.val();
        // The path begins with the variants of enums, which the header already names.
        let fields = self.path.iter().skip_while(|part| part.starts_with(char::is_uppercase));
        let bytes = tensor.to_data().iter::<f32>().flat_map(f32::to_le_bytes).collect();
        self.tensors.insert(fields.cloned().collect::<Vec<_>>().join("."), (tensor.dims().to_vec(), bytes));
    }
}
