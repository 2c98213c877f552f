//! The instance's file and options, which `solve` and `check` share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::{DeserializeOwned, IntoDeserializer};
use shared::formats::{Amount, InstanceOptions, Loaded, parse_amount, read_instance, short};
use shared::instance::Rounding;
use shared::refusal::{Question, Refusal, quote};

use crate::files::Contents;

#[derive(clap::Args)]
pub struct InstanceArgs {
    /// A TSPLIB or CVRPLIB file, or a spreadsheet of stops (CSV, TSV or xlsx)
    file: PathBuf,
    /// How distances are rounded: nearest, up, down or none [default: the file's rule]
    #[arg(long, value_name = "RULE", value_parser = by_name::<Rounding>, help_heading = HEADING)]
    rounding: Option<Rounding>,
    /// How much one vehicle carries
    #[arg(long, value_name = "Q", value_parser = amount, help_heading = HEADING)]
    capacity: Option<Amount>,
    /// The most vehicles to use
    #[arg(long, value_name = "N", help_heading = HEADING)]
    vehicles: Option<usize>,
    /// The depot's name, or its node number
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, help_heading = HEADING)]
    depot: Option<String>,
    /// A spreadsheet column to plan without; it still reaches the exports
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    ignore_column: Vec<String>,
    /// A table of road distances between the stops, by name
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    matrix: Option<PathBuf>,
}

const HEADING: &str = "Instance options";

/// Parses an enum of `shared` by the name that files give it.
pub fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(name.into_deserializer())
}

fn amount(text: &str) -> Result<Amount, &'static str> {
    parse_amount(text).ok_or("write a plain number, such as 1200 or 7.5")
}

impl InstanceArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.file].into_iter().chain(&self.matrix).map(PathBuf::as_path)
    }

    /// Reads the instance, and prints the notes on how it was read.
    pub fn load(&self) -> Result<Loaded> {
        let options = InstanceOptions {
            rounding: self.rounding,
            capacity: self.capacity,
            vehicles: self.vehicles,
            depot: self.depot.clone(),
            ignored_columns: self.ignore_column.clone(),
            ..InstanceOptions::default()
        };
        let (file, matrix) =
            (Contents::of(&self.file)?, self.matrix.as_deref().map(Contents::of).transpose()?);
        let loaded = read_instance(file.as_file(), matrix.as_ref().map(Contents::as_file), &options);
        let loaded = loaded.map_err(naming_the_option)?;
        loaded.notes.iter().for_each(|note| eprintln!("{note}"));
        Ok(loaded)
    }
}

fn naming_the_option(mut refusal: Refusal) -> Refusal {
    let option = match &refusal.question {
        Some(Question::Capacity) => "--capacity Q".into(),
        Some(Question::Depot) => "--depot NAME".into(),
        Some(Question::IgnoreColumn(column)) => format!("--ignore-column {}", quote(column)),
        None => return refusal,
    };
    refusal.remedy += &format!(" ({option})");
    refusal
}

/// A cost, with its gap where the instance is a benchmark.
pub fn describe_cost(loaded: &Loaded, cost: f64) -> String {
    let gap = loaded.benchmark.as_ref().map(|known| {
        format!(" ({:+.3}% from the best known for {}, {})", known.gap(cost), known.name, known.best_known)
    });
    format!("cost {}{}", short(cost), gap.unwrap_or_default())
}
