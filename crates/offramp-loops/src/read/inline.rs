//! Reading the functions that a region calls. One that uses only its own scalars stays a function,
//! and any other is inlined, so that the model sees what it reads and writes.

use clang_sys::*;

use super::calls::unknown;
use super::objects::Object;
use super::{Reader, position, refuse, scalar_type};
use crate::native::clang::Cursor;
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, Function, Holder, Position, Program, Stmt, StmtKind, Type, VariableId};

/// In one statement, with those that they make in turn.
const MAX_INLINED_CALLS: usize = 256;
/// Any other may change the arithmetic, or let the linker put another function in its place.
#[rustfmt::skip]
const HARMLESS_ATTRIBUTES: &[&str] = &[
    "always_inline", "cold", "const", "hot", "maybe_unused", "nodiscard", "noinline", "nonnull", "nothrow", "pure",
    "unused", "used", "visibility", "warn_unused_result",
];

/// What a call gives. For a pointer or a reference, the object is what it points to.
pub(super) enum Returned {
    Nothing,
    Value(Expr),
    Object(Object),
}

/// A function that is being read.
pub(super) struct Frame {
    pub call: Position,
    /// The offset of its definition.
    function: usize,
    /// Where it puts a structure that it returns.
    result: Option<Object>,
}

impl Returned {
    pub fn value(self) -> Option<Expr> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Reader {
    /// The body of a function that a kernel may have a copy of.
    pub fn body<'a>(&self, definition: Cursor<'a>) -> Option<Cursor<'a>> {
        let children = definition.children();
        let attributes: Vec<_> = children
            .iter()
            .filter(|it| {
                (CXCursor_UnexposedAttr..CXCursor_PreprocessingDirective).contains(&it.kind)
            })
            .collect();
        let is_harmless = |attribute: &&Cursor<'_>| {
            let text = String::from_utf8_lossy(self.text(attribute.span()));
            let name = text.split('(').next().and_then(|it| it.rsplit("::").next());
            HARMLESS_ATTRIBUTES.contains(&name.unwrap_or_default().trim().trim_matches('_'))
        };
        // What a pragma adds is not listed.
        let is_plain = attributes.iter().all(is_harmless)
            && (definition.attributes() == 0
                || !attributes.is_empty()
                || definition.is_in_system_header());
        let is_usable = definition.is_function() && definition.variadic() == 0 && is_plain;
        children.last().copied().filter(|body| is_usable && body.kind == CXCursor_CompoundStmt)
    }

    fn within<T>(&mut self, frame: Frame, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.current.callees.push(frame);
        let result = read(self);
        self.current.callees.pop();
        result
    }

    /// The position of a function that touches only its own scalars.
    pub(super) fn scalar_function(
        &mut self,
        call: Cursor<'_>,
        definition: Cursor<'_>,
    ) -> Option<usize> {
        if let Some(&known) = self.functions.get(&definition.identity()) {
            return known;
        }
        self.functions.insert(definition.identity(), None);
        let (body, result) = (self.body(definition)?, scalar_type(definition.result_type())?);
        let is_scalar = |it: &Cursor<'_>| scalar_type(it.ty()).is_some();
        if !definition.arguments().iter().all(is_scalar) {
            return None;
        }
        self.survey.add(definition);
        let frame = Frame { call: self.at(call), function: definition.offset(), result: None };
        let read = |this: &mut Self| {
            let mut parameters = Vec::new();
            for parameter in definition.arguments() {
                let object = this.variable(parameter, None)?;
                parameters.push(this.scalar(object.clone(), parameter.ty(), parameter)?.variable);
                this.current.bound.insert(parameter.offset(), object);
            }
            Ok((parameters, this.statement(body)?))
        };
        let (_, (parameters, body)) = self.apart(|this| this.within(frame, read)).ok()?;
        let is_own =
            |id| self.program[id].holder == Holder::Region && self.program[id].sizes.is_empty();
        body.variables(false).into_iter().all(is_own).then_some(())?;

        let name = self.program.unique_name(&definition.name());
        self.program.functions.push(Function { name, result, parameters, body });
        let index = Some(self.program.functions.len() - 1);
        self.functions.insert(definition.identity(), index);
        index
    }

    pub(super) fn inline(
        &mut self,
        call: Cursor<'_>,
        function: Cursor<'_>,
        this: Option<Object>,
        arguments: &[Cursor<'_>],
    ) -> Result<Returned> {
        let (name, definition) = (function.name(), function.definition());
        let parameters = definition.arguments();
        let Some(body) = self.body(definition).filter(|_| arguments.len() <= parameters.len())
        else {
            return unknown(call, &name);
        };
        self.current.inlined_calls += 1;
        if self.current.callees.iter().any(|it| it.function == definition.offset()) {
            return refuse(call, format!("`{name}` calls itself"), "write it as a loop");
        } else if definition.parent().ty().name().contains("(lambda") {
            return refuse(call, "it calls a lambda", "make that a function");
        } else if self.current.inlined_calls > MAX_INLINED_CALLS {
            return refuse(
                call,
                format!("it makes over {MAX_INLINED_CALLS} calls of helpers"),
                remedy::SIMPLER,
            );
        }
        self.survey.add(definition);

        let this = this.map(|it| (self.pinned(it, call), definition.parent().identity()));
        let mut bound = Vec::new();
        for (at, parameter) in parameters.into_iter().enumerate() {
            // An argument that is left out shows as an empty expression.
            let is_written =
                |it: &&Cursor<'_>| it.kind != CXCursor_UnexposedExpr || !it.children().is_empty();
            let default = || {
                function
                    .arguments()
                    .get(at)
                    .map(|it| it.initialiser())
                    .filter(|it| it.is_expression())
            };
            let Some(argument) = arguments.get(at).filter(is_written).copied().or_else(default)
            else {
                return unknown(call, &name);
            };
            bound.push((parameter.offset(), self.variable(parameter, Some(argument))?));
        }
        self.current.bound.extend(bound);

        let ty = definition.result_type();
        let result = ty.is_record().then(|| self.declare(name.clone(), ty, call)).transpose()?;
        let frame = Frame { call: self.at(call), function: definition.offset(), result };
        let outer = std::mem::replace(&mut self.current.this, this);
        let returned = self.within(frame, |this| this.run_body(definition, body));
        self.current.this = outer;
        match returned {
            // A line of the library would tell the user nothing, unless it is about a flag.
            Err(refusal) if definition.is_in_system_header() && refusal.needs_flag() => {
                Err(refusal.moved_to(&position(call)))
            }
            Err(_) if definition.is_in_system_header() => {
                refuse(call, format!("it calls `{name}`, which is not analysed"), remedy::MOVE_OUT)
            }
            returned => returned,
        }
    }

    fn run_body(&mut self, definition: Cursor<'_>, body: Cursor<'_>) -> Result<Returned> {
        if let (CXCursor_Constructor, Some((object, _))) =
            (definition.kind, self.current.this.clone())
        {
            self.construct_members(&object, definition)?;
        }
        let (ty, children, at) = (definition.result_type(), body.children(), self.at(body));
        let (last, others) = match children.split_last() {
            Some((last, others)) if last.kind == CXCursor_ReturnStmt => {
                (last.children().pop(), others)
            }
            _ => (None, &children[..]),
        };
        let (mut statements, ()) =
            self.apart(|this| others.iter().try_for_each(|&it| this.run(it)))?;
        let returns_early = statements.iter().any(returns);
        if let (false, Some(last)) = (returns_early, last) {
            self.current.hoisted.append(&mut statements);
            match scalar_type(ty) {
                _ if ty.is_reference() => return self.referent(last).map(Returned::Object),
                _ if ty.is_pointer() => {
                    return self
                        .in_order(last, Self::target)
                        .map(|it| Returned::Object(self.pinned(it, last)));
                }
                // A product that is returned is not fused with the caller's sum, so it needs a variable.
                Some(ty) if !ty.is_float() => {
                    let mut value = self.expression(last)?;
                    if !value.is_pure() {
                        let variable = self.temporary(last, &definition.name(), value);
                        value = self.program.load(variable);
                    }
                    return Ok(Returned::Value(value));
                }
                _ => {}
            }
        } else if ty.is_reference() || ty.is_pointer() {
            return refuse(
                definition,
                format!("`{}` chooses an address", definition.name()),
                "return a subscript",
            );
        }
        if last.is_some() {
            let (hoisted, value) = self.apart(|this| this.returned(last))?;
            statements.extend(
                hoisted.into_iter().chain([Stmt { at: at.clone(), kind: StmtKind::Return(value) }]),
            );
        }
        let result = scalar_type(ty).map(|ty| self.declare_temporary(body, &definition.name(), ty));
        let done =
            returns_early.then(|| self.temporary(body, "done", Expr::integer(Type::Bool, 0)));
        let lowering = Returns { program: &self.program, result, done };
        self.current.hoisted.extend(lowering.lowered(&Stmt::block(&at, statements), false));
        let record = self.current.callees.last().and_then(|it| it.result.clone());
        Ok(match result {
            Some(result) => Returned::Value(self.program.load(result)),
            None => record.map_or(Returned::Nothing, Returned::Object),
        })
    }

    /// The scalar that a `return` gives. Anything else that it does is hoisted.
    pub(super) fn returned(&mut self, value: Option<Cursor<'_>>) -> Result<Expr> {
        match (value, self.current.callees.last().and_then(|it| it.result.clone())) {
            (Some(value), Some(result)) => self.initialise(result, value.ty(), value)?,
            (Some(value), None) if value.ty().kind == CXType_Void => self.effects(value)?,
            (Some(value), None) => return self.expression(value),
            (None, _) => {}
        }
        Ok(Expr::integer(Type::INT, 0))
    }
}

fn returns(statement: &Stmt) -> bool {
    statement.any(|it| matches!(it, StmtKind::Return(_)))
}

/// Turns the `return`s of an inlined function into assignments and branches.
struct Returns<'a> {
    program: &'a Program,
    result: Option<VariableId>,
    /// Whether it has returned, if it can before its end.
    done: Option<VariableId>,
}

impl Returns<'_> {
    fn lowered(&self, block: &Stmt, is_in_loop: bool) -> Vec<Stmt> {
        let all: Vec<_> = block.flattened().into_iter().cloned().collect();
        let Some(first) = all.iter().position(returns) else { return all };
        let (Stmt { at, kind }, rest) =
            (&all[first], Stmt::block(&block.at, all[first + 1..].to_vec()));
        let leave =
            Vec::from_iter(is_in_loop.then(|| Stmt { at: at.clone(), kind: StmtKind::Break }));
        let mut lowered = all[..first].to_vec();
        match kind {
            StmtKind::Return(value) => {
                lowered.extend(self.result.map(|it| self.program.assign(at, it, value.clone())));
                lowered.extend(
                    self.done.map(|it| self.program.assign(at, it, Expr::integer(Type::Bool, 1))),
                );
                return [lowered, leave].concat();
            }
            // The model can follow a guard such as `if (i == 0) return;` in this form.
            StmtKind::If(condition, sides)
                if matches!(
                    sides[0].flattened().last(),
                    Some(Stmt { kind: StmtKind::Return(_), .. })
                ) =>
            {
                let otherwise = Stmt::block(at, vec![sides[1].clone(), rest]);
                let [then, otherwise] =
                    [&sides[0], &otherwise].map(|it| self.lowered(it, is_in_loop));
                lowered.push(Stmt::branch(at, condition.clone(), then, otherwise));
                return lowered;
            }
            _ => {
                let (mut statement, is_loop) =
                    (all[first].clone(), matches!(kind, StmtKind::Loop(_)));
                for part in statement.parts_mut() {
                    *part = Stmt::block(at, self.lowered(part, is_in_loop || is_loop));
                }
                lowered.push(statement);
            }
        }
        let done = self.done.map(|it| self.program.load(it));
        lowered.extend(
            done.map(|done| Stmt::branch(at, done, leave, self.lowered(&rest, is_in_loop))),
        );
        lowered
    }
}
