//! `cvt`.

use offramp_ir::{Convert, Rounding, Type, Unary};

use super::rounding::{Clamp, Exact, Round, drop_bits, flush, is_half, narrow, widen};
use crate::syntax::{Class, DataType as T};
use crate::translate::builder::Val;
use crate::translate::step::{Step, ir_type, require};
use crate::translate::{Problem, Translated};

pub fn convert(step: &Step<'_, '_>) -> Translated {
    if step.flag("pack") {
        return pack_integers(step);
    }
    let [to, from] = step.all_types()?;
    if to.elements == 2 {
        return convert_pair(step, to, from);
    }
    require(from.elements == 1 && (from.is_integer() || from.is_float()))?;
    let source = step.arg(1)?.read_low(from)?;
    let result = match (to.is_integer(), from.is_integer()) {
        (true, true) => integer_to_integer(source, to, from, step.flag("sat"))?,
        (true, false) => float_to_integer(step, source, to, from)?,
        (false, true) => integer_to_float(step, source, to, from)?,
        (false, false) => FloatConversion::take(step, to, from)?.apply(source),
    };
    step.arg(0)?.write_extended(result, to.is_signed())
}

fn integer_to_integer(mut value: Val<'_>, to: T, from: T, saturate: bool) -> Translated<Val<'_>> {
    let magnitude_bits = |ty: T| ty.bits() - u32::from(ty.is_signed());
    if saturate && from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
        value = value.max(true, if to.is_signed() { -1 << magnitude_bits(to) } else { 0 });
    }
    if saturate && magnitude_bits(to) < magnitude_bits(from) {
        value = value.min(from.is_signed(), !(-1 << magnitude_bits(to)));
    }
    Ok(value.resize(ir_type(to)?, from.is_signed()))
}

fn to_whole(value: Val<'_>, round: Round) -> Val<'_> {
    value.unary(match round {
        Round::Directed(Rounding::Zero) => Unary::Trunc,
        Round::Directed(Rounding::Down) => Unary::Floor,
        Round::Directed(Rounding::Up) => Unary::Ceil,
        _ => Unary::RoundEven,
    })
}

fn float_to_integer<'t>(
    step: &Step<'t, '_>,
    source: Val<'t>,
    to: T,
    from: T,
) -> Translated<Val<'t>> {
    let round = Round::take(step, "i").ok_or(Problem::Unsupported)?;
    // It always saturates, and a subnormal number matters only when rounding away from zero.
    step.flag("sat");
    let can_leave_zero = matches!(round, Round::Directed(Rounding::Down | Rounding::Up));
    let x = widen(flush(source, from, step.flag("ftz") && from == T::F32 && can_leave_zero), from);
    let whole = if round == Round::Directed(Rounding::Zero) { x } else { to_whole(x, round) };
    let op = if to.is_signed() { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
    let wide = T { element_bits: to.element_bits.max(32), ..to };
    let result = integer_to_integer(whole.convert(op, ir_type(wide)?), to, wide, true)?;
    Ok(match from == T::F64 || to.bits() == 64 {
        true => result.unless(x.is_nan(), 1 << (to.bits() - 1)),
        false => result,
    })
}

fn integer_to_float<'t>(
    step: &Step<'t, '_>,
    source: Val<'t>,
    to: T,
    from: T,
) -> Translated<Val<'t>> {
    require(to.is_float())?;
    let round = Round::take(step, "").ok_or(Problem::Unsupported)?;
    // No integer is subnormal.
    step.flag("ftz");
    let op = if from.is_signed() { Convert::SignedToFloat } else { Convert::UnsignedToFloat };
    let (ty, first_round) =
        if is_half(to) { (Type::F32, Round::Odd) } else { (ir_type(to)?, round) };
    let value = if from.bits() < 32 { source.resize(Type::I32, from.is_signed()) } else { source };
    let is_exact = from.bits() < ty.bits();
    let rounded = if is_exact || first_round == Round::Nearest {
        value.convert(op, ty)
    } else if from.bits() == 32 {
        Exact::from(value.convert(op, Type::F64)).round(ty, first_round)
    } else {
        let [high, low] = [-1 << 32, 0xffff_ffff].map(|half| (value & half).convert(op, Type::F64));
        Exact::sum(high, low).round(ty, first_round)
    };
    Ok(narrow(Clamp::take(step).apply(rounded), to, round))
}

/// A conversion of one element between float formats.
struct FloatConversion {
    to: T,
    from: T,
    round: Round,
    to_whole: Option<Round>,
    ties_away: bool,
    ftz: bool,
    clamp: Clamp,
    /// With `.satfinite`, the greatest result.
    limit: Option<f64>,
}

impl FloatConversion {
    fn take(step: &Step<'_, '_>, to: T, from: T) -> Translated<Self> {
        let greatest = match (to.class, to.bits()) {
            (Class::Float, 16) => Some(65504.0),
            (Class::Float, _) => None,
            (Class::BFloat, _) => Some(f32::from_bits(0x7f7f_0000)),
            (Class::TensorFloat, _) => Some(f32::from_bits(0x7f7f_e000)),
            (Class::E4M3, _) => Some(448.0),
            (Class::E5M2, _) => Some(57344.0),
            _ => return Err(Problem::Unsupported),
        };
        let conversion = Self {
            to,
            from,
            round: Round::take(step, "").unwrap_or(Round::Nearest),
            to_whole: if to == from { Round::take(step, "i") } else { None },
            ties_away: to == T::TF32 && step.flag("rna"),
            ftz: step.flag("ftz"),
            clamp: Clamp::take(step),
            limit: greatest.filter(|_| step.flag("satfinite")).map(f64::from),
        };
        require(match to.class {
            Class::TensorFloat => {
                from == T::F32
                    && matches!(conversion.round, Round::Nearest | Round::Directed(Rounding::Zero))
            }
            Class::E4M3 | Class::E5M2 => {
                conversion.round == Round::Nearest && conversion.limit.is_some()
            }
            _ => true,
        })?;
        Ok(conversion)
    }

    fn apply<'b>(&self, source: Val<'b>) -> Val<'b> {
        let mut x = match self.from.class {
            Class::E5M2 => widen(source.to(Type::I16) << 8, T::F16),
            Class::E4M3 => decode_e4m3(source),
            _ => widen(flush(source, self.from, self.ftz && self.from == T::F32), self.from),
        };
        if let Some(round) = self.to_whole {
            x = to_whole(x, round);
        }
        x = self.clamp.apply(x);
        if let Some(limit) = self.limit {
            x = x.unless(x.greater(limit), limit).unless(x.less(-limit), -limit);
        }
        let single = |round| Exact::from(x).round(Type::F32, round);
        match (self.to, self.to.class) {
            (T::F64, _) => x.convert(Convert::Float, Type::F64),
            (T::F32, _) => flush(single(self.round), T::F32, self.ftz && self.from != T::F32),
            (T::TF32, _) => self.encode_tensor_float(x),
            (_, Class::E4M3) => encode_byte(single(Round::Odd), 3, 7),
            (_, Class::E5M2) => encode_byte(single(Round::Odd), 2, 15),
            _ => narrow(single(Round::Odd), self.to, self.round),
        }
    }

    fn encode_tensor_float<'b>(&self, x: Val<'b>) -> Val<'b> {
        const DROPPED: i64 = 13;
        let kept = match self.round {
            _ if self.ties_away => (x.bits() + (1 << (DROPPED - 1))) >> DROPPED,
            Round::Nearest => drop_bits(x.bits(), DROPPED),
            _ => x.bits() >> DROPPED,
        };
        kept.unless(x.is_nan(), 0x7fff_ffff >> DROPPED) << DROPPED
    }
}

/// Rounds an `f32` that is within the range of an eight-bit format to it.
fn encode_byte(x: Val<'_>, fraction_bits: i32, bias: i32) -> Val<'_> {
    let size = x.abs();
    let rebias = i64::from((127 - bias) << fraction_bits);
    let normal = drop_bits(size.bits(), (23 - fraction_bits).into()) - rebias;
    // The last bit of this number is worth the format's smallest step.
    let shifter = x.with(2f64.powi(24 - bias - fraction_bits));
    let subnormal = (size + shifter).bits() - shifter.bits();
    let magnitude = size.less(2f64.powi(1 - bias)).select(subnormal, normal);
    (magnitude | ((x.bits() >> 24) & 0x80)).unless(x.is_nan(), 0x7f).to(Type::I8)
}

pub fn decode_e4m3(byte: Val<'_>) -> Val<'_> {
    // Its fields fit in those of a half, whose exponent has a bias that is greater by eight.
    let half = (byte.resize(Type::I16, true) << 7) & 0xbf80;
    (widen(half, T::F16) * 256.0).unless((byte & 0x7f).equals(0x7f), f64::NAN)
}

/// The conversions that give two packed floats, from two `.f32` or from two packed floats.
fn convert_pair(step: &Step<'_, '_>, to: T, from: T) -> Translated {
    let is_byte = |ty: T| matches!(ty.class, Class::E4M3 | Class::E5M2);
    require(to != T::F32X2)?;
    let conversion = FloatConversion::take(step, to.element(), from.element())?;
    let [low, high] = if from == T::F32 {
        [step.read(2, from)?, step.read(1, from)?]
    } else {
        require(from.elements == 2 && (is_half(from) || is_byte(from)))?;
        let pieces = step.arg(1)?.read_low(from)?.split(ir_type(from.element())?);
        [pieces[0], pieces[1]]
    };
    let packed = Val::join(&[low, high].map(|source| conversion.apply(source)), ir_type(to)?);
    step.arg(0)?.write_extended(packed, false)
}

fn pack_integers(step: &Step<'_, '_>) -> Translated {
    step.mode(&["sat"])?;
    let (bits, signed) = match step.one_of(&["u2", "s2", "u4", "s4"]) {
        Some(name) => {
            require(step.all_types()? == [T::S32, T::B32])?;
            (if name.ends_with('2') { 2 } else { 4 }, name.starts_with('s'))
        }
        None => match step
            .all_types()
            .map(|[to, from]| [to, from, T::B32])
            .or_else(|_| step.all_types())?
        {
            [to @ (T::U8 | T::S8 | T::U16 | T::S16), T::S32, T::B32] => {
                (to.bits().into(), to.is_signed())
            }
            _ => return Err(Problem::Unsupported),
        },
    };
    let [a, b] = step.sources(T::S32)?.map(|x| x.saturate(bits, signed).field(0, bits, false));
    let pair = (a << bits) | b;
    step.write(if bits == 16 { pair } else { pair | (step.read(3, T::B32)? << (2 * bits)) })
}
