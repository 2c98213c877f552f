//! Finding a stop by the name that another file gives it.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::without_controls;
use crate::instance::Label;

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
