//! The threads of a block in the one-lane form, each on its own stack.

use std::ops::Range;
use std::ptr;

use corosensei::stack::StackPointer;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use offramp_abi::kernel::{Block, MAX_THREADS, ThreadFn, Wait};

use super::State;
use crate::memory::Stack;
use crate::trap::Stop;

/// What a thread passed to the suspend service.
pub struct Pause {
    pub point: u32,
    pub wait: Wait,
    /// They lie on the thread's stack.
    pub scalars: *const [u64],
}

/// The way from a running fiber back to the scheduler.
pub type Exit = *const Yielder<(), Pause>;

/// Stacks that no thread is using. The last to come back is the first to go out, and still cached.
#[derive(Default)]
pub struct Stacks(Vec<Stack>);

impl Stacks {
    fn take(&mut self, bytes: usize) -> Option<Stack> {
        std::iter::from_fn(|| self.0.pop())
            .find(|stack| stack.range().len() >= bytes)
            .or_else(|| Stack::new(bytes))
    }

    /// Keeps enough for one block.
    pub fn trim(&mut self) {
        self.0.truncate(MAX_THREADS);
    }
}

// SAFETY: A `Stack` has a guard below its range, is larger than the least size, and has a top that
// is aligned to a cache line.
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.top()).expect("nothing is mapped at null")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(Self::guard(&self.range()).start).expect("nothing is mapped at null")
    }
}

/// A thread that has started and not finished.
struct Fiber {
    coroutine: Coroutine<(), Pause, (), Stack>,
    stack: Range<usize>,
}

/// By thread index.
#[derive(Default)]
pub struct Fibers(Vec<Option<Fiber>>);

impl Fibers {
    pub fn reserve(&mut self, threads: usize) {
        if self.0.len() < threads {
            self.0.resize_with(threads, || None);
        }
    }

    /// Runs a thread, from its start if it has not run before, until it pauses or finishes.
    ///
    /// # Safety
    /// The caller is device code, and `state` is that of a running block of `entry`'s kernel.
    #[inline]
    pub unsafe fn run(
        &mut self,
        state: *mut State,
        entry: ThreadFn,
        thread: usize,
        stacks: &mut Stacks,
        stack_bytes: usize,
    ) -> Result<Option<Pause>, Stop> {
        let slot = &mut self.0[thread];
        let fiber = match slot {
            Some(fiber) => fiber,
            None => {
                let stack = stacks.take(stack_bytes).ok_or_else(Stop::out_of_memory)?;
                let body = move |exit: &Yielder<(), Pause>, ()| {
                    // SAFETY: The state outlives the block's fibers, and starts with its block.
                    unsafe {
                        (*state).exit = exit;
                        entry(state.cast::<Block>(), thread as u32);
                    }
                };
                slot.insert(Fiber {
                    stack: stack.range(),
                    coroutine: Coroutine::with_stack(stack, body),
                })
            }
        };
        // SAFETY: No reference to the state is live.
        unsafe { (*state).stack = fiber.stack.clone() };
        let result = fiber.coroutine.resume(());
        // SAFETY: As above.
        unsafe { (*state).exit = ptr::null() };
        Ok(match result {
            CoroutineResult::Yield(pause) => Some(pause),
            CoroutineResult::Return(()) => {
                stacks.0.extend(slot.take().map(|fiber| fiber.coroutine.into_stack()));
                None
            }
        })
    }
}

impl Drop for Fibers {
    fn drop(&mut self) {
        for fiber in self.0.iter_mut().flatten() {
            // SAFETY: A fiber's stack holds only device code, which has nothing to drop.
            unsafe { fiber.coroutine.force_reset() };
        }
    }
}
