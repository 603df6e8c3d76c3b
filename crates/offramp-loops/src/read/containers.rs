//! `std::vector`, `std::array` and the range-based `for`.
//!
//! A vector is read by its layout, which libstdc++ and libc++ share: a pointer to its first
//! element, and one past its last.

use clang_sys::*;

use super::inline::Returned;
use super::objects::{Member, Object, POINTER_BYTES};
use super::places::moved;
use super::statements::without_continues;
use super::{Reader, refuse, scalar_type};
use crate::index::Index;
use crate::native::clang::{CType, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Holder, Loop, Place, Stmt, Type};

const VECTOR_BYTES: i64 = 3 * POINTER_BYTES;

#[derive(Clone, Copy)]
pub(super) enum Container<'a> {
    Vector(CType<'a>),
    /// With the field that holds its elements.
    Array(Cursor<'a>),
    Plain(CType<'a>),
}

impl<'a> Container<'a> {
    pub fn of(ty: CType<'a>) -> Option<Self> {
        let name = ty.name();
        if name.starts_with("std::vector<") {
            let is_usual = ty.bytes() == VECTOR_BYTES
                && ty.template_argument(0).kind != CXType_Bool
                && ty.template_argument(1).name().starts_with("std::allocator<");
            is_usual.then_some(Self::Vector(ty))
        } else if name.starts_with("std::array<") {
            ty.fields().pop().filter(|it| it.ty().is_array()).map(Self::Array)
        } else {
            (ty.kind == CXType_ConstantArray).then_some(Self::Plain(ty))
        }
    }

    fn element(self) -> CType<'a> {
        match self {
            Self::Vector(ty) => ty.template_argument(0),
            Self::Array(field) => field.ty().element(),
            Self::Plain(ty) => ty.element(),
        }
    }
}

/// One of the pointers of a vector that is an element, or a member of one.
fn word(mut vector: Object, ty: CType<'_>, position: i64) -> Object {
    let record = Some(ty.declaration().identity());
    let whole = Member { record, record_bytes: VECTOR_BYTES, offset: 0, indices: Vec::new() };
    vector.member.get_or_insert(whole).offset += position * POINTER_BYTES;
    vector
}

impl Reader {
    pub(super) fn call_container(
        &mut self,
        call: Cursor<'_>,
        container: Container<'_>,
        object: Object,
        arguments: &[Cursor<'_>],
    ) -> Result<Returned> {
        let (name, one) = (call.referenced().name(), Expr::integer(Type::ADDRESS, 1));
        let object = if name == "operator[]" { object } else { self.pinned(object, call) };
        let size = |this: &mut Self| this.size(container, object.clone(), call);
        let index = match (&*name, arguments, container) {
            ("operator[]", &[index], _) => self.expression(index)?,
            ("data" | "front", [], _) | ("begin", [], Container::Array(_)) => {
                Expr::integer(Type::ADDRESS, 0)
            }
            ("end", [], Container::Array(_)) => size(self)?,
            ("back", [], _) => size(self)?.with("-", one),
            ("size", [], _) => return size(self).map(Returned::Value),
            ("empty", [], _) => return size(self).map(|it| Returned::Value(it.inverted())),
            ("at", ..) => return refuse(call, "it calls `at`, which may throw", "use `[]`"),
            ("begin" | "end", ..) => {
                return refuse(call, "it uses an iterator", "use `[]`, or a range-based `for`");
            }
            _ => {
                return refuse(
                    call,
                    format!("it calls `{name}` on `{}`", object.text),
                    remedy::MOVE_OUT,
                );
            }
        };
        let first = self.first(container, object, call)?;
        moved(first, "+", index, container.element(), call).map(Returned::Object)
    }

    fn first(
        &mut self,
        container: Container<'_>,
        object: Object,
        at: Cursor<'_>,
    ) -> Result<Object> {
        match container {
            Container::Plain(ty) => self.first_element(object, ty, at),
            Container::Array(field) => {
                let text = object.text.clone();
                let elements = Object { text, ..self.field(object, field, at)? };
                self.first_element(elements, field.ty(), at)
            }
            Container::Vector(ty) if !object.subscripts.is_empty() => {
                Ok(Object { is_vector: true, ..self.pointee(word(object, ty, 0), at)? })
            }
            Container::Vector(_) => {
                let size = self.size(container, object.clone(), at).ok().and_then(|it| it.scalar());
                let sizes = vec![size.map(|it| Index::name(&self.program[it].name))];
                Ok(Object { sizes, ..self.pointee(object, at)? })
            }
        }
    }

    fn size(&mut self, container: Container<'_>, object: Object, at: Cursor<'_>) -> Result<Expr> {
        let constant = |value: i64| Expr::integer(Type::ADDRESS, value.into());
        let bytes = container.element().bytes();
        match container {
            Container::Plain(ty) => Ok(constant(ty.length())),
            Container::Array(field) => Ok(constant(field.ty().length())),
            Container::Vector(ty) if !object.subscripts.is_empty() => {
                let mut load = |position| {
                    let mut word = word(object.clone(), ty, position);
                    let record = word.enter_member(POINTER_BYTES, at)?;
                    let place = Place {
                        variable: self.intern(&word, Type::ADDRESS, record),
                        subscripts: word.subscripts,
                    };
                    Result::<_>::Ok(Expr { ty: Type::ADDRESS, kind: ExprKind::Load(place) })
                };
                Ok(load(1)?.with("-", load(0)?).with("/", constant(bytes)))
            }
            Container::Vector(_) if object.holder == Holder::Memory => {
                let code = format!("__offramp_vector_size({}, {bytes})", object.code);
                let size =
                    self.computed(&object, &format!("{}.size()", object.text), Type::ADDRESS, code);
                Ok(self.program.load(size))
            }
            Container::Vector(_) => refuse(
                at,
                format!("it asks for the size of `{}`", object.text),
                "keep that in a variable",
            ),
        }
    }

    /// `for (variable : range) body`.
    pub(super) fn each_element(
        &mut self,
        whole: Cursor<'_>,
        variable: Cursor<'_>,
        range: Cursor<'_>,
        body: Cursor<'_>,
    ) -> Result<()> {
        let Some(container) =
            Container::of(range.ty()).filter(|_| variable.kind == CXCursor_VarDecl)
        else {
            return refuse(
                whole,
                format!("it walks a `{}`", range.ty().name()),
                "use a `std::vector`, and one variable",
            );
        };
        let object = self.in_order(range, Self::object)?;
        let object = self.pinned(object, range);
        let (count, counter) = (
            self.size(container, object.clone(), range)?,
            self.program.add_scalar("element", Type::ADDRESS, None),
        );
        self.current.fixed.insert(counter);
        let (ty, at) = (container.element(), self.at(whole));
        let element = moved(
            self.first(container, object, range)?,
            "+",
            self.program.load(counter),
            ty,
            range,
        )?;
        let (statements, ()) = self.apart(|this| {
            let own = variable.ty();
            let object = if own.is_reference() && own.pointee().is_like(ty) {
                element
            } else {
                let own = if own.is_reference() { own.pointee() } else { own };
                let object = this.declare(variable.name(), own, variable)?;
                match scalar_type(own).zip(scalar_type(ty)) {
                    Some((to, from)) => {
                        let value = Expr {
                            ty: from,
                            kind: ExprKind::Load(this.scalar(element, ty, variable)?),
                        };
                        this.store(object.clone(), own, value.cast(to), variable)?;
                    }
                    None if own.is_like(ty) => this.copy(object.clone(), element, ty, variable)?,
                    None => {
                        return refuse(variable, "it converts each element", remedy::PLAIN_DATA);
                    }
                }
                object
            };
            this.current.bound.insert(variable.offset(), object);
            this.run(body)
        })?;
        let body = without_continues(Stmt::block(&at, statements));
        self.hoist_loop(whole, Loop::counting(counter, count, body));
        Ok(())
    }
}
