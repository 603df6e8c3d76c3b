//! A kernel's side of a reduction. Each thread keeps a partial result, and each warp adds its own
//! to the variable when it ends.

use crate::syntax::{Reduction, Type, Variable};

fn partial(variable: &Variable) -> String {
    format!("{}partial", variable.name)
}

fn is_ordered(variable: &Variable, kind: Reduction) -> bool {
    variable.ty.is_float() && matches!(kind, Reduction::Min | Reduction::Max)
}

pub fn declaration(variable: &Variable, kind: Reduction) -> String {
    let (ty, name) = (variable.ty, partial(variable));
    let [least, most] = match ty.range() {
        Some(range) => [*range.start(), *range.end()].map(|it| format!("{}ul", it as u64)),
        None => ["-__builtin_inf()".into(), "__builtin_inf()".into()],
    };
    let (identity, combined) = match kind {
        Reduction::Set(_) => return format!("{} {name} = false;", Type::Bool),
        Reduction::Sum => ("-0.0", "a + b"),
        Reduction::Product => ("1", "a * b"),
        Reduction::And => ("-1", "a & b"),
        Reduction::Or => ("0", "a | b"),
        Reduction::Xor => ("0", "a ^ b"),
        Reduction::Min => (&*most, "b < a ? b : a"),
        Reduction::Max => (&*least, "b > a ? b : a"),
    };
    format!(
        "auto {name} = __offramp_reduction(({ty}){identity}, []({ty} a, {ty} b) {{ return {combined}; }});"
    )
}

pub fn update(variable: &Variable, kind: Reduction, term: &str) -> String {
    match kind {
        Reduction::Set(_) => format!("{} |= {term}", partial(variable)),
        _ if is_ordered(variable, kind) => format!("{}.add_ordered({term})", partial(variable)),
        _ => format!("{}.add({term})", partial(variable)),
    }
}

/// `total` is the variable in memory.
pub fn conclusion(variable: &Variable, kind: Reduction, total: &str, is_warp: bool) -> String {
    let name = partial(variable);
    match kind {
        Reduction::Set(value) => {
            format!("if ({name}) {total} = ({}){}ul;", variable.ty, value as u64)
        }
        _ if is_ordered(variable, kind) => format!("{name}.add_to<{is_warp}>(&{total}, &reason);"),
        _ => format!("{name}.add_to<{is_warp}>(&{total});"),
    }
}
