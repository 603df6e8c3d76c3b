//! Each open device and all that lives on it, from the first call that needs it until a reset.

use std::cell::RefCell;
use std::ffi::{CString, c_int};
use std::panic::catch_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};
use std::sync::{Arc, Once, OnceLock};

use offramp_runtime::{
    Address, Cause, Context, Error, Event, Executable, Kernel, Module, Policy, Region, Result,
    Stream, StreamKind,
};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use crate::discovery::{DeviceChoice, devices_from_env};
use crate::graphs::Graphs;
use crate::handles::Handles;
use crate::objects::{self, EVENTS, EXECUTABLES, GRAPHS, STREAMS};
use crate::{binaries, checker, compiler, errors, exit, fork, profiler};

/// `cudaStreamLegacy`.
pub const LEGACY_STREAM: usize = 1;
/// `cudaStreamPerThread`.
pub const PER_THREAD_STREAM: usize = 2;

type Devices = Vec<(DeviceChoice, Option<Arc<Device>>)>;

/// The program's devices, by number. It is empty until they have been found.
static DEVICES: RwLock<Devices> = RwLock::new(Vec::new());
/// The first device, if it was opened only to hold `__managed__` variables. It has no thread and no
/// work until a call takes it from here, so the child of a `fork` can take it as well. Locked after
/// [`DEVICES`].
static RESERVED: Mutex<Option<(DeviceChoice, Arc<Device>)>> = Mutex::new(None);
static HAS_OPENED: AtomicBool = AtomicBool::new(false);
/// Whether any call has returned a fault. Until then, asking for one takes no lock.
static HAS_FAULTED: AtomicBool = AtomicBool::new(false);

/// An open device, and the way to the program's objects.
#[expect(missing_docs, reason = "the tables are those of all devices")]
pub struct Device {
    pub context: Arc<Context>,
    pub streams: &'static Handles<Stream>,
    pub events: &'static Handles<Event>,
    pub graphs: &'static Graphs,
    pub executables: &'static Handles<Executable>,
    pub default_pool: usize,
    /// What `cudaMallocAsync` draws from.
    pub current_pool: AtomicUsize,
    pub number: c_int,
    /// By binary. A lasting failure is kept too, so that a loop of launches does not parse each time.
    pub(crate) modules: Mutex<FxHashMap<usize, Result<Arc<Module>>>>,
    /// By host address.
    pub(crate) kernels: RwLock<FxHashMap<Address, Arc<RegisteredKernel>>>,
    /// Its fault, once some call has returned it. As on a card, asking for the last error straight
    /// after a launch does not find out how the kernel will end.
    known_fault: OnceLock<Error>,
    legacy: Arc<Stream>,
    staging: OnceLock<Stream>,
}

/// A kernel that the program has registered or loaded.
pub struct RegisteredKernel {
    /// The kernel.
    pub inner: Kernel,
    /// A hint that programs read back.
    pub carveout: AtomicI32,
    /// The handle of its binary.
    pub binary: usize,
    /// In the PTX.
    pub name: CString,
}

/// The handles of a thread's default streams, by device. They retire with the thread.
struct OwnStreams(RefCell<Vec<usize>>);

thread_local! {
    static OWN_STREAMS: OwnStreams = const { OwnStreams(RefCell::new(Vec::new())) };
}

impl Drop for OwnStreams {
    fn drop(&mut self) {
        for &stream in self.0.get_mut().iter().filter(|_| fork::admit().is_ok()) {
            // It is gone already if its device was reset.
            let _ = STREAMS.remove(stream);
        }
    }
}

/// The device with this number, which this opens if need be.
#[inline]
pub fn numbered(ordinal: c_int) -> Result<Arc<Device>> {
    if_open(ordinal)?.map_or_else(|| open(ordinal), Ok)
}

/// How many devices there are.
pub fn count() -> Result<c_int> {
    numbered(0).map(|_| DEVICES.read().len() as c_int)
}

/// What an open device was chosen as. Its number there is from before any device was hidden.
pub fn choice(ordinal: c_int) -> DeviceChoice {
    DEVICES.read()[ordinal as usize].0
}

/// The region that has the byte at `address`, with its device. This opens none.
pub fn region_at(address: Address) -> Option<(DeviceChoice, Arc<Device>, Region)> {
    DEVICES.read().iter().find_map(|(choice, open)| {
        let open = open.as_ref().filter(|open| open.context.owns(address))?;
        Some((*choice, open.clone(), open.context.region_at(address)?))
    })
}

/// A device that has not been reset.
pub fn of(context: &Arc<Context>) -> Result<Arc<Device>> {
    let devices = DEVICES.read();
    let mut open_devices = devices.iter().filter_map(|(_, open)| open.as_ref());
    let open = open_devices.find(|open| Arc::ptr_eq(&open.context, context));
    open.cloned().ok_or_else(|| Cause::InvalidHandle.because("the device has been reset"))
}

/// The fault of an open device, if some call has returned it.
pub(crate) fn known_fault(number: c_int) -> Option<Error> {
    HAS_FAULTED.load(Relaxed).then(|| if_open(number).ok()??.known_fault.get().cloned())?
}

/// Whether either interface has ever found a device.
#[inline]
pub fn has_opened() -> bool {
    HAS_OPENED.load(Relaxed)
}

/// Those that are open.
pub fn all_open() -> Result<Vec<Arc<Device>>> {
    fork::admit()?;
    let devices = DEVICES.read();
    let reserved = RESERVED.lock().as_ref().map(|(_, open)| open.clone());
    let in_use = devices.iter().filter_map(|(_, open)| open.clone());
    Ok(reserved.into_iter().chain(in_use).collect())
}

#[inline]
fn if_open(ordinal: c_int) -> Result<Option<Arc<Device>>> {
    fork::admit()?;
    Ok(DEVICES.read().get(ordinal as usize).and_then(|(_, open)| open.clone()))
}

/// The first device, for placing `__managed__` variables. This is no use of the device.
pub(crate) fn for_managed_variables() -> Result<Arc<Device>> {
    fork::admit()?;
    let (devices, mut reserved) = (DEVICES.read(), RESERVED.lock());
    let choice = match (devices.first(), &*reserved) {
        (Some((_, Some(open))), _) | (_, Some((_, open))) => return Ok(open.clone()),
        (Some(&(choice, None)), None) => choice,
        (None, None) => devices_from_env()?[0],
    };
    let open = Device::new(choice, 0, &devices)?;
    Ok(reserved.insert((choice, open)).1.clone())
}

#[cold]
fn open(ordinal: c_int) -> Result<Arc<Device>> {
    let (mut devices, mut reserved, number) = (DEVICES.write(), RESERVED.lock(), ordinal as usize);
    static WATCHING: Once = Once::new();
    WATCHING.call_once(fork::watch);
    if devices.is_empty() {
        let mut found = devices_from_env()?;
        // The program may have changed its environment since. Any CPU device serves as any other.
        let serves = |first: DeviceChoice| first == found[0] || first.is_cpu() && found[0].is_cpu();
        if let Some(&(first, _)) = reserved.as_ref().filter(|(first, _)| !serves(*first)) {
            found = vec![first];
        }
        devices.extend(found.into_iter().map(|choice| (choice, None)));
    }
    let missing = || Cause::InvalidDevice.because(format!("there is no device {ordinal}"));
    let open = match devices.get(number).ok_or_else(missing)? {
        (_, Some(open)) => return Ok(open.clone()),
        _ if let Some((_, open)) = reserved.take_if(|_| number == 0) => open,
        &(choice, None) => Device::new(choice, ordinal, &devices)?,
    };
    // A driver shuts down in an exit handler of its own, so this one is registered after that has
    // started, and runs first.
    static DRAINING: Once = Once::new();
    // SAFETY: the library is never unloaded, so the handler stays valid.
    DRAINING.call_once(|| _ = unsafe { libc::atexit(begin_exit) });
    reserved.iter().for_each(|(_, first)| open.context.share_addresses(&first.context));
    profiler::watch(&open.context, number)?;
    HAS_OPENED.store(true, Relaxed);
    Ok(devices[number].1.insert(open).clone())
}

/// Waits for a device, and closes it with all its memory, handles and modules.
pub(crate) fn close(number: c_int) -> Result<()> {
    if let Some(open) = if_open(number)? {
        // A fault that the program never asked about is reported before it is forgotten.
        let _ = open.context.synchronize().inspect_err(|error| open.note_returned(error));
        DEVICES.write()[number as usize].1 = None;
        objects::forget(&open.context);
    }
    errors::forget();
    let reserved = RESERVED.lock().take_if(|_| number == 0);
    reserved.inspect(|(_, first)| objects::forget(&first.context));
    Ok(())
}

extern "C" fn begin_exit() {
    exit::note_exit();
    let _ = catch_unwind(|| {
        drain(|_| true);
        profiler::prepare_for_exit();
    });
}

/// Lets queued kernels print, and reports a fault that the program never asked about.
fn drain(is_chosen: fn(&Context) -> bool) {
    for open in all_open().unwrap_or_default().iter().filter(|open| is_chosen(&open.context)) {
        let _ = exit::drain(&open.context).inspect_err(|error| open.note_returned(error));
    }
}

/// Waits for the devices and writes the last reports, once the program's destructors have run.
pub fn finish() {
    exit::note_exit();
    // A driver has probably shut down by now.
    drain(|context| !context.is_drained());
    all_open().iter().flatten().for_each(|open| checker::warn_of_leaks(&open.context));
    profiler::report_exit();
}

impl Device {
    /// Opens a device, as a peer of those `devices` that are open.
    fn new(choice: DeviceChoice, number: c_int, devices: &Devices) -> Result<Arc<Self>> {
        let context = choice.open_for(compiler::beside_this_library(), binaries::built_for())?;
        let others = devices.iter().filter_map(|(_, open)| open.as_ref());
        others.for_each(|other| context.share_addresses(&other.context));
        context.on_exit(exit::for_kernel);
        context.device_runtime.number.store(number, std::sync::atomic::Ordering::Relaxed);
        let default_pool = objects::create_pool(&context, Policy::default());
        Ok(Arc::new(Self {
            streams: &STREAMS,
            events: &EVENTS,
            default_pool,
            current_pool: default_pool.into(),
            graphs: &GRAPHS,
            executables: &EXECUTABLES,
            modules: Mutex::default(),
            kernels: RwLock::default(),
            number,
            known_fault: OnceLock::new(),
            legacy: Arc::new(Stream::legacy(&context)),
            staging: OnceLock::new(),
            context,
        }))
    }

    /// Notes that a call on this device ends in `error`, and tells the user what a number cannot.
    pub(crate) fn note_returned(&self, error: &Error) {
        errors::explain(error);
        if matches!(Cause::of(error), Cause::Fault(_))
            && self.known_fault.set(error.clone()).is_ok()
        {
            HAS_FAULTED.store(true, Relaxed);
            profiler::report_fault();
        }
    }

    /// A stream for copies on MPI's behalf, which must not wait for the program's streams.
    pub fn staging_stream(&self) -> Result<&Stream> {
        if let Some(stream) = self.staging.get() {
            return Ok(stream);
        }
        let stream = Stream::new(&self.context, StreamKind::NonBlocking)?;
        Ok(self.staging.get_or_init(|| stream))
    }

    /// The stream that `handle` names, given what null means to the caller.
    #[inline]
    pub fn stream(&self, handle: usize, null: usize) -> Result<Arc<Stream>> {
        match if handle == 0 { null } else { handle } {
            LEGACY_STREAM => Ok(self.legacy.clone()),
            // An ending thread has lost its stream. The legacy one follows all that it was given.
            PER_THREAD_STREAM => OWN_STREAMS
                .try_with(|own| self.own_stream(own))
                .unwrap_or_else(|_| Ok(self.legacy.clone())),
            handle => self.streams.get(handle),
        }
    }

    fn own_stream(&self, own: &OwnStreams) -> Result<Arc<Stream>> {
        let mut handles = own.0.borrow_mut();
        let number = self.number as usize;
        let count = handles.len().max(number + 1);
        handles.resize(count, 0);
        STREAMS.get(handles[number]).or_else(|_| {
            handles[number] = STREAMS.insert(Stream::new(&self.context, StreamKind::Blocking)?);
            STREAMS.get(handles[number])
        })
    }
}
