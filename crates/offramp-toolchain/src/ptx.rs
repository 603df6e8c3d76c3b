//! Adding to clang's PTX what it cannot say itself.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use offramp_ptx::{Binding, Symbol};

use crate::Error;

/// Whether the runtime defines this name, in its host-call client.
pub(crate) fn is_supplied(name: &str) -> bool {
    static SUPPLIED: LazyLock<Vec<Symbol<'static>>> = LazyLock::new(|| {
        offramp_ptx::symbols("client", offramp_rpc::CLIENT).expect("the client is valid PTX")
    });
    SUPPLIED.iter().any(|symbol| symbol.name == name)
}

/// What a file defines for any of its targets, and what it wants that nothing supplies: neither the
/// runtime, nor the file itself for another target.
pub(crate) fn symbols<'a>(name: &str, targets: &'a [String]) -> Result<Vec<Symbol<'a>>, Error> {
    let mut all = BTreeMap::new();
    for ptx in targets {
        for Symbol { name, binding } in offramp_ptx::symbols(name, ptx).map_err(Error::Ptx)? {
            if binding != Binding::Wanted {
                all.insert(name, binding);
            } else if !is_supplied(name) {
                all.entry(name).or_insert(binding);
            }
        }
    }
    Ok(all.into_iter().map(|(name, binding)| Symbol { name, binding }).collect())
}

/// The names of the kernels that the file defines.
pub(crate) fn kernels(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.lines().filter_map(|line| without_linkage(line).strip_prefix(".entry ")?.split('(').next())
}

/// Gives some kernels new names.
pub(crate) fn rename<'a>(ptx: &'a str, names: &HashMap<&str, &str>) -> Cow<'a, str> {
    if names.is_empty() {
        return ptx.into();
    }
    let mut output = String::with_capacity(ptx.len());
    for piece in ptx.split_inclusive(|it| !is_in_name(it)) {
        let name = piece.trim_end_matches(|it| !is_in_name(it));
        let name = name
            .rsplit_once("_param_")
            .filter(|_| !names.contains_key(name))
            .map_or(name, |it| it.0);
        output.extend([names.get(name).copied().unwrap_or(name), &piece[name.len()..]]);
    }
    output.into()
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_$".contains(character)
}

/// Whether a variable starts out with the address of a shared one, which PTX does not allow.
pub(crate) fn has_table_of_shared_addresses(ptx: &str) -> bool {
    let shared: Vec<_> = ptx.lines().filter_map(|line| variable(line, ".shared ")).collect();
    let tables = ptx.lines().filter(|line| variable(line, ".global ").is_some());
    let mut words = tables
        .filter_map(|line| line.split_once(" = "))
        .flat_map(|(_, values)| values.split(|it| !is_in_name(it)));
    !shared.is_empty() && words.any(|word| shared.contains(&word))
}

/// If the file defines `main`, adds the function through which the C library calls it. PTX needs
/// a call to pass just the parameters that a function declares.
pub(crate) fn with_main_adapter(ptx: String) -> String {
    let is_main = |line: &&str| line.starts_with(".visible .func") && line.contains(" main(");
    let Some(head) = ptx.lines().find(is_main) else { return ptx };
    let count = (0..3).take_while(|index| ptx.contains(&format!(" main_param_{index}"))).count();
    let arguments = ["a", "b", "c"][..count].join(", ");
    let call = match head.contains("func_retval0") {
        true => format!("call (result), main, ({arguments}); ld.param.b32 r, [result];"),
        false => format!("call main, ({arguments}); mov.b32 r, 0;"),
    };
    format!(
        "{ptx}
.visible .func (.param .b32 status) __offramp_main(.param .b32 argc, .param .b64 argv, .param .b64 envp)
{{
.reg .b32 r; .reg .b64 p;
.param .b32 result; .param .b32 a; .param .b64 b; .param .b64 c;
ld.param.b32 r, [argc]; st.param.b32 [a], r;
ld.param.b64 p, [argv]; st.param.b64 [b], p;
ld.param.b64 p, [envp]; st.param.b64 [c], p;
{call}
st.param.b32 [status], r;
ret;
}}
"
    )
}

/// Raises the version where inline PTX multiplies matrices of 8-bit floats. Other files keep the one that
/// CUDA 12.0's driver takes.
pub(crate) fn with_version_needed(ptx: String) -> String {
    let products = ptx.split("mma.sync").skip(1).filter_map(|rest| rest.split_whitespace().next());
    let has_small_floats =
        |modifiers: &&str| modifiers.contains(".e4m3") || modifiers.contains(".e5m2");
    let needed =
        products.filter(has_small_floats).map(|it| if it.contains(".f16") { "8.7" } else { "8.4" });
    match needed.max() {
        Some(version) => ptx.replacen(".version 8.0", &format!(".version {version}"), 1),
        None => ptx,
    }
}

fn without_linkage(line: &str) -> &str {
    let linkages = [".visible ", ".weak ", "\t"];
    linkages.iter().find_map(|linkage| line.strip_prefix(linkage)).unwrap_or(line)
}

/// The name of the variable in `space` that `line` declares, if it does.
fn variable<'a>(line: &'a str, space: &str) -> Option<&'a str> {
    let line = line.strip_prefix(".extern ").unwrap_or(without_linkage(line));
    let mut words = line.strip_prefix(space)?.split([' ', '[', ';']);
    words.find(|word| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit()))
}

/// Marks the variables with these names as managed, as nvcc does.
pub(crate) fn mark_managed(ptx: &str, names: &[&str]) -> String {
    let mut output = String::with_capacity(ptx.len());
    for line in ptx.split_inclusive('\n') {
        let is_managed = variable(line, ".global ").is_some_and(|name| names.contains(&name));
        if is_managed && !line.starts_with(".extern ") {
            output += &line.replacen(".global ", ".global .attribute(.managed) ", 1);
        } else {
            output += line;
        }
    }
    output
}
