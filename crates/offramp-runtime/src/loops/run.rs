//! One execution of a region on the device.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use offramp_ptx::image::Image;

use super::arrays::{self, DeviceArrays};
use super::interface::{Array, KernelPlan, Region};
use super::state::RegionState;
use super::trials::{Side, Timing};
use super::{Devices, Refusal, profit, spans};
use crate::{Kernel, Module, Properties, Residency, Shape, Stream, StreamKind};

pub(super) const TOO_LITTLE: Refusal = Refusal::Because("it would not pay");

/// Two of the verdicts that kernels give.
const READ_OVERLAPS: i32 = 1;
const LIST_IS_FULL: i32 = 2;

/// The parameters that every kernel starts with.
const OWN_PARAMETERS: usize = 4;

/// One execution of a region on the device.
pub struct Run {
    pub(super) region: &'static Region,
    pub(super) failure: Option<Refusal>,
    pub(super) has_changed_host: bool,
    kernels: Arc<[Kernel]>,
    layouts: &'static [KernelPlan],
    arrays: DeviceArrays,
    stream: Arc<Stream>,
    launches: u64,
    timing: Option<Timing>,
}

/// The original cycles of the regions that have run without a device being open.
static CYCLES_WITHOUT_DEVICE: AtomicU64 = AtomicU64::new(0);

impl Run {
    /// Without `original_cycles` the region is taken to pay.
    pub(super) fn begin(
        devices: &dyn Devices,
        region: &'static Region,
        arrays: &mut [Array],
        kernels: &'static [KernelPlan],
        original_cycles: Option<f64>,
    ) -> Result<Self, Refusal> {
        // After a `fork` any lock may be held for ever.
        devices.admit().map_err(|_| Refusal::Because("no device can be used"))?;
        let spans = spans::measure(arrays)?;
        if let Some(cycles) = original_cycles.filter(|_| !devices.has_opened()) {
            let hoped =
                (cycles - profit::on_any_cpu(kernels, arrays, &spans)).max(cycles / 16.0) as u64;
            if CYCLES_WITHOUT_DEVICE.fetch_add(hoped, Relaxed).saturating_add(hoped)
                < profit::OPENING
            {
                return Err(TOO_LITTLE);
            }
        }
        let context = devices.current()?;
        // The wait at the end would fail, when it is too late for the original loops.
        context.lost_launches.check()?;

        let mut state = region.state.get().lock();
        if state.prepared.as_ref().is_some_and(|(own, _)| !Arc::ptr_eq(own, &context)) {
            *state = RegionState::default();
        }
        // A run that shares its copies with others has no time of its own.
        let is_timed = context.properties().host_window.is_some() || !arrays::may_keep(arrays);
        let timing =
            original_cycles.filter(|_| is_timed).map(|cycles| Timing::start(region, cycles));
        let is_ready = state.prepared.is_some();
        if let Some(cycles) = original_cycles {
            let estimate = profit::estimate(context.properties(), kernels, arrays, &spans);
            if let Err(why) =
                state.admit([cycles, estimate], profit::PREPARING * kernels.len() as f64)
            {
                timing.into_iter().for_each(Timing::leave_to_host);
                return Err(why);
            }
        }
        spans::check_apart(arrays, &spans)?;
        let stream = state
            .idle_streams
            .pop()
            .map_or_else(|| Stream::new(&context, StreamKind::NonBlocking).map(Arc::new), Ok)?;
        let (_, prepared) = state.prepared.get_or_insert_with(|| {
            (context.clone(), prepare(region, &stream, kernels).map_err(|why| why.to_string()))
        });
        let (layouts, kernels) = (kernels, prepared.clone().map_err(Refusal::Detailed)?);
        drop(state);

        let mut run = Self {
            region,
            failure: None,
            has_changed_host: false,
            kernels,
            layouts,
            arrays: DeviceArrays::new(stream.clone()),
            stream,
            launches: 0,
            timing: timing.filter(|_| is_ready),
        };
        // SAFETY: the region is about to use these elements, and the check found them apart.
        unsafe { run.arrays.place(arrays, &spans) }?;
        Ok(run)
    }

    /// A grid that the device cannot take at once goes in pieces.
    ///
    /// # Safety
    /// `arguments` has the address of each of the kernel's further parameters.
    pub(super) unsafe fn launch_in_pieces(
        &mut self,
        number: usize,
        points: &[[i64; 2]; 3],
        arguments: *const *const c_void,
    ) -> Result<(), Refusal> {
        let (kernel, layout) = (&self.kernels[number], &self.layouts[number]);
        let device = kernel.properties();
        let walk = walk(layout, points, device);
        let tile = [walk * layout.warps_along_x, layout.warps / layout.warps_along_x, 1];
        let pieces = |axis: usize| {
            let [first, last] =
                if axis == 0 { [0, points[0][1] - points[0][0]] } else { points[axis] };
            let (side, most) = (tile[axis], i64::from(device.max_grid[axis]));
            let blocks = move |start: i64| ((last - start) / side + 1).min(most) as u32;
            (first..=last).step_by((side * most) as usize).map(move |start| (start, blocks(start)))
        };
        for ((z, depth), (y, height)) in pieces(2).flat_map(|z| pieces(1).map(move |y| (z, y))) {
            for (x, width) in pieces(0) {
                let own = [walk, x, y, z].map(i64::to_ne_bytes);
                let packed = kernel.pack(|index, parameter| {
                    Ok::<_, Refusal>(match index.checked_sub(OWN_PARAMETERS) {
                        None => &own[index][..],
                        // SAFETY: the caller vouches for the address, and the type is the kernel's.
                        Some(index) => unsafe {
                            std::slice::from_raw_parts(
                                (*arguments.add(index)).cast(),
                                parameter.size as usize,
                            )
                        },
                    })
                })?;
                let shape = Shape::xyz([width, height, depth], layout.block());
                // SAFETY: the kernel uses only what the original loops would, in `self.arrays`.
                unsafe { self.stream.launch(kernel, shape, &packed, Residency::Any) }?;
                self.has_changed_host |= self.arrays.are_the_hosts() || self.arrays.keeps;
                self.launches += 1;
            }
        }
        Ok(())
    }

    /// Waits for the kernels, and brings host memory up to date.
    pub(super) fn finish(&mut self) -> Result<(), Refusal> {
        let finished = self.stream.synchronize();
        self.failure.take().map_or(Ok(()), Err)?;
        finished?;
        // SAFETY: the kernels have ended, and the program has not yet gone on from the region.
        let verdict = unsafe { self.arrays.verdict() }?;
        self.region.state.get().lock().note_end(verdict != 0 && verdict != LIST_IS_FULL);
        if verdict != 0 {
            // SAFETY: as above.
            unsafe { self.arrays.undo() }?;
            self.has_changed_host = false;
            return Err(Refusal::Because(match verdict {
                LIST_IS_FULL => {
                    "a sum has more terms than its lists hold, so it starts again with longer ones"
                }
                READ_OVERLAPS => "a read that depends on data overlaps what is written",
                _ => {
                    "a minimum or maximum has a NaN, an infinity or a negative zero, so its order matters"
                }
            }));
        }
        self.has_changed_host = true;
        // SAFETY: as above.
        unsafe { self.arrays.copy_out() }?;
        self.timing.iter().for_each(|it| it.end(Side::Device));
        Ok(())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let mut state = self.region.state.get().lock();
        if state.prepared.as_ref().is_some_and(|(own, _)| Arc::ptr_eq(own, self.stream.context())) {
            state.idle_streams.push(self.stream.clone());
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [copied_in, copied_out] = self.arrays.bytes_copied;
        write!(f, "launches {}, bytes in {copied_in}, bytes out {copied_out}", self.launches)
    }
}

/// As long a walk as leaves enough warps to keep the device busy and in balance.
fn walk(kernel: &KernelPlan, points: &[[i64; 2]; 3], device: &Properties) -> i64 {
    let points =
        points.iter().fold(1, |all: i64, [first, last]| all.saturating_mul(last - first + 1));
    let warps_each = if device.host_window.is_some() { 8 * kernel.warps } else { 256 };
    let steps = points / (kernel.lanes * warps_each * i64::from(device.multiprocessors));
    (steps.max(1) * kernel.lanes).min(kernel.longest_walk)
}

/// Loads the kernels and tries each, so that none can fail to compile once another has run.
fn prepare(
    region: &Region,
    stream: &Stream,
    kernels: &[KernelPlan],
) -> Result<Arc<[Kernel]>, Refusal> {
    let (context, mut file) = (stream.context(), region.file.state.get().lock());
    let module = match &file.module {
        Some((own, module)) if Arc::ptr_eq(own, context) => module.clone(),
        _ => {
            let image = Image::decode(region.file.image(), context.properties().compute_capability)
                .map_err(|it| Refusal::Detailed(it.to_string()))?;
            file.module.insert((context.clone(), Module::load(context, &image.units)?)).1.clone()
        }
    };
    drop(file);
    let try_kernel = |wanted: &KernelPlan| {
        let name = wanted.name.to_string();
        let index = module.program().kernels().iter().position(|kernel| kernel.name == name);
        let kernel = module.kernel(index.ok_or(Refusal::Because("a kernel is missing"))?);
        let packed =
            kernel.pack(|_, parameter| Ok::<_, Refusal>(&[0; 8][..parameter.size as usize]))?;
        let shape = Shape::xyz([1; 3], wanted.block());
        // SAFETY: with a walk of zero it does nothing.
        unsafe { stream.launch(&kernel, shape, &packed, Residency::Any) }?;
        Ok(kernel)
    };
    let kernels = kernels.iter().map(try_kernel).collect::<Result<_, Refusal>>();
    stream.synchronize()?;
    kernels
}
