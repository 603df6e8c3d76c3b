//! Decides, for each function, whether its waits are safe in lockstep, can be made so, or cannot.

use offramp_ir::analysis::calls::{callees_first, is_solo};
use offramp_ir::analysis::convergence::Convergence;
use offramp_ir::analysis::definitions::Definitions;
use offramp_ir::analysis::dependence::dependents;
use offramp_ir::analysis::polling::{polling_functions, polling_loops};
use offramp_ir::analysis::structure::Structure;
use offramp_ir::transform::{is_meeting, run, take_turns};
use offramp_ir::{Block, Function, Inst, Module, Op, Space, Special};

/// Takes normalised functions. The error says what the kernel does that cannot be done.
pub fn make_safe(module: &mut Module) -> Result<(), String> {
    let polling = polling_functions(module);
    for func in callees_first(module).0 {
        let (function, is_kernel) = (&mut module.functions[func], func == module.kernel);
        check_barriers(function)?;
        let structure = Structure::new(function);
        let spin_loops = polling_loops(function, &structure, &polling);
        let meets = structure.blocks().any(|block| has(function, block, is_meeting));
        if spin_loops.is_empty() && (!meets || is_kernel && meets_in_step(function, &structure)) {
            continue;
        }
        // Lanes outside a call cannot run until it returns. A solo function never waits for them.
        if !is_kernel && !is_solo(function) {
            return Err(format!(
                "`{}` waits for other threads, and cannot be inlined because it is recursive, \
                 very large or uses `alloca`",
                function.name
            ));
        }
        run(function, |it| take_turns(it, &spin_loops));
    }
    Ok(())
}

/// The hardware has one barrier, for the whole block. That serves for any number, since a block
/// whose threads stood at two such barriers would never go on.
fn check_barriers(function: &Function) -> Result<(), String> {
    let definitions = Definitions::new(function);
    let is_partial = |inst: &&Inst| match inst.op {
        Op::Barrier => definitions.constant(inst.args[1]) != Some(0),
        op => op == Op::Arrive,
    };
    match function.insts().find(is_partial) {
        Some(inst) => Err(format!("the barrier in line {} has a thread count", inst.line)),
        None => Ok(()),
    }
}

/// Whether a warp's lanes provably reach each meeting together.
fn meets_in_step(kernel: &Function, structure: &Structure) -> bool {
    // The hardware may put off a way out until the others are done, so it must do nothing that they
    // could miss.
    let matters = |op| is_meeting(op) || matches!(op, Op::Store(_) | Op::Atomic(..) | Op::Call(_));
    let mut convergence = Convergence::new(kernel, structure, |block| has(kernel, block, matters));
    dependents(kernel, &mut convergence, |_, inst| match inst.op {
        Op::Special(register) => {
            use Special::*;
            matches!(register, ThreadX | ThreadY | ThreadZ | Lane)
        }
        Op::Load(access) => access.space == Space::Local,
        Op::SlotAddress(_) | Op::Alloca(_) | Op::Atomic(..) | Op::Call(_) | Op::ActiveMask => true,
        _ => false,
    });
    structure
        .blocks()
        .all(|block| convergence.is_convergent(block) || !has(kernel, block, is_meeting))
}

fn has(function: &Function, block: Block, wanted: impl Fn(Op) -> bool) -> bool {
    function.blocks[block].insts.iter().any(|inst| wanted(inst.op))
}
