//! Lets a pointer walk down past the first variable of shared or parameter memory.
//!
//! That variable is at offset zero, so `p >= array` would hold for ever if it stayed unsigned.

use cranelift_entity::SecondaryMap;
use offramp_ir::{Binary, Compare, Convert, Function, Inst, Op, Space, Value};

/// A register that is still changing after this many sweeps ends the search.
const MAX_SWEEPS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pointer,
    Number,
    Either,
}

/// Makes comparisons of two such pointers signed. Values are still variables, and `named` are those
/// that hold the address of a variable in a window.
pub fn compare_signed(function: &mut Function, named: &[Value]) {
    let Some(kinds) = classify(function, named) else { return };
    for inst in function.blocks.values_mut().flat_map(|data| &mut data.insts) {
        let signed = match inst.op {
            Op::Compare(Compare::ULt) => Compare::SLt,
            Op::Compare(Compare::ULe) => Compare::SLe,
            _ => continue,
        };
        if inst.args.iter().all(|&arg| kinds[arg] == Some(Kind::Pointer)) {
            inst.op = Op::Compare(signed);
        }
    }
}

type Kinds = SecondaryMap<Value, Option<Kind>>;

fn classify(function: &Function, named: &[Value]) -> Option<Kinds> {
    let mut kinds = Kinds::new();
    for &param in &function.blocks[Function::ENTRY].params {
        kinds[param] = Some(Kind::Number);
    }
    named.iter().for_each(|&value| kinds[value] = Some(Kind::Pointer));
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for inst in function.insts() {
            let Some(kind) = kind_of(inst, &kinds) else { continue };
            for &result in &inst.results {
                let joined = Some(join(kinds[result].unwrap_or(kind), kind));
                changed |= std::mem::replace(&mut kinds[result], joined) != joined;
            }
        }
        if !changed {
            return Some(kinds);
        }
    }
    None
}

/// `None` while an argument has no kind yet.
fn kind_of(inst: &Inst, kinds: &Kinds) -> Option<Kind> {
    use Kind::{Either, Number, Pointer};
    let arg = |index: usize| kinds[inst.args[index]];
    Some(match inst.op {
        Op::Const(_) => kinds[inst.results[0]].unwrap_or(Number),
        Op::FromGeneric(Space::Shared | Space::Param) => Pointer,
        Op::Copy | Op::Convert(Convert::Truncate) => arg(0)?,
        Op::Select => [arg(1), arg(2)].into_iter().flatten().reduce(join)?,
        Op::Binary(op @ (Binary::Add | Binary::Sub)) => match (op, arg(0)?, arg(1)?) {
            (_, kind, Number) | (Binary::Add, Number, kind) => kind,
            _ => Either,
        },
        _ => Number,
    })
}

fn join(a: Kind, b: Kind) -> Kind {
    if a == b { a } else { Kind::Either }
}
