//! What a GPU has one instruction for becomes that instruction.

use crate::sandbox::{Expect, Sandbox};

/// The type, a call on `a`, `b`, `c` and `p`, the first target that has the instruction, and that.
const SINGLE: &[(&str, &str, u32, &str)] = &[
    ("half", "a + b", 70, "add.f16"),
    ("half2", "__hmul2_rn(a, b)", 70, "mul.rn.f16x2"),
    ("half2", "__hsub2_sat(a, b)", 70, "sub.sat.f16x2"),
    ("half2", "__hfma2(a, b, c)", 70, "fma.rn.f16x2"),
    ("half2", "__habs2(a)", 70, "abs.f16x2"),
    ("half2", "__hltu2(a, b)", 70, "set.ltu.f16x2.f16x2"),
    ("half2", "atomicAdd(p, a)", 70, "atom.add.noftz.f16x2"),
    ("int", "atomicCAS(p, a, b)", 70, "atom.cas.b32"),
    ("int", "atomicCAS_block(p, a, b)", 70, "atom.cta.cas.b32"),
    ("float", "__tanhf(a)", 75, "tanh.approx.f32"),
    ("half2", "h2tanh_approx(a)", 75, "tanh.approx.f16x2"),
    ("half2", "__hmax2(a, b)", 80, "max.f16x2"),
    ("half", "__hmin_nan(a, b)", 80, "min.NaN.f16"),
    ("half2", "__hfma2_relu(a, b, c)", 80, "fma.rn.relu.f16x2"),
    ("nv_bfloat16", "__hfma(a, b, c)", 80, "fma.rn.bf16"),
    ("nv_bfloat162", "__hfma2(a, b, c)", 80, "fma.rn.bf16x2"),
    ("nv_bfloat162", "__hmax2(a, b)", 80, "max.bf16x2"),
    ("float", "__builtin_bit_cast(float, __floats2bfloat162_rn(a, b))", 80, "cvt.rn.bf16x2.f32"),
    ("nv_bfloat162", "a * b", 90, "mul.bf16x2"),
    ("nv_bfloat162", "atomicAdd(p, a)", 90, "atom.add.noftz.bf16x2"),
];

#[test]
fn the_headers_give_one_instruction_of_ptx() {
    let sandbox = Sandbox::new();
    for target in [70, 75, 80, 90] {
        let calls = Vec::from_iter(SINGLE.iter().filter(|it| it.2 <= target));
        let kernels = calls.iter().enumerate().map(|(index, (ty, call, ..))| {
            format!("__global__ void k{index}({ty} *p) {{ {ty} a = p[1], b = p[2], c = p[3]; p[4] = {call}; }}\n")
        });
        sandbox.write("a.cu", format!("#include <cuda_bf16.h>\n{}", String::from_iter(kernels)));
        sandbox.offramp(&format!("cc -ptx -arch=sm_{target} a.cu")).succeeds();
        let ptx = sandbox.read("a.ptx");
        let bodies = Vec::from_iter(ptx.split(".entry").skip(1));
        assert_eq!(bodies.len(), calls.len());
        for (body, (_, call, _, instruction)) in bodies.iter().zip(calls) {
            let opcodes = body
                .lines()
                .filter(|line| line.ends_with(';'))
                .flat_map(|it| it.split_whitespace().next());
            let is_work = |opcode: &&str| {
                !["ld.", "st.", "cvta.", ".reg", "ret"].iter().any(|it| opcode.starts_with(it))
            };
            assert_eq!(Vec::from_iter(opcodes.filter(is_work)), [*instruction], "{call}: {body}");
        }
    }
}

#[test]
fn amd_gets_its_own_atomics_and_estimates() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cu",
        "__global__ void own(float *f, int *i) {
          f[1] = atomicAdd(f, __expf(f[2]) + __logf(f[3]) + __sinf(f[4]) + __cosf(f[5]) + rsqrtf(f[6]));
          i[1] = atomicMax(i, i[2]) + atomicOr(i + 3, i[4]);
        }",
    );
    sandbox.write("b.cu", "__global__ void far(int *i) { i[1] = atomicMax_system(i, i[2]); }");
    let code = |file: &str, architecture: &str| {
        sandbox
            .offramp(&format!("cc --genco --offload-arch={architecture} {file} -o a.hsaco"))
            .succeeds();
        sandbox.command("llvm-objdump-22").args(["-d", "a.hsaco"]).succeeds()
    };
    for architecture in ["gfx1100", "gfx1201"] {
        let code = code("a.cu", architecture);
        let atomics = ["add_f32", "max_i32", "or_b32"].map(|it| format!("global_atomic_{it}"));
        let estimates = ["exp", "log", "sin", "cos", "rsq"].map(|it| format!("_{it}_f32"));
        assert!(atomics.iter().chain(&estimates).all(|it| code.contains(it)), "{code}");
        assert!(!code.contains("cmpswap"), "{code}");
    }
    assert!(code("b.cu", "gfx1100").contains("cmpswap"));
}
