//! The vector IR, which describes a whole block as a CPU runs it.
//!
//! A *gang* is the threads that run in step, one to a lane: a warp, or several. Masks, spans of
//! memory, permutations, gathers and the loop over the gangs are all explicit. Vectors may have any
//! length, until [`transform::split`] cuts them to the registers of a [`Cpu`].
//!
//! Control flow is structured. An instruction may hold [`Region`]s, and a value can be used only
//! after its definition, in its own region and in those inside that.
//!
//! Lanes that a mask switches off hold arbitrary values, and every pure operation is defined for them.

mod builder;
mod cpu;
mod kernel;
mod op;
mod parse;
mod print;
pub mod transform;
mod verify;

pub use builder::{Builder, Round, Variable};
pub use cpu::{CACHE_LINE, Cpu};
pub use kernel::*;
pub use op::*;
pub use verify::verify;

/// The type of one lane.
pub use crate::Type as Element;
