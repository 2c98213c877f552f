//! From what the user has given to an instance.

use std::fmt::Write;
use std::rc::Rc;

use crate::{Input, NamedBytes, Source, Subject};
use shared::formats::{self, Loaded, PREVIEW_ROWS, Preview, Role, write_instance};
use shared::generate::{Distribution, Sample};
use shared::instance::Problem;
use shared::refusal::{Place, Refusal};

const SHEET_STOPS: usize = 60;
/// The latitude and longitude of the sample sheet's corner, and its extent in each.
const SHEET_AREA: [(f64, f64); 2] = [(52.45, 0.12), (13.28, 0.24)];

pub struct Given {
    pub source: Source,
    pub plan: Option<Rc<NamedBytes>>,
    pub weights: Vec<Rc<NamedBytes>>,
    /// It is for the current run, which goes on.
    pub is_only_a_plan: bool,
}

pub struct Refused {
    pub refusal: Refusal,
    pub subject: Option<Subject>,
}

impl From<Refusal> for Box<Refused> {
    fn from(refusal: Refusal) -> Self {
        Self::new(Refused { refusal, subject: None })
    }
}

impl Given {
    pub fn of(input: &Input) -> Result<Self, Refusal> {
        let source = match input {
            Input::Files(files, other) => return Self::of_files(files, other.as_deref()),
            Input::Source(source) => source.clone(),
            Input::SampleSheet(seed) => Source::of(sample_sheet(*seed)?),
            Input::Sample(sample) => {
                let instance = sample.generate()?;
                Source::of(NamedBytes {
                    name: instance.name().into(),
                    bytes: write_instance(&instance).into_bytes(),
                })
            }
            Input::Packed(text) => Source::unpack(text).ok_or_else(|| {
                Refusal::new("the instance in the link, or the saved one, is damaged", "Give the file again")
            })?,
        };
        Ok(Self { source, plan: None, weights: Vec::new(), is_only_a_plan: false })
    }

    fn of_files(files: &[NamedBytes], other: Option<&Input>) -> Result<Self, Refusal> {
        let (weights, files): (Vec<_>, Vec<_>) =
            files.iter().cloned().map(Rc::new).partition(|file| file.is_weights());
        let (mut instance, mut matrix, mut plan) = (None, None, None);
        for file in files {
            let slot = match Role::of(file.as_file()) {
                Role::Instance => &mut instance,
                Role::Matrix => &mut matrix,
                Role::Plan => &mut plan,
            };
            if let Some(other) = slot.replace(file.clone()) {
                let cause = format!("{} and {} are the same kind of file", other.name, file.name);
                return Err(Refusal::new(
                    cause,
                    "Give one instance, with at most one road matrix and one plan",
                ));
            }
        }
        let is_only_a_plan = instance.is_none() && matrix.is_none() && weights.is_empty();
        let source = match (instance, other) {
            (Some(instance), _) => Source { instance, matrix, options: Default::default() },
            (None, Some(other)) => {
                let source = Self::of(other)?.source;
                Source { matrix: matrix.or(source.matrix), ..source }
            }
            (None, None) => {
                return Err(Refusal::new(
                    "this is a plan or a road matrix, and no instance of yours is open",
                    "Give the file of stops first, or with it",
                ));
            }
        };
        Ok(Self { source, plan, weights, is_only_a_plan })
    }
}

pub fn preview(source: &Source, first_row: impl FnOnce(&[Place]) -> usize) -> Option<Preview> {
    formats::preview(source.instance.as_file(), source.matrix.is_some(), &source.options, first_row)
}

pub fn subject(source: &Source, first_row: impl FnOnce(&[Place]) -> usize) -> Subject {
    Subject {
        source: source.clone(),
        packed: source.pack().map(Into::into),
        preview: preview(source, first_row),
    }
}

pub fn open(source: &Source) -> Result<Loaded, Box<Refused>> {
    source.read().map_err(|refusal| {
        let at_fault = |places: &[Place]| places.iter().position(|&place| Some(place) == refusal.place);
        let first_row = |places: &[Place]| at_fault(places).unwrap_or(0).saturating_sub(PREVIEW_ROWS / 2);
        // A refused matrix is forgotten, or it would block every answer.
        let subject =
            (refusal.file.as_deref() == Some(&source.instance.name)).then(|| subject(source, first_row));
        Box::new(Refused { refusal, subject })
    })
}

fn sample_sheet(seed: u64) -> Result<NamedBytes, Refusal> {
    let sample = Sample {
        problem: Problem::Cvrp,
        distribution: Distribution::Uniform,
        stops: SHEET_STOPS,
        capacity: None,
        seed,
    };
    let instance = sample.generate()?;
    let side = instance.points().as_flattened().iter().copied().fold(1.0, f64::max);
    let mut text = String::from("Name,Latitude,Longitude,Demand,Capacity\n");
    for (node, &[x, y]) in instance.points().iter().enumerate() {
        let [latitude, longitude] = [(SHEET_AREA[0], y), (SHEET_AREA[1], x)]
            .map(|((corner, extent), at)| corner + extent * at / side);
        // Writing to a string cannot fail.
        let _ = match node {
            0 => writeln!(text, "Depot,{latitude:.4},{longitude:.4},,{}", instance.limits().capacity),
            _ => writeln!(text, "Customer {node},{latitude:.4},{longitude:.4},{},", instance.demand(node)),
        };
    }
    Ok(NamedBytes { name: format!("deliveries-{seed}.csv"), bytes: text.into_bytes() })
}
