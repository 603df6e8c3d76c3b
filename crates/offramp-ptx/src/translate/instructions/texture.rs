//! `tex` and `tld4`, by the formulas of the programming guide's "Texture Fetching".
//!
//! A texture's format and modes are known only at run time. So the code branches on the size of a channel,
//! and loops over the texels that it blends. What a kernel does not use of the four channels is dead code.

use offramp_abi::texture::{AddressMode, ChannelKind};
use offramp_ir::{Access, Binary, Convert, Op, Order, Space, Type, Unary};

use super::approximate::log2;
use super::descriptor::{Fields, Geometry, field};
use super::memory::vector_length;
use super::rounding::{Round, narrow};
use crate::syntax::DataType as T;
use crate::translate::builder::{Builder, Val, Vals};
use crate::translate::step::{Step, require};
use crate::translate::{Translated, invalid};

/// Weights have eight fractional bits.
const WEIGHT_STEPS: f64 = 256.0;

/// The bits of each channel.
type Texel<'b> = [Val<'b>; 4];

/// Where in a texture an instruction looks.
struct Lookup<'b> {
    b: &'b Builder,
    texture: Fields<'b>,
    layer: Option<Val<'b>>,
    /// `f32` or `i32`, for each axis.
    coordinates: Vals<'b>,
    is_normalised: Val<'b>,
    /// In texels, for each axis, or none.
    offsets: Vals<'b>,
}

/// One axis of a level.
#[derive(Clone, Copy)]
struct Axis<'b> {
    size: Val<'b>,
    mode: Val<'b>,
    /// The first of the two texels that are blended, before the address mode has its say.
    index: Val<'b>,
    /// That of the second.
    weight: Val<'b>,
}

fn set<'b>(variable: Val<'b>, value: Val<'b>) {
    variable.builder.define(Op::Copy, &[value], &[variable]);
}

fn float(integer: Val<'_>) -> Val<'_> {
    integer.convert(Convert::SignedToFloat, Type::F32)
}

fn whole(value: Val<'_>) -> Val<'_> {
    value.convert(Convert::FloatToSigned, Type::I32)
}

fn as_weight(fraction: Val<'_>) -> Val<'_> {
    (fraction * WEIGHT_STEPS).unary(Unary::RoundEven) * (1.0 / WEIGHT_STEPS)
}

/// Adds up the texels that `term` gives with their weights, for each number below `count`. If that is
/// one, the texel stays as it is, since it may hold integers.
fn blend<'b>(count: Val<'b>, term: impl FnOnce(Val<'b>) -> (Texel<'b>, Val<'b>)) -> Texel<'b> {
    let b = count.builder;
    let (number, sums, again) = (b.i32(0), [(); 4].map(|()| b.i32(0)), b.add_block());
    b.enter(again);
    let (texel, weight) = term(number);
    for (sum, channel) in sums.into_iter().zip(texel) {
        let more = channel.cast(Type::F32).fma(weight, sum.cast(Type::F32)).bits();
        set(sum, more.unless(weight.equals(0.0), sum).unless(count.equals(1), channel));
    }
    set(number, number + 1);
    b.jump_if(number.below(count), again);
    sums
}

impl<'b> Axis<'b> {
    fn is(self, mode: AddressMode) -> Val<'b> {
        self.mode.equals(mode as i64)
    }

    fn repeats(self) -> Val<'b> {
        self.is(AddressMode::Wrap) | self.is(AddressMode::Mirror)
    }

    fn period(self) -> Val<'b> {
        self.size.unless(self.is(AddressMode::Mirror), self.size << 1)
    }

    /// The texel so many after the first, and whether that is no border.
    fn texel(self, step: Val<'b>) -> (Val<'b>, Val<'b>) {
        let (index, period) = (self.index + step, self.period());
        let wrapped = index
            .unless(!index.below(period), index - period)
            .unless(index.less(0), index + period);
        let mirrored = wrapped.unless(!wrapped.below(self.size), period - 1 - wrapped);
        let index = index.unless(self.repeats(), mirrored);
        (
            index.min(true, self.size - 1).max(true, 0),
            index.below(self.size) | !self.is(AddressMode::Border),
        )
    }
}

impl<'b> Lookup<'b> {
    /// `offsets` is the position of that operand, if the instruction has it.
    fn take(step: &Step<'b, '_>, geometry: Geometry, ty: T, offsets: usize) -> Translated<Self> {
        let (texture, coordinates) = Fields::of(step.arg(1)?, step)?;
        let (layer, coordinates) = geometry.read(coordinates, ty)?;
        // The last operand may be a depth to compare with.
        require(step.operand_count() <= offsets + 1 && (ty == T::F32 || !geometry.is_cube))?;
        let offsets = match step.operand_count() > offsets {
            true => {
                let operand = step.arg(offsets)?;
                require(
                    !geometry.is_cube
                        && matches!(operand.operand, crate::syntax::Operand::Vector(_)),
                )?;
                Geometry { is_layered: false, ..geometry }.read(Some(operand), T::S32)?.1
            }
            false => Vals::new(),
        };
        let is_normalised = field!(texture, Descriptor.is_normalised, I32).differs(0);
        let layers = field!(texture, Descriptor.layers, I32) / if geometry.is_cube { 6 } else { 1 };
        let layer = layer.map(|layer| layer.min(false, layers.max(false, 1) - 1));
        let lookup = Self { b: step.b, texture, layer, coordinates, is_normalised, offsets };
        Ok(if geometry.is_cube { lookup.on_face() } else { lookup })
    }

    /// From a direction to a place on the face that it points at.
    fn on_face(self) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| self.coordinates[axis]);
        let is_z = !z.abs().less(x.abs()) & !z.abs().less(y.abs());
        let is_y = !y.abs().less(x.abs());
        let pick = |[of_x, of_y, of_z]: [Val<'b>; 3]| of_x.unless(is_y, of_y).unless(is_z, of_z);
        let is_negative = pick([x, y, z]).less(0.0);
        let signed = |value: Val<'b>| value.unless(is_negative, -value);
        let across = [pick([signed(-z), x, signed(x)]), pick([-y, signed(z), -y])];
        let face = pick([0, 2, 4].map(|it| self.b.i32(it))) + is_negative.to(Type::I32);
        let face = self.layer.map_or(face, |cube| cube * 6 + face);
        Self {
            layer: Some(face.min(false, field!(self.texture, Descriptor.layers, I32) - 1)),
            coordinates: across
                .iter()
                .map(|&it| (it / pick([x, y, z]).abs() + 1.0) * 0.5)
                .collect(),
            is_normalised: self.b.truth(true),
            ..self
        }
    }

    fn axes(&self, level: Fields<'b>, is_filtered: Val<'b>) -> Vec<Axis<'b>> {
        let axis = |(number, &coordinate): (usize, &Val<'b>)| {
            let size = field!(level, Level.size[number], I32);
            let mode = field!(self.texture, Descriptor.modes[number], I32);
            let offset = self.offsets.get(number).copied();
            let axis =
                Axis { size, mode, index: coordinate, weight: self.b.constant(Type::F32, 0) };
            if coordinate.ty == Type::I32 {
                return Axis { index: offset.map_or(coordinate, |it| coordinate + it), ..axis };
            }
            let x = coordinate.unless(self.is_normalised, coordinate * float(size));
            let x = offset.map_or(x, |offset| x + float(offset));
            let x = x.unless(is_filtered, x - 0.5);
            let period = float(axis.period());
            let within = (x / period).unary(Unary::Floor).fma(-period, x);
            // A NaN counts as zero, and what lies far outside must not overflow.
            let x = x.unless(axis.repeats(), within);
            let x = x
                .unless(x.is_nan(), 0.0)
                .binary(Binary::FMax, -2.0)
                .binary(Binary::FMin, period + 2.0);
            let floor = x.unary(Unary::Floor);
            Axis {
                index: whole(floor),
                weight: is_filtered.select(as_weight(x - floor), 0.0),
                ..axis
            }
        };
        self.coordinates.iter().enumerate().map(axis).collect()
    }

    /// The texel that is a step further along each axis whose bit `corner` has. It is read only if it
    /// `is_needed`.
    fn texel(
        &self,
        level: Fields<'b>,
        axes: &[Axis<'b>],
        corner: Val<'b>,
        is_needed: Val<'b>,
    ) -> Texel<'b> {
        let along = (0..).zip(axes).map(|(bit, axis)| axis.texel((corner >> bit) & 1));
        let (indices, are_inside): (Vals<'b>, Vals<'b>) = along.unzip();
        let is_read = are_inside.into_iter().fold(is_needed, |all, it| all & it);
        let byte = indices[0].to(Type::I64) * self.texture.texel_bytes().to(Type::I64);
        let address = level.address(byte, &indices[1..], self.layer);
        let channels = field!(self.texture, Descriptor.channels, I32);
        std::array::from_fn(|channel| {
            let value = field!(self.texture, Descriptor.border[channel], I32);
            self.b.when(channels.greater(channel as i64), || {
                self.b.when(is_read, || self.read_channel(address, channel as i64, value));
            });
            value
        })
    }

    fn read_channel(&self, texel: Val<'b>, channel: i64, into: Val<'b>) {
        let (b, texture) = (self.b, self.texture);
        let bytes = field!(texture, Descriptor.channel_bytes, I32);
        let is = |kind: ChannelKind| field!(texture, Descriptor.kind, I32).equals(kind as i64);
        let load = |ty: Type| {
            b.emit(
                Op::Load(Access::weak(Space::Global)),
                &[texel + channel * i64::from(ty.bytes())],
                ty,
            )
        };
        let widen = |short: Val<'b>| {
            let integer =
                is(ChannelKind::Signed).select(short.resize(Type::I32, true), short.to(Type::I32));
            let divisor = field!(texture, Descriptor.divisor, F32);
            let fraction = (float(integer) / divisor).binary(Binary::FMax, -1.0);
            integer.unless(divisor.differs(0.0), fraction.bits())
        };
        b.when(bytes.equals(4), || set(into, load(Type::I32)));
        b.when(bytes.equals(2), || {
            let short = load(Type::I16);
            let half = short.convert(Convert::HalfToFloat, Type::F32);
            set(into, widen(short).unless(is(ChannelKind::Float), half.bits()));
        });
        b.when(bytes.equals(1), || {
            let (byte, curve) = (load(Type::I8), field!(texture, Descriptor.curve, I64));
            set(into, widen(byte));
            b.when(curve.differs(0) & b.truth(channel < 3), || {
                let table =
                    Op::Load(Access { order: Order::ReadOnly, ..Access::weak(Space::Global) });
                b.define(table, &[curve + (byte.to(Type::I64) << 2)], &[into]);
            });
        });
    }

    fn sample(&self, number: Val<'b>) -> Texel<'b> {
        let (b, level) = (self.b, self.texture.level(number));
        if self.coordinates[0].ty == Type::I32 {
            return self.texel(level, &self.axes(level, b.truth(false)), b.i32(0), b.truth(true));
        }
        let is_filtered = field!(self.texture, Descriptor.is_filtered, I32).differs(0);
        let axes = self.axes(level, is_filtered);
        blend(is_filtered.select(b.i32(1 << axes.len()), 1), |corner| {
            let weights = (0..).zip(&axes).map(|(bit, &Axis { weight, .. })| {
                weight.unless((corner & (1 << bit)).equals(0), -weight + 1.0)
            });
            let weight = weights.reduce(|all, it| all * it).unwrap_or(axes[0].weight);
            (self.texel(level, &axes, corner, weight.differs(0.0)), weight)
        })
    }

    fn sample_levels(&self, detail: Val<'b>) -> Texel<'b> {
        let texture = self.texture;
        let detail = (detail + field!(texture, Descriptor.level_bias, F32))
            .binary(Binary::FMax, field!(texture, Descriptor.level_range[0], F32))
            .binary(Binary::FMin, field!(texture, Descriptor.level_range[1], F32));
        let blends = field!(texture, Descriptor.blends_levels, I32);
        let first = detail.unless(blends.equals(0), detail + 0.5).unary(Unary::Floor);
        let weight = as_weight(detail - first);
        blend(blends + 1, |next| {
            let number =
                (whole(first) + next).min(false, field!(texture, Descriptor.levels, I32) - 1);
            (self.sample(number), weight.unless(next.equals(0), -weight + 1.0))
        })
    }

    /// The level at which the longer of two steps is one texel.
    fn detail_of(&self, steps: [Vals<'b>; 2]) -> Val<'b> {
        let level = self.texture.level(self.b.i32(0));
        let [x, y] = steps.map(|step| {
            step.into_iter().enumerate().fold(self.b.constant(Type::F32, 0), |sum, (axis, it)| {
                let texels =
                    it.unless(self.is_normalised, it * float(field!(level, Level.size[axis], I32)));
                texels.fma(texels, sum)
            })
        });
        log2(x.binary(Binary::FMax, y), true) * 0.5
    }
}

/// All memory is resident.
fn write<'t>(step: &Step<'t, '_>, values: &[Val<'t>]) -> Translated {
    let (destination, is_resident) = step.arg(0)?.pair();
    destination
        .exact_elements(values.len())?
        .iter()
        .zip(values)
        .try_for_each(|(to, &it)| to.write(it))?;
    is_resident.map_or(Ok(()), |it| it.write(step.b.truth(true)))
}

pub fn fetch<'t>(step: &Step<'t, '_>) -> Translated {
    let (geometry, [ty, coordinate]) = (Geometry::take(step)?, step.all_types()?);
    require(matches!(coordinate, T::F32 | T::S32))?;
    if vector_length(step) != if ty == T::F16X2 { 2 } else { 4 } {
        return invalid("a texel has four channels");
    }
    let texel = match step.one_of(&["base", "level", "grad"]) {
        Some("level") => {
            let detail = step.read(2, coordinate)?;
            let detail = if coordinate == T::S32 { float(detail) } else { detail };
            Lookup::take(step, geometry, coordinate, 3)?.sample_levels(detail)
        }
        Some("grad") => {
            require(!geometry.is_cube)?;
            let step_at = |index| {
                Geometry { is_layered: false, ..geometry }.read(Some(step.arg(index)?), T::F32)
            };
            let lookup = Lookup::take(step, geometry, coordinate, 4)?;
            lookup.sample_levels(lookup.detail_of([step_at(2)?.1, step_at(3)?.1]))
        }
        _ => Lookup::take(step, geometry, coordinate, 2)?.sample(step.b.i32(0)),
    };
    let halves = || texel.map(|it| narrow(it.cast(Type::F32), T::F16, Round::Nearest));
    match ty {
        T::F16 => write(step, &halves()),
        T::F16X2 => {
            write(step, &Vals::from_iter(halves().chunks(2).map(|it| Val::join(it, Type::I32))))
        }
        _ => write(step, &texel),
    }
}

/// `tld4`: one channel of the four texels that would be blended, anticlockwise from the lower left.
pub fn gather(step: &Step<'_, '_>) -> Translated {
    let (geometry, [_, coordinate]) = (Geometry::take(step)?, step.all_types()?);
    require(coordinate == T::F32 && vector_length(step) == 4)?;
    require(geometry.axes == 2 || geometry.is_cube)?;
    let channel = "rgba".find(step.mode(&["r", "g", "b", "a"])?).unwrap_or(0);
    let (b, lookup) = (step.b, Lookup::take(step, geometry, coordinate, 2)?);
    let level = lookup.texture.level(b.i32(0));
    let axes = lookup.axes(level, b.truth(true));
    write(
        step,
        &[2, 3, 1, 0]
            .map(|corner| lookup.texel(level, &axes, b.i32(corner), b.truth(true))[channel]),
    )
}
