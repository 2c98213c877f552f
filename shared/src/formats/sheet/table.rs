//! Rows of text, from any kind of spreadsheet.

use std::borrow::Cow;

use csv::StringRecord;

use super::workbook;
use crate::formats::File;
use crate::formats::number::parse_either_mark;
use crate::instance::{MOST_NODES, too_many_nodes};
use crate::refusal::{Place, Refusal, quote};

/// How many rows of titles may stand above a header.
const MOST_TITLE_ROWS: usize = 50;
pub const SEPARATORS: [u8; 4] = *b"\t;,|";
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

    /// The cells that hold something, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.trimmed().enumerate().filter(|(_, cell)| !cell.is_empty())
    }
}

/// The places where a file may hold its table.
pub enum Tables<'a> {
    /// Under one of the usual separators.
    Text(Cow<'a, str>),
    /// On one of these sheets.
    Workbook(Vec<(String, Vec<Row>)>),
}

impl Tables<'_> {
    /// The rows of each table among which its header would stand. The rest is not read.
    pub fn tops(&self) -> Vec<Vec<Row>> {
        match self {
            Self::Text(text) => SEPARATORS
                .map(|separator| {
                    text_rows(text, separator).take(MOST_TITLE_ROWS).map(|(row, _)| row).collect()
                })
                .into(),
            Self::Workbook(sheets) => {
                sheets.iter().map(|(_, rows)| rows.iter().take(MOST_TITLE_ROWS).cloned().collect()).collect()
            }
        }
    }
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
            for separator in SEPARATORS {
                let mut rows = text_rows(&text, separator);
                if let Some((header, _)) = rows.by_ref().take(MOST_TITLE_ROWS).find(|(row, _)| is_header(row))
                {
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

/// Each row that is not blank, and its text as written.
fn text_rows(text: &str, separator: u8) -> impl Iterator<Item = (Row, &[u8])> {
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
        let row = Row { place: Place::Row(number), cells: record.clone(), is_number: Vec::new() };
        Some((row, &text.as_bytes()[start..reader.position().byte() as usize]))
    });
    rows.filter(|(row, _)| row.filled().next().is_some())
}

/// Tells a stray quote from a cell of several lines, such as an address: either it has no partner,
/// or it holds a line as wide as the table with numbers where its own row has them.
fn swallows_rows(row: &Row, written: &[u8], width: usize, separator: u8) -> bool {
    if !row.cells.as_slice().contains(['\n', '\r']) {
        return false;
    }
    let is_number = |cell: &str| parse_either_mark(cell).is_some();
    let is_numeric: Vec<_> = row.trimmed().map(is_number).collect();
    let telling = is_numeric.iter().filter(|&&is_numeric| is_numeric).count().clamp(1, 2);
    let is_row = |line: &str| {
        let cells = || line.split(char::from(separator));
        let alike = cells().zip(&is_numeric).filter(|&(cell, &is_numeric)| is_numeric && is_number(cell));
        cells().count() >= width && alike.count() >= telling
    };
    written.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
        || row
            .cells
            .iter()
            .filter(|cell| cell.contains(['\n', '\r']))
            .any(|cell| cell.split(['\n', '\r']).any(is_row))
}

fn collect_rows<'a>(
    rows: impl Iterator<Item = (Row, &'a [u8])>,
    header: &Row,
    separator: u8,
) -> Result<Vec<Row>, Refusal> {
    let width = header.cells.len();
    let (mut collected, mut cells) = (Vec::new(), 0);
    for (row, written) in rows {
        if row.trimmed().skip(width).any(|cell| !cell.is_empty()) {
            let cause = format!("the row has {} cells, and the header has {width}", row.cells.len());
            return Err(Refusal::new(
                cause,
                format!("Put quotes around any value that holds {:?}", char::from(separator)),
            )
            .at(row.place));
        }
        if swallows_rows(&row, written, width, separator) {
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
