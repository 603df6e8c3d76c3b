//! The functions that generated code calls. [`Service`] documents them.
//!
//! All are unsafe in the same way: the caller is the device code of the block that it passes.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Instant;

use offramp_abi::kernel::{Failure, Service, Translation, Wait};
use offramp_backend::FaultKind;

use crate::arch::{FloatMode, Rounding};
use crate::device::Device;
use crate::execute::State;
use crate::memory::address_space;
use crate::pool;
use crate::trap::{self, Stop};

pub fn address(service: Service) -> *const () {
    match service {
        Service::Suspend => suspend as _,
        Service::Fail => fail as _,
        Service::Misaligned => misaligned as _,
        Service::Clock => clock as _,
        Service::IsLocal => is_local as _,
        Service::Translate => translate as _,
        Service::Directed => directed as _,
        Service::Pause => pause as _,
        Service::Check => crate::checking::check as _,
    }
}

/// Runs a service that allocates or locks as host code, and stops the block if it fails.
unsafe fn on_host<T>(
    state: *mut State,
    body: impl FnOnce(&State, &Device) -> Result<T, Stop>,
) -> T {
    // SAFETY: The block is running, so its state and device are alive, and it waits for us. By the
    // time we stop, the body has dropped all that it owned.
    unsafe {
        let outcome = trap::unguarded(|| body(&*state, &*(*state).device));
        outcome.unwrap_or_else(|stop| trap::stop(stop))
    }
}

unsafe extern "C" fn suspend(
    state: *mut State,
    warp: u32,
    point: u32,
    lanes: u64,
    wait: Wait,
    scalars: *const u64,
    count: u32,
) {
    // SAFETY: The ABI promises this many scalars, and any pointer at all if there are none.
    unsafe {
        let scalars =
            if count == 0 { &[] } else { std::slice::from_raw_parts(scalars, count as usize) };
        State::suspend(state, warp, point, lanes, wait, scalars);
    }
}

unsafe extern "C" fn fail(state: *mut State, failure: Failure) {
    let stop = move || match failure {
        Failure::Cancelled => Stop::Cancelled,
        Failure::Trap => Stop::Fault(FaultKind::Trap, "trapped".into()),
    };
    // SAFETY: The caller is device code.
    unsafe { on_host(state, |_, _| Err(stop())) }
}

unsafe extern "C" fn misaligned(state: *mut State, bytes: u32, remainder: u32) {
    let stop = move || {
        let what = format!(
            "made a misaligned access of {bytes} bytes, at an address {remainder} past a multiple \
             of {bytes}"
        );
        Stop::Fault(FaultKind::MisalignedAddress, what)
    };
    // SAFETY: The caller is device code.
    unsafe { on_host(state, |_, _| Err(stop())) }
}

unsafe extern "C" fn clock(state: *mut State) -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    // SAFETY: The caller is device code.
    unsafe { on_host(state, |_, _| Ok(EPOCH.elapsed().as_nanos() as u64)) }
}

unsafe extern "C" fn is_local(state: *mut State, address: usize) -> u32 {
    // SAFETY: The block is running.
    let State { frame, stack, launch, .. } = unsafe { &*state };
    let address = address.wrapping_add(launch.displacement as usize);
    (frame.contains(&address) || stack.contains(&address)).into()
}

unsafe extern "C" fn translate(state: *mut State, address: usize, entry: *mut Translation) {
    let find = |_: &State, device: &Device| {
        Ok(address_space::translation(address, device.id, device.peer_access.get()))
    };
    // SAFETY: The caller is device code, and the entry is one of its block's.
    unsafe {
        let known = (*state).recent_translations.into_iter().find(|it| it.covers(address as u64));
        *entry = known.unwrap_or_else(|| {
            let found = on_host(state, find);
            let recent = &mut (*state).recent_translations;
            recent.rotate_right(1);
            recent[0] = found;
            found
        });
    }
}

extern "C" fn directed(
    _: *mut State,
    operation: u32,
    rounding: u32,
    a: f64,
    b: f64,
    c: f64,
) -> f64 {
    let operation: extern "C" fn(f64, f64, f64) -> f64 = {
        macro_rules! function {
            ($a:pat, $b:pat, $c:pat => $body:expr) => {{
                extern "C" fn function($a: f64, $b: f64, $c: f64) -> f64 {
                    $body
                }
                function
            }};
        }
        match operation {
            0 => function!(a, b, _ => a + b),
            1 => function!(a, b, _ => a * b),
            2 => function!(a, b, _ => a / b),
            3 => function!(a, _, _ => a.sqrt()),
            _ => function!(a, b, c => a.mul_add(b, c)),
        }
    };
    let rounding = match rounding {
        0 => Rounding::TowardsZero,
        1 => Rounding::Down,
        _ => Rounding::Up,
    };
    // SAFETY: Only the one operation runs in this mode. Called through a pointer that the compiler
    // cannot see through, it is neither folded nor moved across the changes.
    unsafe {
        let default = FloatMode::rounding(rounding).install();
        let result = black_box(operation)(a, b, c);
        default.install();
        result
    }
}

unsafe extern "C" fn pause(state: *mut State, nanoseconds: u32) {
    let pause = |state: &State, device: &Device| {
        // SAFETY: A launch outlives the runs of its blocks.
        let grid = unsafe { &*state.grid };
        pool::pause(device, grid, state.block.multiprocessor as usize, nanoseconds);
        Ok(())
    };
    // SAFETY: The caller is device code.
    unsafe { on_host(state, pause) }
}
