//! The open device and all that lives on it, from the first call that needs it until a reset.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use offramp::internal::{Context, Event, Executable, Stream, StreamKind, open_from_env};
use parking_lot::{Mutex, RwLock};

use crate::calls::{Graphs, Pools};
use crate::errors::{self, Result};
use crate::handles::Handles;
use crate::registry::Loaded;
use crate::types::*;
use crate::{contexts, process, registry};

static SESSION: RwLock<Option<Arc<Session>>> = RwLock::new(None);
static HAS_OPENED: AtomicBool = AtomicBool::new(false);

pub struct Session {
    pub context: Arc<Context>,
    pub streams: Handles<Stream>,
    pub events: Handles<Event>,
    pub pools: Pools,
    pub graphs: Graphs,
    pub executables: Handles<Executable>,
    pub loaded: Loaded,
    pub hints: Mutex<Hints>,
    legacy: Arc<Stream>,
}

/// Settings that programs read back, and that change nothing on a CPU.
pub struct Hints {
    pub cache: cudaFuncCache,
    pub banks: cudaSharedMemConfig,
    pub printf_bytes: usize,
}

/// The handle of a thread's default stream, which retires with the thread.
struct OwnStream(Cell<cudaStream_t>);

thread_local! {
    static OWN_STREAM: OwnStream = const { OwnStream(Cell::new(0)) };
}

impl Drop for OwnStream {
    fn drop(&mut self) {
        if let Ok(Some(session)) = if_open() {
            // It is gone already if the device was reset.
            let _ = session.streams.remove(self.0.get());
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
    let session = if_open()?.map_or_else(open, Ok)?;
    if device == 0 { Ok(session) } else { Err(cudaErrorInvalidDevice.into()) }
}

/// How many devices there are.
pub fn count() -> Result<c_int> {
    numbered(0).map(|_| 1)
}

/// Whether either interface has ever found a device.
#[inline]
pub fn has_opened() -> bool {
    HAS_OPENED.load(Relaxed)
}

/// The session, if there is one.
#[inline]
pub fn if_open() -> Result<Option<Arc<Session>>> {
    process::admit()?;
    Ok(SESSION.read().clone())
}

/// The stream that `handle` names, given what null means to the caller.
pub fn stream(handle: cudaStream_t, null: cudaStream_t) -> Result<Arc<Stream>> {
    get()?.stream(handle, null)
}

#[cold]
fn open() -> Result<Arc<Session>> {
    let mut slot = SESSION.write();
    if let Some(session) = &*slot {
        return Ok(session.clone());
    }
    process::watch();
    let context = open_from_env(process::compiler())?;
    context.on_exit(process::exit_for_kernel);
    let hints = Hints {
        cache: cudaFuncCachePreferNone,
        banks: cudaSharedMemBankSizeFourByte,
        printf_bytes: 1 << 20,
    };
    let session = Session {
        streams: Handles::new(cudaErrorInvalidResourceHandle),
        events: Handles::new(cudaErrorInvalidResourceHandle),
        pools: Pools::new(&context),
        graphs: Graphs::default(),
        executables: Handles::new(cudaErrorInvalidValue),
        loaded: Loaded::default(),
        hints: Mutex::new(hints),
        legacy: Arc::new(Stream::legacy(&context)),
        context,
    };
    HAS_OPENED.store(true, Relaxed);
    Ok(slot.insert(Arc::new(session)).clone())
}

/// Waits for a device, and closes it with all its memory, handles and modules.
pub fn close(device: c_int) -> Result {
    if let Some(session) = if_open()?.filter(|_| device == 0) {
        // A fault that the program never asked about is reported before it is forgotten.
        errors::run(|| Ok(session.context.synchronize()?));
        SESSION.write().take();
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
            cudaStreamPerThread => OWN_STREAM
                .try_with(|own| self.own_stream(own))
                .unwrap_or_else(|_| Ok(self.legacy.clone())),
            handle => self.streams.get(handle),
        }
    }

    fn own_stream(&self, own: &OwnStream) -> Result<Arc<Stream>> {
        self.streams.get(own.0.get()).or_else(|_| {
            own.0.set(self.streams.insert(Stream::new(&self.context, StreamKind::Blocking)?));
            self.streams.get(own.0.get())
        })
    }
}
