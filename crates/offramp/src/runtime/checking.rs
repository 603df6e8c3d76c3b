//! What the checker cannot see from the device: pools, refused calls and leaks.

use offramp_backend::{Address, MemoryKind};
use offramp_check::memory::{self, Origin};
use offramp_check::{Finding, exit};

use super::{Context, Region, Stream};
use crate::{Error, Result};

/// How many leaks are listed one by one.
const LEAKS_SHOWN: usize = 5;

impl Context {
    /// Whether the checker is on.
    pub fn is_checked(&self) -> bool {
        self.backend.checker().is_some()
    }

    /// What the checker has found so far.
    pub fn findings(&self) -> Vec<Finding> {
        self.backend.checker().map(|checker| checker.findings()).unwrap_or_default()
    }

    /// Makes a finding of a `call` that is refused for its address, since programs ignore errors.
    #[cold]
    pub(super) fn refusing(
        &self,
        call: &str,
        address: Address,
        bytes: usize,
        error: Error,
    ) -> Error {
        if let Some(checker) = self.backend.checker() {
            checker.note_refusal(call, address, bytes as u64, &error.to_string());
        }
        error
    }

    /// Under the checker, warns of what the program has not freed, unless a fault cut it short.
    pub fn warn_of_leaks(&self) {
        if !self.is_checked() || self.fault().is_some() {
            return;
        }
        let mut leaks = self.regions.allocations();
        if leaks.is_empty() {
            return;
        }
        leaks.sort_by_key(|region| std::cmp::Reverse(region.bytes));
        let bytes: usize = leaks.iter().map(|region| region.bytes).sum();
        let count = offramp_check::counted(leaks.len() as u64, "allocation");
        let mut text = format!("warning: the program leaked {bytes} bytes in {count}");
        for Region { address, bytes, kind, .. } in leaks.iter().take(LEAKS_SHOWN) {
            let kind = match kind {
                MemoryKind::Device => "device",
                MemoryKind::Pinned => "pinned",
                MemoryKind::Managed => "managed",
            };
            text += &format!("\n  {bytes} bytes of {kind} memory at {address:#x}");
        }
        if leaks.len() > LEAKS_SHOWN {
            text += &format!("\n  and {} more", leaks.len() - LEAKS_SHOWN);
        }
        exit::say(&text);
    }
}

impl Stream {
    /// Tells the checker that, from this point of the stream, a pool's block is a new allocation.
    pub(super) fn note_allocation(&self, address: Address, bytes: usize) -> Result<()> {
        self.note(move || memory::reuse(address, bytes as u64, Origin::Device))
    }

    /// Tells it that an allocation ends here, however long its memory stays with the runtime.
    pub(super) fn note_free(&self, address: Address) -> Result<()> {
        self.note(move || memory::free(address..address + 1))
    }

    fn note(&self, note: impl FnOnce() + Send + 'static) -> Result<()> {
        if self.context().is_checked() { self.call(Box::new(note)) } else { Ok(()) }
    }
}
