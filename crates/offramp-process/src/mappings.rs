//! The reserved addresses, pages and imported memory that a program holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use offramp_runtime::mapping::IpcHandle;
use offramp_runtime::{Address, AddressRange, Cause, Context, Imported, Pages, Result};
use parking_lot::Mutex;

static RANGES: Mutex<BTreeMap<Address, Arc<AddressRange>>> = Mutex::new(BTreeMap::new());
/// By their addresses in this process, each with how often it is yet to be released.
static PAGES: Mutex<BTreeMap<u64, (Arc<Pages>, usize)>> = Mutex::new(BTreeMap::new());
/// Each with how often it is yet to be closed.
static IMPORTS: Mutex<BTreeMap<IpcHandle, (Imported, usize)>> = Mutex::new(BTreeMap::new());

/// Keeps a reservation, and returns its start.
pub fn keep_range(range: AddressRange) -> Address {
    let start = range.range().start;
    RANGES.lock().insert(start, Arc::new(range));
    start
}

/// The reservation that has this byte.
pub fn range_at(address: Address) -> Result<Arc<AddressRange>> {
    let found = RANGES.lock().range(..=address).next_back().map(|it| it.1.clone());
    let found = found.filter(|it| it.range().contains(&address));
    found.ok_or_else(|| Cause::InvalidValue.because(format!("{address:#x} is not reserved")))
}

/// Ends a whole reservation in which nothing is mapped.
pub fn free_range(address: Address, bytes: usize) -> Result<()> {
    let range = range_at(address)?;
    if range.range() != (address..address.saturating_add(bytes as u64)) || range.is_in_use() {
        return Err(
            Cause::InvalidValue.because("only a whole reservation with no mapping can be freed")
        );
    }
    RANGES.lock().remove(&address);
    Ok(())
}

/// The handle of some pages, which is to be released once more.
pub fn retain(pages: Arc<Pages>) -> u64 {
    let handle = Arc::as_ptr(&pages).addr() as u64;
    PAGES.lock().entry(handle).or_insert((pages, 0)).1 += 1;
    handle
}

/// The pages that have this handle.
pub fn pages(handle: u64) -> Result<Arc<Pages>> {
    let found = PAGES.lock().get(&handle).map(|it| it.0.clone());
    found.ok_or_else(|| {
        Cause::InvalidValue.because("the allocation has been released, or never existed")
    })
}

/// Undoes a [`retain`].
pub fn release(handle: u64) -> Result<()> {
    let _last = pages(handle)?;
    let mut all = PAGES.lock();
    all.entry(handle).and_modify(|it| it.1 -= 1);
    if all.get(&handle).is_some_and(|it| it.1 == 0) {
        all.remove(&handle);
    }
    Ok(())
}

/// Maps another process's allocation, unless that has been done.
pub fn open(context: &Arc<Context>, handle: IpcHandle) -> Result<Address> {
    let mut all = IMPORTS.lock();
    let (imported, count) = match all.entry(handle) {
        std::collections::btree_map::Entry::Occupied(it) => it.into_mut(),
        std::collections::btree_map::Entry::Vacant(it) => {
            it.insert((Imported::open(context, &handle)?, 0))
        }
    };
    *count += 1;
    Ok(imported.address())
}

/// Undoes an [`open`].
pub fn close(address: Address) -> Result<()> {
    let mut all = IMPORTS.lock();
    let found = all.iter_mut().find(|(_, (it, _))| it.address() == address);
    let (&handle, (_, count)) = found.ok_or_else(|| {
        Cause::InvalidValue.because(format!("no imported memory starts at {address:#x}"))
    })?;
    *count -= 1;
    let last = (*count == 0).then(|| all.remove(&handle));
    drop(all);
    drop(last);
    Ok(())
}

/// Ends the imports of a device that is being reset. Reservations and pages outlive it, until they are freed.
pub(crate) fn forget(context: &Arc<Context>) {
    IMPORTS.lock().retain(|_, (it, _)| !Arc::ptr_eq(it.context(), context));
}
