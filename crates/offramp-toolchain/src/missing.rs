//! Explaining that a build wants a part of CUDA or ROCm that offramp lacks.
//!
//! This reads what clang and the linker said. A header that held an `#error` would hide the user's
//! own copy, and pass the test of `__has_include`.

/// Each library, with how the names of its headers and of its binaries start, in lower case.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("Thrust", &["thrust/"]),
    ("CUB", &["cub/"]),
    ("libcu++", &["cuda/", "nv/target"]),
    ("cuBLAS", &["cublas", "nvblas"]),
    ("cuDNN", &["cudnn"]),
    ("cuFFT", &["cufft"]),
    ("cuRAND", &["curand"]),
    ("cuSOLVER", &["cusolver"]),
    ("cuSPARSE", &["cusparse"]),
    ("cuTENSOR", &["cutensor"]),
    ("CUPTI", &["cupti"]),
    ("NCCL", &["nccl"]),
    ("NPP", &["npp"]),
    ("nvJPEG", &["nvjpeg"]),
    ("NVRTC", &["nvrtc"]),
    ("this part of NVTX", &["nvtoolsext", "nvtx3/"]),
    ("tensor cores", &["mma.h", "rocwmma"]),
    ("graphics interoperation", &["cuda_gl_", "cuda_egl_", "cuda_vdpau_", "cudagl.h", "cudaegl.h"]),
    (
        "this part of CUDA",
        &["cuda_fp8", "cuda_pipeline", "cuda_awbarrier", "cuda_occupancy", "cooperative_groups/"],
    ),
    ("hipBLAS or rocBLAS", &["hipblas", "rocblas"]),
    ("hipCUB or rocPRIM", &["hipcub", "rocprim"]),
    ("hipFFT or rocFFT", &["hipfft", "rocfft"]),
    ("hipRAND or rocRAND", &["hiprand", "rocrand"]),
    ("hipRTC", &["hiprtc", "hip/hiprtc"]),
    ("hipSOLVER or rocSOLVER", &["hipsolver", "rocsolver"]),
    ("hipSPARSE or rocSPARSE", &["hipsparse", "rocsparse"]),
    ("MIOpen", &["miopen"]),
    ("RCCL", &["rccl"]),
    ("ROCTX", &["roctx", "roctracer"]),
];

/// How clang's errors quote the names that a program with textures uses first.
const TEXTURE_NAMES: &[&str] = &[
    "'texture'",
    "'cudaTexture",
    "'cudaSurface",
    "'cudaReadMode",
    "'cudaChannelFormat",
    "'cudaArray",
    "'hipTexture",
    "'hipSurface",
    "'hipReadMode",
    "'hipChannelFormat",
    "'hipArray",
];

/// A line that says which of them `diagnostics` miss, if they miss one.
pub(crate) fn explain(diagnostics: &str) -> Option<String> {
    let is_texture = |line: &str| {
        line.contains("error: ") && TEXTURE_NAMES.iter().any(|name| line.contains(name))
    };
    missing_library(diagnostics).or_else(|| {
        let note = "note: offramp does not provide textures, surfaces or CUDA arrays";
        diagnostics.lines().any(is_texture).then(|| note.into())
    })
}

fn missing_library(diagnostics: &str) -> Option<String> {
    diagnostics.lines().filter_map(missing_name).find_map(|name| {
        let lower = name.to_lowercase();
        let has = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
        let (library, _) = LIBRARIES.iter().find(|(_, starts)| has(starts))?;
        Some(format!(
            "note: offramp does not provide {library}, so `{name}` is missing; \
             -I and -L can name a copy of your own"
        ))
    })
}

fn missing_name(line: &str) -> Option<&str> {
    let header = || line.split_once("' file not found")?.0.rsplit('\'').next();
    let library = || line.split_once(" -l").filter(|(before, _)| before.contains(" find"));
    header().or_else(|| library()?.1.split(':').next())
}
