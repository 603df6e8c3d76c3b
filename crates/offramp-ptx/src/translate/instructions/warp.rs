//! Barriers, and what the lanes of a warp do together.

use offramp_abi::kernel::WarpSize;
use offramp_ir::{Collective, Compare, Op, Type, Unary};

use crate::syntax::DataType as T;
use crate::translate::builder::Val;
use crate::translate::step::{Step, require};
use crate::translate::{Translated, invalid};

const BARRIERS: u64 = 16;

/// The member mask: the operand at `index`, or for the old forms without `.sync` the active lanes.
fn members<'t>(step: &Step<'t, '_>, index: usize) -> Translated<Val<'t>> {
    if step.flag("sync") {
        return step.read(index, T::B32);
    }
    require(matches!(step.name, "shfl" | "vote"))?;
    Ok(step.b.active_lanes())
}

fn ballot<'b>(members: Val<'b>, vote: Val<'b>) -> Val<'b> {
    members.builder.collective(Collective::Ballot, members, &[vote])
}

/// The members that have not exited.
fn peers(members: Val<'_>) -> Val<'_> {
    ballot(members, members.builder.truth(true))
}

pub fn barrier(step: &Step<'_, '_>) -> Translated {
    let b = step.b;
    if step.flag("warp") {
        b.sync_lanes(members(step, 0)?);
        return Ok(());
    }
    step.flag("cta");
    step.flag("aligned");
    let mode = step.mode(&["sync", "arrive", "red"])?;
    require(!step.flag("cluster"))?;
    let first = usize::from(mode == "red");
    let number = match step.arg(first)?.constant() {
        Some(BARRIERS..) => return invalid(format!("there are only {BARRIERS} barriers")),
        Some(number) => b.i32(number as i64),
        None => step.read(first, T::U32)? & (BARRIERS as i64 - 1),
    };
    let has_count = mode == "arrive" || step.operand_count() > 1 + 2 * first;
    if has_count && step.frame.context.kernel.warp == WarpSize::Wide {
        return invalid("with wavefronts of 64 lanes a barrier cannot have a thread count");
    }
    let threads = if has_count { step.read(first + 1, T::U32)? } else { b.i32(0) };
    let count = |vote| b.emit(Op::Barrier, &[number, threads, vote], Type::I32);
    match mode {
        "sync" => drop(count(b.truth(false))),
        "arrive" => b.effect(Op::Arrive, &[number, threads]),
        _ => {
            let vote = step.read(2 + usize::from(has_count), T::PRED)?;
            step.write(match (step.mode(&["popc", "and", "or"])?, step.ty(&[T::U32, T::PRED])?) {
                ("popc", T::U32) => count(vote),
                ("and", T::PRED) => count(!vote).equals(0),
                (op, ty) => {
                    require((op, ty) == ("or", T::PRED)).map(|()| count(vote).differs(0))?
                }
            })?;
        }
    }
    Ok(())
}

pub fn shuffle(step: &Step<'_, '_>) -> Translated {
    let [value, operand, bounds] = step.sources(step.ty(&[T::B32])?)?;
    let (lane, operand) = (step.b.lane(), operand & 31);
    let segment = bounds.field(8, 5, false);
    let first = lane & segment;
    let limit = first | (bounds & (segment ^ 31));
    let mode = step.mode(&["up", "down", "bfly", "idx"])?;
    let wanted = match mode {
        "up" => lane - operand,
        "down" => lane + operand,
        "bfly" => lane ^ operand,
        _ => first | (operand & (segment ^ 31)),
    };
    let [low, high] = if mode == "up" { [limit, wanted] } else { [wanted, limit] };
    // The usual bounds admit every lane. Saying so lets a uniform index stay uniform.
    let whole_warp = matches!(mode, "idx" | "bfly") && step.arg(3)?.constant() == Some(31);
    let in_range = if whole_warp { step.b.truth(true) } else { low.compare(Compare::SLe, high) };
    let source = if whole_warp { wanted } else { in_range.select(wanted, lane) };
    let (destination, predicate) = step.arg(0)?.pair();
    let members = members(step, 4)?;
    let mut result = step.b.collective(Collective::Shuffle, members, &[value, source]);
    // The ISA leaves this open, but reductions over part of a warp count on adding zero.
    let mask = step.arg(4).ok().and_then(|mask| mask.constant());
    if mask.is_none_or(|mask| mask as u32 != u32::MAX) {
        result = (members.shift_right(false, source) & 1).differs(0).select(result, 0);
    }
    destination.write(result)?;
    predicate.map_or(Ok(()), |predicate| predicate.write(in_range))
}

pub fn vote(step: &Step<'_, '_>) -> Translated {
    let mode = step.mode(&["ballot", "all", "any", "uni"])?;
    step.ty(&[if mode == "ballot" { T::B32 } else { T::PRED }])?;
    let (vote, members) = (step.read(1, T::PRED)?, members(step, 2)?);
    step.write(match mode {
        "ballot" => ballot(members, vote),
        "all" => ballot(members, !vote).equals(0),
        "any" => ballot(members, vote).differs(0),
        _ => ballot(members, vote).equals(0) | ballot(members, !vote).equals(0),
    })
}

pub fn match_values(step: &Step<'_, '_>) -> Translated {
    let (value, members) = (step.read(1, step.ty(&[T::B32, T::B64])?)?, members(step, 2)?);
    let alike = step.b.collective(Collective::Match, members, &[value]);
    if step.mode(&["any", "all"])? == "any" {
        return step.write(alike);
    }
    let agreed = alike.equals(peers(members));
    let (destination, predicate) = step.arg(0)?.pair();
    destination.write(agreed.select(alike, 0))?;
    predicate.map_or(Ok(()), |predicate| predicate.write(agreed))
}

pub fn reduce<'t>(step: &Step<'t, '_>) -> Translated {
    let ty = step.ty(&[T::B32, T::U32, T::S32, T::F32])?;
    let (value, members) = (step.read(1, ty)?, members(step, 2)?);
    let reduce = |op, value| step.b.collective(op, members, &[value]);
    let op = step.mode(&["add", "min", "max", "and", "or", "xor"])?;
    // Flipping these bits turns the wanted order into that of unsigned numbers, least first.
    let flip = (if ty == T::U32 { 0 } else { 1 << 31 }) ^ (if op == "max" { -1 } else { 0 });
    step.write(match (op, ty) {
        ("min" | "max", T::F32) => {
            let signed_order = |bits: Val<'t>| bits ^ (bits.shift_right(true, 31) >> 1);
            let x = if step.flag("abs") { value.abs() } else { value };
            // No number has the first key or the last, so a NaN can take one.
            let nan_key = if step.flag("NaN") { 0 } else { -1 };
            let key = (signed_order(x.bits()) ^ flip).unless(x.is_nan(), nan_key);
            let best = reduce(Collective::ReduceMin, key);
            signed_order(best ^ flip).unless(best.equals(nan_key), 0x7fff_ffff)
        }
        ("min" | "max", T::U32 | T::S32) => reduce(Collective::ReduceMin, value ^ flip) ^ flip,
        ("add", T::U32 | T::S32) => reduce(Collective::ReduceAdd, value),
        ("and", T::B32) => !reduce(Collective::ReduceOr, !value),
        ("or", T::B32) => reduce(Collective::ReduceOr, value),
        _ => require((op, ty) == ("xor", T::B32)).map(|()| reduce(Collective::ReduceXor, value))?,
    })
}

pub fn elect(step: &Step<'_, '_>) -> Translated {
    let (destination, Some(predicate)) = step.arg(0)?.pair() else {
        return invalid("expected a lane and a predicate to write");
    };
    let leader = peers(members(step, 1)?).unary(Unary::ReverseBits).unary(Unary::LeadingZeros);
    destination.write(leader)?;
    predicate.write(leader.equals(step.b.lane()))
}

pub fn active_mask(step: &Step<'_, '_>) -> Translated {
    step.ty(&[T::B32])?;
    step.write(step.b.active_lanes())
}
