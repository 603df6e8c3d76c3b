//! Compiles kernels for CPUs and AMD GPUs: from the IR of `offramp-ptx`, through LLVM, to an ELF object.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of streams or workers, only
//! the contract in [`offramp_abi::kernel`]. `docs/architecture.md` explains how the stages fit.

mod amd;
mod analysis;
mod geometry;
mod llvm;
mod lower;
mod machine;
mod pipeline;
mod transform;

use offramp_abi::compile::{AmdRequest, CodeObject, CompileError, Compiled, Compiler, Request};

pub use pipeline::Stage;

/// The lowering recurses over the dominator tree, which is as deep as a kernel is long. Only the
/// part of the stack that is used takes memory.
const STACK_BYTES: usize = 1 << 30;

/// Compiles in this process.
#[derive(Clone, Copy, Debug, Default)]
pub struct LlvmCompiler;

impl LlvmCompiler {
    /// Compiles a kernel, and shows `watch` the code after each stage.
    pub fn compile_watched(
        self,
        request: &Request,
        watch: &mut (dyn FnMut(Stage, &dyn Fn() -> String) + Send),
    ) -> Result<Compiled, CompileError> {
        on_own_thread(|| pipeline::compile(request, watch))
    }

    /// The same, for a module and an AMD GPU.
    pub fn compile_for_amd_watched(
        self,
        request: &AmdRequest,
        watch: &mut (dyn FnMut(Stage, &dyn Fn() -> String) + Send),
    ) -> Result<CodeObject, CompileError> {
        on_own_thread(|| amd::compile(request, watch))
    }
}

fn on_own_thread<T: Send>(
    work: impl FnOnce() -> Result<T, String> + Send,
) -> Result<T, CompileError> {
    llvm::open().map_err(CompileError)?;
    let thread = std::thread::Builder::new().name("offramp-compile".into()).stack_size(STACK_BYTES);
    std::thread::scope(|scope| {
        let running = thread.spawn_scoped(scope, work);
        let running =
            running.map_err(|error| format!("cannot start the compiler's thread: {error}"))?;
        running.join().map_err(|_| "the compiler failed, which is a fault in offramp".to_owned())?
    })
    .map_err(CompileError)
}

impl Compiler for LlvmCompiler {
    fn identity(&self) -> String {
        let [major, minor, patch] = llvm::open().unwrap_or_default();
        format!("offramp {} with LLVM {major}.{minor}.{patch}", env!("OFFRAMP_COMPILER_DIGEST"))
    }

    fn compile(&self, request: &Request) -> Result<Compiled, CompileError> {
        self.compile_watched(request, &mut |_, _| {})
    }

    fn compile_for_amd(&self, request: &AmdRequest) -> Result<CodeObject, CompileError> {
        self.compile_for_amd_watched(request, &mut |_, _| {})
    }
}
