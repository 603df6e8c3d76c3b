//! Literals and constant expressions.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Class, DataType};
use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Signed(i64),
    Unsigned(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    Double(f64),
}

use Constant::{Double, Signed, Single, Unsigned};

impl Constant {
    pub fn integer(self) -> Option<u64> {
        match self {
            Signed(value) => Some(value as u64),
            Unsigned(value) => Some(value),
            Single(_) | Double(_) => None,
        }
    }

    fn float(self) -> f64 {
        match self {
            Signed(value) => value as f64,
            Unsigned(value) => value as f64,
            Single(bits) => f32::from_bits(bits).into(),
            Double(value) => value,
        }
    }

    /// Its bits as a value of `ty`, if it can be one. An integer is not cut to size.
    pub fn bits(self, ty: DataType) -> Option<u64> {
        let is_numeric = matches!(ty, DataType::F32 | DataType::F64);
        match (self.integer(), self, ty) {
            (Some(value), ..) if ty.class == Class::Pred => Some((value != 0).into()),
            (Some(value), ..) if !is_numeric => Some(value),
            (_, Single(bits), DataType::F32 | DataType::B32) => Some(bits.into()),
            (.., DataType::F32 | DataType::B32) => Some((self.float() as f32).to_bits().into()),
            (.., DataType::F64 | DataType::B64) => Some(self.float().to_bits()),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
                return u32::from_str_radix(&text[2..], 16).ok().map(Single);
            }
            [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
                return u64::from_str_radix(&text[2..], 16).ok().map(f64::from_bits).map(Double);
            }
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
                return text.parse().ok().map(Double);
            }
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let marked = digits.strip_suffix('U');
        let value = u64::from_str_radix(marked.unwrap_or(digits), radix).ok()?;
        Some(Self::int(value, marked.is_some() || value > i64::MAX as u64))
    }

    fn int(bits: u64, unsigned: bool) -> Self {
        if unsigned { Unsigned(bits) } else { Signed(bits as i64) }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Unsigned(_))
    }

    pub(super) fn unary(self, operator: u8) -> Option<Self> {
        Some(match (operator, self) {
            (b'-', Single(bits)) => Single(bits ^ 1 << 31),
            (b'-', Double(value)) => Double(-value),
            (b'-', _) => Self::int(self.integer()?.wrapping_neg(), self.is_unsigned()),
            (b'!', _) => Signed((self.integer()? == 0).into()),
            (b'~', _) => Unsigned(!self.integer()?),
            _ => self,
        })
    }

    fn binary(self, operator: &str, other: Self) -> Option<Self> {
        let integers = self.integer().zip(other.integer());
        let unsigned = self.is_unsigned() || other.is_unsigned();
        let order = match integers {
            Some((a, b)) if unsigned => Some(a.cmp(&b)),
            Some((a, b)) => Some((a as i64).cmp(&(b as i64))),
            None => self.float().partial_cmp(&other.float()),
        };
        let truth = |holds: bool| Signed(holds.into());
        Some(match (operator, integers) {
            ("<", _) => truth(order.is_some_and(|order| order.is_lt())),
            ("<=", _) => truth(order.is_some_and(|order| order.is_le())),
            (">", _) => truth(order.is_some_and(|order| order.is_gt())),
            (">=", _) => truth(order.is_some_and(|order| order.is_ge())),
            ("==", _) => truth(order.is_some_and(|order| order.is_eq())),
            ("!=", _) => truth(order.is_none_or(|order| order.is_ne())),
            ("+", None) => Double(self.float() + other.float()),
            ("-", None) => Double(self.float() - other.float()),
            ("*", None) => Double(self.float() * other.float()),
            ("/", None) => Double(self.float() / other.float()),
            ("+", Some((a, b))) => Self::int(a.wrapping_add(b), unsigned),
            ("-", Some((a, b))) => Self::int(a.wrapping_sub(b), unsigned),
            ("*", Some((a, b))) => Self::int(a.wrapping_mul(b), unsigned),
            ("/" | "%", Some((_, 0))) => return None,
            ("/", Some((a, b))) if unsigned => Unsigned(a / b),
            ("/", Some((a, b))) => Signed((a as i64).wrapping_div(b as i64)),
            ("%", Some((a, b))) => Signed((a % b) as i64),
            ("<<", Some((a, b))) => {
                Self::int(a.unbounded_shl(b.min(64) as u32), self.is_unsigned())
            }
            (">>", Some((a, b))) if self.is_unsigned() => {
                Unsigned(a.unbounded_shr(b.min(64) as u32))
            }
            (">>", Some((a, b))) => Signed(a as i64 >> b.min(63)),
            ("&", Some((a, b))) => Self::int(a & b, unsigned),
            ("^", Some((a, b))) => Self::int(a ^ b, unsigned),
            ("|", Some((a, b))) => Self::int(a | b, unsigned),
            ("&&", Some((a, b))) => truth(a != 0 && b != 0),
            ("||", Some((a, b))) => truth(a != 0 || b != 0),
            _ => return None,
        })
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 0,
        "&&" => 1,
        "|" => 2,
        "^" => 3,
        "&" => 4,
        "==" | "!=" => 5,
        "<" | "<=" | ">" | ">=" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Whether the next token is a name, and not the one that stands for a constant.
    pub(super) fn at_name(&self) -> bool {
        self.token.kind == Kind::Word && self.token.text != "WARP_SZ"
    }

    pub(super) fn constant(&mut self) -> Parsed<Constant> {
        let first = self.primary()?;
        self.constant_after(first)
    }

    /// The rest of an expression that starts with `first`.
    pub(super) fn constant_after(&mut self, first: Constant) -> Parsed<Constant> {
        if self.at(b',') || self.at(b';') {
            return Ok(first);
        }
        let value = self.operators(first, 0)?;
        if !self.eat(b'?') {
            return Ok(value);
        }
        let yes = self.nested(Self::constant)?;
        self.expect(b':')?;
        let no = self.nested(Self::constant)?;
        let chosen = if self.defined(value.integer())? != 0 { yes } else { no };
        let unsigned = yes.is_unsigned() || no.is_unsigned();
        Ok(chosen.integer().map_or(chosen, |bits| Constant::int(bits, unsigned)))
    }

    pub(super) fn integer(&mut self) -> Parsed<u64> {
        let line = self.line();
        self.constant()?.integer().ok_or_else(|| Fault::new(line, "expected an integer"))
    }

    /// One integer literal, where an operator after it would mean something else.
    pub(super) fn count(&mut self) -> Parsed<u32> {
        let literal = (self.token.kind == Kind::Number).then(|| Constant::parse(self.token.text));
        match literal.flatten().and_then(Constant::integer).map(u32::try_from) {
            Some(Ok(count)) => {
                self.advance();
                Ok(count)
            }
            _ => self.expected("an integer below 2^32"),
        }
    }

    /// A signed expression after a name, or zero.
    pub(super) fn addend(&mut self) -> Parsed<i64> {
        Ok(if self.at(b'+') || self.at(b'-') { self.integer()? as i64 } else { 0 })
    }

    /// This recurses once for each level of precedence at most.
    fn operators(&mut self, mut left: Constant, lowest: u8) -> Parsed<Constant> {
        while let Some(level) = precedence(self.token.text).filter(|&level| level >= lowest) {
            let operator = self.advance().text;
            let right = self.primary()?;
            let right = self.operators(right, level + 1)?;
            left = self.defined(left.binary(operator, right))?;
        }
        Ok(left)
    }

    pub(super) fn primary(&mut self) -> Parsed<Constant> {
        let constant = match self.token.kind {
            Kind::Number => Constant::parse(self.token.text),
            Kind::Word if !self.at_name() => Some(Signed(32)),
            Kind::Mark(operator @ (b'+' | b'-' | b'!' | b'~')) => {
                self.advance();
                let operand = self.nested(Self::primary)?;
                return self.defined(operand.unary(operator));
            }
            Kind::Mark(b'(') => {
                self.advance();
                return self.nested(Self::parenthesised);
            }
            _ => None,
        };
        let Some(constant) = constant else { return self.expected("a constant") };
        self.advance();
        Ok(constant)
    }

    fn parenthesised(&mut self) -> Parsed<Constant> {
        let unsigned = self.eat_text(".u64");
        if unsigned || self.eat_text(".s64") {
            self.expect(b')')?;
            let operand = self.primary()?;
            return Ok(Constant::int(self.defined(operand.integer())?, unsigned));
        }
        let value = self.constant()?;
        self.expect(b')')?;
        Ok(value)
    }

    pub(super) fn defined<T>(&self, value: Option<T>) -> Parsed<T> {
        value.map_or_else(|| self.fail("this constant expression has no value"), Ok)
    }
}
