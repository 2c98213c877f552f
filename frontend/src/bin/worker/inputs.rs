//! The files that the user has given, kept so that an answer or another file can be added to them.

use std::rc::Rc;

use frontend::{Input, NamedBytes};
use shared::formats::{InstanceOptions, Loaded, Role, read_instance, read_start, write_instance};
use shared::plan::Plan;
use shared::refusal::Refusal;

#[derive(Clone, Default)]
pub struct Inputs {
    instance: Option<Rc<NamedBytes>>,
    matrix: Option<Rc<NamedBytes>>,
    start: Option<Rc<NamedBytes>>,
    options: InstanceOptions,
}

pub struct Opened {
    pub loaded: Loaded,
    pub start: Option<Plan>,
    pub options: InstanceOptions,
}

impl Inputs {
    pub fn options(&self) -> InstanceOptions {
        self.options.clone()
    }

    /// A refused input is forgotten, unless an answer could lift the refusal.
    pub fn open(&mut self, input: Input) -> Result<Opened, Refusal> {
        let proposed = match input {
            Input::Files(files) => self.with_files(files)?,
            Input::Options(options) => Self { options, ..self.clone() },
            Input::Sample(sample) => {
                let instance = sample.generate()?;
                let file = NamedBytes {
                    name: instance.name().into(),
                    bytes: write_instance(&instance).into_bytes(),
                };
                Self { instance: Some(file.into()), ..Self::default() }
            }
        };
        let opened = proposed.read();
        if opened.as_ref().err().is_none_or(|refusal| refusal.question.is_some()) {
            *self = proposed;
        }
        opened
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
        let instance = self.instance.as_ref().ok_or_else(no_instance)?;
        let matrix = self.matrix.as_deref().map(NamedBytes::as_file);
        let mut loaded = read_instance(instance.as_file(), matrix, &self.options)?;
        let start =
            self.start.as_ref().map(|file| read_start(file.as_file(), &loaded.instance, &mut loaded.notes));
        Ok(Opened { start: start.transpose()?, loaded, options: self.options() })
    }
}
