//! Joins a thread's accesses to neighbouring elements of shared memory, where lanes lie far apart.
//!
//! That is how a block's items are dealt out to threads. Each access alone would be a gather or a scatter.

use crate::analysis::addresses::elements;
use crate::analysis::convergence::Convergence;
use crate::analysis::definitions::Definitions;
use crate::analysis::structure::Structure;
use crate::analysis::variance::{Carry, Variances};
use crate::{Access, Binary, Function, Inst, Op, Space, Type, Value};

/// What one lane moves at once.
const JOINED_BYTES: u32 = 16;
/// Lanes that are at most this many elements apart are moved as whole vectors anyway.
const NEAR: u64 = 8;

/// An access to one element, at a constant distance from a value.
#[derive(Clone, Copy, PartialEq)]
struct Single {
    op: Op,
    ty: Type,
    base: Value,
    offset: u64,
}

/// The kernel must be normalised, with its tests of alignment in place. Tells whether any were joined.
pub fn join_shared_accesses(kernel: &mut Function) -> bool {
    let groups = groups(kernel);
    for (block, positions) in groups.iter().rev() {
        let insts = &mut kernel.blocks[*block].insts;
        let mut members = Vec::from_iter(positions.iter().rev().map(|&at| insts.remove(at)));
        let Some(mut joined) = members.pop() else { continue };
        for member in members.iter().rev() {
            joined.args.extend_from_slice(&member.args[1..]);
            joined.results.extend_from_slice(&member.results);
        }
        // A load comes before the first use, and a store after the last value.
        let last = positions[positions.len() - 1] + 1 - positions.len();
        insts.insert(if joined.results.is_empty() { last } else { positions[0] }, joined);
    }
    !groups.is_empty()
}

/// The positions of each group in its block, in order. Only pure instructions lie between its members.
fn groups(kernel: &Function) -> Vec<(crate::Block, Vec<usize>)> {
    let (structure, definitions) = (Structure::new(kernel), Definitions::new(kernel));
    let variances = std::cell::LazyCell::new(|| {
        let mut convergence = Convergence::new(kernel, &structure, |_| false);
        Variances::new(kernel, &mut convergence, &|_, _| Carry::Varying, kernel.warp.lanes())
    });
    let is_sparse = |it: Single| {
        let shape = variances.of(it.base).indexed().filter(|shape| shape.row_length() > 1);
        shape.is_some_and(|shape| {
            shape.offset(1).abs_diff(shape.offset(0)) > NEAR * u64::from(it.ty.bytes())
        })
    };
    let mut groups = Vec::new();
    for (block, data) in kernel.blocks.iter() {
        let (mut positions, mut expected) = (Vec::new(), None);
        for (position, inst) in data.insts.iter().enumerate().filter(|(_, inst)| !inst.op.is_pure())
        {
            let found = single(kernel, &definitions, inst);
            if found != expected {
                positions.clear();
            }
            expected = found
                .map(|it| Single { offset: it.offset.wrapping_add(it.ty.bytes().into()), ..it });
            let Some(found) = found else { continue };
            positions.push(position);
            if positions.len() as u32 * found.ty.bytes() == JOINED_BYTES {
                let group = std::mem::take(&mut positions);
                groups.extend(is_sparse(found).then_some((block, group)));
            }
        }
    }
    groups
}

fn single(kernel: &Function, definitions: &Definitions<'_>, inst: &Inst) -> Option<Single> {
    let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
    let (values, ty) = elements(kernel, inst);
    if access != Access::weak(Space::Shared) || values.len() != 1 || ty.bits() < 32 {
        return None;
    }
    let sum = definitions.inst(inst.args[0]).filter(|it| it.op == Op::Binary(Binary::Add));
    let parts = sum.and_then(|sum| Some((sum.args[0], definitions.constant(sum.args[1])?)));
    let (base, offset) = parts.unwrap_or((inst.args[0], 0));
    Some(Single { op: inst.op, ty, base, offset })
}
