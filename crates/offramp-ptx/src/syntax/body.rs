//! The statements of a function.

use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::{
    Body, Declaration, FreeName, Instruction, Label, Operand, Prototype, Referent, StateSpace,
    Symbol, Visitor,
};
use crate::error::{Fault, quote};
use crate::limits;

/// What each entry of a list of targets adds to a branch or a call through it.
const OPERATIONS_PER_TARGET: usize = 4;

impl<'a> Parser<'a> {
    pub(super) fn body(
        &mut self,
        prototype: &Prototype<'a>,
        visit: Visitor<'_, 'a>,
    ) -> Parsed<Body<'a>> {
        let mut body = Body::default();
        self.scope.open();
        for formal in prototype.returns.iter().chain(&prototype.params) {
            self.declare(&mut body, formal.clone())?;
        }
        self.block(&mut body, visit)?;
        self.scope.close(&mut body.free_names);
        Ok(body)
    }

    fn block(&mut self, body: &mut Body<'a>, visit: Visitor<'_, 'a>) -> Parsed<()> {
        self.expect(b'{')?;
        self.scope.open();
        while !self.eat(b'}') {
            self.statement(body, visit)?;
        }
        self.scope.close(&mut body.free_names);
        Ok(())
    }

    /// Refuses a function that is too large as soon as that is evident.
    fn count_operations(&self, body: &mut Body<'a>, count: usize) -> Parsed<()> {
        body.least_operations += count;
        if body.least_operations > limits::OPERATIONS {
            return self
                .fail(format!("a function needs more than {} operations", limits::OPERATIONS));
        }
        Ok(())
    }

    fn statement(&mut self, body: &mut Body<'a>, visit: Visitor<'_, 'a>) -> Parsed<()> {
        match self.token.kind {
            Kind::Word => {
                let word = self.advance();
                if self.eat(b':') {
                    self.label(body, word)
                } else {
                    self.instruction(body, word, None, visit)
                }
            }
            Kind::Mark(b'@') => {
                self.advance();
                let form = if self.eat(b'!') { Operand::Not } else { Operand::Symbol };
                let guard = form(self.symbol(body)?);
                let opcode = self.token;
                self.expect_kind(Kind::Word, "an instruction")?;
                self.instruction(body, opcode, Some(guard), visit)
            }
            Kind::Mark(b'{') => self.nested(|parser| parser.block(body, visit)),
            Kind::Mark(b';') => self.expect(b';'),
            Kind::Directive => {
                if self.skip_annotation()? {
                    return Ok(());
                }
                let linkage = self.linkage();
                if !self.at_state_space() {
                    return self.expected("a statement or `}`");
                }
                let variables = self.declarations(linkage)?;
                variables.into_iter().try_for_each(|variable| self.declare(body, variable))
            }
            _ => self.expected("a statement or `}`"),
        }
    }

    fn declare(&mut self, body: &mut Body<'a>, variable: Declaration<'a>) -> Parsed<()> {
        let (referent, list) = match variable.space {
            StateSpace::Reg | StateSpace::Param | StateSpace::Local => {
                (Referent::Local(body.locals.len() as u32, 0), &mut body.locals)
            }
            _ => (Referent::Static(body.statics.len() as u32), &mut body.statics),
        };
        if variable.name != "_" && !self.scope.declare(variable.name, variable.count, referent) {
            let message = format!("{} is declared twice", quote(variable.name));
            return Err(Fault::new(variable.line, message));
        }
        list.push(variable);
        Ok(())
    }

    fn label(&mut self, body: &mut Body<'a>, name: Token<'a>) -> Parsed<()> {
        if !self.scope.declare_label(name.text, body.labels.len() as u32) {
            let message = format!("the label {} is defined twice", quote(name.text));
            return Err(Fault::new(name.start.line, message));
        }
        let label = if self.eat_text(".branchtargets") || self.eat_text(".calltargets") {
            Label::Targets(self.list(b';', |parser| {
                parser.count_operations(body, OPERATIONS_PER_TARGET)?;
                parser.symbol(body)
            })?)
        } else if self.eat_text(".callprototype") {
            let returns = self.parameters()?;
            self.name()?;
            let params = self.parameters()?;
            while self.skip_tuning_hint()? {}
            self.expect(b';')?;
            Label::Prototype(Box::new(Prototype { returns, params }))
        } else {
            self.count_operations(body, 1)?;
            Label::Code(body.instruction_count)
        };
        body.labels.push(label);
        Ok(())
    }

    fn instruction(
        &mut self,
        body: &mut Body<'a>,
        first: Token<'a>,
        guard: Option<Operand<'a>>,
        visit: Visitor<'_, 'a>,
    ) -> Parsed<()> {
        let mut last = first;
        while self.token.kind == Kind::Directive {
            last = self.advance();
        }
        let is_call = first.text == "call" || first.text.starts_with("call.");
        let mut operands = std::mem::take(&mut self.operands);
        self.list(b';', |parser| {
            let operand = if is_call && parser.eat(b'(') {
                Operand::List(parser.list(b')', |parser| parser.scalar(body))?)
            } else {
                parser.operand(body)?
            };
            operands.push(operand);
            Ok(())
        })?;
        if is_call {
            let callee = operands.iter().find_map(|operand| match operand {
                Operand::Symbol(symbol) => Some(symbol.referent),
                _ => None,
            });
            match callee {
                Some(Referent::Free(name)) => body.free_names[name as usize].is_callee = true,
                _ => body.calls_indirectly = true,
            }
        }
        let (line, opcode) = (first.start.line, self.span(first, last));
        let instruction = Instruction { line, guard, opcode, operands };
        visit(&instruction)?;
        self.operands = instruction.operands;
        self.operands.clear();
        body.instruction_count += 1;
        self.count_operations(body, 1)
    }

    fn operand(&mut self, body: &mut Body<'a>) -> Parsed<Operand<'a>> {
        let operand =
            if self.eat(b'[') { self.address(body)? } else { self.vector_or_scalar(body)? };
        if self.eat(b'|') {
            return Ok(Operand::Pair(Box::new([operand, self.scalar(body)?])));
        }
        Ok(operand)
    }

    fn vector_or_scalar(&mut self, body: &mut Body<'a>) -> Parsed<Operand<'a>> {
        if self.eat(b'{') {
            return self.list(b'}', |parser| parser.scalar(body)).map(Operand::Vector);
        }
        self.scalar(body)
    }

    fn address(&mut self, body: &mut Body<'a>) -> Parsed<Operand<'a>> {
        let address = if self.at_name() {
            Operand::Address(Some(self.symbol(body)?), self.addend()?)
        } else {
            Operand::Address(None, self.integer()? as i64)
        };
        if self.eat(b',') {
            let mut parts = vec![address];
            parts.extend(self.list(b']', |parser| parser.vector_or_scalar(body))?);
            return Ok(Operand::Coordinates(parts));
        }
        self.expect(b']')?;
        self.eat_text(".unified");
        Ok(address)
    }

    fn scalar(&mut self, body: &mut Body<'a>) -> Parsed<Operand<'a>> {
        if self.eat_text("_") {
            return Ok(Operand::Sink);
        }
        if self.at_name() {
            let symbol = self.symbol(body)?;
            return Ok(match self.token.kind {
                Kind::Mark(b'+' | b'-') => Operand::Offset(symbol, self.addend()?),
                Kind::Mark(b'[') => {
                    self.advance();
                    let (register, index) = match self.at_name() {
                        true => (Some(Box::new(self.symbol(body)?)), self.addend()?),
                        false => (None, self.integer()? as i64),
                    };
                    self.expect(b']')?;
                    Operand::Element(symbol, register, index)
                }
                _ => Operand::Symbol(symbol),
            });
        }
        if !matches!(
            self.token.kind,
            Kind::Number | Kind::Word | Kind::Mark(b'(' | b'+' | b'-' | b'!' | b'~')
        ) {
            return self.expected("an operand");
        }
        let Kind::Mark(sign @ (b'!' | b'-')) = self.token.kind else {
            return self.constant().map(Operand::Constant);
        };
        self.advance();
        if self.at_name() {
            let form = if sign == b'!' { Operand::Not } else { Operand::Minus };
            return self.symbol(body).map(form);
        }
        let first = self.primary()?;
        let first = self.defined(first.unary(sign))?;
        self.constant_after(first).map(Operand::Constant)
    }

    fn symbol(&mut self, body: &mut Body<'a>) -> Parsed<Symbol<'a>> {
        let text = self.expect_kind(Kind::Word, "a name")?;
        let name = &text[..text.bytes().position(|byte| byte == b'.').unwrap_or(text.len())];
        let referent = self.scope.find(name).unwrap_or_else(|| {
            let index = body.free_names.len() as u32;
            body.free_names.push(FreeName { name, label: None, is_callee: false });
            self.scope.await_label(index);
            Referent::Free(index)
        });
        Ok(Symbol { text, referent })
    }
}
