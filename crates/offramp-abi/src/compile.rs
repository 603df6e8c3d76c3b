//! Asking for a kernel's machine code, in this process or in another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::Site;
use crate::kernel::WarpSize;
use crate::notes::{Limit, Note};

/// Turns kernels into machine code.
pub trait Compiler: Send + Sync {
    /// Changes whenever the code for the same request might. It is part of every cache key.
    fn identity(&self) -> String;

    /// Compiles one kernel for the CPU.
    fn compile(&self, request: &Request) -> Result<Compiled, CompileError>;

    /// Whether the process may exit in the middle of a compilation. If not, none runs in the background.
    fn can_be_abandoned(&self) -> bool {
        false
    }

    /// Compiles a whole module for an AMD GPU.
    fn compile_for_amd(&self, _request: &AmdRequest) -> Result<CodeObject, CompileError> {
        Err(CompileError::Refused(
            "an AMD GPU needs the `llvm` feature of the offramp crate".into(),
        ))
    }
}

/// A program that was given to NVRTC or hipRTC.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceRequest {
    /// What messages call it.
    pub name: String,
    /// Its source.
    pub text: String,
    /// The name and the text of each header that is in memory.
    pub headers: Vec<(String, String)>,
    /// As NVRTC takes them.
    pub options: Vec<String>,
    /// They name kernels and variables.
    pub expressions: Vec<String>,
    /// Whether it is HIP.
    pub is_hip: bool,
    /// Where relative paths start.
    pub folder: std::ffi::OsString,
}

/// What became of a [`SourceRequest`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceReply {
    /// The PTX, and the symbol of each expression.
    pub output: Result<(String, Vec<String>), SourceFailure>,
    /// The warnings and errors.
    pub log: String,
}

/// What was at fault.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum SourceFailure {
    Option,
    Source,
    Compiler,
}

/// One PTX file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// What messages call it.
    pub name: String,
    /// The PTX.
    pub text: Arc<str>,
}

/// A kernel and all that it reaches. It stays the same when the rest of its module changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extract {
    /// Its name in the PTX.
    pub name: String,
    /// The IR's text form, with the lines and variables of a [`Numbering`].
    pub ir: String,
    /// Of each variable.
    pub alignments: Vec<u32>,
    /// Its static shared memory.
    pub shared_bytes: u32,
    /// For the checker, the PTX of each line.
    pub ptx: Vec<String>,
    /// If it was built for a debugger, the file and line of source of each line that has them.
    pub sources: Option<Vec<Option<(String, u32)>>>,
    /// And its variables.
    pub declarations: crate::debug::Declarations,
}

/// What the numbers in an [`Extract`] stand for in its module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Numbering {
    /// In rising order. The first is zero, which stands for no line.
    pub lines: Vec<u32>,
    /// In rising order.
    pub variables: Vec<u32>,
}

/// How long a compilation may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effort {
    /// It gives [quick](Compiled::is_quick) code.
    Least,
    /// About a second. If that is too little for good code, it gives quick code.
    Bounded,
    /// As long as good code takes.
    Full,
}

/// Everything that a kernel's machine code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// What to compile.
    pub kernel: Extract,
    /// How hard to try.
    pub effort: Effort,
    /// Threads in a block, along x, y and z.
    pub block: [u32; 3],
    /// `native`, or LLVM's name for a CPU, such as `x86-64-v3`.
    pub cpu: String,
    /// The form wanted. A kernel that cannot run warp-wide comes back in the one-lane form.
    pub form: Form,
    /// Whether the code is for the [checker](crate::check).
    pub checked: bool,
    /// Whether each global or generic access looks its displacement up, with
    /// [`Service::Translate`](crate::kernel::Service::Translate).
    pub translated: bool,
}

/// How a kernel's threads map to the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// A warp at a time, in vector registers: [`PHASES`](crate::kernel::PHASES), and
    /// [`RESUME`](crate::kernel::RESUME) if the kernel can suspend.
    WarpWide,
    /// A thread at a time, each on its own fiber: [`THREAD`](crate::kernel::THREAD).
    OneLane,
}

/// A kernel's machine code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compiled {
    /// A position-independent ELF relocatable object with no writable data. It imports the
    /// [`Service`](crate::kernel::Service)s, and the C and compiler-support functions that LLVM
    /// calls where the CPU lacks an instruction.
    pub object: Vec<u8>,
    /// The form it is in.
    pub form: Form,
    /// Whether it ever calls [`Service::Suspend`](crate::kernel::Service::Suspend).
    pub suspends: bool,
    /// The size of [`Block::frame`](crate::kernel::Block::frame).
    pub frame_bytes: u64,
    /// The stack that one thread needs for its local memory and, in quick code, its spilled values.
    /// Recursion is not counted.
    pub local_bytes: u64,
    /// Why it is in the one-lane form, or else what is slow in it, in the order of the lines.
    pub notes: Vec<Note>,
    /// Where it calls the checker, by number.
    pub sites: Vec<Site>,
}

impl Compiled {
    /// Whether it is unoptimised one-lane code, to run until [`Effort::Full`] has given better.
    pub fn is_quick(&self) -> bool {
        self.notes.iter().any(|note| note.limit == Limit::Quick)
    }
}

/// Everything that a module's code for an AMD GPU depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AmdRequest {
    /// The files of the module, in link order.
    pub units: Vec<Unit>,
    /// The GPU, such as `gfx1100`.
    pub architecture: String,
    /// Whether its loader keeps the [`REMOTE_VARIABLE`] up to date. If not, all memory counts as the GPU's
    /// own, as it does for hipcc.
    pub knows_remote_memory: bool,
    /// Unless it is empty, the code object holds this as [`IMAGE_VARIABLE`].
    pub image: Vec<u8>,
}

/// An image of a code object's PTX, through which offramp loads it on any device.
pub const IMAGE_VARIABLE: &str = "offramp.image";

/// Two addresses in a code object, between which lies all memory that is reached over the bus.
pub const REMOTE_VARIABLE: &str = "offramp.remote";

/// A module's code for an AMD GPU. The lists follow the linked module's order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeObject {
    /// What `hipModuleLoadData` takes. Kernels have their PTX parameter layout.
    pub object: Vec<u8>,
    /// Each kernel's symbol, or why it was left out.
    pub kernels: Vec<Result<String, CompileError>>,
    /// Each variable's symbol. That of a managed variable is a pointer, which the host must set.
    pub variables: Vec<String>,
}

/// The size of the waves of the AMD GPU of this name, if there is a code generator for it.
pub fn amd_wave_size(name: &str) -> Result<WarpSize, CompileError> {
    const WIDE: [&str; 5] = ["906", "908", "90a", "942", "950"];
    const NARROW: [&str; 17] = [
        "1030", "1031", "1032", "1033", "1034", "1035", "1036", "1100", "1101", "1102", "1103",
        "1150", "1151", "1152", "1153", "1200", "1201",
    ];
    match name.strip_prefix("gfx") {
        Some(number) if WIDE.contains(&number) => Ok(WarpSize::Wide),
        Some(number) if NARROW.contains(&number) => Ok(WarpSize::Narrow),
        _ => Err(CompileError::Refused(format!(
            "`{name}` is not a GPU that offramp knows; those are gfx{}, gfx10.3, gfx11 and gfx12",
            WIDE.join(", gfx")
        ))),
    }
}

/// Why a kernel has no machine code, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum CompileError {
    /// The same request would fail in the same way.
    #[error("{0}")]
    Refused(String),
    /// The compiler could not start or finish. The same request may work later.
    #[error("{0}")]
    Unavailable(String),
    /// The compiler was stopped at its limit of time or memory.
    #[error("{0}")]
    OverLimit(String),
}
