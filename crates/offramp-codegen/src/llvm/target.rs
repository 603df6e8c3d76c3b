//! The processor to compile for, LLVM's optimiser, and its code generator.

use std::ffi::CStr;
use std::sync::Once;

use llvm_sys::target_machine::LLVMCodeGenOptLevel::{
    LLVMCodeGenLevelDefault, LLVMCodeGenLevelNone,
};
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use offramp_ir::vector::Cpu;

use super::functions::*;
use super::module::{c_string, take_message};
use super::{Module, Val};

/// The code is vector code already, and inlined, so most of LLVM's usual pipeline has nothing to do.
const PIPELINE: &CStr = c"always-inline,function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    jump-threading,correlated-propagation,simplifycfg,\
    loop-mssa(loop-rotate,licm<allowspeculation>),instcombine<no-verify-fixpoint>,\
    loop(indvars,loop-deletion,loop-unroll-full),sccp,sroa,early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,adce,simplifycfg,loop-mssa(licm<allowspeculation>),sink,simplifycfg)";

pub struct Target {
    machine: LLVMTargetMachineRef,
    pipeline: &'static CStr,
    pub cpu: Cpu,
}

/// The version of the LLVM library that was loaded.
pub(super) fn version() -> [u32; 3] {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: it only writes through the three pointers.
    unsafe { LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    [major, minor, patch]
}

impl Target {
    pub fn new(cpu: &str) -> Result<Self, String> {
        Self::for_cpu(cpu, PIPELINE, LLVMCodeGenLevelDefault)
    }

    /// One that compiles as fast as it can.
    pub fn quick(cpu: &str) -> Result<Self, String> {
        Self::for_cpu(cpu, c"mem2reg", LLVMCodeGenLevelNone)
    }

    fn for_cpu(
        cpu: &str,
        pipeline: &'static CStr,
        level: LLVMCodeGenOptLevel,
    ) -> Result<Self, String> {
        let x86 = cfg!(target_arch = "x86_64");
        let (name, list, cpu) = match cpu {
            "native" => {
                // SAFETY: both strings are LLVM's to hand over.
                let [name, list] = unsafe {
                    [LLVMGetHostCPUName(), LLVMGetHostCPUFeatures()].map(|s| take_message(s))
                };
                let has = |names: &[&str]| {
                    names
                        .iter()
                        .all(|name| list.split(',').any(|f| f.strip_prefix('+') == Some(name)))
                };
                let cpu = if has(&["avx512f", "avx512bw", "avx512dq", "avx512vl"]) {
                    // AMD's scatters are microcoded.
                    Cpu { scatters: !name.starts_with("znver"), ..Cpu::AVX512 }
                } else if has(&["avx2"]) {
                    Cpu::AVX2
                } else {
                    Cpu::BASELINE
                };
                let full_float = !x86 || has(&["fma", "f16c"]);
                let atomic_bytes = if has(&["cx16"]) { 16 } else { Cpu::BASELINE.atomic_bytes };
                (name, list, Cpu { full_float, atomic_bytes, ..cpu })
            }
            "x86-64" | "x86-64-v2" if x86 => (cpu.into(), String::new(), Cpu::BASELINE),
            "x86-64-v3" if x86 => (cpu.into(), String::new(), Cpu::AVX2),
            "x86-64-v4" if x86 => (cpu.into(), String::new(), Cpu::AVX512),
            _ => return Err(format!("there is no code generator for the CPU `{cpu}`")),
        };

        let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
        Ok(Self { machine: Self::machine(&triple, &name, &list, level)?, pipeline, cpu })
    }

    /// An AMD GPU that LLVM knows, with waves of 32 lanes.
    pub fn amd(architecture: &str, lanes: usize) -> Result<Self, String> {
        let machine = Self::machine(
            "amdgcn-amd-amdhsa",
            architecture,
            &format!("+wavefrontsize{lanes}"),
            LLVMCodeGenLevelDefault,
        )?;
        Ok(Self { machine, pipeline: c"default<O2>", cpu: Cpu::BASELINE })
    }

    fn machine(
        triple: &str,
        name: &str,
        list: &str,
        level: LLVMCodeGenOptLevel,
    ) -> Result<LLVMTargetMachineRef, String> {
        static INITIALISE: Once = Once::new();
        // SAFETY: this runs once, before any other use of a target.
        INITIALISE.call_once(|| unsafe {
            if cfg!(target_arch = "aarch64") {
                LLVMInitializeAArch64TargetInfo();
                LLVMInitializeAArch64Target();
                LLVMInitializeAArch64TargetMC();
                LLVMInitializeAArch64AsmPrinter();
            } else {
                LLVMInitializeX86TargetInfo();
                LLVMInitializeX86Target();
                LLVMInitializeX86TargetMC();
                LLVMInitializeX86AsmPrinter();
            }
            LLVMInitializeAMDGPUTargetInfo();
            LLVMInitializeAMDGPUTarget();
            LLVMInitializeAMDGPUTargetMC();
            LLVMInitializeAMDGPUAsmPrinter();
            LLVMInitializeAMDGPUAsmParser();
        });
        let triple = c_string(triple);
        let (mut target, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: the strings outlive the calls, and the target is used only if it was found.
        let machine = unsafe {
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message) != 0 {
                return Err(take_message(message));
            }
            LLVMCreateTargetMachine(
                target,
                triple.as_ptr(),
                c_string(name).as_ptr(),
                c_string(list).as_ptr(),
                level,
                LLVMRelocMode::LLVMRelocPIC,
                LLVMCodeModel::LLVMCodeModelSmall,
            )
        };
        if machine.is_null() {
            return Err(format!("LLVM cannot generate code for `{name}`"));
        }
        Ok(machine)
    }

    /// A module that knows how this target lays out data.
    pub fn module(&self) -> Module {
        let module = Module::new();
        // SAFETY: the module copies both the triple and the layout.
        unsafe {
            let triple = c_string(&take_message(LLVMGetTargetMachineTriple(self.machine)));
            LLVMSetTarget(module.raw, triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(self.machine);
            LLVMSetModuleDataLayout(module.raw, layout);
            LLVMDisposeTargetData(layout);
        }
        module
    }

    pub fn optimise(&self, module: &Module) -> Result<(), String> {
        // SAFETY: the options live for the call, and an error is consumed by reading its message.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(module.raw, self.pipeline.as_ptr(), self.machine, options);
            LLVMDisposePassBuilderOptions(options);
            if error.is_null() {
                return Ok(());
            }
            let message = LLVMGetErrorMessage(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            Err(text)
        }
    }

    /// An ELF object.
    pub fn emit(&self, module: &Module) -> Result<Vec<u8>, String> {
        let (mut message, mut buffer) = (std::ptr::null_mut(), std::ptr::null_mut());
        let kind = LLVMCodeGenFileType::LLVMObjectFile;
        // SAFETY: the buffer is read only after success, within its size, and before it is freed.
        unsafe {
            if LLVMTargetMachineEmitToMemoryBuffer(
                self.machine,
                module.raw,
                kind,
                &mut message,
                &mut buffer,
            ) != 0
            {
                return Err(take_message(message));
            }
            let bytes = std::slice::from_raw_parts(
                LLVMGetBufferStart(buffer).cast(),
                LLVMGetBufferSize(buffer),
            )
            .to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            Ok(bytes)
        }
    }
}

impl Module {
    /// What every function with a body needs.
    pub fn configure(&self, function: Val) {
        // Without these two, LLVM keeps to 256-bit registers on most CPUs that have wider ones.
        self.add_setting(function, "min-legal-vector-width", "2048");
        self.add_setting(function, "prefer-vector-width", "512");
        // The schedulers of LLVM's models for AMD's CPUs take quadratic time, and gain nothing on them.
        if cfg!(target_arch = "x86_64") {
            self.add_setting(function, "tune-cpu", "icelake-server");
        }
        // A large frame must not step over the stack's guard page.
        self.add_setting(function, "probe-stack", "inline-asm");
        // A null access has to fault, not vanish.
        self.add_flag(function, "null_pointer_is_valid");
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: it was made in `new`, and nothing else refers to it.
        unsafe { LLVMDisposeTargetMachine(self.machine) }
    }
}
