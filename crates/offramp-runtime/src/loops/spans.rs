//! The bytes that a region's arrays take up, and whether they overlap.

use std::ops::Range;

use super::Refusal;
use super::interface::{Array, Row};
use crate::Address;

/// The bytes from an array's first element to its last, counted from element zero. For one with
/// rows, they are those of its table.
pub struct Span {
    pub used: Range<i64>,
    pub written: Range<i64>,
    /// The bytes of each row that is used.
    pub rows: Vec<Range<Address>>,
}

pub fn length(bytes: &Range<i64>) -> usize {
    bytes.end.abs_diff(bytes.start) as usize
}

pub fn at(base: Address, offset: i64) -> Address {
    base.wrapping_add_signed(offset)
}

fn offsets([first, last]: [i64; 2], element_bytes: i64) -> Option<Range<i64>> {
    if last < first {
        return Some(0..0);
    }
    let range =
        first.checked_mul(element_bytes)?..last.checked_add(1)?.checked_mul(element_bytes)?;
    range.end.checked_sub(range.start).map(|_| range)
}

/// `None` if they cannot be memory of that type.
fn addresses(host: Address, offsets: &Range<i64>, element_bytes: i64) -> Option<Range<Address>> {
    let range = host.checked_add_signed(offsets.start)?..host.checked_add_signed(offsets.end)?;
    (range.is_empty() || range.start > 0 && range.start & (element_bytes as u64 - 1) == 0)
        .then_some(range)
}

impl Span {
    fn of(array: &Array) -> Option<Self> {
        let bytes = array.element_bytes;
        let unit = if array.is(Array::ROWS) { size_of::<Address>() as i64 } else { bytes };
        let (used, written) = (offsets(array.used, unit)?, offsets(array.written, unit)?);
        if !array.is(Array::TEMPORARY | Array::ROWS) {
            addresses(array.host, &used, bytes).and(addresses(array.host, &written, bytes))?;
        }
        // A row that only the data keeps the program from need not exist.
        let exists = |row: &&Row| {
            row.used[0] <= row.used[1] && (row.host != 0 || !array.is(Array::UNCERTAIN))
        };
        let rows = array.rows().iter().filter(exists);
        let rows = rows.map(|row| addresses(row.host, &offsets(row.used, bytes)?, bytes));
        Some(Self { used, written, rows: rows.collect::<Option<_>>()? })
    }

    /// The program's own memory that it stands for.
    pub fn in_host(&self, array: &Array) -> impl Iterator<Item = Range<Address>> {
        let is_plain =
            !array.is(Array::TEMPORARY | Array::UNDO | Array::ROWS) && !self.used.is_empty();
        let whole =
            is_plain.then(|| at(array.host, self.used.start)..at(array.host, self.used.end));
        self.rows.iter().cloned().chain(whole)
    }
}

pub fn measure(arrays: &[Array]) -> Result<Vec<Span>, Refusal> {
    let refusal = |array: &Array| {
        Refusal::Detailed(format!("`{}` is null, misaligned or too large", array.name))
    };
    arrays.iter().map(|array| Span::of(array).ok_or_else(|| refusal(array))).collect()
}

/// Makes sure that nothing overlaps an array or a row that is written.
pub fn check_apart(arrays: &[Array], spans: &[Span]) -> Result<(), Refusal> {
    let mut pieces = Vec::new();
    for (index, (array, span)) in arrays.iter().zip(spans).enumerate() {
        pieces.extend(span.in_host(array).map(|bytes| (bytes, index)));
    }
    // Rows mostly ascend, and this sort finds such runs.
    pieces.sort_by_key(|(bytes, _)| bytes.start);
    let mut ends = vec![0; arrays.len()];
    for (bytes, one) in pieces {
        let conflicts = |other: usize| {
            [one, other].iter().any(|&it| !spans[it].written.is_empty())
                && !arrays[one].is_other_member_than(&arrays[other])
        };
        if let Some(other) = (0..arrays.len()).find(|&it| ends[it] > bytes.start && conflicts(it)) {
            let [first, second] = [one.min(other), one.max(other)].map(|it| &arrays[it].name);
            let second = if one == other { "itself".into() } else { format!("`{second}`") };
            return Err(Refusal::Detailed(format!("`{first}` overlaps {second}")));
        }
        ends[one] = ends[one].max(bytes.end);
    }
    Ok(())
}
