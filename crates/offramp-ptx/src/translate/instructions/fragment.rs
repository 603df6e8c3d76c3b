//! How a warp holds a matrix.
//!
//! A fragment is made of *tiles*. A tile has eight *lines*, which are rows, or for B columns. Each line is
//! spread over four neighbouring lanes, which hold a word of it each, or two elements of an accumulator.
//! That is the manual's layout for `mma`. It leaves that of `wmma` open, and here it is the same.

use offramp_ir::{Collective, Type};

use super::convert::decode_e4m3;
use super::rounding::{Round, narrow, widen};
use crate::syntax::DataType as T;
use crate::translate::builder::{Builder, Val, Vals};
use crate::translate::operand::Arg;
use crate::translate::step::Step;
use crate::translate::{Problem, Translated};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F16,
    Bf16,
    Tf32,
    E4m3,
    E5m2,
    F32,
    F64,
    Bit,
    /// Its width, and whether it is signed.
    Integer(usize, bool),
}

impl Element {
    pub const S32: Self = Self::Integer(32, true);

    pub fn of(ty: T) -> Translated<Self> {
        Ok(match ty {
            T::F16 => Self::F16,
            T::BF16 => Self::Bf16,
            T::TF32 => Self::Tf32,
            T::F32 => Self::F32,
            T::F64 => Self::F64,
            T::S8 | T::U8 | T::S32 => Self::Integer(ty.bits() as usize, ty.is_signed()),
            _ => return Err(Problem::Unsupported),
        })
    }

    /// Takes one of those that only a matrix can have.
    pub fn take(step: &Step<'_, '_>) -> Option<Self> {
        step.take(|name| match name {
            "e4m3" => Some(Self::E4m3),
            "e5m2" => Some(Self::E5m2),
            "b1" => Some(Self::Bit),
            "s4" | "u4" => Some(Self::Integer(4, name == "s4")),
            _ => None,
        })
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Bit => 1,
            Self::E4m3 | Self::E5m2 => 8,
            Self::F16 | Self::Bf16 => 16,
            Self::Tf32 | Self::F32 => 32,
            Self::F64 => 64,
            Self::Integer(bits, _) => bits,
        }
    }

    /// The type of the registers that hold it.
    pub fn register(self) -> T {
        match self {
            Self::F32 => T::F32,
            Self::F64 => T::F64,
            _ => T::B32,
        }
    }

    pub fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// The elements of a register, as `f32`, `f64` or `i32`. Single bits stay together.
    pub fn unpack(self, word: Val<'_>) -> Vals<'_> {
        match self {
            Self::F16 => word.split(Type::I16).into_iter().map(|it| widen(it, T::F16)).collect(),
            Self::Bf16 => {
                [word << 16, word & 0xffff_0000].iter().map(|it| it.cast(Type::F32)).collect()
            }
            Self::Tf32 => [(word & 0xffff_e000).cast(Type::F32)][..].into(),
            Self::E4m3 => word.split(Type::I8).into_iter().map(decode_e4m3).collect(),
            Self::E5m2 => {
                word.split(Type::I8).iter().map(|it| widen(it.to(Type::I16) << 8, T::F16)).collect()
            }
            Self::Integer(bits, signed) => {
                (0..32).step_by(bits).map(|first| word.field(first, bits as i64, signed)).collect()
            }
            Self::F32 | Self::F64 | Self::Bit => [word][..].into(),
        }
    }

    /// The registers that hold these elements of an accumulator.
    pub fn pack<'b>(self, sums: &[Val<'b>]) -> Vals<'b> {
        let pair = |sums: &[Val<'b>]| {
            Val::join(&[0, 1].map(|it| narrow(sums[it], T::F16, Round::Nearest)), Type::I32)
        };
        if self == Self::F16 { sums.chunks(2).map(pair).collect() } else { sums.into() }
    }
}

/// Takes a modifier such as `.m16n8k16`.
pub fn take_shape(step: &Step<'_, '_>) -> Translated<[usize; 3]> {
    let shape = step.take(|name| {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?])
    });
    shape.ok_or(Problem::Unsupported)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    A,
    B,
    Accumulator,
}

#[derive(Clone, Copy)]
pub struct Fragment {
    pub role: Role,
    pub element: Element,
    pub lines: usize,
    /// The elements in a line.
    pub length: usize,
    /// A fragment of `wmma` may hold everything several times over.
    pub copies: usize,
}

impl Fragment {
    pub fn new(step: &Step<'_, '_>, role: Role, element: Element, [m, n, k]: [usize; 3]) -> Self {
        let (lines, length) = match role {
            Role::A => (m, k),
            Role::B => (n, k),
            Role::Accumulator => (m, n),
        };
        let is_padded = step.name == "wmma" && element == Element::F16 && role != Role::Accumulator;
        Self { role, element, lines, length, copies: if is_padded { 32 / lines } else { 1 } }
    }

    /// How many neighbouring elements of a line one lane holds.
    pub fn run(self) -> usize {
        if self.role == Role::Accumulator { 2 } else { self.element.per_register() }
    }

    pub fn registers_per_tile(self) -> usize {
        self.run() / self.element.per_register()
    }

    /// The first line of each tile and its first element in them, in the order of the registers.
    pub fn tiles(self) -> Vec<(usize, usize)> {
        let starts = (0..self.length).step_by(4 * self.run());
        let mut tiles = Vec::from_iter(
            starts.flat_map(|it| (0..self.lines).step_by(8).map(move |line| (line, it))),
        );
        if self.role == Role::B {
            tiles.sort_unstable();
        }
        tiles
    }

    fn registers(self) -> usize {
        self.tiles().len() * self.registers_per_tile()
    }

    pub fn read<'t>(self, operand: Arg<'t, '_>) -> Translated<Vals<'t>> {
        let registers = operand.exact_elements(self.registers() * self.copies)?;
        registers[..self.registers()].iter().map(|it| it.read(self.element.register())).collect()
    }

    pub fn write<'t>(self, operand: Arg<'t, '_>, values: &[Val<'t>]) -> Translated {
        let registers = operand.exact_elements(values.len() * self.copies)?;
        registers.iter().zip(values.iter().cycle()).try_for_each(|(it, &value)| it.write(value))
    }
}

/// What another lane has of an `i32` or an `f32`.
pub fn from_lane<'b>(value: Val<'b>, lane: Val<'b>) -> Val<'b> {
    let b = value.builder;
    b.collective(Collective::Shuffle, b.i32(-1), &[value.bits(), lane]).cast(value.ty)
}

/// The line of a tile that this lane has a share of, and which share.
pub fn line_and_share(b: &Builder) -> [Val<'_>; 2] {
    let lane = b.lane();
    [lane >> 2, lane & 3]
}

/// Transposes a tile of 16-bit elements.
pub fn transposed(word: Val<'_>) -> Val<'_> {
    let [line, share] = line_and_share(word.builder);
    let halves = [0, 4].map(|next| {
        (from_lane(word, (share << 3) + (line >> 1) + next) >> ((line & 1) << 4)).to(Type::I16)
    });
    Val::join(&halves, Type::I32)
}
