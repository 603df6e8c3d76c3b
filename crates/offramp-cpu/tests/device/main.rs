//! Drives the device through the `Backend` trait, with Rust closures standing in for generated
//! code.

mod code;
mod faults;
mod harness;
mod memory;
mod progress;
mod queues;
mod running;
mod stealing;
