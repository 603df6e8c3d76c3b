//! What a tree should hold, in hash maps.

use std::collections::HashMap;

use super::layouts::{Index, Kind, Layout};

pub struct Model<'a> {
    layout: &'a Layout,
    /// A place's value, a dynamic container's length, or 1 for an active cell.
    entries: HashMap<(usize, Index), u64>,
}

impl<'a> Model<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, entries: HashMap::new() }
    }

    /// For each sparse node on the way to a cell: its entry, and the least that makes it active.
    fn path(
        &self,
        n: usize,
        index: Index,
    ) -> impl Iterator<Item = ((usize, Index), u64)> + use<'a> {
        let layout = self.layout;
        layout.ancestry(n).filter_map(move |above| {
            let mut cell = layout.within(above, n, index);
            let least = match layout.0[above].kind {
                Kind::Bitmasked | Kind::Pointer => 1,
                Kind::Dynamic { axis, .. } => u64::from(std::mem::take(&mut cell[axis])) + 1,
                _ => return None,
            };
            Some(((above, cell), least))
        })
    }

    fn get(&self, key: (usize, Index)) -> u64 {
        self.entries.get(&key).copied().unwrap_or(0)
    }

    pub fn value(&self, place: usize, index: Index) -> u64 {
        self.get((place, index))
    }

    pub fn length(&self, place: usize, index: Index) -> u64 {
        self.path(place, index).next().map_or(0, |(list, _)| self.get(list))
    }

    pub fn is_active(&self, n: usize, index: Index) -> bool {
        self.path(n, index).all(|(key, least)| self.get(key) >= least)
    }

    pub fn activate(&mut self, n: usize, index: Index) {
        for (key, least) in self.path(n, index) {
            self.entries.insert(key, self.get(key).max(least));
        }
    }

    pub fn store(&mut self, place: usize, index: Index, value: u64) {
        self.activate(place, index);
        self.entries.insert((place, index), value);
    }

    /// Whether deactivating the first cell takes the second with it.
    pub fn covers(&self, first: (usize, Index), second: (usize, Index)) -> bool {
        let nearest = self.path(first.0, first.1).next().map(|(key, _)| key);
        self.path(second.0, second.1).any(|(key, _)| Some(key) == nearest)
    }

    pub fn deactivate(&mut self, n: usize, index: Index) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|&key, _| !self.covers((n, index), key));
        self.entries = entries;
    }

    pub fn deactivate_all(&mut self, n: usize) {
        self.entries.retain(|&(other, _), _| self.layout.ancestry(other).all(|above| above != n));
    }

    /// The slots that a node's allocator should have in use.
    pub fn live(&self, n: usize) -> u64 {
        let chunk = match self.layout.0[n].kind {
            Kind::Dynamic { chunk, .. } => chunk.into(),
            _ => 1,
        };
        self.entries
            .iter()
            .filter(|(key, _)| key.0 == n)
            .map(|(_, count)| count.div_ceil(chunk))
            .sum()
    }
}
