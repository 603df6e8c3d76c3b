//! Gives local and constant addresses their upper halves back.
//!
//! PTX may keep those in 32-bit registers, since on a card they are offsets. Here they are pointers.

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_ir::{Binary, Block, Compare, Convert, Function, Op, Space, Type, Value};

use crate::link::Linked;

const TRUNCATE: Op = Op::Convert(Convert::Truncate);

/// The function must be in SSA form. Gives up if that takes more operations than there is `room` for.
pub fn widen(function: &mut Function, linked: &Linked, room: &mut usize) -> Option<()> {
    if !function.insts().any(|inst| space_of_address(inst.op).is_some()) {
        return Some(());
    }
    let whole = whole_values(function);
    for block in function.blocks.keys() {
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            if let Some(space) = space_of_address(inst.op).filter(|_| !whole.contains(inst.args[0]))
            {
                let first = function.blocks[block].insts.len();
                let low = function.append(block, TRUNCATE, &inst.args[..1], Type::I32);
                inst.args[0] = match space {
                    Space::Local => function.append(block, Op::WidenLocal, &[low], Type::I64),
                    _ => find_constant(function, block, linked, low),
                };
                let added = &mut function.blocks[block].insts[first..];
                added.iter_mut().for_each(|added| added.line = inst.line);
                *room = room.checked_sub(added.len())?;
            }
            function.blocks[block].insts.push(inst);
        }
    }
    Some(())
}

/// The space of the first argument, if that is an address which may be short.
fn space_of_address(op: Op) -> Option<Space> {
    let space = match op {
        Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => access.space,
        Op::ToGeneric(space) => space,
        _ => return None,
    };
    matches!(space, Space::Local | Space::Const).then_some(space)
}

/// The values that follow from something of 64 bits. Others are made of constants and short values.
fn whole_values(function: &Function) -> EntitySet<Value> {
    let mut users: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    let mut pending = function.blocks[Function::ENTRY].params.clone();
    for data in function.blocks.values() {
        for inst in &data.insts {
            match inst.op {
                Op::Const(_) | Op::Undef => {}
                Op::Copy | Op::Binary(_) | Op::Select | Op::Convert(_) => {
                    inst.args.iter().for_each(|&arg| users[arg].extend(&inst.results));
                }
                _ => pending.extend(&inst.results),
            }
        }
        for edge in data.terminator.edges() {
            let params = &function.blocks[edge.target].params;
            edge.args.iter().zip(params).for_each(|(&arg, &param)| users[arg].push(param));
        }
    }
    let mut whole = EntitySet::new();
    while let Some(value) = pending.pop() {
        if function.values[value].bits() == 64 && whole.insert(value) {
            pending.extend(&users[value]);
        }
    }
    whole
}

/// The address in a constant variable that has these `low` bits. If there is none, or more than one,
/// it is null, and so faults.
fn find_constant(function: &mut Function, block: Block, linked: &Linked, low: Value) -> Value {
    use Type::{I1, I32, I64};
    let mut emit = |op, args: &[Value], ty| function.append(block, op, args, ty);
    let [null, ones] = [0, u64::MAX].map(|bits| emit(Op::Const(bits), &[], I64));
    let (mut least, mut greatest) = (ones, null);
    for (index, size) in linked.constants() {
        let start = emit(Op::VariableAddress(index), &[], I64);
        let low_start = emit(TRUNCATE, &[start], I32);
        let offset = emit(Op::Binary(Binary::Sub), &[low, low_start], I32);
        let offset = emit(Op::Convert(Convert::ZeroExtend), &[offset], I64);
        let size = emit(Op::Const(size), &[], I64);
        let is_inside = emit(Op::Compare(Compare::ULe), &[offset, size], I1);
        let address = emit(Op::Binary(Binary::Add), &[start, offset], I64);
        let [above, below] =
            [ones, null].map(|or| emit(Op::Select, &[is_inside, address, or], I64));
        least = emit(Op::Binary(Binary::UMin), &[least, above], I64);
        greatest = emit(Op::Binary(Binary::UMax), &[greatest, below], I64);
    }
    let is_only = emit(Op::Compare(Compare::Eq), &[least, greatest], I1);
    emit(Op::Select, &[is_only, least, null], I64)
}
