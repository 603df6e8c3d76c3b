//! What a statement does with scalars, as seen from outside it.

use std::collections::BTreeSet;

use crate::syntax::{Expr, ExprKind, Stmt, StmtKind, VariableId};

type Variables = BTreeSet<VariableId>;

#[derive(Default)]
pub struct Scalars {
    /// Those that may be read before they are written.
    pub read_first: Variables,
    pub written: Variables,
    pub surely_written: Variables,
}

impl Scalars {
    pub fn of(statements: &[Stmt]) -> Self {
        let mut scalars = Self::default();
        statements.iter().for_each(|statement| scalars.run(statement));
        scalars
    }

    pub fn uses(&self, variable: &VariableId) -> bool {
        self.read_first.contains(variable) || self.written.contains(variable)
    }

    /// Whether either writes what the other uses.
    pub fn interferes_with(&self, other: &Self) -> bool {
        self.written.iter().any(|it| other.uses(it)) || other.written.iter().any(|it| self.uses(it))
    }

    /// Follows code that may not run, and returns what is surely written if it does.
    fn perhaps(&mut self, follow: impl FnOnce(&mut Self)) -> Variables {
        let before = self.surely_written.clone();
        follow(self);
        std::mem::replace(&mut self.surely_written, before)
    }

    fn run(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Expr(expr) | StmtKind::Return(expr) => self.evaluate(expr),
            StmtKind::Block(all) => all.iter().for_each(|inner| self.run(inner)),
            StmtKind::If(condition, sides) => {
                self.evaluate(condition);
                let [then, otherwise] =
                    sides.each_ref().map(|side| self.perhaps(|it| it.run(side)));
                self.surely_written = &then & &otherwise;
            }
            // A jump may skip any part of the body.
            StmtKind::Loop(source) => {
                self.run(&source.start);
                self.perhaps(|it| it.run(&source.body));
                for expr in source.step.iter().chain([&source.condition]) {
                    self.perhaps(|it| it.evaluate(expr));
                }
            }
            StmtKind::Declare(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Overflow => {}
        }
    }

    fn evaluate(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Binary("&&" | "||", both) => {
                self.evaluate(&both[0]);
                self.perhaps(|it| it.evaluate(&both[1]));
            }
            ExprKind::Select(all) => {
                self.evaluate(&all[0]);
                let [then, otherwise] =
                    [1, 2].map(|side| self.perhaps(|it| it.evaluate(&all[side])));
                self.surely_written = &then & &otherwise;
            }
            _ => expr.operands().for_each(|operand| self.evaluate(operand)),
        }
        let Some((place, writes)) = expr.place().filter(|(it, _)| it.subscripts.is_empty()) else {
            return;
        };
        let reads = !matches!(expr.kind, ExprKind::Assign(_, "=", _));
        if reads && !self.surely_written.contains(&place.variable) {
            self.read_first.insert(place.variable);
        }
        if writes {
            self.written.insert(place.variable);
            self.surely_written.insert(place.variable);
        }
    }
}
