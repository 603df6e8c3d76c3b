//! Mending the device half of a relocatable CUDA file.

use super::syntax::{token, tokens};

/// A `static` variable that host code uses must be visible, so clang gives it a unique name. But
/// the functions that it compiled before it saw that use keep the old name, which nothing defines.
pub(crate) fn unite_statics(ir: &str) -> String {
    let ir = super::body(ir);
    let defined = ir.lines().filter(|line| line.starts_with('@')).map(token);
    let renamed: Vec<_> =
        defined.filter_map(|new| Some((new.rsplit_once("__static__")?.0, new))).collect();
    let new_name = |name: &str| renamed.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);

    let mut output = String::with_capacity(ir.len());
    for line in ir.split_inclusive('\n').filter(|line| new_name(token(line)).is_none()) {
        output.extend(tokens(line).map(|token| new_name(token).unwrap_or(token)));
    }
    output
}
