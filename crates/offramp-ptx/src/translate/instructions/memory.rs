//! Moves, loads, stores and addresses.

use offramp_ir::{Access, Op, Order, Scope, Space, Terminator, Type};

use crate::limits;
use crate::syntax::{Class, DataType as T, Operand, StateSpace};
use crate::translate::builder::{Val, Vals};
use crate::translate::operand::{Arg, Meaning};
use crate::translate::step::{Step, ir_type, require};
use crate::translate::{Problem, Translated, invalid};

/// Takes `.v2`, `.v4` or `.v8`, and gives the number of elements.
pub fn vector_length(step: &Step<'_, '_>) -> usize {
    step.one_of(&["v2", "v4", "v8"]).and_then(|name| name[1..].parse().ok()).unwrap_or(1)
}

/// Takes a state space. A cluster is one block, so its shared memory is the block's.
pub fn space(step: &Step<'_, '_>) -> Space {
    let named = step.take(|name| match name {
        "global" => Some(Space::Global),
        "const" => Some(Space::Const),
        "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
        "local" | "param::func" => Some(Space::Local),
        "param" if !step.frame.is_kernel() && matches!(step.name, "ld" | "st") => {
            Some(Space::Local)
        }
        "param" | "param::entry" => Some(Space::Param),
        _ => None,
    });
    named.unwrap_or(Space::Generic)
}

pub fn scope(step: &Step<'_, '_>) -> Option<Scope> {
    step.take(|name| match name {
        "cta" | "cluster" => Some(Scope::Block),
        "gpu" | "gl" => Some(Scope::Device),
        "sys" => Some(Scope::System),
        _ => None,
    })
}

/// Takes the modifiers, and the operand, that only advise the caches.
pub fn skip_cache_hints(step: &Step<'_, '_>) {
    if step.flag("L2::cache_hint") {
        step.ignore_last_operand();
    }
    step.one_of(&["ca", "cg", "cs", "lu", "wb", "wt"]);
    while step.take(|name| name.strip_prefix("L1::").or(name.strip_prefix("L2::"))).is_some() {}
}

/// The address that an operand gives, and the space to use it in: a variable's own, if it names one.
pub fn address<'t>(
    step: &Step<'t, '_>,
    index: usize,
    space: Space,
) -> Translated<(Space, Val<'t>)> {
    let arg = step.arg(index)?;
    let (actual, address) = arg.address(space)?;
    let names_parameter = matches!(arg.operand, Operand::Address(Some(symbol), _)
        if matches!(step.meaning(*symbol), Meaning::Local(local, _) if local.space == StateSpace::Param));
    if space == actual || space == Space::Generic || (space == Space::Param && names_parameter) {
        return Ok((actual, address));
    }
    invalid(format!("the variable is in {actual} memory"))
}

/// The type and the number of the elements that a load or a store moves.
fn shape(step: &Step<'_, '_>) -> Translated<(T, usize)> {
    let ([ty], length) = (step.all_types()?, vector_length(step));
    require(ty != T::PRED)?;
    Ok(if ty == T::B128 { (T::B64, 2 * length) } else { (ty, length) })
}

fn access(step: &Step<'_, '_>, space: Space) -> Translated<Access> {
    let is_load = step.name != "st";
    step.one_of(&["mmio", "weak"]);
    let order = step.take(|name| match name {
        "nc" if is_load => Some(Order::ReadOnly),
        "volatile" | "relaxed" | "cv" => Some(Order::Relaxed),
        "acquire" if is_load => Some(Order::Acquire),
        "release" if !is_load => Some(Order::Release),
        _ => None,
    });
    let scope = scope(step).unwrap_or(Scope::System);
    let access = match (space, order) {
        (Space::Const | Space::Param, _) if !is_load => {
            return invalid(format!("{space} memory cannot be written"));
        }
        (Space::Const | Space::Param, _) => {
            Access { order: Order::ReadOnly, ..Access::weak(space) }
        }
        (_, None) if step.name == "ldu" => Access { order: Order::ReadOnly, ..Access::weak(space) },
        // No other thread sees local memory.
        (Space::Local, _) | (_, None) => Access::weak(space),
        (_, Some(order)) => Access { space, order, scope },
    };
    // It would become two accesses, and others could see one without the other.
    require(!(access.is_strong() && step.types[..] == [T::B128]))?;
    Ok(access)
}

pub fn load(step: &Step<'_, '_>) -> Translated {
    let (ty, length) = shape(step)?;
    skip_cache_hints(step);
    let (space, address) = address(step, 1, space(step))?;
    let op = Op::Load(access(step, space)?);
    let values = step.b.emit_many(op, &[address], std::iter::repeat_n(ir_type(ty)?, length));
    let mut elements = step.arg(0)?.exact_elements(length)?.into_iter().zip(values);
    elements.try_for_each(|(element, value)| element.write_extended(value, ty.is_signed()))
}

pub fn store(step: &Step<'_, '_>) -> Translated {
    let (ty, length) = shape(step)?;
    skip_cache_hints(step);
    let (space, address) = address(step, 0, space(step))?;
    let elements = step.arg(1)?.exact_elements(length)?;
    let access = access(step, space)?;
    let is_sink = |element: &Arg<'_, '_>| length > 1 && matches!(element.operand, Operand::Sink);
    if !elements.iter().any(is_sink) {
        let values = elements.iter().map(|element| element.read_low(ty));
        step.b.store(access, address, &values.collect::<Translated<Vals<'_>>>()?);
        return Ok(());
    }
    // An element that is `_` is left as it is in memory.
    step.b.effect(Op::AssertAligned(length as u32 * ty.bytes()), &[address]);
    for (index, element) in (0..).zip(&elements).filter(|(_, element)| !is_sink(element)) {
        step.b.store(access, address + index * i64::from(ty.bytes()), &[element.read_low(ty)?]);
    }
    Ok(())
}

/// Only global memory is worth it. A generic address mostly is one.
pub fn prefetch(step: &Step<'_, '_>) -> Translated {
    if let (Space::Global | Space::Generic, address) = address(step, 0, space(step))? {
        step.b.effect(Op::Prefetch, &[address]);
    }
    step.ignore_rest();
    Ok(())
}

/// `mov`, which also packs vectors into scalars and unpacks them.
pub fn copy<'t>(step: &Step<'t, '_>) -> Translated {
    let ([ty], length) = (step.all_types()?, vector_length(step));
    let (destinations, sources) = (step.arg(0)?.elements(), step.arg(1)?.elements());
    let piece = |args: &[Arg<'t, '_>]| match (args.len(), ty.bits() as usize) {
        (count, _) if count == length => Ok(ty),
        (count @ (2 | 4), bits) if length == 1 && ty.class == Class::Bits && bits >= 8 * count => {
            Ok(T { element_bits: (bits / count) as u8, ..ty })
        }
        _ => invalid("a vector has the wrong number of elements"),
    };
    let (from, to) = (piece(&sources)?, ir_type(piece(&destinations)?)?);
    let values =
        sources.iter().map(|source| source.read(from)).collect::<Translated<Vals<'t>>>()?;
    let regrouped = match values.len() / destinations.len() {
        0 => values.iter().flat_map(|value| value.split(to)).collect(),
        1 => values,
        count => values.chunks(count).map(|pieces| Val::join(pieces, to)).collect(),
    };
    destinations.iter().zip(regrouped).try_for_each(|(destination, value)| destination.write(value))
}

fn window(step: &Step<'_, '_>) -> Translated<Space> {
    Some(space(step)).filter(|&space| space != Space::Generic).ok_or(Problem::Unsupported)
}

pub fn convert_address(step: &Step<'_, '_>) -> Translated {
    let (ty, space) = (step.ty(&[T::U64])?, window(step)?);
    let op = if step.flag("to") { Op::FromGeneric(space) } else { Op::ToGeneric(space) };
    step.elementwise(ty, |[address]| step.b.emit(op, &[address], Type::I64))
}

pub fn is_in_space(step: &Step<'_, '_>) -> Translated {
    let (b, space) = (step.b, window(step)?);
    let is_short = step.arg(1)?.register_declaration().is_some_and(|it| it.ty.element_bits == 32);
    step.elementwise(if is_short { T::U32 } else { T::U64 }, |[address]| {
        let address = address.to(Type::I64);
        let is_in = |space| b.emit(Op::InSpace(space), &[address], Type::I1);
        // Constant variables lie among the global ones, so each is tried.
        let is_constant = || {
            step.frame.context.linked.constants().fold(b.truth(false), |found, (index, size)| {
                let start = b.emit(Op::VariableAddress(index), &[], Type::I64);
                found | (address - start).below(size as i64)
            })
        };
        match space {
            Space::Const => is_constant(),
            Space::Global => !(is_in(Space::Shared) | is_in(Space::Local) | is_constant()),
            _ => is_in(space),
        }
    })
}

/// `cp.async` copies at once, which leaves nothing to wait for. Only the checker hears of the waits.
pub fn copy_async<'t>(step: &Step<'t, '_>) -> Translated {
    step.mode(&["async"])?;
    match step.one_of(&["commit_group", "wait_all", "wait_group", "mbarrier"]) {
        Some(mode) => {
            let groups = if mode == "wait_group" { step.arg(0)?.immediate()? } else { 0 };
            let commit = (mode != "wait_group").then_some(Op::CommitCopies);
            let wait = (mode != "commit_group").then_some(Op::AwaitCopies(groups as u32));
            if step.frame.context.is_checked {
                commit.into_iter().chain(wait).for_each(|op| step.b.effect(op, &[]));
            }
            return if mode == "mbarrier" {
                super::mbarrier::arrive_after_copies(step)
            } else {
                Ok(())
            };
        }
        None => step.mode(&["ca", "cg"])?,
    };
    skip_cache_hints(step);
    require([space(step), space(step)] == [Space::Shared, Space::Global])?;
    let (_, destination) = address(step, 0, Space::Shared)?;
    let (_, source) = address(step, 1, Space::Global)?;
    let size @ (4 | 8 | 16) = step.arg(2)?.immediate()? as i64 else {
        return invalid("the size must be 4, 8 or 16");
    };
    let b = step.b;
    let (load, shared) = (Op::Load(Access::weak(Space::Global)), Access::weak(Space::Shared));
    let words = || std::iter::repeat_n(Type::I32, size as usize / 4);
    let store_words = |words: Vals<'t>| b.store(shared, destination, &words);
    let copy_all = || store_words(b.emit_many(load, &[source], words()));
    if step.operand_count() == 3 {
        copy_all();
        return Ok(());
    }

    // Only so many bytes are read, and zeros fill the rest.
    let limit = step.arg(3)?;
    let available = match limit.register_declaration() {
        Some(register) if register.ty == T::PRED => limit.read(T::PRED)?.select(b.i32(0), size),
        _ => limit.read(T::U32)?,
    };
    let is_partial = available.below(size);
    b.when(!is_partial, copy_all);
    b.when(is_partial, || {
        store_words(words().map(|word| b.constant(word, 0)).collect());
        let (index, again, done) = (b.constant(Type::I64, 0), b.add_block(), b.add_block());
        b.enter(again);
        b.jump_if(index.to(Type::I32).equals(available), done);
        b.store(shared, destination + index, &[b.emit(load, &[source + index], Type::I8)]);
        b.define(Op::Copy, &[index + 1], &[index]);
        b.end(Terminator::Jump(again.into()), done);
    });
    Ok(())
}

/// What `alloca` gives lasts until the function returns, so restoring the stack frees nothing.
pub fn stack(step: &Step<'_, '_>) -> Translated {
    let ty = step.ty(&[T::U32, T::U64])?;
    match step.name {
        "stacksave" => step.write(step.b.constant(ir_type(ty)?, 0)),
        "stackrestore" => step.read(0, ty).map(drop),
        _ => {
            let align = if step.operand_count() > 2 { step.arg(2)?.immediate()?.max(8) } else { 8 };
            if !align.is_power_of_two() || align > limits::ALIGNMENT {
                return invalid(format!(
                    "an alignment is a power of two up to {}",
                    limits::ALIGNMENT
                ));
            }
            step.elementwise(ty, |[size]| {
                step.b.emit(Op::Alloca(align as u32), &[size.to(Type::I64)], Type::I64).to(size.ty)
            })
        }
    }
}

/// Nothing reads a cache policy.
pub fn create_policy(step: &Step<'_, '_>) -> Translated {
    step.write(step.b.constant(Type::I64, 0))?;
    step.ignore_rest();
    Ok(())
}
