//! The checks of one running block. A block runs on one thread at a time, so they need no lock.

mod accesses;
mod bits;
mod clearances;
mod conflicts;
mod faults;
mod global;
mod locals;
mod order;
mod repeats;
mod shared;
mod stall;
mod waits;

use std::ops::Range;
use std::sync::Arc;

use accesses::Target;
use clearances::Clearances;
use global::Standing;
use locals::Locals;
use offramp_abi::check::{Clearance, Event, Space};
use offramp_abi::kernel::{Block, Launch, MAX_LANES, MAX_WARPS};
use order::Order;
use repeats::Repeats;
use shared::SharedMemory;
use stall::Stall;
pub use stall::{Busy, HostWait};
use waits::Waits;

use crate::memory::{self, Origin};
use crate::shadow::MOMENTS;
use crate::{CheckedKernel, CheckedLaunch, FindingKind, Verdict, each_lane};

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
    launch: Arc<CheckedLaunch>,
    state: State,
}

struct State {
    order: Order,
    shared: SharedMemory,
    standing: Standing,
    clearances: Clearances,
    locals: Locals,
    waits: Waits,
    stall: Stall,
    /// By site.
    targets: Vec<Option<Target>>,
    repeats: Repeats,
}

/// Some lanes of a warp at a site.
#[derive(Clone, Copy)]
struct WarpAccess<'a> {
    kernel: &'a CheckedKernel,
    launch: &'a CheckedLaunch,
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

    #[inline]
    fn is_whole_warp(self) -> bool {
        self.lanes == crate::low_bits(self.kernel.lanes)
    }

    /// An operand, if it is the same for all the warp's lanes.
    #[inline]
    fn uniform(self, index: usize) -> Option<u64> {
        let operand = &self.view.block.operands[index];
        (operand.stride == 0 && 1 << operand.row_shift == self.kernel.lanes)
            .then_some(operand.rows[0])
    }

    /// A lane's first operand, as a generic address.
    #[inline]
    fn pointer(self, space: Space, lane: usize) -> u64 {
        self.to_generic(space, self.operand(0, lane))
    }

    /// Visits each lane with its pointer, less `origin`. Each kind of operand gets a loop of its own.
    #[inline(always)]
    fn each_offset(self, space: Space, origin: u64, mut visit: impl FnMut(usize, u64)) {
        let operand = &self.view.block.operands[0];
        let base = self.to_generic(space, 0).wrapping_sub(origin);
        // Only the low half of a shared address counts.
        let unused = if space == Space::Shared { 32 } else { 0 };
        let offset = |raw: u64| base.wrapping_add_signed((raw << unused) as i64 >> unused);
        if operand.row_shift == 0 {
            for lane in each_lane(self.lanes) {
                visit(lane, offset(operand.rows[lane % MAX_LANES]));
            }
        } else {
            for lane in each_lane(self.lanes) {
                visit(lane, offset(operand.lane(lane)));
            }
        }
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
    /// A checker for the blocks of a launch, which takes over what it can of an `earlier` one.
    pub fn new(
        kernel: &Arc<CheckedKernel>,
        launch: &Arc<CheckedLaunch>,
        earlier: Option<Box<Self>>,
    ) -> Box<Self> {
        let mut this = earlier.filter(|it| Arc::ptr_eq(&it.kernel, kernel)).unwrap_or_else(|| {
            let (threads, sites) = (kernel.threads(), kernel.sites.len());
            let state = State {
                order: Order::new(threads, kernel.lanes),
                shared: SharedMemory::new(kernel.granule_shift),
                standing: Standing::default(),
                clearances: Clearances::new(sites),
                locals: Locals::default(),
                waits: Waits::new(threads, kernel.lanes),
                stall: Stall::default(),
                targets: vec![None; sites],
                repeats: Repeats::default(),
            };
            Box::new(Self { kernel: kernel.clone(), launch: launch.clone(), state })
        });
        this.launch = launch.clone();
        this.state.standing = Standing::new(launch.work.past());
        this.state.clearances.revoke_all();
        this.state.targets.fill(None);
        this.state.repeats = Repeats::default();
        this
    }

    /// For [`Block::clearances`]. They stay there for as long as it lives.
    pub fn clearances(&self) -> *const Clearance {
        self.state.clearances.as_ptr()
    }

    /// Checks what some lanes of a warp do at a site. It fails if they must not go on.
    ///
    /// # Safety
    /// The view is that of a running block.
    #[inline(always)]
    pub unsafe fn check(
        &mut self,
        view: &BlockView<'_>,
        site: u32,
        warp: u32,
        lanes: u64,
    ) -> Result<(), Box<Verdict>> {
        let (kernel, launch) = (&*self.kernel, &*self.launch);
        let here = &WarpAccess { kernel, launch, view, site, warp: warp as usize, lanes };
        match &kernel.sites[site as usize].event {
            Event::Access(access) => return self.state.access(here, access),
            Event::ArrayAccess(access, size) => {
                return here.access_array(access, (*size).into(), &mut self.state.clearances);
            }
            event => self.state.note(here, event),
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
        self.state.standing.close();
    }
}

impl State {
    #[inline(never)]
    fn note(&mut self, &here: &WarpAccess<'_>, event: &Event) {
        let WarpAccess { site, warp, lanes, .. } = here;
        match event {
            Event::Access(_) | Event::ArrayAccess(..) => unreachable!("it can fail"),
            Event::Start => {
                self.clearances.grant(site, 1..MAX_WARPS as u64, 1);
                if warp == 0 && lanes & 1 != 0 {
                    self.start_block(here);
                }
            }
            &Event::Release { space, is_narrow } => {
                for lane in each_lane(lanes) {
                    self.order.release(here.thread(lane), Order::word(here.pointer(space, lane)));
                }
                if !is_narrow && space.may_be_global() {
                    self.standing.release(here, space);
                }
            }
            &Event::Acquire(space) => {
                for lane in each_lane(lanes) {
                    self.order.acquire(here.thread(lane), Order::word(here.pointer(space, lane)));
                }
                self.standing.acquire(here, space);
            }
            Event::Fence => self.standing.fence(),
            Event::CommitCopies => self.shared.commit_copies(here),
            &Event::AwaitCopies(groups) => self.shared.await_copies(here, groups),
            Event::Shuffle => {}
            &Event::Keep(space) => {
                self.clearances.grant(site, 0..1, 1);
                here.report_taints(space);
            }
            &Event::Barrier { aligned } => self.reach_barrier(here, aligned),
            Event::PlainBarrier => self.reach_plain_barrier(here),
            Event::Arrive => self.arrive(here),
            Event::Collective => self.reach_collective(here),
            Event::Pass => self.pass(here),
            Event::Progress => self.stall.note_progress(),
            &Event::Enter { is_recursive } => self.locals.enter(here, is_recursive),
            Event::Local => self.locals.add(here),
            Event::Leave => self.locals.leave(here),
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
    }

    fn start_block(&mut self, here: WarpAccess<'_>) {
        if self.order.now() > MOMENTS / 2 {
            self.order = Order::new(here.kernel.threads(), here.kernel.lanes);
            self.shared = SharedMemory::new(here.kernel.granule_shift);
        }
        self.order.start_block();
        self.clearances.revoke_block();
        self.start_repeat(here);
        self.shared.start_block(here);
        self.standing.start_block();
        self.locals.clear();
        self.waits.clear();
        self.stall.start_block();
    }
}

/// Its kind, and the start of its name.
fn name_race(is_harmless: bool) -> (FindingKind, &'static str) {
    match is_harmless {
        true => (FindingKind::SameValue, "unordered stores of one value to"),
        false => (FindingKind::Race, "race on"),
    }
}
