//! `mma` and `wmma.mma`.

use offramp_ir::{Op, Product, Tiles, Type};

use super::fragment::{Element, Fragment, Role, from_lane, take_shape};
use crate::translate::builder::Vals;
use crate::translate::step::{Step, require};
use crate::translate::{Problem, Translated, invalid};

/// The shapes that each instruction has for operands of this type, up to `sm_89`.
pub fn shapes(instruction: &str, element: Element) -> &'static [[usize; 3]] {
    match (instruction, element) {
        ("wmma", Element::F16 | Element::Bf16 | Element::Integer(8, _)) => {
            &[[16, 16, 16], [8, 32, 16], [32, 8, 16]]
        }
        ("wmma", Element::Tf32) => &[[16, 16, 8]],
        ("wmma", Element::Integer(4, _)) => &[[8, 8, 32]],
        ("wmma", Element::Bit) => &[[8, 8, 128]],
        ("mma", Element::F16) => &[[8, 8, 4], [16, 8, 8], [16, 8, 16]],
        ("mma", Element::Bf16) => &[[16, 8, 8], [16, 8, 16]],
        ("mma", Element::Tf32) => &[[16, 8, 4], [16, 8, 8]],
        ("mma", Element::E4m3 | Element::E5m2) => &[[16, 8, 16], [16, 8, 32]],
        ("mma", Element::Integer(8, _)) => &[[8, 8, 16], [16, 8, 16], [16, 8, 32]],
        ("mma", Element::Integer(4, _)) => &[[8, 8, 32], [16, 8, 32], [16, 8, 64]],
        ("mma", Element::Bit) => &[[8, 8, 128], [16, 8, 128], [16, 8, 256]],
        (_, Element::F64) => &[[8, 8, 4]],
        _ => &[],
    }
}

/// The types of sums of products of this type.
fn accumulators(element: Element) -> &'static [Element] {
    match element {
        Element::F16 | Element::E4m3 | Element::E5m2 => &[Element::F16, Element::F32],
        Element::Bf16 | Element::Tf32 | Element::F32 => &[Element::F32],
        Element::F64 => &[Element::F64],
        Element::Bit | Element::Integer(..) => &[Element::S32],
    }
}

/// Takes the types of D, A, B and C.
fn take_elements(step: &Step<'_, '_>) -> Translated<[Element; 4]> {
    if let Ok([d, a, b, c]) = step.all_types() {
        return Ok([Element::of(d)?, Element::of(a)?, Element::of(b)?, Element::of(c)?]);
    }
    let [d, c] = step.all_types()?;
    let implied = (step.name == "wmma").then_some(Element::F16);
    let [a, b] = [(); 2].map(|()| Element::take(step).or(implied).ok_or(Problem::Unsupported));
    Ok([Element::of(d)?, a?, b?, Element::of(c)?])
}

fn take_product(step: &Step<'_, '_>, element: Element) -> Translated<Product> {
    Ok(match element {
        Element::Bit => match (step.mode(&["xor", "and"])?, step.mode(&["popc"])?) {
            ("xor", _) => Product::XorCount,
            _ => Product::AndCount,
        },
        Element::F64 => match step.one_of(&["rn", "rz", "rm", "rp"]) {
            Some("rz") => Product::Zero,
            Some("rm") => Product::Down,
            Some("rp") => Product::Up,
            _ => Product::Plain,
        },
        _ => Product::Plain,
    })
}

pub fn multiply<'t>(step: &Step<'t, '_>) -> Translated {
    step.flag("sync");
    step.flag("aligned");
    // The sparse form has operands of other sizes, and must not be taken for a mistake.
    require(step.one_of(&["sp", "sp::ordered_metadata"]).is_none())?;
    let (shape, [d, a, b, c]) = (take_shape(step)?, take_elements(step)?);
    let is_wmma = step.name == "wmma";
    let is_quad_pair = !is_wmma && a == Element::F16 && shape == [8, 8, 4];
    require([a, b].iter().all(|&it| shapes(step.name, it).contains(&shape)))?;
    require(a == b || !is_wmma && a.bits() == b.bits() && a.bits() <= 8)?;
    require([a, b].iter().all(|&it| [c, d].iter().all(|sum| accumulators(it).contains(sum))))?;
    require(c == d || is_wmma || is_quad_pair && d == Element::F32)?;
    let layouts = [step.mode(&["row", "col"])?, step.mode(&["row", "col"])?];
    if is_quad_pair {
        return multiply_in_quad_pairs(step, layouts, c, d);
    } else if layouts != ["row", "col"] && !(is_wmma && a.bits() >= 8) {
        return invalid("the layouts must be `.row.col`");
    }

    let operand = |index, role, element: Element| -> Translated<Vals<'t>> {
        let fragment = Fragment::new(step, role, element, shape);
        let registers = fragment.read(step.arg(index)?)?;
        let mut tiles = Vec::from_iter(
            fragment.tiles().into_iter().zip(registers.chunks(fragment.registers_per_tile())),
        );
        if role != Role::Accumulator {
            tiles.sort_by_key(|&(place, _)| place);
        }
        Ok(tiles.iter().flat_map(|(_, words)| *words).flat_map(|&it| element.unpack(it)).collect())
    };
    let [left, right] = [operand(1, Role::A, a)?, operand(2, Role::B, b)?];
    let before = operand(3, Role::Accumulator, c)?;
    // The products alone cannot overflow.
    let saturates = d == Element::S32 && a != Element::Bit && step.flag("satfinite");
    let first = before.iter().map(|&sum| if saturates { sum.with(0) } else { sum });
    let [rows, columns] = [shape[0] / 8, shape[1] / 8];
    let tiles =
        Tiles { rows: rows as u8, columns: columns as u8, depth: (left.len() / rows) as u8 };
    let mut sums = step.b.emit_many(
        Op::MatrixMultiply(take_product(step, a)?, tiles),
        &Vec::from_iter(left.into_iter().chain(right).chain(first)),
        before.iter().map(|sum| sum.ty),
    );
    for (sum, old) in sums.iter_mut().zip(before).filter(|_| saturates) {
        *sum = (sum.resize(Type::I64, true) + old.resize(Type::I64, true))
            .saturate(32, true)
            .to(Type::I32);
    }
    Fragment::new(step, Role::Accumulator, d, shape).write(step.arg(0)?, &d.pack(&sums))
}

/// Volta's `m8n8k4` is four multiplies. Each has four lanes of the warp's lower half and four of its upper.
/// In the layouts `.row.col` with halves for sums, a lane has a row of A and C, and a column of B.
fn multiply_in_quad_pairs<'t>(
    step: &Step<'t, '_>,
    layouts: [&str; 2],
    c: Element,
    d: Element,
) -> Translated {
    let lane = step.b.lane();
    let read = |index, element: Element, count| -> Translated<Vals<'t>> {
        let registers = step.arg(index)?.exact_elements(count / element.per_register())?;
        let words = registers.iter().map(|it| it.read(element.register()));
        Ok(words
            .collect::<Translated<Vals<'t>>>()?
            .into_iter()
            .flat_map(|it| element.unpack(it))
            .collect())
    };
    // Exchanges one bit of the lane's number with that of the element's.
    let exchange = |values: &mut Vals<'t>, bit: usize| {
        let is_upper = (lane & bit as i64).differs(0);
        for low in (0..values.len()).filter(|index| index & bit == 0) {
            let pair = [values[low], values[low | bit]];
            let other = from_lane(is_upper.select(pair[0], pair[1]), lane ^ bit as i64);
            values[low] = is_upper.select(other, pair[0]);
            values[low | bit] = is_upper.select(pair[1], other);
        }
    };
    let (mut left, mut right) = (read(1, Element::F16, 4)?, read(2, Element::F16, 4)?);
    for (values, is_transposed) in
        [(&mut left, layouts[0] == "col"), (&mut right, layouts[1] == "row")]
    {
        [1, 2].into_iter().filter(|_| is_transposed).for_each(|bit| exchange(values, bit));
    }
    let mut sums = read(3, c, 8)?;
    if c == Element::F32 {
        exchange(&mut sums, 2);
    }
    for (column, sum) in (0..).zip(&mut sums) {
        let holder = (lane & 12) + (column % 4 + column / 4 * 16);
        *sum = left.iter().zip(&right).fold(*sum, |sum, (x, &y)| x.fma(from_lane(y, holder), sum));
    }
    if d == Element::F32 {
        exchange(&mut sums, 2);
    }
    let words = d.pack(&sums);
    let registers = step.arg(0)?.exact_elements(words.len())?;
    registers.iter().zip(words).try_for_each(|(register, word)| register.write(word))
}
