//! What is known of a kernel and of each of its functions, before they are instrumented.

use cranelift_entity::EntitySet;

use super::alike_blocks::Differences;
use super::cursors::read_ahead;
use crate::analysis::calls::is_solo;
use crate::analysis::definitions::Definitions;
use crate::analysis::polling::spin_loops;
use crate::analysis::structure::Structure;
use crate::{Access, Atomic, Block, Func, Function, Inst, Module, Op, Order, Space, Value};

pub struct KernelFacts<'a> {
    pub module: &'a Module,
    pub ptx_line: &'a dyn Fn(u32) -> &'a str,
    /// Whether a generic address may lead to shared memory.
    pub has_generic_shared: bool,
    /// Whether its volatile and atomic accesses may order its others. Without a fence or a polling
    /// loop they are only counters, and order nothing.
    pub passes_messages: bool,
    /// Whether it polls with `ld.cg`, as CUB 1 does. Loads and stores that bypass L1 then count as volatile.
    pub polls_past_l1: bool,
    /// Whether every barrier is a `__syncthreads`. Threads can meet at any other from different places.
    pub has_plain_barriers: bool,
    pub alike_blocks: Option<Differences>,
    pub recursive: EntitySet<Func>,
}

impl KernelFacts<'_> {
    pub fn may_be_shared(&self, access: Access) -> bool {
        access.space == Space::Shared || access.space == Space::Generic && self.has_generic_shared
    }

    pub fn bypasses_l1(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Load(it) | Op::Store(it) if it.order == Order::Weak)
            && (self.ptx_line)(inst.line)
                .split_whitespace()
                .any(|word| word.contains(".cg") && !word.starts_with("cp."))
    }

    /// An instruction as the checker takes it.
    pub fn as_meant(&self, inst: &Inst) -> Inst {
        let mut meant = inst.clone();
        if let Op::Load(access) | Op::Store(access) = &mut meant.op
            && self.polls_past_l1
            && self.bypasses_l1(inst)
        {
            access.order = Order::Relaxed;
        }
        meant
    }

    /// `bar` is short for `barrier.aligned`.
    pub fn is_aligned(&self, barrier: &Inst) -> bool {
        let ptx = (self.ptx_line)(barrier.line);
        !ptx.contains("barrier.") || ptx.contains(".aligned")
    }
}

/// What is known of a function as it was.
pub struct Facts<'a> {
    pub func: Func,
    pub function: &'a Function,
    pub definitions: Definitions<'a>,
    pub structure: Structure,
    pub spin_loops: EntitySet<Block>,
    /// The values that are used other than by storing them or passing them on.
    pub computed_with: EntitySet<Value>,
    /// Those that it stores in global memory.
    pub published: EntitySet<Value>,
    pub read_ahead: EntitySet<Value>,
    /// The addresses that it compares and swaps.
    pub swapped: EntitySet<Value>,
    pub has_locals: bool,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module, func: Func, polling: &EntitySet<Func>) -> Self {
        let function = &module.functions[func];
        let structure = Structure::new(function);
        let mut computed_with = EntitySet::new();
        computed_with
            .extend(function.blocks.values().flat_map(|it| it.terminator.operands()).copied());
        for inst in function.insts() {
            let is_store = matches!(inst.op, Op::Store(_));
            computed_with.extend(inst.args.iter().copied().take(if is_store {
                1
            } else {
                usize::MAX
            }));
        }
        let mut published = EntitySet::new();
        let stores = function
            .insts()
            .filter(|it| matches!(it.op, Op::Store(to) if to.space == Space::Global));
        published.extend(stores.flat_map(|store| store.args[1..].iter().copied()));
        for values in [&mut computed_with, &mut published] {
            add_incoming(function, &structure, values);
        }
        let mut swapped = EntitySet::new();
        let swaps =
            function.insts().filter(|it| matches!(it.op, Op::Atomic(Atomic::CompareSwap, _)));
        swapped.extend(swaps.map(|swap| swap.args[0]));
        let definitions = Definitions::new(function);
        Self {
            func,
            function,
            read_ahead: read_ahead(function, &definitions),
            definitions,
            spin_loops: spin_loops(function, &structure, polling),
            structure,
            computed_with,
            published,
            swapped,
            has_locals: function
                .insts()
                .any(|it| matches!(it.op, Op::SlotAddress(_) | Op::Alloca(_))),
        }
    }

    pub fn passes_messages(&self) -> bool {
        let orders = |inst: &Inst| match inst.op {
            Op::Load(it) | Op::Store(it) | Op::Atomic(_, it) => {
                it.is_strong() && it.order != Order::Relaxed
            }
            op => matches!(op, Op::Fence(_)),
        };
        !is_solo(self.function)
            && (self.spin_loops.iter().next().is_some() || self.function.insts().any(orders))
    }

    /// Whether a block is in a loop that may be waiting for another thread.
    pub fn polls_in(&self, block: Block) -> bool {
        self.structure.loops.around(block).any(|it| self.spin_loops.contains(it))
    }

    /// LLVM widens a load over its gaps and past its end. Those bytes are not the program's doing.
    pub fn is_widened(&self, access: &Inst) -> bool {
        self.definitions.has_used_result(access)
            && !access.results.iter().all(|&it| self.definitions.is_used(it))
    }

    /// Whether what a loop does depends on what it carries from one turn to the next. If not, it
    /// repeats itself for as long as memory stays the same.
    pub fn evolves(&self, header: Block) -> bool {
        let blocks =
            self.structure.blocks().filter(|&it| self.structure.loops.contains(header, it));
        let blocks: Vec<_> = blocks.map(|block| &self.function.blocks[block]).collect();
        let mut carried = EntitySet::new();
        carried.extend(self.function.blocks[header].params.iter().copied());
        loop {
            let mut has_grown = false;
            for data in &blocks {
                for inst in &data.insts {
                    let is_hint = matches!(inst.op, Op::Sleep | Op::Prefetch);
                    if !is_hint && inst.args.iter().any(|&arg| carried.contains(arg)) {
                        if !inst.op.is_pure() {
                            return true;
                        }
                        has_grown |= carried.insert(inst.results[0]);
                    }
                }
                if data.terminator.operands().iter().any(|&value| carried.contains(value)) {
                    return true;
                }
                for edge in data.terminator.edges() {
                    for (&arg, &param) in
                        edge.args.iter().zip(&self.function.blocks[edge.target].params)
                    {
                        has_grown |= carried.contains(arg) && carried.insert(param);
                    }
                }
            }
            if !has_grown {
                return false;
            }
        }
    }
}

/// Adds the values that edges pass to the parameters in a set. Those for a loop's next turn are left out,
/// since a loop may load ahead for a turn that never comes.
fn add_incoming(function: &Function, structure: &Structure, values: &mut EntitySet<Value>) {
    for block in Vec::from_iter(structure.blocks()).into_iter().rev() {
        let edges = function.blocks[block].terminator.edges().iter();
        for edge in edges.filter(|it| !structure.cfg.dominates(it.target, block)) {
            for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                if values.contains(param) {
                    values.insert(arg);
                }
            }
        }
    }
}
