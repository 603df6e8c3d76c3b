//! Spans of shared memory, as whole aligned registers.
//!
//! A load that straddles two recent stores, or follows a masked one, has to wait until they reach
//! the cache. Only one worker uses a block's shared memory, so a span can be widened to aligned
//! *pieces*, which are loaded and stored whole. LLVM then forwards them from one phase to the next.

use offramp_abi::kernel::SHARED_SLACK_BYTES;
use offramp_ir::{Compare, Op, Space, Special, Type, vector};

use super::memory::Transfer;
use super::spans::Span;
use super::{Gang, Val};

/// A span that starts on a piece and ends with one.
pub struct Pieces {
    span: Span,
    /// The elements in a piece.
    length: usize,
    /// The bytes before the anchor.
    skew: usize,
}

impl Gang<'_> {
    /// `None` unless it is shared memory, and the span's alignment is known.
    pub fn pieces(&self, transfer: Transfer, span: &Span) -> Option<Pieces> {
        let address = self
            .shape(transfer.address)
            .indexed()
            .filter(|_| transfer.access.space == Space::Shared)?;
        let bytes = transfer.ty.bytes() as usize;
        let piece = self.unit.cpu.register_bytes.min(span.users.len() * bytes);
        let skew = address.remainder(span.anchor, piece as u64)? as usize;
        let span = span.widened(skew / bytes, piece / bytes);
        (skew.is_multiple_of(bytes) && span.users.len() * bytes <= SHARED_SLACK_BYTES)
            .then_some(Pieces { span, length: piece / bytes, skew })
    }

    /// Whether a store to shared memory may have come just before. In a loop without one it seldom has.
    pub fn may_follow_store(&self) -> bool {
        let header = self.facts.structure.loops.around(self.block).next();
        header.is_none_or(|header| self.fills_tile(header))
    }

    /// Returns the span's elements, and where each lane's start among them.
    pub fn load_pieces<'p>(&self, transfer: Transfer, pieces: &'p Pieces) -> (Val, &'p [usize]) {
        let (b, ty) = (self.b, vector::Type::vector(transfer.ty, pieces.length));
        let loaded = self.each_piece(transfer, pieces, |_, pointer, mask, is_mapped| {
            let mask = (!is_mapped || b.is_zero(mask)).then_some(mask);
            vec![b.load(transfer.access, ty, pointer, mask)]
        });
        (b.concatenate(&loaded), &pieces.span.positions)
    }

    /// `all` is the vectors of the store, end to end.
    pub fn store_pieces(&self, transfer: Transfer, pieces: &Pieces, all: Val) {
        let (b, access) = (self.b, transfer.access);
        self.each_piece(transfer, pieces, |users, pointer, mask, is_mapped| {
            let value = self.arrange(all, users);
            if is_mapped && !b.is_zero(mask) {
                let old = b.load(access, b.ty(value), pointer, None);
                b.store(access, pointer, b.select(mask, value, old), None);
            } else {
                b.store(access, pointer, value, Some(mask));
            }
            Vec::new()
        });
    }

    /// `access` gets a piece's users, pointer and mask, and whether all of it may be touched. A lane
    /// that makes no access may have any address, and one that does must fault if it is far out.
    fn each_piece(
        &self,
        transfer: Transfer,
        Pieces { span, length, skew }: &Pieces,
        access: impl Fn(&[Vec<(usize, usize)>], Val, Val, bool) -> Vec<Val>,
    ) -> Vec<Val> {
        let b = self.b;
        let start = b.offset(self.span_pointer(transfer, span), -(*skew as i64));
        let is_mapped = if b.is_ones(transfer.mask) {
            b.truth(true)
        } else {
            let offset = b.resize(self.lane(transfer.address, span.anchor), Type::I32);
            let is_below = |end| b.compare(Compare::ULt, b.sub(offset, b.i32(*skew as u32)), end);
            let all = b.lanewise(Op::Special(Special::SharedBytes), &[], Type::I32);
            b.or(is_below(b.i32(self.unit.shared_bytes)), is_below(all))
        };
        b.choose(is_mapped, Some(true), |is_mapped| {
            let pieces = span.users.chunks(*length).enumerate();
            let pieces = pieces.flat_map(|(index, users)| {
                let pointer =
                    b.offset(start, (index * length) as i64 * i64::from(transfer.ty.bytes()));
                let mask = self.span_mask(users, transfer.mask);
                if is_mapped {
                    return access(users, pointer, mask, true);
                }
                // A masked access to a page that is not mapped takes a CPU hundreds of cycles.
                let harmless = self.pointer(Space::Shared, b.i64(0));
                access(users, b.select(b.any(mask), pointer, harmless), mask, false)
            });
            pieces.collect()
        })
    }
}
