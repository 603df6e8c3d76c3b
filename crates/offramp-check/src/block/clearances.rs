//! Where each site may skip its checks.

use std::ops::Range;

use offramp_abi::check::Clearance;

/// Generated code reads them between calls of the checker, so they never move.
pub struct Clearances {
    all: Vec<Clearance>,
    /// The sites whose clearances are for shared memory, and so end with the block.
    shared: Vec<u32>,
}

impl Clearances {
    pub fn new(sites: usize) -> Self {
        Self { all: vec![Clearance::default(); sites], shared: Vec::new() }
    }

    pub fn as_ptr(&self) -> *const Clearance {
        self.all.as_ptr()
    }

    pub fn covers(&self, site: u32, operand: u64) -> bool {
        let Clearance { start, count } = self.all[site as usize];
        operand.wrapping_sub(start) < count
    }

    /// For accesses of so many bytes within a range.
    pub fn grant(&mut self, site: u32, Range { start, end }: Range<u64>, bytes: u32) {
        self.all[site as usize] =
            Clearance { start, count: (end + 1).saturating_sub(start + u64::from(bytes)) };
    }

    pub fn grant_shared(&mut self, site: u32, range: Range<u64>, bytes: u32) {
        let was_empty = self.all[site as usize].count == 0;
        self.grant(site, range, bytes);
        self.shared.extend((was_empty && self.all[site as usize].count > 0).then_some(site));
    }

    #[inline]
    pub fn revoke_shared(&mut self) {
        self.shared.drain(..).for_each(|site| self.all[site as usize].count = 0);
    }

    pub fn revoke(&mut self, site: u32) {
        self.all[site as usize].count = 0;
    }

    pub fn revoke_all(&mut self) {
        self.shared.clear();
        self.all.fill(Clearance::default());
    }
}
