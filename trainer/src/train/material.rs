//! Gathering what a run learns from and is validated on: elites for a policy, and labels for the others.

use std::path::Path;

use anyhow::{Context, Result};
use neural::weights::Role;
use shared::delegation::{Backbone, OwnSearch};
use shared::refusal::Refusal;

use super::devices::Devices;
use super::policy_teacher::PolicyTeacher;
use super::recipe::{Elites, Recipe};
use super::run_folder::RunFolder;
use super::segmenter_teacher::SegmenterTeacher;
use super::selector_teacher::SelectorTeacher;
use super::teacher::Teacher;
use super::validation::Validation;
use crate::elites::Elite;
use crate::files::with_its_folder;
use crate::journal;
use crate::labels::{Expert, Labels};
use crate::lkh::Lkh;
use crate::source::{PoolSettings, Source};

/// The material does not follow the recipe's seed, so that runs share it and are validated alike.
const MATERIAL_SEED: u64 = 0;
const VALIDATION_SEED: u64 = u64::MAX;
const VALIDATION_FILE: &str = "validation.jsonl";

pub struct Material<'a> {
    recipe: &'a Recipe,
    source: Source,
    held_out: Source,
    expert: Box<dyn Backbone>,
}

impl<'a> Material<'a> {
    pub fn new(recipe: &'a Recipe, lkh: Option<&Path>) -> Result<Self> {
        let [source, held_out] = match &recipe.folder {
            Some(folder) => Source::split_folder(folder, recipe.problem)?,
            None => [(); 2].map(|()| {
                Source::Generated(recipe.problem, recipe.distributions.clone().unwrap_or_default())
            }),
        };
        let expert: Box<dyn Backbone> = match (recipe.labels.as_ref().map(|labels| labels.backbone), lkh) {
            (Some(Expert::Lkh), Some(path)) => Box::new(Lkh::at(path)?),
            (Some(Expert::Lkh), None) => {
                Err(Refusal::new("the recipe's labels come from LKH", "Give its path with --lkh"))?
            }
            (_, Some(_)) => Err(Refusal::new("the recipe does not use LKH", "Leave out --lkh"))?,
            (_, None) => Box::new(OwnSearch),
        };
        Ok(Self { recipe, source, held_out, expert })
    }

    /// What the user can still mend comes before the folder is claimed.
    pub fn teacher(self, devices: &'a Devices, folder: &RunFolder<'_>) -> Result<Box<dyn Teacher + 'a>> {
        match (&self.recipe.elites, &self.recipe.labels) {
            (_, Some(labels)) => self.guide_teacher(labels, devices, folder),
            (elites, None) => {
                self.policy_teacher(elites.as_ref().context("the recipe has no elites")?, devices, folder)
            }
        }
    }

    fn policy_teacher(
        self,
        settings: &Elites,
        devices: &'a Devices,
        folder: &RunFolder<'_>,
    ) -> Result<Box<dyn Teacher + 'a>> {
        let mut elites = match &settings.pool {
            Some(path) => self.elites(settings, path)?,
            None => self.elites(settings, &folder.claimed_file("elites.jsonl")?)?,
        };
        elites.truncate(folder.last_row().map_or(usize::MAX, |row| row.elites));
        let validation = || {
            let (path, settings) =
                (folder.claimed_file(VALIDATION_FILE)?, pool_settings(settings, VALIDATION_SEED));
            let elites = self.held_out.elites(&path, settings, self.recipe.validation_instances)?;
            Ok(Validation { elites, kinds: self.held_out.kinds() })
        };
        Ok(Box::new(PolicyTeacher::new(self.recipe, devices, self.source, &elites, validation)?))
    }

    /// The elites to learn from, if any are needed.
    fn elites(&self, settings: &Elites, path: &Path) -> Result<Vec<Elite>> {
        let elites: Vec<Elite> = match settings.count {
            _ if !self.recipe.needs_elites() => Vec::new(),
            Some(count) => {
                self.source.elites(with_its_folder(path), pool_settings(settings, MATERIAL_SEED), count)?
            }
            None => journal::read(path)?,
        };
        if let Some(other) = elites.iter().find(|elite| elite.instance.problem() != self.recipe.problem) {
            let cause = format!("{} is a pool for the {}", path.display(), other.instance.problem());
            return Err(Refusal::new(cause, format!("Give one for the {}", self.recipe.problem)).into());
        }
        Ok(elites)
    }

    fn guide_teacher(
        self,
        labels: &Labels,
        devices: &'a Devices,
        folder: &RunFolder<'_>,
    ) -> Result<Box<dyn Teacher + 'a>> {
        let Self { recipe, expert, .. } = &self;
        let path = labels.set.clone().map_or_else(|| folder.claimed_file("labels.jsonl"), Ok)?;
        let taught =
            labels.fill(with_its_folder(&path), &self.source, &**expert, MATERIAL_SEED, labels.count)?;
        let path = folder.claimed_file(VALIDATION_FILE)?;
        let held_out =
            labels.fill(&path, &self.held_out, &**expert, VALIDATION_SEED, recipe.validation_instances)?;
        let phase = recipe.imitation.context("the recipe has no imitation phase")?;
        Ok(match (recipe.role(), recipe.loss) {
            (Role::Segmenter, Some(loss)) => {
                Box::new(SegmenterTeacher::new(devices, phase, loss, [&taught, &held_out])?)
            }
            _ => Box::new(SelectorTeacher::new(devices, phase, [&taught, &held_out])),
        })
    }
}

fn pool_settings(&Elites { stops, iterations_per_stop, .. }: &Elites, seed: u64) -> PoolSettings {
    PoolSettings { stops, iterations_per_stop, seed }
}
