//! Declaring, initialising and copying objects, which the typed form does one scalar at a time.

use std::iter::Peekable;
use std::slice::Iter;

use clang_sys::*;

use super::inline::Returned;
use super::objects::Object;
use super::places::{is_lvalue, moved};
use super::{Reader, refuse, scalar_type, wrapped};
use crate::native::clang::{CType, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Loop, Stmt, StmtKind, Type};

/// A longer array is filled or copied by a loop.
const MAX_UNROLLED: i64 = 4;
/// Each is a statement for the analysis.
const MAX_INITIALISERS: usize = 256;

type Initialisers<'a> = Peekable<Iter<'a, Cursor<'a>>>;

/// The fields of a structure that is made, copied and destroyed as one of C's is.
pub(super) fn plain_fields<'a>(ty: CType<'a>, at: Cursor<'_>) -> Result<Vec<Cursor<'a>>> {
    let is_special = |it: &Cursor<'_>| {
        it.virtual_method() != 0
            || (it.copies() || it.kind == CXCursor_Destructor) && it.defaulted() == 0
    };
    if ty.is_record() && ty.bases().is_empty() && !ty.methods().iter().any(is_special) {
        return Ok(ty.fields());
    }
    refuse(at, format!("it makes or copies a `{}`", ty.name()), remedy::PLAIN_DATA)
}

/// What a field is set to where nothing else says.
fn default_of(field: Cursor<'_>) -> Option<Cursor<'_>> {
    // What its type is written with, as an array's length, is a child too.
    let is_value = |it: &Cursor<'_>| {
        it.is_expression() && it.ty().is_like(field.ty()) && it.span().start > field.offset()
    };
    field.children().pop().filter(is_value)
}

impl Reader {
    /// A new object of the region's.
    pub(super) fn declare(
        &mut self,
        text: String,
        ty: CType<'_>,
        at: Cursor<'_>,
    ) -> Result<Object> {
        let object = self.fresh(text);
        self.declare_scalars(object.clone(), ty, at)?;
        Ok(object)
    }

    fn declare_scalars(&mut self, object: Object, ty: CType<'_>, at: Cursor<'_>) -> Result<()> {
        if ty.is_array() {
            let element = self.first_element(object, ty, at)?;
            self.declare_scalars(element, ty.element(), at)?;
        } else if ty.is_record() {
            for field in plain_fields(ty, at)? {
                let member = self.field(object.clone(), field, at)?;
                self.declare_scalars(member, field.ty(), at)?;
            }
        } else if !ty.is_pointer() {
            let variable = self.scalar(object, ty, at)?.variable;
            self.hoist(at, StmtKind::Declare(variable));
        }
        Ok(())
    }

    /// A temporary that holds the value of `cursor`.
    pub(super) fn materialised(&mut self, cursor: Cursor<'_>) -> Result<Object> {
        let object = self.declare("value".into(), cursor.ty(), cursor)?;
        self.initialise(object.clone(), cursor.ty(), cursor)?;
        Ok(object)
    }

    /// What a reference is bound to.
    pub(super) fn referent(&mut self, value: Cursor<'_>) -> Result<Object> {
        if is_lvalue(value) {
            return self.in_order(value, Self::object).map(|it| self.pinned(it, value));
        }
        // These are lvalues too, which a copy would not stand for.
        let innermost = std::iter::successors(Some(value), |&it| {
            wrapped(it).filter(|inner| inner.ty().is_like(it.ty()))
        });
        let innermost = innermost.last().unwrap_or(value);
        let is_operator = match innermost.kind {
            CXCursor_BinaryOperator => innermost.binary_operator() >= CXBinaryOperator_Assign,
            CXCursor_UnaryOperator => (CXUnaryOperator_PreInc..=CXUnaryOperator_PreDec)
                .contains(&innermost.unary_operator()),
            CXCursor_ConditionalOperator => innermost.children()[1..]
                .iter()
                .all(|&it| is_lvalue(it) || it.kind == CXCursor_ConditionalOperator),
            kind => kind == CXCursor_CompoundAssignOperator || is_lvalue(innermost),
        };
        if is_operator {
            return refuse(value, "it binds a reference to an operator's result", "copy the value");
        }
        self.materialised(value)
    }

    /// Gives a new object its first value.
    pub(super) fn initialise(
        &mut self,
        object: Object,
        ty: CType<'_>,
        value: Cursor<'_>,
    ) -> Result<()> {
        self.nested(value, |this| match (value.kind, &value.children()[..]) {
            (CXCursor_InitListExpr, all) if all.len() > MAX_INITIALISERS => {
                refuse(value, "it has a long initialiser", remedy::MOVE_OUT)
            }
            (CXCursor_InitListExpr, &[one])
                if one.ty().is_like(ty) || !ty.is_array() && !ty.is_record() =>
            {
                this.initialise(object, ty, one)
            }
            (CXCursor_InitListExpr, all)
                if all
                    .iter()
                    .any(|it| it.ty().kind == CXType_Void && it.kind == CXCursor_UnexposedExpr) =>
            {
                this.designate(object, ty, all, value)
            }
            (CXCursor_InitListExpr, all) => {
                this.fill(object, ty, &mut all.iter().peekable(), value)
            }
            _ if let Some(scalar) = scalar_type(ty) => {
                let (value, at) = (this.expression(value)?.cast(scalar), value);
                this.store(object, ty, value, at)
            }
            _ if ty.is_pointer() => {
                let target = this.in_order(value, Self::target)?;
                this.point(object, target, value)
            }
            _ if is_lvalue(value) => {
                let source = this.in_order(value, Self::object)?;
                this.copy(object, source, ty, value)
            }
            (CXCursor_CompoundLiteralExpr, &[.., list]) => this.initialise(object, ty, list),
            _ if let Some(inner) = wrapped(value)
                .filter(|it| it.ty().is_like(ty) || it.kind == CXCursor_InitListExpr) =>
            {
                this.initialise(object, ty, inner)
            }
            (CXCursor_ConditionalOperator, &[condition, then, otherwise]) => {
                let condition = this.expression(condition)?;
                let mut side = |it| {
                    this.apart(|this| this.scoped(|this| this.initialise(object.clone(), ty, it)))
                };
                let (then, otherwise) = (side(then)?.0, side(otherwise)?.0);
                this.current.hoisted.push(Stmt::branch(
                    &this.at(value),
                    condition,
                    then,
                    otherwise,
                ));
                Ok(())
            }
            (CXCursor_CallExpr, _) => this.construct(object, ty, value),
            _ => refuse(
                value,
                format!("it makes a `{}` in a way that is not analysed", ty.name()),
                remedy::PLAIN_DATA,
            ),
        })
    }

    fn construct(&mut self, object: Object, ty: CType<'_>, call: Cursor<'_>) -> Result<()> {
        let (function, arguments) = (call.referenced(), call.arguments());
        match (function.kind, &arguments[..]) {
            // A copy that C++ may leave out names no constructor.
            (_, &[source]) if !function.is_function() && source.ty().is_like(ty) => {
                self.initialise(object, ty, source)
            }
            (CXCursor_Constructor, &[source]) if function.copies() => {
                self.initialise(object, ty, source)
            }
            (CXCursor_Constructor, []) if function.defaulted() != 0 => self.clear(object, ty, call),
            (CXCursor_Constructor, _) if ty.is_record() => {
                self.inline(call, function, Some(object), &arguments).map(drop)
            }
            _ => match self.call(call)? {
                Returned::Object(result) => self.copy(object, result, ty, call),
                _ => refuse(call, "it has a call that is not analysed", remedy::MOVE_OUT),
            },
        }
    }

    /// Runs a constructor's initialisers, which libclang lists as members and values in turn.
    pub(super) fn construct_members(
        &mut self,
        object: &Object,
        constructor: Cursor<'_>,
    ) -> Result<()> {
        let children = constructor.children();
        let delegates = |(at, it): (usize, &Cursor<'_>)| {
            it.is_expression()
                && children[..at].last().is_none_or(|it| it.kind != CXCursor_MemberRef)
        };
        if children.iter().enumerate().any(delegates) {
            return refuse(constructor, "a constructor calls another", "initialise each member");
        }
        for field in plain_fields(constructor.parent().ty(), constructor)? {
            let is_own = |pair: &&[Cursor<'_>]| {
                pair[0].kind == CXCursor_MemberRef && pair[0].name() == field.name()
            };
            let member = self.field(object.clone(), field, constructor)?;
            match children.windows(2).find(is_own) {
                Some(pair) => self.initialise(member, field.ty(), pair[1])?,
                None => self.set_default(member, field, constructor)?,
            }
        }
        Ok(())
    }

    /// `{ .x = 1, .y = 2 }`.
    fn designate(
        &mut self,
        object: Object,
        ty: CType<'_>,
        all: &[Cursor<'_>],
        at: Cursor<'_>,
    ) -> Result<()> {
        let pair = |it: &Cursor<'_>| matches!(it.children()[..], [name, _] if name.kind == CXCursor_MemberRef);
        if !all.iter().all(pair) {
            return refuse(
                at,
                "it has designators that are not analysed",
                "name one member with each value",
            );
        }
        for field in plain_fields(ty, at)? {
            let member = self.field(object.clone(), field, at)?;
            match all.iter().map(|it| it.children()).rfind(|it| it[0].name() == field.name()) {
                Some(pair) => self.initialise(member, field.ty(), pair[1])?,
                None => self.set_default(member, field, at)?,
            }
        }
        Ok(())
    }

    /// Takes as many of a list's values as the parts of `object` need.
    fn fill(
        &mut self,
        object: Object,
        ty: CType<'_>,
        values: &mut Initialisers<'_>,
        at: Cursor<'_>,
    ) -> Result<()> {
        if ty.is_record() {
            for field in plain_fields(ty, at)? {
                let member = self.field(object.clone(), field, at)?;
                match values.peek() {
                    Some(_) => self.fill_part(member, field.ty(), values, at)?,
                    None => self.set_default(member, field, at)?,
                }
            }
            return Ok(());
        } else if !ty.is_array() {
            return self.clear(object, ty, at);
        }
        let (first, mut done) = (self.first_element(object, ty, at)?, 0);
        let element = |index| moved(first.clone(), "+", index, ty.element(), at);
        while done < ty.length() && values.peek().is_some() {
            self.fill_part(
                element(Expr::integer(Type::LONG, done.into()))?,
                ty.element(),
                values,
                at,
            )?;
            done += 1;
        }
        self.each_index(done..ty.length(), at, |this, index| {
            this.clear(element(index)?, ty.element(), at)
        })
    }

    fn fill_part(
        &mut self,
        part: Object,
        ty: CType<'_>,
        values: &mut Initialisers<'_>,
        at: Cursor<'_>,
    ) -> Result<()> {
        let has_braces = |it: &Cursor<'_>| {
            !ty.is_array() && !ty.is_record()
                || it.ty().is_like(ty)
                || it.kind == CXCursor_InitListExpr
        };
        let is_aggregate =
            ty.methods().iter().all(|it| it.kind != CXCursor_Constructor || it.defaulted() != 0);
        match values.next_if(|it| has_braces(it)).copied() {
            // The list is shown as it was written, without the constructor that it may call.
            Some(value) if is_aggregate || value.kind != CXCursor_InitListExpr => {
                self.initialise(part, ty, value)
            }
            None if is_aggregate => self.fill(part, ty, values, at),
            _ => refuse(
                at,
                format!("it makes a `{}` from a list", ty.name()),
                "name the constructor",
            ),
        }
    }

    fn set_default(&mut self, member: Object, field: Cursor<'_>, at: Cursor<'_>) -> Result<()> {
        // It may name other members, and `this` is not the object yet.
        match default_of(field) {
            Some(value) => {
                let this = self.current.this.take();
                let result = self.initialise(member, field.ty(), value);
                self.current.this = this;
                result
            }
            // An instance of a template does not show its initialisers.
            None if self
                .text(field.offset()..field.span().end)
                .iter()
                .any(|it| b"={".contains(it))
                || self.source[field.span().end..]
                    .trim_ascii_start()
                    .first()
                    .is_some_and(|it| b"={".contains(it)) =>
            {
                refuse(
                    at,
                    format!("the initialiser of `{}` is not analysed", field.name()),
                    "give it a value here",
                )
            }
            None => self.clear(member, field.ty(), at),
        }
    }

    /// Gives it the value that it has without an initialiser, or zero. A pointer stays unknown.
    fn clear(&mut self, object: Object, ty: CType<'_>, at: Cursor<'_>) -> Result<()> {
        let is_own = |it: &Cursor<'_>| {
            it.kind == CXCursor_Constructor && it.defaulted() == 0 && !it.copies()
        };
        let defaults =
            |it: &Cursor<'_>| it.arguments().iter().all(|it| it.initialiser().is_expression());
        match scalar_type(ty) {
            Some(scalar) => self.store(object, ty, Expr::integer(Type::INT, 0).cast(scalar), at),
            None if ty.is_pointer() => Ok(()),
            None if let Some(constructor) =
                ty.methods().into_iter().filter(is_own).find(defaults) =>
            {
                self.inline(at, constructor, Some(object), &[]).map(drop)
            }
            None if ty.is_array() || ty.is_record() => {
                self.fill(object, ty, &mut [].iter().peekable(), at)
            }
            None => refuse(at, format!("it makes a `{}`", ty.name()), remedy::PLAIN_DATA),
        }
    }

    pub(super) fn store(
        &mut self,
        object: Object,
        ty: CType<'_>,
        value: Expr,
        at: Cursor<'_>,
    ) -> Result<()> {
        let place = self.scalar(object, ty, at)?;
        self.current.hoisted.push(Stmt::assign(&self.at(at), place, value));
        Ok(())
    }

    /// The two are the same object, or lie apart.
    pub(super) fn copy(
        &mut self,
        to: Object,
        from: Object,
        ty: CType<'_>,
        at: Cursor<'_>,
    ) -> Result<()> {
        let (to, from) = (self.pinned(to, at), self.pinned(from, at));
        if ty.is_array() {
            let both = [self.first_element(to, ty, at)?, self.first_element(from, ty, at)?];
            self.each_index(0..ty.length(), at, |this, index| {
                let [to, from] =
                    both.clone().map(|it| moved(it, "+", index.clone(), ty.element(), at));
                this.copy(to?, from?, ty.element(), at)
            })
        } else if ty.is_pointer() {
            let target = self.pointee(from, at)?;
            self.point(to, target, at)
        } else if let Some(scalar) = scalar_type(ty) {
            let value = Expr { ty: scalar, kind: ExprKind::Load(self.scalar(from, ty, at)?) };
            self.store(to, ty, value, at)
        } else {
            plain_fields(ty, at)?.into_iter().try_for_each(|field| {
                let (to, from) =
                    (self.field(to.clone(), field, at)?, self.field(from.clone(), field, at)?);
                self.copy(to, from, field.ty(), at)
            })
        }
    }

    fn each_index(
        &mut self,
        indices: std::ops::Range<i64>,
        at: Cursor<'_>,
        mut visit: impl FnMut(&mut Self, Expr) -> Result<()>,
    ) -> Result<()> {
        let constant = |value: i64| Expr::integer(Type::LONG, value.into());
        if indices.end - indices.start <= MAX_UNROLLED {
            return indices.into_iter().try_for_each(|index| visit(self, constant(index)));
        }
        let (counter, at) = (self.program.add_scalar("element", Type::LONG, None), self.at(at));
        let index = self.program.load(counter).with("+", constant(indices.start));
        let body = Stmt::block(&at, self.apart(|this| visit(this, index))?.0);
        let source = Loop::counting(counter, constant(indices.end - indices.start), body);
        self.current.hoisted.push(Stmt::repeat(&at, source));
        Ok(())
    }
}
