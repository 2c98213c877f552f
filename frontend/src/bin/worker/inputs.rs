//! The files that the user has given, kept so that an answer or another file can be added to them.

use std::rc::Rc;

use frontend::{Input, NamedBytes, Source, Subject};
use shared::formats::{InstanceOptions, Loaded, Role, read_start, write_instance};
use shared::plan::Plan;
use shared::refusal::Refusal;

#[derive(Default)]
pub struct Inputs {
    /// The last files that were read without a refusal.
    accepted: Files,
    /// An instance that was refused since, and that other options might mend.
    refused: Option<Files>,
}

#[derive(Clone, Default)]
struct Files {
    instance: Option<Rc<NamedBytes>>,
    matrix: Option<Rc<NamedBytes>>,
    start: Option<Rc<NamedBytes>>,
    options: InstanceOptions,
}

pub struct Opened {
    pub loaded: Loaded,
    pub start: Option<Plan>,
    pub subject: Subject,
    pub source: Source,
}

impl Inputs {
    fn latest(&self) -> &Files {
        self.refused.as_ref().unwrap_or(&self.accepted)
    }

    pub fn subject(&self) -> Option<Subject> {
        self.latest().subject()
    }

    /// `None` if there is no instance to open again.
    pub fn open(&mut self, input: Input) -> Result<Option<Opened>, Refusal> {
        let proposed = match input {
            // A plan or a matrix is meant for the instance on show.
            Input::Files(files) if self.accepted.instance.is_some() => self.accepted.with_files(files)?,
            Input::Files(files) => self.latest().with_files(files)?,
            Input::Options(options) => Files { options, ..self.latest().clone() },
            Input::Again if self.accepted.instance.is_none() => return Ok(None),
            Input::Again => Files { start: None, ..self.accepted.clone() },
            Input::Sample(sample) => {
                let instance = sample.generate()?;
                let file = NamedBytes {
                    name: instance.name().into(),
                    bytes: write_instance(&instance).into_bytes(),
                };
                Files { instance: Some(file.into()), ..Files::default() }
            }
        };
        let opened = proposed.read();
        match &opened {
            Ok(_) => *self = Self { accepted: proposed, refused: None },
            // A refused plan or matrix is forgotten, or it would block every answer.
            Err(refusal)
                if refusal.file.as_deref() != proposed.instance.as_ref().map(|file| file.name.as_str()) => {}
            Err(_) => self.refused = Some(proposed),
        }
        opened.map(Some)
    }
}

impl Files {
    fn subject(&self) -> Option<Subject> {
        Some(Subject { file: self.instance.as_ref()?.name.clone(), options: self.options.clone() })
    }

    fn with_files(&self, files: Vec<NamedBytes>) -> Result<Self, Refusal> {
        let mut given = Self::default();
        for file in files {
            let slot = match Role::of(file.as_file()) {
                Role::Instance => &mut given.instance,
                Role::Matrix => &mut given.matrix,
                Role::Plan => &mut given.start,
            };
            let name = file.name.clone();
            if let Some(other) = slot.replace(file.into()) {
                let cause = format!("{} and {name} are the same kind of file", other.name);
                return Err(Refusal::new(
                    cause,
                    "Give one instance, with at most one road matrix and one plan",
                ));
            }
        }
        if given.instance.is_some() {
            return Ok(given);
        }
        Ok(Self { matrix: given.matrix.or(self.matrix.clone()), start: given.start, ..self.clone() })
    }

    fn read(&self) -> Result<Opened, Refusal> {
        let no_instance = || {
            Refusal::new(
                "this is a plan or a road matrix, and no instance is open",
                "Give the file of stops first",
            )
        };
        let (instance, subject) = self.instance.as_ref().zip(self.subject()).ok_or_else(no_instance)?;
        let source =
            Source { instance: instance.clone(), matrix: self.matrix.clone(), options: self.options.clone() };
        let mut loaded = source.read()?;
        let start =
            self.start.as_ref().map(|file| read_start(file.as_file(), &loaded.instance, &mut loaded.notes));
        Ok(Opened { start: start.transpose()?, loaded, subject, source })
    }
}
