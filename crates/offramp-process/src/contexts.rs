//! Contexts, and each thread's stack of them.
//!
//! A context is a claim on a device. All those of one device share its memory and streams, and it closes
//! when the last of them ends. Only modules belong to a single context.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use offramp_runtime::{Address, Cause, Error, Hint, Result, Stream};
use parking_lot::RwLock;
use smallvec::SmallVec;

use crate::devices::{self, Device};
use crate::{errors, exit, handles, loading};

/// A context's handle.
pub type CUcontext = usize;

type Table = BTreeMap<CUcontext, DriverContext>;

/// Held while a device closes, so that no context begins on it meanwhile. Taken before the locks of
/// the binaries and the devices.
static CONTEXTS: RwLock<Table> = RwLock::new(BTreeMap::new());

/// A primary context stays in the table, so its handle never changes.
#[derive(Clone, Copy, Default)]
struct DriverContext {
    device: c_int,
    flags: c_uint,
    is_primary: bool,
    retains: usize,
    /// The Runtime API never releases a context.
    serves_runtime: bool,
}

/// A context with its device, which a launch then finds without a lock.
type Entry = (CUcontext, c_int);

thread_local! {
    /// It has no destructor, so it still works in static destructors.
    static STACK: ManuallyDrop<RefCell<SmallVec<[Entry; 8]>>> =
        ManuallyDrop::new(RefCell::default());
}

impl DriverContext {
    fn is_live(&self) -> bool {
        self.retains > 0 || self.serves_runtime
    }
}

#[inline]
fn top() -> Option<Entry> {
    STACK.with(|stack| stack.borrow().last().copied())
}

fn replace_top(entry: Option<Entry>) {
    STACK.with(|stack| {
        let mut stack = stack.borrow_mut();
        stack.pop();
        stack.extend(entry);
    });
}

fn invalid() -> Error {
    Cause::InvalidContext.because("there is no such context")
}

fn find(handle: CUcontext) -> Result<DriverContext> {
    CONTEXTS.read().get(&handle).copied().ok_or_else(invalid)
}

fn primary_in(table: &mut Table, device: c_int) -> (CUcontext, &mut DriverContext) {
    let found = table.iter().find(|(_, context)| context.is_primary && context.device == device);
    let handle = found.map_or_else(handles::fresh, |(&handle, _)| handle);
    let new = DriverContext { device, is_primary: true, ..DriverContext::default() };
    (handle, table.entry(handle).or_insert(new))
}

/// Clears up after a context that has just ended.
fn finish(table: &Table, handle: CUcontext, device: c_int) -> Result<()> {
    loading::remove_modules_of(handle)?;
    let is_in_use = table.values().any(|other| other.device == device && other.is_live());
    // Other threads and destructors may yet use the device while the process exits.
    if is_in_use || exit::is_exiting() { Ok(()) } else { close(device) }
}

fn close(device: c_int) -> Result<()> {
    devices::close(device)?;
    if device == 0 { loading::place_all_managed() } else { Ok(()) }
}

/// The device of the thread's context. A thread that has none takes a primary one.
#[inline]
pub fn current_device() -> Result<Arc<Device>> {
    peek_device().inspect(|_| ensure_current())
}

/// As [`current_device`], but leaves a thread with no context as it is.
#[inline]
pub fn peek_device() -> Result<Arc<Device>> {
    devices::numbered(device())
}

/// The stream that `handle` names, given what null means to the caller.
pub fn stream(handle: usize, null: usize) -> Result<Arc<Stream>> {
    current_device()?.stream(handle, null)
}

/// The number of the device that allocated the byte at `address`, or else of the current one.
pub fn owner_of(address: Address) -> Result<c_int> {
    let owner = devices::all_open()?.into_iter().find(|open| open.context.owns(address));
    Ok(owner.map_or_else(device, |open| open.number))
}

/// Notes that a call ends in `error`, which may be any device's fault.
pub fn note_returned(error: &Error) {
    let is_fault = matches!(Cause::of(error), Cause::Fault(_));
    let all = is_fault.then(devices::all_open).into_iter().flatten().flatten();
    let owners = all.filter(|open| open.context.fault().as_ref() == Some(error));
    match owners.min_by_key(|open| open.number != device()) {
        Some(owner) => owner.note_returned(error),
        None => errors::explain(error),
    }
}

/// The current device's fault, if some call has returned it.
#[inline]
pub fn known_fault() -> Option<Error> {
    devices::known_fault(device())
}

/// The thread's context, or null.
pub fn current() -> CUcontext {
    top().map_or(0, |(handle, _)| handle)
}

/// The device of the thread's context, or else the first.
#[inline]
pub fn device() -> c_int {
    top().map_or(0, |(_, device)| device)
}

/// The device of a context.
pub fn device_of(handle: CUcontext) -> Result<c_int> {
    Ok(find(handle)?.device)
}

/// The context to name for something on `device`, which all its contexts share: the thread's if that
/// is one of them, or else the oldest.
pub fn on(device: c_int) -> CUcontext {
    let is_on_it =
        |(_, context): &(_, &DriverContext)| context.device == device && context.is_live();
    match top() {
        Some((handle, current)) if current == device => handle,
        _ => CONTEXTS.read().iter().find(is_on_it).map_or(0, |(&handle, _)| handle),
    }
}

/// Whether a context can be used.
pub fn is_live(handle: CUcontext) -> bool {
    find(handle).is_ok_and(|context| context.is_live())
}

/// Fails unless the thread has a context that can be used.
pub fn check_current() -> Result<()> {
    match current() {
        0 => Err(invalid()),
        handle if is_live(handle) => Ok(()),
        _ => Err(Cause::ContextDestroyed.because("the thread's context has been destroyed")),
    }
}

/// Runs `body` in the thread's context, or else in the oldest, or else on the first device in none.
pub fn borrowing<E: From<Error>>(body: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    if top().is_some() {
        check_current()?;
        return body();
    }
    let live =
        |(&handle, it): (&CUcontext, &DriverContext)| it.is_live().then_some((handle, it.device));
    let oldest = CONTEXTS.read().iter().find_map(live);
    replace_top(Some(oldest.unwrap_or_default()));
    let result = body();
    replace_top(None);
    result
}

/// Puts a context on top of the thread's stack.
pub fn push(handle: CUcontext) -> Result<()> {
    let entry = (handle, device_of(handle)?);
    STACK.with(|stack| stack.borrow_mut().push(entry));
    Ok(())
}

/// Replaces the top of the thread's stack. Null pops it.
pub fn set_current(handle: CUcontext) -> Result<()> {
    replace_top(if handle == 0 { None } else { Some((handle, device_of(handle)?)) });
    Ok(())
}

/// Gives a thread that has no context the first device's primary one.
#[inline]
fn ensure_current() {
    if top().is_none() {
        use_primary(0);
    }
}

/// Makes a device's primary context the thread's, on behalf of the Runtime API.
#[cold]
pub fn use_primary(device: c_int) {
    let mut table = CONTEXTS.write();
    let (handle, context) = primary_in(&mut table, device);
    context.serves_runtime = true;
    replace_top(Some((handle, device)));
}

/// The handle of a device's primary context, live or not.
pub fn primary(device: c_int) -> Result<CUcontext> {
    devices::numbered(device)?;
    Ok(primary_in(&mut CONTEXTS.write(), device).0)
}

/// Claims a device's primary context.
pub fn retain(device: c_int) -> Result<CUcontext> {
    let handle = primary(device)?;
    devices::numbered(device)?.context.activate()?;
    primary_in(&mut CONTEXTS.write(), device).1.retains += 1;
    Ok(handle)
}

/// Undoes a [`retain`].
pub fn release(device: c_int) -> Result<()> {
    devices::numbered(device)?;
    let mut table = CONTEXTS.write();
    let (handle, context) = primary_in(&mut table, device);
    context.retains = context.retains.checked_sub(1).ok_or_else(invalid)?;
    if context.is_live() { Ok(()) } else { finish(&table, handle, device) }
}

/// Makes a context, and pushes it.
pub fn create(device: c_int, flags: c_uint) -> Result<CUcontext> {
    let context = &devices::numbered(device)?.context;
    if flags != 0 {
        context.hint(Hint::Flags(flags))?;
    }
    context.activate()?;
    let handle = handles::fresh();
    CONTEXTS
        .write()
        .insert(handle, DriverContext { device, flags, retains: 1, ..DriverContext::default() });
    push(handle).map(|()| handle)
}

/// Ends a context from [`create`], and pops it if it is the thread's.
pub fn destroy(handle: CUcontext) -> Result<()> {
    let mut table = CONTEXTS.write();
    let context = table.get(&handle).filter(|context| !context.is_primary);
    let device = context.ok_or_else(invalid)?.device;
    table.remove(&handle);
    if current() == handle {
        replace_top(None);
    }
    finish(&table, handle, device)
}

/// Claims the thread's context once more, and returns it.
pub fn attach() -> Result<CUcontext> {
    CONTEXTS.write().get_mut(&current()).ok_or_else(invalid)?.retains += 1;
    Ok(current())
}

/// Undoes an [`attach`], or else the [`create`], of the thread's context.
pub fn detach(handle: CUcontext) -> Result<()> {
    let mut table = CONTEXTS.write();
    let context = table.get_mut(&handle).filter(|_| handle == current()).ok_or_else(invalid)?;
    if context.retains > 1 {
        context.retains -= 1;
        return Ok(());
    }
    let DriverContext { device, is_primary, .. } = *context;
    drop(table);
    if is_primary { release(device) } else { destroy(handle) }
}

/// Closes a device. Its contexts stay, with nothing in them.
pub fn reset(device: c_int) -> Result<()> {
    close(device)?;
    let mut table = CONTEXTS.write();
    primary_in(&mut table, device).1.flags = 0;
    let mut emptied = table.iter().filter(|(_, context)| context.device == device);
    emptied.try_for_each(|(&handle, _)| loading::remove_modules_of(handle))
}

/// A context's flags, which are hints.
pub fn flags(handle: CUcontext) -> Result<c_uint> {
    Ok(find(handle)?.flags)
}

/// Sets [`flags`].
pub fn set_flags(handle: CUcontext, flags: c_uint) -> Result<()> {
    devices::numbered(device_of(handle)?)?.context.hint(Hint::Flags(flags))?;
    CONTEXTS.write().get_mut(&handle).ok_or_else(invalid)?.flags = flags;
    Ok(())
}
