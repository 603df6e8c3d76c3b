//! Declarations of variables and parameters, and their initial values.

use std::ops::Range;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{
    Class, Constant, DataType, Declaration, InitialAddress, Linkage, Referent, StateSpace,
};
use crate::error::quote;
use crate::limits;

impl StateSpace {
    fn named(directive: &str) -> Option<Self> {
        Some(match directive {
            ".reg" => Self::Reg,
            ".param" => Self::Param,
            ".local" => Self::Local,
            ".shared" => Self::Shared,
            ".const" => Self::Const,
            ".global" | ".tex" => Self::Global,
            _ => return None,
        })
    }
}

/// One dimension of an array, or the elements of a vector.
#[derive(Clone, Copy)]
struct Dimension {
    /// `None` if it is left open.
    length: Option<u64>,
    /// The size of each of its elements.
    stride: u64,
}

impl<'a> Parser<'a> {
    pub(super) fn linkage(&mut self) -> Linkage {
        let linkage = match self.token.text {
            ".extern" => Linkage::Extern,
            ".weak" => Linkage::Weak,
            ".common" => Linkage::Common,
            ".visible" => Linkage::Visible,
            _ => return Linkage::File,
        };
        self.advance();
        linkage
    }

    pub(super) fn at_state_space(&self) -> bool {
        StateSpace::named(self.token.text).is_some()
    }

    /// A statement that declares one or more names.
    pub(super) fn declarations(&mut self, linkage: Linkage) -> Parsed<Vec<Declaration<'a>>> {
        let common = self.qualifiers(linkage)?;
        if self.at(b';') {
            return self.expected("a name");
        }
        self.list(b';', |parser| parser.declarator(common.clone()))
    }

    /// A list of parameters in parentheses, if there is one.
    pub(super) fn parameters(&mut self) -> Parsed<Vec<Declaration<'a>>> {
        if !self.eat(b'(') {
            return Ok(Vec::new());
        }
        self.list(b')', |parser| {
            if !matches!(parser.token.text, ".param" | ".reg") {
                return parser.expected("`.param` or `.reg`");
            }
            let common = parser.qualifiers(Linkage::File)?;
            let parameter = parser.declarator(common)?;
            if parameter.count.is_some() {
                return parser.fail("a parameter has only one name");
            }
            Ok(parameter)
        })
    }

    /// Everything before the first name.
    fn qualifiers(&mut self, linkage: Linkage) -> Parsed<Declaration<'a>> {
        let Some(space) = StateSpace::named(self.token.text) else {
            return self.expected("a state space");
        };
        self.advance();
        let (mut ty, mut width, mut align, mut managed, mut pointer) = (None, 1, 1, false, false);
        while self.token.kind == Kind::Directive {
            let qualifier = self.token.text;
            match qualifier {
                ".align" => {
                    self.advance();
                    // After `.ptr`, qualifiers describe what is pointed at.
                    let wanted = self.alignment()?;
                    align = if pointer { align } else { wanted };
                    continue;
                }
                ".attribute" => {
                    managed |= self.attributes()?;
                    continue;
                }
                ".ptr" => pointer = true,
                _ if pointer && self.at_state_space() => {}
                ".v2" => width = 2,
                ".v4" => width = 4,
                ".v8" => width = 8,
                _ => match DataType::named(&qualifier[1..]) {
                    Some(named) if ty.is_none() => ty = Some(named),
                    _ => return self.expected(if ty.is_none() { "a type" } else { "a name" }),
                },
            }
            self.advance();
        }
        let Some(ty) = ty else { return self.expected("a type") };
        if ty == DataType::PRED && (space != StateSpace::Reg || width > 1) {
            return self.fail("only a scalar register can be a predicate");
        }
        let size = ty.bytes() * width;
        Ok(Declaration {
            name: "",
            line: 0,
            linkage,
            space,
            ty,
            width,
            is_array: false,
            size: size.into(),
            align: align.max(size),
            managed,
            pointer,
            count: None,
            bytes: Vec::new(),
            addresses: Vec::new(),
        })
    }

    fn alignment(&mut self) -> Parsed<u32> {
        let align = self.count()?;
        if !align.is_power_of_two() || u64::from(align) > limits::ALIGNMENT {
            return self
                .fail(format!("an alignment is a power of two up to {}", limits::ALIGNMENT));
        }
        Ok(align)
    }

    /// An `.attribute` directive. Returns whether it says `.managed`.
    pub(super) fn attributes(&mut self) -> Parsed<bool> {
        self.advance();
        self.expect(b'(')?;
        let attributes = self.list(b')', |parser| {
            let attribute = parser.expect_kind(Kind::Directive, "an attribute")?;
            if parser.eat(b'(') {
                parser.list(b')', Self::integer)?;
            }
            Ok(attribute)
        })?;
        Ok(attributes.contains(&".managed"))
    }

    fn declarator(&mut self, mut variable: Declaration<'a>) -> Parsed<Declaration<'a>> {
        variable.line = self.line();
        variable.name = self.name()?;
        if variable.space == StateSpace::Reg {
            if self.eat(b'<') {
                variable.count = Some(self.count()?);
                self.expect(b'>')?;
            }
            return Ok(variable);
        }
        let dimensions = self.dimensions(&mut variable)?;
        if self.eat(b'=') {
            let may_be_set = matches!(variable.space, StateSpace::Global | StateSpace::Const);
            if !may_be_set || variable.linkage == Linkage::Extern {
                return self.fail(format!("{} cannot have an initial value", quote(variable.name)));
            } else if variable.ty.class == Class::Opaque {
                self.skip_past(b'}')?;
            } else {
                let end = self.initial_value(&mut variable, &dimensions, 0)?;
                variable.size = variable.size.max(end);
            }
        }
        Ok(variable)
    }

    /// Reads the brackets after a name, and sets the variable's size.
    fn dimensions(&mut self, variable: &mut Declaration<'a>) -> Parsed<Vec<Dimension>> {
        let mut lengths = Vec::new();
        while self.eat(b'[') {
            if lengths.len() == limits::NESTING {
                return self.fail(format!("more than {} dimensions", limits::NESTING));
            }
            let is_open = lengths.is_empty() && self.at(b']');
            lengths.push(if is_open { None } else { Some(self.integer()?) });
            self.expect(b']')?;
        }
        variable.is_array = !lengths.is_empty();
        if variable.width > 1 {
            lengths.push(Some(variable.width.into()));
        }
        variable.size = variable.ty.bytes().into();
        let mut dimensions = Vec::new();
        for length in lengths.into_iter().rev() {
            dimensions.push(Dimension { length, stride: variable.size });
            variable.size = self.limited(variable.size.saturating_mul(length.unwrap_or(0)))?;
        }
        dimensions.reverse();
        Ok(dimensions)
    }

    fn limited(&self, size: u64) -> Parsed<u64> {
        if size > limits::VARIABLE_BYTES {
            return self.fail(format!("a variable has more than {} bytes", limits::VARIABLE_BYTES));
        }
        Ok(size)
    }

    /// Reads the value of the part of a variable that starts at `start`, and returns its end.
    fn initial_value(
        &mut self,
        variable: &mut Declaration<'a>,
        dimensions: &[Dimension],
        start: u64,
    ) -> Parsed<u64> {
        let Some((dimension, inner)) = dimensions.split_first() else {
            self.initial_element(variable, start)?;
            return Ok(start + u64::from(variable.ty.bytes()));
        };
        self.expect(b'{')?;
        let (mut offset, mut count) = (start, 0);
        self.list(b'}', |parser| {
            if Some(count) == dimension.length {
                return parser
                    .fail(format!("too many initial values for {}", quote(variable.name)));
            }
            parser.nested(|parser| parser.initial_value(variable, inner, offset))?;
            (offset, count) = (parser.limited(offset + dimension.stride)?, count + 1);
            Ok(())
        })?;
        Ok(offset)
    }

    fn initial_element(&mut self, variable: &mut Declaration<'a>, offset: u64) -> Parsed<()> {
        let size = variable.ty.bytes() as usize;
        if self.at_name() {
            if !matches!(size, 4 | 8) {
                return self.fail(format!("an address does not fit in {}", quote(variable.name)));
            }
            return self.initial_address(variable, offset, 0..size as u8);
        }
        let first = self.primary()?;
        let constant = if self.eat(b'(') {
            let is_mask = |byte: &u8| first.integer() == Some(0xff << (8 * byte));
            let Some(byte) = (0..8).find(is_mask) else {
                return self.fail("a mask selects one whole byte");
            };
            if self.at_name() {
                self.initial_address(variable, offset, byte..byte + 1)?;
                return self.expect(b')');
            }
            let whole = self.integer()?;
            self.expect(b')')?;
            Constant::Unsigned(whole >> (8 * byte) & 0xff)
        } else {
            self.constant_after(first)?
        };
        let Some(bits) = constant.bits(variable.ty) else {
            return self.fail(format!("{} cannot hold this constant", quote(variable.name)));
        };
        if bits != 0 {
            self.grow(variable, offset, size)?
                .copy_from_slice(&u128::from(bits).to_le_bytes()[..size]);
        }
        Ok(())
    }

    /// Adds `size` bytes at `offset` to a variable's initial value, after zeros for any gap.
    fn grow<'v>(
        &mut self,
        variable: &'v mut Declaration<'a>,
        offset: u64,
        size: usize,
    ) -> Parsed<&'v mut [u8]> {
        self.initial_bytes += offset + size as u64 - variable.bytes.len() as u64;
        if self.initial_bytes > limits::INITIAL_BYTES {
            let limit = limits::INITIAL_BYTES;
            return self.fail(format!("initial values take more than {limit} bytes"));
        }
        variable.bytes.resize(offset as usize + size, 0);
        Ok(&mut variable.bytes[offset as usize..])
    }

    fn initial_address(
        &mut self,
        variable: &mut Declaration<'a>,
        offset: u64,
        bytes: Range<u8>,
    ) -> Parsed<()> {
        let line = self.line();
        let (mut name, mut addend) = (self.name()?, 0);
        // Global and constant addresses are generic already.
        if name == "generic" && self.eat(b'(') {
            (name, addend) = (self.name()?, self.addend()?);
            self.expect(b')')?;
        }
        let addend = addend.wrapping_add(self.addend()?);
        let own_static = match self.scope.find(name) {
            Some(Referent::Static(index)) => Some(index),
            Some(_) => return self.fail(format!("{} has no fixed address", quote(name))),
            None => None,
        };
        self.grow(variable, offset, bytes.len())?;
        variable.addresses.push(InitialAddress { line, offset, name, own_static, addend, bytes });
        Ok(())
    }
}
