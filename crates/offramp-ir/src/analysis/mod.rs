//! Facts about a function, in side tables. Nothing here changes the IR or knows LLVM.

pub mod addresses;
pub mod bases;
pub mod bits;
pub mod calls;
pub mod convergence;
pub mod definitions;
pub mod dependence;
pub mod fold;
pub mod indexed;
pub mod liveness;
pub mod loops;
pub mod neighbours;
pub mod partition;
pub mod polling;
pub mod postdominators;
pub mod reach;
pub mod retries;
pub mod structure;
pub mod variance;
pub mod waits;
pub mod walks;
