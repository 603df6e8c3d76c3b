//! Finds the reads that a merge makes ahead of need.
//!
//! A *cursor* holds the next element of a sequence, and is loaded again when that is taken. So it ends on
//! what lies past the sequence, which nothing need have written. CUB and Thrust sort this way.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::definitions::Definitions;
use crate::{Function, Op, Space, Value};

/// The loaded values that cursors take. A cursor is a select or a block's parameter that chooses between
/// a fresh load, of which nothing is made before a branch, and an element that is in use already. One that
/// holds a structure may be in local memory, so a load that is only copied there counts too.
pub fn read_ahead(function: &Function, definitions: &Definitions<'_>) -> EntitySet<Value> {
    let origin = |mut value| {
        while let Some(inst) = definitions.inst(value).filter(|it| matches!(it.op, Op::Convert(_)))
        {
            value = inst.args[0];
        }
        value
    };
    let mut choices = SecondaryMap::<Value, Vec<Value>>::new();
    let (mut consumed, mut consumed_at_once) = (EntitySet::new(), EntitySet::new());
    let mut copied = Vec::new();
    for (block, data) in function.blocks.iter() {
        let mut uses = data.terminator.operands().to_vec();
        for inst in &data.insts {
            let others = match inst.op {
                Op::Convert(_) => continue,
                Op::Select => &mut choices[inst.results[0]],
                Op::Store(to) if to.space == Space::Local => &mut copied,
                _ => {
                    uses.extend(inst.args.iter());
                    continue;
                }
            };
            uses.push(inst.args[0]);
            others.extend(inst.args[1..].iter().map(|&arg| origin(arg)));
        }
        for value in uses.into_iter().map(origin) {
            consumed.insert(value);
            consumed_at_once.extend((definitions.block(value) == block).then_some(value));
        }
        for edge in data.terminator.edges() {
            for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                choices[param].push(origin(arg));
            }
        }
    }
    let mut offers = SecondaryMap::<Value, u32>::new();
    choices.values().flatten().for_each(|&value| offers[value] += 1);

    let is_loaded = |value| matches!(definitions.op(value), Some(Op::Load(_)));
    let is_fresh = |value| is_loaded(value) && !consumed_at_once.contains(value);
    let is_kept = |value| {
        (is_loaded(value) || !choices[value].is_empty())
            && (consumed.contains(value) || offers[value] > 1)
    };
    let cursors = choices.values().filter(|values| {
        let fresh = values.iter().find(|&&it| is_fresh(it));
        fresh.is_some() && values.iter().any(|it| Some(it) != fresh && is_kept(*it))
    });
    let mut pending = Vec::from_iter(cursors.flatten().copied());
    pending.extend(copied.into_iter().filter(|&it| is_loaded(it) && !consumed.contains(it)));
    let mut taken = EntitySet::new();
    while let Some(value) = pending.pop() {
        if taken.insert(value) {
            pending.extend(&choices[value]);
        }
    }
    taken
}
