//! The typed form as C++.

use std::collections::BTreeSet;

use super::{Text, reductions};
use crate::syntax::{Callee, Expr, ExprKind, Place, Program, Stmt, StmtKind, Type};

pub struct Printer<'a> {
    pub program: &'a Program,
    /// Prints a variable, or its element with the given subscripts, and hears if that is written.
    pub element: &'a dyn Fn(&Place, Vec<String>, bool) -> String,
}

impl Printer<'_> {
    /// Declarations are left to the caller, who puts them all first.
    pub fn statement(&self, statement: &Stmt, out: &mut Text) {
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
                let condition = self.expression(&source.condition);
                out.line(match &source.step {
                    Some(step) => format!("for (; {condition}; {}) {{", self.expression(step)),
                    None if source.tests_first => format!("while ({condition}) {{"),
                    None => "do {".into(),
                });
                self.statement(&source.body, out);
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
                            &format!("__offramp_{stem}")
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
        (self.element)(place, place.subscripts.iter().map(subscript).collect(), writes)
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
        Printer { program, element }.statement(&function.body, out);
        out.line("}");
        out.line("");
    }
}
