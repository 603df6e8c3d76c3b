//! Each open device and all that lives on it, from the first call that needs it until a reset.

use std::cell::RefCell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use offramp::internal::{
    Address, Context, DeviceChoice, Event, Executable, Stream, StreamKind, devices_from_env,
    profile,
};
use parking_lot::{Mutex, RwLock};

use crate::calls::{Graphs, Pools};
use crate::errors::{self, Result};
use crate::handles::Handles;
use crate::registry::Loaded;
use crate::types::*;
use crate::{contexts, process, registry};

/// The program's devices, by number. It is empty until they have been found.
static DEVICES: RwLock<Vec<(DeviceChoice, Option<Arc<Session>>)>> = RwLock::new(Vec::new());
// A stream or an event can be used whichever device is current.
static STREAMS: LazyLock<Handles<Stream>> =
    LazyLock::new(|| Handles::new(cudaErrorInvalidResourceHandle));
static EVENTS: LazyLock<Handles<Event>> =
    LazyLock::new(|| Handles::new(cudaErrorInvalidResourceHandle));
static HAS_OPENED: AtomicBool = AtomicBool::new(false);

pub struct Session {
    pub context: Arc<Context>,
    pub streams: &'static Handles<Stream>,
    pub events: &'static Handles<Event>,
    pub pools: Pools,
    pub graphs: Graphs,
    pub executables: Handles<Executable>,
    pub loaded: Loaded,
    pub hints: Mutex<Hints>,
    number: usize,
    legacy: Arc<Stream>,
}

/// Settings that programs read back, and that change nothing on a CPU.
pub struct Hints {
    pub cache: cudaFuncCache,
    pub banks: cudaSharedMemConfig,
    pub printf_bytes: usize,
}

/// The handles of a thread's default streams, by device. They retire with the thread.
struct OwnStreams(RefCell<Vec<cudaStream_t>>);

thread_local! {
    static OWN_STREAMS: OwnStreams = const { OwnStreams(RefCell::new(Vec::new())) };
}

impl Drop for OwnStreams {
    fn drop(&mut self) {
        for &stream in self.0.get_mut().iter().filter(|_| process::admit().is_ok()) {
            // It is gone already if its device was reset.
            let _ = STREAMS.remove(stream);
        }
    }
}

/// The session of the thread's context. A thread that has none takes a primary one.
#[inline]
pub fn get() -> Result<Arc<Session>> {
    current().inspect(|_| contexts::ensure_current())
}

/// As [`get`], but leaves a thread with no context as it is.
#[inline]
pub fn current() -> Result<Arc<Session>> {
    numbered(contexts::device())
}

/// The session of the device with this number, which this opens if need be.
#[inline]
pub fn numbered(device: c_int) -> Result<Arc<Session>> {
    if_open(device)?.map_or_else(|| open(device), Ok)
}

/// How many devices there are.
pub fn count() -> Result<c_int> {
    numbered(0).map(|_| DEVICES.read().len() as c_int)
}

/// The number of the device that allocated the byte at `address`, or else of the current one.
pub fn owner_of(address: Address) -> Result<c_int> {
    let owner = all_open()?.into_iter().find(|session| session.context.owns(address));
    Ok(owner.map_or_else(contexts::device, |session| session.number as c_int))
}

/// Whether either interface has ever found a device.
#[inline]
pub fn has_opened() -> bool {
    HAS_OPENED.load(Relaxed)
}

/// The sessions that there are.
pub fn all_open() -> Result<Vec<Arc<Session>>> {
    process::admit()?;
    Ok(DEVICES.read().iter().filter_map(|(_, session)| session.clone()).collect())
}

#[inline]
fn if_open(device: c_int) -> Result<Option<Arc<Session>>> {
    process::admit()?;
    Ok(DEVICES.read().get(device as usize).and_then(|(_, session)| session.clone()))
}

/// The stream that `handle` names, given what null means to the caller.
pub fn stream(handle: cudaStream_t, null: cudaStream_t) -> Result<Arc<Stream>> {
    get()?.stream(handle, null)
}

#[cold]
fn open(device: c_int) -> Result<Arc<Session>> {
    let (mut devices, number) = (DEVICES.write(), device as usize);
    process::watch();
    if devices.is_empty() {
        devices.extend(devices_from_env()?.into_iter().map(|choice| (choice, None)));
    }
    let context = match devices.get(number).ok_or(cudaErrorInvalidDevice)? {
        (_, Some(session)) => return Ok(session.clone()),
        (choice, None) => choice.open(process::compiler())?,
    };
    let others = devices.iter().filter_map(|(_, session)| session.as_ref());
    others.for_each(|other| context.share_addresses(&other.context));
    profile::process::watch(&context, number)?;
    context.on_exit(process::exit_for_kernel);
    let hints = Hints {
        cache: cudaFuncCachePreferNone,
        banks: cudaSharedMemBankSizeFourByte,
        printf_bytes: 1 << 20,
    };
    let session = Session {
        streams: &STREAMS,
        events: &EVENTS,
        pools: Pools::new(&context),
        graphs: Graphs::default(),
        executables: Handles::new(cudaErrorInvalidValue),
        loaded: Loaded::default(),
        hints: Mutex::new(hints),
        number,
        legacy: Arc::new(Stream::legacy(&context)),
        context,
    };
    HAS_OPENED.store(true, Relaxed);
    Ok(devices[number].1.insert(Arc::new(session)).clone())
}

/// Waits for a device, and closes it with all its memory, handles and modules.
pub fn close(device: c_int) -> Result {
    if let Some(session) = if_open(device)? {
        // A fault that the program never asked about is reported before it is forgotten.
        errors::run(|| Ok(session.context.synchronize()?));
        DEVICES.write()[session.number].1 = None;
        crate::calls::sparse::forget(&session.context);
        crate::calls::task::forget(&session.context);
        STREAMS.remove_all(|stream| Arc::ptr_eq(stream.context(), &session.context));
        EVENTS.remove_all(|event| Arc::ptr_eq(event.context(), &session.context));
    }
    errors::forget();
    registry::place_all_managed()
}

impl Session {
    /// The stream that `handle` names, given what null means to the caller.
    #[inline]
    pub fn stream(&self, handle: cudaStream_t, null: cudaStream_t) -> Result<Arc<Stream>> {
        match if handle == 0 { null } else { handle } {
            cudaStreamLegacy => Ok(self.legacy.clone()),
            // An ending thread has lost its stream. The legacy one follows all that it was given.
            cudaStreamPerThread => OWN_STREAMS
                .try_with(|own| self.own_stream(own))
                .unwrap_or_else(|_| Ok(self.legacy.clone())),
            handle => self.streams.get(handle),
        }
    }

    fn own_stream(&self, own: &OwnStreams) -> Result<Arc<Stream>> {
        let mut handles = own.0.borrow_mut();
        let count = handles.len().max(self.number + 1);
        handles.resize(count, 0);
        STREAMS.get(handles[self.number]).or_else(|_| {
            handles[self.number] =
                STREAMS.insert(Stream::new(&self.context, StreamKind::Blocking)?);
            STREAMS.get(handles[self.number])
        })
    }
}
