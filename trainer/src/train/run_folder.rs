//! A run's folder: its recipe, its last checkpoint, its best weights and its figures.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use burn::tensor::{Bytes, Device};
use neural::weights::{Provenance, Role, Weights};
use shared::refusal::Refusal;

use super::metrics::{self, Row};
use super::recipe::Recipe;
use super::teacher::State;
use crate::files::{self, Contents};

const RECIPE: &str = "recipe.toml";
const LAST: &str = "last.safetensors";
const METRICS: &str = "metrics.csv";
const CURVES: &str = "curves.svg";
const LOCK: &str = ".lock";

pub struct RunFolder<'a> {
    path: PathBuf,
    recipe: &'a Recipe,
    /// One for each checkpoint so far.
    rows: Vec<Row>,
    /// Held until the process ends, however it does.
    _lock: File,
}

impl<'a> RunFolder<'a> {
    /// Takes an empty folder, or with `resume` one that holds a run of the same recipe.
    pub fn open(path: &Path, recipe: &'a Recipe, resume: bool) -> Result<Self> {
        let refuse = |cause: &str, remedy: &str| {
            Err(Refusal::new(format!("{} {cause}", path.display()), remedy).into())
        };
        let has_run =
            || path.join(RECIPE).exists() && [LOCK, LAST].iter().any(|name| path.join(name).exists());
        let is_taken = || {
            fs::read_dir(path)
                .is_ok_and(|mut entries| entries.any(|entry| entry.is_ok_and(|entry| !is_hidden(&entry))))
        };
        let check = || match (resume, has_run()) {
            (true, false) => {
                refuse("holds no run to resume", "Leave out --resume, or name the run with --output")
            }
            (false, true) => refuse(
                "already holds a run",
                "Continue it with --resume, or choose another folder with --output",
            ),
            (false, false) if is_taken() => refuse("is not empty", "Choose another folder with --output"),
            _ => anyhow::Ok(()),
        };
        check()?;
        let lock =
            fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK))).map_err(|error| {
                Refusal::new(format!("cannot write in {}: {error}", path.display()), "Choose another folder")
            })?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            refuse(
                "is in use by a run that is still going",
                "Wait for it, or choose another folder with --output",
            )?;
        }
        // Another run may have come and gone since the first look.
        check()?;
        if resume {
            let stored =
                Recipe::parse(&Contents::of(&path.join(RECIPE))?.as_file().text()?, &[]).context(RECIPE)?;
            if stored != *recipe {
                refuse(
                    "was begun with another recipe",
                    "Resume it with its own recipe.toml, or start a new run with --output",
                )?;
            }
        }
        Ok(Self { path: path.to_owned(), recipe, rows: Vec::new(), _lock: lock })
    }

    /// From here on the folder holds a run.
    pub fn claimed_file(&self, name: &str) -> Result<PathBuf> {
        if !self.file(RECIPE).exists() {
            files::write(&self.file(RECIPE), toml::to_string(self.recipe)?.as_bytes())?;
        }
        Ok(self.file(name))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn best_weights(&self) -> PathBuf {
        self.file(match self.recipe.role() {
            Role::Policy { .. } => "policy.safetensors",
            Role::Segmenter => "segmenter.safetensors",
            Role::Selector => "selector.safetensors",
        })
    }

    pub fn last_row(&self) -> Option<Row> {
        self.rows.last().copied()
    }

    fn optimizer_path(&self, step: u64) -> PathBuf {
        self.file(&format!("optimizer-{step}.bpk"))
    }

    /// The last checkpoint, unless the run ended before its first.
    pub fn load(&mut self, device: &Device) -> Result<Option<State>> {
        // The plot is the sign of a checkpoint past step 0, whose loss must not pass for a new run.
        if !self.file(LAST).exists() && !self.file(CURVES).exists() {
            return Ok(None);
        }
        let weights = files::read_weights(&self.file(LAST))?;
        let step = weights.header.provenance.steps;
        let (path, metrics_path) = (self.optimizer_path(step), self.file(METRICS));
        let damaged = |path: &Path| format!("{} is damaged", path.display());
        let saved = Bytes::from_bytes_vec(Contents::of(&path)?.bytes);
        let optimizer = self.recipe.optimizer(step).from_bytes(saved).with_context(|| damaged(&path))?;
        self.rows =
            metrics::from_csv(&Contents::of(&metrics_path)?.bytes).with_context(|| damaged(&metrics_path))?;
        self.rows.retain(|row| row.step <= step);
        if self.last_row().is_none_or(|row| row.step != step) {
            let cause = format!("{} has no row for step {step}", metrics_path.display());
            return Err(Refusal::new(
                cause,
                "Restore it, or begin a new run with this one's weights as its start",
            )
            .into());
        }
        Ok(Some(State { network: weights.as_role(self.recipe.role(), device, Some)?, optimizer, step }))
    }

    /// The last weights name their step and are written last, so one atomic move switches checkpoints.
    pub fn save(&mut self, state: &State, row: Row) -> Result<()> {
        let recipe = self.recipe;
        let provenance =
            Provenance { recipe: toml::to_string(recipe)?, seed: recipe.seed, steps: state.step };
        let weights = Weights::of(&state.network, recipe.problem, recipe.network, provenance);
        anyhow::ensure!(
            weights.are_finite(),
            "the weights are not finite at step {}; lower the learning rate",
            state.step
        );
        let (bytes, earlier) = (weights.to_bytes()?, self.last_row());
        let rows = [&self.rows[..], &[row]].concat();
        files::write(&self.optimizer_path(state.step), &state.optimizer.into_bytes()?)?;
        files::write(&self.file(METRICS), &files::to_csv(&rows)?)?;
        if state.step > 0 {
            files::write(&self.file(CURVES), metrics::plot(&rows, recipe.role())?.as_bytes())?;
        }
        if row.gap <= row.best_gap {
            files::write(&self.best_weights(), &bytes)?;
        }
        files::write(&self.file(LAST), &bytes)?;
        self.rows = rows;
        Ok(earlier.iter().try_for_each(|earlier| fs::remove_file(self.optimizer_path(earlier.step)))?)
    }
}

fn is_hidden(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}
