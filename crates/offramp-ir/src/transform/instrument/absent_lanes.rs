//! Follows what a shuffle reads from a lane that takes no part, until it is stored.
//!
//! Correct code reads such lanes all the time, and drops the result. So each value that depends on a
//! shuffle gets a *taint*: zero, or one more than the site of the shuffle that made it undefined.

use cranelift_entity::SecondaryMap;
use offramp_abi::check::{Event, Site};

use super::KernelFacts;
use crate::analysis::structure::Structure;
use crate::{
    Binary, Block, Collective, Compare, Convert, Function, Inst, Op, Space, Special, Type, Value,
};

/// A shuffled taint has this many bits below it, which are zero only from an absent lane.
const PRESENCE_BITS: u64 = 8;

pub fn follow_absent_lanes(
    kernel: &KernelFacts<'_>,
    function: &mut Function,
    sites: &mut Vec<Site>,
) {
    // Matrix instructions are spelled in shuffles too, but need all their lanes.
    let is_source = |inst: &Inst| {
        inst.op == Op::Collective(Collective::Shuffle)
            && (kernel.ptx_line)(inst.line).contains("shfl")
    };
    if !function.insts().any(is_source) {
        return;
    }
    let blocks = Vec::from_iter(Structure::new(function).blocks());
    let taints = declare_taints(function, &blocks, is_source);
    for &block in &blocks {
        let mut writer = Writer { function, block, taints: &taints, sites };
        for inst in std::mem::take(&mut writer.function.blocks[block].insts) {
            writer.copy(inst, is_source);
        }
        writer.pass_on();
    }
    for block in blocks {
        let params = &mut function.blocks[block].params;
        params.extend(Vec::from_iter(params.iter().filter_map(|&param| taints[param])));
    }
}

type Taints = SecondaryMap<Value, Option<Value>>;

fn declare_taints(
    function: &mut Function,
    blocks: &[Block],
    is_source: impl Fn(&Inst) -> bool,
) -> Taints {
    let (mut taints, mut count) = (Taints::new(), 0);
    while std::mem::replace(&mut count, function.values.len()) != count {
        let mut declare = |taints: &mut Taints, value: Value| {
            taints[value].get_or_insert_with(|| function.values.push(Type::I32));
        };
        for data in blocks.iter().map(|&block| &function.blocks[block]) {
            for inst in &data.insts {
                if is_source(inst)
                    || inst.op.is_pure() && inst.args.iter().any(|&it| taints[it].is_some())
                {
                    declare(&mut taints, inst.results[0]);
                }
            }
            for edge in data.terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    if taints[arg].is_some() {
                        declare(&mut taints, param);
                    }
                }
            }
        }
    }
    taints
}

struct Writer<'a> {
    function: &'a mut Function,
    block: Block,
    taints: &'a Taints,
    sites: &'a mut Vec<Site>,
}

impl Writer<'_> {
    fn copy(&mut self, inst: Inst, is_source: impl Fn(&Inst) -> bool) {
        if let Op::Store(access) | Op::Atomic(_, access) = inst.op
            && access.space != Space::Local
            && let Some(taint) = self.worst(&inst.args)
        {
            let taint = self.emit(Op::Convert(Convert::ZeroExtend), &[taint], Type::I64);
            let screen = Op::Screen(self.site(Event::Keep(super::space(access)), inst.line), 1);
            self.push(Inst {
                line: inst.line,
                ..Inst::new(screen, &[taint, taint, inst.args[0]], &[])
            });
        }
        self.push(inst.clone());
        let Some(taint) = inst.results.first().and_then(|&result| self.taints[result]) else {
            return;
        };
        let (op, args) =
            if is_source(&inst) { self.of_shuffle(&inst) } else { self.of_pure(&inst) };
        self.push(Inst::new(op, &args, &[taint]));
    }

    fn of_shuffle(&mut self, inst: &Inst) -> (Op, [Value; 3]) {
        let [members, value, source] = [0, 1, 2].map(|index| inst.args[index]);
        let (taint, [zero, one, shift]) =
            (self.taint(value), [0, 1, PRESENCE_BITS].map(|it| self.word(it)));
        let lane = self.emit(Op::Special(Special::Lane), &[], Type::I32);
        let (high, low) =
            (self.binary(Binary::Shl, taint, shift), self.binary(Binary::Add, lane, one));
        let sent = self.binary(Binary::Add, high, low);
        let received = self.function.values.push(Type::I32);
        self.push(Inst {
            line: inst.line,
            ..Inst::new(inst.op, &[members, sent, source], &[received])
        });

        // A lane that runs along may still be left out of the mask.
        let mask = self.function.mask_type();
        let named = match mask {
            Type::I32 => self.binary(Binary::LShr, members, source),
            _ => {
                let source = self.emit(Op::Convert(Convert::ZeroExtend), &[source], mask);
                let named = self.binary(Binary::LShr, members, source);
                self.emit(Op::Convert(Convert::Truncate), &[named], Type::I32)
            }
        };
        let is_named = self.binary(Binary::And, named, one);
        let presence = self.binary(Binary::UMin, is_named, received);
        let is_absent = self.emit(Op::Compare(Compare::Eq), &[presence, zero], Type::I1);
        let site = self.site(Event::Shuffle, inst.line);
        (
            Op::Select,
            [is_absent, self.word(u64::from(site) + 1), self.binary(Binary::LShr, received, shift)],
        )
    }

    /// An operand that cannot change the result does not taint it.
    fn of_pure(&mut self, inst: &Inst) -> (Op, [Value; 3]) {
        let zero = self.word(0);
        let is_clean = |this: &mut Self, value| {
            let taint = this.taint(value);
            this.emit(Op::Compare(Compare::Eq), &[taint, zero], Type::I1)
        };
        match (inst.op, &inst.args[..]) {
            (Op::Select, &[condition, then, otherwise]) => {
                let sides = [condition, self.taint(then), self.taint(otherwise)];
                let chosen = self.emit(Op::Select, &sides, Type::I32);
                (Op::Select, [is_clean(self, condition), chosen, self.taint(condition)])
            }
            (Op::Binary(op @ (Binary::And | Binary::Or | Binary::Mul)), &[a, b]) => {
                let ty = self.function.values[a];
                let absorbing = Op::Const(if op == Binary::Or { ty.truncate(u64::MAX) } else { 0 });
                let absorbing = self.emit(absorbing, &[], ty);
                let [first, second] = [a, b].map(|value| {
                    let absorbs =
                        self.emit(Op::Compare(Compare::Eq), &[value, absorbing], Type::I1);
                    let is_clean = is_clean(self, value);
                    self.binary(Binary::And, absorbs, is_clean)
                });
                (
                    Op::Select,
                    [
                        self.binary(Binary::Or, first, second),
                        zero,
                        self.worst(&inst.args).unwrap_or(zero),
                    ],
                )
            }
            _ => {
                let always = self.emit(Op::Const(1), &[], Type::I1);
                (Op::Select, [always, self.worst(&inst.args).unwrap_or(zero), zero])
            }
        }
    }

    fn pass_on(&mut self) {
        let mut terminator = self.function.blocks[self.block].terminator.clone();
        for edge in terminator.edges_mut() {
            let params = self.function.blocks[edge.target].params.clone();
            for (arg, param) in edge.args.clone().into_iter().zip(params) {
                if self.taints[param].is_some() {
                    edge.args.push(self.taint(arg));
                }
            }
        }
        self.function.blocks[self.block].terminator = terminator;
    }

    fn worst(&mut self, values: &[Value]) -> Option<Value> {
        let taints = self.taints;
        values.iter().filter_map(|&it| taints[it]).reduce(|a, b| self.binary(Binary::UMax, a, b))
    }

    fn taint(&mut self, value: Value) -> Value {
        self.taints[value].unwrap_or_else(|| self.word(0))
    }

    fn site(&mut self, event: Event, line: u32) -> u32 {
        self.sites.push(Site { event, line });
        self.sites.len() as u32 - 1
    }

    fn word(&mut self, bits: u64) -> Value {
        self.emit(Op::Const(bits), &[], Type::I32)
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), &[a, b], self.function.values[a])
    }

    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.function.append(self.block, op, args, ty)
    }

    fn push(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }
}
