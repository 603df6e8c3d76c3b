//! The `offramp` command, used as a person or a Makefile would use it.

mod amd;
mod auto;
mod bad_input;
mod bundle;
mod caching;
mod cc;
mod check;
mod commands;
mod debugging;
mod docs;
mod driver;
mod driver_calls;
mod exec;
mod flags;
mod folders;
mod genco;
mod instructions;
mod mpi;
mod nvidia;
mod on_device;
mod profiler;
mod released;
mod relocatable;
mod run;
mod sandbox;
mod targets;
