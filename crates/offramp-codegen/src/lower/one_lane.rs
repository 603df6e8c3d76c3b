//! The one-lane form: an ordinary scalar function for each function of the kernel.

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_abi::kernel::{Failure, Service, THREAD, Wait};
use offramp_ir::analysis::addresses::elements;
use offramp_ir::analysis::calls::{inheriting, is_solo};
use offramp_ir::analysis::definitions::{Definitions, is_floating};
use offramp_ir::analysis::polling::{polling_functions, spin_loops};
use offramp_ir::analysis::structure::Structure;
use offramp_ir::analysis::waits::wait_of;
use offramp_ir::analysis::walks::{Walk, walks};
use offramp_ir::transform::is_outlined_loop;
use offramp_ir::{Block, Func, Function, Inst, Op, Slot, Space, Special, Type, Value};

use super::scalar::{Meaning, walk};
use super::thread::{Thread, declare};
use crate::llvm::{Builder, Linkage, Memory, Module, Opcode, Val};
use crate::unit::Unit;

/// Beside a larger one, the cost of a call does not show.
const MAX_INLINED_LOOP: usize = 200;
/// How far past the start of a walk to prefetch: short rows mostly follow each other in memory.
const WALK_LEAD: i64 = 512;

/// Where the threads of a kernel that runs wholly in this form give way to each other.
pub struct Waits {
    polling: EntitySet<Func>,
    waiting: EntitySet<Func>,
    has_peers: bool,
    points: u32,
}

impl Waits {
    pub fn new(unit: Unit) -> Self {
        let has_peers = unit.geometry.threads() > 1;
        let waiting = inheriting(unit.ir, |_, function| {
            !is_solo(function)
                && function.insts().any(|inst| wait_before(inst, has_peers).is_some())
        });
        Self { polling: polling_functions(unit.ir), waiting, has_peers, points: 0 }
    }

    pub fn any(&self) -> bool {
        self.points > 0
    }

    fn waits_in(&self, inst: &Inst) -> bool {
        wait_before(inst, self.has_peers).is_some()
            || matches!(inst.op, Op::Call(callee) if self.waiting.contains(callee))
    }
}

/// Lanes come into step wherever they could notice that they are not.
fn wait_before(inst: &Inst, has_peers: bool) -> Option<Wait> {
    match inst.op {
        Op::ActiveMask => Some(Wait::Step),
        Op::Load(access) | Op::Store(access) => {
            (has_peers && access.is_strong()).then_some(Wait::Step)
        }
        op => wait_of(op),
    }
}

/// The function must be normalised. Without `waits` it must have no need to wait.
pub fn lower(llvm: &Module, unit: Unit, func: Func, waits: Option<&mut Waits>) {
    let function = &unit.ir.functions[func];
    let waits = waits.filter(|_| !is_solo(function));
    let handle = match func == unit.ir.kernel {
        true => llvm.function(THREAD, &[llvm.pointer(), llvm.int(32)], &[], Linkage::External),
        false => declare(llvm, unit, func),
    };
    llvm.configure(handle);
    if is_outlined_loop(function) && function.size() <= MAX_INLINED_LOOP {
        llvm.add_flag(handle, "alwaysinline");
    }
    let b = &Builder::new(llvm, handle);
    let (structure, index, thread) =
        (Structure::new(function), b.params()[1], Thread::new(unit, b));
    thread.describe(function, handle, index);
    let mut lowering = Lowering {
        thread,
        function,
        warp: b.binary(Opcode::LLVMUDiv, index, b.i32(unit.geometry.lanes())),
        lane: b.binary(Opcode::LLVMURem, index, b.i32(unit.geometry.lanes())),
        loop_waits: waits
            .as_deref()
            .map(|waits| loop_waits(function, &structure, waits))
            .unwrap_or_default(),
        waits,
        walks: outlined_walks(function, &structure),
        slots: SecondaryMap::new(),
    };
    walk(b, function, &structure, &b.params()[2..], &mut lowering);
}

/// How each loop gives way at its end: one that waits inside must not get an iteration ahead.
fn loop_waits(
    function: &Function,
    structure: &Structure,
    waits: &Waits,
) -> SecondaryMap<Block, Option<Wait>> {
    let mut at_end = SecondaryMap::new();
    for block in structure.blocks() {
        if function.blocks[block].insts.iter().any(|inst| waits.waits_in(inst)) {
            structure.loops.around(block).for_each(|header| at_end[header] = Some(Wait::Step));
        }
    }
    spin_loops(function, structure, &waits.polling)
        .iter()
        .for_each(|header| at_end[header] = Some(Wait::Spin));
    at_end
}

fn outlined_walks(function: &Function, structure: &Structure) -> SecondaryMap<Block, Vec<Walk>> {
    let mut by_header = SecondaryMap::new();
    if is_outlined_loop(function) {
        let definitions = Definitions::new(function);
        for &header in structure.loops.headers() {
            by_header[header] = walks(function, structure, &definitions, header);
        }
    }
    by_header
}

struct Lowering<'a> {
    thread: Thread<'a>,
    function: &'a Function,
    warp: Val,
    lane: Val,
    waits: Option<&'a mut Waits>,
    loop_waits: SecondaryMap<Block, Option<Wait>>,
    walks: SecondaryMap<Block, Vec<Walk>>,
    slots: SecondaryMap<Slot, Option<Val>>,
}

impl Lowering<'_> {
    /// Returns the outcome.
    fn wait(&mut self, wait: Wait, operands: &[Val]) -> Option<Val> {
        let waits = self.waits.as_mut()?;
        let (thread, b) = (&self.thread, self.thread.b);
        let column = |operand| b.index(thread.mailbox(self.warp, operand), self.lane, 8);
        for (index, &operand) in operands.iter().enumerate() {
            b.store(b.resize(operand, 64), column(Some(index)), Memory::state(8));
        }
        waits.points += 1;
        let lanes = thread.lane_bit(self.lane);
        thread.suspend(self.warp, waits.points, lanes, wait, b.pointer().zero(), 0);
        Some(b.load(b.int(64), column(None), Memory::state(8)))
    }
}

impl Meaning for Lowering<'_> {
    fn begin_loop(&mut self, header: Block, read: impl Fn(&[Value]) -> Vec<Val>) {
        let (thread, b) = (&self.thread, self.thread.b);
        // A walk ends by itself, so it is enough to look once.
        if !self.walks[header].is_empty() {
            thread.poll_cancel();
        }
        for walk in &self.walks[header] {
            let lead = b.i64((walk.step.signum() * WALK_LEAD) as u64);
            let ahead = read(&walk.start).into_iter().fold(lead, |sum, term| b.add(sum, term));
            thread.prefetch(thread.pointer(walk.space, ahead), false);
        }
    }

    fn end_iteration(&mut self, header: Block) {
        let b = self.thread.b;
        if self.walks[header].is_empty() {
            self.thread.poll_cancel();
        }
        match self.loop_waits[header] {
            Some(Wait::Spin) => {
                // Lanes of one loop count alike, and so give way together.
                let spins = b.in_entry(|| b.variable_with(b.i32(0)));
                b.choose(self.thread.spun_enough(spins), Some(false), |enough| {
                    if enough || self.thread.unit.geometry.threads() > 1 {
                        self.wait(if enough { Wait::Spin } else { Wait::Step }, &[]);
                    }
                    Vec::new()
                });
            }
            Some(wait) => _ = self.wait(wait, &[]),
            None => {}
        }
    }

    fn trap(&mut self) {
        self.thread.fail(Failure::Trap);
    }

    fn inst(&mut self, inst: &Inst, args: Vec<Val>) -> Vec<Val> {
        // What floats has left its line for the start of the function.
        self.thread.b.at_line(if is_floating(inst) { 0 } else { inst.line });
        let operands = if wait_of(inst.op).is_some() { &args[..] } else { &[] };
        let outcome = wait_before(inst, self.thread.unit.geometry.threads() > 1)
            .and_then(|wait| self.wait(wait, operands));
        let (thread, b, types) = (&self.thread, self.thread.b, &self.function.values);
        let address_of = |memory| vec![thread.address_of(memory)];
        match inst.op {
            Op::Barrier | Op::Arrive | Op::Collective(_) | Op::ActiveMask | Op::Yield => {
                let results = outcome.iter().zip(&inst.results);
                results.map(|(&word, &result)| b.resize(word, types[result].bits())).collect()
            }
            Op::Prefetch if let Some(variable) = thread.declared_by(inst) => {
                thread.show(inst.line, variable, args[0]);
                Vec::new()
            }
            Op::Prefetch => {
                thread.prefetch(thread.pointer(Space::Global, args[0]), false);
                Vec::new()
            }
            Op::Sleep => {
                if is_solo(self.function) {
                    thread.service(Service::Pause, &args, &[]);
                }
                Vec::new()
            }
            Op::Special(Special::Lane) => vec![self.lane],
            Op::Special(Special::Warp) => vec![self.warp],
            Op::SlotAddress(slot) => {
                let data = self.function.slots[slot];
                let allocate = || b.in_entry(|| b.allocate(b.int(8), b.i32(data.size), data.align));
                address_of(*self.slots[slot].get_or_insert_with(allocate))
            }
            Op::Alloca(align) => address_of(b.allocate(b.int(8), args[0], align)),
            Op::Load(access) => thread.ordered(access, || {
                thread.load(
                    access,
                    thread.pointer(access.space, args[0]),
                    types[inst.results[0]],
                    inst.results.len(),
                )
            }),
            Op::Store(access) => thread.ordered(access, || {
                thread.store(
                    access,
                    thread.pointer(access.space, args[0]),
                    elements(self.function, inst).1,
                    &args[1..],
                );
                Vec::new()
            }),
            Op::Atomic(op, access) => {
                vec![thread.atomic(
                    op,
                    access,
                    thread.pointer(access.space, args[0]),
                    types[inst.args[1]],
                    &args[1..],
                )]
            }
            Op::AssertAligned(bytes) => {
                thread.assert_aligned(thread.misalignment(args[0], bytes), bytes);
                Vec::new()
            }
            Op::Check(site) => {
                thread.check_one_lane(site, self.warp, self.lane, &args);
                Vec::new()
            }
            Op::Screen(site, bytes) => {
                let check = || thread.check_one_lane(site, self.warp, self.lane, &args[1..]);
                thread.b.when(
                    thread.b.not(thread.is_cleared(site, bytes, args[0])),
                    Some(false),
                    check,
                );
                Vec::new()
            }
            Op::Fence(scope) => {
                thread.fence(scope);
                Vec::new()
            }
            Op::Call(callee) => {
                thread.call(callee, thread.thread_index(self.warp, self.lane), &args)
            }
            op => {
                let from = inst.args.first().map_or(Type::I1, |&arg| types[arg]);
                vec![thread.compute(op, &args, from, types[inst.results[0]])]
            }
        }
    }
}
