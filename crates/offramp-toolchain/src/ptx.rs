//! Adding to clang's PTX what it cannot say itself.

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

/// What a file defines, and what it wants that the runtime does not supply.
pub(crate) fn symbols<'a>(name: &str, ptx: &'a str) -> Result<Vec<Symbol<'a>>, Error> {
    let mut symbols = offramp_ptx::symbols(name, ptx).map_err(Error::Ptx)?;
    symbols.retain(|symbol| symbol.binding != Binding::Wanted || !is_supplied(symbol.name));
    Ok(symbols)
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

/// The name of the `.global` variable that `line` defines, if it does.
fn global_variable(line: &str) -> Option<&str> {
    let line = line.strip_prefix(".visible ").or(line.strip_prefix(".weak ")).unwrap_or(line);
    let mut words = line.strip_prefix(".global ")?.split([' ', '[', ';']);
    words.find(|word| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit()))
}

/// Whether there is a variable that could be managed. Strings and the like have `$` in their names.
pub(crate) fn has_global_variables(ptx: &str) -> bool {
    ptx.lines().filter_map(global_variable).any(|name| !name.contains('$'))
}

/// Marks the variables with these names as managed, as nvcc does.
pub(crate) fn mark_managed(ptx: &str, names: &[&str]) -> String {
    let mut output = String::with_capacity(ptx.len());
    for line in ptx.split_inclusive('\n') {
        if global_variable(line).is_some_and(|name| names.contains(&name)) {
            output += &line.replacen(".global ", ".global .attribute(.managed) ", 1);
        } else {
            output += line;
        }
    }
    output
}
