//! Merging what the host and device passes say about the same source.

use std::collections::HashSet;
use std::fmt;

/// clang's messages, in order, each once.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    text: String,
    /// The headline of each message so far. Notes are left out, as they differ between passes.
    seen: HashSet<String>,
}

impl Diagnostics {
    /// Adds the messages of one run of clang, less those that an earlier run gave.
    pub fn add(&mut self, output: &str) {
        self.add_unless(output, |_| false);
    }

    /// The same messages, less the warnings that `flag` turns on.
    pub fn without(&self, flag: &str) -> Self {
        let mut rest = Self::default();
        rest.add_unless(&self.text, |headline| headline.contains(flag));
        rest
    }

    fn add_unless(&mut self, output: &str, is_unwanted: impl Fn(&str) -> bool) {
        let mut headlines = Vec::new();
        let mut include_stack = String::new();
        let mut is_dropped = false;
        for line in output.lines() {
            let plain = without_colour(line);
            if is_count(&plain) || is_stack_frame(&plain) {
                continue;
            }
            if plain.starts_with("In file included from ") {
                include_stack.extend([line, "\n"]);
                continue;
            }
            if is_headline(&plain) {
                is_dropped = self.seen.contains(&plain) || is_unwanted(&plain);
                headlines.push(plain);
            }
            if !is_dropped {
                self.text.extend([&include_stack, line, "\n"]);
            }
            include_stack.clear();
        }
        self.seen.extend(headlines);
        if self.text.contains('\x1b') {
            // The line that ended the colour may be one that was dropped.
            self.text += "\x1b[0m";
        }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Quoted source is indented, so it cannot pass for a headline.
fn is_headline(line: &str) -> bool {
    !line.starts_with(' ') && ["error: ", "warning: "].iter().any(|kind| line.contains(kind))
}

/// Such as `2 errors generated when compiling for host.`, which merging makes wrong.
fn is_count(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_digit())
        && line.contains(" generated")
        && !line.contains(':')
}

/// The back end reports some faults in a program by crashing, which buries the message.
fn is_stack_frame(line: &str) -> bool {
    let frame = line.trim_start().strip_prefix('#').and_then(|rest| rest.split_once(" 0x"));
    frame.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

fn without_colour(line: &str) -> String {
    anstream::adapter::strip_str(line).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_pass_adds_only_what_is_new() {
        let shared =
            "In file included from a.cu:1:\na.h:2:3: \x1b[1mwarning: \x1b[0mshared\n    2 | x\n";
        let new = "a.cu:5:1: error: new\n    5 | puts(\"error: \");\n";
        let mut diagnostics = Diagnostics::default();
        diagnostics.add(&format!("{shared}1 warning generated when compiling for sm_70.\n"));
        diagnostics.add(&format!("{shared}a.h:1:1: note: of the repeat\n{new}"));
        assert_eq!(without_colour(&diagnostics.to_string()), without_colour(shared) + new);
    }
}
