//! The names that are visible at a place in a function.

use rustc_hash::FxHashMap;

use super::{FreeName, Referent};

/// A name, and whether it is the prefix of a `name<n>`.
type Key<'a> = (&'a str, bool);

#[derive(Default)]
pub struct Scope<'a> {
    /// The innermost entry for each key.
    visible: FxHashMap<Key<'a>, usize>,
    entries: Vec<Entry<'a>>,
    blocks: Vec<Block<'a>>,
    /// Free names that a label may yet explain, since a label can follow its uses.
    unresolved: Vec<u32>,
}

struct Entry<'a> {
    key: Key<'a>,
    referent: Referent,
    count: u32,
    shadowed: Option<usize>,
}

struct Block<'a> {
    first_entry: usize,
    first_unresolved: usize,
    labels: FxHashMap<&'a str, u32>,
}

impl<'a> Scope<'a> {
    pub fn open(&mut self) {
        self.blocks.push(Block {
            first_entry: self.entries.len(),
            first_unresolved: self.unresolved.len(),
            labels: FxHashMap::default(),
        });
    }

    /// Ends a block, and ties the free names used in it to its labels.
    pub fn close(&mut self, free_names: &mut [FreeName<'a>]) {
        let Some(block) = self.blocks.pop() else { return };
        for entry in self.entries.drain(block.first_entry..) {
            match entry.shadowed {
                Some(outer) => self.visible.insert(entry.key, outer),
                None => self.visible.remove(&entry.key),
            };
        }
        if !block.labels.is_empty() {
            let resolve = |index: &mut u32| {
                let free = &mut free_names[*index as usize];
                free.label = block.labels.get(free.name).copied();
                free.label.is_some()
            };
            self.unresolved.extract_if(block.first_unresolved.., resolve).for_each(drop);
        }
        if self.blocks.is_empty() {
            self.unresolved.clear();
        }
    }

    /// Returns false if the block already has the name.
    pub fn declare(&mut self, name: &'a str, count: Option<u32>, referent: Referent) -> bool {
        let key = (name, count.is_some());
        let shadowed = self.visible.insert(key, self.entries.len());
        self.entries.push(Entry { key, referent, count: count.unwrap_or(1), shadowed });
        shadowed.zip(self.blocks.last()).is_none_or(|(outer, block)| outer < block.first_entry)
    }

    /// Returns false if the block already has the label.
    pub fn declare_label(&mut self, name: &'a str, label: u32) -> bool {
        self.blocks.last_mut().is_some_and(|block| block.labels.insert(name, label).is_none())
    }

    pub fn await_label(&mut self, free_name: u32) {
        self.unresolved.push(free_name);
    }

    pub fn find(&self, name: &'a str) -> Option<Referent> {
        let plain = self.visible.get(&(name, false)).map(|&entry| (entry, 0));
        let (entry, index) = plain.max(self.find_numbered(name))?;
        Some(match self.entries[entry].referent {
            Referent::Local(local, _) => Referent::Local(local, index),
            other => other,
        })
    }

    /// The entry for a `prefix<n>` that includes the name, and the name's number.
    fn find_numbered(&self, name: &'a str) -> Option<(usize, u32)> {
        const MOST_DIGITS: usize = 10;
        let digits = name.bytes().rev().take(MOST_DIGITS).take_while(u8::is_ascii_digit).count();
        (1..=digits).rev().find_map(|length| {
            let (prefix, number) = name.split_at(name.len() - length);
            let index = number.parse().ok().filter(|_| length == 1 || !number.starts_with('0'))?;
            let innermost = self.visible.get(&(prefix, true)).copied();
            std::iter::successors(innermost, |&entry| self.entries[entry].shadowed)
                .find(|&entry| index < self.entries[entry].count)
                .map(|entry| (entry, index))
        })
    }
}
