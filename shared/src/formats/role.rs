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
        let text = if file.is_workbook() { None } else { file.text().ok() };
        let text = text.as_deref();
        if text.and_then(plans::syntax_of).is_some() {
            return Self::Plan;
        }
        if text.is_some_and(library::is_library_file) {
            return Self::Instance;
        }
        let is_header = |row: &sheet::Row| row.trimmed().filter(|cell| !cell.is_empty()).count() > 1;
        let first_table = || sheet::find_table(sheet::tables(file, text).ok()?, is_header).ok()?;
        match first_table() {
            Some(table) if plans::is_export_header(&table.header) => Self::Plan,
            Some(table) if sheet::is_matrix(&table) => Self::Matrix,
            _ => Self::Instance,
        }
    }
}
