//! Refuses a launch whose arguments hold a view of a task or a tree that is gone.
//!
//! A view is plain bytes, which C++ copies freely into lambdas and structures. Each starts with a
//! [`Ticket`], whose tag no ordinary value has.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offramp_ptx::ParameterKind;
use parking_lot::RwLock;

use super::shared::Ticket;
use super::{Context, Kernel};
use crate::Result;
use crate::error::Cause;

pub(super) const TREE: u64 = 0xfff5_7ee5_c3a1_9d47;
pub(super) const TASK: u64 = 0xfff5_7a5c_6e0b_21f3;

static ISSUED: AtomicU64 = AtomicU64::new(0);

/// The numbers of a device's valid tickets.
#[derive(Default)]
pub(super) struct Tickets(RwLock<BTreeSet<u64>>);

/// Keeps a ticket valid.
pub(super) struct Issued {
    context: Arc<Context>,
    pub ticket: Ticket,
}

impl Issued {
    pub fn new(context: &Arc<Context>, tag: u64) -> Self {
        let number = ISSUED.fetch_add(1, Relaxed);
        context.tickets.0.write().insert(number);
        Self { context: context.clone(), ticket: Ticket { tag, number } }
    }
}

impl Drop for Issued {
    fn drop(&mut self) {
        self.context.tickets.0.write().remove(&self.ticket.number);
    }
}

impl Tickets {
    #[inline]
    pub fn check(&self, kernel: &Kernel, arguments: &[u8]) -> Result<()> {
        if ISSUED.load(Relaxed) == 0 { Ok(()) } else { self.search(kernel, arguments) }
    }

    fn search(&self, kernel: &Kernel, arguments: &[u8]) -> Result<()> {
        let parameters = kernel.signature().parameters.iter().enumerate();
        for (index, parameter) in parameters.filter(|(_, it)| it.kind == ParameterKind::Aggregate) {
            let bytes = &arguments[parameter.offset as usize..][..parameter.size as usize];
            for window in bytes.windows(size_of::<Ticket>()).step_by(align_of::<Ticket>()) {
                let Ticket { tag, number } = bytemuck::pod_read_unaligned(window);
                let what = match tag {
                    TREE => "a tree that has been destroyed",
                    TASK => "a task that has been destroyed or seeded since",
                    _ => continue,
                };
                if !self.0.read().contains(&number) {
                    let (position, name) = (index + 1, kernel.readable_name());
                    return Err(Cause::InvalidHandle.because(format!(
                        "argument {position} of `{name}` is a view of {what}, or is on another device"
                    )));
                }
            }
        }
        Ok(())
    }
}
