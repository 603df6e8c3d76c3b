//! A back end that does nothing but take notes. Its work completes only when someone waits for it.

use std::any::Any;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;

use offramp_abi::compile::Unit;
use offramp_backend::*;
use offramp_runtime::Context;

/// The numbers of some operations. They count from zero in the order submitted.
pub type Operations = BTreeSet<usize>;

#[derive(Default)]
pub struct Notes {
    /// For each operation, all that it must wait for.
    pub predecessors: Vec<Operations>,
    pub complete: Operations,
    pub transfers: Vec<Memcpy2D>,
    pub allocations: BTreeSet<Address>,
    pub queues: usize,
    pub events_made: usize,
    events: Vec<Weak<NotedEvent>>,
    /// How many more records, waits and registrations succeed before one fails.
    pub fail_after: Option<usize>,
    last_address: Address,
}

#[derive(Clone, Default)]
pub struct Notebook(Arc<Mutex<Notes>>);

/// The size of its memory, of which an allocation takes a quarter whatever its size.
pub const MEMORY_BYTES: usize = 1 << 20;

pub fn open() -> (Arc<Context>, Notebook) {
    let notebook = Notebook::default();
    let properties = Properties::with_standard_limits("notes".into(), 1, MEMORY_BYTES as u64);
    (offramp_runtime::open(Box::new(Device(notebook.clone(), properties))).unwrap(), notebook)
}

impl Notes {
    pub fn events_held(&self) -> usize {
        self.events.iter().filter(|event| event.strong_count() > 0).count()
    }
}

impl Notebook {
    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn maybe_fail(&self) -> Result<()> {
        let mut notes = self.notes();
        let left = notes.fail_after.take();
        notes.fail_after = left.and_then(|left| left.checked_sub(1));
        if left == Some(0) { Err(Error::System("injected".into())) } else { Ok(()) }
    }
}

struct Device(Notebook, Properties);
struct NotedQueue(Notebook, Mutex<Operations>);
struct NotedEvent(Notebook, Operations);

impl Backend for Device {
    fn properties(&self) -> &Properties {
        &self.1
    }

    fn memory_use(&self) -> Result<MemoryUse> {
        unreachable!()
    }

    fn allocate(&self, _: MemoryKind, _: NonZeroUsize) -> Result<Address> {
        let notes = &mut *self.0.notes();
        if notes.allocations.len() == 4 {
            return Err(Error::OutOfMemory);
        }
        notes.last_address += MEMORY_BYTES as Address;
        notes.allocations.insert(notes.last_address);
        Ok(notes.last_address)
    }

    unsafe fn free(&self, _: MemoryKind, address: Address, _: NonZeroUsize) {
        assert!(self.0.notes().allocations.remove(&address));
    }

    unsafe fn register(&self, address: Address, _: NonZeroUsize) -> Result<Address> {
        self.0.maybe_fail()?;
        assert!(self.0.notes().allocations.insert(address));
        Ok(address)
    }

    unsafe fn unregister(&self, address: Address) {
        assert!(self.0.notes().allocations.remove(&address));
    }

    fn load(&self, _: &[Unit], _: &Arc<offramp_ptx::Program>) -> Result<Box<dyn Module>> {
        unreachable!()
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        self.0.notes().queues += 1;
        Ok(Box::new(NotedQueue(self.0.clone(), Mutex::default())))
    }

    fn stack_limit(&self) -> usize {
        unreachable!()
    }

    fn set_stack_limit(&self, _: usize) -> Result<()> {
        unreachable!()
    }

    fn stop(&self, fault: offramp_backend::Fault) {
        panic!("no module here can call the host, and yet: {fault}");
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}

impl NotedQueue {
    fn here(&self) -> NotedEvent {
        NotedEvent(self.0.clone(), self.1.lock().unwrap().clone())
    }

    fn append(&self) -> Result<()> {
        let (mut notes, mut so_far) = (self.0.notes(), self.1.lock().unwrap());
        notes.predecessors.push(so_far.clone());
        so_far.insert(notes.predecessors.len() - 1);
        Ok(())
    }
}

impl Queue for NotedQueue {
    unsafe fn launch(&self, _: &Launch<'_>) -> Result<()> {
        self.append()
    }

    unsafe fn memcpy(&self, transfer: &Memcpy2D) -> Result<()> {
        self.0.notes().transfers.push(*transfer);
        self.append()
    }

    unsafe fn memset(&self, _: &Memset2D) -> Result<()> {
        self.append()
    }

    fn call(&self, _: HostFunction) -> Result<()> {
        self.append()
    }

    fn record(&self, _: bool) -> Result<Arc<dyn Event>> {
        self.0.maybe_fail()?;
        let (event, mut notes) = (Arc::new(self.here()), self.0.notes());
        notes.events_made += 1;
        notes.events.push(Arc::downgrade(&event));
        Ok(event)
    }

    fn wait(&self, event: &Arc<dyn Event>) -> Result<()> {
        self.0.maybe_fail()?;
        let event: &NotedEvent = (&**event as &dyn Any).downcast_ref().unwrap();
        self.1.lock().unwrap().extend(&event.1);
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        self.here().is_complete()
    }

    fn synchronize(&self) -> Result<()> {
        self.here().synchronize()
    }
}

impl Drop for NotedQueue {
    fn drop(&mut self) {
        assert_eq!(self.is_idle(), Ok(true), "a busy queue was dropped");
        self.0.notes().queues -= 1;
    }
}

impl Event for NotedEvent {
    fn is_complete(&self) -> Result<bool> {
        Ok(self.1.is_subset(&self.0.notes().complete))
    }

    fn synchronize(&self) -> Result<()> {
        self.0.notes().complete.extend(&self.1);
        Ok(())
    }

    fn duration_since(&self, _: &dyn Event) -> Result<Option<Duration>> {
        unreachable!()
    }
}
