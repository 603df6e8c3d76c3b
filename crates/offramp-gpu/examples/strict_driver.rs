//! A stand-in for NVIDIA's driver that is as strict as the real one is documented or reported to be.
//!
//! `scripts/strict-driver.sh` puts it beside a copy of offramp's library, which does the work on the CPU.
//! That copy already stages pageable memory when a copy is submitted, waits for the device in a free,
//! and resets a context only at its last release. This adds:
//!
//! - `cuInit` registers an exit handler, after which every call fails as deinitialised.
//! - A call needs a current context, unless it is about devices or contexts.
//! - The stack limit is at most 512 KiB, and is reserved for all the threads of an H100.
//! - Loading or unloading a module waits for the whole context.
//! - A large copy of pageable memory waits for its stream before it returns.
//! - One callback runs at a time, whatever its stream.
//! - Some of a device's and a kernel's attributes are a card's, and streams have priorities.
//!
//! `STRICT_DRIVER` may list more. With `blocking`, a launch returns only once it has ended, as under a
//! profiler. With `log`, each call and its first four arguments go to stderr.

use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{LazyLock, Mutex, Once};

use offramp_os::library::Library;

/// Six registers and eight words of the stack, as much as any function takes. A callee ignores those to spare.
type Arguments = [usize; 14];
#[rustfmt::skip]
type Function = unsafe extern "C" fn(
    usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
) -> i32;
type Callback = unsafe extern "C" fn(usize, i32, usize);

const INVALID_VALUE: i32 = 1;
const OUT_OF_MEMORY: i32 = 2;
const DEINITIALISED: i32 = 4;
const INVALID_CONTEXT: i32 = 201;

const RESIDENT_THREADS: usize = 132 * 2048;
const MEMORY_BYTES: usize = 80 << 30;
/// The most that a copy of pageable memory takes along with its command.
const INLINE_BYTES: usize = 64 << 10;

/// Memory clock, bus width, and launches of clusters.
const DEVICE_ATTRIBUTES: [(i32, i32); 3] = [(36, 2_619_000), (37, 5120), (120, 1)];
/// Registers.
const KERNEL_ATTRIBUTES: [(i32, i32); 1] = [(4, 24)];
const GREATEST_PRIORITY: i32 = -5;

static IS_DEINITIALISED: AtomicBool = AtomicBool::new(false);

macro_rules! export {
    ($($needs_context:literal: [$($name:ident)*])*) => {$($(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize, i: usize,
            j: usize, k: usize, l: usize, m: usize, n: usize,
        ) -> i32 {
            // SAFETY: the caller keeps the contract of the driver's function.
            unsafe { answer(stringify!($name), $needs_context, [a, b, c, d, e, f, g, h, i, j, k, l, m, n]) }
        }
    )*)*};
}

export! {
    false: [
        cuInit cuDriverGetVersion cuGetErrorName cuDeviceGetCount cuDeviceGet cuDeviceGetName
        cuDeviceGetUuid_v2 cuDeviceTotalMem_v2 cuDeviceGetAttribute cuDeviceCanAccessPeer
        cuDeviceGetP2PAttribute cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2
        cuDevicePrimaryCtxSetFlags_v2 cuCtxGetCurrent cuCtxSetCurrent cuCtxPushCurrent_v2
    ]
    true: [
        cuCtxPopCurrent_v2 cuCtxGetLimit cuCtxSetLimit cuCtxSetCacheConfig cuCtxGetStreamPriorityRange
        cuCtxEnablePeerAccess cuCtxDisablePeerAccess
        cuMemGetInfo_v2 cuMemAlloc_v2 cuMemAllocManaged cuMemHostAlloc cuMemFree_v2 cuMemFreeHost
        cuMemHostRegister_v2 cuMemHostUnregister cuMemHostGetDevicePointer_v2 cuMemAdvise
        cuMemPrefetchAsync cuMemcpyAsync cuMemcpy3DAsync_v2 cuMemsetD8Async cuMemsetD16Async
        cuMemsetD32Async cuMemsetD2D8Async cuMemsetD2D16Async cuMemsetD2D32Async
        cuStreamCreate cuStreamCreateWithPriority cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize
        cuStreamWaitEvent cuStreamAddCallback cuStreamAttachMemAsync cuStreamBeginCapture_v2
        cuStreamEndCapture cuStreamGetCaptureInfo_v2 cuStreamUpdateCaptureDependencies
        cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime
        cuModuleLoadDataEx cuModuleUnload cuModuleGetFunction cuModuleGetGlobal_v2 cuFuncGetAttribute
        cuFuncSetAttribute cuFuncSetCacheConfig cuOccupancyMaxActiveBlocksPerMultiprocessor
        cuLaunchKernel cuLaunchCooperativeKernel
        cuArray3DCreate_v2 cuArrayDestroy cuMipmappedArrayCreate cuMipmappedArrayGetLevel
        cuMipmappedArrayDestroy cuTexObjectCreate cuTexObjectDestroy cuSurfObjectCreate cuSurfObjectDestroy
        cuMemGetAllocationGranularity cuMemAddressReserve cuMemAddressFree cuMemCreate cuMemRelease cuMemMap
        cuMemUnmap cuMemSetAccess cuMemExportToShareableHandle cuMemImportFromShareableHandle
        cuIpcGetMemHandle cuIpcOpenMemHandle_v2 cuIpcCloseMemHandle cuMemGetAddressRange_v2
        cuGraphInstantiateWithFlags cuGraphDestroy cuGraphExecUpdate cuGraphLaunch cuGraphExecDestroy
    ]
}

fn is_asked_for(option: &str) -> bool {
    static OPTIONS: LazyLock<String> =
        LazyLock::new(|| std::env::var("STRICT_DRIVER").unwrap_or_default());
    OPTIONS.split(',').any(|it| it == option)
}

/// Calls the copy of offramp's library.
///
/// # Safety
/// The arguments suit the function.
unsafe fn forward(name: &str, given: &[usize]) -> i32 {
    static INNER: LazyLock<Library> = LazyLock::new(|| {
        let path = offramp_os::own_file().with_extension("");
        // SAFETY: it is offramp's library.
        unsafe { Library::open(&[path], 0, &[]) }.expect("offramp's library lies beside this one")
    });
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n] =
        std::array::from_fn(|at| *given.get(at).unwrap_or(&0));
    // SAFETY: the contract is the same.
    unsafe {
        INNER.function::<Function>(name).expect(name)(a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    }
}

/// What a function writes through its first parameter, if it succeeds.
///
/// # Safety
/// As for [`forward`], and it writes at most a word.
unsafe fn ask(name: &str, rest: [usize; 2]) -> Option<usize> {
    let mut answer = 0usize;
    // SAFETY: the contract is the same.
    let status =
        unsafe { forward(name, &[(&raw mut answer).expose_provenance(), rest[0], rest[1]]) };
    (status == 0).then_some(answer)
}

/// # Safety
/// As for [`forward`].
unsafe fn answer(name: &str, needs_context: bool, arguments: Arguments) -> i32 {
    let [a, b, c, d, _, _, _, _, stream, ..] = arguments;
    if is_asked_for("log") {
        let _ =
            std::io::stderr().write_all(format!("{name} {a:#x} {b:#x} {c:#x} {d:#x}\n").as_bytes());
    }
    // SAFETY: each rule reads the arguments as its function's manual gives them.
    unsafe {
        if IS_DEINITIALISED.load(SeqCst) && name != "cuGetErrorName" {
            return DEINITIALISED;
        } else if needs_context && ask("cuCtxGetCurrent", [0; 2]).unwrap_or(0) == 0 {
            return INVALID_CONTEXT;
        }
        let is_pageable = |address| ask("cuPointerGetAttribute", [2, address]).is_none();
        match name {
            "cuCtxSetLimit" if a as i32 == 0 && b > 512 << 10 => return INVALID_VALUE,
            "cuCtxSetLimit" if a as i32 == 0 && b * RESIDENT_THREADS > MEMORY_BYTES => {
                return OUT_OF_MEMORY;
            }
            "cuModuleLoadDataEx" | "cuModuleUnload" => _ = forward("cuCtxSynchronize", &[]),
            "cuMemcpyAsync" if c > INLINE_BYTES && (is_pageable(a) || is_pageable(b)) => {
                wait_for(d)
            }
            "cuStreamAddCallback" => {
                let call = Box::into_raw(Box::new([b, c])).expose_provenance();
                return forward(name, &[a, in_turn as Callback as usize, call, d]);
            }
            _ => {}
        }
        let status = forward(name, &arguments);
        let set = |place: usize, value: i32| *std::ptr::with_exposed_provenance_mut(place) = value;
        let look_up = |table: &[(i32, i32)]| {
            table.iter().filter(|it| it.0 == b as i32).for_each(|it| set(a, it.1));
        };
        match name {
            _ if status != 0 => {}
            "cuInit" => {
                static REGISTERING: Once = Once::new();
                REGISTERING.call_once(|| _ = libc::atexit(deinitialise));
            }
            "cuLaunchKernel" | "cuLaunchCooperativeKernel" if is_asked_for("blocking") => {
                wait_for(stream);
            }
            "cuGraphLaunch" if is_asked_for("blocking") => wait_for(b),
            "cuDeviceGetAttribute" => look_up(&DEVICE_ATTRIBUTES),
            "cuFuncGetAttribute" => look_up(&KERNEL_ATTRIBUTES),
            "cuCtxGetStreamPriorityRange" => set(b, GREATEST_PRIORITY),
            _ => {}
        }
        status
    }
}

/// Waits for a stream, unless that is capturing.
///
/// # Safety
/// The stream is live.
unsafe fn wait_for(stream: usize) {
    let mut capture = 0i32;
    // SAFETY: it writes only its output.
    unsafe {
        forward("cuStreamIsCapturing", &[stream, (&raw mut capture).expose_provenance()]);
        if capture == 0 {
            forward("cuStreamSynchronize", &[stream]);
        }
    }
}

extern "C" fn deinitialise() {
    IS_DEINITIALISED.store(true, SeqCst);
}

unsafe extern "C" fn in_turn(stream: usize, status: i32, call: usize) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    // SAFETY: it is the box of a callback and its data, and is run once.
    unsafe {
        let [callback, data] =
            *Box::from_raw(std::ptr::with_exposed_provenance_mut::<[usize; 2]>(call));
        std::mem::transmute::<usize, Callback>(callback)(stream, status, data);
    }
}
