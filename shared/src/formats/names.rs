//! Finding a stop by the name that another file gives it.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::without_controls;
use crate::instance::Label;
use crate::refusal::{Question, Refusal, quote};

pub struct Names {
    exact: HashMap<String, usize>,
    /// `None` where several names fold alike. Most files never need it.
    folded: OnceCell<HashMap<String, Option<usize>>>,
}

/// Without the letter case and spacing that change when a name is typed again.
pub fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Names {
    pub fn of<'a>(labels: impl IntoIterator<Item = &'a Label>) -> Self {
        let names = labels.into_iter().map(|label| without_controls(&label.to_string()).into_owned());
        Self { exact: names.zip(0..).collect(), folded: OnceCell::new() }
    }

    /// The label that is spelt so, or else the only one that differs just in case or spacing.
    pub fn position(&self, name: &str) -> Option<usize> {
        let name = without_controls(name.trim());
        let fold_all = || {
            let mut positions = HashMap::new();
            for (name, &position) in &self.exact {
                positions.entry(folded(name)).and_modify(|shared| *shared = None).or_insert(Some(position));
            }
            positions
        };
        self.exact.get(&*name).copied().or_else(|| *self.folded.get_or_init(fold_all).get(&folded(&name))?)
    }
}

pub(super) fn find_depot(labels: &[Label], wanted: &str) -> Result<usize, Refusal> {
    let find = |fold: fn(&str) -> String| {
        let wanted = fold(wanted.trim());
        let mut matches = (0..labels.len()).filter(|&at| fold(&labels[at].to_string()) == wanted);
        matches.next().filter(|_| matches.next().is_none())
    };
    let missing = || {
        Refusal::new(
            format!("no stop is called {}", quote(wanted)),
            "Name one of the file's stops as the depot",
        )
        .asking(Question::Depot)
    };
    find(str::to_owned).or_else(|| find(str::to_lowercase)).ok_or_else(missing)
}
