//! Reading pointers as the objects that they point to.
//!
//! A pointer that the region sets stands for its target. One that walks stays in one row of one
//! array, so only its last subscript is a variable: its *offset*.

use std::collections::{HashMap, HashSet};

use clang_sys::*;

use super::expressions::{binary_operator, step};
use super::inline::Returned;
use super::objects::{Object, POINTER_BYTES};
use super::places::is_lvalue;
use super::{Reader, refuse, without_parentheses, wrapped};
use crate::native::clang::{CType, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Holder, Link, StmtKind, Type, VariableId};

type Key = (usize, String);

#[derive(Default)]
pub(super) struct Pointers {
    targets: HashMap<Key, (Object, Option<VariableId>)>,
    /// The keys of `targets`, the newest last.
    order: Vec<Key>,
    /// The host's own pointers whose values on entry are used, and those whose values are dropped.
    entered: HashSet<usize>,
    replaced: HashSet<usize>,
    /// The region's own pointers that walk.
    pub walking: HashSet<usize>,
}

pub(super) fn is_address(cursor: Cursor<'_>) -> bool {
    cursor.ty().is_pointer() || cursor.ty().is_array()
}

pub(super) fn target_type(pointer: Cursor<'_>) -> CType<'_> {
    if pointer.ty().is_array() { pointer.ty().element() } else { pointer.ty().pointee() }
}

fn key(pointer: &Object) -> Key {
    (pointer.identity, pointer.text.clone())
}

fn changes<T>(pointer: &Object, at: Cursor<'_>) -> Result<T> {
    refuse(at, format!("the pointer `{}` changes", pointer.text), remedy::SUBSCRIPT)
}

impl Reader {
    /// The pointers that `read` sets have no known target afterwards, since it may not have run.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let count = self.current.pointers.order.len();
        let result = read(self);
        let Pointers { targets, order, .. } = &mut self.current.pointers;
        order.drain(count..).for_each(|key| _ = targets.remove(&key));
        result
    }

    /// What a pointer points to.
    pub(super) fn target(&mut self, pointer: Cursor<'_>) -> Result<Object> {
        self.nested(pointer, |this| this.follow(without_parentheses(pointer)))
    }

    fn follow(&mut self, pointer: Cursor<'_>) -> Result<Object> {
        let unknown =
            || refuse(pointer, "it casts or chooses a pointer", "do that before the loop");
        if let Some(operand) = wrapped(pointer) {
            let is_same = is_address(operand) && target_type(operand).is_like(target_type(pointer));
            // What is wrong with a call, such as one of `malloc`, tells more.
            if !is_same && operand.kind == CXCursor_CallExpr {
                self.call(operand)?;
            }
            return if is_same { self.target(operand) } else { unknown() };
        }
        match (pointer.kind, &pointer.children()[..]) {
            (CXCursor_BinaryOperator, &[a, b]) => match (binary_operator(pointer), is_address(a)) {
                (op @ ("+" | "-"), true) => self.displaced(a, op, b),
                ("+", false) => self.displaced(b, "+", a),
                _ => unknown(),
            },
            (CXCursor_UnaryOperator, &[lvalue])
                if pointer.unary_operator() == CXUnaryOperator_AddrOf =>
            {
                self.object(lvalue)
            }
            (CXCursor_UnaryOperator, &[lvalue]) if let Some((op, is_after)) = step(pointer) => {
                let (mut target, offset) = self.walker(lvalue)?;
                let stepped =
                    Expr { ty: Type::LONG, kind: ExprKind::Step(offset.into(), op, is_after) };
                target.subscripts.pop();
                target.subscripts.push(stepped.cast(Type::ADDRESS));
                Ok(target)
            }
            (CXCursor_CXXThisExpr, _) => {
                self.current.this.clone().map_or_else(unknown, |it| Ok(it.0))
            }
            (CXCursor_CallExpr, _) if !is_lvalue(pointer) => match self.call(pointer)? {
                Returned::Object(target) => Ok(target),
                _ => unknown(),
            },
            _ if !is_lvalue(pointer) => unknown(),
            _ => {
                let (object, ty) = (self.object(pointer)?, pointer.ty());
                let declaration = pointer.referenced();
                let is_parameter = pointer.kind == CXCursor_DeclRefExpr
                    && declaration.kind == CXCursor_ParmDecl
                    && !declaration.ty().is_reference();
                if ty.is_array() && !is_parameter {
                    self.first_element(object, ty, pointer)
                } else if ty.is_pointer() && ty.volatile() != 0 {
                    refuse(pointer, format!("`{}` is volatile", object.text), remedy::MOVE_OUT)
                } else {
                    self.pointee(object, pointer)
                }
            }
        }
    }

    /// What the pointer that is stored in `pointer` points to.
    pub(super) fn pointee(&mut self, pointer: Object, at: Cursor<'_>) -> Result<Object> {
        Ok(self.target_and_offset(pointer, at)?.0)
    }

    fn target_and_offset(
        &mut self,
        mut pointer: Object,
        at: Cursor<'_>,
    ) -> Result<(Object, Option<VariableId>)> {
        let pointers = &mut self.current.pointers;
        if let Some(known) = pointers.targets.get(&key(&pointer)) {
            return Ok(known.clone());
        } else if pointer.holder == Holder::Region || pointers.replaced.contains(&pointer.identity)
        {
            let why = format!("where `{}` points depends on the path", pointer.text);
            return refuse(at, why, "declare it with its value, where it is used");
        }
        pointers.entered.insert(pointer.identity);
        pointer.is_vector = false;
        if !pointer.subscripts.is_empty() {
            let record = pointer.enter_member(POINTER_BYTES, at)?;
            pointer.links.push(Link { depth: pointer.sizes.len(), record });
            pointer.add_dimension(None);
            return Ok((pointer, None));
        }
        let walks =
            pointer.holder == Holder::Local && self.survey.stepped.contains(&pointer.identity);
        let offset = Object { holder: Holder::Offset, ..pointer.clone() };
        let offset = walks.then(|| self.intern(&offset, Type::LONG, None));
        pointer.is_pointer = true;
        pointer.add_dimension(None);
        if let Some(offset) = offset {
            pointer.subscripts[0] = self.program.load(offset).cast(Type::ADDRESS);
        }
        Ok((pointer, offset))
    }

    /// The target and the offset of a pointer that is about to move.
    fn walker(&mut self, lvalue: Cursor<'_>) -> Result<(Object, VariableId)> {
        let pointer = self.object(lvalue)?;
        match self.target_and_offset(pointer.clone(), lvalue)? {
            (target, Some(offset)) => Ok((target, offset)),
            _ => changes(&pointer, lvalue),
        }
    }

    /// `lvalue op= distance`.
    pub(super) fn advance(
        &mut self,
        lvalue: Cursor<'_>,
        op: &'static str,
        distance: Expr,
    ) -> Result<()> {
        let (place, distance) = (self.walker(lvalue)?.1.into(), distance.cast(Type::LONG));
        let kind = ExprKind::Assign(place, op, Box::new(distance));
        self.hoist(lvalue, StmtKind::Expr(Expr { ty: Type::LONG, kind }));
        Ok(())
    }

    /// `pointer = &target`.
    pub(super) fn point(
        &mut self,
        pointer: Object,
        mut target: Object,
        at: Cursor<'_>,
    ) -> Result<()> {
        let (pointers, identity) = (&self.current.pointers, pointer.identity);
        let is_free = match pointer.holder {
            _ if !pointer.subscripts.is_empty() => return changes(&pointer, at),
            Holder::Region => true,
            Holder::Local => {
                !pointers.entered.contains(&identity)
                    && self.survey.is_dead_after(identity, &self.current.span)
            }
            _ => return changes(&pointer, at),
        };
        if !is_free || pointers.targets.contains_key(&key(&pointer)) {
            return match (self.target_and_offset(pointer.clone(), at)?, target.subscripts.last()) {
                ((known, Some(offset)), Some(last)) if known.is_in_row_of(&target) => {
                    let assignment = self.program.assign(&self.at(at), offset, last.clone());
                    self.current.hoisted.push(assignment);
                    Ok(())
                }
                _ => changes(&pointer, at),
            };
        }
        let walks = pointers.walking.contains(&identity) || self.survey.stepped.contains(&identity);
        target = self.pinned(target, at);
        let last = target.subscripts.last_mut().filter(|_| walks && target.member.is_none());
        let offset = last.map(|last| {
            let offset = self.temporary(at, &pointer.text, last.clone().cast(Type::LONG));
            *last = self.program.load(offset).cast(Type::ADDRESS);
            offset
        });
        let pointers = &mut self.current.pointers;
        pointers.replaced.insert(identity);
        pointers.order.push(key(&pointer));
        pointers.targets.insert(key(&pointer), (target, offset));
        Ok(())
    }

    /// Two integers that differ as the pointers do, and how many units an element is.
    pub(super) fn positions(&mut self, pointers: [Cursor<'_>; 2]) -> Result<([Expr; 2], Expr)> {
        let (a, b) = (self.target(pointers[0])?, self.target(pointers[1])?);
        let last = |it: &Object| it.subscripts[it.subscripts.len() - 1].clone().cast(Type::LONG);
        if a.is_in_row_of(&b) {
            return Ok(([last(&a), last(&b)], Expr::integer(Type::LONG, 1)));
        }
        let is_known = |it: &Object| {
            it.subscripts.len() == 1
                && it.member.is_none()
                && it.holder == if it.is_pointer { Holder::Local } else { Holder::Memory }
        };
        let bytes = target_type(pointers[0]).bytes();
        if !is_known(&a) || !is_known(&b) || bytes <= 0 {
            return refuse(
                pointers[0],
                "it compares pointers to different arrays",
                "compare subscripts",
            );
        }
        let code = format!("((long)({}) - (long)({}))", b.code, a.code);
        let distance = self.computed(&a, &format!("{} - {}", b.text, a.text), Type::LONG, code);
        let bytes = Expr::integer(Type::LONG, bytes.into());
        let [a, b] = [a, b].map(|it| last(&it).with("*", bytes.clone()));
        Ok(([a, b.with("+", self.program.load(distance))], bytes))
    }
}
