//! A linked module, as the runtime and the compiler see it.

use offramp_abi::kernel::WarpSize;
use offramp_ir as ir;
use rustc_hash::FxHashSet;

use crate::link::{self, Entity, Linked, RoutineKind, SharedSearch, SpacedShared};
use crate::{Error, Location, MemoryLimits, legality, lines, translate};

/// Linked PTX files. The same files in the same order always give the same indices.
#[derive(Debug)]
pub struct Program(Linked);
use crate::translate::Purpose;

/// What it takes to launch a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelSignature {
    /// Its name in the PTX. Kernels that are local to different files may share one.
    pub name: String,
    /// The position of its file among those linked.
    pub unit: usize,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// Where the last parameter ends.
    pub parameter_bytes: u32,
    /// From `.maxntid`: a block may have at most the product of these threads.
    pub max_threads: Option<[u32; 3]>,
    /// From `.reqntid`: the only block shape allowed.
    pub required_threads: Option<[u32; 3]>,
    /// The shared memory that it and its callees declare. Dynamic shared memory starts here.
    pub shared_bytes: u32,
    /// What its file was built for.
    pub warp: WarpSize,
}

impl KernelSignature {
    /// Whether its parameters need PTX ISA 8.1.
    pub fn has_large_parameters(&self) -> bool {
        self.parameter_bytes > 4352
    }
}

/// One of a kernel's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Where it lies among the parameters, in bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// A power of two.
    pub align: u32,
    /// How it is declared.
    pub kind: ParameterKind,
}

/// What a parameter's declaration says about its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A `.b` type, which may hold anything of its size.
    Bits,
    /// A `.u` or `.s` type. Compilers use these for either sign, and for pointers too.
    Integer,
    /// An `.f` type.
    Float,
    /// Marked `.ptr`.
    Pointer,
    /// An array or a vector, which is how structures are passed.
    Aggregate,
}

/// A variable in global or constant memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name in the PTX. Variables that are local to different files may share one.
    pub name: String,
    /// The position of the file that defines it among those linked.
    pub unit: usize,
    /// [`Global`](ir::Space::Global) or [`Const`](ir::Space::Const).
    pub space: ir::Space,
    /// Its size in bytes, which may be zero.
    pub size: u64,
    /// A power of two.
    pub align: u32,
    /// Whether it has `.attribute(.managed)`.
    pub managed: bool,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The addresses to write over those. They lie within `bytes`.
    pub relocations: Vec<Relocation>,
}

/// Part of a variable's initial value that depends on where a variable is placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where to write, in bytes from the start of the variable that has this relocation.
    pub offset: u64,
    /// The index of the variable whose address is wanted.
    pub variable: u32,
    /// Added to the address.
    pub addend: i64,
    /// Which bytes of the sum to write, counted from the least significant: `first_byte..end_byte`.
    pub first_byte: u8,
    /// At most eight.
    pub end_byte: u8,
}

impl Relocation {
    /// What to write at [`offset`](Self::offset), given the address of [`variable`](Self::variable).
    pub fn bytes(&self, address: u64) -> Vec<u8> {
        let sum = address.wrapping_add_signed(self.addend).to_le_bytes();
        sum[self.first_byte.into()..self.end_byte.into()].to_vec()
    }
}

impl Program {
    /// Parses and links files, each given as its name and its text.
    pub fn link<'a>(units: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Error> {
        link::link(&units.into_iter().collect::<Vec<_>>()).map(Self)
    }

    /// The kernels, in the order of their definitions.
    pub fn kernels(&self) -> &[KernelSignature] {
        &self.0.kernels
    }

    /// The position of the first kernel with this name in the PTX.
    pub fn kernel_named(&self, name: &str) -> Option<usize> {
        let names = self.kernels().iter().map(|kernel| kernel.name.as_str().into());
        let index = || names.enumerate().rev().map(|(position, name)| (name, position)).collect();
        self.0.kernels_by_name.get_or_init(index).get(name).copied()
    }

    /// The global and constant variables, as [`ir::Op::VariableAddress`] indexes them.
    pub fn variables(&self) -> &[Variable] {
        &self.0.variables
    }

    /// The name of a function that some kernel can come to call, and that no file defines.
    pub fn missing_function(&self) -> Option<&str> {
        let mut pending = self.0.entries.clone();
        let mut seen = FxHashSet::default();
        while let Some(index) = pending.pop() {
            let routine = &self.0.routines[index as usize];
            if matches!(routine.kind, RoutineKind::Missing) {
                return Some(&routine.name);
            }
            pending.extend(routine.uses.iter().filter_map(|entity| match *entity {
                Entity::Routine(callee) if seen.insert(callee) => Some(callee),
                _ => None,
            }));
        }
        None
    }

    /// For each kernel, whether it can come to call the device runtime that this file defines.
    pub fn uses_of_device_runtime(&self, unit: usize) -> Vec<bool> {
        let Linked { routines, entries, address_taken, .. } = &self.0;
        let mut callers = vec![Vec::new(); routines.len()];
        for (caller, routine) in routines.iter().enumerate() {
            for used in &routine.uses {
                if let Entity::Routine(callee) = used {
                    callers[*callee as usize].push(caller);
                }
            }
        }
        let root =
            routines.iter().position(|it| it.unit == unit && it.name == link::DEVICE_RUNTIME);
        let mut indirect =
            Vec::from_iter((0..routines.len()).filter(|&it| routines[it].calls_indirectly));
        let (mut pending, mut reaches) = (Vec::from_iter(root), vec![false; routines.len()]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reaches[index], true)
                && routines[index].kind != RoutineKind::Kernel
            {
                pending.append(&mut callers[index]);
                if address_taken.binary_search(&(index as u32)).is_ok() {
                    pending.append(&mut indirect);
                }
            }
        }
        entries.iter().map(|&entry| reaches[entry as usize]).collect()
    }

    /// The position of the kernel that device code knows by this pointer.
    pub fn kernel_at(&self, pointer: u64) -> Option<usize> {
        self.0.entries.iter().position(|&entry| link::function_pointer(entry) == pointer)
    }

    /// Refuses files of a later version of the ISA than this crate knows.
    pub fn check_version(&self) -> Result<(), Error> {
        legality::check_version(&self.0)
    }

    /// Refuses files whose target does not fit a device of this compute capability, such as 86.
    pub fn check_targets(&self, capability: u32) -> Result<(), Error> {
        legality::check_targets(&self.0, capability)
    }

    /// Refuses what NVIDIA's driver would on any device: an instruction that does not exist or that
    /// its file's target or version lacks, and too much shared or constant memory.
    pub fn check_as_driver(&self) -> Result<(), Error> {
        legality::check_as_driver(&self.0)
    }

    /// Refuses an instruction that does not exist or that `target` lacks, as nvcc would. If the
    /// program `is_whole`, functions that no kernel reaches do not count, since nvcc drops them.
    pub fn check_as_compiler(&self, target: u32, is_whole: bool) -> Result<(), Error> {
        legality::check_as_compiler(&self.0, target, is_whole)
    }

    /// Refuses more static shared memory or constant memory than `limits` allow.
    pub fn check_memory(&self, limits: MemoryLimits) -> Result<(), Error> {
        legality::check_memory(&self.0, limits)
    }

    /// Refuses relocatable files that together exceed the limits in their [notes](MemoryLimits::note).
    pub fn check_linked_memory(&self) -> Result<(), Error> {
        legality::check_linked_memory(&self.0)
    }

    /// Where an instruction with this [`line`](ir::Inst::line) came from.
    pub fn locate(&self, line: u32) -> Option<Location<'_>> {
        lines::locate(&self.0.units, line)
    }

    /// A place in the source near an instruction that has none of its own.
    pub fn locate_neighbour(&self, line: u32) -> Option<Location<'_>> {
        lines::locate_neighbour(&self.0.units, line)
    }

    /// Whether any of its files was compiled for a debugger, as with `-G`.
    pub(crate) fn is_for_debugger(&self) -> bool {
        self.0.units.iter().any(lines::is_for_debugger)
    }

    /// The variables that `-G` has declared on these lines.
    pub(crate) fn declarations(&self, lines: &[u32]) -> offramp_abi::debug::Declarations {
        crate::declarations::declarations(&self.0.units, lines)
    }

    /// The whole program as one PTX file.
    pub fn merged(&self) -> Result<link::Merged, Error> {
        link::merge(&self.0)
    }

    /// Translates a kernel and all that it may call.
    ///
    /// # Panics
    /// If `kernel` is no index into [`kernels`](Self::kernels).
    pub fn translate(&self, kernel: usize) -> Result<ir::Module, Error> {
        translate::translate(&self.0, kernel, Purpose::Cpu)
    }

    /// As [`translate`](Self::translate), for a GPU that has instructions for the approximate functions,
    /// and waves of this size.
    pub fn translate_for_gpu(&self, kernel: usize, wave: WarpSize) -> Result<ir::Module, Error> {
        translate::translate(&self.0, kernel, Purpose::Gpu(wave))
    }

    /// As [`translate`](Self::translate), with shared memory as in [`spaced_shared`](Self::spaced_shared).
    pub(crate) fn translate_spaced(&self, kernel: usize) -> Result<ir::Module, Error> {
        translate::translate(&self.0, kernel, Purpose::Checker)
    }

    /// The checker's layout of a kernel's shared memory.
    pub fn spaced_shared(&self, kernel: usize) -> SpacedShared {
        let layout = SharedSearch::new(&self.0).layout(self.0.entries[kernel]);
        layout.expect("linking has laid it out before").spread(&self.0)
    }
}
