//! Checks that IR is well formed: references, types, arity and dominance.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Type::{F32, F64, I1, I16, I32, I64};
use super::{
    Access, Atomic, Binary, Block, Cfg, Collective, Compare, Convert, Directed, Function, Inst,
    Module, Op, Order, Product, Space, Special, Terminator, Type, Unary, Value,
};

/// A rule of the IR that a function breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{function}`: {message}")]
pub struct VerifyError {
    /// The function's name.
    pub function: String,
    /// Where in it, and what is wrong.
    pub message: String,
}

/// Checks each function, each call against its callee, and the kernel's signature.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let fail = |function: &str, message| Err(VerifyError { function: function.into(), message });
    module.functions.values().try_for_each(verify_function)?;
    let Some(kernel) = module.functions.get(module.kernel) else {
        return fail(&module.kernel.to_string(), "the kernel does not exist".into());
    };
    let returns =
        kernel.blocks.values().any(|data| matches!(data.terminator, Terminator::Return(_)));
    if returns || !kernel.returns.is_empty() || !kernel.blocks[Function::ENTRY].params.is_empty() {
        return fail(&kernel.name, "a kernel has no parameters, and does not return".into());
    }
    for caller in module.functions.values() {
        for inst in caller.insts() {
            let Op::Call(func) = inst.op else { continue };
            let fits = module.functions.get(func).is_some_and(|callee| {
                func != module.kernel
                    && callee.warp == caller.warp
                    && types(caller, &inst.args)
                        == types(callee, &callee.blocks[Function::ENTRY].params)
                    && types(caller, &inst.results)[..] == callee.returns
            });
            if !fits {
                let call = caller.display_inst(inst);
                return fail(&caller.name, format!("`{call}` fits no device function"));
            }
        }
    }
    Ok(())
}

/// Checks one function, taking its calls on trust. Dominance holds trivially in unreachable blocks.
pub fn verify_function(function: &Function) -> Result<(), VerifyError> {
    let check = || {
        check_references(function)?;
        check_types(function)?;
        check_dominance(function)
    };
    check().map_err(|message| VerifyError { function: function.name.clone(), message })
}

fn check_references(function: &Function) -> Result<(), String> {
    if function.blocks.is_empty() {
        return Err("there is no entry block".into());
    }
    if let Some((slot, _)) = function.slots.iter().find(|(_, data)| !data.align.is_power_of_two()) {
        return Err(format!("the alignment of {slot} is no power of two"));
    }
    for (block, data) in function.blocks.iter() {
        let mut values = data.definitions().chain(data.uses());
        if let Some(value) = values.find(|&value| !function.values.is_valid(value)) {
            return Err(format!("{block}: {value} does not exist"));
        }
        for edge in data.terminator.edges() {
            if edge.target == Function::ENTRY || !function.blocks.is_valid(edge.target) {
                return Err(format!("{block}: no edge may lead to {}", edge.target));
            }
        }
    }
    Ok(())
}

fn check_types(function: &Function) -> Result<(), String> {
    for (block, data) in function.blocks.iter() {
        if let Some(inst) = data.insts.iter().find(|inst| !is_well_typed(function, inst)) {
            let args = types(function, &inst.args);
            let args: Vec<_> = args.iter().map(Type::to_string).collect();
            let (inst, args) = (function.display_inst(inst), args.join(", "));
            return Err(format!("{block}: `{inst}` is ill-formed with arguments ({args})"));
        }
        let operands_fit = match &data.terminator {
            Terminator::Branch(condition, _) => function.values[*condition] == I1,
            Terminator::Return(values) => types(function, values)[..] == function.returns,
            _ => true,
        };
        let edges_fit = data.terminator.edges().iter().all(|edge| {
            types(function, &edge.args) == types(function, &function.blocks[edge.target].params)
        });
        if !(operands_fit && edges_fit) {
            return Err(format!("{block}: `{}` has the wrong operands", data.terminator));
        }
    }
    Ok(())
}

fn check_dominance(function: &Function) -> Result<(), String> {
    let mut homes: SecondaryMap<Value, Option<(Block, usize)>> = SecondaryMap::new();
    for (block, data) in function.blocks.iter() {
        let results = data.insts.iter().map(|inst| &inst.results[..]);
        for (position, values) in [&data.params[..]].into_iter().chain(results).enumerate() {
            for &value in values {
                if homes[value].replace((block, position)).is_some() {
                    return Err(format!("{block}: {value} is defined twice"));
                }
            }
        }
    }
    let cfg = Cfg::new(function);
    for &block in cfg.order() {
        let check = |value: Value, position: usize| match homes[value] {
            Some((home, defined_at)) if home == block && defined_at <= position => Ok(()),
            Some((home, _)) if home != block && cfg.dominates(home, block) => Ok(()),
            _ => Err(format!("{block}: no definition of {value} dominates its use")),
        };
        let data = &function.blocks[block];
        for (position, inst) in data.insts.iter().enumerate() {
            inst.args.iter().try_for_each(|&arg| check(arg, position))?;
        }
        data.terminator.uses().try_for_each(|value| check(value, data.insts.len()))?;
    }
    Ok(())
}

fn types(function: &Function, values: &[Value]) -> SmallVec<[Type; 8]> {
    values.iter().map(|&value| function.values[value]).collect()
}

fn is_well_typed(function: &Function, inst: &Inst) -> bool {
    let (args, results) = (types(function, &inst.args), types(function, &inst.results));
    let mask = function.mask_type();
    match (inst.op, &args[..]) {
        (Op::SlotAddress(slot), _) if !function.slots.is_valid(slot) => false,
        (Op::ActiveMask, []) => results[..] == [mask],
        (Op::PeersPresent, &[members]) => members == mask && results[..] == [I1],
        (Op::Collective(op), &[members, ref operands @ ..]) if members == mask => match op {
            Collective::Sync => operands.is_empty() && results.is_empty(),
            Collective::Shuffle => operands == [I32, I32] && results[..] == [I32],
            Collective::Ballot => operands == [I1] && results[..] == [mask],
            Collective::Match => matches!(operands, [I32 | I64]) && results[..] == [mask],
            _ => operands == [I32] && results[..] == [I32],
        },
        (op, args) => accepts(op, args, &results),
    }
}

/// Whether an operation that needs no mask takes and gives values of these types.
pub(crate) fn accepts(op: Op, args: &[Type], results: &[Type]) -> bool {
    match (op, args, results) {
        (Op::Const(bits), [], [t]) => t.truncate(bits) == bits,
        (Op::Undef, [], [_]) => true,
        (Op::Copy, [a], [t]) => a == t,
        (Op::Unary(op), [a], [t]) => {
            a == t && *t != I1 && t.is_float() == (op as u8 >= Unary::FNeg as u8)
        }
        (Op::Binary(op), [a, b], [t]) => {
            let logical = matches!(op, Binary::And | Binary::Or | Binary::Xor);
            [a, b] == [t; 2]
                && (*t != I1 || logical)
                && t.is_float() == (op as u8 >= Binary::FAdd as u8)
        }
        (Op::Fma, [a, b, c], [t]) => [a, b, c] == [t; 3] && t.is_float(),
        (Op::Directed(Directed::Sqrt, _), [F64], [F64])
        | (Op::Directed(Directed::Add | Directed::Mul | Directed::Div, _), [F64, F64], [F64])
        | (Op::Directed(Directed::Fma, _), [F64, F64, F64], [F64]) => true,
        (Op::Compare(op), [a, b], [I1]) => {
            a == b && a.is_float() == (op as u8 >= Compare::FEq as u8)
        }
        (Op::Select, [I1, a, b], [t]) => [a, b] == [t; 2],
        (Op::Convert(op), [from], [to]) => converts(op, *from, *to),

        (Op::Special(register), [], [t]) => {
            let wide =
                matches!(register, Special::GridId | Special::GridWorkspace | Special::Clock);
            *t == if wide { I64 } else { I32 }
        }
        (Op::VariableAddress(_) | Op::SlotAddress(_), [], [I64]) => true,
        (Op::Alloca(align), [I64], [I64]) => align.is_power_of_two(),
        (Op::WidenLocal, [I32], [I64]) => true,
        (Op::ToGeneric(space) | Op::FromGeneric(space), [I64], [I64]) => space != Space::Generic,
        (Op::InSpace(Space::Shared | Space::Local | Space::Param), [I64], [I1]) => true,

        (Op::Load(access), [I64], elements) => {
            are_elements(elements)
                && !matches!(access.order, Order::Release | Order::AcquireRelease)
        }
        (Op::Store(access), [I64, elements @ ..], []) => {
            are_elements(elements)
                && is_writable(access)
                && matches!(access.order, Order::Weak | Order::Relaxed | Order::Release)
        }
        (Op::Atomic(op, access), [I64, operands @ ..], [t]) => {
            let fits = match op {
                Atomic::FAdd => t.is_float(),
                Atomic::HalfAdd => *t == I16,
                _ => !t.is_float() && *t != I1,
            };
            let count = if op == Atomic::CompareSwap { 2 } else { 1 };
            fits && *operands == [*t; 2][..count] && access.is_strong() && is_writable(access)
        }
        (Op::AssertAligned(bytes), [I32 | I64], []) => bytes.is_power_of_two(),
        (Op::Fence(_), [], [])
        | (Op::Prefetch, [I64], [])
        | (Op::Sleep, [I32], [])
        | (Op::Barrier, [I32, I32, I1], [I32])
        | (Op::Arrive, [I32, I32], [])
        | (Op::SpunEnough, [], [I1])
        | (Op::Yield | Op::CommitCopies | Op::AwaitCopies(_), [], [])
        | (Op::Screen(..), [I64] | [I64, I64] | [I64, I64, I64], [])
        | (Op::Check(_), [] | [I64] | [I64, I64], [])
        | (Op::Resume(_), [], _)
        | (Op::Call(_), _, _) => true,
        (Op::MatrixMultiply(product, tiles), operands, results @ [ty, ..]) => {
            let fits = match product {
                Product::Plain => matches!(ty, I32 | F32 | F64),
                Product::XorCount | Product::AndCount => *ty == I32,
                _ => *ty == F64,
            };
            let [a, b, c] = tiles.counts();
            fits && [operands.len(), results.len()] == [a + b + c, c]
                && operands.iter().chain(results).all(|it| it == ty)
        }
        _ => false,
    }
}

fn are_elements(types: &[Type]) -> bool {
    types.first().is_some_and(|&first| first != I1 && types.iter().all(|&ty| ty == first))
}

fn is_writable(access: Access) -> bool {
    !matches!(access.space, Space::Const | Space::Param)
}

fn converts(op: Convert, from: Type, to: Type) -> bool {
    let integers = !from.is_float() && !to.is_float();
    match op {
        Convert::Truncate => integers && from.bits() > to.bits(),
        Convert::ZeroExtend | Convert::SignExtend => integers && from.bits() < to.bits(),
        Convert::Bitcast => from != to && from.bits() == to.bits(),
        Convert::Float => matches!((from, to), (F32, F64) | (F64, F32)),
        Convert::SignedToFloat | Convert::UnsignedToFloat => {
            matches!((from, to), (I32 | I64, F32 | F64))
        }
        Convert::FloatToSigned | Convert::FloatToUnsigned => {
            matches!((from, to), (F32 | F64, I32 | I64))
        }
        Convert::HalfToFloat => (from, to) == (I16, F32),
        Convert::FloatToHalf => (from, to) == (F32, I16),
    }
}
