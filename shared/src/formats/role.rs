//! What a file is for, where the user does not say: on the page, any file may be dropped.

use super::{File, library, plans, sheet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Instance,
    Matrix,
    Plan,
}

impl Role {
    /// A file that fits no role is called an instance, whose reader says what is wrong with it.
    pub fn of(file: File<'_>) -> Self {
        let text = file.text_unless_workbook().ok().flatten();
        let text = text.as_deref();
        if text.and_then(plans::syntax_of).is_some() {
            return Self::Plan;
        }
        if text.is_some_and(library::is_library_file) {
            return Self::Instance;
        }
        let tops = sheet::tables(file, text).map(|tables| tables.tops()).unwrap_or_default();
        let has_row = |test: fn(&sheet::Row) -> bool| tops.iter().flatten().any(test);
        if has_row(plans::is_export_header) {
            Self::Plan
        } else if has_row(sheet::names_coordinates) {
            Self::Instance
        } else if has_row(plans::is_plan_header) {
            Self::Plan
        } else if tops.iter().any(|top| sheet::is_matrix(top)) {
            Self::Matrix
        } else {
            Self::Instance
        }
    }
}
