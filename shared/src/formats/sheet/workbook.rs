//! The sheets of an xlsx workbook, within bounds.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use csv::StringRecord;

use super::table::{Row, check_extent};
use crate::formats::{MOST_FILE_BYTES, check_size};
use crate::refusal::{Place, Refusal};

fn unreadable(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(
        format!("the file is not a readable xlsx workbook ({error})"),
        "Save it again as xlsx or as CSV",
    )
}

fn too_large() -> Refusal {
    Refusal::new(
        format!("the workbook unpacks to more than {} MiB", MOST_FILE_BYTES >> 20),
        "Save only the sheet of stops, as CSV",
    )
}

/// Really unpacks each entry, because an archive can lie about its sizes.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Refusal> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut allowance = MOST_FILE_BYTES as u64;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(unreadable)?.take(allowance + 1);
        allowance = allowance
            .checked_sub(io::copy(&mut entry, &mut io::sink()).map_err(unreadable)?)
            .ok_or_else(too_large)?;
    }
    Ok(())
}

/// Each visible sheet's name and its rows that are not blank.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Vec<Row>)>, Refusal> {
    check_size(bytes.len() as u64)?;
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let worksheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut sheets: Vec<_> = worksheets.map(|sheet| (sheet.name.clone(), Vec::<Row>::new())).collect();
    let (mut cells, mut text_bytes) = (0, 0);
    for (name, rows) in &mut sheets {
        // Cell by cell: a whole sheet would be allocated from its farthest cell's address.
        let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (text, (row, column)) = (shown(cell.get_value()), cell.get_position());
            if text.trim().is_empty() {
                continue;
            }
            let place = Place::Row((row as usize).saturating_add(1));
            if rows.last().is_none_or(|last| last.place != place) {
                rows.push(Row { place, cells: StringRecord::with_capacity(64, 8), is_number: Vec::new() });
            }
            let row_count = rows.len();
            let row = &mut rows[row_count - 1];
            let gap = (column as usize)
                .checked_sub(row.cells.len())
                .ok_or_else(|| unreadable("its cells are out of order"))?;
            (cells, text_bytes) = (gap.saturating_add(cells + 1), text_bytes + text.len());
            check_extent(row_count, cells)?;
            if text_bytes > MOST_FILE_BYTES {
                return Err(too_large());
            }
            row.cells.extend(std::iter::repeat_n("", gap).chain([text.as_str()]));
            row.is_number.extend(
                std::iter::repeat_n(false, gap)
                    .chain([matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_))]),
            );
        }
    }
    Ok(sheets)
}

fn shown(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => match number.to_string() {
            text if text.len() <= 15 => text,
            // A spreadsheet shows 15 digits, so its 0.1 + 0.2 is 0.3.
            _ => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        },
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(moment) if (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, ..) = moment.to_ymd_hms_milli();
            let (date, time) = (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}"));
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        DataRef::DateTime(moment) => moment.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
