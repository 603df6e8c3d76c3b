//! The numbers by which C names objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::errors::Result;
use crate::types::cudaErrorInvalidResourceHandle;

/// A number that no other object, of any type or at any time, has. So a stale or mixed-up handle
/// is always found out.
pub fn fresh() -> usize {
    // Well clear of null, the default streams and small numbers passed by mistake.
    static NEXT: AtomicUsize = AtomicUsize::new(0x0ff0_0000_0000);
    NEXT.fetch_add(align_of::<u128>(), Relaxed)
}

/// The live objects of one type. A call holds a reference while it runs, so destroying a handle
/// that another thread is using does no harm.
pub struct Handles<T>(RwLock<FxHashMap<usize, Arc<T>>>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Handles<T> {
    pub fn insert(&self, object: T) -> usize {
        let handle = fresh();
        self.0.write().insert(handle, Arc::new(object));
        handle
    }

    pub fn get(&self, handle: usize) -> Result<Arc<T>> {
        self.0.read().get(&handle).cloned().ok_or(cudaErrorInvalidResourceHandle.into())
    }

    pub fn remove(&self, handle: usize) -> Result {
        let object = self.0.write().remove(&handle);
        object.map(drop).ok_or(cudaErrorInvalidResourceHandle.into())
    }
}
