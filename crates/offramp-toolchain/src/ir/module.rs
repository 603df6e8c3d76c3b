//! A file of LLVM's IR: its variables, its functions, and the lines around them.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Formatter};

use super::syntax::{Operand, Parser, Statement, Term, Word, attribute, globals};

#[derive(Clone, Default)]
pub(crate) struct Module {
    /// The target, types and comdats.
    pub(super) head: Vec<Statement>,
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Function>,
    /// Aliases, attributes and metadata.
    pub(super) tail: Vec<Statement>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: Word,
    /// Its linkage, visibility and address space.
    pub qualifiers: Operand,
    pub is_constant: bool,
    pub ty: Operand,
    /// Empty if it is only declared.
    pub value: Operand,
    /// Its section, alignment and metadata.
    pub attributes: Vec<Operand>,
}

#[derive(Clone)]
pub(super) struct Function {
    /// The `define` or `declare`.
    pub header: Statement,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub(super) struct Block {
    /// With its colon. The entry's may be empty.
    pub label: Word,
    pub instructions: Vec<Statement>,
}

impl Module {
    /// Reads what clang wrote. Its opening comment is passed over, since that holds the file's name
    /// unescaped.
    pub fn parse(text: &str) -> Self {
        let mut module = Self::default();
        module.append(&text[text.rfind("\nsource_filename = ").unwrap_or(0)..]);
        module
    }

    /// Adds the variables and functions of `text`.
    pub(super) fn append(&mut self, text: &str) {
        let mut parser = Parser(text);
        while !parser.0.is_empty() {
            if parser.0.starts_with("define ") {
                self.functions.push(Function::parse(&mut parser));
                continue;
            }
            match Variable::of(parser.statement()) {
                Ok(variable) => self.variables.push(variable),
                Err(header) if header.opcode == "declare" => {
                    self.functions.push(Function { header, blocks: Vec::new() });
                }
                Err(blank) if blank.operands.is_empty() => {}
                Err(other) if self.variables.len() + self.functions.len() == 0 => {
                    self.head.push(other);
                }
                Err(other) => self.tail.push(other),
            }
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    pub(super) fn take_variable(&mut self, name: &str) -> Option<Variable> {
        self.variables.extract_if(.., |variable| variable.name == name).next()
    }

    pub(super) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name() == name)
    }

    pub(super) fn instructions(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.functions.iter_mut().flat_map(Function::instructions_mut)
    }

    /// The globals that its functions, aliases and metadata name.
    pub(super) fn globals_outside_variables(&self) -> impl Iterator<Item = &Word> {
        let code = self.functions.iter().flat_map(|it| it.instructions().chain([&it.header]));
        code.chain(&self.tail).flat_map(|statement| globals(&statement.operands))
    }

    /// Visits every operand that may use a global, at any depth.
    pub(super) fn walk_uses(&mut self, mut visit: impl FnMut(&mut Operand)) {
        let code = self.functions.iter_mut().flat_map(Function::instructions_mut);
        let operands = code.chain(&mut self.tail).flat_map(|statement| &mut statement.operands);
        let values = self.variables.iter_mut().map(|variable| &mut variable.value);
        values.chain(operands).for_each(|operand| operand.walk(&mut visit));
    }

    /// Makes each use of some globals a use of others.
    pub(super) fn replace_uses(&mut self, names: &HashMap<Word, Word>) {
        if names.is_empty() {
            return;
        }
        self.walk_uses(|operand| {
            for term in operand.0.iter_mut().filter(|term| term.word.starts_with('@')) {
                names.get(&term.word).inspect(|&new| term.word = new.clone());
            }
        });
    }

    /// Moves the chosen variables of one address space to another.
    pub(super) fn move_variables(
        &mut self,
        from: u32,
        to: u32,
        is_chosen: impl Fn(&Variable) -> bool,
    ) {
        let [old, new] = [from, to].map(Term::address_space);
        let change_space = |Operand(terms): &mut Operand| {
            terms.iter_mut().filter(|term| **term == old).for_each(|term| *term = new.clone());
        };
        let mut moved = HashSet::new();
        for variable in self.variables.iter_mut().filter(|it| it.is_in_space(from) && is_chosen(it))
        {
            change_space(&mut variable.qualifiers);
            moved.insert(variable.name.clone());
        }
        if !moved.is_empty() {
            self.walk_uses(|operand| {
                if operand.0.iter().any(|term| moved.contains(&term.word)) {
                    change_space(operand);
                }
            });
        }
    }

    /// Has `function` run before `main`, in rising order of priority. A program's own start at 101.
    pub(super) fn set_constructor(&mut self, function: &str, priority: u32) {
        const TABLE: &str = "@llvm.global_ctors";
        const ROW: &str = "{ i32, ptr, ptr }";
        let old = self.take_variable(TABLE).map(|table| table.value.0).unwrap_or_default();
        let others = old.iter().flat_map(|list| &list.operands);
        let others = others.filter(|row| row.globals().next().is_none_or(|it| it != function));
        let mut rows = Vec::from_iter(others.map(Operand::to_string));
        rows.push(format!("{ROW} {{ i32 {priority}, ptr {function}, ptr null }}"));
        let (count, rows) = (rows.len(), rows.join(", "));
        self.append(&format!("{TABLE} = appending global [{count} x {ROW}] [{rows}]"));
    }
}

impl Variable {
    /// Gives back a statement that is no variable's.
    fn of(mut statement: Statement) -> Result<Self, Statement> {
        let is_kind = |word: &Word| word == "global" || word == "constant";
        let is_variable = statement.result.starts_with('@')
            && (is_kind(&statement.opcode)
                || statement
                    .operands
                    .iter()
                    .take(1)
                    .flat_map(|it| &it.0)
                    .any(|it| is_kind(&it.word)));
        if !is_variable {
            return Err(statement);
        }
        let opcode = (!statement.opcode.is_empty()).then(|| Term::new(statement.opcode));
        let mut terms = opcode.into_iter().chain(statement.operands.remove(0).0).peekable();
        let qualifiers =
            std::iter::from_fn(|| terms.next_if(|term| !is_kind(&term.word))).collect();
        let is_constant = terms.next().is_some_and(|kind| kind.word == "constant");
        let (ty, value) = Operand(terms.collect()).split_type();
        let (name, attributes) = (statement.result, statement.operands);
        Ok(Self { name, qualifiers: Operand(qualifiers), is_constant, ty, value, attributes })
    }

    pub fn is_in_space(&self, number: u32) -> bool {
        self.qualifiers.0.contains(&Term::address_space(number))
    }

    pub fn section(&self) -> Option<&str> {
        attribute(&self.attributes, "section").map(|name| name.trim_matches('"'))
    }
}

impl Block {
    /// What an instruction calls the block with this label.
    pub fn name(label: &str) -> Word {
        format!("%{}", label.trim_end_matches(':')).into()
    }

    pub fn add(&mut self, instruction: &str) {
        self.instructions.push(Statement::parse(instruction));
    }
}

impl Function {
    fn parse(parser: &mut Parser<'_>) -> Self {
        let header;
        (header, parser.0) = parser.0.split_once(" {\n").unwrap_or((parser.0, ""));
        let (mut blocks, mut block) = (Vec::new(), Block::default());
        while !parser.0.is_empty() && !parser.0.starts_with('}') {
            let is_instruction = parser.0.starts_with(' ');
            let statement = parser.statement();
            if is_instruction {
                block.instructions.push(statement);
            } else if !statement.operands.is_empty() {
                let next = Block { label: statement.to_string().into(), ..Block::default() };
                blocks.push(std::mem::replace(&mut block, next));
            }
        }
        blocks.push(block);
        blocks.retain(|block| !block.instructions.is_empty());
        parser.statement();
        Self { header: Statement::parse(header), blocks }
    }

    pub fn name(&self) -> &str {
        self.header.call().map_or("", |call| &call.word)
    }

    pub fn parameters(&self) -> &[Operand] {
        self.header.call().map_or(&[], |call| &call.operands)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }
}

impl Display for Variable {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let kind = if self.is_constant { "constant" } else { "global" };
        write!(out, "{} =", self.name)?;
        self.qualifiers.0.iter().try_for_each(|term| write!(out, " {term}"))?;
        write!(out, " {kind} {}", self.ty)?;
        self.value.0.iter().try_for_each(|term| write!(out, " {term}"))?;
        self.attributes.iter().try_for_each(|attribute| write!(out, ", {attribute}"))
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.blocks.is_empty() {
            return self.header.fmt(out);
        }
        writeln!(out, "{} {{", self.header)?;
        for Block { label, instructions } in &self.blocks {
            if !label.is_empty() {
                writeln!(out, "{label}")?;
            }
            instructions.iter().try_for_each(|instruction| writeln!(out, "  {instruction}"))?;
        }
        out.write_str("}")
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.head.iter().try_for_each(|statement| writeln!(out, "{statement}"))?;
        self.variables.iter().try_for_each(|variable| writeln!(out, "{variable}"))?;
        self.functions.iter().try_for_each(|function| writeln!(out, "{function}"))?;
        self.tail.iter().try_for_each(|statement| writeln!(out, "{statement}"))
    }
}
