//! Why an input cannot be used, where, and what to change.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A position in a file, counted from 1 as editors and spreadsheets do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Line(usize),
    Row(usize),
}

/// An instance option whose value would lift a refusal, so that a front end can ask for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    Capacity,
    Depot,
    IgnoreColumn(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub file: Option<Box<str>>,
    pub place: Option<Place>,
    pub cause: String,
    pub remedy: String,
    pub question: Option<Question>,
}

impl Refusal {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { file: None, place: None, cause: cause.into(), remedy: remedy.into(), question: None }
    }

    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: place.into(), ..self }
    }

    /// Names the file, unless the refusal already names another.
    pub fn within(self, file: &str) -> Self {
        Self { file: self.file.or(Some(file.into())), ..self }
    }

    pub fn asking(self, question: Question) -> Self {
        Self { question: Some(question), ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        if let Some(place) = self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}. {}.", self.cause, self.remedy)
    }
}

impl std::error::Error for Refusal {}

/// Quotes a piece of the user's file in a message: short, and with control characters escaped.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 48;
    let mut quoted = String::from("\"");
    for (count, character) in text.chars().enumerate() {
        if count == LONGEST {
            quoted.push('…');
            break;
        } else if character.is_control() {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
