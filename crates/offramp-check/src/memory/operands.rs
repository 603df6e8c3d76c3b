//! The operands of a library's call.

use offramp_abi::check::AccessKind;

use super::{at, describe};
use crate::findings::Report;
use crate::{Checker, FindingKind, Work};

/// One matrix or vector: `height` rows of `width` bytes.
#[expect(missing_docs, reason = "the names say it")]
pub struct Operand {
    pub call: &'static str,
    pub name: &'static str,
    pub start: u64,
    pub width: u64,
    pub height: u64,
    pub pitch: u64,
}

/// How an [`Operand`] is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Every byte is read.
    ReadAll,
    /// Some bytes are.
    ReadPart,
    /// It is written.
    Write,
}

impl Checker {
    /// Notes the use of an operand. A bad address is a [verdict](Checker::verdict).
    pub fn note_operand(&self, work: &Work, operand: &Operand, usage: Use) {
        let Operand { call, name, start, width, height, pitch } = *operand;
        let bytes = pitch.saturating_mul(height - 1).saturating_add(width);
        let report = |kind, what: &str, address, bytes| {
            let fault = format!("{what} in `{call}`");
            let details =
                [format!("of its argument `{name}`")].into_iter().chain(describe(address, bytes));
            let places = vec![format!("`{name}`")];
            let tally = self
                .tally(kind, Report { fault, kernel: None, places, details: details.collect() });
            tally.add(1);
            tally
        };
        // Memory that the table lacks is the host's, on which the call faults by itself if it must.
        let Some(it) = at(start) else { return };
        let (kind, verb) = match usage {
            Use::Write => (AccessKind::Write, "out-of-bounds write"),
            _ => (AccessKind::Read, "out-of-bounds read"),
        };
        if it.is_freed() {
            return self.condemn(&report(FindingKind::UseAfterFree, it.misuse(), start, bytes));
        }
        // Mappings that lie side by side are allocations of their own here.
        let last = start.saturating_add(bytes - 1);
        let is_joined = at(it.range().end).is_some() && at(last).is_some_and(|end| !end.is_freed());
        if !it.allows(kind) || !it.holds(start, bytes) && !is_joined {
            return self.condemn(&report(FindingKind::OutOfBounds, verb, start, bytes));
        }

        let rows = (0..height).map(|row| start + row * pitch);
        let mut pieces = rows.flat_map(|row| {
            let owner = |address| {
                if it.range().contains(&address) { Some(it.clone()) } else { at(address) }
            };
            let owners = std::iter::successors(owner(row), move |previous| {
                owner(Some(previous.range().end).filter(|&next| next < row + width)?)
            });
            owners.map(move |it| {
                (row.saturating_sub(it.start)..(row + width - it.start).min(it.bytes), it)
            })
        });
        if usage != Use::ReadPart {
            for (range, it) in pieces.clone() {
                self.note_use(
                    work,
                    &it,
                    it.start + range.start..it.start + range.end,
                    usage == Use::Write,
                );
            }
        }
        let blank = match usage {
            Use::Write => return pieces.for_each(|(range, it)| it.written.mark(range)),
            Use::ReadAll => pieces
                .find(|(range, it)| !it.written.has_all(range.clone()))
                .map(|(range, it)| it.start + range.start),
            Use::ReadPart => {
                (!pieces.any(|(range, it)| it.written.has_any(range))).then_some(start)
            }
        };
        if let Some(address) = blank {
            report(FindingKind::Unwritten, "read of memory that was never written", address, 1);
        }
    }
}
