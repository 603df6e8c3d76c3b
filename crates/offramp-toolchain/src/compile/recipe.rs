//! The flags that make clang behave as nvcc does.

use crate::options::{Dialect, Math};

/// What nvcc and GCC accept quietly, and existing programs therefore contain.
pub(super) const DIALECT: &[&str] = &[
    "-Wno-register",
    "-Wno-vla-cxx-extension",
    "-Wno-error=c++11-narrowing",
    "-Wno-error=reserved-user-defined-literal",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-error=non-pod-varargs",
    "-Wno-inconsistent-missing-override",
    "-Wno-cuda-compat",
    "-Wno-error=invalid-constexpr",
    "-fno-strict-return",
];

/// Has clang tell of a function whose declarations differ in their qualifiers.
pub(super) const REDECLARATIONS: &[&str] = &["-Wnvcc-compat", "-Wno-error=nvcc-compat"];

/// For preprocessed source that is being respelt.
pub(super) const LENIENT: &[&str] = &[
    "-Xclang=-fno-diagnostics-use-presumed-location",
    "-fno-diagnostics-show-line-numbers",
    "-ferror-limit=0",
    "-Wno-fatal-errors",
    // clang spares a macro's text these, and can no longer tell it from the rest.
    "-Wno-gnu-line-marker",
    "-Wno-parentheses",
    "-Wno-dangling-else",
    "-Wno-empty-body",
    "-Wno-misleading-indentation",
    "-Wno-old-style-cast",
    "-Wno-zero-as-null-pointer-constant",
    "-Wno-constant-logical-operand",
    "-Wno-tautological-compare",
    "-Wno-self-assign",
    "-Wno-unused-value",
];

/// Lets device code call the host's functions, for the pass that does not compile it.
pub(super) const LENIENT_HOST: &[&str] = &["-Xclang=--hipstdpar"];

/// Has it pass over any failed call in what it does not compile. It may then miss a template's
/// instance, which fails the link or the launch, so this is the last resort.
pub(super) const UNCHECKED_CALLS: &[&str] = &["-Xclang=-fgpu-defer-diag"];

/// Has it read a template's body only when that is used, as nvcc does.
pub(super) const LATE_TEMPLATES: &[&str] =
    &["-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20"];

/// Old C, of which GCC 12 only warns.
pub(super) const C_DIALECT: &[&str] = &[
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=return-mismatch",
];

pub(super) const GPU: &[&str] = &[
    "-nocudainc",
    "-nocudalib",
    // Whatever toolkit is installed must have no say.
    "--cuda-path=/dev/null",
    "--no-offload-new-driver",
    // Chooses the launch and registration calls of current CUDA.
    "-Xclang",
    "-target-sdk-version=12.0",
    "-D__CUDACC__",
    // Tells the headers that the IR will be edited.
    "-D__OFFRAMP_CC",
    "-Wno-pass-failed",
];

/// The headers need C++11, which takes nearly all that C++03 does.
pub(super) fn gpu_standard(flag: &str) -> &str {
    if flag.ends_with("++98") || flag.ends_with("++03") { "-std=gnu++11" } else { flag }
}

pub(super) fn macros(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Cuda => &["-D__NVCC__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__"],
        Dialect::Hip => &["-D__HIPCC__", "-D__HIP__"],
    }
}

/// For both passes over HIP that is built for an AMD GPU with wavefronts of 64 lanes.
pub(super) fn wavefront_macros(target: &str) -> [String; 3] {
    [
        format!("-D__OFFRAMP_WAVEFRONTS=\"{target}\""),
        "-D__AMDGCN_WAVEFRONT_SIZE=64".into(),
        "-D__AMDGCN_WAVEFRONT_SIZE__=64".into(),
    ]
}

/// For the device's pass.
pub(super) fn amd_device_macros(target: &str) -> Vec<String> {
    let names = [&target.replace('-', "_"), &target[..4].to_uppercase(), "AMDGCN", "AMDGPU", "AMD"];
    let texts = ["processor", "target_id"].map(|it| format!("-D__amdgcn_{it}__=\"{target}\""));
    names.map(|name| format!("-D__{name}__")).into_iter().chain(texts).collect()
}

pub(super) const RELOCATABLE: &[&str] = &["-fgpu-rdc", "-D__CUDACC_RDC__"];

pub(super) const DEVICE: &[&str] =
    &["--cuda-device-only", CLAMPING_CASTS, MARKING_COPIES, UNSET_ARGUMENTS];

/// A shuffle is passed a variable that only its source lane has set. LLVM would conclude that all lanes have.
const UNSET_ARGUMENTS: &str = "-Xclang=-no-enable-noundef-analysis";

const CLAMPING_CASTS: &str = "-fno-strict-float-cast-overflow";

/// For `ir::arguments`.
const MARKING_COPIES: &str = "-Xclang=-fpass-by-value-is-noalias";

/// For a file whose host code names a variable that clang leaves out of the device's.
pub(super) const EVERY_VARIABLE: &[&str] = &["-fkeep-persistent-storage-variables"];

/// For a file in which the optimiser makes a `switch` into a table that PTX does not allow.
pub(super) const NO_SWITCH_TABLES: &[&str] = &["-mllvm", "-switch-to-lookup=false"];

/// Has the [`BACK_END`] give IR again, in which functions are inlined.
pub(super) const INLINING: &[&str] =
    &["-emit-llvm", "-fno-unroll-loops", "-mllvm", "-switch-to-lookup=false"];

/// How the device's IR becomes PTX in the [`BACK_END`]. The front end prepares for it.
pub(super) const DEVICE_CODE: &[&str] = &[
    "--cuda-feature=+ptx80",
    "-O3",
    // Reading an array as float4, or a float as an int, is everyday CUDA. The front end still tags
    // accesses with their types, for `ir::alignment`.
    "-mllvm",
    "-enable-tbaa=false",
    // A pointer's state space is known only once its function is inlined.
    "-mllvm",
    "-inline-threshold=2000",
    // A loop and its remainder take twice as long to compile, and twice the guesses to predict.
    // NVIDIA's driver unrolls by itself.
    "-mllvm",
    "-unroll-runtime=false",
    "-mllvm",
    "-enable-memcpyopt-without-libcalls",
    "-fno-verbose-asm",
    "-S",
];

/// How it becomes bitcode instead.
pub(super) const BITCODE: &[&str] = &["--cuda-feature=+ptx80", "-O3", "-c", "-emit-llvm"];

pub(super) const BACK_END: &[&str] =
    &["--target=nvptx64-nvidia-cuda", "-nogpulib", "--cuda-path=/dev/null", "-Wno-pass-failed"];

/// How a whole program's source is read. The host's headers must leave calls as calls.
pub(super) const ON_DEVICE: &[&str] = &[
    "-nostdinc",
    "-fno-builtin",
    "-fmath-errno",
    "-fno-strict-aliasing",
    CLAMPING_CASTS,
    MARKING_COPIES,
    "-D__NO_CTYPE",
    "-D__NO_INLINE__",
    "-D__regparm__(count)=",
    "-D__linux__",
    "-D__unix__",
    // Empty, as programs define it.
    "-D_GNU_SOURCE=",
    "-U_FORTIFY_SOURCE",
];

/// Keeps each instruction's line, for the linker's errors. No pass has this name.
pub(super) const TRACK_LINES: &str = "-Rpass=^$";

/// There is no unwinding, so a `throw` ends the program.
pub(super) const ON_DEVICE_CXX: &[&str] = &["-fexceptions", "-fignore-exceptions"];

/// clang refuses variable-length arrays and thread-local variables for PTX, with these words.
pub(super) const REFUSED_FOR_PTX: [&str; 2] = [
    "variable length arrays are not supported for the current target",
    "thread-local storage is not supported for the current target",
];

/// For SYCL it puts off those errors until a kernel needs the function, and there is no kernel.
/// `ir::undo_sycl` takes back the rest. The mode has no run-time type information.
pub(super) const AS_FOR_SYCL: &[&str] = &[
    "-Xclang=-fsycl-is-device",
    "-Xclang=-femit-all-decls",
    "-U__SYCL_DEVICE_ONLY__",
    "-USYCL_LANGUAGE_VERSION",
    "-fno-rtti",
];

/// How its IR becomes PTX. Unlike a kernel's, its loops are not worth unrolling.
pub(super) const ON_DEVICE_CODE: &[&str] = &[
    "--cuda-feature=+ptx80",
    "-O2",
    "-fno-unroll-loops",
    // LLVM multiplies these by 11 for PTX. This much is what it inlines for the host.
    "-mllvm=-inline-threshold=20",
    "-mllvm=-inlinehint-threshold=30",
    // For `__int128` LLVM would call a library, which it cannot do for PTX.
    "-mllvm=-expand-fp-convert-bits=64",
    // The C library runs the constructors.
    "-mllvm=-nvptx-emit-init-fini-kernel=false",
    "-fno-verbose-asm",
    "-S",
];

pub(super) const HOST: &[&str] = &[
    "--cuda-host-only",
    // The image is empty for now.
    "-Xclang",
    "-fcuda-include-gpubinary",
    "-Xclang",
    "/dev/null",
];

/// The optimiser would reason about what is yet to be edited.
pub(super) const UNOPTIMISED_IR: &[&str] = &["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S"];

pub(super) fn math_flags(math: Math) -> Vec<&'static str> {
    let contract = math.contract.unwrap_or(true);
    let mut flags =
        vec![if contract { "-ffp-contract=fast-honor-pragmas" } else { "-ffp-contract=off" }];
    if math.flush_subnormals.unwrap_or(math.fast) {
        flags.extend(["-fgpu-flush-denormals-to-zero", "-D__CUDA_FTZ"]);
    }
    if !math.precise_division.unwrap_or(!math.fast) {
        flags.extend(["-mllvm", "-nvptx-prec-divf32=1"]);
    }
    if !math.precise_sqrt.unwrap_or(!math.fast) {
        flags.extend(["-mllvm", "-nvptx-prec-sqrtf32=0"]);
    }
    flags
}
