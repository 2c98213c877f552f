//! Rows of text, from any kind of spreadsheet.

use std::borrow::Cow;

use csv::StringRecord;

use super::workbook;
use crate::formats::File;
use crate::instance::{MOST_NODES, too_many_nodes};
use crate::refusal::{Place, Refusal, quote};

/// How many rows of titles may stand above a header.
const MOST_TITLE_ROWS: usize = 50;
/// Enough for the largest matrix.
pub const MOST_CELLS: usize = 26_000_000;

#[derive(Clone, Debug)]
pub struct Row {
    pub place: Place,
    pub cells: StringRecord,
    /// Which cells a workbook stores as numbers, and so are free of any notation.
    pub is_number: Vec<bool>,
}

impl Row {
    /// Trimmed, and empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    pub fn trimmed(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    pub fn is_blank(&self) -> bool {
        self.trimmed().all(str::is_empty)
    }
}

/// The places where a file may hold its table.
pub enum Tables<'a> {
    /// Under one of the usual separators.
    Text(Cow<'a, str>),
    /// On one of these sheets.
    Workbook(Vec<(String, Vec<Row>)>),
}

pub struct Table {
    pub header: Row,
    /// None is blank.
    pub rows: Vec<Row>,
    /// `None` in a workbook.
    pub separator: Option<u8>,
    pub note: Option<String>,
}

/// `text` is the file's text, if the caller has decoded it.
pub fn tables<'a>(file: File<'a>, text: Option<&'a str>) -> Result<Tables<'a>, Refusal> {
    Ok(match text {
        Some(text) => Tables::Text(text.into()),
        None if file.is_workbook() => Tables::Workbook(workbook::sheets(file.bytes)?),
        None => Tables::Text(file.text()?),
    })
}

/// The first table with a row near its top that `is_header`.
pub fn find_table(tables: Tables<'_>, is_header: impl Fn(&Row) -> bool) -> Result<Option<Table>, Refusal> {
    match tables {
        Tables::Text(text) => {
            for separator in *b"\t;,|" {
                let mut rows = text_rows(&text, separator);
                if let Some(header) = rows.by_ref().take(MOST_TITLE_ROWS).find(&is_header) {
                    let rows = collect_rows(rows, &header, separator)?;
                    return Ok(Some(Table { header, rows, separator: Some(separator), note: None }));
                }
            }
            Ok(None)
        }
        Tables::Workbook(sheets) => {
            let mut found = sheets.into_iter().filter_map(|(name, rows)| {
                let mut rows = rows.into_iter();
                let header = rows.by_ref().take(MOST_TITLE_ROWS).find(&is_header)?;
                Some((name, Table { header, rows: rows.collect(), separator: None, note: None }))
            });
            Ok(found.next().map(|(name, table)| {
                let note = found.next().map(|(other, _)| {
                    format!("The sheet {} was read, and {} was not.", quote(&name), quote(&other))
                });
                Table { note, ..table }
            }))
        }
    }
}

fn text_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut number) = (StringRecord::new(), 0);
    let rows = std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        // Reading valid text from memory, with rows of any length, cannot fail.
        reader.read_record(&mut record).ok().filter(|&has_row| has_row)?;
        // The reader skips empty lines, and a spreadsheet counts them.
        let skipped = (start..text.len()).take_while(|&at| matches!(text.as_bytes()[at], b'\r' | b'\n'));
        number += 1 + skipped.filter(|&at| !text.as_bytes()[..=at].ends_with(b"\r\n")).count();
        Some(Row { place: Place::Row(number), cells: record.clone(), is_number: Vec::new() })
    });
    rows.filter(|row| !row.is_blank())
}

fn collect_rows(rows: impl Iterator<Item = Row>, header: &Row, separator: u8) -> Result<Vec<Row>, Refusal> {
    let width = header.cells.len();
    let (mut collected, mut cells) = (Vec::new(), 0);
    for row in rows {
        if row.trimmed().skip(width).any(|cell| !cell.is_empty()) {
            let cause = format!("the row has {} cells, and the header has {width}", row.cells.len());
            return Err(Refusal::new(
                cause,
                format!("Put quotes around any value that holds {:?}", char::from(separator)),
            )
            .at(row.place));
        }
        let is_whole_row = |line: &str| {
            line.matches(char::from(separator)).count() + 1 >= width && line.contains(char::is_numeric)
        };
        if row.cells.as_slice().contains('\n')
            && row.cells.iter().any(|cell| cell.lines().skip(1).any(is_whole_row))
        {
            return Err(Refusal::new(
                "a quote opens here and swallows the rows below",
                "Close the quote, or remove it",
            )
            .at(row.place));
        }
        cells += width.max(row.cells.len());
        check_extent(collected.len(), cells).map_err(|refusal| refusal.at(row.place))?;
        collected.push(row);
    }
    Ok(collected)
}

pub fn check_extent(rows: usize, cells: usize) -> Result<(), Refusal> {
    // An export lists the depot twice a route, so it may be thrice as long as its instance.
    if rows > 3 * MOST_NODES {
        return Err(too_many_nodes(MOST_NODES));
    }
    if cells > MOST_CELLS {
        return Err(Refusal::new(
            format!("the table has more than {MOST_CELLS} cells"),
            "Remove the columns that you do not need",
        ));
    }
    Ok(())
}
