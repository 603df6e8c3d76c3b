//! `suld` and `sust`.

use offramp_ir::{Access, Op, Space, Terminator, Type};

use super::descriptor::{Fields, Geometry, field};
use super::memory::vector_length;
use crate::syntax::DataType as T;
use crate::translate::Translated;
use crate::translate::builder::Vals;
use crate::translate::step::{Step, ir_type, require};

pub fn access<'t>(step: &Step<'t, '_>) -> Translated {
    let (b, is_load) = (step.b, step.name == "suld");
    step.mode(&["b"])?;
    step.one_of(&["ca", "cg", "cs", "cv", "wb", "wt"]);
    let (ty, length) = (step.ty(&[T::B8, T::B16, T::B32, T::B64])?, vector_length(step));
    let (geometry, boundary) = (Geometry::take(step)?, step.one_of(&["trap", "clamp", "zero"]));
    require(!geometry.is_cube)?;
    let (surface, coordinates) = Fields::of(step.arg(usize::from(is_load))?, step)?;
    let (layer, mut indices) = geometry.read(coordinates, T::S32)?;
    indices.extend(layer);

    // The first coordinate counts bytes.
    let (level, bytes) = (surface.level(b.i32(0)), length as i64 * i64::from(ty.bytes()));
    let mut is_inside = b.truth(true);
    for (axis, index) in indices.iter_mut().enumerate() {
        let last = match axis {
            0 => field!(level, Level.size[0], I32) * surface.texel_bytes() - bytes,
            _ if axis == geometry.axes => field!(surface, Descriptor.layers, I32) - 1,
            _ => field!(level, Level.size[axis], I32) - 1,
        };
        if boundary == Some("clamp") {
            *index = index.min(true, if axis == 0 { last & -bytes } else { last }).max(true, 0);
        }
        is_inside = is_inside & !index.less(0) & !index.greater(last);
    }
    if matches!(boundary, None | Some("trap")) {
        b.when(!is_inside, || b.stop(Terminator::Trap));
    }
    let (along, layer) = indices.split_at(geometry.axes);
    let address = level.address(along[0].to(Type::I64), &along[1..], layer.first().copied());
    let (access, elements) =
        (Access::weak(Space::Global), step.arg(usize::from(!is_load))?.exact_elements(length)?);
    if !is_load {
        let values = elements.iter().map(|it| it.read_low(ty)).collect::<Translated<Vals<'t>>>()?;
        b.when(is_inside, || b.store(access, address, &values));
        return Ok(());
    }
    let ty = ir_type(ty)?;
    let values = Vals::from_iter((0..length).map(|_| b.constant(ty, 0)));
    b.when(is_inside, || b.define(Op::Load(access), &[address], &values));
    elements
        .iter()
        .zip(values)
        .try_for_each(|(element, value)| element.write_extended(value, false))
}
