//! CUDA's Runtime API, which HIP's names also lead to, its Driver API, and its libraries. They
//! ship as `libofframp.so`.
//!
//! The exported symbols are the interface. Their headers are generated from the definitions here,
//! and `UPDATE_EXPECT=1 cargo test -p offramp-capi` rewrites them. As a Rust crate this is internal
//! to offramp.
//!
//! It is a shell over `offramp-runtime` and `offramp-process`, and adds only what C needs: types, error
//! numbers, and reading and writing through the caller's pointers.
//!
//! It lives in other people's processes. So it lets no panic out and no exception in, does not load LLVM, works
//! before `main` and in static destructors, and refuses to work in the child of a process that
//! had used a device.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[macro_use]
mod entry;
#[macro_use]
mod types;

mod calls;
mod driver;
mod errors;
mod exceptions;
#[cfg(test)]
mod headers;
mod hip;
mod instrumentation;
mod interposition;
mod libraries;
mod lifetime;
mod mpi;
mod nvml;
mod nvtx;
mod stand_ins;
