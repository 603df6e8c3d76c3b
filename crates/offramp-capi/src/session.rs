//! The open device and all that lives on it, from the first call that needs it until a reset.

use std::cell::Cell;
use std::sync::Arc;

use offramp::internal::{Context, Event, Executable, Stream, StreamKind, open_from_env};
use parking_lot::{Mutex, RwLock};

use crate::calls::{Graphs, Pools};
use crate::errors::{self, Result};
use crate::handles::Handles;
use crate::registry::Loaded;
use crate::types::*;
use crate::{process, registry};

static SESSION: RwLock<Option<Arc<Session>>> = RwLock::new(None);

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
    pub flags: std::ffi::c_uint,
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

/// The session, which this opens if need be.
#[inline]
pub fn get() -> Result<Arc<Session>> {
    if_open()?.map_or_else(open, Ok)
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
        flags: cudaDeviceScheduleAuto,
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
    Ok(slot.insert(Arc::new(session)).clone())
}

/// Waits for the device, and closes it with all its memory, handles and modules.
pub fn reset() -> Result {
    if let Some(session) = if_open()? {
        // A fault that the program never asked about is reported before it is forgotten.
        errors::conclude(|| Ok(session.context.synchronize()?));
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
