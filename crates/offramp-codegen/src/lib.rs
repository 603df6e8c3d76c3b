//! Compiles kernels for CPUs and AMD GPUs: from the IR, through LLVM, to an ELF object.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of streams or workers, only
//! the contract in [`offramp_abi::kernel`]. `docs/architecture.md` explains how the stages fit.

mod amd;
mod llvm;
mod lower;
mod machine;
mod pipeline;
mod unit;
mod vectorise;

pub use llvm::{file as llvm_file, look_first_in as look_for_llvm_in};
use offramp_abi::compile::{AmdRequest, CodeObject, CompileError, Compiled, Compiler, Request};
use offramp_os::limits::{MappingLimit, with_mapping_limit};
pub use pipeline::Stage;

/// The lowering recurses over the dominator tree, which is as deep as a kernel is long. Only the
/// part of the stack that is used takes memory.
const STACK_BYTES: usize = 1 << 30;
const MIN_STACK_BYTES: usize = 16 << 20;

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

/// What a compiler needs beside it on another machine: the name for each file, and where it is now.
/// AMD's linker is among them if it is installed.
pub fn needed_files() -> Result<Vec<(&'static str, std::path::PathBuf)>, String> {
    Ok([llvm::file()?].into_iter().chain(amd::find_linker()).collect())
}

fn on_own_thread<T: Send>(
    work: impl FnOnce() -> Result<T, String> + Send,
) -> Result<T, CompileError> {
    let unavailable = |message| CompileError::Unavailable(with_mapping_limit(message));
    llvm::open().map_err(unavailable)?;
    // Under a limit, most of the address space is left for LLVM's heap.
    let room = MappingLimit::current().map_or(usize::MAX, |limit| limit.room() as usize / 4);
    let (mut bytes, mut work) = (room.clamp(MIN_STACK_BYTES, STACK_BYTES), Some(work));
    loop {
        let thread = std::thread::Builder::new().name("offramp-compile".into()).stack_size(bytes);
        let run = || work.take().expect("only one thread starts")();
        match std::thread::scope(|scope| thread.spawn_scoped(scope, run).map(|it| it.join())) {
            Ok(outcome) => {
                let panicked = |_| Err("the compiler failed, which is a fault in offramp".into());
                return outcome.unwrap_or_else(panicked).map_err(CompileError::Refused);
            }
            // Linux refuses a stack that is larger than the machine's memory.
            Err(_) if bytes > MIN_STACK_BYTES => bytes /= 2,
            Err(error) => {
                return Err(unavailable(format!("cannot start the compiler's thread: {error}")));
            }
        }
    }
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
