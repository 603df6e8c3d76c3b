//! What the device tells the checker, and what it does about the answers.

use offramp_backend::native::{Access, Native};
use offramp_backend::{Fault, FaultKind, Memcpy2D, Memset2D, Rows};
use offramp_check::{Busy, Checker, FindingKind, Verdict, Work, memory};

use crate::device::Device;
use crate::execute::{DeviceMemory, State};
use crate::trap::{self, Stop};

/// With less stack left than this, a check runs on the thread's own.
const CHECK_STACK_BYTES: usize = 96 << 10;

/// The fault that a card would have had.
pub fn fault(Verdict { kind, summary }: Verdict) -> Fault {
    let kind = match kind {
        FindingKind::Misaligned => FaultKind::MisalignedAddress,
        FindingKind::Deadlock | FindingKind::WarpMask => FaultKind::Trap,
        _ => FaultKind::IllegalAddress,
    };
    Fault { kind, message: format!("the checker stopped the device: {summary}") }
}

#[cold]
pub fn stop(verdict: Verdict) -> Stop {
    Stop::Found(fault(verdict))
}

/// The check service.
///
/// # Safety
/// The caller is the device code of this block, and was compiled for the checker.
pub unsafe extern "C" fn check(state: *mut State, site: u32, warp: u32, lanes: u64) {
    // SAFETY: The block waits for us. A check cannot fault, since it
    // has enough stack and reads only memory that it has found good. So it is never abandoned.
    unsafe {
        let check = || {
            let (view, Some(checker)) = (*state).view() else { return Ok(()) };
            checker.check(&view, site, warp, lanes).map_err(|it| stop(*it))
        };
        let has_room =
            (&raw const site).addr().wrapping_sub((*state).stack.start) > CHECK_STACK_BYTES;
        if let Err(stop) = if has_room { check() } else { trap::unguarded(check) } {
            trap::stop(stop);
        }
    }
}

fn starts(rows: Rows, height: usize) -> impl Iterator<Item = u64> {
    (0..height).map(move |row| rows.address + (row * rows.pitch) as u64)
}

pub fn note_copy(
    checker: &Checker,
    work: &Work,
    Memcpy2D { target, source, width, height }: Memcpy2D,
) {
    let _busy = Busy::start();
    memory::copy(checker, work, starts(target, height).zip(starts(source, height)), width as u64);
}

pub fn note_fill(checker: &Checker, work: &Work, Memset2D { target, width, height, .. }: Memset2D) {
    let _busy = Busy::start();
    memory::fill(checker, work, starts(target, height), width as u64);
}

/// # Safety
/// As for [`Queue::native`](offramp_backend::Queue::native), and the work's turn has come.
pub unsafe fn note_native(device: &Device, call: &Work, work: &Native) {
    let Some(checker) = &device.status.checker else { return };
    let (_busy, memory) = (Busy::start(), DeviceMemory { device, is_prepared: false });
    // Reads come first, since what is written may be one of the inputs.
    for (span, writing) in
        [false, true].into_iter().flat_map(|pass| work.spans.iter().map(move |it| (it, pass)))
    {
        let usage = match (span.access, writing) {
            (Access::Read | Access::Update, false) => memory::Use::ReadAll,
            (Access::ReadPart, false) => memory::Use::ReadPart,
            (Access::Write | Access::Update, true) => memory::Use::Write,
            _ => continue,
        };
        let [width, height, pitch] = [span.width, span.height, span.pitch].map(|it| it as u64);
        for index in (0..span.count).take_while(|_| checker.verdict().is_none()) {
            // SAFETY: A table is an earlier span, which has passed.
            let start = unsafe { span.place.of(index, &memory) };
            let operand =
                memory::Operand { call: work.name, name: span.name, start, width, height, pitch };
            checker.note_operand(call, &operand, usage);
        }
    }
    device.status.enforce_verdict();
}
