//! Reading statements.

use clang_sys::*;

use super::expressions::{binary_operator, step};
use super::objects::Object;
use super::pointers::is_address;
use super::survey::first_operand;
use super::{Reader, declaration_of, refuse, scalar_type, wrapped};
use crate::native::clang::Cursor;
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Loop, Stmt, StmtKind, Type};

impl Reader {
    /// A statement that is a scope of its own.
    pub(super) fn statement(&mut self, cursor: Cursor<'_>) -> Result<Stmt> {
        let (mut all, ()) = self.apart(|this| this.scoped(|this| this.run(cursor)))?;
        Ok(if all.len() == 1 { all.remove(0) } else { Stmt::block(&self.at(cursor), all) })
    }

    /// Hoists all that a statement does.
    pub(super) fn run(&mut self, cursor: Cursor<'_>) -> Result<()> {
        let unknown =
            || refuse(cursor, "it has a kind of statement that is not analysed", remedy::MOVE_OUT);
        self.nested(cursor, |this| {
            let kind = match (cursor.kind, &cursor.children()[..]) {
                (CXCursor_CompoundStmt | CXCursor_NullStmt, all)
                | (CXCursor_UnexposedStmt, all @ [_]) => {
                    return this.scoped(|this| all.iter().try_for_each(|&inner| this.run(inner)));
                }
                (CXCursor_DeclStmt, all) => {
                    return all.iter().try_for_each(|&it| this.declaration(it));
                }
                (CXCursor_IfStmt, &[condition, then, ref otherwise @ ..])
                    if this.is_plain_if(cursor, condition, then) =>
                {
                    let (condition, then) = (this.expression(condition)?, this.statement(then)?);
                    let otherwise =
                        otherwise.iter().map(|&it| this.statement(it)).collect::<Result<_>>()?;
                    Stmt::branch(&then.at.clone(), condition, vec![then], otherwise).kind
                }
                (CXCursor_ForStmt, &[ref header @ .., body])
                    if header.iter().all(|it| it.kind != CXCursor_VarDecl) =>
                {
                    let [start, condition, step] = this.header_parts(cursor, header);
                    return this.scoped(|this| this.repeat(cursor, [start, condition, step], body));
                }
                (CXCursor_WhileStmt, &[condition, body])
                | (CXCursor_DoStmt, &[body, condition]) => {
                    return this
                        .scoped(|this| this.repeat(cursor, [None, Some(condition), None], body));
                }
                (CXCursor_CXXForRangeStmt, &[variable, range, body])
                    if !this.has_hidden_statement(cursor) =>
                {
                    return this.scoped(|this| this.each_element(cursor, variable, range, body));
                }
                (CXCursor_BreakStmt, _) => StmtKind::Break,
                (CXCursor_ContinueStmt, _) => StmtKind::Continue,
                (CXCursor_ReturnStmt, value) if !this.current.callees.is_empty() => {
                    StmtKind::Return(this.returned(value.first().copied())?)
                }
                (CXCursor_ReturnStmt | CXCursor_GotoStmt, _) => {
                    return refuse(cursor, "it can be left early", remedy::NO_JUMP);
                }
                (CXCursor_SwitchStmt, _) => return refuse(cursor, "it has a `switch`", "use `if`"),
                _ if cursor.is_expression() => return this.effects(cursor),
                _ => return unknown(),
            };
            this.hoist(cursor, kind);
            Ok(())
        })
    }

    /// libclang does not show the statement in `for (statement; variable : range)`.
    pub fn has_hidden_statement(&self, cursor: Cursor<'_>) -> bool {
        let gap = |variable: &Cursor<'_>| cursor.span().start..variable.span().start;
        cursor.kind == CXCursor_CXXForRangeStmt
            && cursor.children().first().is_some_and(|it| self.semicolons(gap(it)) > 0)
    }

    /// Not `if constexpr`, nor one that declares something.
    fn is_plain_if(&self, whole: Cursor<'_>, condition: Cursor<'_>, then: Cursor<'_>) -> bool {
        let opening = self.text(whole.span().start..condition.span().start);
        condition.is_expression()
            && !opening.windows(5).any(|it| it == b"const")
            && self.semicolons(condition.span().end..then.span().start) == 0
    }

    /// Hoists an expression whose value is not used.
    pub(super) fn effects(&mut self, cursor: Cursor<'_>) -> Result<()> {
        let ty = cursor.ty();
        self.nested(cursor, |this| match (binary_operator(cursor), &cursor.children()[..]) {
            _ if let Some(inner) = wrapped(cursor) => this.effects(inner),
            (",", &[first, second]) => this.effects(first).and_then(|()| this.effects(second)),
            ("=", &[pointer, value]) if is_address(cursor) => {
                let (target, pointer) =
                    (this.in_order(value, Self::target)?, this.object(pointer)?);
                this.point(pointer, target, cursor)
            }
            (op @ ("+=" | "-="), &[pointer, distance]) if is_address(cursor) => {
                let distance = this.expression(distance)?;
                this.advance(pointer, op, distance)
            }
            (_, &[pointer]) if let Some((op, _)) = step(cursor).filter(|_| is_address(cursor)) => {
                this.advance(
                    pointer,
                    if op == "++" { "+=" } else { "-=" },
                    Expr::integer(Type::LONG, 1),
                )
            }
            ("=", &[to, from]) if ty.is_record() => this.assign_record(to, from).map(drop),
            _ if cursor.kind == CXCursor_CallExpr => this.call(cursor).map(|it| {
                it.value().into_iter().for_each(|it| this.hoist(cursor, StmtKind::Expr(it)));
            }),
            _ => this.expression(cursor).map(|it| this.hoist(cursor, StmtKind::Expr(it))),
        })
    }

    fn repeat(
        &mut self,
        whole: Cursor<'_>,
        header: [Option<Cursor<'_>>; 3],
        body: Cursor<'_>,
    ) -> Result<()> {
        let ([start, condition, step], at) = (header, self.at(whole));
        let outside = self.make_private(whole)?;
        let (mut start, _) = self.apart(|this| start.map(|it| this.run(it)).transpose())?;
        let (test, condition) = self.apart(|this| {
            this.scoped(|this| condition.map(|it| this.expression(it)).transpose())
        })?;
        let (mut body, always) = (self.statement(body)?, Expr::integer(Type::INT, 1));
        let (steps, _) =
            self.apart(|this| this.scoped(|this| step.map(|it| this.effects(it)).transpose()))?;
        outside.into_iter().for_each(|(key, object)| match object {
            Some(object) => _ = self.current.bound.insert(key, object),
            None => _ = self.current.bound.remove(&key),
        });

        let too_hard = || {
            refuse(
                whole,
                "its test or its step calls a helper that uses memory",
                "call that in the body",
            )
        };
        let mut step = None::<Expr>;
        for statement in steps {
            match statement.kind {
                StmtKind::Declare(_) => start.push(statement),
                StmtKind::Expr(next) => {
                    step = Some(step.map_or(next.clone(), |first| Expr {
                        ty: next.ty,
                        ..first.with(",", next)
                    }));
                }
                _ => return too_hard(),
            }
        }
        let (mut condition, tests_first) =
            (condition.unwrap_or(always.clone()), whole.kind != CXCursor_DoStmt);
        body = without_continues(body);
        let test = match as_one_expression(&test, &condition) {
            Some(whole) => {
                condition = whole;
                Vec::new()
            }
            None => test,
        };
        if !test.is_empty() && !tests_first {
            return too_hard();
        } else if !test.is_empty() {
            let leave = vec![Stmt { at: at.clone(), kind: StmtKind::Break }];
            let leave = Stmt::branch(
                &at,
                std::mem::replace(&mut condition, always).inverted(),
                leave,
                Vec::new(),
            );
            body = Stmt::block(&at, [test, vec![leave, body]].concat());
        }
        self.hoist_loop(
            whole,
            Loop { tests_first, ..Loop::new(Stmt::block(&at, start), condition, step, body) },
        );
        Ok(())
    }

    pub(super) fn hoist_loop(&mut self, whole: Cursor<'_>, source: Loop) {
        let directive = self.directives.get(&whole.span().start);
        let reductions = directive.map(|it| it.reductions.clone()).unwrap_or_default();
        let source = Loop { is_in_source: self.current.callees.is_empty(), reductions, ..source };
        self.hoist(whole, StmtKind::Loop(Box::new(source)));
    }

    /// OpenMP leaves its private variables as they were. Returns what their names stood for.
    fn make_private(&mut self, whole: Cursor<'_>) -> Result<Vec<(usize, Option<Object>)>> {
        let directive =
            self.directives.get(&whole.span().start).filter(|_| self.semantics.has_openmp);
        let Some(directive) = directive.cloned() else { return Ok(Vec::new()) };
        let all = whole.descendants();
        let loops =
            all.iter().filter(|it| it.kind == CXCursor_ForStmt).take(directive.private_counters);
        let counters: Vec<_> = loops.filter_map(|it| first_operand(it.children()[0])).collect();
        let mut outside = Vec::new();
        for &name in all.iter().filter(|it| it.kind == CXCursor_DeclRefExpr) {
            let key = declaration_of(name);
            if (counters.contains(&key) || directive.private.contains(&name.name()))
                && !whole.span().contains(&key)
                && outside.iter().all(|(known, _)| *known != key)
            {
                let object = self.declare(name.name(), name.ty(), name)?;
                outside.push((key, self.current.bound.insert(key, object)));
            }
        }
        Ok(outside)
    }

    /// libclang leaves out the parts that a `for` lacks, so only the semicolons tell the rest apart.
    fn header_parts<'a>(&self, whole: Cursor<'a>, parts: &[Cursor<'a>]) -> [Option<Cursor<'a>>; 3] {
        let (mut placed, mut slot, mut done) = ([None; 3], 0, whole.span().start);
        for &part in parts {
            slot += self.semicolons(done..part.span().start);
            placed[slot] = Some(part);
            // A declaration includes its semicolon.
            slot += usize::from(part.kind == CXCursor_DeclStmt);
            done = part.span().end;
        }
        placed
    }

    fn declaration(&mut self, cursor: Cursor<'_>) -> Result<()> {
        let is_constant = cursor.ty().constant() != 0
            && scalar_type(cursor.ty()).is_some()
            && cursor.evaluate().is_some();
        match cursor.kind {
            CXCursor_TypedefDecl | CXCursor_TypeAliasDecl
                if !cursor.ty().is_array() && !cursor.ty().is_pointer() =>
            {
                Ok(())
            }
            CXCursor_VarDecl
                if cursor.attributes() == 0 && (cursor.global_storage() == 0 || is_constant) =>
            {
                let value = Some(cursor.initialiser()).filter(|it| it.is_expression());
                let object = self.variable(cursor, value)?;
                self.current.bound.insert(cursor.offset(), object);
                Ok(())
            }
            _ => refuse(
                cursor,
                format!("`{}` is not a plain local variable", cursor.name()),
                remedy::MOVE_OUT,
            ),
        }
    }

    /// What a new variable or parameter stands for.
    pub(super) fn variable(
        &mut self,
        declaration: Cursor<'_>,
        value: Option<Cursor<'_>>,
    ) -> Result<Object> {
        let ty = match (declaration.ty(), value) {
            (ty, Some(value)) if ty.is_reference() => return self.referent(value),
            // A parameter that is written as an array is a pointer.
            (ty, Some(value)) if ty.is_array() && declaration.kind == CXCursor_ParmDecl => {
                if ty.element().is_variable_array() {
                    return refuse(
                        declaration,
                        "a helper takes an array of variable length",
                        "pass a pointer to its elements",
                    );
                }
                let (pointer, target) =
                    (self.fresh(declaration.name()), self.in_order(value, Self::target)?);
                self.note_walking(declaration, &pointer);
                return self.point(pointer.clone(), target, value).map(|()| pointer);
            }
            (ty, _) => ty,
        };
        let object = self.declare(declaration.name(), ty, declaration)?;
        self.note_walking(declaration, &object);
        value.map(|value| self.initialise(object.clone(), ty, value)).transpose()?;
        Ok(object)
    }

    fn note_walking(&mut self, declaration: Cursor<'_>, object: &Object) {
        let walks = self.survey.stepped.contains(&declaration.offset());
        self.current.pointers.walking.extend(walks.then_some(object.identity));
    }

    /// `to = from`.
    pub(super) fn assign_record(&mut self, to: Cursor<'_>, from: Cursor<'_>) -> Result<Object> {
        let source = self.in_order(from, Self::object)?;
        let source = self.pinned(source, from);
        let target = self.in_order(to, Self::object)?;
        let target = self.pinned(target, to);
        self.copy(target.clone(), source, to.ty(), to).map(|()| target)
    }
}

/// `value` with the integer temporaries that `hoisted` sets replaced, if that is all that it does.
fn as_one_expression(hoisted: &[Stmt], value: &Expr) -> Option<Expr> {
    const MAX_NODES: usize = 200;
    let own: Vec<_> = hoisted.iter().flat_map(Stmt::declared).collect();
    let whole =
        hoisted.iter().rev().try_fold(value.clone(), |value, statement| match &statement.kind {
            StmtKind::Declare(_) => Some(value),
            StmtKind::Expr(Expr { ty, kind: ExprKind::Assign(place, "=", part) }) => {
                let is_plain = own.contains(&place.variable)
                    && !ty.is_float()
                    && part.is_pure()
                    && value.is_pure();
                let whole = is_plain.then(|| {
                    value.replaced(&|it| (it == place.variable).then(|| (**part).clone()))
                });
                whole.filter(|it| it.node_count() <= MAX_NODES)
            }
            _ => None,
        });
    whole.filter(|it| !own.iter().any(|&variable| it.mentions(variable)))
}

/// Turns `if (c) continue; rest` in a loop's body into `if (c) {} else rest`.
pub(super) fn without_continues(body: Stmt) -> Stmt {
    let mut rest = Vec::new();
    for statement in body.flattened().into_iter().rev() {
        let mut statement = statement.clone();
        if let StmtKind::If(_, sides) = &mut statement.kind
            && let [before @ .., Stmt { kind: StmtKind::Continue, .. }] = &sides[0].flattened()[..]
        {
            let then = Stmt::block(&body.at, before.iter().copied().cloned().collect());
            rest.push(sides[1].clone());
            **sides = [then, Stmt::block(&body.at, rest.drain(..).rev().collect())];
        }
        rest.push(statement);
    }
    Stmt::block(&body.at, rest.into_iter().rev().collect())
}
