//! Where each site may skip its checks.

use std::ops::Range;

use offramp_abi::check::Clearance;

/// Generated code reads them between calls of the checker, so they never move.
pub struct Clearances {
    all: Vec<Clearance>,
    /// The sites whose clearances end with the block.
    brief: Vec<u32>,
    is_brief: Vec<bool>,
}

impl Clearances {
    pub fn new(sites: usize) -> Self {
        Self {
            all: vec![Clearance::default(); sites],
            brief: Vec::new(),
            is_brief: vec![false; sites],
        }
    }

    pub fn as_ptr(&self) -> *const Clearance {
        self.all.as_ptr()
    }

    pub fn covers(&self, site: u32, key: u64) -> bool {
        let Clearance { start, count } = self.all[site as usize];
        key.wrapping_sub(start) < count
    }

    /// For accesses of so many bytes within a range.
    pub fn grant(&mut self, site: u32, Range { start, end }: Range<u64>, bytes: u32) {
        self.all[site as usize] =
            Clearance { start, count: (end + 1).saturating_sub(start + u64::from(bytes)) };
    }

    pub fn grant_always(&mut self, site: u32) {
        self.all[site as usize] = Clearance { start: 0, count: u64::MAX };
    }

    pub fn grant_for_block(&mut self, site: u32, range: Range<u64>, bytes: u32) {
        self.grant(site, range, bytes);
        if !std::mem::replace(&mut self.is_brief[site as usize], true) {
            self.brief.push(site);
        }
    }

    #[inline]
    pub fn revoke_block(&mut self) {
        for site in self.brief.drain(..) {
            (self.all[site as usize].count, self.is_brief[site as usize]) = (0, false);
        }
    }

    pub fn revoke(&mut self, site: u32) {
        self.all[site as usize].count = 0;
    }

    pub fn revoke_all(&mut self) {
        self.revoke_block();
        self.all.fill(Clearance::default());
    }
}
