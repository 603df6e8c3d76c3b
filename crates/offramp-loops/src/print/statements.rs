//! The typed form as C++.

use std::collections::BTreeSet;

use super::{Text, reductions};
use crate::rewrite::compound;
use crate::syntax::{
    Callee, Expr, ExprKind, Loop, Place, Program, Stmt, StmtKind, Type, VariableId,
};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// It is read, and was guarded before its loop.
    Reread,
}

#[derive(Clone)]
pub struct Printer<'a> {
    pub program: &'a Program,
    /// Prints a variable, or its element with the given subscripts.
    pub element: &'a dyn Fn(&Place, Vec<String>, Use) -> String,
    /// Prints the guard of an array's elements from one subscript to before another, if it needs one.
    pub guard: &'a dyn Fn(VariableId, [&str; 2]) -> Option<String>,
    pub guarded: Vec<&'a Place>,
}

impl<'a> Printer<'a> {
    /// Declarations are left to the caller, who puts them all first.
    pub fn statement(&self, statement: &'a Stmt, out: &mut Text) {
        match &statement.kind {
            StmtKind::Expr(expr) => out.line(format!("{};", self.expression(expr))),
            StmtKind::Declare(_) => {}
            StmtKind::Block(all) => all.iter().for_each(|inner| self.statement(inner, out)),
            StmtKind::If(condition, sides) => {
                out.line(format!("if ({}) {{", self.expression(condition)));
                self.statement(&sides[0], out);
                if !sides[1].flattened().is_empty() {
                    out.line("} else {");
                    self.statement(&sides[1], out);
                }
                out.line("}");
            }
            StmtKind::Loop(source) => {
                self.statement(&source.start, out);
                let inside = self.guard_walks(source, out);
                let condition = self.expression(&source.condition);
                out.line(match &source.step {
                    Some(step) => format!("for (; {condition}; {}) {{", self.expression(step)),
                    None if source.tests_first => format!("while ({condition}) {{"),
                    None => "do {".into(),
                });
                inside.statement(&source.body, out);
                out.line(if source.tests_first {
                    "}".into()
                } else {
                    format!("}} while ({condition});")
                });
            }
            StmtKind::Overflow => out.line("return void(reason = __offramp_is_full);"),
            StmtKind::Break => out.line("break;"),
            StmtKind::Continue => out.line("continue;"),
            StmtKind::Return(value) => out.line(format!("return {};", self.expression(value))),
        }
    }

    /// Guards at once all that `for (; k < end; k++)` reads as `a[k]`. Returns the printer for its body.
    fn guard_walks(&self, source: &'a Loop, out: &mut Text) -> Self {
        let (mut inside, changing) = (self.clone(), source.body.variables(true));
        let (ExprKind::Binary("<", both), Some((counter, "+=", step))) =
            (&source.condition.kind, source.step.as_ref().and_then(compound))
        else {
            return inside;
        };
        let [first, end] = &**both;
        let is_walk = first.scalar() == Some(counter)
            && step.kind == ExprKind::Integer(1)
            && source.body.jump_out().is_none()
            && end.is_pure()
            && !changing.contains(&counter)
            && !changing.iter().chain([&counter]).any(|&it| end.mentions(it));
        let (subscript, ends) = (
            first.clone().cast(Type::ADDRESS),
            [first, end].map(|it| format!("(long){}", self.operand(it))),
        );
        source.body.walk_expressions(&mut |it| {
            if let ExprKind::Load(place) = &it.kind
                && is_walk
                && place.subscripts == std::slice::from_ref(&subscript)
                && !inside.guarded.contains(&place)
                && let Some(guard) = (self.guard)(place.variable, [&ends[0], &ends[1]])
            {
                out.line(format!("if ({}) {guard}", self.expression(&source.condition)));
                inside.guarded.push(place);
            }
        });
        inside
    }

    fn expression(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Integer(value) => match expr.ty {
                Type::INT if *value > i32::MIN.into() => value.to_string(),
                ty if *value > i64::MIN.into() && *value <= i64::MAX.into() => {
                    format!("({ty}){value}")
                }
                ty => format!("({ty}){}ul", *value as u64),
            },
            ExprKind::Float(value) if value.is_infinite() => {
                format!("({})({} * __builtin_inf())", expr.ty, value.signum())
            }
            ExprKind::Float(value) if expr.ty == Type::Float => format!("{:?}f", *value as f32),
            ExprKind::Float(value) => format!("{value:?}"),
            ExprKind::Index(index) => format!("({}){index:#}", expr.ty),
            ExprKind::Load(place) => self.place(place, false),
            ExprKind::Reduce(variable, kind, term) => {
                reductions::update(&self.program[*variable], *kind, &self.operand(term))
            }
            ExprKind::Assign(place, op, value) => {
                let is_list = matches!(value.kind, ExprKind::Binary(",", _));
                let value = if is_list { self.operand(value) } else { self.expression(value) };
                format!("{} {op} {value}", self.place(place, true))
            }
            ExprKind::Step(place, op, true) => format!("{}{op}", self.place(place, true)),
            ExprKind::Step(place, op, false) => format!("{op}{}", self.place(place, true)),
            ExprKind::Unary(op, inner) => format!("{op}{}", self.operand(inner)),
            ExprKind::Binary(op @ ("<" | "<=" | ">" | ">="), both)
                if both.iter().all(may_be_float_zero) =>
            {
                let [left, right] = both.each_ref().map(|it| self.operand(it));
                format!("__offramp_opaque({left}) {op} __offramp_opaque({right})")
            }
            ExprKind::Binary(op, both) => {
                let is_chain = matches!(both[0].kind, ExprKind::Binary(first, _) if first == *op);
                let left =
                    if is_chain { self.expression(&both[0]) } else { self.operand(&both[0]) };
                format!("{left} {op} {}", self.operand(&both[1]))
            }
            ExprKind::Select(all) => {
                let [condition, then, otherwise] = all.each_ref().map(|it| self.operand(it));
                format!("{condition} ? {then} : {otherwise}")
            }
            ExprKind::Cast(inner) => format!("({}){}", expr.ty, self.operand(inner)),
            ExprKind::Call(callee, arguments) => {
                let name = match callee {
                    Callee::Library(name) => match name.trim_end_matches('f') {
                        stem @ ("fmin" | "fmax" | "fmod" | "remainder") => {
                            &format!("__offramp_host_{stem}")
                        }
                        _ => name,
                    },
                    Callee::Defined(function) => &self.program.functions[*function].name,
                };
                let arguments: Vec<_> = arguments.iter().map(|it| self.operand(it)).collect();
                format!("{name}({})", arguments.join(", "))
            }
        }
    }

    fn operand(&self, expr: &Expr) -> String {
        let text = self.expression(expr);
        let is_compound = matches!(
            expr.kind,
            ExprKind::Assign(..)
                | ExprKind::Step(..)
                | ExprKind::Unary(..)
                | ExprKind::Binary(..)
                | ExprKind::Select(_)
        );
        if is_compound || text.starts_with('-') { format!("({text})") } else { text }
    }

    fn place(&self, place: &Place, writes: bool) -> String {
        let subscript = |expr: &Expr| match &expr.kind {
            ExprKind::Index(index) => index.to_string(),
            _ => format!("(long){}", self.operand(expr)),
        };
        let usage = match writes {
            true => Use::Write,
            false if self.guarded.contains(&place) => Use::Reread,
            false => Use::Read,
        };
        (self.element)(place, place.subscripts.iter().map(subscript).collect(), usage)
    }
}

fn may_be_float_zero(expr: &Expr) -> bool {
    fn is_far_from_zero(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Integer(value) => *value != 0,
            ExprKind::Float(value) => *value as f32 != 0.0,
            ExprKind::Cast(inner) | ExprKind::Unary("-", inner) if expr.ty.range().is_none() => {
                is_far_from_zero(inner)
            }
            _ => false,
        }
    }
    expr.ty.range().is_none() && !is_far_from_zero(expr)
}

/// The program's own functions that `bodies` call, directly or not, and that are not yet `printed`.
pub fn functions<'a>(
    program: &'a Program,
    bodies: impl Iterator<Item = &'a Stmt>,
    printed: &mut BTreeSet<usize>,
    out: &mut Text,
) {
    let mut called = BTreeSet::new();
    for body in bodies {
        body.walk_expressions(&mut |expr| {
            if let ExprKind::Call(Callee::Defined(function), _) = expr.kind {
                called.insert(function);
            }
        });
    }
    for index in called {
        if !printed.insert(index) {
            continue;
        }
        let function = &program.functions[index];
        functions(program, [&function.body].into_iter(), printed, out);
        let declare = |id| format!("{} {}", program[id].ty, program[id].name);
        let parameters: Vec<_> = function.parameters.iter().copied().map(declare).collect();
        out.line(format!(
            "static __device__ {} {}({}) {{",
            function.result,
            function.name,
            parameters.join(", ")
        ));
        let locals = function
            .body
            .variables(false)
            .into_iter()
            .filter(|it| !function.parameters.contains(it));
        locals.for_each(|local| out.line(format!("{};", declare(local))));
        let element = &|place: &Place, _, _| program[place.variable].name.clone();
        Printer { program, element, guard: &|_, _| None, guarded: Vec::new() }
            .statement(&function.body, out);
        out.line("}");
        out.line("");
    }
}
