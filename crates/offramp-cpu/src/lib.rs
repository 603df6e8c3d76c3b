//! The CPU device: everything but the generation of code, for which it is given a [`Compiler`].
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of LLVM, or of the kinds
//! of stream. [`offramp_abi::kernel`] is its contract with generated code.
//!
//! A launch goes through these modules:
//!
//! | Module | Job |
//! |---|---|
//! | `module`, `loader` | find or compile the kernel's code, and map it |
//! | `memory` | allocate, and keep the address spaces of the host and the device apart |
//! | `queue` | hold operations until their predecessors are done |
//! | `job`, `pool` | offer the blocks to workers, and wake no more of them than pays |
//! | `execute` | run blocks on one thread, and park those that poll |
//! | `scheduler` | choose among the suspended groups of one block |
//! | `services`, `trap` | answer the kernel's calls, and turn its crashes into faults |
//! | `checking` | keep the checker informed, if it is on |

mod arch;
mod backend;
mod callers;
mod checking;
mod device;
mod execute;
mod host;
mod job;
mod loader;
mod memory;
mod module;
mod pool;
mod process;
mod queue;
mod scheduler;
mod services;
mod settings;
mod tally;
mod trap;

// For the harness that the pool's tests share with `tests/device`.
#[cfg(test)]
extern crate self as offramp_cpu;

use std::sync::Arc;

pub use backend::Cpu;
pub use host::{cpu_meant, describe_cpu};
use offramp_abi::compile::{CompileError, Compiler};
use offramp_backend::Result;
use offramp_cache::Cache;
pub use queue::{note_allocation, note_free};
pub use settings::{AddressSpaces, CHECK_VARIABLE, SettingError, Settings};

/// Opens the device. This is cheap: threads start and kernels are compiled when first needed.
pub fn open(mut settings: Settings, compiler: Arc<dyn Compiler>, cache: Cache) -> Result<Cpu> {
    if settings.check.is_some() {
        settings.address_spaces = AddressSpaces::Discrete;
        trap::check_host_accesses();
    }
    if !host::can_place_memory() {
        settings.address_spaces = AddressSpaces::Unified;
    }
    let cpu = &settings.cpu;
    host::check_cpu(cpu)
        .map_err(|reason| CompileError::Refused(format!("the CPU is `{cpu}`, but {reason}")))?;
    let source = module::CodeSource::new(&settings, compiler, cache);
    Ok(Cpu::new(&settings, source))
}

/// Locks a mutex. No code that could panic holds one of ours, so poison tells nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The positions of the bits that are set, lowest first.
fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// A mask of the lowest `count` bits, or of all 32.
fn low_bits(count: usize) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}
