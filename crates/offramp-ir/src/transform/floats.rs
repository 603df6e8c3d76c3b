//! Gives floats their own type where PTX only moves them as bits.
//!
//! Compilers write `ld.b32` for a float, and `.b32` registers for the sums of a loop. The casts around
//! each use would cost nothing to run, but double the size of the vector code on its way there.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::definitions::Definitions;
use crate::{Collective, Convert, Function, Inst, Op, Type, Value};

const BITCAST: Op = Op::Convert(Convert::Bitcast);

/// Leaves pairs of casts for [`simplify`](super::simplify) to remove.
pub fn retype_floats(function: &mut Function) {
    let (floats, constants) = find(function);
    let Function { blocks, values, .. } = function;
    let params = Vec::from_iter(blocks.values().map(|data| data.params.clone()));
    let mut twin =
        |value| values.push(if values[value] == Type::I32 { Type::F32 } else { Type::F64 });
    for data in blocks.values_mut() {
        let mut insts = Vec::new();
        // Each puts a float in the place of an integer, and returns the cast between them.
        let mut cast = |value: &mut Value, is_use: bool| {
            let (int, float) = (*value, twin(*value));
            *value = float;
            if is_use {
                Inst::new(BITCAST, &[int], &[float])
            } else {
                Inst::new(BITCAST, &[float], &[int])
            }
        };
        insts.extend(
            data.params.iter_mut().filter(|it| floats.contains(**it)).map(|it| cast(it, false)),
        );
        for mut inst in std::mem::take(&mut data.insts) {
            let is_float = |&value: &Value| floats.contains(value);
            let moves_floats = match inst.op {
                Op::Load(_) | Op::Select => is_float(&inst.results[0]),
                Op::Store(_) => {
                    let mut stored = inst.args[1..].iter().filter(|&&it| !constants.contains(it));
                    stored.next().is_some_and(is_float) && stored.all(is_float)
                }
                _ => false,
            };
            let mut after = Vec::new();
            if moves_floats {
                insts.extend(inst.args[1..].iter_mut().map(|arg| cast(arg, true)));
                after.extend(inst.results.iter_mut().map(|result| cast(result, false)));
            }
            insts.push(inst);
            insts.extend(after);
        }
        for edge in data.terminator.edges_mut() {
            let pairs = edge.args.iter_mut().zip(&params[edge.target.as_u32() as usize]);
            insts.extend(
                pairs.filter(|(_, it)| floats.contains(**it)).map(|(arg, _)| cast(arg, true)),
            );
        }
        data.insts = insts;
    }
}

/// The integers that are floats in all but name, and the constants, which could be either.
fn find(function: &Function) -> (EntitySet<Value>, EntitySet<Value>) {
    let definitions = Definitions::new(function);
    let is_constant = |value| matches!(definitions.op(value), Some(Op::Const(_) | Op::Undef));
    let mut peers: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    let mut join = |a: Value, b: Value| {
        if !is_constant(b) {
            peers[a].push(b);
            peers[b].push(a);
        }
    };
    let (mut cast, mut integers) = (Vec::new(), function.blocks[Function::ENTRY].params.clone());
    for data in function.blocks.values() {
        for Inst { op, args, results, .. } in &data.insts {
            match op {
                Op::Load(_) => results.iter().for_each(|&result| join(results[0], result)),
                Op::Select => args[1..].iter().for_each(|&arg| join(results[0], arg)),
                &BITCAST => cast.push(if function.values[args[0]].is_float() {
                    results[0]
                } else {
                    args[0]
                }),
                Op::Store(_) => {}
                Op::Collective(Collective::Shuffle) => integers.extend([args[2], results[0]]),
                _ => integers.extend(args.iter().chain(results)),
            }
            integers.extend(args.first().filter(|_| *op != BITCAST));
        }
        for edge in data.terminator.edges() {
            let params = &function.blocks[edge.target].params;
            params.iter().zip(&edge.args).for_each(|(&param, &arg)| join(param, arg));
        }
    }
    let spread = |mut pending: Vec<Value>, barred: &EntitySet<Value>| {
        let mut reached = EntitySet::new();
        while let Some(value) = pending.pop() {
            if !barred.contains(value) && reached.insert(value) {
                pending.extend(&peers[value]);
            }
        }
        reached
    };
    let mut constants = EntitySet::new();
    constants.extend(function.values.keys().filter(|&it| is_constant(it)));
    (spread(cast, &spread(integers, &EntitySet::new())), constants)
}
