//! Drives clang to build CUDA source with offramp's headers.
//!
//! Internal to offramp: nothing here is stable.
//!
//! A CUDA file is compiled to unoptimised LLVM IR for the host and for each target of the device,
//! all at once. The device's IR is edited to mean what it would to nvcc, and becomes PTX. That goes
//! into the host's IR as an [`offramp_ptx::image`], and clang finishes the object. This crate parses
//! the IR's text itself, and does not link LLVM. It knows nothing of the runtime but the path of its
//! library.

mod build;
mod cccl;
mod child;
mod clang;
mod code_object;
mod compile;
pub mod data;
mod depfile;
mod device_link;
mod diagnostics;
mod dialect;
mod error;
mod flags;
mod gcov;
mod headers;
mod ir;
mod lambdas;
mod libdevice;
mod missing;
mod options;
mod parallel;
mod ptx;
mod reuse;
mod rtc;
mod scratch;
mod search;
mod snapshot;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use build::{Report, build};
pub use cccl::folder as cccl_folder;
pub use clang::{Clang, DEFAULT_PATH};
pub use compile::{LoopFinder, Loops};
pub use error::Error;
pub use flags::{flag_help, flag_takes_next};
pub use headers::{folder_name as headers_folder_name, unpack as unpack_headers};
pub use libdevice::compile_libdevice;
use options::{Dialect, Language};
pub use options::{Driver, Goal, Options, Query, TARGETS};
pub use reuse::{Reusable, Slot};
pub use rtc::compile_at_run_time;
pub use scratch::Scratch;

/// What build files call the runtime and the libraries, after `-l`, with the versions in the names
/// by which programs open them. Each means offramp's one library.
pub const RUNTIME_NAMES: &[(&str, &[u32])] = &[
    ("cudart", &[]),
    ("cudart_static", &[]),
    ("cudadevrt", &[]),
    ("cuda", &[1]),
    ("amdhip64", &[]),
    ("nvToolsExt", &[]),
    ("nvidia-ml", &[]),
    ("culibos", &[]),
    ("cublas", &[12]),
    ("cublas_static", &[]),
    ("cublasLt", &[12]),
    ("cublasLt_static", &[]),
    ("cufft", &[11]),
    ("cufft_static", &[]),
    ("curand", &[10]),
    ("curand_static", &[]),
    ("cusparse", &[12]),
    ("cusparse_static", &[]),
    ("nvrtc", &[12]),
    ("hipblas", &[]),
    ("hipblaslt", &[]),
    ("hipfft", &[]),
    ("hiprand", &[]),
    ("hiprtc", &[]),
    ("hipsparse", &[]),
];

/// CUDA source.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// Source in memory. It finds `#include "..."` files from the current folder.
    Text {
        /// What messages call it.
        name: &'a str,
        /// The source.
        text: &'a str,
    },
    /// A file, whatever its extension.
    File(&'a Path),
}

/// Compiles the device code of `source`. Warnings are dropped.
pub fn compile_to_ptx(source: Source<'_>, options: &Options) -> Result<String, Error> {
    if let Some(input) = options.inputs().next() {
        return Err(Error::Usage(format!("`{}` is not a flag", input.display())));
    }
    if let Source::File(path) = source {
        options::check_readable(path)?;
    }
    let dialect = match options.language {
        Some(Language::Gpu(dialect)) => dialect,
        _ => Dialect::Cuda,
    };
    let mut log = compile::Log::default();
    let ptx = compile::Compiler::new(&Clang::find()?, options)?.ptx(source, dialect, &mut log);
    ptx.map_err(|error| error.with_diagnostics(&log.diagnostics))
}
