//! What a call will do.

use std::ops::Range;
use std::time::Duration;

use offramp_backend::Address;
use offramp_backend::native::{Failure, Memory, Native, Span, Stage};

/// An item of simple work has about this many elements.
const STRIP: usize = 1 << 15;

/// A call's operands and stages, as routines add them.
pub struct Work {
    native: Native,
    refusal: Option<Refusal>,
    /// How many threads the device has.
    pub(crate) workers: usize,
    pub(crate) results_on_host: bool,
}

/// Why work cannot be done.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// There is no memory for what it keeps between stages.
    OutOfMemory,
    /// The operand of this name is not aligned to its numbers.
    Misaligned(&'static str),
}

/// Cuts a length into pieces, of which only the last may be shorter.
#[derive(Clone, Copy)]
pub(crate) struct Pieces {
    length: usize,
    piece: usize,
}

impl Pieces {
    pub fn of(length: usize, piece: usize) -> Self {
        Self { length, piece: piece.max(1) }
    }

    /// Pieces that are each worth an item, if a unit of the length stands for `weight` elements.
    pub fn weighing(length: usize, weight: usize) -> Self {
        Self::of(length, STRIP / weight.max(1))
    }

    pub fn count(self) -> usize {
        self.length.div_ceil(self.piece)
    }

    pub fn at(self, index: usize) -> Range<usize> {
        index * self.piece..self.length.min((index + 1) * self.piece)
    }

    pub fn iter(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count()).map(move |index| self.at(index))
    }
}

impl Work {
    /// Nothing yet, for the call of this name on a device with so many workers.
    pub fn new(name: &'static str, workers: usize) -> Self {
        let native = Native { name, spans: Default::default(), stages: Default::default() };
        Self { native, refusal: None, workers, results_on_host: false }
    }

    /// Takes all that later routines write to be in the host's memory.
    ///
    /// # Safety
    /// That memory is aligned, and valid until the work has run.
    pub unsafe fn write_to_host(&mut self) {
        self.results_on_host = true;
    }

    /// Whether the caller has to wait for it, because of [`Work::write_to_host`].
    pub fn writes_to_host(&self) -> bool {
        self.results_on_host
    }

    /// The work for a queue, or `None` if there is nothing to do.
    pub fn finish(self) -> Result<Option<Native>, Refusal> {
        self.refusal.map_or(Ok(Some(self.native).filter(|it| !it.stages.is_empty())), Err)
    }

    /// Does it on this thread.
    ///
    /// # Panics
    /// If it uses the device's memory.
    pub fn run_on_host(self) -> Result<(), Refusal> {
        let Some(native) = self.finish()? else { return Ok(()) };
        for stage in &native.stages {
            (0..stage.items)
                .try_for_each(|item| (stage.run)(&NoDevice, item))
                .expect("only tables fail");
        }
        Ok(())
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
    }

    pub(crate) fn add_span(&mut self, span: Span) {
        self.native.spans.push(span);
    }

    /// Adds a stage of so many items, which together take about this many `nanoseconds`.
    pub(crate) fn stage(
        &mut self,
        items: usize,
        nanoseconds: usize,
        run: impl Fn(&dyn Memory, usize) -> Result<(), Failure> + Send + Sync + 'static,
    ) {
        if items > 0 {
            self.native.stages.push(Stage {
                items: items as u64,
                cost: Duration::from_nanos((nanoseconds as u64).saturating_add(50)),
                run: Box::new(move |memory, item| run(memory, item as usize)),
            });
        }
    }

    /// Adds a stage whose items are pieces of a length, of which a unit stands for `weight` elements.
    pub(crate) fn in_pieces(
        &mut self,
        length: usize,
        weight: usize,
        run: impl Fn(&dyn Memory, Range<usize>) -> Result<(), Failure> + Send + Sync + 'static,
    ) {
        let pieces = Pieces::weighing(if weight == 0 { 0 } else { length }, weight);
        self.stage(pieces.count(), length.saturating_mul(weight), move |memory, item| {
            run(memory, pieces.at(item))
        });
    }
}

struct NoDevice;

impl Memory for NoDevice {
    fn locate(&self, _: Address) -> *mut u8 {
        unreachable!("work for the host has no operand on a device")
    }

    fn is_mapped(&self, _: Address, _: usize, _: bool) -> bool {
        false
    }
}
