//! Loads, stores and moves of a matrix's fragments.

use offramp_ir::{Access, Op, Space, Type};

use super::fragment::{Element, Fragment, Role, from_lane, line_and_share, take_shape, transposed};
use super::memory::{address, space};
use super::mma::{multiply, shapes};
use crate::syntax::DataType as T;
use crate::translate::builder::{Builder, Val, Vals};
use crate::translate::step::{Step, ir_type, require};
use crate::translate::{Problem, Translated};

/// What the start of each row or column must be a multiple of, unless they are shorter.
const ALIGNMENT: usize = 16;

/// A lane reads what other lanes wrote, and the reverse.
fn synchronise(b: &Builder) {
    b.sync_lanes(b.i32(-1));
}

fn take_tile(step: &Step<'_, '_>) -> Translated {
    step.mode(&["sync"])?;
    step.flag("aligned");
    step.mode(&["m8n8"])?;
    step.ty(&[T::B16]).map(drop)
}

pub fn move_matrix(step: &Step<'_, '_>) -> Translated {
    take_tile(step)?;
    step.mode(&["trans"])?;
    step.write(transposed(step.read(1, T::B32)?))
}

/// `ldmatrix`. Each eight lanes give the addresses of one tile's lines.
pub fn load_matrix(step: &Step<'_, '_>) -> Translated {
    take_tile(step)?;
    let (b, is_transposed) = (step.b, step.flag("trans"));
    let count =
        step.take(|name| name.strip_prefix('x')?.parse().ok()).ok_or(Problem::Unsupported)?;
    let given = match address(step, 1, space(step))? {
        (Space::Shared, address) => address,
        (Space::Generic, address) => b.emit(Op::FromGeneric(Space::Shared), &[address], Type::I64),
        _ => return Err(Problem::Unsupported),
    };
    let [line, share] = line_and_share(b);
    let is_used = line.below(2 * count as i64);
    b.effect(Op::AssertAligned(ALIGNMENT as u32), &[is_used.select(given.to(Type::I32), 0)]);
    for (tile, register) in (0..).zip(step.arg(0)?.exact_elements(count)?) {
        let start = from_lane(given.to(Type::I32), line + 8 * tile).to(Type::I64);
        let load = Op::Load(Access::weak(Space::Shared));
        let word = b.emit(load, &[start + (share << 2).to(Type::I64)], Type::I32);
        register.write(if is_transposed { transposed(word) } else { word })?;
    }
    synchronise(b);
    Ok(())
}

/// A fragment's place in memory.
struct Stored<'t> {
    fragment: Fragment,
    access: Access,
    start: Val<'t>,
    /// The bytes from one row or column to the next.
    stride: Val<'t>,
    /// Whether the elements of a line are neighbours.
    by_lines: bool,
}

pub fn wmma(step: &Step<'_, '_>) -> Translated {
    let is_load = match step.mode(&["load", "store", "mma"])? {
        "mma" => return multiply(step),
        mode => mode == "load",
    };
    let stored = Stored::take(step, is_load)?;
    let (fragment, tiles) = (stored.fragment, stored.fragment.tiles());
    synchronise(step.b);
    if is_load {
        let values = Vals::from_iter(tiles.into_iter().flat_map(|tile| stored.load(tile)));
        fragment.write(step.arg(0)?, &values)?;
    } else {
        let values = fragment.read(step.arg(1)?)?;
        let shares = values.chunks(fragment.registers_per_tile());
        tiles.into_iter().zip(shares).for_each(|(tile, values)| stored.store(tile, values));
    }
    synchronise(step.b);
    Ok(())
}

impl<'t> Stored<'t> {
    fn take(step: &Step<'t, '_>, is_load: bool) -> Translated<Self> {
        step.flag("sync");
        step.flag("aligned");
        let role = match step.mode(if is_load { &["a", "b", "c"] } else { &["d"] })? {
            "a" => Role::A,
            "b" => Role::B,
            _ => Role::Accumulator,
        };
        let element =
            Element::take(step).map_or_else(|| Element::of(step.all_types::<1>()?[0]), Ok)?;
        let factors: &[Element] = match (role, element) {
            (Role::A | Role::B, _) | (_, Element::F16 | Element::F64) => &[element],
            (_, Element::F32) => &[Element::F16, Element::Tf32],
            (_, Element::S32) => {
                &[Element::Integer(8, true), Element::Integer(4, true), Element::Bit]
            }
            _ => &[],
        };
        let shape = take_shape(step)?;
        require(factors.iter().any(|&it| shapes("wmma", it).contains(&shape)))?;
        let fragment = Fragment::new(step, role, element, shape);
        let by_lines = (step.mode(&["row", "col"])? == "col") == (role == Role::B);
        let (space, start) = address(step, usize::from(is_load), space(step))?;
        require(matches!(space, Space::Generic | Space::Global | Space::Shared))?;
        require(by_lines || element.bits() >= 8)?;

        let least = if by_lines { fragment.length } else { fragment.lines };
        let stride =
            if step.operand_count() > 2 { step.read(2, T::U32)? } else { step.b.i32(least as i64) };
        let stride = match element.bits() as i64 {
            bits @ ..8 => stride.to(Type::I64) / (8 / bits),
            bits => stride.to(Type::I64) * (bits / 8),
        };
        let aligned = Op::AssertAligned(ALIGNMENT.min(least * element.bits() / 8) as u32);
        [start, stride].into_iter().for_each(|it| step.b.effect(aligned, &[it]));
        Ok(Self { fragment, access: Access::weak(space), start, stride, by_lines })
    }

    /// Whether a tile is moved as it lies, and transposed in the registers.
    fn is_transposed(&self) -> bool {
        !self.by_lines && self.fragment.element.bits() == 16
    }

    /// The addresses of a lane's share of a tile: one for all of it, or one for each element.
    fn addresses(&self, (first_line, first): (usize, usize)) -> Vals<'t> {
        let [line, share] = line_and_share(self.start.builder).map(|it| it.to(Type::I64));
        let (run, bits) = (self.fragment.run() as i64, self.fragment.element.bits() as i64);
        let (first_line, first) = (first_line as i64, first as i64);
        let whole = |first_line: i64, first: i64| {
            self.start
                + (line + first_line) * self.stride
                + (share * (run * bits / 8) + first * bits / 8)
        };
        let one = |index: i64| {
            self.start
                + (share * run + (first + index)) * self.stride
                + (line + first_line) * (bits / 8)
        };
        match (self.by_lines, self.is_transposed()) {
            (true, _) => [whole(first_line, first)][..].into(),
            (_, true) => [whole(first, first_line)][..].into(),
            _ => (0..run).map(one).collect(),
        }
    }

    fn load(&self, tile: (usize, usize)) -> Vals<'t> {
        let (b, load, addresses) =
            (self.start.builder, Op::Load(self.access), self.addresses(tile));
        let count = self.fragment.registers_per_tile();
        let ty = ir_type(self.fragment.element.register()).unwrap_or(Type::I32);
        let each = |ty| Vals::from_iter(addresses.iter().map(|&it| b.emit(load, &[it], ty)));
        match addresses.len() {
            _ if self.is_transposed() => [transposed(each(ty)[0])][..].into(),
            1 => b.emit_many(load, &addresses, std::iter::repeat_n(ty, count)),
            2 => each(ty),
            _ => [Val::join(&each(Type::I8), ty)][..].into(),
        }
    }

    fn store(&self, tile: (usize, usize), values: &[Val<'t>]) {
        let (b, addresses) = (self.start.builder, self.addresses(tile));
        if self.is_transposed() {
            return b.store(self.access, addresses[0], &[transposed(values[0])]);
        }
        for (&address, values) in
            addresses.iter().zip(values.chunks(values.len() / addresses.len()))
        {
            b.store(self.access, address, values);
        }
    }
}
