//! Finishing the host half of a CUDA file.

use offramp_ptx::Symbol;

use super::module::{Module, Variable};
use super::syntax::escape;
use super::{managed, relocatable};

const REGISTRATION: &str = "@__cuda_module_ctor";
const REGISTRATION_PRIORITY: u32 = 90;

/// Embeds `image`, registers it before the program's own constructors run (they may launch
/// kernels), and makes `__managed__` variables work. Relocatable code comes with its `symbols`.
pub(crate) fn complete(module: &mut Module, image: &[u8], symbols: Option<&[Symbol<'_>]>) {
    if module.function(REGISTRATION).is_some() {
        module.set_constructor(REGISTRATION, REGISTRATION_PRIORITY);
    }
    // What holds a managed address is set next, once all files have theirs.
    managed::reach_through_pointers(module, REGISTRATION_PRIORITY + 1);

    let is_empty_image =
        |it: &Variable| matches!(it.section(), Some(".nv_fatbin" | "__nv_relfatbin"));
    if let Some(index) = module.variables.iter().position(is_empty_image) {
        let name = module.variables[index].name.clone();
        let section = if symbols.is_some() { relocatable::SECTION } else { ".offramp" };
        // It keeps its place, since its name may be a number.
        module.append(&embed(image, &name, section));
        module.variables.swap_remove(index);
        symbols.inspect(|symbols| module.append(&relocatable::stand_ins(symbols, &name)));
    }
    if symbols.is_some() {
        relocatable::register(module);
    }
}

/// Has a file that registers no image still tell the runtime what it was built for. Such a file may be
/// linked without the runtime.
pub(crate) fn announce_target(module: &mut Module, target: u32) {
    if module.function(REGISTRATION).is_none() {
        module.append(&format!(
            "declare extern_weak void @__offrampBuiltFor(i32)
define internal void @offramp.announce() {{
  %has = icmp ne ptr @__offrampBuiltFor, null
  br i1 %has, label %tell, label %end
tell:
  call void @__offrampBuiltFor(i32 {target})
  br label %end
end:
  ret void
}}"
        ));
        module.set_constructor("@offramp.announce", REGISTRATION_PRIORITY);
    }
}

/// The definition of the global `name`, which holds `image`.
pub(super) fn embed(image: &[u8], name: &str, section: &str) -> String {
    let (bytes, text) = (image.len(), escape(image));
    format!(r#"{name} = private constant [{bytes} x i8] c"{text}", section "{section}", align 1"#)
}
