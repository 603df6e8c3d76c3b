//! Adding to clang's PTX what it cannot say itself.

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
