//! The typed form of the C and C++ that can be offloaded.
//!
//! Every conversion is explicit, so printing it as C++ cannot change its meaning. There are no
//! pointers or structures: memory is reached only as an element of a [`Variable`].

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::index::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Integer { bits: u32, signed: bool },
    Float,
    Double,
}

/// A place in the source.
#[derive(Clone, Debug)]
pub struct Position {
    /// In the preprocessed text.
    pub offset: usize,
    pub file: Rc<str>,
    pub line: u32,
}

/// A position in [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub usize);

/// The variables and functions that have been met in a file.
#[derive(Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    /// Each follows those that it calls.
    pub functions: Vec<Function>,
    /// How often each stem has been given a name.
    stems: HashMap<String, usize>,
    names: HashSet<String>,
}

/// A scalar, or one view of an array. Two views of the same memory are two variables, and the
/// run-time check finds that they overlap.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Unique in the file, and neither a keyword nor a macro anywhere.
    pub name: String,
    /// What the user calls it.
    pub text: String,
    /// C for the address of what `text` names if that is in memory, or else for its value.
    pub code: String,
    pub ty: Type,
    /// The size of each dimension. Only the first, and one after a link, may be unknown.
    pub sizes: Vec<Option<Index>>,
    /// The pointers that lie between its dimensions, as the one in `double **a` does.
    pub links: Vec<Link>,
    /// The structure, if its elements are members of one.
    pub record: Option<usize>,
    pub holder: Holder,
    /// Whether `text` names a pointer to the elements, rather than the elements.
    pub is_pointer: bool,
    /// Whether its last link is a `std::vector`'s, which also says where each row ends.
    pub is_vector: bool,
    /// The offset of each mention of it in its function.
    pub mentions: Rc<[usize]>,
    /// Its value when a region starts, in a form that the region does not change.
    pub on_entry: Option<Expr>,
}

/// The subscripts before a link choose a pointer, and those after it count from where that points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// How many dimensions come before it.
    pub depth: usize,
    /// The structure that the pointer is a member of.
    pub record: Option<usize>,
}

/// Where the thing is that [`Variable::text`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// Nowhere on the host, since the region declares it.
    Region,
    /// Where no pointer can reach it.
    Local,
    /// It is how many elements a local pointer has moved since the region started.
    Offset,
    /// In memory that is certain to exist.
    Memory,
    /// Behind the pointer declared at this offset, which need be valid only if it is followed.
    Behind(usize),
}

/// A function that touches nothing but its own scalars. Others are inlined.
pub struct Function {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<VariableId>,
    pub body: Stmt,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(i128),
    Float(f64),
    /// What the model found an integer to be.
    Index(Index),
    Load(Place),
    /// The operator is `=`, `+=` or the like.
    Assign(Place, &'static str, Box<Expr>),
    /// `++` or `--`, and whether it comes after the place.
    Step(Place, &'static str, bool),
    /// Adds a term to a scalar, in any order with the others of its nest.
    Reduce(VariableId, Reduction, Box<Expr>),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    Select(Box<[Expr; 3]>),
    Cast(Box<Expr>),
    Call(Callee, Vec<Expr>),
}

/// How the terms of a reduction are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reduction {
    Sum,
    Product,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// Every term is this constant, as in `changed = 1`.
    Set(i128),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Library(String),
    /// A position in [`Program::functions`].
    Defined(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: VariableId,
    /// Each is an unsigned 64-bit integer, and wraps as addresses do.
    pub subscripts: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub at: Position,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(Expr),
    /// Its initialiser is a separate statement.
    Declare(VariableId),
    Block(Vec<Stmt>),
    If(Expr, Box<[Stmt; 2]>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Expr),
    /// Abandons the run, since a list of terms is full.
    Overflow,
}

/// A `for`, `while` or `do`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub start: Stmt,
    pub condition: Expr,
    pub step: Option<Expr>,
    pub body: Stmt,
    pub tests_first: bool,
    /// Whether the source has it at its position, so that it is neither inlined nor generated.
    pub is_in_source: bool,
    /// Whether what follows reads its counter.
    pub keeps_count: bool,
    /// The variables of its OpenMP `reduction` clauses.
    pub reductions: Vec<String>,
}

impl Type {
    pub const INT: Self = Self::Integer { bits: 32, signed: true };
    pub const LONG: Self = Self::Integer { bits: 64, signed: true };
    pub const ADDRESS: Self = Self::Integer { bits: 64, signed: false };

    pub fn bytes(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Integer { bits, .. } => bits / 8,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The values of an integer type.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Bool => Some(0..=1),
            Self::Integer { bits, signed: true } => {
                Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1)
            }
            Self::Integer { bits, signed: false } => Some(0..=(1 << bits) - 1),
            Self::Float | Self::Double => None,
        }
    }

    /// What converting `value` to this integer type gives.
    pub fn wrap(self, value: i128) -> i128 {
        match self.range() {
            Some(range) if self != Self::Bool => {
                (value - range.start()).rem_euclid(range.end() - range.start() + 1) + range.start()
            }
            _ => (value != 0).into(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Double => "double",
            Self::Integer { bits, signed } => match (bits, signed) {
                (8, true) => "signed char",
                (8, false) => "unsigned char",
                (16, true) => "short",
                (16, false) => "unsigned short",
                (32, true) => "int",
                (32, false) => "unsigned",
                (_, true) => "long",
                (_, false) => "unsigned long",
            },
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl std::ops::Index<VariableId> for Program {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl Program {
    /// A name that differs from all others, and by its underscore from those that are generated.
    pub fn unique_name(&mut self, text: &str) -> String {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        let stem = if stem.starts_with(char::is_alphabetic) { stem } else { format!("v{stem}") };
        loop {
            let count = self.stems.entry(stem.clone()).or_default();
            *count += 1;
            let name = if *count == 1 { format!("{stem}_") } else { format!("{stem}{count}_") };
            if self.names.insert(name.clone()) {
                return name;
            }
        }
    }

    /// Adds a scalar that only regions know, or if it has `code`, one that the host computes.
    pub fn add_scalar(&mut self, text: &str, ty: Type, code: Option<String>) -> VariableId {
        let name = self.unique_name(text);
        self.variables.push(Variable {
            name,
            text: text.into(),
            holder: if code.is_some() { Holder::Local } else { Holder::Region },
            code: code.unwrap_or_default(),
            ty,
            sizes: Vec::new(),
            links: Vec::new(),
            record: None,
            is_pointer: false,
            is_vector: false,
            mentions: Rc::default(),
            on_entry: None,
        });
        VariableId(self.variables.len() - 1)
    }

    pub fn load(&self, variable: VariableId) -> Expr {
        Expr { ty: self[variable].ty, kind: ExprKind::Load(variable.into()) }
    }

    /// `variable = value`, converted.
    pub fn assign(&self, at: &Position, variable: VariableId, value: Expr) -> Stmt {
        Stmt::assign(at, variable.into(), value.cast(self[variable].ty))
    }

    /// What a call of the program's own gives, as one expression. It may repeat the arguments.
    pub fn expanded(&self, call: &Expr) -> Option<Expr> {
        fn result(statements: &[&Stmt], depth: usize) -> Option<Expr> {
            match &statements.first().filter(|_| depth < 4)?.kind {
                StmtKind::Return(value) => Some(value.clone()),
                StmtKind::If(condition, sides) => {
                    let side = |it: &Stmt| {
                        result(&[&it.flattened(), &statements[1..]].concat(), depth + 1)
                    };
                    Some(Expr::select(condition.clone(), side(&sides[0])?, side(&sides[1])?))
                }
                _ => None,
            }
        }
        let ExprKind::Call(Callee::Defined(function), arguments) = &call.kind else { return None };
        let Function { parameters, body, .. } = &self.functions[*function];
        let value = result(&body.flattened(), 0).filter(|it| it.is_pure() && call.is_pure())?;
        let argument = |id| Some(arguments[parameters.iter().position(|&it| it == id)?].clone());
        Some(value.replaced(&argument))
    }
}

impl Variable {
    pub fn is_in_memory(&self) -> bool {
        matches!(self.holder, Holder::Memory | Holder::Behind(_))
    }

    /// How many dimensions choose a row.
    pub fn row_depth(&self) -> usize {
        self.links.last().map_or(0, |link| link.depth)
    }
}

impl From<VariableId> for Place {
    fn from(variable: VariableId) -> Self {
        Self { variable, subscripts: Vec::new() }
    }
}

impl Loop {
    /// `for (start; condition; step) body`.
    pub fn new(start: Stmt, condition: Expr, step: Option<Expr>, body: Stmt) -> Self {
        let (is_in_source, keeps_count, reductions) = Default::default();
        Self {
            start,
            condition,
            step,
            body,
            tests_first: true,
            is_in_source,
            keeps_count,
            reductions,
        }
    }

    /// `for (counter = 0; counter < count; counter++) body`, in the type of `count`.
    pub fn counting(counter: VariableId, count: Expr, body: Stmt) -> Self {
        let (ty, at) = (count.ty, &body.at);
        let declared = Stmt { at: at.clone(), kind: StmtKind::Declare(counter) };
        let start = vec![declared, Stmt::assign(at, counter.into(), Expr::integer(ty, 0))];
        let value = Expr { ty, kind: ExprKind::Load(counter.into()) };
        let step = Expr { ty, kind: ExprKind::Step(counter.into(), "++", true) };
        Self::new(Stmt::block(at, start), value.compared("<", count), Some(step), body)
    }
}

impl Expr {
    /// `self op other`, in the type of `self`.
    pub fn with(self, op: &'static str, other: Self) -> Self {
        Self { ty: self.ty, kind: ExprKind::Binary(op, Box::new([self, other])) }
    }

    pub fn compared(self, op: &'static str, other: Self) -> Self {
        Self { ty: Type::Bool, ..self.with(op, other) }
    }

    pub fn inverted(self) -> Self {
        Self { ty: Type::Bool, kind: ExprKind::Unary("!", Box::new(self)) }
    }

    pub fn select(condition: Self, then: Self, otherwise: Self) -> Self {
        Self { ty: then.ty, kind: ExprKind::Select(Box::new([condition, then, otherwise])) }
    }

    /// With the scalars that `value` knows replaced where they are loaded.
    pub fn replaced(&self, value: &dyn Fn(VariableId) -> Option<Self>) -> Self {
        fn replace(expr: &mut Expr, value: &dyn Fn(VariableId) -> Option<Expr>) {
            if let Some(value) = expr.scalar().and_then(value) {
                return *expr = value;
            }
            let is_product = expr.ty.is_float() && matches!(expr.kind, ExprKind::Binary("*", _));
            for operand in expr.operands_mut() {
                let had_loads = is_product && operand.has_loads();
                replace(operand, value);
                // clang rounds a product of constants, which it would have fused with a sum.
                if had_loads && !operand.has_loads() {
                    let callee = Callee::Library("__offramp_variable".into());
                    operand.kind = ExprKind::Call(callee, vec![operand.clone()]);
                }
            }
        }
        let mut expr = self.clone();
        replace(&mut expr, value);
        expr
    }

    /// Whether `test` holds for this or any expression in it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands().any(|operand| operand.any(test))
    }

    pub fn has_loads(&self) -> bool {
        self.any(&|it| it.place().is_some())
    }

    pub fn is_pure(&self) -> bool {
        !self.any(&|it| it.variable().is_some_and(|(_, writes)| writes))
    }

    pub fn mentions(&self, variable: VariableId) -> bool {
        self.any(&|it| it.variable().is_some_and(|(it, _)| it == variable))
    }

    pub fn node_count(&self) -> usize {
        1 + self.operands().map(Self::node_count).sum::<usize>()
    }

    /// The variable that it uses itself, and whether it writes it.
    pub fn variable(&self) -> Option<(VariableId, bool)> {
        match self.kind {
            ExprKind::Reduce(variable, ..) => Some((variable, true)),
            _ => self.place().map(|(place, writes)| (place.variable, writes)),
        }
    }

    pub fn integer(ty: Type, value: i128) -> Self {
        Self { ty, kind: ExprKind::Integer(ty.wrap(value)) }
    }

    pub fn cast(self, ty: Type) -> Self {
        match self.kind {
            _ if self.ty == ty => self,
            ExprKind::Integer(value) if ty.range().is_some() => Self::integer(ty, value),
            _ => Self { ty, kind: ExprKind::Cast(Box::new(self)) },
        }
    }

    /// The place that it reads or writes itself, and whether it writes it.
    pub fn place(&self) -> Option<(&Place, bool)> {
        match &self.kind {
            ExprKind::Load(place) => Some((place, false)),
            ExprKind::Assign(place, ..) | ExprKind::Step(place, ..) => Some((place, true)),
            _ => None,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let direct: &[Expr] = match &self.kind {
            ExprKind::Assign(_, _, one)
            | ExprKind::Reduce(_, _, one)
            | ExprKind::Unary(_, one)
            | ExprKind::Cast(one) => std::slice::from_ref(one),
            ExprKind::Binary(_, both) => &both[..],
            ExprKind::Select(all) => &all[..],
            ExprKind::Call(_, arguments) => arguments,
            _ => &[],
        };
        self.place().into_iter().flat_map(|(place, _)| &place.subscripts).chain(direct)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Load(place) | ExprKind::Step(place, ..) => {
                place.subscripts.iter_mut().collect()
            }
            ExprKind::Assign(place, _, value) => {
                place.subscripts.iter_mut().chain([&mut **value]).collect()
            }
            ExprKind::Reduce(_, _, one) | ExprKind::Unary(_, one) | ExprKind::Cast(one) => {
                vec![one]
            }
            ExprKind::Binary(_, both) => both.iter_mut().collect(),
            ExprKind::Select(all) => all.iter_mut().collect(),
            ExprKind::Call(_, arguments) => arguments.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that it uses whatever its operands' values are.
    pub fn surely_used(&self) -> Vec<VariableId> {
        let is_lazy = matches!(self.kind, ExprKind::Select(_) | ExprKind::Binary("&&" | "||", _));
        let operands = self.operands().take(if is_lazy { 1 } else { usize::MAX });
        operands.flat_map(Self::surely_used).chain(self.variable().map(|(it, _)| it)).collect()
    }

    /// The scalar that it loads, if that is all that it does.
    pub fn scalar(&self) -> Option<VariableId> {
        match &self.kind {
            ExprKind::Load(place) if place.subscripts.is_empty() => Some(place.variable),
            _ => None,
        }
    }

    /// Calls `visit` with this and every expression in it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.operands().for_each(|operand| operand.walk(visit));
    }
}

impl Stmt {
    pub fn block(at: &Position, statements: Vec<Stmt>) -> Self {
        Self { at: at.clone(), kind: StmtKind::Block(statements) }
    }

    pub fn assign(at: &Position, place: Place, value: Expr) -> Self {
        Self::evaluate(
            at,
            Expr { ty: value.ty, kind: ExprKind::Assign(place, "=", Box::new(value)) },
        )
    }

    pub fn evaluate(at: &Position, expr: Expr) -> Self {
        Self { at: at.clone(), kind: StmtKind::Expr(expr) }
    }

    pub fn branch(at: &Position, condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Self {
        let sides = [then, otherwise].map(|side| Self::block(at, side));
        Self { at: at.clone(), kind: StmtKind::If(condition, Box::new(sides)) }
    }

    pub fn repeat(at: &Position, source: Loop) -> Self {
        Self { at: at.clone(), kind: StmtKind::Loop(Box::new(source)) }
    }

    /// The statements that lie directly in it.
    pub fn parts_mut(&mut self) -> Vec<&mut Stmt> {
        match &mut self.kind {
            StmtKind::Block(all) => all.iter_mut().collect(),
            StmtKind::If(_, sides) => sides.iter_mut().collect(),
            StmtKind::Loop(it) => vec![&mut it.start, &mut it.body],
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for this or any statement in it.
    pub fn any(&self, test: impl Fn(&StmtKind) -> bool) -> bool {
        let mut holds = false;
        self.walk(&mut |it| holds |= test(&it.kind));
        holds
    }

    /// The variables that it declares.
    pub fn declared(&self) -> BTreeSet<VariableId> {
        let mut all = BTreeSet::new();
        self.walk(&mut |it| {
            if let StmtKind::Declare(variable) = it.kind {
                all.insert(variable);
            }
        });
        all
    }

    /// Calls `visit` with this and every statement in it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        visit(self);
        match &self.kind {
            StmtKind::Block(all) => all.iter().for_each(|inner| inner.walk(visit)),
            StmtKind::If(_, sides) => sides.iter().for_each(|inner| inner.walk(visit)),
            StmtKind::Loop(it) => [&it.start, &it.body].iter().for_each(|inner| inner.walk(visit)),
            _ => {}
        }
    }

    /// Calls `visit` with every expression in it.
    pub fn walk_expressions<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.walk(&mut |statement| match &statement.kind {
            StmtKind::Expr(it) | StmtKind::If(it, _) | StmtKind::Return(it) => it.walk(visit),
            StmtKind::Loop(it) => {
                it.step.iter().chain([&it.condition]).for_each(|it| it.walk(visit))
            }
            _ => {}
        });
    }

    /// The variables that it uses, or only those that it writes.
    pub fn variables(&self, only_written: bool) -> BTreeSet<VariableId> {
        let mut all = BTreeSet::new();
        self.walk_expressions(&mut |expr| {
            let used = expr.variable().filter(|&(_, writes)| writes || !only_written);
            all.extend(used.map(|(variable, _)| variable));
        });
        all
    }

    /// Where the loops in it are.
    pub fn loops(&self) -> Vec<&Position> {
        let mut all = Vec::new();
        self.walk(&mut |it| all.extend(matches!(it.kind, StmtKind::Loop(_)).then_some(&it.at)));
        all
    }

    /// Where those are that the source has there.
    pub fn loops_in_source(&self) -> Vec<&Position> {
        let is_own = |it: &Stmt| matches!(&it.kind, StmtKind::Loop(it) if it.is_in_source);
        let mut all = Vec::new();
        self.walk(&mut |it| all.extend(is_own(it).then_some(&it.at)));
        all
    }

    /// How many loops lie within one another in it.
    pub fn loop_depth(&self) -> usize {
        let deepest = |all: &[Stmt]| all.iter().map(Self::loop_depth).max().unwrap_or(0);
        match &self.kind {
            StmtKind::Block(all) => deepest(all),
            StmtKind::If(_, sides) => deepest(&sides[..]),
            StmtKind::Loop(it) => it.body.loop_depth() + 1,
            _ => 0,
        }
    }

    /// A `break` or `continue` that leaves this statement.
    pub fn jump_out(&self) -> Option<&Stmt> {
        match &self.kind {
            StmtKind::Break | StmtKind::Continue => Some(self),
            StmtKind::Block(all) => all.iter().find_map(Self::jump_out),
            StmtKind::If(_, sides) => sides.iter().find_map(Self::jump_out),
            _ => None,
        }
    }

    /// Its statements, with blocks opened. Names are unique, so scopes do not matter.
    pub fn flattened(&self) -> Vec<&Stmt> {
        match &self.kind {
            StmtKind::Block(all) => all.iter().flat_map(Self::flattened).collect(),
            _ => vec![self],
        }
    }
}
