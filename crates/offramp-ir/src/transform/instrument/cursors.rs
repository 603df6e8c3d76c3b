//! Finds the reads that a merge makes ahead of need.
//!
//! A *cursor* holds the next element of a sequence, and is loaded again when that is taken. So it ends on
//! what lies past the sequence, which nothing need have written. CUB and Thrust sort this way.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::definitions::Definitions;
use crate::{Function, Op, Space, Value};

/// The loaded values that cursors take. A cursor is a select or a block's parameter that chooses between
/// a fresh load, of which nothing else is made, and an element that is in use already. One that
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
    let (mut consumed, mut copied) = (EntitySet::new(), Vec::new());
    for block in function.blocks.values() {
        for inst in &block.insts {
            let mut args = inst.args.iter().map(|&arg| origin(arg));
            match inst.op {
                Op::Convert(_) => {}
                Op::Select => {
                    consumed.extend(args.next());
                    choices[inst.results[0]].extend(args);
                }
                Op::Store(to) if to.space == Space::Local => {
                    consumed.extend(args.next());
                    copied.extend(args);
                }
                _ => consumed.extend(args),
            }
        }
        consumed.extend(block.terminator.operands().iter().map(|&it| origin(it)));
        for edge in block.terminator.edges() {
            for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                choices[param].push(origin(arg));
            }
        }
    }
    let mut offers = SecondaryMap::<Value, u32>::new();
    choices.values().flatten().for_each(|&value| offers[value] += 1);

    let is_loaded = |value| matches!(definitions.op(value), Some(Op::Load(_)));
    let is_fresh = |value| is_loaded(value) && !consumed.contains(value);
    let is_kept = |value| {
        (is_loaded(value) || !choices[value].is_empty())
            && (consumed.contains(value) || offers[value] > 1)
    };
    let cursors = choices.values().filter(|values| {
        let fresh = values.iter().find(|&&it| is_fresh(it));
        fresh.is_some() && values.iter().any(|it| Some(it) != fresh && is_kept(*it))
    });
    let mut pending = Vec::from_iter(cursors.flatten().copied());
    pending.extend(copied.into_iter().filter(|&it| is_fresh(it)));
    // A merge of one element only chooses between two loads, by a comparison that it may have skipped.
    for select in function.insts().filter(|it| it.op == Op::Select) {
        let heads = &choices[select.results[0]];
        if definitions.inst(select.args[0]).is_none() && heads.iter().all(|&it| is_loaded(it)) {
            pending.extend(heads);
        }
    }
    let mut taken = EntitySet::new();
    while let Some(value) = pending.pop() {
        if taken.insert(value) {
            pending.extend(&choices[value]);
        }
    }
    taken
}
