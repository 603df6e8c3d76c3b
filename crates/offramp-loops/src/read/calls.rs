//! Which functions a kernel can call.

use super::expressions::constant;
use super::{Reader, converted, refuse, scalar_type, without_parentheses};
use crate::Result;
use crate::native::clang::{Cursor, kind};
use crate::syntax::{Callee, Expr, ExprKind, Function, Holder, Type};

/// The C library's functions that take and return only `double`, or with an `f` only `float`.
#[rustfmt::skip]
const MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh",
    "erf", "erfc", "exp", "exp2", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "hypot",
    "log", "log10", "log1p", "log2", "nearbyint", "pow", "remainder", "rint", "round", "sin", "sinh",
    "sqrt", "tan", "tanh", "trunc",
];

/// The type of a library function's result and of all its parameters.
fn library_type(name: &str) -> Option<Type> {
    match name {
        "abs" => Some(Type::INT),
        "labs" | "llabs" => Some(Type::Integer { bits: 64, signed: true }),
        _ if MATH.contains(&name) => Some(Type::Double),
        _ => MATH.contains(&name.strip_suffix('f')?).then_some(Type::Float),
    }
}

impl Reader {
    pub(super) fn call(&mut self, cursor: Cursor<'_>) -> Result<Expr> {
        let children = cursor.children();
        let named = children.first().copied().and_then(converted).map(without_parentheses);
        let function = named.filter(|it| it.kind == kind::NAME).map(Cursor::referenced);
        let Some(function) = function.filter(|it| it.kind == kind::FUNCTION) else {
            return refuse(cursor, "it calls through a pointer");
        };
        let (name, definition) = (function.name(), function.definition());
        let unknown = || refuse(cursor, format!("it calls `{name}`, which may have side effects"));
        let Some(ty) = scalar_type(cursor.ty()) else { return unknown() };
        if name.starts_with("__builtin_inf") || name.starts_with("__builtin_huge_val") {
            return constant(cursor, ty).map_or_else(unknown, Ok);
        }

        let (callee, parameters): (_, Vec<_>) = if definition.kind == kind::FUNCTION {
            let Some(index) = self.function(definition) else { return unknown() };
            let parameters = self.program.functions[index].parameters.iter();
            (Callee::Defined(index), parameters.map(|&it| self.program[it].ty).collect())
        } else {
            let name = name.trim_start_matches("__builtin_");
            if library_type(name) != Some(ty) {
                return unknown();
            }
            (Callee::Library(name.into()), vec![ty; children.len() - 1])
        };
        let arguments = children[1..].iter().map(|&argument| self.expression(argument));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        // Without a prototype they need not match.
        if !arguments.iter().map(|argument| argument.ty).eq(parameters) {
            return unknown();
        }
        Ok(Expr { ty, kind: ExprKind::Call(callee, arguments) })
    }

    /// Reads a function of this file, if it touches only its own scalars and is not recursive.
    fn function(&mut self, definition: Cursor<'_>) -> Option<usize> {
        let key = definition.offset();
        if let Some(&known) = self.functions.get(&key) {
            return known;
        }
        self.functions.insert(key, None);
        self.survey(definition);
        let was_in_callee = std::mem::replace(&mut self.is_in_callee, true);
        let function = self.pure_function(definition);
        self.is_in_callee = was_in_callee;
        self.program.functions.push(function?);
        self.functions.insert(key, Some(self.program.functions.len() - 1));
        self.functions[&key]
    }

    fn pure_function(&mut self, definition: Cursor<'_>) -> Option<Function> {
        let children = definition.children();
        // The linker may put another in the place of a weak one.
        if definition.attributes() != 0 {
            return None;
        }
        let parameters = children.iter().filter(|child| child.kind == kind::PARAMETER);
        let parameters =
            parameters.map(|&it| self.declared(it).ok()).collect::<Option<Vec<_>>>()?;
        let body = self.statement(*children.last()?, definition.span().end).ok()?;
        let is_own =
            |id| self.program[id].holder == Holder::Local && self.program[id].sizes.is_empty();
        if !body.variables(false).into_iter().chain(parameters.iter().copied()).all(is_own) {
            return None;
        }
        let result = scalar_type(definition.result_type())?;
        Some(Function { name: self.unique_name(&definition.name()), result, parameters, body })
    }
}
