//! The kernels and variables that the host half of a CUDA file registers with the runtime.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::module::{Module, Variable};
use super::syntax::{Statement, globals};
use super::{CONSTANT_SPACE, GLOBAL_SPACE};

const REGISTER_VARIABLE: &str = "@__cudaRegisterVar";

/// The names that the host expects to find in the PTX.
#[derive(Debug, Default)]
pub(crate) struct Registered {
    pub kernels: Vec<String>,
    pub variables: Vec<String>,
}

impl Registered {
    pub fn find(host: &Module) -> Self {
        let values: HashMap<_, _> =
            host.variables.iter().map(|it| (&*it.name, &it.value)).collect();
        let text = |name| values.get(name)?.last().strip_prefix("c\"")?.strip_suffix("\\00\"");
        let (mut found, function) = (Self::default(), registering_function(host));
        let instructions = function.iter().flat_map(|&it| host.functions[it].instructions());
        for call in instructions.filter_map(Statement::call) {
            let list = match &*call.word {
                "@__cudaRegisterFunction" => &mut found.kernels,
                REGISTER_VARIABLE | "@__cudaRegisterTexture" | "@__cudaRegisterSurface" => {
                    &mut found.variables
                }
                _ => continue,
            };
            list.extend(call.operands.get(2).and_then(|name| text(name.last())).map(String::from));
        }
        found
    }
}

/// The position of the function that registers them. Its parameter is the file's handle.
fn registering_function(host: &Module) -> Option<usize> {
    let constructor = host.function("@__cuda_module_ctor")?;
    let mut calls = constructor.instructions().filter_map(Statement::call);
    let linked = calls.find(|call| call.word.starts_with("@__cudaRegisterLinkedBinary"));
    let passed = linked.and_then(|call| globals(&call.operands).next());
    let name = passed.map_or("@__cuda_register_globals", |name| name);
    host.functions.iter().position(|function| function.name() == name)
}

/// Registers the variables that clang leaves out: those whose definition says `extern`, as that of
/// a `const` one must if other files are to see it.
pub(crate) fn register_extern_definitions(host: &mut Module, device: &Module) {
    let Some(index) = registering_function(host) else { return };
    let function = &host.functions[index];
    let Some(handle) = function.parameters().first() else { return };
    let is_on_device =
        |it: &&Variable| it.is_in_space(GLOBAL_SPACE) || it.is_in_space(CONSTANT_SPACE);
    let mut wanted: HashSet<_> =
        device.variables.iter().filter(is_on_device).map(|it| &it.name).collect();
    for registered in function.instructions().flat_map(|it| globals(&it.operands)) {
        wanted.remove(registered);
    }

    let (mut calls, mut additions) = (Vec::new(), String::new());
    for Variable { name: shadow, ty, value, .. } in &host.variables {
        if value.last() == "undef" && wanted.contains(shadow) {
            let name = &shadow[1..];
            let (string, length) = (format!("@offramp.name.{name}"), name.len() + 1);
            let _ =
                writeln!(additions, "{string} = private constant [{length} x i8] c\"{name}\\00\"");
            let size = format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)");
            calls.push(Statement::parse(&format!(
                "call void {REGISTER_VARIABLE}({handle}, ptr {shadow}, ptr {string}, ptr {string}, \
                 i32 0, i64 {size}, i32 0, i32 0)"
            )));
        }
    }
    if !calls.is_empty() && host.function(REGISTER_VARIABLE).is_none() {
        additions += "declare void @__cudaRegisterVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)";
    }
    if let Some(entry) = host.functions[index].blocks.first_mut() {
        entry.instructions.splice(..0, calls);
    }
    host.append(&additions);
}
