//! Translates a kernel, and all that it may call, to the IR.
//!
//! [`function`] walks a body and deals with guards and labels. [`instructions`] gives each
//! instruction its meaning, reading it through a [`step::Step`] and writing it with a [`builder`].

mod builder;
mod dispatch;
mod function;
mod instructions;
mod operand;
mod short_addresses;
mod step;
mod warps;
mod window_pointers;

use std::cell::RefCell;

use builder::Tally;
use cranelift_entity::PrimaryMap;
use offramp_abi::kernel::WarpSize;
use offramp_ir::{self as ir, Func};
use rustc_hash::FxHashMap;

use crate::error::quote;
use crate::link::{Linked, SharedLayout, SharedSearch, Signature};
use crate::{Error, KernelSignature, limits, lines};

/// A kernel with more operations is counted before it is built, since one that is past the limit
/// would take hundreds of megabytes to find that out.
const KEPT_AT_FIRST: usize = 1 << 18;

/// Why an instruction cannot be translated.
enum Problem {
    /// The opcode is unknown, or is with these modifiers.
    Unsupported,
    Invalid(String),
}

type Translated<T = ()> = Result<T, Problem>;

fn invalid<T>(message: impl Into<String>) -> Translated<T> {
    Err(Problem::Invalid(message.into()))
}

/// What a function of the IR is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Routine(u32),
    /// Calls through a pointer with this signature.
    Dispatcher(Signature),
}

/// What the functions of one kernel share.
struct Context<'a> {
    linked: &'a Linked,
    kernel: &'a KernelSignature,
    shared: SharedLayout,
    /// For each file.
    lines_before: &'a [u32],
    /// Whether approximate instructions may become the IR's own, which only a GPU computes quickly.
    has_estimates: bool,
    is_checked: bool,
    /// That of the IR, which may be wider than the kernel asks for.
    warp: WarpSize,
    wanted: RefCell<(PrimaryMap<Func, Source>, FxHashMap<Source, Func>)>,
}

impl Context<'_> {
    /// The function that `source` has become, or will.
    fn func(&self, source: Source) -> Func {
        let (sources, funcs) = &mut *self.wanted.borrow_mut();
        *funcs.entry(source).or_insert_with_key(|source| sources.push(source.clone()))
    }

    fn source(&self, func: Func) -> Option<Source> {
        self.wanted.borrow().0.get(func).cloned()
    }

    /// Translates all that is wanted. If that takes over `most_kept` operations, it only checks it.
    fn functions(
        &self,
        entry: u32,
        most_kept: usize,
    ) -> Result<Option<PrimaryMap<Func, ir::Function>>, Error> {
        let fail = |why: String| {
            self.linked.error_at(entry, format!("kernel {}: {why}", quote(&self.kernel.name)))
        };
        let too_large = || fail(format!("it needs more than {} operations", limits::OPERATIONS));
        let (targets, mut functions) = (dispatch::Targets::new(self.linked), PrimaryMap::new());
        let (mut tally, mut steps) = (Tally { made: 0, most_kept }, limits::SSA_STEPS);
        for source in (0..).map_while(|index| self.source(Func::from_u32(index))) {
            let function;
            (function, tally) = match source {
                Source::Routine(routine) => function::translate(self, routine, tally)?,
                Source::Dispatcher(signature) => targets.dispatcher(self, &signature, tally),
            }
            .finish();
            let mut room = limits::OPERATIONS.checked_sub(tally.made).ok_or_else(too_large)?;
            let Some(mut function) = function else { continue };
            function.rebuild_ssa_within(&mut steps).ok_or_else(|| {
                fail(format!("its registers merge in over {} ways", limits::SSA_STEPS))
            })?;
            short_addresses::widen(&mut function, self.linked, &mut room).ok_or_else(too_large)?;
            tally.made = limits::OPERATIONS - room;
            functions.push(function);
        }
        Ok((tally.made <= most_kept).then_some(functions))
    }
}

/// What a translation is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Cpu,
    /// Shared variables lie apart.
    Checker,
    /// With waves of this size.
    Gpu(WarpSize),
}

pub fn translate(linked: &Linked, index: usize, purpose: Purpose) -> Result<ir::Module, Error> {
    let (kernel, entry) = (&linked.kernels[index], linked.entries[index]);
    let mut shared = SharedSearch::new(linked).layout(entry)?;
    if purpose == Purpose::Checker {
        shared.spread(linked);
    }
    let lines_before = linked.lines_before.get_or_init(|| lines::before_each(&linked.units));
    let context = Context {
        linked,
        kernel,
        shared,
        lines_before,
        is_checked: purpose == Purpose::Checker,
        has_estimates: matches!(purpose, Purpose::Gpu(_)),
        warp: if let Purpose::Gpu(wave) = purpose { wave } else { kernel.warp },
        wanted: RefCell::default(),
    };
    let kernel_func = context.func(Source::Routine(entry));
    let functions = match context.functions(entry, KEPT_AT_FIRST)? {
        Some(functions) => functions,
        None => context.functions(entry, usize::MAX)?.expect("all operations are kept"),
    };
    let module = ir::Module { functions, kernel: kernel_func };
    ir::verify(&module).map_err(|error| {
        linked.error_at(entry, format!("kernel {}: internal error {error}", quote(&kernel.name)))
    })?;
    Ok(module)
}
