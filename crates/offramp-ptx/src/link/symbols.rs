//! What one file offers to others, and what it wants from them.

use super::Signature;
use super::collect::{Content, collect};
use crate::Error;
use crate::syntax::{Linkage, StateSpace};

/// A function or a variable that links across files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Its name in the PTX.
    pub name: &'a str,
    /// What this file does with it.
    pub binding: Binding,
}

/// What a file does with a [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Defines it, and no other file may.
    Defined,
    /// Defines it, and other files may too.
    Weak,
    /// Needs another file to define it.
    Wanted,
}

/// The symbols of the file called `unit`, by name. What the device itself supplies, its system
/// calls and dynamic shared memory, is not wanted.
pub fn symbols<'a>(unit: &str, text: &'a str) -> Result<Vec<Symbol<'a>>, Error> {
    let collected = collect(&[(unit, text)])?;
    let listed = collected.by_name.iter().flatten().filter_map(|(&name, &index)| {
        let symbol = &collected.all[index];
        let is_supplied = match &symbol.content {
            Content::Variable(variable, _) => variable.space == StateSpace::Shared,
            _ => Signature::of_builtin(name).is_some(),
        };
        let binding = match symbol.linkage {
            Linkage::File => return None,
            Linkage::Extern if is_supplied => return None,
            Linkage::Extern => Binding::Wanted,
            Linkage::Weak | Linkage::Common => Binding::Weak,
            Linkage::Visible => Binding::Defined,
        };
        Some(Symbol { name, binding })
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_unstable_by_key(|symbol| symbol.name);
    Ok(listed)
}
