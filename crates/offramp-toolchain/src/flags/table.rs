//! nvcc's flags and hipcc's, and what each means to clang. A new flag is a new row.

use super::Action::{Expands, Joined, Switch, Unsupported, Value};
use super::values::*;
use super::warnings::{Severity, front_end_flags, make_errors, set_severity};
use super::{Action, Flag};
use crate::options::{Goal, Query};

const fn flag(names: &'static [&'static str], help: &'static str, action: Action) -> Flag {
    Flag { names, action, help }
}

const fn ignored(names: &'static [&'static str]) -> Flag {
    flag(names, "", Switch(|_| ()))
}

const fn ignored_with_value(names: &'static [&'static str]) -> Flag {
    flag(names, "", Value("", |_, _| Ok(())))
}

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag(&["-o", "--output-file"], "Write the result here", Value("FILE", output)),
    flag(&["-odir", "--output-directory"], "Without -o, write results here", Value("DIR", output_dir)),
    flag(&["-c", "--compile", "-dw", "--device-w"], "Stop at an object for each source", Switch(|o| stop_at(o, Goal::Objects))),
    flag(&["-dc", "--device-c"], "The same, with -rdc=true", Switch(compile_relocatable)),
    flag(&["-ptx", "--ptx"], "Stop at the PTX of each source", Switch(|o| stop_at(o, Goal::Ptx))),
    flag(&["-fatbin", "--fatbin"], "Stop at an image of each source, for cuModuleLoad", Switch(|o| stop_at(o, Goal::Image))),
    flag(&["--cuda-device-only", "--offload-device-only"], "The same, for hipModuleLoad", Switch(|o| stop_at(o, Goal::Image))),
    flag(&["-cubin", "--cubin"], "The same, named .cubin", Switch(cubin)),
    flag(&["--genco"], "Stop at a module for hipModuleLoad", Switch(|o| stop_at(o, Goal::CodeObject))),
    flag(&["-cuda", "--cuda"], "Stop at C++ that any host compiler can finish", Switch(|o| stop_at(o, Goal::HostSource))),
    flag(&["-E", "--preprocess"], "Print each source, preprocessed", Switch(|o| stop_at(o, Goal::Preprocessed))),
    flag(&["-shared", "--shared"], "Build a shared library", Switch(|o| o.shared = true)),
    flag(&["-lib", "--lib", "--emit-static-lib"], "Build a static library", Switch(|o| stop_at(o, Goal::Archive))),
    flag(&["-dlink", "--device-link"], "Write the object that a host link expects", Switch(|o| stop_at(o, Goal::DeviceLink))),
    flag(&["-run", "--run"], "Build a program, and then run it", Switch(|o| o.runs = true)),
    flag(&["-run-args", "--run-args"], "With these arguments", Value("A,B", run_arguments)),

    flag(&["--on-device"], "Run main itself, in C or C++, as a kernel", Switch(|o| o.on_device = true)),
    flag(&["--blocks"], "With --on-device, in this many blocks", Value("N", blocks)),
    flag(&["--threads"], "And with this many threads in each", Value("N", threads)),
    flag(&["--auto"], "Run the parallel loops of C files as kernels", Switch(|o| o.auto = true)),
    flag(&["--explain"], "With --auto, say what became of each loop", Switch(|o| o.explains = true)),
    flag(&["--emit-cuda"], "With --auto, write the generated source here", Value("FILE", emit_cuda)),

    flag(&["-M", "--generate-dependencies"], "Print a Make rule for each source", Switch(|o| rule(o, Some(Goal::Rules), false))),
    flag(&["-MM", "--generate-nonsystem-dependencies"], "The same, without system headers", Switch(|o| rule(o, Some(Goal::Rules), true))),
    flag(&["-MD", "--generate-dependencies-with-compile"], "Write the rule, and compile too", Switch(|o| rule(o, None, false))),
    flag(&["-MMD", "--generate-nonsystem-dependencies-with-compile"], "The same, without system headers", Switch(|o| rule(o, None, true))),
    flag(&["-MF", "--dependency-output"], "Write the rule here", Joined("FILE", rule_file)),
    flag(&["-MT", "--dependency-target-name"], "The rule's target", Joined("NAME", rule_target)),
    flag(&["-MQ"], "The same, quoted for Make", Joined("NAME", quoted_rule_target)),
    flag(&["-MP", "--generate-dependency-targets"], "Add an empty rule for each header", Switch(|o| o.rule.has_phony_targets = true)),

    flag(&["-rdc", "--relocatable-device-code"], "Let device code link with other files", Value("BOOL", relocatable)),
    flag(&["-fgpu-rdc"], "hipcc's -rdc=true", Switch(|o| o.relocatable = true)),
    flag(&["-fno-gpu-rdc"], "hipcc's -rdc=false", Switch(|o| o.relocatable = false)),
    flag(&["-x", "--x"], "The language of every source", Joined("cu|hip|c++|c", language)),
    flag(&["-std", "--std"], "The language standard; c++17 by default", Value("c++NN", standard)),
    flag(&["-ftemplate-depth", "--ftemplate-depth"], "How deep templates may nest", Value("N", template_depth)),
    flag(&["-noeh", "--no-exceptions"], "No exceptions in host code", Switch(|o| add_host_flag(o, "-fno-exceptions".into()))),

    flag(&["-I", "--include-path"], "Search here for headers", Joined("DIR", |o, v| header_dirs(o, "-I", v))),
    flag(&["-isystem", "--system-include"], "Search here for system headers", Joined("DIR", |o, v| header_dirs(o, "-isystem", v))),
    flag(&["-include", "--pre-include"], "Include this before each source", Value("FILE", pre_include)),
    flag(&["-D", "--define-macro"], "Define a macro", Joined("NAME[=VALUE]", |o, v| macro_flag(o, "-D", v))),
    flag(&["-U", "--undefine-macro"], "Undefine a macro", Joined("NAME", |o, v| macro_flag(o, "-U", v))),
    flag(&["-L", "--library-path"], "Search here for libraries", Joined("DIR", library_dirs)),
    flag(&["-l", "--library"], "Link a library; the runtime always is", Joined("NAME", libraries)),

    flag(&["-O", "--optimize"], "Optimise host code; device code always is", Joined("LEVEL", optimise)),
    flag(&["-g", "--debug"], "Debug information for host code", Switch(|o| o.host.push("-g".into()))),
    flag(&["-pg"], "Instrument host code for gprof", Switch(|o| o.host.push("-pg".into()))),
    flag(&["-lineinfo", "--generate-line-info"], "Line information for device code", Switch(line_info)),
    flag(&["-G", "--device-debug"], "Unoptimised device code, for gdb", Switch(device_debug)),
    flag(&["-arch", "--gpu-architecture"], "The compute capability; 7.0 at least", Value("sm_NN", architecture)),
    flag(&["-gencode", "--generate-code"], "One more; a device runs the newest that fits", Value("arch=...", generate_code)),

    flag(&["--use_fast_math", "-use_fast_math"], "Faster, less exact float functions", Switch(|o| o.math.fast = true)),
    flag(&["--fmad", "-fmad"], "Fuse multiplies with adds; true by default", Value("BOOL", |o, v| set(&mut o.math.contract, v))),
    flag(&["--ftz", "-ftz"], "Flush subnormal floats to zero", Value("BOOL", |o, v| set(&mut o.math.flush_subnormals, v))),
    flag(&["--prec-div", "-prec-div"], "Round float division exactly", Value("BOOL", |o, v| set(&mut o.math.precise_division, v))),
    flag(&["--prec-sqrt", "-prec-sqrt"], "Round float square roots exactly", Value("BOOL", |o, v| set(&mut o.math.precise_sqrt, v))),
    flag(&["--expt-relaxed-constexpr", "-expt-relaxed-constexpr"], "Always allowed; defines its macro",
        Switch(|o| o.common.push("-D__CUDACC_RELAXED_CONSTEXPR__".into()))),
    flag(&["--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda"], "Always allowed; defines its macro",
        Switch(|o| o.common.push("-D__CUDACC_EXTENDED_LAMBDA__".into()))),

    flag(&["--default-stream", "-default-stream", "-fgpu-default-stream"], "legacy, the default, or per-thread", Value("KIND", default_stream)),

    flag(&["-Xcompiler", "--compiler-options"], "Flags for the host compiler, clang", Value("A,B", host_flags)),
    flag(&["-Xlinker", "--linker-options"], "Flags for the linker", Value("A,B", linker_flags)),
    flag(&["-fopenmp"], "OpenMP in host code", Switch(|o| add_host_flag(o, "-fopenmp".into()))),
    flag(&["-ccbin", "--compiler-bindir"], "The project's GCC, or an MPI wrapper", Expands("COMPILER", host_compiler)),
    flag(&["-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", "-forward-unknown-to-host-linker",
        "--forward-unknown-to-host-linker", "-forward-unknown-opts", "--forward-unknown-opts", "--hip-link"],
        "Give unknown flags to clang", Switch(|o| o.forwards_unknown = true)),
    flag(&["--offload-arch", "--amdgpu-target"], "The AMD GPU; gfx9 has 64 lanes a warp", Value("gfxNNN", amd_architecture)),
    flag(&["--options-file", "-optf"], "Read more arguments here, as does @FILE", Expands("FILE", options_files)),
    flag(&["-w", "--disable-warnings"], "No warnings", Switch(|o| o.is_quiet = true)),
    flag(&["-Werror", "--Werror"], "Make errors of all-warnings, or of a kind", Value("KIND", make_errors)),
    flag(&["-Wreorder", "--Wreorder"], "Warn of members initialised out of order", Switch(|o| o.common.push("-Wreorder".into()))),
    flag(&["-Wno-deprecated-declarations", "--Wno-deprecated-declarations"], "Do not warn of what is deprecated",
        Switch(|o| o.common.push("-Wno-deprecated-declarations".into()))),
    flag(&["-diag-suppress", "--diag-suppress"], "Drop these warnings, by nvcc's numbers", Value("N,N", |o, v| set_severity(o, Severity::Suppress, v))),
    flag(&["-diag-warn", "--diag-warn"], "Keep them as warnings", Value("N,N", |o, v| set_severity(o, Severity::Warn, v))),
    flag(&["-diag-error", "--diag-error"], "Make errors of them", Value("N,N", |o, v| set_severity(o, Severity::Error, v))),
    flag(&["-Xcudafe"], "The same, as --diag_suppress=N and its kin", Value("A,B", front_end_flags)),
    flag(&["-v", "--verbose"], "Print each command", Switch(|o| o.verbose = true)),
    flag(&["--version", "-V"], "Print the releases of offramp and of CUDA", Switch(|o| o.query = Some(Query::Version))),
    flag(&["--list-gpu-arch", "-arch-ls"], "List the targets, as compute_NN", Switch(|o| o.query = Some(Query::Targets("compute")))),
    flag(&["--list-gpu-code", "-code-ls"], "The same, as sm_NN", Switch(|o| o.query = Some(Query::Targets("sm")))),

    // How NVIDIA's tools work, and what they report.
    ignored(&["-m64", "--m64"]),
    ignored(&["-link", "--link"]),
    ignored(&["-keep", "--keep", "-save-temps", "--save-temps"]),
    ignored(&["-dlto", "--dlink-time-opt", "-lto", "--lto"]),
    ignored(&["-nodlink", "--no-device-link"]),
    ignored(&["-res-usage", "--resource-usage"]),
    ignored(&["-src-in-ptx", "--source-in-ptx"]),
    ignored(&["-restrict", "--restrict"]),
    ignored(&["-no-compress", "--no-compress"]),
    ignored(&["-extra-device-vectorization", "--extra-device-vectorization"]),
    ignored(&["-allow-unsupported-compiler", "--allow-unsupported-compiler"]),
    ignored(&["-err-no", "--display-error-number"]),
    ignored(&["-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets"]),
    ignored(&["-Wdefault-stream-launch", "--Wdefault-stream-launch",
        "-Wext-lambda-captures-this", "--Wext-lambda-captures-this", "-Wmissing-launch-bounds", "--Wmissing-launch-bounds"]),
    ignored(&["-objtemp", "--objdir-as-tempdir"]),
    ignored(&["-noprof", "--dont-use-profile"]),
    ignored(&["-use-local-env", "--use-local-env"]),
    ignored(&["-nohdinitlist", "--no-host-device-initializer-list"]),
    ignored(&["-nohdmoveforward", "--no-host-device-move-forward"]),
    ignored(&["-keep-device-functions", "--keep-device-functions"]),
    ignored(&["-no-err-no", "--no-display-error-number"]),
    ignored(&["-gen-opt-lto", "--gen-opt-lto"]),
    flag(&["--machine", "-m"], "", Value("", machine)),
    ignored_with_value(&["-code", "--gpu-code"]),
    ignored_with_value(&["-cudart", "--cudart"]),
    ignored_with_value(&["-cudadevrt", "--cudadevrt"]),
    ignored_with_value(&["-keep-dir", "--keep-dir"]),
    ignored_with_value(&["-dopt", "--dopt"]),
    flag(&["-t"], "", Joined("", any_number)),
    ignored_with_value(&["-split-compile", "--split-compile"]),
    ignored_with_value(&["-maxrregcount", "--maxrregcount"]),
    ignored_with_value(&["-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"]),
    ignored_with_value(&["-compress-mode", "--compress-mode"]),
    ignored_with_value(&["-split-compile-extended", "--split-compile-extended"]),
    ignored_with_value(&["-brief-diag", "--brief-diagnostics"]),
    ignored_with_value(&["-opt-info", "--optimization-info"]),
    ignored_with_value(&["-jtd", "--jump-table-density"]),
    ignored_with_value(&["-Ofc", "--Ofast-compile"]),
    ignored_with_value(&["-static-global-template-stub", "--static-global-template-stub"]),
    ignored_with_value(&["-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"]),
    ignored_with_value(&["-Xcicc"]),
    ignored_with_value(&["-Xptxas", "--ptxas-options"]),
    ignored_with_value(&["-Xnvlink", "--nvlink-options"]),
    ignored_with_value(&["-Xfatbin", "--fatbin-options"]),

    // How AMD's work.
    ignored(&["-munsafe-fp-atomics", "-mno-unsafe-fp-atomics"]),
    ignored(&["-mcumode", "-mno-cumode", "-mno-wavefrontsize64"]),
    ignored(&["--offload-compress"]),
    ignored_with_value(&["--rocm-path", "--hip-path", "--rocm-device-lib-path"]),
    ignored_with_value(&["--gpu-max-threads-per-block"]),
    ignored_with_value(&["-mllvm"]),

    flag(&["-optix-ir", "--optix-ir", "-S", "-dryrun", "--dryrun"], "", Unsupported),
    flag(&["-ltoir", "--ltoir", "-ldir", "--libdevice-directory", "-mwavefrontsize64", "-m32", "--m32"], "", Unsupported),
];
