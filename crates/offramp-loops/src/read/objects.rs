//! Lvalues of any type, and the variables of the typed form that their scalars belong to.

use clang_sys::*;

use super::{Reader, refuse, scalar_type};
use crate::index::Index;
use crate::native::clang::{CType, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Holder, Link, Place, Type, Variable, VariableId};

pub(super) const POINTER_BYTES: i64 = 8;

/// The fields that it shares with [`Variable`] mean the same.
#[derive(Clone, PartialEq)]
pub(super) struct Object {
    /// The offset of its declaration, or for one that the host lacks, a number beyond the text.
    pub identity: usize,
    pub text: String,
    pub code: String,
    pub holder: Holder,
    pub is_pointer: bool,
    pub is_vector: bool,
    pub sizes: Vec<Option<Index>>,
    pub links: Vec<Link>,
    pub subscripts: Vec<Expr>,
    pub member: Option<Member>,
}

/// A part of an element that is a structure.
#[derive(Clone, PartialEq)]
pub(super) struct Member {
    /// The structure, unless there is a union on the way.
    pub record: Option<usize>,
    pub record_bytes: i64,
    /// It starts at `offset`, plus each index times its number of bytes.
    pub offset: i64,
    pub indices: Vec<(Expr, i64)>,
}

/// A variable of file scope. Where a helper is inlined its name may be hidden or not yet declared,
/// so regions get its address from a function at the end of the file.
pub struct Global {
    pub function: String,
    pub name: String,
    /// The namespaces around it, the innermost first.
    pub namespaces: Vec<String>,
}

impl Object {
    pub fn new(identity: usize, text: String, code: String, holder: Holder) -> Self {
        let (is_pointer, is_vector, sizes, links, subscripts, member) = Default::default();
        Self {
            identity,
            text,
            code,
            holder,
            is_pointer,
            is_vector,
            sizes,
            links,
            subscripts,
            member,
        }
    }

    pub fn this(method: Cursor<'_>) -> Self {
        Self::new(method.offset(), String::new(), "(char *)this".into(), Holder::Memory)
    }

    pub fn add_dimension(&mut self, size: Option<Index>) {
        self.sizes.push(size);
        self.subscripts.push(Expr::integer(Type::ADDRESS, 0));
    }

    /// Moves on by `distance` elements of `bytes` each. Fails if it is not in an array.
    pub fn moved(mut self, op: &'static str, distance: Expr, bytes: i64) -> Option<Self> {
        let distance = distance.cast(Type::ADDRESS);
        match (&mut self.member, self.subscripts.last_mut()) {
            _ if distance.kind == ExprKind::Integer(0) => {}
            (Some(member), _) => {
                member.indices.push((distance, if op == "+" { bytes } else { -bytes }))
            }
            (None, Some(last)) if last.kind == ExprKind::Integer(0) && op == "+" => {
                *last = distance
            }
            (None, Some(last)) => *last = last.clone().with(op, distance),
            (None, None) => return None,
        }
        Some(self)
    }

    /// `*pointer` as a variable of its own, which can bound a loop or be reduced. Any other object stays.
    pub fn behind(self, text: impl FnOnce(&str) -> String) -> Self {
        let is_first = matches!(self.subscripts[..], [Expr { kind: ExprKind::Integer(0), .. }]);
        if !is_first || !self.is_pointer || self.holder != Holder::Local || self.member.is_some() {
            return self;
        }
        Self::new(
            self.identity,
            text(&self.text),
            format!("(char *){}", self.code),
            Holder::Behind(self.identity),
        )
    }

    /// Whether they differ only in their last subscripts.
    pub fn is_in_row_of(&self, other: &Self) -> bool {
        let row = |it: &Self| {
            let subscripts = it.subscripts.split_last()?.1.to_vec();
            Some(Self { subscripts, ..it.clone() })
        };
        row(self).is_some_and(|it| Some(it) == row(other))
    }

    /// Views a structure as a row of scalars of `bytes` each, and returns which structure it was.
    pub fn enter_member(&mut self, bytes: i64, at: Cursor<'_>) -> Result<Option<usize>> {
        let Some(Member { record, record_bytes, offset, indices }) = self.member.take() else {
            return Ok(None);
        };
        if indices.iter().map(|it| it.1).chain([record_bytes, offset]).any(|it| it % bytes != 0) {
            return refuse(at, format!("`{}` is packed", self.text), "align its members");
        }
        let scaled = |it: i64| Expr::integer(Type::ADDRESS, (it / bytes).into());
        let terms = indices.into_iter().map(|(index, step)| index.with("*", scaled(step)));
        self.sizes.push(Some(Index::Constant((record_bytes / bytes).into())));
        self.subscripts.push(terms.fold(scaled(offset), |all, it| all.with("+", it)));
        Ok(record)
    }
}

impl Reader {
    /// An object that only the region has.
    pub(super) fn fresh(&mut self, text: String) -> Object {
        self.fresh_objects += 1;
        Object::new(self.source.len() + self.fresh_objects, text, String::new(), Holder::Region)
    }

    pub(super) fn named(&mut self, declaration: Cursor<'_>) -> Result<Object> {
        let (text, identity) = (declaration.name(), declaration.canonical().offset());
        if let Some(object) = self.current.bound.get(&identity) {
            return Ok(object.clone());
        }
        let (ty, is_parameter) = (declaration.ty(), declaration.kind == CXCursor_ParmDecl);
        let is_local = declaration.canonical().lexical_parent().is_function();
        if !is_parameter && declaration.kind != CXCursor_VarDecl
            || is_local && !self.current.callees.is_empty()
        {
            return refuse(
                declaration,
                format!("`{text}` is not a plain variable"),
                remedy::MOVE_OUT,
            );
        }
        let is_in_register = declaration.global_storage() != 1
            && declaration.attributes() == 0
            && !self.survey.escaping.contains(&identity)
            && (scalar_type(ty).is_some() || ty.is_pointer() || is_parameter && ty.is_array());
        Ok(if is_in_register {
            Object::new(identity, text.clone(), text, Holder::Local)
        } else if is_local {
            let code = format!("(char *)__builtin_addressof({text})");
            Object::new(identity, text, code, Holder::Memory)
        } else {
            Object::new(identity, text, format!("{}()", self.global(declaration)?), Holder::Memory)
        })
    }

    /// The function that gives a global's address.
    fn global(&mut self, declaration: Cursor<'_>) -> Result<String> {
        let (name, mut scope) = (declaration.name(), declaration.parent());
        let mut namespaces = Vec::new();
        while scope.kind != CXCursor_TranslationUnit {
            match scope.kind {
                CXCursor_Namespace => namespaces.push(scope.name()),
                CXCursor_LinkageSpec => {}
                _ => {
                    let why = format!("`{name}` is a static member");
                    return refuse(declaration, why, "copy it to a local variable first");
                }
            }
            scope = scope.parent();
        }
        let key = declaration.canonical().offset();
        let function = format!("__offramp_global{key}");
        Ok(self
            .globals
            .entry(key)
            .or_insert(Global { function, name, namespaces })
            .function
            .clone())
    }

    /// `object` as a scalar of type `ty`.
    pub(super) fn scalar(
        &mut self,
        mut object: Object,
        ty: CType<'_>,
        at: Cursor<'_>,
    ) -> Result<Place> {
        let text = &object.text;
        let scalar = match scalar_type(ty) {
            Some(scalar) if ty.volatile() == 0 => scalar,
            Some(_) => return refuse(at, format!("`{text}` is volatile"), remedy::MOVE_OUT),
            None => {
                return refuse(
                    at,
                    format!("`{text}` has a type that devices lack"),
                    remedy::PLAIN_DATA,
                );
            }
        };
        let record = object.enter_member(scalar.bytes().into(), at)?;
        Ok(Place { variable: self.intern(&object, scalar, record), subscripts: object.subscripts })
    }

    pub(super) fn intern(
        &mut self,
        object: &Object,
        ty: Type,
        record: Option<usize>,
    ) -> VariableId {
        let Object { identity, text, code, holder, is_pointer, is_vector, sizes, links, .. } =
            object.clone();
        let key = (
            identity,
            format!("{text} {holder:?} {ty} {sizes:?} {links:?} {record:?} {is_vector}"),
        );
        if let Some(&known) = self.variables.get(&key) {
            return known;
        }
        let id = self.program.add_scalar(&text, ty, None);
        let variable = &mut self.program.variables[id.0];
        *variable = Variable {
            code,
            sizes,
            links,
            record,
            holder,
            is_pointer,
            is_vector,
            mentions: self.survey.mentions.get(&identity).map_or(&[][..], Vec::as_slice).into(),
            on_entry: (holder == Holder::Offset).then(|| Expr::integer(ty, 0)),
            ..variable.clone()
        };
        self.variables.insert(key, id);
        id
    }

    /// A scalar that the host computes from `object` before each region.
    pub(super) fn computed(
        &mut self,
        object: &Object,
        text: &str,
        ty: Type,
        code: String,
    ) -> VariableId {
        let key = (object.identity, code.clone());
        *self.variables.entry(key).or_insert_with(|| self.program.add_scalar(text, ty, Some(code)))
    }

    /// The same object, whatever later becomes of the variables in its subscripts.
    pub(super) fn pinned(&mut self, mut object: Object, at: Cursor<'_>) -> Object {
        let indices = object.member.iter_mut().flat_map(|it| &mut it.indices).map(|it| &mut it.0);
        for subscript in object.subscripts.iter_mut().chain(indices) {
            let may_change =
                |it: &Expr| it.variable().is_some_and(|it| !self.current.fixed.contains(&it.0));
            if subscript.any(&may_change) {
                let variable = self.temporary(at, "index", subscript.clone().cast(Type::LONG));
                self.current.fixed.insert(variable);
                *subscript = self.program.load(variable).cast(Type::ADDRESS);
            }
        }
        object
    }
}
