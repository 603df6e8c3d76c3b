//! How the cases are written down.

use std::sync::LazyLock;

use crate::kind::Kind;
use crate::reference::{F32, Format};
use crate::{conversions, floats, integers, together, video};

pub const WARP: usize = 32;

/// The operands of one lane: integers by their value, and floats by their bits.
pub type Row = [i128; 4];

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let mut table = Table(Vec::new());
    for add in [integers::add, floats::add, conversions::add, video::add, together::add] {
        add(&mut table);
    }
    table.0
});

/// Given a warp's rows, a lane and its result, says what the result should have been if it is wrong.
type Judge = dyn Fn(&[Row], usize, u64) -> Option<String> + Send + Sync;

pub struct Case {
    /// PTX that computes the register `o` from `a`, `b`, `c` and `d`.
    pub code: String,
    pub output: Kind,
    pub inputs: Vec<Kind>,
    /// Whether each lane needs a result, or memory, of its own.
    pub needs_lanes: bool,
    pub judge: Box<Judge>,
}

pub struct Table(Vec<Case>);

/// In each method `code` is whole statements, or an opcode that takes the operands in order, and
/// `types` names the type of the result and then those of the operands.
impl Table {
    fn push(&mut self, code: &str, types: &str, needs_lanes: bool, judge: Box<Judge>) {
        let mut inputs: Vec<_> = types.split(' ').map(Kind::named).collect();
        let output = inputs.remove(0);
        let code = match code.contains(';') {
            true => code.to_owned(),
            false => format!("{code} o, {};", ["a", "b", "c", "d"][..inputs.len()].join(", ")),
        };
        self.0.push(Case { code, output, inputs, needs_lanes, judge });
    }

    /// A result is cut to size.
    pub fn integers<R: Into<i128>>(
        &mut self,
        code: &str,
        types: &str,
        expected: impl Fn(Row) -> R + Send + Sync + 'static,
    ) {
        self.lanes(code, types, move |rows, lane| expected(rows[lane]));
        self.0.last_mut().unwrap().needs_lanes = false;
    }

    pub fn lanes<R: Into<i128>>(
        &mut self,
        code: &str,
        types: &str,
        expected: impl Fn(&[Row], usize) -> R + Send + Sync + 'static,
    ) {
        let output = first_kind(types);
        let judge = move |rows: &[Row], lane, actual| {
            let expected = output.truncate(expected(rows, lane).into());
            // Halves have one NaN. Wider floats may have any.
            let is_nan = |bits| match output.format {
                Some(format) if format.bits() >= F32.bits() => format.decode(bits).is_nan(),
                _ => false,
            };
            (actual != expected && !(is_nan(actual) && is_nan(expected)))
                .then(|| format!("{expected:#x}"))
        };
        self.push(code, types, true, Box::new(judge));
    }

    /// All the types are floats, and packed ones are computed an element at a time.
    pub fn floats(
        &mut self,
        code: &str,
        types: &str,
        expected: impl Fn([f64; 4]) -> f64 + Send + Sync + 'static,
    ) {
        self.within(code, types, expected, |_, _, _| 0.0);
    }

    /// `bound` gives the error allowed, from the format, the first operand and the true result.
    pub fn within(
        &mut self,
        code: &str,
        types: &str,
        expected: impl Fn([f64; 4]) -> f64 + Send + Sync + 'static,
        bound: fn(Format, f64, f64) -> f64,
    ) {
        let kinds: Vec<_> = types.split(' ').map(Kind::named).collect();
        let judge = move |rows: &[Row], lane: usize, actual| {
            let format = kinds[0].format.unwrap();
            kinds[0].floats(actual).into_iter().enumerate().find_map(|(element, actual)| {
                let operands = std::array::from_fn(|index| match kinds.get(index + 1) {
                    Some(kind) => kind.floats(rows[lane][index] as u64)[element],
                    None => 0.0,
                });
                let expected = expected(operands);
                let bound = bound(format, operands[0], expected);
                let is_right = actual.to_bits() == format.round("rn", expected).to_bits()
                    || (actual.is_nan() && expected.is_nan())
                    || (expected.is_finite()
                        && expected != 0.0
                        && (actual - expected).abs() <= bound);
                (!is_right).then(|| format!("{expected:e} (not {actual:e}) from {operands:?}"))
            })
        };
        self.push(code, types, false, Box::new(judge));
    }
}

fn first_kind(types: &str) -> Kind {
    Kind::named(types.split(' ').next().unwrap())
}

/// The types of an instruction whose result and `count` operands are all of one type.
pub fn all(ty: &str, count: usize) -> String {
    vec![ty; count + 1].join(" ")
}

/// Whether an opcode has a modifier.
pub fn has(opcode: &str, modifier: &str) -> bool {
    opcode.split('.').any(|word| word == modifier)
}

/// The last modifier of an opcode, which is its type.
pub fn type_of(opcode: &str) -> &str {
    opcode.rsplit('.').next().unwrap()
}
