//! How a library's call gets in, and its status gets out.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use offramp_libraries::{Format, Refusal};
use offramp_process::contexts;
use offramp_process::errors::report_once;
use offramp_runtime::Cause;

use super::vendor::Vendor;
use crate::errors::Failure;
use crate::types::cudaErrorInvalidValue;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a call did not succeed. Each library has its own numbers for these.
pub enum Error {
    NoHandle,
    Invalid,
    /// offramp cannot do what the text says, which stderr is told.
    Unsupported(String),
    OutOfMemory,
    Failed,
    /// The library's own number, which may be its success.
    Status(c_int),
}

pub struct Library {
    pub name: &'static str,
    /// The numbers of the kinds of [`Error`], in their order.
    pub statuses: [c_int; 5],
    pub vendor: Vendor,
}

/// What becomes of a call on an NVIDIA GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// NVIDIA's library gets it as it is.
    plain,
    /// The same, and it gives work to the stream of this handle.
    queued(usize),
    /// Its body runs, as it does on every device.
    own,
}

/// The call that is being made.
#[derive(Clone, Copy)]
pub struct Call {
    pub symbol: &'static str,
    /// What `T` and `Factor` are in its parameters, if it has a form for each type.
    pub format: Format,
    pub factor: Format,
}

/// What a call does, given NVIDIA's function or none.
pub type Body<'a> = &'a mut dyn FnMut(Option<*const c_void>) -> Result;

/// Defines a library's exported functions, whose bodies know the [`Call`] by the name that is given.
/// Their contract is that of `calls!`.
///
/// Each starts with its [`Route`]. `fn gemm<S, D>` defines `cublasSgemm` and `cublasDgemm`.
macro_rules! library_calls {
    ($library:ident, $call:ident; $(
        $(#[$attribute:meta])*
        $route:ident fn $name:ident $(<$($letters:ident),+>)? ($($parameter:ident: $type:ty),* $(,)?) $body:block
    )*) => {
        $(
            $(#[$attribute])*
            #[allow(clippy::too_many_arguments, unsafe_op_in_unsafe_fn)]
            #[inline(never)]
            pub unsafe fn $name(
                #[allow(unused_variables)] $call: $crate::libraries::entry::Call,
                $($parameter: $type),*
            ) -> $crate::libraries::entry::Result $body

            library_calls!(@forms $library $route $name [$($($letters)+)?] ($($parameter: $type),*));
        )*

        #[cfg(test)]
        pub const ROUTINES: &[$crate::headers::Routine] = &[$($crate::headers::Routine {
            name: stringify!($name),
            forms: &[$($((stringify!($letters), $crate::libraries::types::letters::$letters)),+)?],
            parameters: &[$((stringify!($parameter), stringify!($type))),*],
        }),*];
    };
    (@forms $library:ident $route:ident $name:ident [] $parameters:tt) => {
        library_calls!(@export $library $route $name stringify!($name), S $parameters);
    };
    (@forms $library:ident $route:ident $name:ident [$($letters:ident)+] $parameters:tt) => {$(
        library_calls!(@export $library $route $name concat!("cublas", stringify!($letters), stringify!($name)), $letters $parameters);
    )+};
    (@export $library:ident $route:ident $name:ident $symbol:expr, $letters:ident ($($parameter:ident: $type:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn exported($($parameter: $type),*) -> std::ffi::c_int {
                use std::ffi::{c_int, c_void};
                use $crate::libraries::entry::{Call, Error};

                type Function = unsafe extern "C" fn($($type),*) -> c_int;
                let [format, factor] = $crate::libraries::types::letters::$letters;
                let call = Call { symbol: $symbol, format, factor };
                // SAFETY: the body's contract is the interface's, and so is that of NVIDIA's function of this name.
                $library.run(call, library_calls!(@route $route $($parameter)*), &mut |theirs| unsafe {
                    match theirs {
                        None => $name(call, $($parameter),*),
                        Some(it) => Err(Error::Status(std::mem::transmute::<*const c_void, Function>(it)($($parameter),*))),
                    }
                })
            }
        };
    };
    (@route queued $handle:ident $($rest:ident)*) => { $crate::libraries::entry::Route::queued($handle as _) };
    (@route $route:ident $($rest:ident)*) => { $crate::libraries::entry::Route::$route };
}

/// Defines exported functions that give the name of a status.
macro_rules! status_names {
    ($type:ty: $($function:ident),+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $function(status: $type) -> *const std::ffi::c_char {
            status.spelling().unwrap_or(c"unknown status".as_ptr())
        }
    )+};
}

impl Call {
    /// As the program spells it.
    pub fn name(self) -> &'static str {
        self.symbol.strip_suffix("_v2").unwrap_or(self.symbol)
    }
}

impl Library {
    #[inline(never)]
    pub fn run(&self, call: Call, route: Route, body: Body<'_>) -> c_int {
        let _hidden = offramp_os::thread_sanitizer::hide();
        let routed = || match route != Route::own && self.forwards()? {
            true => self.forward(call, route, body),
            false => body(None),
        };
        let place = match catch_unwind(AssertUnwindSafe(routed)).unwrap_or(Err(Error::Failed)) {
            Ok(()) => return 0,
            Err(Error::Status(status)) => return status,
            Err(Error::NoHandle) => 0,
            Err(Error::Invalid) => 1,
            Err(Error::Unsupported(what)) => {
                report_once(&format!("`{}`: {what}", call.name()));
                2
            }
            Err(Error::OutOfMemory) => 3,
            Err(Error::Failed) => 4,
        };
        self.statuses[place]
    }
}

impl From<offramp_runtime::Error> for Error {
    fn from(error: offramp_runtime::Error) -> Self {
        contexts::note_returned(&error);
        match Cause::of(&error) {
            Cause::NoDevice | Cause::Forked => Self::NoHandle,
            Cause::InvalidValue | Cause::InvalidPitch => {
                report_once(&error);
                Self::Invalid
            }
            Cause::OutOfMemory => Self::OutOfMemory,
            _ => Self::Failed,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Runtime(error) => error.into(),
            Failure::Status(status) if status == cudaErrorInvalidValue => Self::Invalid,
            _ => Self::Failed,
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OutOfMemory => Self::OutOfMemory,
            Refusal::Misaligned(name) => {
                report_once(&format!("the argument `{name}` of a library's call is misaligned"));
                Self::Invalid
            }
        }
    }
}

/// Fails unless the arguments are `valid`.
pub fn require(valid: bool) -> Result {
    if valid { Ok(()) } else { Err(Error::Invalid) }
}

/// A size, which may not be negative.
pub fn size(given: impl TryInto<usize>) -> Result<usize> {
    given.try_into().map_err(|_| Error::Invalid)
}

/// Fails, since `what` is not supported.
pub fn unsupported<T>(what: &str) -> Result<T> {
    Err(Error::Unsupported(format!("{what} is not supported")))
}
