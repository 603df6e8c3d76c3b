//! Makes all of a block's threads read a flag before any goes on to change it.
//!
//! On a card the warps of a block start, and leave a barrier, together. So all have read a flag long
//! before one of them clears it, and libraries rely on that. Here the first warp would run to its
//! end before the second starts, so such a read gets a barrier.
//!
//! So does the read of the warps' partial sums in a block's reduction, if the next one reuses their array.

use cranelift_entity::EntitySet;

use crate::analysis::calls::is_solo;
use crate::analysis::convergence::Convergence;
use crate::analysis::definitions::Definitions;
use crate::analysis::dependence::{dependents, differs_by_thread};
use crate::analysis::polling::spin_loops;
use crate::analysis::reach::{following, leading_to, successors};
use crate::analysis::structure::Structure;
use crate::analysis::variance::depends_on_timing;
use crate::{Binary, Block, Func, Function, Inst, Op, Space, Terminator, Type, Value};

/// Takes and leaves a normalised kernel. Returns the line that each new barrier follows.
pub fn meet_after_flag_reads(kernel: &mut Function, polling: &EntitySet<Func>) -> Vec<u32> {
    let mut lines = Vec::new();
    for (block, position) in flag_reads(kernel, polling) {
        let [zero, no_vote, count] =
            [Type::I32, Type::I1, Type::I32].map(|ty| kernel.values.push(ty));
        let line = kernel.blocks[block].insts[..position].last().map_or(0, |it| it.line);
        lines.push(line);
        let barrier = [
            Inst::new(Op::Const(0), &[], &[zero]),
            Inst::new(Op::Const(0), &[], &[no_vote]),
            Inst::new(Op::Barrier, &[zero, zero, no_vote], &[count]),
        ];
        kernel.blocks[block]
            .insts
            .splice(position..position, barrier.map(|it| Inst { line, ..it }));
    }
    lines
}

/// Does the same for a debugger's code, given the `lines` that [`meet_after_flag_reads`] found in an
/// inlined copy. Only some threads may call a function, so its warps yield and do not meet.
pub fn yield_after_flag_reads(function: &mut Function, lines: &[u32]) {
    if is_solo(function) {
        return;
    }
    for block in function.blocks.values_mut() {
        for inst in std::mem::take(&mut block.insts) {
            let yields = match inst.op {
                Op::Load(_) | Op::Atomic(..) => lines.contains(&inst.line),
                // Unoptimised code hides which of them add up partial sums.
                op => matches!(op, Op::Collective(_)),
            };
            let next = yields.then(|| Inst { line: inst.line, ..Inst::new(Op::Yield, &[], &[]) });
            block.insts.push(inst);
            block.insts.extend(next);
        }
    }
}

/// Whether `write` is likely to change what `read` gave. A flag is read and written as `volatile` or
/// by atomics, or through one pointer, or is the first element of a shared array.
fn may_change(write: &Inst, read: &Inst, definitions: &Definitions<'_>) -> bool {
    let is_strong = |inst: &Inst| match inst.op {
        Op::Load(access) | Op::Store(access) => access.is_strong(),
        _ => true,
    };
    let is_first = || {
        let [read_at, written] =
            [(read, true), (write, false)].map(|(it, loads)| shared_base(it, loads, definitions));
        read_at.is_some() && read_at == written && definitions.constant(read.args[0]).is_some()
    };
    write.args[0] == read.args[0] || is_first() || is_strong(write) && is_strong(read)
}

/// The constant part of a shared address, which tells its variable well enough.
fn base(address: Value, definitions: &Definitions<'_>, depth: u32) -> u64 {
    let terms = definitions
        .inst(address)
        .filter(|it| depth > 0 && matches!(it.op, Op::Binary(Binary::Add) | Op::Convert(_)));
    let sum = |inst: &Inst| {
        inst.args.iter().fold(0, |sum, &term| base(term, definitions, depth - 1).wrapping_add(sum))
    };
    definitions.constant(address).or(terms.map(sum)).unwrap_or(0)
}

/// The [`base`] of a load from shared memory, or of a store unless it `loads`.
fn shared_base(inst: &Inst, loads: bool, definitions: &Definitions<'_>) -> Option<u64> {
    let is_it = match inst.op {
        Op::Load(access) => loads && access.space == Space::Shared,
        Op::Store(access) => !loads && access.space == Space::Shared,
        _ => false,
    };
    is_it.then(|| base(inst.args[0], definitions, 4))
}

/// Where barriers go. In each block that has any, that is after the last read that every thread makes
/// of one address, or else before a collective, or a loop of them, on what was read from shared memory,
/// if that may be written before the next barrier.
fn flag_reads(kernel: &Function, polling: &EntitySet<Func>) -> Vec<(Block, usize)> {
    let (structure, definitions) = (Structure::new(kernel), Definitions::new(kernel));
    let insts = |block: Block| &kernel.blocks[block].insts;
    let is_whole_barrier =
        |inst: &Inst| inst.op == Op::Barrier && definitions.constant(inst.args[1]) == Some(0);
    let has_barrier = |block| insts(block).iter().any(is_whole_barrier);
    let is_free = |header| !structure.blocks_of_loop(header).any(has_barrier);
    let is_collective = |inst: &Inst| matches!(inst.op, Op::Collective(_));
    let enters_collectives = |block| {
        successors(kernel, block).any(|next| {
            structure.target(block, next).is_loop()
                && is_free(next)
                && structure.blocks_of_loop(next).flat_map(insts).any(is_collective)
        })
    };

    // Only threads that trap may stay away.
    let exits =
        leading_to(&structure.cfg, |block| kernel.blocks[block].terminator == Terminator::Exit);
    let mut convergence = Convergence::new(kernel, &structure, |block| exits.contains(block));
    let per_thread = dependents(kernel, &mut convergence, |_, inst| {
        differs_by_thread(inst) || depends_on_timing(inst.op)
    });

    // A thread that waits for another on its way to the read might wait for ever.
    let spinning = spin_loops(kernel, &structure, polling);
    let waits = |inst: &Inst| match inst.op {
        Op::Call(callee) => polling.contains(callee),
        op => matches!(op, Op::Barrier | Op::Arrive) && !is_whole_barrier(inst),
    };
    let waits_last =
        |block: Block| insts(block).iter().rev().take_while(|it| !is_whole_barrier(it)).any(waits);
    let starts = structure.blocks().filter(|&block| spinning.contains(block) || waits_last(block));
    let after_waits =
        following(kernel, starts.flat_map(|block| successors(kernel, block)), has_barrier);

    let mut found = Vec::new();
    for block in structure
        .blocks()
        .filter(|&block| convergence.is_convergent(block) && exits.contains(block))
    {
        let start = insts(block).iter().rposition(is_whole_barrier).map_or(0, |at| at + 1);
        let is_read = |&at: &usize| {
            let inst = &insts(block)[at];
            matches!(inst.op, Op::Load(access) | Op::Atomic(_, access) if !access.is_invariant())
                && definitions.has_used_result(inst)
                && !per_thread.contains(inst.args[0])
        };
        let reads: Vec<_> = (start..insts(block).len()).filter(is_read).collect();
        // A loop without a barrier would be much slower with one.
        let is_in_free_loop = || structure.loops.around(block).next().is_some_and(is_free);
        let end = insts(block).len();
        // The test that skips an empty loop comes some jumps before it.
        let is_before_loop = || {
            let stops = |it| it != block && (has_barrier(it) || successors(kernel, it).count() > 1);
            following(kernel, [block], stops).iter().any(enters_collectives)
        };
        let collective = (start..end).find(|&at| is_collective(&insts(block)[at]));
        let collective = collective.or_else(|| is_before_loop().then_some(end));
        if reads.is_empty() && collective.is_none()
            || start == 0 && after_waits.contains(block)
            || waits_last(block)
            || is_in_free_loop()
        {
            continue;
        }
        let later = following(kernel, successors(kernel, block), has_barrier);
        let later =
            later.iter().flat_map(|it| insts(it).iter().take_while(|it| !is_whole_barrier(it)));
        let writes: Vec<_> =
            later.filter(|it| matches!(it.op, Op::Store(_) | Op::Atomic(..))).collect();
        let is_flag = |&at: &usize| {
            writes.iter().any(|write| may_change(write, &insts(block)[at], &definitions))
        };
        let reuses_partials = |&at: &usize| {
            // Lanes beyond the number of warps may have branched around the read.
            let before = structure.cfg.predecessors(block).iter().filter(|_| start == 0);
            let before = before
                .flat_map(|&it| insts(it).iter().rev().take_while(|it| !is_whole_barrier(it)));
            let read = Vec::from_iter(
                before
                    .chain(&insts(block)[start..at])
                    .filter_map(|it| shared_base(it, true, &definitions)),
            );
            let after = insts(block)[at..].iter().chain(writes.iter().copied());
            read.len() == 1
                && after
                    .filter_map(|it| shared_base(it, false, &definitions))
                    .any(|written| written == read[0])
        };
        let place = reads
            .into_iter()
            .rfind(is_flag)
            .map(|at| at + 1)
            .or(collective.filter(reuses_partials));
        found.extend(place.map(|at| (block, at)));
    }
    found
}
