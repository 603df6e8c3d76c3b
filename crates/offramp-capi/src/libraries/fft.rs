//! cuFFT. No plan needs a work area.

use std::ffi::{c_int, c_longlong};
use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use offramp_libraries::Format;
use offramp_libraries::fft::{Kind, Layout, Plan};
use offramp_process::contexts;
use offramp_process::handles::Handles;
use offramp_runtime::{Address, Cause};
use parking_lot::Mutex;

use super::entry::{Call, Error, Library, Result, require, size, unsupported};
use super::submission::Submission;
use super::types::*;
use super::vendor::Vendor;
use crate::entry::{In, Out};
use crate::types::cudaStream_t;

const VERSION: [c_int; 3] = [11, 0, 0];
/// A plan keeps tables of about the length of its longest line.
const LONGEST_LINE: usize = 1 << 28;

pub type cufftHandle = c_int;
pub enum cufftReal {}
pub enum cufftComplex {}
pub enum cufftDoubleReal {}
pub enum cufftDoubleComplex {}

enumerations! {
    enum cufftResult {
        CUFFT_SUCCESS = 0,
        CUFFT_INVALID_PLAN = 1,
        CUFFT_ALLOC_FAILED = 2,
        CUFFT_INVALID_TYPE = 3,
        CUFFT_INVALID_VALUE = 4,
        CUFFT_INTERNAL_ERROR = 5,
        CUFFT_EXEC_FAILED = 6,
        CUFFT_SETUP_FAILED = 7,
        CUFFT_INVALID_SIZE = 8,
        CUFFT_UNALIGNED_DATA = 9,
        CUFFT_INCOMPLETE_PARAMETER_LIST = 10,
        CUFFT_INVALID_DEVICE = 11,
        CUFFT_PARSE_ERROR = 12,
        CUFFT_NO_WORKSPACE = 13,
        CUFFT_NOT_IMPLEMENTED = 14,
        CUFFT_LICENSE_ERROR = 15,
        CUFFT_NOT_SUPPORTED = 16,
    }
    enum cufftType {
        CUFFT_C2C = 41,
        CUFFT_R2C = 42,
        CUFFT_C2R = 44,
        CUFFT_Z2Z = 105,
        CUFFT_D2Z = 106,
        CUFFT_Z2D = 108,
    }
}

macros! {
    group c_int {
        CUFFT_FORWARD = -1,
        CUFFT_INVERSE = 1,
    }
}

static FFT: Library = Library {
    name: "cuFFT",
    statuses: [
        CUFFT_INVALID_PLAN.0,
        CUFFT_INVALID_VALUE.0,
        CUFFT_NOT_SUPPORTED.0,
        CUFFT_ALLOC_FAILED.0,
        CUFFT_EXEC_FAILED.0,
    ],
    vendor: Vendor::new("libcufft.so", &[11, 12], "cufftSetStream"),
};

static PLANS: Handles<Mutex<State>> = Handles::new("plan", Cause::InvalidHandle);

#[derive(Clone)]
struct State {
    stream: cudaStream_t,
    made: Option<Arc<(Shape, Plan)>>,
}

/// What a plan is asked for.
struct Shape {
    kind: cufftType,
    sizes: Vec<usize>,
    batch: usize,
    /// The [steps](Layout) of the input and the output, if they are not the plain ones.
    steps: Option<[Vec<usize>; 2]>,
}

fn positive(given: impl TryInto<usize>) -> Result<usize> {
    size(given).ok().filter(|&it| it > 0).ok_or(Error::Status(CUFFT_INVALID_SIZE.0))
}

/// The steps of an array that is stored with these sizes, after that of a batch of them.
fn steps(sizes: &[usize], innermost: usize) -> Vec<usize> {
    (0..=sizes.len())
        .map(|axis| sizes[axis..].iter().fold(innermost, |step, &size| step.saturating_mul(size)))
        .collect()
}

impl Shape {
    fn plain<N: Copy + TryInto<usize>>(sizes: &[N], kind: cufftType, batch: N) -> Result<Self> {
        if !kind.is_named() {
            return Err(Error::Status(CUFFT_INVALID_TYPE.0));
        }
        let sizes = sizes.iter().copied().map(positive).collect::<Result<Vec<_>>>()?;
        if sizes.iter().any(|&it| it > LONGEST_LINE) {
            return unsupported("a size above 2^28");
        }
        Ok(Self { kind, sizes, batch: positive(batch)?, steps: None })
    }

    /// Each side is its embedding, stride and distance.
    ///
    /// # Safety
    /// Each array is null, or has `rank` numbers.
    unsafe fn many<N: Copy + TryInto<usize>>(
        rank: c_int,
        sizes: In<N>,
        sides: [(In<N>, N, N); 2],
        kind: cufftType,
        batch: N,
    ) -> Result<Self> {
        let rank = positive(if rank > 3 { 0 } else { rank })?;
        // SAFETY: the contract is the same.
        let list = |array: In<N>| unsafe { array.list(rank, Ok) };
        let plain = Self::plain(&list(sizes)?, kind, batch)?;
        if sides.iter().any(|(embedding, ..)| embedding.is_null()) {
            return Ok(plain);
        }
        let [input, output] = sides.map(|(embedding, stride, distance)| {
            // The outermost size of an embedding does not matter.
            let inner =
                list(embedding)?[1..].iter().copied().map(positive).collect::<Result<Vec<_>>>()?;
            size(distance).and_then(|distance| {
                Ok([vec![distance], steps(&inner, positive(stride)?)].concat())
            })
        });
        Ok(Self { steps: Some([input?, output?]), ..plain })
    }

    fn planned(self) -> Arc<(Self, Plan)> {
        let (kind, format) = match self.kind {
            CUFFT_C2C => (Kind::Complex, Format::C32),
            CUFFT_R2C => (Kind::RealToComplex, Format::C32),
            CUFFT_C2R => (Kind::ComplexToReal, Format::C32),
            CUFFT_Z2Z => (Kind::Complex, Format::C64),
            CUFFT_D2Z => (Kind::RealToComplex, Format::C64),
            _ => (Kind::ComplexToReal, Format::C64),
        };
        let plan = Plan::new(kind, format, self.sizes.clone());
        Arc::new((self, plan))
    }
}

fn state(plan: cufftHandle) -> Result<Arc<Mutex<State>>> {
    PLANS.get(plan as usize).map_err(|_| Error::NoHandle)
}

fn create(place: Out<cufftHandle>, shape: Option<Shape>) -> Result {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    contexts::current_device()?.context.check()?;
    let handle = NEXT.fetch_add(1, Relaxed);
    place.set(handle)?;
    PLANS.insert_as(
        handle as usize,
        Arc::new(Mutex::new(State { stream: 0, made: shape.map(Shape::planned) })),
    );
    Ok(())
}

fn make(plan: cufftHandle, shape: Shape, workspace: Out<usize>) -> Result {
    state(plan)?.lock().made = Some(shape.planned());
    workspace.offer(0);
    Ok(())
}

/// # Safety
/// As for a call's body.
unsafe fn execute(
    call: Call,
    plan: cufftHandle,
    kind: cufftType,
    addresses: [Address; 2],
    direction: c_int,
) -> Result {
    let State { stream, made } = state(plan)?.lock().clone();
    let (shape, plan) = &*made.ok_or(Error::NoHandle)?;
    // Real data too is aligned as complex numbers are.
    let alignment = if matches!(kind, CUFFT_C2C | CUFFT_R2C | CUFFT_C2R) { 8 } else { 16 };
    require(
        kind == shape.kind
            && direction.abs() == 1
            && addresses.iter().all(|it| it.is_multiple_of(alignment)),
    )?;
    let plain = || {
        let (mut stored, last) = (plan.sizes(), shape.sizes.len() - 1);
        // In place, a real line is padded to the room of the complex one.
        let real = [[CUFFT_R2C, CUFFT_D2Z], [CUFFT_C2R, CUFFT_Z2D]]
            .iter()
            .position(|it| it.contains(&kind));
        if let Some(real) = real.filter(|_| addresses[0] == addresses[1]) {
            stored[real][last] = 2 * stored[1 - real][last];
        }
        stored.map(|sizes| steps(&sizes, 1))
    };
    let [input, output] = shape.steps.clone().unwrap_or_else(plain);
    let (input, output) = (
        Layout { address: addresses[0], steps: input },
        Layout { address: addresses[1], steps: output },
    );
    let it = Submission::new(call, stream, false)?;
    // SAFETY: the contract is the same.
    unsafe {
        it.run(|work| work.transform(plan, shape.batch, direction == CUFFT_INVERSE, input, output))
    }
}

library_calls! { FFT, call;
    plain fn cufftCreate(plan: Out<cufftHandle>) {
        create(plan, None)
    }

    own fn cufftDestroy(plan: cufftHandle) {
        if FFT.forwards()? { FFT.destroy(call, plan as usize) } else { PLANS.remove(plan as usize).map_err(|_| Error::NoHandle) }
    }

    own fn cufftSetStream(plan: cufftHandle, stream: cudaStream_t) {
        match FFT.forwards()? {
            true => FFT.set_stream(plan as usize, stream),
            false => state(plan)?.lock().stream = stream,
        }
        Ok(())
    }

    plain fn cufftGetSize(plan: cufftHandle, workspace: Out<usize>) {
        state(plan).and_then(|_| Ok(workspace.set(0)?))
    }

    plain fn cufftSetAutoAllocation(plan: cufftHandle, _is_on: c_int) {
        state(plan).map(drop)
    }

    plain fn cufftSetWorkArea(plan: cufftHandle, _area: Mut<()>) {
        state(plan).map(drop)
    }

    plain fn cufftGetVersion(version: Out<c_int>) {
        Ok(version.set(VERSION[0] * 1000)?)
    }

    plain fn cufftGetProperty(property: libraryPropertyType, value: Out<c_int>) {
        property.answer(VERSION, value)
    }

    plain fn cufftPlan1d(plan: Out<cufftHandle>, nx: c_int, kind: cufftType, batch: c_int) {
        create(plan, Some(Shape::plain(&[nx], kind, batch)?))
    }

    plain fn cufftMakePlan1d(
        plan: cufftHandle, nx: c_int, kind: cufftType, batch: c_int, workspace: Out<usize>,
    ) {
        make(plan, Shape::plain(&[nx], kind, batch)?, workspace)
    }

    plain fn cufftEstimate1d(nx: c_int, kind: cufftType, batch: c_int, workspace: Out<usize>) {
        Shape::plain(&[nx], kind, batch)?;
        Ok(workspace.set(0)?)
    }

    plain fn cufftGetSize1d(
        plan: cufftHandle, nx: c_int, kind: cufftType, batch: c_int, workspace: Out<usize>,
    ) {
        Shape::plain(&[nx], kind, batch)?;
        cufftGetSize(call, plan, workspace)
    }

    plain fn cufftPlan2d(plan: Out<cufftHandle>, nx: c_int, ny: c_int, kind: cufftType) {
        create(plan, Some(Shape::plain(&[nx, ny], kind, 1)?))
    }

    plain fn cufftMakePlan2d(
        plan: cufftHandle, nx: c_int, ny: c_int, kind: cufftType, workspace: Out<usize>,
    ) {
        make(plan, Shape::plain(&[nx, ny], kind, 1)?, workspace)
    }

    plain fn cufftEstimate2d(nx: c_int, ny: c_int, kind: cufftType, workspace: Out<usize>) {
        Shape::plain(&[nx, ny], kind, 1)?;
        Ok(workspace.set(0)?)
    }

    plain fn cufftGetSize2d(
        plan: cufftHandle, nx: c_int, ny: c_int, kind: cufftType, workspace: Out<usize>,
    ) {
        Shape::plain(&[nx, ny], kind, 1)?;
        cufftGetSize(call, plan, workspace)
    }

    plain fn cufftPlan3d(plan: Out<cufftHandle>, nx: c_int, ny: c_int, nz: c_int, kind: cufftType) {
        create(plan, Some(Shape::plain(&[nx, ny, nz], kind, 1)?))
    }

    plain fn cufftMakePlan3d(
        plan: cufftHandle, nx: c_int, ny: c_int, nz: c_int, kind: cufftType, workspace: Out<usize>,
    ) {
        make(plan, Shape::plain(&[nx, ny, nz], kind, 1)?, workspace)
    }

    plain fn cufftEstimate3d(
        nx: c_int, ny: c_int, nz: c_int, kind: cufftType, workspace: Out<usize>,
    ) {
        Shape::plain(&[nx, ny, nz], kind, 1)?;
        Ok(workspace.set(0)?)
    }

    plain fn cufftGetSize3d(
        plan: cufftHandle, nx: c_int, ny: c_int, nz: c_int, kind: cufftType, workspace: Out<usize>,
    ) {
        Shape::plain(&[nx, ny, nz], kind, 1)?;
        cufftGetSize(call, plan, workspace)
    }

    plain fn cufftPlanMany(
        plan: Out<cufftHandle>, rank: c_int, n: In<c_int>, inembed: In<c_int>, istride: c_int,
        idist: c_int, onembed: In<c_int>, ostride: c_int, odist: c_int, kind: cufftType,
        batch: c_int,
    ) {
        create(plan, Some(Shape::many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch)?))
    }

    plain fn cufftMakePlanMany(
        plan: cufftHandle, rank: c_int, n: In<c_int>, inembed: In<c_int>, istride: c_int,
        idist: c_int, onembed: In<c_int>, ostride: c_int, odist: c_int, kind: cufftType,
        batch: c_int, workspace: Out<usize>,
    ) {
        make(plan, Shape::many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch)?, workspace)
    }

    plain fn cufftEstimateMany(
        rank: c_int, n: In<c_int>, inembed: In<c_int>, istride: c_int, idist: c_int,
        onembed: In<c_int>, ostride: c_int, odist: c_int, kind: cufftType, batch: c_int,
        workspace: Out<usize>,
    ) {
        Shape::many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch)?;
        Ok(workspace.set(0)?)
    }

    plain fn cufftGetSizeMany(
        plan: cufftHandle, rank: c_int, n: In<c_int>, inembed: In<c_int>, istride: c_int,
        idist: c_int, onembed: In<c_int>, ostride: c_int, odist: c_int, kind: cufftType,
        batch: c_int, workspace: Out<usize>,
    ) {
        Shape::many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch)?;
        cufftGetSize(call, plan, workspace)
    }

    plain fn cufftMakePlanMany64(
        plan: cufftHandle, rank: c_int, n: In<c_longlong>, inembed: In<c_longlong>,
        istride: c_longlong, idist: c_longlong, onembed: In<c_longlong>, ostride: c_longlong,
        odist: c_longlong, kind: cufftType, batch: c_longlong, workspace: Out<usize>,
    ) {
        make(plan, Shape::many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], kind, batch)?, workspace)
    }

    queued fn cufftExecC2C(
        plan: cufftHandle, input: Mut<cufftComplex>, output: Mut<cufftComplex>, direction: c_int,
    ) {
        execute(call, plan, CUFFT_C2C, [input, output], direction)
    }

    queued fn cufftExecR2C(plan: cufftHandle, input: Mut<cufftReal>, output: Mut<cufftComplex>) {
        execute(call, plan, CUFFT_R2C, [input, output], CUFFT_FORWARD)
    }

    queued fn cufftExecC2R(plan: cufftHandle, input: Mut<cufftComplex>, output: Mut<cufftReal>) {
        execute(call, plan, CUFFT_C2R, [input, output], CUFFT_INVERSE)
    }

    queued fn cufftExecZ2Z(
        plan: cufftHandle, input: Mut<cufftDoubleComplex>, output: Mut<cufftDoubleComplex>,
        direction: c_int,
    ) {
        execute(call, plan, CUFFT_Z2Z, [input, output], direction)
    }

    queued fn cufftExecD2Z(
        plan: cufftHandle, input: Mut<cufftDoubleReal>, output: Mut<cufftDoubleComplex>,
    ) {
        execute(call, plan, CUFFT_D2Z, [input, output], CUFFT_FORWARD)
    }

    queued fn cufftExecZ2D(
        plan: cufftHandle, input: Mut<cufftDoubleComplex>, output: Mut<cufftDoubleReal>,
    ) {
        execute(call, plan, CUFFT_Z2D, [input, output], CUFFT_INVERSE)
    }
}
