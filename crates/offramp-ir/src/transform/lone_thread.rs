//! Settles what a thread does with others, where there are none.

use crate::analysis::definitions::Definitions;
use crate::{Binary, Collective, Convert, Function, Inst, Op, Special, Type};

/// Makes the function's thread the only peer in every collective.
pub fn without_peers(function: &mut Function) {
    for block in function.blocks.keys() {
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let mask = function.mask_type();
            let mut append = |op, args: &[_], ty| function.append(block, op, args, ty);
            let mut own_bit = |bit: Option<_>| {
                let bit = match bit {
                    Some(bit) => append(Op::Convert(Convert::ZeroExtend), &[bit], mask),
                    None => append(Op::Const(1), &[], mask),
                };
                let mut lane = append(Op::Special(Special::Lane), &[], Type::I32);
                if mask != Type::I32 {
                    lane = append(Op::Convert(Convert::ZeroExtend), &[lane], mask);
                }
                append(Op::Binary(Binary::Shl), &[bit, lane], mask)
            };
            let result = match inst.op {
                Op::Collective(Collective::Sync) => continue,
                Op::ActiveMask | Op::Collective(Collective::Match) => own_bit(None),
                Op::Collective(Collective::Ballot) => own_bit(Some(inst.args[1])),
                Op::Collective(_) => inst.args[1],
                _ => {
                    function.blocks[block].insts.push(inst);
                    continue;
                }
            };
            function.blocks[block].insts.push(Inst::new(Op::Copy, &[result], &inst.results));
        }
    }
}

/// For a block of one thread: a barrier for the whole block only counts that thread's vote.
pub fn without_barriers(function: &mut Function) {
    let original = function.clone();
    let definitions = Definitions::new(&original);
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        if inst.op == Op::Barrier && definitions.constant(inst.args[1]) == Some(0) {
            *inst = Inst::new(Op::Convert(Convert::ZeroExtend), &inst.args[2..], &inst.results);
        }
    }
}
