//! The checker: finds what a kernel gets away with on a CPU, and would not on a card.
//!
//! Internal to offramp: nothing here is stable but what the `offramp` crate exports again. This
//! crate knows nothing of LLVM, workers or streams. It is told of allocations and copies, and hears
//! from running kernels as [`offramp_abi::check`] lays down.
//!
//! | Module | Job |
//! |---|---|
//! | [`memory`] | the process's allocations, and which of their bytes have been written |
//! | `block` | one running block: its accesses, its order, its waits |
//! | `kernel`, `launch` | what is known of a kernel and of a launch, and how reports name their parts |
//! | `shadow` | the accesses that later ones might race with |
//! | `segments`, `signals`, `timeline` | the order between the blocks of a launch, and between streams |
//! | `findings`, `checker`, [`suppressions`], [`json`] | folding repeats, and telling the user |
//! | [`exit`] | the summary and the status of a process that ends |
//! | [`mark`] | telling the command that started the process |

mod block;
mod checker;
pub mod exit;
mod findings;
pub mod json;
mod kernel;
mod launch;
pub mod mark;
pub mod memory;
mod segments;
mod shadow;
mod signals;
pub mod suppressions;
mod timeline;

use std::ops::Range;
use std::sync::atomic::AtomicU64;

pub use block::{BlockChecker, BlockView, Busy, HostWait, SHARED_SLACK_BYTES};
pub use checker::{Checker, Reporting};
pub use findings::{Finding, FindingKind, Verdict};
pub use kernel::CheckedKernel;
pub use launch::{CheckedLaunch, Inputs};
pub use timeline::{Clock, Timeline, Work};

/// Its pages are committed only when they are written.
fn zeroed(count: usize) -> Box<[AtomicU64]> {
    // SAFETY: zero is an `AtomicU64`.
    unsafe { Box::new_zeroed_slice(count).assume_init() }
}

/// The positions of the bits that are set, lowest first.
#[inline]
fn each_lane(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// From one to 64 of them.
#[inline]
fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// The words that hold a range of bits, each by its index and with its mask.
#[inline(always)]
fn word_masks(Range { start, end }: Range<u64>) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64)).map(move |word| {
        let (below, above) =
            (start.saturating_sub(word * 64), ((word + 1) * 64).saturating_sub(end));
        (word as usize, u64::MAX << below & u64::MAX >> above)
    })
}

/// A count with its noun: `1 byte`, `2 bytes`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
