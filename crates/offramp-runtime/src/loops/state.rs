//! What is kept for a file and a region between their runs.

use std::sync::Arc;

use crate::{Context, Kernel, Module, Stream};

#[derive(Default)]
pub struct FileState {
    pub module: Option<(Arc<Context>, Arc<Module>)>,
}

/// The kernels on a device, or why they do not run there.
type Prepared = Result<Arc<[Kernel]>, String>;

#[derive(Default)]
pub struct RegionState {
    /// What earlier calls would have gained, had the kernels been ready.
    pub forgone_cycles: f64,
    /// How many runs have been abandoned in a row, and how many calls are not to try again.
    pub abandoned_runs: u32,
    pub calls_to_skip: u32,
    pub prepared: Option<(Arc<Context>, Prepared)>,
    pub idle_streams: Vec<Arc<Stream>>,
}
