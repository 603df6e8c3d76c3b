//! Texture and surface references.
//!
//! clang makes one a `.texref`, which only an old driver can bind. Here it is a variable that holds the
//! handle of an object.

use std::collections::HashMap;

use super::Module;
use super::syntax::Statement;

const HANDLE: &str = "@llvm.nvvm.texsurf.handle.internal.p1";
const LOADER: &str = "@offramp.handle";

pub(super) fn make_variables(module: &mut Module) {
    for statement in module.tail.iter_mut() {
        let text = statement.to_string();
        if let Some(mark) = [", !\"texture\", i32 1}", ", !\"surface\", i32 1}"]
            .iter()
            .find(|it| text.contains(*it))
        {
            *statement = Statement::parse(&text.replace(mark, ", !\"reference\", i32 1}"));
        }
    }
    if module.functions.extract_if(.., |function| function.name() == HANDLE).count() > 0 {
        module.replace_uses(&HashMap::from([(HANDLE.into(), LOADER.into())]));
        module.append(&format!(
            "define internal i64 {LOADER}(ptr addrspace(1) %reference) alwaysinline {{\n  \
               %handle = load i64, ptr addrspace(1) %reference, align 8, !invariant.load !{{}}\n  \
               ret i64 %handle\n}}\n"
        ));
    }
    let is_reference = |it: &&mut super::module::Variable| {
        it.is_in_space(super::GLOBAL_SPACE) && it.ty.last() == "i64" && it.value.last() == "undef"
    };
    for variable in module.variables.iter_mut().filter(is_reference) {
        variable.attributes.retain(|attribute| !attribute.has("align"));
    }
}
