//! Runs a C program's `main` as a kernel.
//!
//! The constructors, `main` and the exit are three launches, since a barrier across the grid would
//! hang as soon as there were more blocks than can be resident. A lone thread needs only one, and so
//! the functions that all three can reach are compiled once.

use std::ffi::CStr;
use std::sync::Arc;

use offramp_abi::compile::Unit;
use offramp_backend::{Address, FaultKind};
use offramp_ptx::{THREAD_STATE_BYTES, add_unwinding};

use super::{Call, Context, Direction, Memcpy, Memset, Module, Residency, Stream};
use crate::error::Cause;
use crate::{Result, Shape};

/// The part of the device's free memory that becomes the heap.
const HEAP_DIVISOR: u64 = 2;
/// All threads together get this much stack, if that is more than they would have had.
const STACK_BYTES: usize = 1 << 20;
/// A GPU reserves the stack for every thread that can be resident, and may use this part of its free
/// memory for that.
const RESERVED_STACK_DIVISOR: u64 = 4;

/// The kernel that takes all three steps.
const ALONE: &str = "_start_alone";

/// How a program is started.
pub struct Invocation<'a> {
    /// Its `argv`.
    pub arguments: &'a [&'a CStr],
    /// Its `envp`.
    pub environment: &'a [&'a CStr],
    /// Every thread calls `main`.
    pub shape: Shape,
}

impl Invocation<'_> {
    /// Runs a program, and returns its exit status. That stops the device.
    pub fn run(&self, context: &Arc<Context>, units: Vec<Unit>) -> Result<i32> {
        let error = match self.launch_all(context, units).and_then(|()| context.synchronize()) {
            Ok(()) => Cause::System.because("the program's last thread ended without a status"),
            Err(error) => error,
        };
        match Cause::of(&error) {
            Cause::Fault(FaultKind::Exit(status)) => Ok(status),
            _ => Err(error),
        }
    }

    fn launch_all(&self, context: &Arc<Context>, mut units: Vec<Unit>) -> Result<()> {
        let threads = self.shape.grid[0] as usize * self.shape.block[0] as usize;
        raise_stack_limit(context, STACK_BYTES / threads.max(1))?;
        context.set_heap_bytes((context.memory_use()?.free / HEAP_DIVISOR) as usize)?;
        add_unwinding(&mut units).map_err(|error| Cause::InvalidPtx.because(error))?;
        let (module, stream) = (Module::load(context, &units)?, Stream::legacy(context));

        let state_bytes = threads * THREAD_STATE_BYTES;
        let states = context.allocate_for_good(state_bytes)?;
        // SAFETY: the memory is new, and stays until the device is closed.
        unsafe { stream.memset(&Memset::bytes(states, state_bytes, &[0]), Call::Plain) }?;
        let (argv, envp) = (strings(&stream, self.arguments)?, strings(&stream, self.environment)?);
        let constructors = list(&stream, by_priority(&module, "__init_array_object_"))?;
        let destructors = list(&stream, by_priority(&module, "__fini_array_object_").rev())?;

        let (one, argc) = (Shape::new(1, 1), self.arguments.len() as u64);
        let setting = [envp, states, constructors, destructors, threads as u64, argc, argv];
        if threads == 1 && module.program().kernels().iter().any(|kernel| kernel.name == ALONE) {
            return launch(&stream, &module, ALONE, one, &setting);
        }
        launch(&stream, &module, "__offramp_begin", one, &setting)?;
        launch(&stream, &module, "_start", self.shape, &[argc, argv, envp])?;
        launch(&stream, &module, "__offramp_end", one, &[])
    }
}

/// Gives each thread as much of `wanted` as the device can.
fn raise_stack_limit(context: &Context, wanted: usize) -> Result<()> {
    let (before, device) = (context.stack_limit(), context.properties());
    if context.driver().is_none() {
        return context.set_stack_limit(wanted.max(before));
    }
    let resident = device.multiprocessors * device.max_threads_per_multiprocessor;
    let room = context.memory_use()?.free / RESERVED_STACK_DIVISOR / u64::from(resident.max(1));
    // Each driver also has a largest stack, which it does not tell.
    let sizes = (0..=wanted.min(room as usize).max(1).ilog2()).rev().map(|power| 1 << power);
    sizes.take_while(|&bytes| bytes > before).any(|bytes| context.set_stack_limit(bytes).is_ok());
    context.check()
}

/// PTX has no section for constructors. LLVM gives each a variable whose name ends in its priority.
fn by_priority(module: &Module, prefix: &str) -> impl DoubleEndedIterator<Item = Address> {
    let names = module.program().variables().iter().map(|variable| &variable.name);
    let mut found: Vec<(u32, Address)> = (names.filter(|name| name.starts_with(prefix)))
        .filter_map(|name| {
            Some((name.rsplit('_').next()?.parse().ok()?, module.variable(name)?.address))
        })
        .collect();
    found.sort_by_key(|&(priority, _)| priority);
    found.into_iter().map(|(_, address)| address)
}

fn strings(stream: &Stream, strings: &[&CStr]) -> Result<Address> {
    let texts: Vec<_> = strings.iter().map(|string| string.to_bytes_with_nul()).collect();
    let start = upload(stream, &texts.concat())?;
    let next = |address: &mut Address, text: &&[u8]| {
        Some(std::mem::replace(address, *address + text.len() as u64))
    };
    list(stream, texts.iter().scan(start, next))
}

/// An array that ends in null.
fn list(stream: &Stream, addresses: impl Iterator<Item = Address>) -> Result<Address> {
    upload(stream, bytemuck::cast_slice(&Vec::from_iter(addresses.chain([0]))))
}

fn upload(stream: &Stream, bytes: &[u8]) -> Result<Address> {
    let address = stream.context().allocate_for_good(bytes.len())?;
    let source = bytes.as_ptr().expose_provenance() as Address;
    // SAFETY: a plain copy is done with the source when it returns, and the target is new.
    unsafe {
        stream
            .memcpy(&Memcpy::bytes(address, source, bytes.len(), Direction::TO_DEVICE), Call::Plain)
    }?;
    Ok(address)
}

fn launch(
    stream: &Stream,
    module: &Arc<Module>,
    name: &str,
    shape: Shape,
    arguments: &[u64],
) -> Result<()> {
    let damaged =
        || Cause::InvalidPtx.because(format!("the program has no fitting kernel `{name}`"));
    let index = module.program().kernels().iter().position(|kernel| kernel.name == name);
    let kernel = module.kernel(index.ok_or_else(damaged)?);
    let packed = kernel.pack(|index, parameter| {
        let bytes = arguments.get(index).map(bytemuck::bytes_of);
        bytes.and_then(|bytes| bytes.get(..parameter.size as usize)).ok_or_else(damaged)
    })?;
    // SAFETY: running the program is what the user asked for.
    unsafe { stream.launch(&kernel, shape, &packed, Residency::Any) }
}
