//! Launches from the device.
//!
//! A grid leaves a list of [`Order`]s. Once it has ended, the thread that launched it carries them out:
//! each with all that it orders in turn, and tail launches last. So that thread waits for every grid that
//! can give orders.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use offramp_backend::{Address, MemoryKind};
use offramp_rpc::layout::{Order, OrderSort, Orders, TAIL_STREAM};
use parking_lot::Mutex;

use super::regions::Origin;
use super::release::Resource;
use super::{
    Context, Direction, Extent, Kernel, Layout, Memcpy, Memset, Module, Region, Residency, Stream,
};
use crate::error::Cause;
use crate::{Result, Shape};

/// The deepest that grids nest, counting the host's.
const MAX_DEPTH: u32 = 24;
/// In a larger grid, threads that are this far apart share their last error.
const MAX_ERROR_BYTES: u64 = 1 << 28;

/// What a device's kernels are told.
pub struct DeviceRuntime {
    /// How many orders one grid may give.
    pub pending_limit: AtomicUsize,
    /// The answer of `cudaGetDevice`.
    pub number: AtomicI32,
}

impl Default for DeviceRuntime {
    fn default() -> Self {
        Self { pending_limit: 2048.into(), number: 0.into() }
    }
}

/// What a module needs if any of its kernels can give orders.
pub(super) struct Launcher {
    /// For each kernel.
    pub gives_orders: Vec<bool>,
    /// The dynamic shared memory that kernels have been allowed.
    pub shared_bytes: Mutex<BTreeMap<usize, usize>>,
    /// There is one list, so a launch holds this to its end.
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    list: Option<Region>,
    errors: Option<Region>,
    are_errors_clear: bool,
}

struct Pending {
    order: Order,
    arguments: Box<[u8]>,
    depth: u32,
}

impl Launcher {
    pub fn new(gives_orders: Vec<bool>) -> Self {
        Self { gives_orders, shared_bytes: Mutex::default(), memory: Mutex::default() }
    }

    pub fn release(&mut self, context: &Context) {
        let Memory { list, errors, .. } = self.memory.get_mut();
        [list, errors].into_iter().for_each(|place| give_up(context, place));
    }
}

fn give_up(context: &Context, place: &mut Option<Region>) {
    if let Some(old) = place.take() {
        context.release(Resource::Allocation(old), context.all_work());
    }
}

/// Makes `place` at least this large, and tells whether it is new.
fn grow(context: &Context, place: &mut Option<Region>, bytes: usize) -> Result<(Region, bool)> {
    if let Some(region) = place.filter(|it| it.bytes >= bytes) {
        return Ok((region, false));
    }
    give_up(context, place);
    let size = NonZeroUsize::new(bytes).unwrap_or(NonZeroUsize::MIN);
    let address = context.allocate_from_backend(MemoryKind::Device, size)?;
    Ok((*place.insert(Region::new(address, size.get(), MemoryKind::Device, Origin::Lasting)), true))
}

fn address_of<T: ?Sized>(value: &mut T) -> Address {
    std::ptr::from_mut(value).expose_provenance() as Address
}

impl Stream {
    /// Runs a kernel that can give orders, and queues the last of the work that comes of it.
    ///
    /// # Safety
    /// As for [`Stream::submit_grid`], and what the kernels order is sound.
    pub(super) unsafe fn launch_with_children(
        &self,
        launcher: &Launcher,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[u8],
        residency: Residency,
    ) -> Result<()> {
        let (memory, mut pending) = (&mut *launcher.memory.lock(), Vec::new());
        // SAFETY: the contract is the same.
        let submit = || unsafe { self.submit_grid(kernel, shape, arguments, residency) };
        self.collect_orders(memory, kernel.module(), shape, 1, &mut pending, submit)?;
        while let Some(Pending { order, arguments, depth }) = pending.pop() {
            if order.sort != OrderSort::Launch as u64 {
                // SAFETY: the caller vouches for it.
                unsafe { self.copy_or_fill(&order) }?;
                continue;
            }
            let (child, shape) = child_of(kernel.module_handle(), launcher, &order)?;
            let arguments = &arguments[..child.signature().parameter_bytes as usize];
            // SAFETY: the shape has been checked, and the caller vouches for the rest.
            let submit = || unsafe { self.submit_grid(&child, shape, arguments, Residency::Any) };
            match launcher.gives_orders[child.index()] {
                true => self.collect_orders(
                    memory,
                    kernel.module(),
                    shape,
                    depth,
                    &mut pending,
                    submit,
                )?,
                false => submit()?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// No other work conflicts with it.
    unsafe fn copy_or_fill(&self, order: &Order) -> Result<()> {
        let (context, extent) = (self.context(), Extent::flat(order.x as usize, order.y as usize));
        let rows = |address, pitch: u64| {
            let bytes =
                pitch.saturating_mul(order.y.saturating_sub(1)).saturating_add(order.x) as usize;
            let mut regions = context.region_at(address).into_iter().chain(context.heap());
            let is_valid = extent.bytes() == 0 || regions.any(|it| it.holds(address, bytes));
            let refusal = || {
                Cause::InvalidValue.because(format!("a kernel asked to copy or fill {bytes} bytes at {address:#x}, which lie in no allocation"))
            };
            is_valid.then(|| Layout::flat(address, pitch as usize)).ok_or_else(refusal)
        };
        match OrderSort::from_repr(order.sort) {
            Some(OrderSort::Copy) => {
                let (target, source) =
                    (rows(order.target, order.z)?, rows(order.source, order.source_pitch)?);
                let copy = Memcpy { target, source, extent, direction: Direction::WITHIN_DEVICE };
                // SAFETY: each side lies in an allocation.
                self.submit(|queue| unsafe { copy.enqueue(queue) })
            }
            Some(OrderSort::Fill) => {
                let fill = Memset::new(rows(order.target, order.z)?, extent, &[order.source as u8]);
                // SAFETY: as above.
                self.submit(|queue| unsafe { fill.enqueue(queue) })
            }
            _ => Ok(()),
        }
    }

    /// Has `submit` queue a grid, waits for it, and adds its orders to a stack.
    fn collect_orders(
        &self,
        memory: &mut Memory,
        module: &Module,
        shape: Shape,
        depth: u32,
        pending: &mut Vec<Pending>,
        submit: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (context, kernels) = (self.context(), module.program().kernels().iter());
        let variable = module
            .variable(offramp_rpc::ORDERS_VARIABLE)
            .filter(|it| it.bytes == size_of::<Orders>());
        let variable = variable
            .ok_or_else(|| {
                Cause::InvalidPtx.because("the program redefines the device runtime's list")
            })?
            .address;
        let most = kernels.map(|kernel| kernel.parameter_bytes as usize).max().unwrap_or(0);
        let stride = size_of::<Order>() + most.next_multiple_of(size_of::<Order>());
        let room = context.device_runtime.pending_limit.load(Relaxed);
        let sides = shape.grid.into_iter().chain(shape.block);
        let threads = sides.fold(1, |count, side| MAX_ERROR_BYTES.min(count * u64::from(side)));
        let (list, _) = grow(context, &mut memory.list, room.saturating_mul(stride))?;
        let (errors, are_new) = grow(context, &mut memory.errors, threads as usize)?;
        let must_clear = !std::mem::take(&mut memory.are_errors_clear) || are_new;
        let mut orders = Orders {
            list: list.address,
            stride: stride as u64,
            room: room as u64,
            errors: errors.address,
            threads,
            may_nest: (depth < MAX_DEPTH).into(),
            device: context.device_runtime.number.load(Relaxed) as u64,
            ..Orders::default()
        };
        let copy = |to, from, bytes, way| {
            // SAFETY: each side has the room, and the host's outlives the wait.
            self.submit_and_wait(|queue| unsafe {
                Memcpy::bytes(to, from, bytes, way).enqueue(queue)
            })
        };
        if must_clear {
            // SAFETY: it is the whole allocation.
            self.submit(|queue| unsafe {
                Memset::bytes(errors.address, errors.bytes, &[0]).enqueue(queue)
            })?;
        }
        copy(variable, address_of(&mut orders), size_of::<Orders>(), Direction::TO_DEVICE)?;
        submit()?;
        copy(address_of(&mut orders), variable, size_of::<Orders>(), Direction::FROM_DEVICE)?;
        memory.are_errors_clear = orders.has_errors == 0;

        let mut given = vec![0u8; room.min(orders.count as usize) * stride];
        if !given.is_empty() {
            copy(address_of(&mut given[..]), list.address, given.len(), Direction::FROM_DEVICE)?;
        }
        let (tails, others): (Vec<_>, _) = (given.chunks(stride).rev())
            .map(|bytes| {
                let (order, arguments) = bytes.split_at(size_of::<Order>());
                let order: Order = bytemuck::pod_read_unaligned(order);
                Pending {
                    order,
                    arguments: arguments.into(),
                    depth: depth + u32::from(order.stream != TAIL_STREAM),
                }
            })
            .partition(|it| it.order.stream == TAIL_STREAM);
        pending.extend(tails.into_iter().chain(others));
        Ok(())
    }
}

/// The kernel and the shape of a launch, which have been checked.
fn child_of(module: &Arc<Module>, launcher: &Launcher, order: &Order) -> Result<(Kernel, Shape)> {
    let index = module.program().kernel_at(order.target);
    let index = index.ok_or_else(|| {
        Cause::UnknownKernel.because("a kernel launched something that is no kernel of its module")
    })?;
    let child = module.kernel(index);
    let allowed = launcher.shared_bytes.lock().get(&index).copied();
    allowed.map(|bytes| child.allow_dynamic_shared_bytes(bytes)).transpose()?;
    let axes = [order.x, order.y, order.z];
    let (grid, block) = (axes.map(|it| it as u32), axes.map(|it| (it >> 32) as u32));
    let shape = Shape { grid, block, shared_bytes: order.source as usize };
    child.check_shape(shape, Residency::Any).map(|()| (child, shape))
}
