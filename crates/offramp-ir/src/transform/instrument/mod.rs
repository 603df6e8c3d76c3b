//! Makes a kernel tell the checker what it does, as [`offramp_abi::check`] lays down.
//!
//! It only adds instructions and block parameters, none of which the kernel's own depend on. So values keep their variances,
//! and a warp's access is still one check of a few rows.

mod absent_lanes;
mod alike_blocks;
mod arrays;
mod cursors;
mod facts;
mod intervals;
mod roots;

use absent_lanes::follow_absent_lanes;
use alike_blocks::prove_blocks_alike;
use arrays::Arrays;
use facts::{Facts, KernelFacts};
use intervals::{Piece, quiet_pieces};
use offramp_abi::check::{self, AccessKind, Event, Site};
use offramp_abi::kernel::SOLO;
use roots::Provenance;
use rustc_hash::FxHashSet;

use super::alignment::LOCAL_ALIGNMENT;
use crate::analysis::addresses::elements;
use crate::analysis::calls::{callees_first, is_solo};
use crate::analysis::polling::polling_functions;
use crate::{
    Access, Atomic, Binary, Block, Convert, Function, Inst, Module, Op, Order, Scope, Space,
    Special, Terminator, Type, Value,
};

/// Unused bytes after each piece of local memory, so that an overrun does not land in the next.
const LOCAL_GAP: u32 = 64;

/// The client's functions that keep the heap's headers, which lie outside every allocation.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Allocator {
    Allocate,
    Release,
    UsableSize,
}

impl Allocator {
    fn of(function: &Function) -> Option<Self> {
        function.name.strip_prefix(SOLO)?.parse().ok()
    }
}

/// The module must be prepared and normalised, and stays so. Returns the sites.
pub fn instrument<'a>(module: &mut Module, ptx_line: impl Fn(u32) -> &'a str) -> Vec<Site> {
    let original = &module.clone();
    let polling = polling_functions(original);
    let (funcs, recursive) = callees_first(original);
    let funcs =
        funcs.into_iter().rev().filter(|&func| Allocator::of(&original.functions[func]).is_none());
    let facts: Vec<_> = funcs.map(|func| Facts::new(original, func, &polling)).collect();
    let any_op =
        |test: fn(Op) -> bool| facts.iter().any(|it| it.function.insts().any(|i| test(i.op)));
    let mut kernel = KernelFacts {
        module: original,
        ptx_line: &|line| ptx_line(line),
        has_generic_shared: any_op(|op| op == Op::ToGeneric(Space::Shared)),
        passes_messages: facts.iter().any(Facts::passes_messages),
        polls_past_l1: false,
        has_plain_barriers: false,
        alike_blocks: None,
        recursive,
    };
    kernel.polls_past_l1 = facts.iter().any(|facts| {
        let blocks = facts.structure.blocks().filter(|&block| facts.polls_in(block));
        blocks
            .flat_map(|block| &facts.function.blocks[block].insts)
            .any(|it| matches!(it.op, Op::Load(_)) && kernel.bypasses_l1(it))
    });
    kernel.has_plain_barriers = facts.iter().all(|facts| {
        facts.function.insts().all(|inst| match inst.op {
            Op::Barrier => {
                kernel.is_aligned(inst)
                    && inst.args[..2].iter().all(|&it| facts.definitions.constant(it) == Some(0))
            }
            op => op != Op::Arrive,
        })
    });
    let own = facts.iter().find(|it| it.func == original.kernel);
    kernel.alike_blocks = own.and_then(|it| prove_blocks_alike(&kernel, it));
    let mut sites = Vec::new();
    for facts in &facts {
        let function = &mut module.functions[facts.func];
        let arrays = &Arrays::new(facts, function, kernel.recursive.contains(facts.func));
        for (slot, data) in function.slots.iter_mut().take(facts.function.slots.len()) {
            data.size = data.size.saturating_add(if arrays.contains(slot) { 0 } else { LOCAL_GAP });
            data.align = data.align.max(LOCAL_ALIGNMENT);
        }
        let (kernel, sites) = (&kernel, &mut sites);
        let (provenance, quiet) = (&Provenance::new(facts), &quiet_pieces(kernel, facts));
        for block in facts.structure.blocks() {
            Rewriter {
                kernel,
                facts,
                provenance,
                quiet,
                arrays,
                function,
                block,
                barriers: 0,
                line: 0,
                sites,
            }
            .run();
        }
        follow_absent_lanes(kernel, function, sites);
    }
    sites
}

struct Rewriter<'a, 'k> {
    kernel: &'a KernelFacts<'k>,
    facts: &'a Facts<'a>,
    provenance: &'a Provenance,
    quiet: &'a FxHashSet<Piece>,
    arrays: &'a Arrays,
    function: &'a mut Function,
    block: Block,
    /// How many it has passed in this block.
    barriers: usize,
    line: u32,
    sites: &'a mut Vec<Site>,
}

impl Rewriter<'_, '_> {
    fn run(mut self) {
        let (facts, block) = (self.facts, self.block);
        let insts = std::mem::take(&mut self.function.blocks[block].insts);
        let is_kernel = facts.func == self.kernel.module.kernel;
        let is_recursive = self.kernel.recursive.contains(facts.func);
        let has_frame = facts.has_locals || is_recursive;
        if block == Function::ENTRY && is_kernel {
            self.screen(Event::Start);
        } else if block == Function::ENTRY && has_frame {
            self.tell(Event::Enter { is_recursive }, &[]);
        }
        if block == Function::ENTRY {
            self.clear_shadows();
        }
        if facts.spin_loops.contains(block) && facts.evolves(block) {
            self.tell(Event::Progress, &[]);
        }
        for inst in insts {
            self.line = inst.line;
            let meant = self.kernel.as_meant(&inst);
            self.before(&meant);
            if !matches!(inst.op, Op::CommitCopies | Op::AwaitCopies(_)) {
                self.function.blocks[block].insts.push(inst);
            }
            self.after(&meant);
        }
        if has_frame && matches!(self.function.blocks[block].terminator, Terminator::Return(_)) {
            self.tell(Event::Leave, &[]);
        }
    }

    fn before(&mut self, inst: &Inst) {
        match inst.op {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                let alike =
                    self.kernel.alike_blocks.as_ref().filter(|_| access.space == Space::Shared);
                let is_read = matches!(inst.op, Op::Load(_));
                self.access(
                    inst,
                    access,
                    alike.is_some_and(|it| !is_read || it.spare(self.block, &inst.args)),
                )
            }
            Op::Barrier if self.kernel.has_plain_barriers => {
                self.screen(Event::PlainBarrier);
                self.barriers += 1;
            }
            Op::Barrier => {
                self.tell(
                    Event::Barrier { aligned: self.kernel.is_aligned(inst) },
                    &inst.args[..2],
                );
            }
            Op::Fence(Scope::Device | Scope::System) if !is_solo(self.facts.function) => {
                self.tell(Event::Fence, &[])
            }
            Op::CommitCopies => self.tell(Event::CommitCopies, &[]),
            Op::AwaitCopies(groups) => self.tell(Event::AwaitCopies(groups), &[]),
            Op::Arrive => self.tell(Event::Arrive, &inst.args[..1]),
            Op::Collective(_) => self.tell(Event::Collective, &inst.args[..1]),
            Op::Special(Special::Clock) => self.tell(Event::Progress, &[]),
            _ if matches!(self.allocator(inst), Some(Allocator::Release)) => {
                self.tell(Event::Free, &inst.args)
            }
            _ => {}
        }
    }

    fn after(&mut self, inst: &Inst) {
        match (inst.op, self.allocator(inst)) {
            (Op::Load(access) | Op::Atomic(_, access), _)
                if self.is_message(access) && self.facts.definitions.has_used_result(inst) =>
            {
                self.tell(Event::Acquire(space(access)), &inst.args[..1]);
            }
            (Op::Barrier, _) if self.kernel.has_plain_barriers => self.screen(Event::Pass),
            (Op::Collective(_), _) => self.screen(Event::Pass),
            (Op::Barrier, _) => self.tell(Event::Pass, &[]),
            (Op::SlotAddress(slot), _) if !self.arrays.contains(slot) => {
                let size = Op::Const(self.facts.function.slots[slot].size.into());
                let size = self.function.append(self.block, size, &[], Type::I64);
                self.tell(Event::Local, &[inst.results[0], size]);
            }
            (Op::Alloca(_), _) => self.tell(Event::Local, &[inst.results[0], inst.args[0]]),
            (_, Some(Allocator::Allocate)) => {
                self.tell(Event::Allocated, &[inst.results[0], inst.args[0]])
            }
            // Whoever asks how much room there is may use it all.
            (_, Some(Allocator::UsableSize)) => {
                self.tell(Event::Allocated, &[inst.args[0], inst.results[0]])
            }
            _ => {}
        }
    }

    fn allocator(&self, inst: &Inst) -> Option<Allocator> {
        let Op::Call(callee) = inst.op else { return None };
        Allocator::of(&self.kernel.module.functions[callee])
    }

    fn is_message(&self, access: Access) -> bool {
        self.kernel.passes_messages && access.is_strong() && !is_solo(self.facts.function)
    }

    fn access(&mut self, inst: &Inst, access: Access, is_repeated: bool) {
        let facts = self.facts;
        if access.space == Space::Param && facts.definitions.constant(inst.args[0]).is_some() {
            return;
        }
        let (values, ty) = elements(facts.function, inst);
        if facts.is_widened(inst) {
            let is_used = |value: &Value| facts.definitions.is_used(*value);
            let whole = Op::AssertAligned(ty.bytes() * values.len() as u32);
            self.function.blocks[self.block].insts.push(Inst::new(whole, &inst.args, &[]));
            for (offset, value) in
                (0..).step_by(ty.bytes() as usize).zip(values).filter(|it| is_used(it.1))
            {
                let offset = self.function.append(self.block, Op::Const(offset), &[], Type::I64);
                let address = self.function.append(
                    self.block,
                    Op::Binary(Binary::Add),
                    &[inst.args[0], offset],
                    Type::I64,
                );
                self.access(&Inst::new(inst.op, &[address], &[*value]), access, is_repeated);
            }
            return;
        }
        let (kind, count, needed) = match inst.op {
            Op::Load(_) => {
                let needed = (0..).zip(values).filter(|&(_, &it)| match access.space {
                    Space::Local => {
                        self.is_indexed(inst.args[0])
                            && (facts.computed_with.contains(it) || facts.published.contains(it))
                    }
                    _ => facts.computed_with.contains(it),
                });
                (AccessKind::Read, values.len(), needed.map(|(index, _)| 1 << index).sum())
            }
            Op::Store(_) => (AccessKind::Write, values.len(), 0),
            Op::Atomic(Atomic::Exchange, _) if !facts.definitions.has_used_result(inst) => {
                (AccessKind::Write, 1, 0)
            }
            _ => (AccessKind::Update, 1, 1),
        };
        let may_be_global = space(access).may_be_global();
        let is_narrow = access.is_strong() && access.scope == Scope::Block;
        let is_quiet = kind == AccessKind::Read
            && access.space == Space::Shared
            && self.quiet.contains(&(self.block, self.barriers));
        let checked = check::Access {
            space: space(access),
            kind,
            bytes: ty.bytes() * count as u32,
            element_bytes: ty.bytes(),
            needed,
            may_be_shared: self.kernel.may_be_shared(access),
            observes: access.is_strong() && facts.definitions.has_used_result(inst),
            is_narrow,
            is_quiet,
            is_ahead: kind == AccessKind::Read
                && inst.results.iter().any(|&it| facts.read_ahead.contains(it)),
            is_repeated,
            may_be_stored: (self.kernel.alike_blocks.as_ref())
                .is_some_and(|it| inst.results.iter().any(|&read| it.overwritten.contains(read))),
            is_async: kind == AccessKind::Write
                && access == Access::weak(Space::Shared)
                && (self.kernel.ptx_line)(inst.line).contains("cp.async.c"),
            roots: self.provenance.of(inst.args[0]).filter(|_| may_be_global),
            // The plain read that starts a loop of compare-and-swap is only a guess, which that checks.
            is_strong: access.is_strong()
                || kind == AccessKind::Read && facts.swapped.contains(inst.args[0]),
            polls: facts.polls_in(self.block),
            is_for_host: is_solo(facts.function),
        };
        if let Some(array) = self.arrays.accessed_by(inst) {
            return self.check_array(array, inst, checked);
        }
        let has_value = kind == AccessKind::Write && access.space != Space::Local;
        let operands = &inst.args[..1 + usize::from(has_value)];
        let is_idle = kind == AccessKind::Read && (is_quiet || may_be_global);
        if !checked.polls && (is_idle || is_repeated) {
            let screen = Op::Screen(self.sites.len() as u32, checked.bytes);
            return self.add(screen, Event::Access(checked), &[&operands[..1], operands].concat());
        }
        self.tell(Event::Access(checked), operands);
        if kind != AccessKind::Read && self.is_message(access) {
            if matches!(access.order, Order::Release | Order::AcquireRelease) && !is_narrow {
                self.tell(Event::Fence, &[]);
            }
            self.tell(Event::Release { space: space(access), is_narrow }, &inst.args[..1]);
        }
    }

    /// Whether a local address has an index. LLVM may load from any other before it knows that it must.
    fn is_indexed(&self, address: Value) -> bool {
        let definitions = &self.facts.definitions;
        definitions.inst(address).is_none_or(|inst| match inst.op {
            Op::SlotAddress(_) => false,
            Op::Binary(Binary::Add | Binary::Or)
                if definitions.constant(inst.args[1]).is_some() =>
            {
                self.is_indexed(inst.args[0])
            }
            _ => true,
        })
    }

    fn tell(&mut self, event: Event, operands: &[Value]) {
        self.add(Op::Check(self.sites.len() as u32), event, operands);
    }

    /// Tells of an event that only some warps need to.
    fn screen(&mut self, event: Event) {
        let operand = self.function.append(self.block, Op::Special(Special::Warp), &[], Type::I32);
        self.add(Op::Screen(self.sites.len() as u32, 1), event, &[operand]);
    }

    fn add(&mut self, op: Op, event: Event, operands: &[Value]) {
        let operands: Vec<_> = operands.iter().map(|&value| self.widen(value)).collect();
        let check = Inst::new(op, &operands, &[]);
        self.function.blocks[self.block].insts.push(Inst { line: self.line, ..check });
        self.sites.push(Site { event, line: self.line });
    }

    /// A value's bits, as an `i64`.
    fn widen(&mut self, value: Value) -> Value {
        let (convert, to) = match self.function.values[value] {
            Type::I64 => return value,
            Type::F64 => (Convert::Bitcast, Type::I64),
            Type::F32 => (Convert::Bitcast, Type::I32),
            _ => (Convert::ZeroExtend, Type::I64),
        };
        let wider = self.function.append(self.block, Op::Convert(convert), &[value], to);
        self.widen(wider)
    }
}

fn space(access: Access) -> check::Space {
    match access.space {
        Space::Generic => check::Space::Generic,
        Space::Global | Space::Const => check::Space::Global,
        Space::Shared => check::Space::Shared,
        Space::Local => check::Space::Local,
        Space::Param => check::Space::Param,
    }
}
