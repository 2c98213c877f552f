//! The networks that a solve uses: the user's, or those inside the program.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

use anyhow::{Context, Result};
use burn::tensor::Device;
use neural::guide::{Segmenter, Selector};
use neural::network::Network;
use neural::policy::Policy;
use neural::weights::{Role, Weights};
use shared::instance::Problem;
use shared::refusal::Refusal;

use crate::device::DeviceChoice;
use crate::{files, shipped};

#[derive(clap::Args)]
#[command(next_help_heading = "Network options")]
pub struct ModelArgs {
    /// A weights file to use in place of the built-in one of its role: a policy, a segmenter or a selector
    #[arg(long, value_name = "WEIGHTS")]
    pub model: Vec<PathBuf>,
    /// Where the networks run: cpu, auto, gpu, or a card such as gpu:1
    #[arg(long, default_value_t = DeviceChoice::Cpu)]
    device: DeviceChoice,
}

pub struct Models<'a> {
    given: Vec<(&'a PathBuf, Weights)>,
    choice: DeviceChoice,
    /// Opened when a network first needs it.
    device: OnceCell<Device>,
    used: RefCell<Vec<Role>>,
}

impl ModelArgs {
    pub fn read(&self) -> Result<Models<'_>> {
        let given: Vec<_> =
            self.model.iter().map(|path| Ok((path, files::read_weights(path)?))).collect::<Result<_>>()?;
        for (at, (_, weights)) in given.iter().enumerate() {
            if given[..at].iter().any(|(_, other)| other.header.role == weights.header.role) {
                let cause = format!("two files hold a {}", weights.header.role);
                return Err(Refusal::new(cause, "Give one --model for each role").into());
            }
        }
        Ok(Models { given, choice: self.device, device: OnceCell::new(), used: RefCell::default() })
    }
}

impl Models<'_> {
    pub fn has(&self, role: Role) -> bool {
        self.given.iter().any(|(_, weights)| weights.header.role == role)
    }

    pub fn insists_on_a_gpu(&self) -> bool {
        matches!(self.choice, DeviceChoice::Gpu | DeviceChoice::Card(_))
    }

    pub fn is_any_used(&self) -> bool {
        self.device.get().is_some()
    }

    pub fn policy(&self, problem: Problem) -> Result<Policy> {
        self.network(Role::Policy { problem }, &problem.to_string().to_lowercase(), Network::policy)
    }

    pub fn segmenter(&self) -> Result<Segmenter> {
        self.network(Role::Segmenter, "segmenter", Network::segmenter)
    }

    pub fn selector(&self) -> Result<Selector> {
        self.network(Role::Selector, "selector", Network::selector)
    }

    fn network<N>(&self, role: Role, name: &str, unwrap: fn(Network) -> Option<N>) -> Result<N> {
        self.used.borrow_mut().push(role);
        match self.given.iter().find(|(_, weights)| weights.header.role == role) {
            Some((path, weights)) => {
                weights.as_role(role, self.device()?, unwrap).with_context(|| path.display().to_string())
            }
            None => Ok(Weights::from_bytes(shipped::find(name, "safetensors").unwrap_or_default())?
                .as_role(role, self.device()?, unwrap)?),
        }
    }

    fn device(&self) -> Result<&Device> {
        if let Some(device) = self.device.get() {
            return Ok(device);
        }
        let (device, name) = self.choice.open()?;
        eprintln!("device: {name}");
        Ok(self.device.get_or_init(|| device))
    }

    /// A model that the solve would ignore is a mistake, but for one problem's policy beside the other's.
    pub fn check_all_used(&self, problem: Problem) -> Result<(), Refusal> {
        let is_used = |role: Role| self.used.borrow().contains(&role);
        let own_policy = Role::Policy { problem };
        for (path, weights) in &self.given {
            let role = weights.header.role;
            let (cause, remedy) = match role {
                _ if is_used(role) => continue,
                Role::Policy { .. } if is_used(own_policy) && self.has(own_policy) => continue,
                Role::Policy { .. } if role != own_policy => {
                    (format!("the instance is a {problem}"), format!("Give a {own_policy}"))
                }
                Role::Policy { .. } => {
                    ("--start does not use one".into(), "Leave it out, or use --start policy".into())
                }
                Role::Segmenter => {
                    ("--segment does not use one".into(), "Leave it out, or use --segment learned".into())
                }
                Role::Selector => {
                    ("--search does not use one".into(), "Leave it out, or use --search l2d".into())
                }
            };
            return Err(Refusal::new(format!("the weights are a {role}, and {cause}"), remedy)
                .within(&path.display().to_string()));
        }
        if self.insists_on_a_gpu() && !self.is_any_used() {
            return Err(Refusal::new(
                "--device gpu is for the networks, and this solve uses none",
                "Leave it out, or use --start policy",
            ));
        }
        Ok(())
    }
}
