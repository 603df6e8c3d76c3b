//! The stages of one compilation, and the choice of form.

use offramp_abi::check::Site;
use offramp_abi::compile::{Compiled, Effort, Extract, Form, Request};
use offramp_abi::kernel::WarpSize;
use offramp_abi::notes::{Limit, Note};
use offramp_ir::analysis::calls::callees_first;
use offramp_ir::analysis::polling::{polling_functions, spin_loops};
use offramp_ir::analysis::structure::Structure;
use offramp_ir::analysis::waits::wait_of;
use offramp_ir::geometry::Geometry;
use offramp_ir::transform::{
    assert_alignment, expand_matrices, expose_variances, guard_matrices, instrument,
    join_shared_accesses, meet_after_flag_reads, normalise, prepare, prepare_for_debugger, run,
    run_loops_lane_by_lane, run_on_module, simplify, split_frame, yield_after_flag_reads,
};
use offramp_ir::vector::Cpu;
use offramp_ir::vector::transform::optimise;
use offramp_ir::{self as ir, Module, Op, ParseError, Product, Type};

use crate::llvm::{self, Target};
use crate::lower;
use crate::machine::Machine;
use crate::unit::Unit;
use crate::vectorise::vectorise;

/// CUDA's limit on one thread's local memory.
const MAX_LOCAL_BYTES: u64 = 512 * 1024;

/// The time to compile a state machine grows faster than the number of loops that it can resume in.
const MAX_SPIN_LOOPS: usize = 32;

/// LLVM takes about a second and a half for this many instructions, or twice that if it has to spell
/// out some operations on floats.
const BOUNDED_INSTRUCTIONS: usize = 22_000;
/// A checked kernel never gets better code later, so it is worth a longer wait.
const CHECKED_FACTOR: usize = 3;
/// An instruction of the IR seldom becomes fewer of LLVM's, so a large kernel need not be lowered to
/// know that it is too large.
const LEAST_EXPANSION: usize = 2;
/// Quick code may give each value a place of its own on the stack.
const SPILL_BYTES: u64 = 16;

/// A form of the kernel on its way to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    /// The IR, inlined, and for the CPU specialised for the block's shape.
    Prepared,
    /// The state machine of the warp-wide form.
    Machine,
    /// Its vector IR, as it was built.
    Vectorised,
    /// And fitted to the CPU.
    Fitted,
    /// LLVM's IR as it was lowered.
    Lowered,
    /// LLVM's IR after its optimiser.
    Optimised,
}

pub fn compile(
    request: &Request,
    watch: &mut dyn FnMut(Stage, &dyn Fn() -> String),
) -> Result<Compiled, String> {
    let Extract { name, sources, declarations, .. } = &request.kernel;
    let internal =
        |problem: String| format!("kernel `{name}` met a fault in offramp's compiler: {problem}");
    let mut module: Module =
        request.kernel.ir.parse().map_err(|it: ParseError| internal(it.to_string()))?;

    let warp = module.functions[module.kernel].warp;
    let geometry = Geometry::new(request.block, warp)
        .ok_or_else(|| format!("{:?} is not the shape of a block", request.block))?;
    let declaring = (sources.is_some() && !request.checked).then(|| module.clone());
    for block in module.functions.values_mut().flat_map(|it| it.blocks.values_mut()) {
        block.insts.retain(|it| it.op != Op::Prefetch || declarations.at(it.line).is_none());
    }
    let (sites, mut local_bytes) = ready(&mut module, request, geometry, prepare)?;
    // The checker has not seen these barriers, so it still reports the race.
    let polling = polling_functions(&module);
    let flag_reads = match geometry.threads() {
        1 => Vec::new(),
        _ => run(&mut module.functions[module.kernel], |it| meet_after_flag_reads(it, &polling)),
    };
    // A debugger needs calls and variables as they were written. Flags cannot be told there.
    let shows_variables = declaring.is_some();
    if let Some(mut declaring) = declaring {
        (_, local_bytes) = ready(&mut declaring, request, geometry, prepare_for_debugger)?;
        for function in declaring.functions.values_mut().filter(|_| geometry.threads() > 1) {
            run(function, |it| yield_after_flag_reads(it, &flag_reads));
        }
        module = declaring;
    }
    watch(Stage::Prepared, &|| module.to_string());
    ir::verify(&module).map_err(|error| internal(error.to_string()))?;

    let mut target = Target::new(&request.cpu)?;
    let (cpu, translated, shared_bytes) =
        (target.cpu, request.translated, request.kernel.shared_bytes);
    let unit = Unit { ir: &module, cpu, geometry, translated, shared_bytes, declarations };
    let one_lane = |llvm: &llvm::Module, reason| {
        let mut expanded = module.clone();
        expand(&mut expanded.functions[module.kernel], |_, _| true);
        let unit = Unit { ir: &expanded, ..unit };
        sources.iter().for_each(|sources| lower::start_debug(llvm, unit, sources));
        (lower::one_lane(llvm, unit), vec![reason])
    };
    let multiplies =
        module.functions[module.kernel].insts().any(|it| matches!(it.op, Op::MatrixMultiply(..)));
    let budget = match request.effort {
        // Good code keeps a variable in a register, where a debugger does not change it.
        _ if shows_variables => 0,
        Effort::Least => 0,
        // A lone thread is often a whole program, which better code would come too late for.
        // Spelled in shuffles, a matrix multiply is as slow to compile, and far slower to run.
        Effort::Bounded if geometry.threads() > 1 && sources.is_none() && !multiplies => {
            BOUNDED_INSTRUCTIONS * if request.checked { CHECKED_FACTOR } else { 1 }
                / if cpu.full_float { 1 } else { 2 }
        }
        _ => usize::MAX,
    };
    let size: usize = module.functions.values().map(ir::Function::size).sum();
    let good = (size * LEAST_EXPANSION <= budget).then(|| {
        let llvm = target.module();
        let wide = match sources {
            Some(_) => Err(Limit::ForDebugger.at(0)),
            None => machine(&module, geometry, request.form, cpu),
        };
        let lowered = match &wide {
            Ok((_, machine)) if machine.size() * LEAST_EXPANSION > budget => return None,
            Ok((wide, machine)) => {
                watch(Stage::Machine, &|| machine.function.to_string());
                let unit = Unit { ir: wide, ..unit };
                let (kernel, notes) = vectorise(unit, machine);
                watch(Stage::Vectorised, &|| kernel.to_string());
                let kernel = optimise(Some(kernel).filter(|it| it.size() <= budget)?, cpu);
                watch(Stage::Fitted, &|| kernel.to_string());
                (lower::warp_wide(&llvm, unit, &kernel), notes)
            }
            Err(reason) => one_lane(&llvm, *reason),
        };
        (llvm.size() <= budget).then_some((llvm, lowered))
    });
    let (llvm, (lowered, notes)) = match good.flatten() {
        Some(good) => good,
        None => {
            target = Target::quick(&request.cpu)?;
            local_bytes += size as u64 * SPILL_BYTES;
            let llvm = target.module();
            let lowered = one_lane(
                &llvm,
                if shows_variables { Limit::ForDebugger } else { Limit::Quick }.at(0),
            );
            (llvm, lowered)
        }
    };
    let llvm = &llvm;
    llvm.finish_debug();
    watch(Stage::Lowered, &|| llvm.print());
    llvm.verify().map_err(internal)?;
    if sources.is_none() {
        target.optimise(llvm).map_err(internal)?;
    }
    watch(Stage::Optimised, &|| llvm.print());
    let object = target.emit(llvm).map_err(internal)?;
    Ok(Compiled {
        object,
        form: lowered.form,
        suspends: lowered.suspends,
        frame_bytes: lowered.frame_bytes,
        local_bytes,
        notes,
        sites,
    })
}

/// Makes a module what both forms start from. Returns the checker's sites, and a thread's local memory.
fn ready(
    module: &mut Module,
    request: &Request,
    geometry: Geometry,
    prepare: fn(&mut Module, Geometry),
) -> Result<(Vec<Site>, u64), String> {
    let ptx_line = |line| request.kernel.ptx.get(line as usize).map_or("", String::as_str);
    if request.checked {
        module
            .functions
            .values_mut()
            .for_each(|function| run(function, |it| split_frame(it, ptx_line)));
    }
    prepare(module, geometry);
    for (func, function) in module.functions.iter_mut() {
        let is_wide = function.warp == WarpSize::Wide;
        let lacks_vectors = |product, ty| {
            func != module.kernel || is_wide || product != Product::Plain || ty == Type::F64
        };
        expand(function, lacks_vectors);
        run(function, normalise);
    }
    let local_bytes = local_bytes(module, MAX_LOCAL_BYTES)?;
    // The checker tests alignment itself, and says more.
    if request.checked {
        return Ok((instrument(module, ptx_line), local_bytes));
    }
    for function in module.functions.values_mut() {
        assert_alignment(function, geometry, &request.kernel.alignments);
    }
    Ok((Vec::new(), local_bytes))
}

/// Expands the matrix multiplies that are `wanted`. A normalised function stays so.
fn expand(function: &mut ir::Function, wanted: impl Fn(Product, Type) -> bool) {
    if run(function, |it| expand_matrices(it, wanted)) {
        run(function, simplify);
        run(function, normalise);
    }
}

/// The most that a thread needs, if no function is entered twice.
pub fn local_bytes(module: &Module, limit: u64) -> Result<u64, String> {
    let used_by = |function: &ir::Function| -> u64 {
        let slots = function.insts().filter_map(|inst| {
            if let Op::SlotAddress(slot) = inst.op { Some(function.slots[slot]) } else { None }
        });
        slots.map(|slot| u64::from(slot.size).next_multiple_of(slot.align.into())).sum()
    };
    let bytes = module.functions.values().map(used_by).sum();
    if bytes > limit {
        let name = &module.functions[module.kernel].name;
        return Err(format!(
            "kernel `{name}` needs {bytes} bytes of local memory a thread, and the limit is {limit}"
        ));
    }
    Ok(bytes)
}

/// The kernel as a state machine, unless a thread needs a stack of its own: to allocate on, to wait
/// inside a call, or to hold all its local memory within reach of 32 bits. Nor if it polls in so many
/// places that compiling would take minutes.
fn machine(
    module: &Module,
    geometry: Geometry,
    form: Form,
    cpu: Cpu,
) -> Result<(Module, Machine), Note> {
    if form == Form::OneLane {
        return Err(Limit::FormRequested.at(0));
    } else if geometry.threads() == 1 {
        return Err(Limit::OneThread.at(0));
    }
    let polling = polling_functions(module);
    let reason_for_one_lane = |func| {
        let function: &ir::Function = &module.functions[func];
        let line_of = |is_wanted: fn(Op) -> bool| {
            function.insts().find(|inst| is_wanted(inst.op)).map(|inst| inst.line)
        };
        let spins = spin_loops(function, &Structure::new(function), &polling).iter().count();
        if func == module.kernel {
            let grows = line_of(|op| matches!(op, Op::Alloca(_)));
            let polls = (spins > MAX_SPIN_LOOPS).then_some(Limit::ManyPollingLoops.at(0));
            return grows.map(|line| Limit::GrowingStack.at(line)).or(polls);
        }
        let waits = line_of(|op| wait_of(op).is_some() || op == Op::ActiveMask);
        let waits = waits.or((spins > 0).then_some(0)).map(|line| Limit::WaitInCall.at(line));
        waits.or(line_of(|op| op == Op::WidenLocal).map(|line| Limit::ShortAddressInCall.at(line)))
    };
    if let Some(reason) = callees_first(module).0.into_iter().find_map(reason_for_one_lane) {
        return Err(reason);
    }
    let mut wide = module.clone();
    expose_variances(&mut wide.functions[module.kernel], geometry)
        .ok_or(Limit::LargeLocals.at(0))?;
    let kernel = &mut wide.functions[module.kernel];
    if run(kernel, guard_matrices) {
        run(kernel, simplify);
        run(kernel, normalise);
    }
    run_on_module(&mut wide, |it| run_loops_lane_by_lane(it, &polling, cpu.gathers));
    let kernel = &mut wide.functions[module.kernel];
    if run(kernel, join_shared_accesses) {
        run(kernel, simplify);
        run(kernel, normalise);
    }
    let machine = Machine::new(&wide).map_err(|problem| {
        // Users get the form that needs no proof, and tests hear of the hole.
        debug_assert!(false, "the verifier refuses the warp-wide form: {problem}");
        Limit::Unverified.at(0)
    })?;
    Ok((wide, machine))
}
