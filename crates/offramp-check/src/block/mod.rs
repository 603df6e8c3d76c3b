//! The checks of one running block. A block runs on one thread at a time, so they need no lock.

mod accesses;
mod faults;
mod locals;
mod order;
mod races;
mod stall;
mod waits;

use std::ops::Range;
use std::sync::Arc;

use locals::Locals;
use offramp_abi::check::{Event, Space};
use offramp_abi::kernel::{Block, Launch};
use order::Order;
use races::Cells;
use stall::Stall;
pub use stall::{Busy, HostWait};
use waits::Waits;

use crate::memory::{self, Allocation, Origin};
use crate::{CheckedKernel, Verdict, each_lane};

/// How many sites remember the allocation that they used last, before they have to share.
const REMEMBERED: usize = 64;

/// The device maps at least this much after a block's shared memory.
pub const SHARED_SLACK_BYTES: usize = 4096;

/// A running block, as the device knows it.
pub struct BlockView<'a> {
    /// What its code sees, with the operands of the event.
    pub block: &'a Block,
    /// Its launch.
    pub launch: &'a Launch,
    /// The two places where the running thread may have local memory.
    pub stacks: [&'a Range<usize>; 2],
}

impl BlockView<'_> {
    /// The generic address of the block's shared memory.
    #[inline]
    fn shared(&self) -> u64 {
        (self.block.shared as u64).wrapping_sub(self.launch.displacement)
    }

    /// The generic address of the kernel's arguments.
    #[inline]
    fn params(&self) -> u64 {
        (self.launch.params as u64).wrapping_sub(self.launch.displacement)
    }

    /// Where the memory at a generic address is, unless the host can reach it too.
    #[inline]
    fn locate(&self, address: u64) -> u64 {
        address.wrapping_add(self.launch.displacement)
    }
}

/// Follows the blocks of one kernel, one after the other.
pub struct BlockChecker {
    kernel: Arc<CheckedKernel>,
    state: State,
}

struct State {
    order: Order,
    cells: Cells,
    locals: Locals,
    waits: Waits,
    stall: Stall,
    recent: [Option<Arc<Allocation>>; REMEMBERED],
}

/// Some lanes of a warp at a site.
#[derive(Clone, Copy)]
struct WarpAccess<'a> {
    kernel: &'a CheckedKernel,
    view: &'a BlockView<'a>,
    site: u32,
    warp: usize,
    lanes: u64,
}

impl WarpAccess<'_> {
    #[inline]
    fn operand(self, index: usize, lane: usize) -> u64 {
        self.view.block.operands[index].lane(lane)
    }

    #[inline]
    fn thread(self, lane: usize) -> usize {
        self.warp * self.kernel.lanes + lane
    }

    /// A lane's first operand, as a generic address.
    #[inline]
    fn pointer(self, space: Space, lane: usize) -> u64 {
        self.to_generic(space, self.operand(0, lane))
    }

    #[inline]
    fn to_generic(self, space: Space, address: u64) -> u64 {
        match space {
            Space::Shared => self.view.shared().wrapping_add_signed((address as i32).into()),
            Space::Param => self.view.params().wrapping_add(address),
            Space::Generic | Space::Global | Space::Local => address,
        }
    }
}

impl BlockChecker {
    /// A checker for the blocks of `kernel`.
    pub fn new(kernel: &Arc<CheckedKernel>) -> Box<Self> {
        let threads = kernel.threads();
        let state = State {
            order: Order::new(threads, kernel.lanes),
            cells: Cells::default(),
            locals: Locals::default(),
            waits: Waits::new(threads, kernel.lanes),
            stall: Stall::default(),
            recent: [const { None }; REMEMBERED],
        };
        Box::new(Self { kernel: kernel.clone(), state })
    }

    /// Whether it was made for `kernel`.
    pub fn follows(&self, kernel: &Arc<CheckedKernel>) -> bool {
        Arc::ptr_eq(&self.kernel, kernel)
    }

    /// Checks what some lanes of a warp do at a site. It fails if they must not go on.
    ///
    /// # Safety
    /// The view is that of a running block.
    pub unsafe fn check(
        &mut self,
        view: &BlockView<'_>,
        site: u32,
        warp: u32,
        lanes: u64,
    ) -> Result<(), Verdict> {
        let (kernel, state) = (&*self.kernel, &mut self.state);
        let here = WarpAccess { kernel, view, site, warp: warp as usize, lanes };
        match &kernel.sites[site as usize].event {
            Event::Access(access) => return state.access(here, access),
            Event::Start if warp == 0 && lanes & 1 != 0 => state.start_block(here),
            Event::Start => {}
            &Event::Release(space) => each_lane(lanes).for_each(|lane| {
                state.order.release(here.thread(lane), Order::word(here.pointer(space, lane)));
            }),
            &Event::Acquire(space) => each_lane(lanes).for_each(|lane| {
                state.order.acquire(here.thread(lane), Order::word(here.pointer(space, lane)));
            }),
            &Event::Barrier { aligned } => state.reach_barrier(here, aligned),
            Event::Arrive => state.arrive(here),
            Event::Collective => state.reach_collective(here),
            Event::Pass => state.pass(here),
            Event::Progress => state.stall.note_progress(),
            Event::Enter => state.locals.enter(here),
            Event::Local => state.locals.add(here),
            Event::Leave => state.locals.leave(here),
            Event::Allocated => {
                for lane in each_lane(lanes).filter(|&lane| here.operand(0, lane) != 0) {
                    memory::reuse(here.operand(0, lane), here.operand(1, lane), Origin::Heap);
                }
            }
            Event::Free => {
                for address in each_lane(lanes).map(|lane| here.operand(0, lane)) {
                    if memory::at(address).is_some_and(|it| it.origin == Origin::Heap) {
                        memory::free(address..address + 1);
                    }
                }
            }
        }
        Ok(())
    }

    /// Notes that all the block's threads have waited or polled for a turn. It fails if they are
    /// sure to do so for ever.
    pub fn end_rotation(&mut self, block: &Block) -> Result<(), Verdict> {
        if self.state.stall.is_hopeless() { Err(self.deadlock(block)) } else { Ok(()) }
    }

    /// Reports where each thread waits, now that none can go on.
    pub fn deadlock(&self, block: &Block) -> Verdict {
        self.state.waits.report_deadlock(&self.kernel, block)
    }

    /// Notes that no block is running or parked here.
    pub fn rest(&mut self) {
        self.state.stall.rest();
    }
}

impl State {
    fn start_block(&mut self, here: WarpAccess<'_>) {
        self.order.barrier();
        self.cells.start_block(here, self.order.now());
        self.locals.clear();
        self.waits.clear();
        self.stall.start_block();
    }
}
