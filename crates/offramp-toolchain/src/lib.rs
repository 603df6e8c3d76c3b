//! Drives clang to build CUDA source with offramp's headers. Internal to offramp.
