//! A run's folder: the weights so far, and the optimiser's state at the same step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use burn::optim::ModuleOptimizer;
use burn::tensor::Bytes;
use neural::weights::Weights;
use shared::refusal::Refusal;

use crate::files;

pub struct RunFolder {
    path: PathBuf,
    saved_step: Option<u64>,
}

impl RunFolder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), saved_step: None }
    }

    pub fn weights_path(&self) -> PathBuf {
        self.path.join("policy.safetensors")
    }

    fn optimizer_path(&self, step: u64) -> PathBuf {
        self.path.join(format!("optimizer-{step}.bpk"))
    }

    /// Makes the folder, unless it holds another run.
    pub fn begin(&self) -> Result<()> {
        if self.weights_path().exists() {
            let cause = format!("{} already holds a run", self.path.display());
            return Err(Refusal::new(
                cause,
                "Continue it with --resume, or choose another folder with --output",
            )
            .into());
        }
        fs::create_dir_all(&self.path).map_err(|error| {
            Refusal::new(format!("cannot make {}: {error}", self.path.display()), "Choose another folder")
        })?;
        files::check_writable(&self.weights_path(), [])
    }

    pub fn resume(&mut self, recipe: &str, optimizer: ModuleOptimizer) -> Result<(Weights, ModuleOptimizer)> {
        let weights = files::read_weights(&self.weights_path()).context("there is no run to resume")?;
        let provenance = &weights.header.provenance;
        if provenance.recipe.parse::<toml::Table>() != recipe.parse() {
            let cause = format!("the run in {} was begun with another recipe", self.path.display());
            return Err(
                Refusal::new(cause, "Resume it with that recipe, or start a new run with --output").into()
            );
        }
        let path = self.optimizer_path(provenance.steps);
        let optimizer = optimizer
            .from_bytes(Bytes::from_bytes_vec(files::Contents::of(&path)?.bytes))
            .with_context(|| format!("{} is damaged", path.display()))?;
        self.saved_step = Some(provenance.steps);
        Ok((weights, optimizer))
    }

    /// The weights name their step, so replacing them switches checkpoints in one atomic move.
    pub fn save(&mut self, weights: &Weights, optimizer: &ModuleOptimizer) -> Result<()> {
        let step = weights.header.provenance.steps;
        files::write(&self.optimizer_path(step), &optimizer.into_bytes()?)?;
        files::write(&self.weights_path(), &weights.to_bytes()?)?;
        if let Some(earlier) = self.saved_step.replace(step) {
            fs::remove_file(self.optimizer_path(earlier))?;
        }
        Ok(())
    }
}
