//! Reading the [descriptor](offramp_abi::texture) of a texture or a surface.

use std::mem::offset_of;

use offramp_abi::texture::{Descriptor, Level, SURFACE_TAG, TEXTURE_TAG};
use offramp_ir::{Access, Op, Order, Space, Terminator, Type};

use crate::syntax::{DataType as T, Operand};
use crate::translate::builder::{Val, Vals};
use crate::translate::operand::Arg;
use crate::translate::step::{Step, require};
use crate::translate::{Problem, Translated, invalid};

/// Loads a field of a [`Fields`], or an element of one.
macro_rules! field {
    ($fields:expr, $structure:ident.$name:ident $([$index:expr])?, $ty:ident) => {
        $fields.load(
            std::mem::offset_of!(offramp_abi::texture::$structure, $name)
                $(+ $index * offramp_ir::Type::$ty.bytes() as usize)?,
            offramp_ir::Type::$ty,
        )
    };
}
pub(super) use field;

/// The address of a descriptor, or of one of its levels.
#[derive(Clone, Copy)]
pub struct Fields<'b>(Val<'b>);

impl<'b> Fields<'b> {
    /// The object that an operand names, and the coordinates that come with it. A kernel traps if the
    /// handle is not of such an object.
    pub fn of<'s>(
        operand: Arg<'b, 's>,
        step: &'s Step<'b, 's>,
    ) -> Translated<(Self, Option<Arg<'b, 's>>)> {
        let (handle, coordinates) = match operand.operand {
            Operand::Coordinates(parts) => {
                require(parts.len() == 2)?;
                (&parts[0], Some(Arg::new(step, &parts[1])))
            }
            handle => (handle, None),
        };
        let &Operand::Address(Some(name), 0) = handle else { return invalid("expected a handle") };
        let Some(handle) = operand.register(name, name.selector())?.filter(|it| it.ty == Type::I64)
        else {
            return invalid("pass an object in a 64-bit register, not a `.texref` or `.surfref`");
        };
        let tag = if step.name.starts_with("su") { SURFACE_TAG } else { TEXTURE_TAG };
        let is_other =
            Self(handle).load(offset_of!(Descriptor, tag), Type::I32).differs(i64::from(tag));
        step.b.when(is_other, || step.b.stop(Terminator::Trap));
        Ok((Self(handle), coordinates))
    }

    pub fn load(self, offset: usize, ty: Type) -> Val<'b> {
        let access = Access { order: Order::ReadOnly, ..Access::weak(Space::Global) };
        self.0.builder.emit(Op::Load(access), &[self.0 + offset as i64], ty)
    }

    /// One that the descriptor has.
    pub fn level(self, number: Val<'b>) -> Self {
        Self(
            self.0
                + size_of::<Descriptor>() as i64
                + number.to(Type::I64) * size_of::<Level>() as i64,
        )
    }

    pub fn texel_bytes(self) -> Val<'b> {
        field!(self, Descriptor.channels, I32) * field!(self, Descriptor.channel_bytes, I32)
    }

    /// In a level: the address of a byte of a row, given the indices of the axes after x, and the layer.
    pub fn address(self, byte: Val<'b>, indices: &[Val<'b>], layer: Option<Val<'b>>) -> Val<'b> {
        let steps = indices.iter().copied().enumerate().chain(layer.map(|layer| (1, layer)));
        let offset = steps.fold(byte, |offset, (axis, index)| {
            offset + index.to(Type::I64) * field!(self, Level.strides[axis], I64)
        });
        field!(self, Level.address, I64) + offset
    }
}

/// What the coordinates of an instruction stand for.
#[derive(Clone, Copy)]
pub struct Geometry {
    /// For a cube, those of a direction.
    pub axes: usize,
    pub is_layered: bool,
    pub is_cube: bool,
}

impl Geometry {
    pub fn take(step: &Step<'_, '_>) -> Translated<Self> {
        let name = step.mode(&["1d", "2d", "3d", "a1d", "a2d", "cube", "acube"])?;
        let axes = 3 - usize::from(name.ends_with("2d")) - 2 * usize::from(name.ends_with("1d"));
        Ok(Self { axes, is_layered: name.starts_with('a'), is_cube: name.ends_with("cube") })
    }

    /// The layer, and a value for each axis.
    pub fn read<'b>(
        self,
        operand: Option<Arg<'b, '_>>,
        ty: T,
    ) -> Translated<(Option<Val<'b>>, Vals<'b>)> {
        let first = usize::from(self.is_layered);
        let elements = operand.ok_or(Problem::Unsupported)?.elements();
        let Some(along) = elements.get(first..first + self.axes) else {
            return invalid("too few coordinates");
        };
        let layer = self.is_layered.then(|| elements[0].read(T::U32)).transpose()?;
        Ok((layer, along.iter().map(|it| it.read(ty)).collect::<Translated<_>>()?))
    }
}

/// `txq` and `suq`.
pub fn query(step: &Step<'_, '_>) -> Translated {
    step.ty(&[T::B32])?;
    let (object, _) = Fields::of(step.arg(1)?, step)?;
    let number = if step.flag("level") { step.read(2, T::U32)? } else { step.b.i32(0) };
    let level = object.level(number.min(false, field!(object, Descriptor.levels, I32) - 1));
    let answer = step.take(|name| match name {
        "width" => Some(field!(level, Level.size[0], I32)),
        "height" => Some(field!(level, Level.size[1], I32)),
        "depth" => Some(field!(level, Level.size[2], I32)),
        "normalized_coords" => Some(field!(object, Descriptor.is_normalised, I32)),
        "filter_mode" => Some(field!(object, Descriptor.is_filtered, I32)),
        _ => None,
    });
    step.write(answer.ok_or(Problem::Unsupported)?)
}
