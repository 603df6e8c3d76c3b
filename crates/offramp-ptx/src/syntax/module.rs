//! The top level of a file, and the heads of functions.

use offramp_abi::kernel::WarpSize;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Function, Item, Prototype, StateSpace, Visitor};
use crate::error::{Fault, quote};

impl<'a> Parser<'a> {
    /// The directive that every file starts with.
    pub fn version(&mut self) -> Parsed<()> {
        self.header.line = self.line();
        if !self.eat_text(".version") {
            return self.expected("PTX, which starts with `.version`");
        }
        let text = self.expect_kind(Kind::Number, "a version")?;
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        let number = |text: &str| u32::from(text.parse().unwrap_or(u16::MAX));
        self.header.version = 10 * number(major) + number(minor);
        Ok(())
    }

    /// As [`Parser::item`], with the item's text.
    pub fn item_with_text(&mut self) -> Parsed<Option<(Item<'a>, &'a str)>> {
        self.skip_to_item()?;
        let first = self.token;
        Ok(self.item()?.map(|item| {
            let through_next = self.span(first, self.token);
            (item, &through_next[..through_next.len() - self.token.text.len()])
        }))
    }

    fn skip_to_item(&mut self) -> Parsed<()> {
        while self.skip_annotation()? || self.skip_setting()? {}
        Ok(())
    }

    /// The next item, or `None` at the end of the file.
    pub fn item(&mut self) -> Parsed<Option<Item<'a>>> {
        self.item_visiting(&mut |_| Ok(()))
    }

    /// As [`Parser::item`], showing a function's instructions to `visit`.
    pub fn item_visiting(&mut self, visit: Visitor<'_, 'a>) -> Parsed<Option<Item<'a>>> {
        self.skip_to_item()?;
        if self.token.kind == Kind::End {
            return Ok(None);
        }
        let start = self.token.start;
        if self.eat_text(".alias") {
            let name = self.name()?;
            self.expect(b',')?;
            let target = self.name()?;
            self.expect(b';')?;
            return Ok(Some(Item::Alias { line: start.line, name, target }));
        }
        let linkage = self.linkage();
        if self.at_state_space() {
            let variables = self.declarations(linkage)?;
            let is_per_thread =
                |space| matches!(space, StateSpace::Reg | StateSpace::Param | StateSpace::Local);
            if let Some(variable) = variables.iter().find(|variable| is_per_thread(variable.space))
            {
                let message = format!("{} must be declared in a function", quote(variable.name));
                return Err(Fault::new(variable.line, message));
            }
            return Ok(Some(Item::Variables(variables)));
        }

        let is_kernel = self.eat_text(".entry");
        if !is_kernel && !self.eat_text(".func") {
            return self.expected("a function, a variable or a directive");
        }
        if self.token.text == ".attribute" {
            self.attributes()?;
        }
        let returns = if is_kernel { Vec::new() } else { self.parameters()? };
        let mut function = Function {
            name: self.name()?,
            start,
            linkage,
            is_kernel,
            prototype: Prototype { returns, params: self.parameters()? },
            max_threads: None,
            required_threads: None,
            needs_clusters: false,
            body: None,
        };
        self.tuning(&mut function)?;
        if self.at(b'{') {
            function.body = Some(self.body(&function.prototype, visit)?);
        } else {
            self.eat(b';');
        }
        Ok(Some(Item::Function(Box::new(function))))
    }

    /// The directives between a function's parameters and its body.
    fn tuning(&mut self, function: &mut Function<'a>) -> Parsed<()> {
        loop {
            if self.eat_text(".maxntid") {
                function.max_threads = Some(self.shape()?);
            } else if self.eat_text(".reqntid") {
                function.required_threads = Some(self.shape()?);
            } else if self.eat_text(".reqnctapercluster") {
                function.needs_clusters = self.shape()? != [1; 3];
            } else if !self.skip_tuning_hint()? && !self.skip_annotation()? {
                return Ok(());
            }
        }
    }

    /// Skips one of those directives that do not change what a function computes.
    pub(super) fn skip_tuning_hint(&mut self) -> Parsed<bool> {
        let has_number = match self.token.text {
            ".noreturn" | ".explicitcluster" | ".blocksareclusters" => false,
            ".maxnreg" | ".minnctapersm" | ".maxnctapersm" | ".maxclusterrank" => true,
            ".abi_preserve" | ".abi_preserve_control" => true,
            _ => return Ok(false),
        };
        self.advance();
        if has_number {
            self.count()?;
        }
        Ok(true)
    }

    fn shape(&mut self) -> Parsed<[u32; 3]> {
        let mut shape = [self.count()?, 1, 1];
        for extent in &mut shape[1..] {
            if self.eat(b',') {
                *extent = self.count()?;
            }
        }
        Ok(shape)
    }

    fn skip_setting(&mut self) -> Parsed<bool> {
        if self.eat_text(".target") {
            loop {
                match self.name()? {
                    crate::WAVE64 => self.header.warp = WarpSize::Wide,
                    name => self.header.target = architecture(name).or(self.header.target),
                }
                if !self.eat(b',') {
                    break;
                }
            }
        } else if self.eat_text(".address_size") {
            if !self.eat_text("64") {
                return self.fail("only `.address_size 64` is supported");
            }
        } else {
            return Ok(self.eat(b';'));
        }
        Ok(true)
    }

    /// Skips debug information or a pragma, if one is next.
    pub(super) fn skip_annotation(&mut self) -> Parsed<bool> {
        if self.eat_text(".loc") {
            self.skip_location()?;
        } else if self.eat_text(".pragma") {
            self.list(b';', |parser| parser.expect_kind(Kind::String, "a string"))?;
        } else if self.eat_text(".section") {
            self.skip_past(b'}')?;
        } else if self.eat_text(".file") {
            self.count()?;
            self.expect_kind(Kind::String, "a file name")?;
            self.take(Kind::String);
            while self.eat(b',') {
                self.integer()?;
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn skip_location(&mut self) -> Parsed<()> {
        let file_line_column =
            |parser: &mut Self| (0..3).try_for_each(|_| parser.count().map(drop));
        file_line_column(self)?;
        while self.eat(b',') {
            if self.eat_text("inlined_at") {
                file_line_column(self)?;
            } else if self.eat_text("function_name") {
                if self.take(Kind::Directive).is_none() {
                    self.name()?;
                }
                self.addend()?;
            } else {
                return self.expected("`function_name` or `inlined_at`");
            }
        }
        Ok(())
    }
}

/// The number and the suffix in a name such as `sm_90a`.
fn architecture(name: &str) -> Option<(u32, Option<char>)> {
    let name = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    let digits = name.strip_suffix(['a', 'f']).unwrap_or(name);
    Some((digits.parse().ok()?, name[digits.len()..].chars().next()))
}
