//! Calls to the checker, in either form.

use std::mem::offset_of;

use offramp_abi::check::Clearance;
use offramp_abi::kernel::{Block, Operand, Service};

use super::thread::Thread;
use crate::llvm::{IntTest, Memory, Val};

impl Thread<'_> {
    /// Fills an [`Operand`]. `rows` are scalars, or one vector with a row for each lane.
    pub fn set_operand(&self, index: usize, rows: &[Val], stride: i64) {
        let (b, start) = (self.b, offset_of!(Block, operands) + index * size_of::<Operand>());
        let store =
            |offset, value| b.store(value, b.offset(self.block, start + offset), Memory::state(8));
        let count = rows[0].ty().length().unwrap_or(rows.len());
        store(
            offset_of!(Operand, row_shift),
            b.i64((self.unit.geometry.lanes() as usize / count).ilog2().into()),
        );
        store(offset_of!(Operand, stride), b.i64(stride as u64));
        for (row, &value) in rows.iter().enumerate() {
            store(offset_of!(Operand, rows) + row * size_of::<u64>(), value);
        }
    }

    /// The operands must be set.
    pub fn check(&self, site: u32, warp: Val, lanes: Val) {
        self.service(Service::Check, &[self.b.i32(site), warp, self.b.resize(lanes, 64)], &[]);
    }

    /// Where the start and the count of a site's clearance are.
    pub fn clearance(&self, site: u32) -> [Val; 2] {
        let all = self.block_pointer(offset_of!(Block, clearances));
        [offset_of!(Clearance, start), offset_of!(Clearance, count)]
            .map(|field| self.b.offset(all, site as usize * size_of::<Clearance>() + field))
    }

    pub fn is_cleared(&self, site: u32, bytes: u32, key: Val) -> Val {
        let b = self.b;
        let [start, count] = self.clearance(site).map(|it| b.load(b.int(64), it, Memory::state(8)));
        let is_aligned = b.not(b.is_set(self.misalignment(key, bytes)));
        b.and(is_aligned, b.compare(IntTest::LLVMIntULT, b.sub(key, start), count))
    }

    pub fn check_one_lane(&self, site: u32, warp: Val, lane: Val, operands: &[Val]) {
        operands.iter().enumerate().for_each(|(index, &it)| self.set_operand(index, &[it], 0));
        self.check(site, warp, self.lane_bit(lane));
    }
}
