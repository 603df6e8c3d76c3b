//! Explaining that a build wants a part of CUDA or ROCm that offramp lacks.
//!
//! This reads what clang and the linker said. A header that held an `#error` would hide the user's
//! own copy, and pass the test of `__has_include`.

use crate::cccl;

/// Each library, with how the names of its headers and of its binaries start, in lower case.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("this part of cuBLAS", &["cublas", "nvblas"]),
    ("cuDNN", &["cudnn"]),
    ("this part of cuFFT", &["cufft"]),
    ("this part of cuRAND", &["curand"]),
    ("cuSOLVER", &["cusolver"]),
    ("this part of cuSPARSE", &["cusparse"]),
    ("cuTENSOR", &["cutensor"]),
    ("CUPTI", &["cupti"]),
    ("NCCL", &["nccl"]),
    ("NPP", &["npp"]),
    ("nvJPEG", &["nvjpeg"]),
    ("this part of NVTX", &["nvtoolsext", "nvtx3/"]),
    ("rocWMMA", &["rocwmma"]),
    ("graphics interoperation", &["cuda_egl_", "cuda_vdpau_", "cudagl.h", "cudaegl.h"]),
    ("rocBLAS", &["rocblas"]),
    ("hipCUB or rocPRIM", &["hipcub", "rocprim"]),
    ("rocFFT", &["rocfft"]),
    ("rocRAND", &["rocrand"]),
    ("hipSOLVER or rocSOLVER", &["hipsolver", "rocsolver"]),
    ("rocSPARSE", &["rocsparse"]),
    ("MIOpen", &["miopen"]),
    ("RCCL", &["rccl"]),
    ("ROCTX", &["roctx", "roctracer"]),
];

/// A line that says which of them `diagnostics` miss, if they miss one.
pub(crate) fn explain(diagnostics: &str) -> Option<String> {
    diagnostics.lines().filter_map(missing_name).find_map(|name| {
        let lower = name.to_lowercase();
        let has = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
        if has(&["thrust/", "cub/", "cuda/", "nv/target"]) {
            return Some(format!("note: `{name}` is part of CCCL. {}", cccl::ADVICE));
        }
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
