//! The numbers by which C names objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::errors::Result;
use crate::types::cudaError_t;

/// A number that no other object, of any type or at any time, has. So a stale or mixed-up handle
/// is always found out.
pub fn fresh() -> usize {
    // Well clear of null, the default streams and small numbers passed by mistake.
    static NEXT: AtomicUsize = AtomicUsize::new(0x0ff0_0000_0000);
    NEXT.fetch_add(align_of::<u128>(), Relaxed)
}

/// The live objects of one type. A call holds a reference while it runs, so destroying a handle
/// that another thread is using does no harm.
pub struct Handles<T> {
    objects: RwLock<FxHashMap<usize, Arc<T>>>,
    /// What CUDA says of a bad handle of this type.
    error: cudaError_t,
}

impl<T> Handles<T> {
    pub fn new(error: cudaError_t) -> Self {
        Self { objects: RwLock::default(), error }
    }

    pub fn insert(&self, object: T) -> usize {
        self.insert_as(fresh(), Arc::new(object))
    }

    /// For an object that has a number of its own, as unique as a [`fresh`] one.
    pub fn insert_as(&self, handle: usize, object: Arc<T>) -> usize {
        self.objects.write().insert(handle, object);
        handle
    }

    pub fn get(&self, handle: usize) -> Result<Arc<T>> {
        self.objects.read().get(&handle).cloned().ok_or(self.error.into())
    }

    /// The handle of an object, or null if that has been destroyed.
    pub fn find(&self, object: &Arc<T>) -> usize {
        let objects = self.objects.read();
        objects
            .iter()
            .find(|(_, other)| Arc::ptr_eq(object, other))
            .map_or(0, |(&handle, _)| handle)
    }

    /// Forgets the objects that are `unwanted`.
    pub fn remove_all(&self, unwanted: impl Fn(&T) -> bool) {
        let removed: Vec<_> =
            self.objects.write().extract_if(|_, object| unwanted(object)).collect();
        drop(removed);
    }

    pub fn remove(&self, handle: usize) -> Result {
        let object = self.objects.write().remove(&handle);
        object.map(drop).ok_or(self.error.into())
    }
}
