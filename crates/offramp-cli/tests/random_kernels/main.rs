//! Random CUDA source gives the same results on the device as it does as plain C++ on the host.
//!
//! The kernels go through clang, so they have the control flow that real ones have. Under the checker,
//! exactly those that were given a race are reported.

mod expressions;
#[path = "../fuzz/mod.rs"]
mod fuzz;
mod generate;
mod meetings;

use std::ops::Range;

use fuzz::{Choices, Fuzzer, Workspace, build};
use generate::{Purpose, RACY};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/random_kernels");

/// What makes the PTX.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Compiler {
    Cuda,
    /// `offramp cc`, for wavefronts of 64 lanes.
    Hip,
    Clang(&'static str),
}

const COMPILERS: [Compiler; 11] = {
    use Compiler::*;
    [
        Cuda,
        Clang("-O1"),
        Hip,
        Clang("-O2"),
        Cuda,
        Hip,
        Clang("-O3"),
        Clang("-Os"),
        Hip,
        Clang("-O0"),
        Hip,
    ]
};

struct Kernels<const IS_CHECKED: bool> {
    workspace: Workspace,
    /// The values of `OFFRAMP_CPU` that this machine can run.
    cpus: Vec<&'static str>,
    /// How many of the kernels that passed had no race.
    race_free: usize,
}

impl<const IS_CHECKED: bool> Kernels<IS_CHECKED> {
    fn new() -> Self {
        let mut cpus = vec!["native"];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // The baseline takes twice as long to compile for.
            cpus.extend(["x86-64-v3", "x86-64", "native", "x86-64-v3"]);
        }
        let workspace = Workspace::new(SOURCES);
        let mut cc = workspace.cc("-O2 -Xlinker --export-dynamic -o runner");
        build(cc.arg(workspace.source("runner.cpp"))).unwrap();
        Self { workspace, cpus, race_free: 0 }
    }
}

impl<const IS_CHECKED: bool> Fuzzer for Kernels<IS_CHECKED> {
    const USUAL_SEEDS: Range<u64> = 0..if IS_CHECKED { 80 } else { 360 };
    const BATCH: usize = 20;

    fn generate(&self, choices: &mut Choices) -> String {
        generate::kernel(choices, if IS_CHECKED { Purpose::Checker } else { Purpose::Results })
    }

    fn first_failure(&mut self, cases: &[String], variant: u64) -> Option<(usize, String)> {
        let compiler = COMPILERS[variant as usize % COMPILERS.len()];
        let lanes = if compiler == Compiler::Hip { 64 } else { 32 };
        let cpu = self.cpus[variant as usize % self.cpus.len()];
        let mut source = format!("#define LANES {lanes}\n#include \"prelude.h\"\n");
        for (index, case) in cases.iter().enumerate() {
            source += &format!("#define NAME k{index}\n{case}#undef NAME\n");
        }
        let workspace = &self.workspace;
        workspace.write("k.cu", &source);

        build(&mut workspace.clang("-x c++ -shared -fPIC -nostdlib -o k.so k.cu")).unwrap();
        let mut to_ptx = match compiler {
            Compiler::Cuda => workspace.cc("-arch=sm_80 -ptx k.cu"),
            Compiler::Hip => workspace.cc("-x hip --offload-arch=gfx90a -ptx k.cu"),
            Compiler::Clang(level) => workspace.clang(&format!(
                "--cuda-device-only -nocudainc -nocudalib {level} --offload-arch=sm_80 \
                 --cuda-feature=+ptx80 -S -o k.ptx k.cu"
            )),
        };
        build(&mut to_ptx).unwrap();
        let mut runner = workspace.program("runner");
        runner.args(["k.ptx", "./k.so", &cases.len().to_string()]).env("OFFRAMP_CPU", cpu);
        runner.env("OFFRAMP_CHECK", if IS_CHECKED { "1" } else { "0" });
        let output = runner.env("OFFRAMP_COMPUTE_CAPABILITY", "8.0").output().unwrap();
        let passed = String::from_utf8_lossy(&output.stdout).lines().count();
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_misjudged = |&index: &usize| {
            let name = format!("in kernel `k{index}`");
            let mut reports = errors.lines().filter(|it| it.contains(&name)).peekable();
            reports.peek().is_some() != cases[index].contains(RACY)
                || reports.any(|it| !it.contains("race on"))
        };
        let failed = (0..passed).find(is_misjudged).or((passed < cases.len()).then_some(passed));
        let right = &cases[..failed.unwrap_or(passed)];
        self.race_free += right.iter().filter(|it| !it.contains(RACY)).count();
        failed.map(|index| {
            (index, format!("with {compiler:?} for {cpu}, {}: {errors}", output.status))
        })
    }
}

#[test]
fn kernels_agree_with_the_host() {
    fuzz::run(&mut Kernels::<false>::new());
}

#[test]
fn the_checker_reports_their_races_and_nothing_else() {
    let mut kernels = Kernels::<true>::new();
    let count = fuzz::run(&mut kernels);
    eprintln!("{} of {count} checked kernels had no race", kernels.race_free);
}
