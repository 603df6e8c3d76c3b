//! Accesses whose lanes fall into a few runs of neighbours, which are found at run time. The rows of a
//! tile of any width are such runs.

use offramp_abi::kernel::WARP_SIZE;
use offramp_ir::Compare;
use offramp_ir::vector::Round;

use super::gather::Places;
use super::memory::{Transfer, Way};
use super::{Gang, Val};

/// More runs than this in 32 lanes are gathered or scattered.
const MAX_RUNS: u32 = 6;

impl Gang<'_> {
    /// The gang is a warp. Each lane has one element, whose size is a multiple of the places' scale.
    pub fn by_runs(
        &self,
        transfer: Transfer,
        places: Places,
        is_load: bool,
        emit: &impl Fn(Way) -> Vec<Val>,
    ) -> Vec<Val> {
        let (b, bytes) = (self.b, transfer.ty.bytes());
        let active = b.bits(transfer.mask);
        let starts = self.run_starts(places, bytes, active);
        let count = |bits| self.count_lanes(bits);
        b.choose(
            b.compare(
                Compare::ULe,
                count(starts),
                b.i32(MAX_RUNS * (self.width / WARP_SIZE) as u32),
            ),
            None,
            |are_few| {
                if !are_few {
                    return emit(Way::Lanes { is_rare: true });
                }
                let zeros = is_load.then(|| b.constant(self.vector_of(transfer.ty), 0));
                b.iterate(&[&[starts], zeros.as_slice()].concat(), |params| {
                    let these = params[0];
                    let later = b.and(these, b.sub(these, b.like_value(these, 1)));
                    let lowest_bit = |bits| b.and(bits, b.sub(b.like_value(bits, 0), bits));
                    let run = b.and(active, b.sub(lowest_bit(later), lowest_bit(these)));
                    let mask = self.mask_of(run);
                    let first = count(b.and(b.not(these), b.sub(these, b.like_value(these, 1))));
                    let pointer = self.place(places, b.permute(places.index, first));
                    let pointer = b.index(pointer, b.sub(b.i32(0), first), bytes);
                    let parts = emit(Way::Run { pointer, mask }).into_iter().zip(&params[1..]);
                    let results =
                        Vec::from_iter(parts.map(|(part, &all)| b.select(mask, part, all)));
                    Round {
                        again: b.is_set(later),
                        next: [&[later], &results[..]].concat(),
                        results,
                    }
                })
            },
        )
    }

    /// The bits of the `active` lanes that do not lie `bytes` past an active lane before them.
    fn run_starts(&self, Places { index, scale, .. }: Places, bytes: u32, active: Val) -> Val {
        let b = self.b;
        let before = b.shuffle(&[index], (0..self.width).map(|lane| lane.saturating_sub(1)));
        let is_next = b.equal(index, b.add(before, b.like_value(index, (bytes / scale).into())));
        let follows = b.and(is_next, b.compare(Compare::SLt, before, index));
        b.and(active, b.not(b.and(b.bits(follows), b.add(active, active))))
    }
}
