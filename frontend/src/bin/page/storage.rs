//! The instance and its best plan, in the browser's local storage. Samples have a slot of their
//! own, so that trying one never replaces the user's work.

use std::rc::Rc;

use gloo::utils::window;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Own,
    /// A sample or a link. It holds one only while that is newer than the user's own.
    Passing,
    /// The user's own sheet, while an error in it is being mended. It has no plan.
    Draft,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub name: String,
    /// As `Source::pack` gives it.
    pub files: Rc<str>,
    /// Each stop is given by its position in the file.
    pub routes: Vec<Vec<usize>>,
    pub cost: f64,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    work: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Blocked,
    Full,
    Newer,
}

impl Unsaved {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Blocked => "this browser blocks local storage",
            Self::Full => "it does not fit in this browser's storage",
            Self::Newer => "this browser holds work from a newer Routeloom, which is left as it is",
        }
    }
}

fn storage() -> Result<Storage, Unsaved> {
    window().local_storage().ok().flatten().ok_or(Unsaved::Blocked)
}

impl Slot {
    /// Several sites may share one host, and so one storage.
    fn key(self) -> String {
        let path = window().location().pathname().unwrap_or_default();
        format!(
            "routeloom:{}:{}",
            path.trim_end_matches("index.html"),
            match self {
                Self::Own => "own",
                Self::Passing => "passing",
                Self::Draft => "draft",
            }
        )
    }

    pub fn load(self) -> Result<Option<Saved>, Unsaved> {
        let Some(text) = storage()?.get_item(&self.key()).map_err(|_| Unsaved::Blocked)? else {
            return Ok(None);
        };
        match serde_json::from_str::<Versioned<serde::de::IgnoredAny>>(&text) {
            Ok(stored) if stored.version > VERSION => Err(Unsaved::Newer),
            _ => Ok(serde_json::from_str(&text).ok().map(|stored: Versioned<Saved>| stored.work)),
        }
    }

    /// A better plan that is saved for the same instance stays.
    pub fn save(self, work: Saved) -> Result<(), Unsaved> {
        let is_beaten =
            self.load()?.is_some_and(|saved| saved.files == work.files && saved.cost <= work.cost);
        if self != Self::Passing && Self::Passing.load().is_ok() {
            Self::Passing.clear();
        }
        if is_beaten {
            return Ok(());
        }
        let text = serde_json::to_string(&Versioned { version: VERSION, work }).unwrap_or_default();
        storage()?.set_item(&self.key(), &text).map_err(|_| Unsaved::Full)
    }

    pub fn clear(self) {
        // Storage that is blocked holds nothing of ours.
        drop(storage().map(|storage| storage.remove_item(&self.key())));
    }
}
