//! Numbers as spreadsheets write them: with a decimal point or comma, and perhaps grouped digits.

use std::borrow::Cow;

use super::table::Row;
use crate::formats::number::not_a_number;
use crate::refusal::{Refusal, quote};

const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The decimal mark of some cells, if it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation(Option<char>);

/// Whether `text` is digits in threes, as in "1,234,567".
fn is_grouped(text: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let mut groups = text.trim_start_matches(['-', '+', '−']).split(is_mark);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads = |group: &str| (1..=3).contains(&group.len()) && is_digits(group) && !group.starts_with('0');
    groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The decimal mark that one cell proves. "1,234" proves none.
fn proven_mark(text: &str) -> Option<char> {
    let last = text.chars().rfind(|&character| character == '.' || character == ',')?;
    match (is_grouped(text, |character| character == last), text.matches(last).count()) {
        (true, 1) => None,
        (true, _) => Some(if last == '.' { ',' } else { '.' }),
        (false, _) => Some(last),
    }
}

impl Notation {
    /// What the first telling cell shows.
    pub fn shown_by<'a>(cells: impl IntoIterator<Item = (&'a Row, usize)>) -> Self {
        let mut typed = cells.into_iter().filter(|(row, column)| row.is_number.get(*column) != Some(&true));
        Self(typed.find_map(|(row, column)| proven_mark(row.cell(column))))
    }

    /// What programs write beside a separator, where they all agree.
    pub fn usual_with(separator: Option<u8>) -> Self {
        Self(Some(if separator == Some(b';') { ',' } else { '.' }))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Reads a cell. A cell that could be read in two ways is taken by this notation; without
    /// one, only a mark that is `usual` is trusted.
    pub fn read<T>(
        self,
        usual: Self,
        row: &Row,
        column: usize,
        what: impl Fn() -> String,
        parse: fn(&str) -> Option<T>,
    ) -> Result<T, Refusal> {
        let text = row.cell(column);
        let own = if row.is_number.get(column) == Some(&true) { Some('.') } else { proven_mark(text) };
        let is_settled = |usual: &char| text.contains(*usual) || !text.contains(['.', ',']);
        let Some(mark) = own.or(self.0).or(usual.0.filter(is_settled)) else {
            let cause = format!(
                "{} is {}, whose mark could stand for decimals or for thousands",
                what(),
                quote(text)
            );
            return Err(Refusal::new(
                cause,
                "Write it without a thousands mark, or with another number of decimals",
            )
            .at(row.place));
        };
        plain(text, mark)
            .and_then(|plain| parse(&plain))
            .ok_or_else(|| not_a_number(&what(), text).at(row.place))
    }

    /// For angles, where three digits after a mark cannot be thousands.
    pub fn decimals_in(text: &str) -> Self {
        Self(Some(if text.contains(',') { ',' } else { '.' }))
    }
}

/// The number as a program would write it.
fn plain(text: &str, decimal_mark: char) -> Option<Cow<'_, str>> {
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || (byte == b'.' && decimal_mark == '.'))
    {
        return Some(text.into());
    }
    let text = text.trim_end_matches('°');
    let (whole, fraction) =
        text.split_once(decimal_mark).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let is_group_mark =
        |character: char| character == '.' || character == ',' || SPACERS.contains(&character);
    if whole.contains(is_group_mark) && !is_grouped(whole, is_group_mark) {
        return None;
    }
    let whole = whole.replace(is_group_mark, "").replace('−', "-");
    Some(fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}")).into())
}
