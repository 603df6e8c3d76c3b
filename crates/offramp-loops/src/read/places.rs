//! Reading lvalues.

use clang_sys::*;

use super::inline::Returned;
use super::objects::{Member, Object};
use super::pointers::{is_address, target_type};
use super::{Reader, refuse, scalar_type, wrapped};
use crate::index::Index;
use crate::native::clang::{CType, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, Holder, Place, Type};

/// Whether [`Reader::object`] can find it in memory, and need not compute it.
pub(super) fn is_lvalue(cursor: Cursor<'_>) -> bool {
    match (cursor.kind, wrapped(cursor)) {
        (CXCursor_ParenExpr | CXCursor_UnexposedExpr, Some(inner)) => {
            inner.ty().is_like(cursor.ty()) && is_lvalue(inner)
        }
        (CXCursor_DeclRefExpr, _) => {
            matches!(cursor.referenced().kind, CXCursor_VarDecl | CXCursor_ParmDecl)
        }
        (CXCursor_MemberRefExpr | CXCursor_ArraySubscriptExpr, _) => true,
        (CXCursor_UnaryOperator, _) => cursor.unary_operator() == CXUnaryOperator_Deref,
        (CXCursor_CallExpr, _) => cursor.referenced().result_type().is_reference(),
        _ => false,
    }
}

impl Reader {
    pub(super) fn place(&mut self, cursor: Cursor<'_>) -> Result<Place> {
        let object = self.object(cursor)?;
        self.scalar(object, cursor.ty(), cursor)
    }

    /// An lvalue, or a structure, which is computed into a temporary if need be.
    pub(super) fn object(&mut self, cursor: Cursor<'_>) -> Result<Object> {
        let unknown =
            || refuse(cursor, "it uses an address that is not analysed", remedy::SUBSCRIPT);
        self.nested(cursor, |this| match (cursor.kind, &cursor.children()[..]) {
            (CXCursor_DeclRefExpr, _) => this.named(cursor.referenced()),
            (CXCursor_MemberRefExpr, whole) => this.member(whole.first().copied(), cursor),
            (CXCursor_ArraySubscriptExpr, &[a, b]) => {
                let (pointer, index) = if is_address(a) { (a, b) } else { (b, a) };
                this.displaced(pointer, "+", index)
            }
            (CXCursor_UnaryOperator, &[pointer])
                if cursor.unary_operator() == CXUnaryOperator_Deref =>
            {
                let target = this.target(pointer)?;
                let is_scalar = scalar_type(cursor.ty()).is_some();
                Ok(if is_scalar { target.behind(|pointer| format!("*{pointer}")) } else { target })
            }
            (CXCursor_CallExpr, _) if is_lvalue(cursor) => match this.call(cursor)? {
                Returned::Object(object) => Ok(object),
                _ => unknown(),
            },
            _ => match wrapped(cursor).filter(|inner| inner.ty().is_like(cursor.ty())) {
                Some(inner)
                    if matches!(cursor.kind, CXCursor_ParenExpr | CXCursor_UnexposedExpr) =>
                {
                    this.object(inner)
                }
                _ if cursor.ty().is_record() => this.materialised(cursor),
                _ => unknown(),
            },
        })
    }

    /// The object that `whole.member` or `whole->member` is part of. Without `whole` it is `*this`.
    pub(super) fn owner(
        &mut self,
        whole: Option<Cursor<'_>>,
        member: Cursor<'_>,
        at: Cursor<'_>,
    ) -> Result<Object> {
        match (whole.filter(|it| it.is_expression()), &self.current.this) {
            (Some(pointer), _) if is_address(pointer) => self.target(pointer),
            (Some(whole), _) => self.object(whole),
            (None, Some((this, class))) if *class == member.parent().identity() => Ok(this.clone()),
            _ => refuse(
                at,
                format!("`{}` is inherited", member.name()),
                "copy it to a local variable first",
            ),
        }
    }

    fn member(&mut self, whole: Option<Cursor<'_>>, cursor: Cursor<'_>) -> Result<Object> {
        let field = cursor.referenced();
        let mut object = self.owner(whole, field, cursor)?;
        if whole.is_none_or(|it| it.kind != CXCursor_ArraySubscriptExpr) {
            object = object.behind(|pointer| format!("{pointer}->"));
        }
        let object = self.field(object, field, cursor)?;
        if field.ty().is_reference() { self.pointee(object, cursor) } else { Ok(object) }
    }

    pub(super) fn field(
        &mut self,
        mut object: Object,
        field: Cursor<'_>,
        at: Cursor<'_>,
    ) -> Result<Object> {
        let (name, record) = (field.name(), field.parent());
        let is_union = record.kind == CXCursor_UnionDecl;
        if field.kind != CXCursor_FieldDecl
            || field.bit_width() >= 0
            || record.anonymous_record() != 0
        {
            let why = format!("`{name}` is a bit-field, static or in an anonymous member");
            return refuse(at, why, remedy::PLAIN_DATA);
        } else if is_union && object.holder == Holder::Region {
            return refuse(at, format!("`{}` is a union", object.text), remedy::PLAIN_DATA);
        }
        let offset = field.field_offset_bits() / 8;
        if object.subscripts.is_empty() {
            let dot = if object.text.is_empty() || object.text.ends_with("->") { "" } else { "." };
            object.text += &format!("{dot}{name}");
            object.code += &format!(" + {offset}");
            return Ok(object);
        }
        let member = object.member.get_or_insert_with(|| Member {
            record: Some(record.identity()),
            record_bytes: record.ty().bytes(),
            offset: 0,
            indices: Vec::new(),
        });
        member.offset += offset;
        member.record.take_if(|_| is_union);
        Ok(object)
    }

    /// `*(pointer op distance)`.
    pub(super) fn displaced(
        &mut self,
        pointer: Cursor<'_>,
        op: &'static str,
        distance: Cursor<'_>,
    ) -> Result<Object> {
        let (target, distance) = (self.target(pointer)?, self.expression(distance)?);
        moved(target, op, distance, target_type(pointer), pointer)
    }

    pub(super) fn first_element(
        &mut self,
        mut array: Object,
        ty: CType<'_>,
        at: Cursor<'_>,
    ) -> Result<Object> {
        if array.member.is_some() {
            return Ok(array);
        }
        // A structure's last member is often longer than it is declared.
        let may_be_longer = at.kind == CXCursor_MemberRefExpr
            && array.subscripts.is_empty()
            && array.holder != Holder::Region;
        let size =
            if ty.is_variable_array() && array.links.is_empty() && array.holder != Holder::Region {
                // The variable that gave the size may have changed since.
                let row = format!("{}{}", array.text, "[0]".repeat(array.sizes.len()));
                let code = format!("(sizeof {row}[0] ? sizeof {row} / sizeof {row}[0] : 0)");
                let text = format!("{}_size{}", array.text, array.sizes.len());
                let size = self.computed(&array, &text, Type::ADDRESS, code);
                Some(Index::name(&self.program[size].name))
            } else {
                (ty.length() >= 0 && !may_be_longer).then(|| Index::Constant(ty.length().into()))
            };
        if size.is_none() && (!array.sizes.is_empty() || array.holder == Holder::Region) {
            return refuse(
                at,
                format!("the size of `{}` is not known", array.text),
                "make it a constant",
            );
        }
        array.add_dimension(size);
        Ok(array)
    }
}

/// The element that is `distance` from `object`, which has type `ty`.
pub(super) fn moved(
    object: Object,
    op: &'static str,
    distance: Expr,
    ty: CType<'_>,
    at: Cursor<'_>,
) -> Result<Object> {
    let why = format!("`{}` is used as an array, and is none", object.text);
    let bytes = if object.member.is_some() { ty.bytes() } else { 0 };
    object.moved(op, distance, bytes).map_or_else(|| refuse(at, why, "declare it as one"), Ok)
}
