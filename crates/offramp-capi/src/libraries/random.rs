//! cuRAND's interface for the host. `curand_kernel.h` is all of the one for kernels.

use std::ffi::{c_int, c_uint, c_ulonglong};
use std::sync::{Arc, LazyLock};

use offramp_libraries::random::{
    Distribution, Engine, MOST_DIMENSIONS, Sequence, direction_vectors, scramble_constant,
};
use offramp_libraries::{Format, Work};
use offramp_process::contexts;
use offramp_process::handles::Handles;
use offramp_runtime::{Address, Cause};
use parking_lot::Mutex;

use super::entry::{Call, Error, Library, Result, require, unsupported};
use super::submission::Submission;
use super::types::*;
use super::vendor::Vendor;
use crate::entry::Out;
use crate::types::cudaStream_t;

const VERSION: [c_int; 3] = [10, 3, 1];

pub type curandGenerator_t = usize;
/// The bits of its mean, which is all that a kernel needs.
pub type curandDiscreteDistribution_t = u64;
pub enum curandDirectionVectors32_t {}
pub enum curandDirectionVectors64_t {}

enumerations! {
    enum curandStatus {
        CURAND_STATUS_SUCCESS = 0,
        CURAND_STATUS_VERSION_MISMATCH = 100,
        CURAND_STATUS_NOT_INITIALIZED = 101,
        CURAND_STATUS_ALLOCATION_FAILED = 102,
        CURAND_STATUS_TYPE_ERROR = 103,
        CURAND_STATUS_OUT_OF_RANGE = 104,
        CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
        CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106,
        CURAND_STATUS_LAUNCH_FAILURE = 201,
        CURAND_STATUS_PREEXISTING_FAILURE = 202,
        CURAND_STATUS_INITIALIZATION_FAILED = 203,
        CURAND_STATUS_ARCH_MISMATCH = 204,
        CURAND_STATUS_INTERNAL_ERROR = 999,
    }
    enum curandRngType {
        CURAND_RNG_TEST = 0,
        CURAND_RNG_PSEUDO_DEFAULT = 100,
        CURAND_RNG_PSEUDO_XORWOW = 101,
        CURAND_RNG_PSEUDO_MRG32K3A = 121,
        CURAND_RNG_PSEUDO_MTGP32 = 141,
        CURAND_RNG_PSEUDO_MT19937 = 142,
        CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
        CURAND_RNG_QUASI_DEFAULT = 200,
        CURAND_RNG_QUASI_SOBOL32 = 201,
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 = 202,
        CURAND_RNG_QUASI_SOBOL64 = 203,
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL64 = 204,
    }
    enum curandOrdering {
        CURAND_ORDERING_PSEUDO_BEST = 100,
        CURAND_ORDERING_PSEUDO_DEFAULT = 101,
        CURAND_ORDERING_PSEUDO_SEEDED = 102,
        CURAND_ORDERING_PSEUDO_LEGACY = 103,
        CURAND_ORDERING_PSEUDO_DYNAMIC = 104,
        CURAND_ORDERING_QUASI_DEFAULT = 201,
    }
    enum curandDirectionVectorSet {
        CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101,
        CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6 = 102,
        CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103,
        CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6 = 104,
    }
}

static RAND: Library = Library {
    name: "cuRAND",
    statuses: [
        CURAND_STATUS_NOT_INITIALIZED.0,
        CURAND_STATUS_OUT_OF_RANGE.0,
        CURAND_STATUS_TYPE_ERROR.0,
        CURAND_STATUS_ALLOCATION_FAILED.0,
        CURAND_STATUS_LAUNCH_FAILURE.0,
    ],
    vendor: Vendor::new("libcurand.so", &[10], "curandSetStream"),
};

static GENERATORS: Handles<Mutex<Generator>> = Handles::new("generator", Cause::InvalidHandle);

struct Generator {
    engine: Engine,
    is_on_host: bool,
    stream: cudaStream_t,
    seed: u64,
    offset: u64,
    dimensions: usize,
    /// It starts again from the offset after any setting but the stream has changed.
    sequence: Option<Arc<Sequence>>,
}

fn check(holds: bool, status: curandStatus) -> Result {
    if holds { Ok(()) } else { Err(Error::Status(status.0)) }
}

fn create(place: Out<curandGenerator_t>, kind: curandRngType, is_on_host: bool) -> Result {
    let sobol = |is_wide, is_scrambled| Engine::Sobol { is_wide, is_scrambled };
    let engine = match kind {
        CURAND_RNG_PSEUDO_DEFAULT | CURAND_RNG_PSEUDO_XORWOW => Engine::Xorwow,
        CURAND_RNG_PSEUDO_MRG32K3A => Engine::Mrg32k3a,
        CURAND_RNG_PSEUDO_PHILOX4_32_10 => Engine::Philox,
        CURAND_RNG_QUASI_DEFAULT | CURAND_RNG_QUASI_SOBOL32 => sobol(false, false),
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 => sobol(false, true),
        CURAND_RNG_QUASI_SOBOL64 => sobol(true, false),
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL64 => sobol(true, true),
        CURAND_RNG_PSEUDO_MTGP32 | CURAND_RNG_PSEUDO_MT19937 => {
            return unsupported("the Mersenne Twister");
        }
        _ => return Err(Error::Status(CURAND_STATUS_TYPE_ERROR.0)),
    };
    let generator = Generator {
        engine,
        is_on_host,
        stream: 0,
        seed: 0,
        offset: 0,
        dimensions: 1,
        sequence: None,
    };
    Ok(place.set_with(|| Ok(GENERATORS.insert(Mutex::new(generator))))?)
}

fn find(generator: curandGenerator_t) -> Result<Arc<Mutex<Generator>>> {
    GENERATORS.get(generator).map_err(|_| Error::NoHandle)
}

/// `change` is also told whether the generator is quasirandom.
fn restart(
    generator: curandGenerator_t,
    change: impl FnOnce(&mut Generator, bool) -> Result,
) -> Result {
    let generator = find(generator)?;
    let it = &mut *generator.lock();
    change(it, matches!(it.engine, Engine::Sobol { .. })).map(|()| it.sequence = None)
}

fn normal(mean: impl Into<f64>, deviation: impl Into<f64>, is_exponentiated: bool) -> Distribution {
    Distribution::Normal { mean: mean.into(), deviation: deviation.into(), is_exponentiated }
}

/// # Safety
/// As for a call's body.
unsafe fn generate(
    call: Call,
    generator: curandGenerator_t,
    distribution: Distribution,
    output: Address,
    format: Format,
    count: usize,
) -> Result {
    let generator = find(generator)?;
    let it = &mut *generator.lock();
    let Generator { engine, seed, offset, dimensions, .. } = *it;
    let multiple = match (engine, distribution) {
        (Engine::Sobol { .. }, _) => dimensions,
        (_, Distribution::Normal { .. }) => 2,
        _ => 1,
    };
    check(count.is_multiple_of(multiple), CURAND_STATUS_LENGTH_NOT_MULTIPLE)?;
    let is_wide = matches!(engine, Engine::Sobol { is_wide: true, .. });
    check(
        !matches!(distribution, Distribution::Bits) || is_wide == (format == Format::I64),
        CURAND_STATUS_TYPE_ERROR,
    )?;
    let sequence =
        it.sequence.get_or_insert_with(|| Sequence::new(engine, seed, offset, dimensions));
    let add = |work: &mut Work| work.generate(sequence, distribution, output, format, count);
    if !it.is_on_host {
        // SAFETY: the contract is the same.
        return unsafe { Submission::new(call, it.stream, false)?.run(add) };
    }
    require((output != 0 || count == 0) && output.is_multiple_of(format.bytes() as u64))?;
    let mut work = Work::new(call.name(), 1);
    // SAFETY: the caller vouches for the room, and the work runs at once.
    unsafe { work.write_to_host() };
    add(&mut work);
    Ok(work.run_on_host()?)
}

/// The address of a table that `items` makes at its first use.
macro_rules! table {
    ($type:ty, $items:expr) => {{
        static TABLE: LazyLock<Vec<$type>> = LazyLock::new(|| $items.collect());
        TABLE.as_ptr().expose_provenance() as Address
    }};
}

library_calls! { RAND, call;
    plain fn curandCreateGenerator(generator: Out<curandGenerator_t>, kind: curandRngType) {
        contexts::current_device()?.context.check()?;
        create(generator, kind, false)
    }

    plain fn curandCreateGeneratorHost(generator: Out<curandGenerator_t>, kind: curandRngType) {
        create(generator, kind, true)
    }

    own fn curandDestroyGenerator(generator: curandGenerator_t) {
        if RAND.forwards()? { RAND.destroy(call, generator) } else { GENERATORS.remove(generator).map_err(|_| Error::NoHandle) }
    }

    own fn curandSetStream(generator: curandGenerator_t, stream: cudaStream_t) {
        match RAND.forwards()? {
            true => RAND.set_stream(generator, stream),
            false => find(generator)?.lock().stream = stream,
        }
        Ok(())
    }

    plain fn curandGetVersion(version: Out<c_int>) {
        Ok(version.set(VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2])?)
    }

    plain fn curandGetProperty(property: libraryPropertyType, value: Out<c_int>) {
        property.answer(VERSION, value)
    }

    plain fn curandSetPseudoRandomGeneratorSeed(generator: curandGenerator_t, seed: c_ulonglong) {
        restart(generator, |it, is_quasi| check(!is_quasi, CURAND_STATUS_TYPE_ERROR).map(|()| it.seed = seed))
    }

    plain fn curandSetGeneratorOffset(generator: curandGenerator_t, offset: c_ulonglong) {
        restart(generator, |it, _| {
            it.offset = offset;
            Ok(())
        })
    }

    /// Every ordering is the same one.
    plain fn curandSetGeneratorOrdering(generator: curandGenerator_t, order: curandOrdering) {
        restart(generator, |_, is_quasi| require(order.is_named() && is_quasi == (order == CURAND_ORDERING_QUASI_DEFAULT)))
    }

    plain fn curandSetQuasiRandomGeneratorDimensions(
        generator: curandGenerator_t, dimensions: c_uint,
    ) {
        restart(generator, |it, is_quasi| {
            check(is_quasi, CURAND_STATUS_TYPE_ERROR)?;
            require((1..=MOST_DIMENSIONS).contains(&(dimensions as usize))).map(|()| it.dimensions = dimensions as usize)
        })
    }

    queued fn curandGenerateSeeds(generator: curandGenerator_t) {
        find(generator).map(drop)
    }

    queued fn curandGenerate(generator: curandGenerator_t, output: Mut<c_uint>, count: usize) {
        generate(call, generator, Distribution::Bits, output, Format::I32, count)
    }

    queued fn curandGenerateLongLong(
        generator: curandGenerator_t, output: Mut<c_ulonglong>, count: usize,
    ) {
        generate(call, generator, Distribution::Bits, output, Format::I64, count)
    }

    queued fn curandGenerateUniform(generator: curandGenerator_t, output: Mut<f32>, count: usize) {
        generate(call, generator, Distribution::Uniform, output, Format::F32, count)
    }

    queued fn curandGenerateNormal(
        generator: curandGenerator_t, output: Mut<f32>, count: usize, mean: f32, deviation: f32,
    ) {
        generate(call, generator, normal(mean, deviation, false), output, Format::F32, count)
    }

    queued fn curandGenerateLogNormal(
        generator: curandGenerator_t, output: Mut<f32>, count: usize, mean: f32, deviation: f32,
    ) {
        generate(call, generator, normal(mean, deviation, true), output, Format::F32, count)
    }

    queued fn curandGenerateUniformDouble(
        generator: curandGenerator_t, output: Mut<f64>, count: usize,
    ) {
        generate(call, generator, Distribution::Uniform, output, Format::F64, count)
    }

    queued fn curandGenerateNormalDouble(
        generator: curandGenerator_t, output: Mut<f64>, count: usize, mean: f64, deviation: f64,
    ) {
        generate(call, generator, normal(mean, deviation, false), output, Format::F64, count)
    }

    queued fn curandGenerateLogNormalDouble(
        generator: curandGenerator_t, output: Mut<f64>, count: usize, mean: f64, deviation: f64,
    ) {
        generate(call, generator, normal(mean, deviation, true), output, Format::F64, count)
    }

    queued fn curandGeneratePoisson(
        generator: curandGenerator_t, output: Mut<c_uint>, count: usize, mean: f64,
    ) {
        require(mean > 0.0 && mean <= 2e9)?;
        generate(call, generator, Distribution::Poisson(mean), output, Format::I32, count)
    }

    /// These serve offramp's own device code, on any device.
    own fn curandCreatePoissonDistribution(
        mean: f64, distribution: Out<curandDiscreteDistribution_t>,
    ) {
        require(mean > 0.0 && mean <= 400_000.0)?;
        Ok(distribution.set(mean.to_bits())?)
    }

    own fn curandDestroyDistribution(distribution: curandDiscreteDistribution_t) {
        if distribution == 0 { Err(Error::NoHandle) } else { Ok(()) }
    }

    own fn curandGetDirectionVectors32(
        vectors: Out<Mut<curandDirectionVectors32_t>>, set: curandDirectionVectorSet,
    ) {
        require(matches!(set, CURAND_DIRECTION_VECTORS_32_JOEKUO6 | CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6))?;
        Ok(vectors.set(table!(u32, (0..MOST_DIMENSIONS).flat_map(|it| &direction_vectors(it)[..32]).map(|it| (it >> 32) as u32)))?)
    }

    own fn curandGetDirectionVectors64(
        vectors: Out<Mut<curandDirectionVectors64_t>>, set: curandDirectionVectorSet,
    ) {
        require(matches!(set, CURAND_DIRECTION_VECTORS_64_JOEKUO6 | CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6))?;
        Ok(vectors.set(table!(u64, (0..MOST_DIMENSIONS).flat_map(direction_vectors).copied()))?)
    }

    own fn curandGetScrambleConstants32(constants: Out<Mut<c_uint>>) {
        Ok(constants.set(table!(u32, (0..MOST_DIMENSIONS).map(|it| (scramble_constant(it) >> 32) as u32)))?)
    }

    own fn curandGetScrambleConstants64(constants: Out<Mut<c_ulonglong>>) {
        Ok(constants.set(table!(u64, (0..MOST_DIMENSIONS).map(scramble_constant)))?)
    }
}
