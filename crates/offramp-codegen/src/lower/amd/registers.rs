//! The special registers.

use offramp_abi::kernel::WarpSize;
use offramp_ir::Special::{self, *};

use super::Lane as Lowering;
use crate::llvm::{Memory, Opcode, Val};

/// Offsets among the hidden arguments that the runtime puts after a kernel's own.
const BLOCK_COUNTS: usize = 0;
const BLOCK_SIZES: usize = 12;
/// The offset of the block's whole shared memory's size in the launch's packet.
const SHARED_SIZE: usize = 28;

/// The steady counter runs at 100 MHz.
const NANOSECONDS_PER_TICK: u64 = 10;

impl Lowering<'_> {
    pub(super) fn special(&self, register: Special) -> Val {
        let b = self.b;
        let axis = |first: Special| register as usize - first as usize;
        let id = |of, first| self.amdgcn(&format!("{of}.id.{}", ["x", "y", "z"][axis(first)]), &[]);
        let field = |table, offset, bits: u32| {
            let memory = Memory { invariant: true, ..Memory::state(bits / 8) };
            b.resize(b.load(b.int(bits), b.offset(self.amdgcn(table, &[]), offset), memory), 32)
        };
        match register {
            ThreadX | ThreadY | ThreadZ => id("workitem", ThreadX),
            BlockX | BlockY | BlockZ => id("workgroup", BlockX),
            BlockDimX | BlockDimY | BlockDimZ => {
                field("implicitarg.ptr", BLOCK_SIZES + 2 * axis(BlockDimX), 16)
            }
            GridDimX | GridDimY | GridDimZ => {
                field("implicitarg.ptr", BLOCK_COUNTS + 4 * axis(GridDimX), 32)
            }
            Lane => {
                let low = self.amdgcn("mbcnt.lo", &[b.i32(u32::MAX), b.i32(0)]);
                match self.function.warp {
                    WarpSize::Narrow => low,
                    WarpSize::Wide => self.amdgcn("mbcnt.hi", &[b.i32(u32::MAX), low]),
                }
            }
            Warp => {
                let [x, y, z, width, height] =
                    [ThreadX, ThreadY, ThreadZ, BlockDimX, BlockDimY].map(|it| self.special(it));
                let thread = b.add(x, b.mul(width, b.add(y, b.mul(height, z))));
                b.binary(Opcode::LLVMUDiv, thread, b.i32(self.function.warp.lanes() as u32))
            }
            // The hardware's own numbers have gaps, and so would overrun a table of processors.
            Multiprocessor => b.i32(0),
            Multiprocessors => b.i32(1),
            SharedBytes => b.sub(field("dispatch.ptr", SHARED_SIZE, 32), b.i32(self.tally_bytes)),
            DynamicSharedBytes => {
                b.sub(self.special(SharedBytes), b.i32(self.kernel.description().shared_bytes))
            }
            GridId => self.amdgcn("dispatch.id", &[]),
            // No launch is cooperative.
            GridWorkspace => b.i64(0),
            Clock => {
                b.mul(b.intrinsic("llvm.readsteadycounter", &[], &[]), b.i64(NANOSECONDS_PER_TICK))
            }
        }
    }
}
