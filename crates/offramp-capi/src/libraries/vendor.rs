//! On an NVIDIA GPU, calls go to NVIDIA's library.
//!
//! Its handles and descriptors are passed as they are. A stream is the runtime's, so each handle's
//! is kept here, and the library is told the driver's before each call that gives it work.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

use offramp_os::library::Library as SharedLibrary;
use offramp_process::discovery::DeviceChoice;
use offramp_process::{contexts, devices};
use parking_lot::Mutex;

use super::entry::{Body, Call, Error, Library, Result, Route};
use crate::types::{cudaStream_t, cudaStreamLegacy};

/// Names the one folder to look in.
const FOLDER_VARIABLE: &str = "OFFRAMP_NVIDIA_LIBRARIES";
const USUAL_FOLDERS: [&str; 4] =
    ["/usr/local/cuda/lib64", "/opt/cuda/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64"];

pub struct Vendor {
    /// Its file, without a version, and the versions that will do.
    files: (&'static str, &'static [u32]),
    /// The function that sets a handle's stream.
    set_stream: &'static str,
    opened: OnceLock<Option<SharedLibrary>>,
    /// For each handle, the program's stream, and the driver's that it was last told.
    streams: Mutex<BTreeMap<usize, (cudaStream_t, Option<usize>)>>,
}

impl Vendor {
    pub const fn new(
        file: &'static str,
        versions: &'static [u32],
        set_stream: &'static str,
    ) -> Self {
        Self {
            files: (file, versions),
            set_stream,
            opened: OnceLock::new(),
            streams: Mutex::new(BTreeMap::new()),
        }
    }

    fn open(&self) -> Option<SharedLibrary> {
        let named =
            std::env::var_os(FOLDER_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let searched = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let searched = std::env::split_paths(&searched)
            .filter(|it| it.is_absolute())
            .chain(USUAL_FOLDERS.map(PathBuf::from));
        // Under `offramp exec` these names also lead to offramp.
        let searched = searched.filter(|folder| !folder.join("libofframp.so").exists());
        let (file, versions) = self.files;
        let folders: Vec<_> = named.map_or_else(|| searched.collect(), |only| vec![only]);
        let paths = folders.iter().flat_map(|it| {
            versions.iter().map(move |version| it.join(format!("{file}.{version}")))
        });
        // SAFETY: it is what the program was written to load.
        unsafe { SharedLibrary::open(&Vec::from_iter(paths), libc::RTLD_DEEPBIND, &[]) }.ok()
    }
}

impl Library {
    /// Whether calls go to NVIDIA's library. On AMD's GPUs they can go nowhere.
    #[inline]
    pub fn forwards(&self) -> Result<bool> {
        match devices::count().map(|_| devices::choice(0))? {
            DeviceChoice::Cpu(_) => Ok(false),
            DeviceChoice::Nvidia(_) => Ok(true),
            DeviceChoice::Amd(_) => Err(Error::Unsupported(format!(
                "offramp has no {} for AMD's GPUs; set OFFRAMP_DEVICE=cpu",
                self.name
            ))),
        }
    }

    /// # Safety
    /// `F` is the type of a pointer to the function.
    pub unsafe fn function<F: Copy>(&self, symbol: &str) -> Result<F> {
        let (name, (file, versions)) = (self.name, self.vendor.files);
        let library = self.vendor.opened.get_or_init(|| self.vendor.open()).ok_or_else(|| {
            Error::Unsupported(format!(
                "on an NVIDIA GPU this needs NVIDIA's {name}, and {file}.{} was not found; \
                 name its folder in {FOLDER_VARIABLE}, or set OFFRAMP_DEVICE=cpu",
                versions[0]
            ))
        })?;
        // SAFETY: the contract is the same.
        unsafe { library.function(symbol) }
            .ok_or_else(|| Error::Unsupported(format!("this release of NVIDIA's {name} lacks it")))
    }

    pub(super) fn forward(&self, call: Call, route: Route, body: Body<'_>) -> Result {
        // SAFETY: any function is an address.
        let function = unsafe { self.function::<*const c_void>(call.symbol) }?;
        let Route::queued(handle) = route else {
            let mut result = Ok(());
            contexts::current_device()?
                .context
                .visit_driver(&mut || result = body(Some(function)))?;
            return result;
        };
        // SAFETY: each library's takes a handle and a stream. cuFFT's handle is narrower than its register.
        let set_stream = unsafe {
            self.function::<unsafe extern "C" fn(usize, usize) -> c_int>(self.vendor.set_stream)
        }?;
        on_driver(call, self.stream_of(handle), &mut |stream| {
            // Setting a stream also forgets the handle's workspace, so it is done only for a change.
            let told = self.vendor.streams.lock().entry(handle).or_default().1.replace(stream);
            // SAFETY: the handle is the caller's, and the stream is live.
            match if told == Some(stream) { 0 } else { unsafe { set_stream(handle, stream) } } {
                0 => body(Some(function)),
                status => Err(Error::Status(status)),
            }
        })
    }

    pub fn stream_of(&self, handle: usize) -> cudaStream_t {
        self.vendor.streams.lock().get(&handle).map_or(0, |(stream, _)| *stream)
    }

    pub fn set_stream(&self, handle: usize, stream: cudaStream_t) {
        self.vendor.streams.lock().entry(handle).or_default().0 = stream;
    }

    /// Has NVIDIA's library destroy a handle, with the function that is being called.
    ///
    /// # Safety
    /// That takes only the handle.
    pub unsafe fn destroy(&self, call: Call, handle: usize) -> Result {
        self.vendor.streams.lock().remove(&handle);
        // SAFETY: the contract is the same.
        let destroy =
            unsafe { self.function::<unsafe extern "C" fn(usize) -> c_int>(call.symbol) }?;
        // SAFETY: as above.
        self.forward(call, Route::plain, &mut |_| Err(Error::Status(unsafe { destroy(handle) })))
    }
}

/// Has `submit` give work to the driver's stream that stands for the program's.
pub fn on_driver(
    call: Call,
    stream: cudaStream_t,
    submit: &mut dyn FnMut(usize) -> Result,
) -> Result {
    let mut failure = None;
    let submitted =
        contexts::stream(stream, cudaStreamLegacy)?.run_on_driver(call.name(), &mut |stream| {
            failure = submit(stream).err().filter(|error| !matches!(error, Error::Status(0)));
            failure.is_none()
        });
    failure.map_or_else(|| Ok(submitted?), Err)
}
