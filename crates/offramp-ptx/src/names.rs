//! Names in PTX, as a C++ programmer would write them. One that is not mangled stays as it is.

use cpp_demangle::{DemangleOptions, Symbol};

/// With a function's parameters.
pub fn readable(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new())
}

/// Without them.
pub fn bare(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_params())
}

fn demangle(symbol: &str, options: DemangleOptions) -> String {
    // Without the prefix it would be read as a type, and a kernel called `f` would be `float`.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    let text =
        parsed.and_then(|parsed| parsed.demangle_with_options(&options.no_return_type()).ok());
    text.unwrap_or_else(|| symbol.into())
}
