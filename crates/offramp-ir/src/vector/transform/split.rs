//! Cuts vectors to the size of a register.
//!
//! LLVM would do so too, but only after its optimiser, and from shuffles that it has not composed. Here
//! each old value becomes its pieces put end to end, which the builder then sees through.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::rewrite::{Grouping, Pass, Rewriter, whole};
use crate::vector::{Builder, Cpu, Element, Inst, Kernel, Op, Place, Slot, Type, Value};

/// Fits an instruction's operation and arguments to some of its lanes.
type Change<'a> = &'a dyn Fn(&mut Op, &mut Vec<Value>, &Range<usize>);

pub fn split(kernel: &Kernel, cpu: Cpu) -> Kernel {
    Rewriter::new(kernel).run(&Split { cpu, slots: RefCell::default() })
}

struct Split {
    cpu: Cpu,
    /// By the old slot and the first lane.
    slots: RefCell<FxHashMap<(Slot, usize), Slot>>,
}

fn pieces(lanes: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..lanes).step_by(length).map(move |first| first..lanes.min(first + length))
}

impl Pass for Split {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        let (b, args) = (&rewriter.b, rewriter.all(&inst.args));
        let result = inst.results.first().map(|&result| rewriter.old.ty(result));
        let types = Vec::from_iter(args.iter().map(|&arg| b.ty(arg)).chain(result));
        let lanes = match inst.op {
            Op::Shuffle(_) | Op::Permute => result.map_or(1, Type::lanes),
            _ => types.iter().map(|ty| ty.lanes()).max().unwrap_or(1),
        };
        let length = self.length(b, &inst.op, &args, &types);
        let part = |value, piece: &Range<usize>| match b.ty(value).is_vector() {
            true => b.slice(value, piece.clone()),
            false => value,
        };
        let parts = |piece: &Range<usize>| Vec::from_iter(args.iter().map(|&it| part(it, piece)));
        let in_pieces = |change: Change<'_>| {
            let results = Vec::from_iter(pieces(lanes, length).flat_map(|piece| {
                let (mut op, mut args) = (inst.op.clone(), parts(&piece));
                change(&mut op, &mut args, &piece);
                b.emit(op, &args, result.map(|ty| ty.with_lanes(piece.len())).as_slice())
            }));
            result.map(|_| b.concatenate(&results))
        };
        let folded = |op| {
            let parts = pieces(lanes, length).map(|piece| part(args[0], &piece));
            let all = parts.reduce(|all, other| b.binary(op, all, other));
            Some(b.emit(inst.op.clone(), all.as_slice(), result.as_slice())[0])
        };
        let new = match inst.op {
            _ if lanes <= length && !is_of_slot(inst) => return rewriter.copy(self, inst),
            Op::Lanewise(_) | Op::Gather(..) | Op::Scatter(..) => in_pieces(&|_, _, _| {}),
            Op::Shuffle(_) => {
                rewriter.copy(self, inst);
                // Uses in loops and branches then find their pieces made.
                let whole = rewriter.get(inst.results[0]);
                return pieces(lanes, length).for_each(|piece| _ = b.slice(whole, piece));
            }
            Op::Permute => {
                let permute = |piece| b.permute(args[0], b.slice(args[1], piece));
                Some(b.concatenate(&Vec::from_iter(pieces(lanes, length).map(permute))))
            }
            Op::Mask(first) => {
                in_pieces(&|op, _, piece| *op = Op::Mask(first + piece.start as u32))
            }
            Op::Load(_) | Op::Store(_) => {
                let bytes = result.unwrap_or_else(|| types[1]).element().bytes() as usize;
                in_pieces(&|_, args, piece| {
                    args[0] = b.offset(args[0], (piece.start * bytes) as i64)
                })
            }
            Op::Get(Place::Slot(slot)) | Op::Set(Place::Slot(slot)) => {
                let data = rewriter.old.slots[slot];
                let (lanes, length) = (data.ty.lanes(), self.cpu.lanes(data.ty.element()));
                let results = Vec::from_iter(pieces(lanes, length).flat_map(|piece| {
                    let (ty, mut slots) =
                        (data.ty.with_lanes(piece.len()), self.slots.borrow_mut());
                    let own = slots.entry((slot, piece.start));
                    let place = Place::Slot(*own.or_insert_with(|| b.add_slot(ty, data.per_gang)));
                    let op = if result.is_some() { Op::Get(place) } else { Op::Set(place) };
                    b.emit(op, &parts(&piece), result.and(Some(ty)).as_slice())
                }));
                result.map(|_| b.concatenate(&results))
            }
            Op::Bits if !self.cpu.mask_registers => {
                let ty = types[1].element();
                let shifted = |piece: Range<usize>| {
                    let bits = b.resize(b.bits(part(args[0], &piece)), ty);
                    b.binary(crate::Binary::Shl, bits, b.constant(ty, piece.start as u64))
                };
                pieces(lanes, length).map(shifted).reduce(|all, other| b.or(all, other))
            }
            Op::Any if lanes.is_multiple_of(length) => folded(crate::Binary::Or),
            Op::All if lanes.is_multiple_of(length) => folded(crate::Binary::And),
            Op::Reduce(op) if lanes.is_multiple_of(length) => folded(op),
            _ => return rewriter.copy(self, inst),
        };
        rewriter.define(&inst.results, new.as_slice());
    }

    fn grouping(&self, old: &Kernel, values: &[Value]) -> Grouping {
        let parts = |(index, &value): (usize, &Value)| {
            let (all, ty) = (whole(index, old.ty(value)), old.ty(value));
            pieces(ty.lanes(), self.cpu.lanes(ty.element())).map(move |piece| all[piece].to_vec())
        };
        values.iter().enumerate().flat_map(parts).collect()
    }
}

fn is_of_slot(inst: &Inst) -> bool {
    matches!(inst.op, Op::Get(Place::Slot(_)) | Op::Set(Place::Slot(_)))
}

impl Split {
    /// The lanes of a piece. Masks are best left in the pieces that they were made in.
    fn length(&self, b: &Builder, op: &Op, args: &[Value], types: &[Type]) -> usize {
        let data = types.iter().filter(|ty| ty.is_vector() && ty.element() != Element::I1);
        let made_in = || {
            let lengths = args.iter().map(|&arg| b.picks(arg)[0].0);
            let lengths =
                lengths.filter(|&it| b.constant_lane(it, 0).is_none()).map(|it| b.lanes(it));
            lengths.filter(|&lanes| lanes > 1 && !matches!(op, Op::Shuffle(_))).min()
        };
        let narrowest = data.map(|ty| self.cpu.lanes(ty.element())).min();
        narrowest.or_else(made_in).unwrap_or(self.cpu.lanes(Element::I1))
    }
}
