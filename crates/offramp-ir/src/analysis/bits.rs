//! Which bits of a value are known to be zero.

use cranelift_entity::SecondaryMap;

use super::definitions::Definitions;
use super::fold::{evaluate, low_mask};
use crate::geometry::Geometry;
use crate::{Binary, Cfg, Convert, Function, Inst, Op, Special, Value};

/// The bits of each value that may be set.
pub fn possible_bits(function: &Function, geometry: Geometry) -> SecondaryMap<Value, u64> {
    let cfg = Cfg::new(function);
    let definitions = Definitions::new(function);
    let mut possible = SecondaryMap::with_default(0);
    function.blocks[Function::ENTRY].params.iter().for_each(|&param| possible[param] = u64::MAX);
    loop {
        let mut changed = false;
        for &block in cfg.order() {
            for inst in &function.blocks[block].insts {
                for &result in &inst.results {
                    let bits = transfer(inst, function, &definitions, &possible, geometry);
                    possible[result] = function.values[result].truncate(bits.unwrap_or(u64::MAX));
                }
            }
            for edge in function.blocks[block].terminator.edges() {
                let goes_back = cfg.position(edge.target) <= cfg.position(block);
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    let both = possible[param] | possible[arg];
                    if both != possible[param] {
                        // What grows around a loop is taken to grow without bound.
                        possible[param] = if goes_back { both | both.wrapping_neg() } else { both };
                        changed |= goes_back;
                    }
                }
            }
        }
        if !changed {
            return possible;
        }
    }
}

fn transfer(
    inst: &Inst,
    function: &Function,
    definitions: &Definitions,
    possible: &SecondaryMap<Value, u64>,
    geometry: Geometry,
) -> Option<u64> {
    let up_to = |most: u64| low_mask(64 - most.leading_zeros());
    let between = |zeros: u32, most: Option<u64>| most.map_or(u64::MAX, up_to) & !low_mask(zeros);
    let arg = |index: usize| inst.args.get(index).map_or(0, |&arg| possible[arg]);
    let (a, b) = (arg(0), arg(1));
    let (from, to) =
        (inst.args.first().map(|&arg| function.values[arg]), function.values[inst.results[0]]);
    Some(match inst.op {
        Op::Const(bits) => bits,
        Op::SlotAddress(slot) => between(function.slots[slot].align.trailing_zeros(), None),
        Op::Special(Special::Lane) => (geometry.lanes() - 1).into(),
        Op::Special(Special::Warp) => up_to((geometry.warps() - 1).into()),
        Op::Binary(Binary::And) => a & b,
        Op::Binary(Binary::Or | Binary::Xor) => a | b,
        Op::Binary(Binary::Add) if a & b == 0 => a | b,
        Op::Binary(Binary::Add) => between((a | b).trailing_zeros(), a.checked_add(b)),
        Op::Binary(Binary::Sub) => between((a | b).trailing_zeros(), None),
        Op::Binary(Binary::Mul) => {
            between(a.trailing_zeros() + b.trailing_zeros(), a.checked_mul(b))
        }
        Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr) => {
            evaluate(inst.op, to, to, &[a, definitions.constant(inst.args[1])?])?
        }
        Op::Binary(Binary::UDiv) => up_to(a.checked_div(definitions.constant(inst.args[1])?)?),
        Op::Binary(Binary::URem) => up_to(definitions.constant(inst.args[1])?.checked_sub(1)?),
        Op::Convert(Convert::Truncate | Convert::ZeroExtend | Convert::SignExtend) => {
            evaluate(inst.op, from?, to, &[a])?
        }
        Op::Select => b | arg(2),
        _ => return None,
    })
}
