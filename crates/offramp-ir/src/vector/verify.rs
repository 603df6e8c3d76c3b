//! Checks that a kernel is well formed: scopes, types, and what may stand where.

use cranelift_entity::EntitySet;
use offramp_abi::kernel::WARP_SIZE;
use rustc_hash::FxHashMap;

use super::Element::{I1, I32, I64};
use super::Type::{Lanes, Pointer};
use super::print::Printer;
use super::{Element, Inst, Kernel, Op, Place, Region, Type, Value};
use crate::verify::accepts;
use crate::{Binary, Op as Lanewise, Special};

const TRUTH: Type = Lanes(I1, 1);
const WORD: Type = Lanes(I32, 1);
const LONG: Type = Lanes(I64, 1);

/// Calls are taken on trust.
pub fn verify(kernel: &Kernel) -> Result<(), String> {
    let mut verifier = Verifier { kernel, defined: EntitySet::new(), in_scope: EntitySet::new() };
    for (value, data) in kernel.values.iter() {
        let Some(lanes) = &data.constant else { continue };
        if data.ty == Pointer || ![1, data.ty.lanes()].contains(&lanes.len()) {
            return Err(format!("a constant of type {} has {} lanes", data.ty, lanes.len()));
        }
        verifier.define(&[value])?;
    }
    let params = Vec::from_iter(kernel.entries.iter().map(|it| verifier.types(&it.params)));
    if params != [vec![]]
        && [WORD, LONG].iter().all(|&mask| params != [vec![], vec![WORD, WORD, mask]])
    {
        return Err("the entries are not those that the device calls".into());
    }
    kernel.entries.iter().try_for_each(|entry| verifier.region(entry, false))
}

struct Verifier<'a> {
    kernel: &'a Kernel,
    defined: EntitySet<Value>,
    in_scope: EntitySet<Value>,
}

impl Verifier<'_> {
    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.kernel.ty(value)).collect()
    }

    fn define(&mut self, values: &[Value]) -> Result<(), String> {
        self.in_scope.extend(values.iter().copied());
        let is_new = values.iter().all(|&value| self.defined.insert(value));
        if is_new { Ok(()) } else { Err("a value is defined twice".into()) }
    }

    fn are_in_scope(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.in_scope.contains(value))
    }

    fn region(&mut self, region: &Region, is_one_lane: bool) -> Result<(), String> {
        self.define(&region.params)?;
        for inst in &region.insts {
            let problem = if !self.are_in_scope(&inst.args) {
                "uses a value that is out of scope"
            } else if !self.is_well_typed(inst) {
                "is ill-formed"
            } else if is_one_lane && needs_gang(&inst.op) {
                "needs the gang, but runs lane by lane"
            } else {
                let is_one_lane = is_one_lane || matches!(inst.op, Op::EachLane(_));
                inst.regions.iter().try_for_each(|region| self.region(region, is_one_lane))?;
                self.define(&inst.results)?;
                continue;
            };
            let text = Printer { kernel: self.kernel, names: FxHashMap::default() }.inst(inst);
            let types = Vec::from_iter(self.types(&inst.args).iter().map(Type::to_string));
            return Err(format!("`{text}` {problem}, with arguments ({})", types.join(", ")));
        }
        if !self.are_in_scope(&region.yields) {
            return Err("a region yields a value that is out of scope".into());
        }
        for &value in region.params.iter().chain(region.insts.iter().flat_map(|it| &it.results)) {
            self.in_scope.remove(value);
        }
        Ok(())
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        let (args, results) = (self.types(&inst.args), self.types(&inst.results));
        let signature = |region: &Region| (self.types(&region.params), self.types(&region.yields));
        let regions = Vec::from_iter(inst.regions.iter().map(signature));
        match (&inst.op, &args[..], &regions[..]) {
            (Op::If(_), [TRUTH], [a, b]) => a == b && *a == (vec![], results),
            (Op::Loop, _, [(params, yields)]) => {
                *params == args && *yields == [&[TRUTH], &args[..], &results].concat()
            }
            (Op::Repeat, [WORD], [body]) => results.is_empty() && *body == (vec![WORD], vec![]),
            (Op::EachLane(_), &[Lanes(I1, lanes), ref vectors @ ..], [(params, yields)]) => {
                let whole = |&share: &Type| share.with_lanes(share.lanes() * usize::from(lanes));
                params.first() == Some(&WORD)
                    && params[1..].iter().map(whole).eq(vectors.iter().copied())
                    && yields.iter().map(whole).eq(results)
            }
            (Op::Switch(cases), [WORD], regions) => {
                let numbers = rustc_hash::FxHashSet::from_iter(cases.iter().map(|it| it.number));
                let mut onward = cases.iter().flat_map(|case| &case.onward);
                [cases.len(), numbers.len()] == [regions.len(); 2]
                    && results.is_empty()
                    && onward.all(|next| numbers.contains(next))
                    && regions.iter().all(|region| *region == (vec![], vec![WORD]))
            }
            (op, args, []) => self.is_plain_well_typed(op, args, &results),
            _ => false,
        }
    }

    fn is_plain_well_typed(&self, op: &Op, args: &[Type], results: &[Type]) -> bool {
        let is_integer = |ty: &Type| matches!(ty, Lanes(it, _) if !it.is_float() && *it != I1);
        let is_data = |ty: &Type| matches!(ty, Lanes(it, _) if *it != I1);
        let is_scalar = |ty: &Type| matches!(ty, Lanes(_, 1));
        let masks = |ty: &Type, mask: &[Type]| mask.is_empty() || mask == [mask_of(*ty)];
        let is_atomic = |op, access, operands: &[Type], old: &Type| {
            let types = Vec::from_iter([I64].into_iter().chain(elements(operands)));
            accepts(Lanewise::Atomic(op, access), &types, &[old.element()])
        };
        match (op, args, results) {
            (Op::Lanewise(Lanewise::Select), [TRUTH, a, b], [t]) => [a, b] == [t; 2],
            (Op::Lanewise(op), _, [t @ Lanes(..)]) => {
                is_lanewise(*op, t.is_vector())
                    && args.iter().all(|arg| *arg != Pointer && arg.lanes() == t.lanes())
                    && accepts(*op, &Vec::from_iter(elements(args)), &[t.element()])
            }
            (Op::Shuffle(lanes), _, &[Lanes(element, count)]) => {
                let end: usize = args.iter().map(|arg| arg.lanes()).sum();
                lanes.len() == usize::from(count)
                    && args.iter().all(|arg| matches!(*arg, Lanes(it, _) if it == element))
                    && lanes.iter().all(|&lane| usize::from(lane) < end)
            }
            (Op::Permute, [table, indices @ Lanes(I32, _)], [t]) => {
                table.lanes().is_power_of_two() && *t == table.with_lanes(indices.lanes())
            }
            (Op::Bits, [Lanes(I1, ..=32)], [WORD])
            | (Op::Bits, [Lanes(I1, 33..=64)], [Lanes(I64, 1)])
            | (Op::Any | Op::All, [Lanes(I1, _)], [TRUTH])
            | (Op::First, [Lanes(I1, _)], [WORD])
            | (Op::Locals, [], [Lanes(I64, 1)])
            | (Op::Prefetch(_), [Pointer], [])
            | (Op::Order(_) | Op::Fence(_) | Op::Trap | Op::Poll, [], [])
            | (Op::AssertAligned(_), [WORD], [])
            | (Op::Check(_), [WORD, WORD | LONG], []) => true,
            (Op::Mask(first), &[Lanes(bits @ (I32 | I64), 1)], &[Lanes(I1, lanes)]) => {
                u64::from(*first) + u64::from(lanes) <= bits.bits().into()
            }
            (Op::Reduce(op), [vector], [t]) => {
                matches!(op, Binary::Add | Binary::UMin | Binary::Or | Binary::Xor)
                    && is_integer(vector)
                    && *t == vector.with_lanes(1)
            }
            (Op::MatrixMultiply(tiles), [piece @ Lanes(I32 | Element::F32, 4..), ..], [t]) => {
                let [a, b, c] = tiles.counts();
                args.iter().all(|arg| arg == piece)
                    && args.len() * piece.lanes() == (a + b + c) * WARP_SIZE
                    && *t == piece.with_lanes(c * WARP_SIZE)
            }
            (Op::Pointer(_), [_] | [_, _], [Pointer]) => {
                args.iter().all(|arg| matches!(arg, Lanes(I32 | I64, 1)))
            }
            (Op::Offset(_), [Pointer, index], [Pointer]) => is_integer(index) && is_scalar(index),
            (Op::Load(_), [Pointer, mask @ ..], [t])
            | (Op::Store(_), [Pointer, t, mask @ ..], []) => is_data(t) && masks(t, mask),
            (Op::Gather(..), [Pointer, indices, mask], [t])
            | (Op::Scatter(..), [Pointer, indices, t, mask], []) => {
                is_data(t) && is_integer(indices) && [mask_of(*t), mask_of(*indices)] == [*mask; 2]
            }
            (&Op::Atomic(op, access), [Pointer, operands @ ..], [t]) => {
                (is_scalar(t) || op == crate::Atomic::FAdd && !access.is_private())
                    && operands.iter().all(|ty| ty == t)
                    && is_atomic(op, access, operands, t)
            }
            (&Op::AtomicLanes(op, access), [Pointer, mask, operands @ ..], [t]) => {
                operands.iter().chain([t]).all(|&ty| mask_of(ty) == *mask)
                    && is_atomic(op, access, operands, t)
            }
            (Op::Get(place), gang, [t]) | (Op::Set(place), [t, gang @ ..], []) => {
                self.holds(*place, *t).is_some_and(|per_gang| gang == &[WORD][..per_gang.into()])
            }
            (Op::Call(_), [WORD, ..], _) | (Op::Suspend(..), [WORD, WORD | LONG, ..], []) => {
                args.iter().chain(results).all(is_scalar)
            }
            (
                Op::WaitOperand(..3),
                &[WORD, Lanes(mask @ (I32 | I64), 1), Lanes(I32 | I64, lanes)],
                [],
            ) => mask.bits() == lanes.into(),
            (Op::CheckOperand(0 | 1, _), [_, ..], []) => elements(args).all(|it| it == I64),
            _ => false,
        }
    }

    /// If a place holds that type, whether each gang has one.
    fn holds(&self, place: Place, ty: Type) -> Option<bool> {
        let (fits, per_gang) = match place {
            Place::Slot(slot) => {
                self.kernel.slots.get(slot).map(|it| (ty == it.ty, it.per_gang))?
            }
            Place::NextPhase | Place::Suspended | Place::BlockX | Place::Strip => {
                (ty == WORD, false)
            }
            Place::Live => (ty == WORD || ty == LONG, true),
            Place::Outcome => (matches!(ty, Lanes(I32, 32 | 64) | Lanes(I64, 64)), true),
            Place::ClearedStart(_) | Place::ClearedCount(_) => (ty == LONG, false),
            Place::Scalar(_) => (matches!(ty, Lanes(_, 1)), false),
        };
        fits.then_some(per_gang)
    }
}

fn elements(types: &[Type]) -> impl Iterator<Item = Element> {
    types.iter().map(|ty| ty.element())
}

fn mask_of(ty: Type) -> Type {
    Type::vector(I1, ty.lanes())
}

/// The thread's index and its local memory have been spelled out by now.
fn is_lanewise(op: Lanewise, on_vectors: bool) -> bool {
    match op {
        Lanewise::Special(Special::Lane | Special::Warp)
        | Lanewise::SlotAddress(_)
        | Lanewise::Const(_)
        | Lanewise::Copy => false,
        Lanewise::Special(_) | Lanewise::VariableAddress(_) => !on_vectors,
        op => op.is_pure() && !(on_vectors && op.needs_lane()),
    }
}

fn needs_gang(op: &Op) -> bool {
    matches!(
        op,
        Op::EachLane(_) | Op::AtomicLanes(..) | Op::Suspend(..) | Op::Check(_) | Op::Set(_)
    )
}
