//! Compiles kernels for the CPU. Internal to offramp: nothing here is stable.
