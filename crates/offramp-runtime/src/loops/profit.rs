//! Whether a region pays. Every figure is in cycles of the host.
//!
//! Those for the CPU device were fitted to timings. Those for a device with its own memory are the
//! usual ones for a card on PCI Express.

use super::arrays::{may_keep, needs_copy_in};
use super::interface::{Array, KernelPlan};
use super::mirror::SHARING_RUNS;
use super::spans::{Span, length};
use crate::Properties;

/// No region pays whose original loops are shorter.
pub const LEAST_CYCLES: i64 = 40_000;
/// What must have been at stake before a device is opened, and before a kernel is loaded.
pub const OPENING: u64 = 6_000_000;
pub const PREPARING: f64 = 2_000_000.0;
/// The estimates are rough, and losing is worse than not winning.
const MARGIN: f64 = 1.25;

/// No gain is worth temporaries of more bytes than this, and so many times the region's own arrays.
const MAX_NEW_BYTES: usize = 1 << 30;
const MAX_GROWTH: usize = 4;

/// Checking the arrays, and waiting at the end.
const CALL: f64 = 10_000.0;
/// Listing and checking one row of an array that lies behind pointers.
const ROW: f64 = 30.0;
const CPU_LAUNCH: f64 = 2_000.0;
/// A shorter launch is left to one worker, and a longer one pays for sharing itself.
const CPU_SHARING: f64 = 15_000.0;
const CPU_WARP: f64 = 4.0;
const CPU_EFFICIENCY: f64 = 0.9;
/// For each byte of a new allocation.
const CPU_PAGE_FAULTS: f64 = 0.3;

const CARD_LAUNCH: f64 = 15_000.0;
/// An allocation, or the start of a copy.
const CARD_CALL: f64 = 60_000.0;
const CARD_BYTE: f64 = 0.3;
/// How much slower than the host one thread is, and how many a multiprocessor runs at that speed.
const CARD_SLOWNESS: f64 = 30.0;
const CARD_THREADS: f64 = 256.0;

/// What a call is expected to take on this device.
pub fn estimate(
    device: &Properties,
    kernels: &[KernelPlan],
    arrays: &[Array],
    spans: &[Span],
) -> f64 {
    let rows = spans.iter().flat_map(|it| &it.rows).map(|it| (it.end - it.start) as usize);
    let own = arrays.iter().zip(spans).filter(|(it, _)| !it.is(Array::TEMPORARY | Array::UNDO));
    let own_bytes: usize = own.map(|(_, span)| length(&span.used)).chain(rows).sum();
    if new_bytes(arrays, spans) > MAX_NEW_BYTES.max(own_bytes.saturating_mul(MAX_GROWTH)) {
        return f64::INFINITY;
    }
    let on_device = if device.host_window.is_some() { on_cpu } else { on_card };
    MARGIN * on_device(f64::from(device.multiprocessors), kernels, arrays, spans)
}

/// What a call would take on a CPU of many cores, for when the device is not yet known.
pub fn on_any_cpu(kernels: &[KernelPlan], arrays: &[Array], spans: &[Span]) -> f64 {
    on_cpu(16.0, kernels, arrays, spans)
}

fn new_bytes(arrays: &[Array], spans: &[Span]) -> usize {
    let temporaries =
        arrays.iter().zip(spans).filter(|(array, _)| array.is(Array::TEMPORARY | Array::UNDO));
    temporaries.fold(0, |all, (_, span)| all.saturating_add(length(&span.used)))
}

fn checks(spans: &[Span]) -> f64 {
    CALL + ROW * spans.iter().map(|it| it.rows.len()).sum::<usize>() as f64
}

fn on_cpu(workers: f64, kernels: &[KernelPlan], arrays: &[Array], spans: &[Span]) -> f64 {
    let time = |kernel: &KernelPlan| {
        let ([width, _, threads], block) = (kernel.points, (kernel.lanes * kernel.warps) as f64);
        if kernel.launches * threads == 0.0 {
            return 0.0;
        }
        let lanes = kernel.lanes as f64;
        let idle_lanes = (width / lanes).ceil() * lanes / width;
        let alone = idle_lanes * (kernel.cycles / kernel.launches + threads / lanes * CPU_WARP);
        let workers = workers.min((threads / block).ceil()) * CPU_EFFICIENCY;
        kernel.launches * (CPU_LAUNCH + alone.min(alone / workers + CPU_SHARING))
    };

    checks(spans)
        + kernels.iter().map(time).sum::<f64>()
        + new_bytes(arrays, spans) as f64 * CPU_PAGE_FAULTS
}

fn on_card(multiprocessors: f64, kernels: &[KernelPlan], arrays: &[Array], spans: &[Span]) -> f64 {
    let time = |kernel: &KernelPlan| {
        let at_once = kernel.points[2].clamp(1.0, multiprocessors * CARD_THREADS);
        kernel.launches * CARD_LAUNCH + kernel.scalar_cycles * CARD_SLOWNESS / at_once
    };
    let keeps = may_keep(arrays);
    let transfers = |(array, span): (&Array, &Span)| {
        let rows = span.rows.iter().map(|it| (it.end - it.start) as usize).sum::<usize>();
        let copies = match array.is(Array::ROWS) {
            true => [rows, if span.written.is_empty() { 0 } else { rows }],
            false => {
                [if needs_copy_in(array) { length(&span.used) } else { 0 }, length(&span.written)]
            }
        };
        let copies = copies.into_iter().filter(|&bytes| bytes > 0);
        let whole =
            CARD_CALL + copies.map(|bytes| CARD_CALL + bytes as f64 * CARD_BYTE).sum::<f64>();
        if keeps && array.is(Array::KEEP) {
            (whole / f64::from(SHARING_RUNS.get())).max(CARD_CALL)
        } else {
            whole
        }
    };
    let on_device =
        arrays.iter().zip(spans).filter(|(array, _)| !array.is(Array::ON_HOST | Array::UNDO));
    checks(spans) + kernels.iter().map(time).sum::<f64>() + on_device.map(transfers).sum::<f64>()
}
