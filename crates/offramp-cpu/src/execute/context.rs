//! Everything that belongs to a running block, and the loops that run it.

use std::cell::UnsafeCell;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use offramp_abi::kernel::{
    self, ALIGNMENT, Block, MAX_WARPS, Mailbox, NO_PHASE, TRANSLATIONS, Translation, Wait, WarpSize,
};
use offramp_check::{BlockChecker, BlockView, SHARED_SLACK_BYTES};
use offramp_os::limits::page_bytes;

use super::blocks::Blocks;
use super::fibers::{Exit, Fibers, Pause, Stacks};
use super::report::{deadlock, report};
use super::{Place, Tools};
use crate::device::Device;
use crate::job::Grid;
use crate::memory::{Mapping, Stack};
use crate::module::Entry;
use crate::scheduler::{Next, Scheduler};
use crate::trap::{self, Stop};
use crate::{bits, checking};

pub const GUARD_BYTES: usize = 1 << 20;
/// Keeps the frame and the shared window, which are both hot, out of each other's cache sets.
const FRAME_OFFSET: usize = 17 * ALIGNMENT;

/// What generated code and the services reach through their pointer to the [`Block`].
#[repr(C)]
pub struct State {
    pub block: Block,
    pub launch: kernel::Launch,
    pub device: *const Device,
    pub grid: *const Grid,
    pub frame: Range<usize>,
    /// What is mapped for the block's shared memory.
    pub window: Range<usize>,
    /// For an access that goes to and fro between allocations. The latest is first.
    pub recent_translations: [Translation; 8],
    /// The stack that device code is running on.
    pub stack: Range<usize>,
    /// Not null while a fiber runs.
    pub(super) exit: Exit,
    scheduler: Scheduler,
    checker: Option<Box<BlockChecker>>,
}

/// Room for one block at a time. Nothing is cleared between blocks.
#[derive(Default)]
pub struct Context(Box<Parts>);

#[derive(Default)]
struct Parts {
    /// Device code changes this while we run it, so no reference to it lasts across such a call.
    state: UnsafeCell<State>,
    fibers: Fibers,
    /// These are only kept alive here, and used through the pointers in `state`.
    windows: Vec<Mapping>,
    frame: Option<Mapping>,
    mailboxes: Vec<Mailbox>,
    arguments: Vec<Aligned>,
}

#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Aligned([u8; ALIGNMENT]);
const _: () = assert!(align_of::<Aligned>() == ALIGNMENT);

impl Default for State {
    fn default() -> Self {
        Self {
            block: Block {
                launch: ptr::null(),
                shared: ptr::null_mut(),
                frame: ptr::null_mut(),
                mailboxes: ptr::null_mut(),
                index: [0; 3],
                strip: 1,
                multiprocessor: 0,
                next_phase: NO_PHASE,
                suspended: 0,
                live: [0; MAX_WARPS],
                operands: Default::default(),
                clearances: ptr::null(),
                translations: [Translation::default(); TRANSLATIONS],
            },
            launch: kernel::Launch {
                params: ptr::null(),
                variables: ptr::null(),
                cancel: ptr::null(),
                grid: [0; 3],
                dynamic_shared_bytes: 0,
                shared_bytes: 0,
                multiprocessors: 0,
                id: 0,
                grid_workspace: 0,
                displacement: 0,
            },
            device: ptr::null(),
            grid: ptr::null(),
            frame: 0..0,
            window: 0..0,
            recent_translations: Default::default(),
            stack: 0..0,
            exit: ptr::null(),
            scheduler: Scheduler::default(),
            checker: None,
        }
    }
}

impl State {
    /// The suspend service.
    ///
    /// # Safety
    /// The caller is this block's device code.
    #[inline]
    pub unsafe fn suspend(
        state: *mut Self,
        warp: u32,
        point: u32,
        lanes: u64,
        wait: Wait,
        scalars: &[u64],
    ) {
        // SAFETY: Whoever runs the block holds no reference meanwhile. An exit is set only while
        // its fiber runs.
        unsafe {
            if let Some(exit) = (*state).exit.as_ref() {
                exit.suspend(Pause { point, wait, scalars });
                (*state).exit = exit;
            } else {
                (*state).scheduler.suspend(warp, point, lanes, wait, scalars);
                (*state).block.suspended = (*state).scheduler.has_groups().into();
            }
        }
    }

    /// The running block as the checker sees it, and the checker if it is on.
    #[inline]
    pub fn view(&mut self) -> (BlockView<'_>, Option<&mut BlockChecker>) {
        let Self { block, launch, frame, stack, checker, .. } = self;
        (BlockView { block, launch, stacks: [frame, stack] }, checker.as_deref_mut())
    }

    /// Marks all threads of a block of this size as live.
    fn enliven(&mut self, threads: usize, size: WarpSize) {
        for (warp, live) in self.block.live.iter_mut().enumerate() {
            *live = size.existing(warp, threads);
        }
    }
}

impl Context {
    /// Readies the context for the blocks of a launch, which must outlive their runs.
    #[inline]
    pub fn bind(&mut self, place: Place<'_>, grid: &Grid) -> Result<(), Stop> {
        let state = self.0.state.get_mut();
        state.block.multiprocessor = place.slot as u32;
        let is_bound = state.launch.id == grid.id && ptr::eq(state.grid, grid);
        if is_bound { Ok(()) } else { self.rebind(place.device, grid) }
    }

    fn rebind(&mut self, device: &Device, grid: &Grid) -> Result<(), Stop> {
        let Parts { state, fibers, windows, frame, mailboxes, arguments } = &mut *self.0;
        let (state, code) = (state.get_mut(), &*grid.code);
        let shared_bytes = code.static_shared_bytes.saturating_add(grid.dynamic_shared_bytes);
        let slack = match code.checked {
            Some(_) => SHARED_SLACK_BYTES,
            None if shared_bytes == 0 => 0,
            None => kernel::SHARED_SLACK_BYTES,
        };
        state.window = window(windows, shared_bytes as usize + slack)?;
        state.block.shared = state.window.start as _;
        if code.is_translated {
            state.block.translations.fill(Translation::default());
            state.recent_translations.fill(Translation::default());
        }
        let frame = reserve(frame, code.frame_bytes.saturating_add(FRAME_OFFSET))? + FRAME_OFFSET;
        state.frame = frame..frame + code.frame_bytes;
        state.block.frame = frame as _;

        let warps = code.threads.div_ceil(code.warp.lanes());
        if code.suspends() && mailboxes.len() < warps {
            mailboxes.resize_with(warps, Mailbox::default);
        }
        state.block.mailboxes = mailboxes.as_mut_ptr();
        if let Entry::Fibers(_) = code.entry {
            fibers.reserve(code.threads);
        }

        arguments.resize(grid.arguments.len() / ALIGNMENT + 1, Aligned([0; ALIGNMENT]));
        for (room, bytes) in arguments.iter_mut().zip(grid.arguments.chunks(ALIGNMENT)) {
            room.0[..bytes.len()].copy_from_slice(bytes);
        }
        state.launch = kernel::Launch {
            params: arguments.as_ptr().cast(),
            variables: code.variables.as_ptr(),
            cancel: device.status.flag(),
            grid: grid.size,
            dynamic_shared_bytes: grid.dynamic_shared_bytes,
            shared_bytes,
            multiprocessors: device.pool.workers() as u32,
            id: grid.id,
            grid_workspace: (grid.workspace.as_ref())
                .map_or(0, |it| (it.0.as_ptr() as u64).wrapping_sub(device.displacement)),
            displacement: device.displacement,
        };
        (state.device, state.grid) = (device, grid);
        let launch = grid.checked.as_ref().and_then(|it| it.get());
        state.checker = (code.checked.as_ref().zip(launch))
            .map(|(kernel, launch)| BlockChecker::new(kernel, launch, state.checker.take()));
        state.block.clearances = state.checker.as_ref().map_or(ptr::null(), |it| it.clearances());
        Ok(())
    }

    /// The state, for device code that is about to run on `stack`.
    #[inline]
    fn enter(&mut self, stack: &Stack) -> *mut State {
        let state = self.0.state.get();
        // SAFETY: `self` is borrowed mutably, so nothing else refers to the state.
        unsafe {
            (*state).block.launch = &raw const (*state).launch;
            (*state).stack = stack.range();
        }
        state
    }

    /// Runs whole blocks of the bound launch, whose kernel never suspends.
    pub(super) fn run_through(
        &mut self,
        tools: &Tools,
        grid: &Grid,
        blocks: Blocks,
    ) -> Result<(), Stop> {
        let state = self.enter(tools.stack());
        let block = state.cast::<Block>();
        let (entry, threads) = (grid.code.entry, grid.code.threads);
        // SAFETY: The state is bound to this code, for which the launch's caller vouched. The
        // tools are prepared, and the loop owns nothing.
        let outcome = unsafe {
            trap::guard(Some(tools.stack()), move || {
                let mut blocks = blocks;
                while let Some(index) = blocks.pop() {
                    (*block).index = index;
                    match entry {
                        Entry::Phases(phases) | Entry::Groups(phases, _) => {
                            ((*block).next_phase, (*block).strip) = (0, blocks.strip_from(index));
                            phases(block);
                            blocks.skip((*block).index[0] - index[0]);
                        }
                        Entry::Threads(run) | Entry::Fibers(run) => {
                            (*state).enliven(threads, grid.code.warp);
                            for thread in 0..threads {
                                run(block, thread as u32);
                                let lanes = grid.code.warp.lanes();
                                (*block).live[thread / lanes] &= !(1 << (thread % lanes));
                            }
                        }
                    }
                }
            })
        };
        self.rest();
        outcome
    }

    /// Tells the checker, if it is on, that no block is left here.
    #[inline]
    fn rest(&mut self) {
        if let Some(checker) = &mut self.0.state.get_mut().checker {
            checker.rest();
        }
    }

    /// Starts blocks of the bound launch, whose kernel may suspend, until none is left or one has
    /// spun for `patience` rotations. That one is then parked in this context, and gives `false`.
    pub(super) fn start(
        &mut self,
        tools: &mut Tools,
        grid: &Grid,
        blocks: &mut Blocks,
        patience: usize,
    ) -> Result<bool, Stop> {
        // SAFETY: `schedule` passes what these need.
        self.schedule(tools, |state, fibers, stacks| unsafe {
            let (block, entry, threads) =
                (state.cast::<Block>(), grid.code.entry, grid.code.threads);
            let warps = threads.div_ceil(grid.code.warp.lanes());
            (*state).scheduler.start(warps);
            while let Some(index) = blocks.pop() {
                (*block).index = index;
                if let Entry::Groups(phases, _) = entry {
                    (*block).next_phase = 0;
                    phases(block);
                    // Many kernels that can suspend never do.
                    if !(*state).scheduler.has_groups() {
                        continue;
                    }
                } else {
                    (*state).enliven(threads, grid.code.warp);
                    for warp in 0..warps {
                        (*state).scheduler.add(warp as u32, 0, (*block).live[warp]);
                    }
                }
                if !drive(state, grid, fibers, stacks, patience)? {
                    return Ok(false);
                }
                (*state).scheduler.start(warps);
            }
            Ok(true)
        })
    }

    /// Runs the parked block until it finishes, which gives `true`, or has spun for `patience`
    /// more rotations.
    pub(super) fn resume(
        &mut self,
        tools: &mut Tools,
        grid: &Grid,
        patience: usize,
    ) -> Result<bool, Stop> {
        // SAFETY: `schedule` passes what `drive` needs, and a parked block has been started.
        self.schedule(tools, |state, fibers, stacks| unsafe {
            drive(state, grid, fibers, stacks, patience)
        })
    }

    /// Runs `body` as device code, with this context's state, which is bound. It must own nothing.
    fn schedule(
        &mut self,
        tools: &mut Tools,
        body: impl FnOnce(*mut State, &mut Fibers, &mut Stacks) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let mut stacks = std::mem::take(&mut tools.fiber_stacks);
        let state = self.enter(tools.stack());
        let fibers = &mut self.0.fibers;
        // SAFETY: Tools that have a stack are prepared, and both callers' bodies own nothing.
        let outcome =
            unsafe { trap::guard(Some(tools.stack()), || body(state, fibers, &mut stacks)) };
        tools.fiber_stacks = stacks;
        if outcome != Ok(Ok(false)) {
            self.rest();
        }
        outcome?
    }

    /// Stops the device for what this context's block did. The context is of no use afterwards.
    pub fn report(&mut self, device: &Device, grid: &Grid, stop: Stop) {
        report(self.0.state.get_mut(), device, &grid.code.name, stop);
    }
}

/// A window with no page to spare, so that an access far past its end faults. One of each size is
/// kept, since moving a guard would cost more than a launch.
fn window(windows: &mut Vec<Mapping>, bytes: usize) -> Result<Range<usize>, Stop> {
    let bytes = bytes.next_multiple_of(page_bytes());
    if let Some(known) = windows.iter().map(Mapping::range).find(|range| range.len() == bytes) {
        return Ok(known);
    }
    let window = Mapping::new(bytes, GUARD_BYTES).ok_or_else(Stop::out_of_memory)?;
    Ok(windows.push_mut(window).range())
}

/// The start of a mapping of at least this size, which replaces a smaller one.
fn reserve(mapping: &mut Option<Mapping>, bytes: usize) -> Result<usize, Stop> {
    let fitting = mapping.as_ref().map(Mapping::range).filter(|range| range.len() >= bytes);
    let range = fitting.or_else(|| Some(mapping.insert(Mapping::new(bytes, GUARD_BYTES)?).range()));
    range.map(|range| range.start).ok_or_else(Stop::out_of_memory)
}

/// The loop of [`offramp_abi::kernel`], for both forms.
///
/// # Safety
/// The caller is device code, and `state` is that of a started block of `grid`.
unsafe fn drive(
    state: *mut State,
    grid: &Grid,
    fibers: &mut Fibers,
    stacks: &mut Stacks,
    mut patience: usize,
) -> Result<bool, Stop> {
    let block = state.cast::<Block>();
    let code = &*grid.code;
    let warps = code.threads.div_ceil(code.warp.lanes());
    // SAFETY: The caller vouches for the state, which has a mailbox for each warp. Every reference
    // into either ends before generated code runs.
    unsafe {
        loop {
            let mailboxes = std::slice::from_raw_parts_mut((*block).mailboxes, warps);
            let next = (*state).scheduler.next(&(*block).live, mailboxes);
            (*block).suspended = (*state).scheduler.has_groups().into();
            match (next, code.entry) {
                (Next::Run { warp, point, lanes }, Entry::Groups(_, resume)) => {
                    resume(block, warp, point, lanes, (*state).scheduler.scalars().as_ptr());
                }
                (Next::Run { warp, lanes, .. }, Entry::Fibers(entry)) => {
                    for lane in bits(lanes) {
                        let thread = warp as usize * code.warp.lanes() + lane;
                        match fibers.run(state, entry, thread, stacks, grid.stack_bytes)? {
                            Some(Pause { point, wait, scalars }) => {
                                // Point zero is kept for threads that have not started.
                                let point = point.saturating_add(1);
                                (*state).scheduler.suspend(warp, point, 1 << lane, wait, &*scalars);
                            }
                            None => (*block).live[warp as usize] &= !(1 << lane),
                        }
                    }
                }
                (Next::Empty, Entry::Groups(phases, _)) if (*block).next_phase != NO_PHASE => {
                    phases(block);
                    (*state).scheduler.note_phase();
                }
                (Next::Rotated, _) => {
                    if !code.spins.load(Relaxed) {
                        code.spins.store(true, Relaxed);
                    }
                    if let (view, Some(checker)) = (*state).view() {
                        checker.end_rotation(view.block).map_err(checking::stop)?;
                    }
                    patience -= 1;
                    if patience == 0 {
                        return Ok(false);
                    }
                }
                (Next::Deadlock { warp, lanes, at_barrier }, _) => {
                    return Err(match (*state).view() {
                        (view, Some(checker)) => checking::stop(checker.deadlock(view.block)),
                        _ => deadlock(warp, lanes, at_barrier),
                    });
                }
                (Next::Empty | Next::Run { .. }, _) => return Ok(true),
            }
        }
    }
}
