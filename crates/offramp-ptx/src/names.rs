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

/// A longer name is shortened.
const MOST_CHARACTERS: usize = 80;

/// A readable name that fits in a line. It keeps what tells a kernel from others for as long as it
/// can: the lambdas among its template arguments, with the functions that they are in.
pub fn shorten(name: &str) -> String {
    let fits = |text: &String| text.chars().count() <= MOST_CHARACTERS;
    if fits(&name.into()) {
        return name.into();
    }
    // This bounds the recursion.
    let name = name.match_indices('<').nth(1000).map_or(name, |(at, _)| &name[..at]);
    let outline = |depth| outline(&mut name.chars(), depth).trim_end_matches("(…)").to_owned();
    let whole = outline(usize::MAX);
    if fits(&whole) {
        return whole;
    }
    // Other instances may now read the same.
    let hash =
        name.bytes().fold(0u16, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let outlines = (0..4).rev().map(outline).flat_map(|it| [it.clone(), without_namespaces(&it)]);
    let text = outlines.into_iter().find(fits).unwrap_or_else(|| {
        let all = Vec::from_iter(without_namespaces(&outline(0)).chars());
        let tail = all.iter().rposition(|&it| !">, …".contains(it)).map_or(0, |last| last + 1);
        let (head, kept) = (tail.min(MOST_CHARACTERS / 3), MOST_CHARACTERS * 2 / 3);
        let rest = &all[tail.saturating_sub(kept).max(head)..tail];
        format!("{}…{}…", String::from_iter(&all[..head]), String::from_iter(rest))
    });
    format!("{text} #{hash:04x}")
}

/// Reads up to the end of a template's argument. Parameters are left out, and so are the arguments
/// below `depth` that hold no lambda.
fn outline(rest: &mut std::str::Chars<'_>, depth: usize) -> String {
    let mut text = String::new();
    while let Some(character) = rest.clone().next().filter(|it| !",>".contains(*it)) {
        rest.next();
        text.push(character);
        if character == '(' && !rest.as_str().starts_with(')') {
            let (mut open, start) = (1, rest.as_str());
            let inside = rest.take_while(|&it| {
                open += i32::from(it == '(') - i32::from(it == ')');
                open > 0
            });
            let length = inside.count();
            let is_list = text
                .chars()
                .rev()
                .nth(1)
                .is_some_and(|it| it.is_alphanumeric() || "_>)".contains(it));
            text.extend(
                if is_list { "…".chars().take(1) } else { start.chars().take(length) }.chain([')']),
            );
        } else if character == '<' {
            let mut arguments = vec![outline(rest, depth.saturating_sub(1))];
            while rest.next() == Some(',') {
                arguments.push(outline(rest, depth.saturating_sub(1)));
            }
            let is_kept = |it: &str| depth > 0 || it.contains("lambda") || it.contains("$_");
            let mut kept = Vec::from_iter(
                arguments.iter().map(|it| if is_kept(it) { it.trim() } else { "…" }),
            );
            kept.dedup_by(|a, b| [*a, *b] == ["…"; 2]);
            text += &(kept.join(", ") + ">");
        }
    }
    text
}

/// Drops each plain name before a `::`, unless a lambda follows it.
fn without_namespaces(name: &str) -> String {
    let (mut text, mut parts) = (String::new(), name.split("::").peekable());
    while let Some(part) = parts.next() {
        let stem = part.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
        match parts.peek() {
            Some(next) if stem != part && !next.starts_with(['{', '$']) => text += stem,
            Some(_) => text += &format!("{part}::"),
            None => text += part,
        }
    }
    text
}

fn demangle(symbol: &str, options: DemangleOptions) -> String {
    // Without the prefix it would be read as a type, and a kernel called `f` would be `float`.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    let text =
        parsed.and_then(|parsed| parsed.demangle_with_options(&options.no_return_type()).ok());
    text.unwrap_or_else(|| symbol.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_its_lambda() {
        let map = "std::map<std::string, std::vector<double, std::allocator<double> > > const&";
        let body = |number| format!("advance({map}, float*)::{{lambda(int)#{number}}}");
        assert_eq!(shorten("fill<int>(int*, int)"), "fill<int>(int*, int)");
        let each = format!("for_each<{0}>({0})", body(1));
        assert_eq!(shorten(&each), "for_each<advance(…)::{lambda(…)#1}>");

        let policy = "Library::RangePolicy<Library::Cuda, Library::Schedule<Library::Static> >";
        let launch = |number, last| {
            shorten(&format!(
                "Library::Impl::launch<Library::Impl::For<{}, {policy}, {last}> >(int)",
                body(number)
            ))
        };
        assert!(launch(2, "int").contains("For<advance(…)::{lambda(…)#2}"), "{}", launch(2, "int"));
        assert_ne!(
            launch(2, "Wrapper<Wrapper<Wrapper<int>>>"),
            launch(2, "Wrapper<Wrapper<Wrapper<long>>>")
        );
        for odd in ["é".repeat(500), "<(".repeat(500), ">".repeat(500), format!("operator<({map})")]
        {
            assert!(shorten(&odd).chars().count() < 100);
        }
    }
}
