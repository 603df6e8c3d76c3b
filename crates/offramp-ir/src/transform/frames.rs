//! Takes a function's local memory apart into its variables, so that the checker can bound each.
//!
//! LLVM puts them all in one array. But it reaches that only through the registers `%SP` and `%SPL`,
//! by a constant offset, and an addition to one of those always gives the start of a variable.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::addresses::elements;
use crate::analysis::definitions::Definitions;
use crate::{Binary, Function, Inst, Op, Slot, SlotData, Space, Type};

/// The function must be as it was translated, with no constant folded into another.
pub fn split_frame<'a>(function: &mut Function, ptx_line: impl Fn(u32) -> &'a str) {
    let original = function.clone();
    let definitions = Definitions::new(&original);
    // The frame and the offset that an instruction computes, and whether a variable starts there.
    let place = |inst: &Inst| -> Option<(Slot, u32, bool)> {
        let &[base, offset] = &inst.args[..] else { return None };
        let base = definitions.inst(base).filter(|_| inst.op == Op::Binary(Binary::Add))?;
        let op = match base.op {
            Op::ToGeneric(Space::Local) => definitions.op(base.args[0])?,
            op => op,
        };
        let Op::SlotAddress(slot) = op else { return None };
        let offset = u32::try_from(definitions.constant(offset)?).ok()?;
        let ptx = ptx_line(inst.line).trim_start();
        (ptx.contains("%SP") && offset < original.slots[slot].size)
            .then(|| (slot, offset, ptx.starts_with("add.")))
    };

    let mut variables = BTreeMap::new();
    for (frame, start, _) in original.insts().filter_map(place).filter(|it| it.2 && it.1 > 0) {
        variables.insert((frame, start), frame);
    }
    // Unoptimised code takes no address of some variables. An access that is more aligned than the
    // variable before it must be to one of those.
    let accesses = original.insts().filter(|it| matches!(it.op, Op::Load(_) | Op::Store(_)));
    let placed = accesses.filter_map(|inst| {
        let (frame, offset, _) = place(definitions.inst(inst.args[0])?)?;
        let (values, ty) = elements(&original, inst);
        Some((frame, offset, ty.bytes() * values.len() as u32))
    });
    for (frame, offset, bytes) in BTreeSet::from_iter(placed) {
        let before = variables.range((frame, 0)..=(frame, offset)).next_back();
        if offset % bytes == 0 && before.is_some_and(|(&(_, start), _)| start % bytes != 0) {
            variables.insert((frame, offset), frame);
        }
    }
    // The frame keeps what comes before the first of them.
    for (&(frame, start), variable) in variables.iter_mut().rev() {
        let end = std::mem::replace(&mut function.slots[frame].size, start);
        *variable = function.slots.push(SlotData { size: end - start, ..original.slots[frame] });
    }
    for block in function.blocks.keys() {
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            if let Some((frame, offset, _)) = place(&inst)
                && let Some((&(_, start), &variable)) =
                    variables.range((frame, 0)..=(frame, offset)).next_back()
            {
                let operands = [Op::SlotAddress(variable), Op::Const((offset - start).into())];
                inst.args =
                    operands.map(|op| function.append(block, op, &[], Type::I64))[..].into();
            }
            function.blocks[block].insts.push(inst);
        }
    }
}
