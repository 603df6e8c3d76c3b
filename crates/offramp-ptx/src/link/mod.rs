//! Joins files into one program: settles what each name means, and lays out memory.
//!
//! Every function is parsed, but only what it refers to is kept. A program that finds its kernels
//! in the cache never needs more, and the translator parses a function again when it wants it.

mod collect;
mod merge;
mod resolve;
mod shared;
mod signature;
mod symbols;
mod unwinding;

use std::sync::OnceLock;

pub use merge::{Merged, merge, reachable};
use offramp_ir::Space;
use rustc_hash::FxHashMap;
pub use shared::{SharedLayout, SharedSearch, SpacedShared};
pub use signature::{Passing, Signature};
pub use symbols::{Binding, Symbol, symbols, undefined_callee};
pub use unwinding::{THREAD_STATE_BYTES, add_unwinding};

use crate::error::Fault;
use crate::legality::Survey;
use crate::syntax::{Declaration, Linkage, Position};
use crate::{Error, KernelSignature, Variable, limits, lines};

/// The function through which a kernel reaches the list of its launches.
pub const DEVICE_RUNTIME: &str = "__offramp_device_runtime";

/// Everything that is known after linking.
#[derive(Debug, Default)]
pub struct Linked {
    pub units: Vec<Unit>,
    /// For each unit.
    pub surveys: Vec<Survey>,
    pub routines: Vec<Routine>,
    pub kernels: Vec<KernelSignature>,
    pub kernels_by_name: OnceLock<FxHashMap<Box<str>, usize>>,
    /// How many lines come before each unit.
    pub lines_before: OnceLock<Vec<u32>>,
    /// The routine of each kernel.
    pub entries: Vec<u32>,
    pub variables: Vec<Variable>,
    /// The size of an element of each variable.
    pub strides: Vec<u32>,
    pub shared: Vec<SharedVariable>,
    pub shared_names: Vec<Box<str>>,
    /// The routines whose address is taken anywhere, in order.
    pub address_taken: Vec<u32>,
}

#[derive(Debug)]
pub struct Unit {
    pub name: String,
    pub text: Box<str>,
    /// What each name that it declares at the top level means.
    pub names: FxHashMap<Box<str>, Entity>,
    pub lines: OnceLock<lines::Table>,
}

/// What a name can mean once it is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entity {
    Routine(u32),
    /// A global or constant variable.
    Variable(u32),
    Shared(u32),
    /// A variable that no file defines.
    Missing,
}

/// A kernel or a device function.
#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub unit: usize,
    pub start: Position,
    pub kind: RoutineKind,
    pub signature: Signature,
    /// What each of its [`statics`](crate::syntax::Body::statics) became.
    pub statics: Vec<Entity>,
    /// The shared variables that it names, and the routines that it calls.
    pub uses: Vec<Entity>,
    pub calls_indirectly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineKind {
    Kernel,
    Device,
    /// Declared, but defined by no file.
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedVariable {
    /// `None` for an array that lies in dynamic shared memory.
    pub size: Option<u64>,
    pub align: u32,
    /// The size of an element.
    pub stride: u32,
}

impl SharedVariable {
    /// Only an `.extern` array with no size is dynamic. `ptxas` gives any other its own room.
    fn of(variable: &Declaration<'_>) -> Self {
        let is_dynamic = variable.linkage == Linkage::Extern && variable.size == 0;
        let size = (!is_dynamic).then_some(variable.size);
        Self { size, align: variable.align, stride: variable.stride() }
    }
}

/// The value of a pointer to a routine. It is even, because C++ marks pointers to virtual
/// functions by their lowest bit.
pub fn function_pointer(routine: u32) -> u64 {
    (u64::from(routine) + 1) * 2
}

/// Refuses files, given by name and size, that are too large for a module. It can be asked before
/// their text is copied.
pub fn check_text_size<'a>(files: impl IntoIterator<Item = (&'a str, usize)>) -> Result<(), Error> {
    let mut room = limits::TEXT_BYTES;
    for (name, bytes) in files {
        room = room.checked_sub(bytes).ok_or_else(|| {
            let message = format!("the module has more than {} bytes of PTX", limits::TEXT_BYTES);
            Fault::new(1, message).in_unit(name)
        })?;
    }
    Ok(())
}

pub fn link(files: &[(&str, &str)]) -> Result<Linked, Error> {
    check_text_size(files.iter().map(|(name, text)| (*name, text.len())))?;
    let mut symbols = collect::collect(files)?;
    let surveys = std::mem::take(&mut symbols.surveys);
    let mut linked = Linked { surveys, ..resolve::resolve(files, symbols)? };
    let mut search = SharedSearch::new(&linked);
    let sizes = linked.entries.iter().map(|&entry| Ok(search.layout(entry)?.bytes));
    let sizes: Vec<_> = sizes.collect::<Result<_, Error>>()?;
    for (kernel, bytes) in linked.kernels.iter_mut().zip(sizes) {
        kernel.shared_bytes = bytes;
        kernel.warp = linked.surveys[kernel.unit].header.warp;
    }
    Ok(linked)
}

impl Linked {
    /// The index and the size of each variable in constant memory.
    pub fn constants(&self) -> impl Iterator<Item = (u32, u64)> {
        let constants = (0..).zip(&self.variables).filter(|(_, it)| it.space == Space::Const);
        constants.map(|(index, variable)| (index, variable.size))
    }

    /// The routine that the first element of a table points to, if it points to one.
    pub fn first_function_in(&self, table: u32) -> Option<u32> {
        let pointer = u32::from_le_bytes(*self.variables[table as usize].bytes.first_chunk()?);
        let found = (self.address_taken)
            .binary_search_by_key(&u64::from(pointer), |&routine| function_pointer(routine));
        found.ok().map(|position| self.address_taken[position])
    }

    /// A fault in a routine as a whole.
    pub fn error_at(&self, routine: u32, message: String) -> Error {
        let routine = &self.routines[routine as usize];
        Fault::new(routine.start.line, message).in_unit(&self.units[routine.unit].name)
    }
}
