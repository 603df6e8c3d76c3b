//! Pools: stream-ordered allocation over a cache of freed blocks.
//!
//! A block is one allocation of the back end, in one of four sizes for each power of two. A freed
//! block may still be in use by queued work. It goes to its next owner at once if that is on the
//! stream that freed it, and otherwise when that work is complete or can be waited for.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use offramp_backend::{ALLOCATION_ALIGNMENT, Address, MemoryKind};
use parking_lot::Mutex;

use super::memory::out_of_memory;
use super::regions::{Origin, Region};
use super::release::{LastUse, Resource};
use super::{Context, Reservation, Stream, Work};
use crate::Result;

/// The most by which a size is rounded up.
const MAX_STEP_BYTES: usize = 16 << 20;

/// A pool of up to this size keeps every idle block until the host waits for the device.
const SMALL_POOL_BYTES: usize = 32 << 20;

/// A source of device memory. Dropping it leaves what was allocated from it valid.
pub struct Pool {
    pub(super) id: PoolId,
    context: Arc<Context>,
}

/// How a pool trades memory for speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The most bytes that it may reserve.
    pub limit: usize,
    /// The bytes that it keeps reserved when the host waits for the device.
    pub release_threshold: usize,
    /// Whether a block that another stream freed may be reused once that stream is done with it.
    pub reuses_completed: bool,
    /// Whether a stream may be made to wait for another's block, when memory is short.
    pub inserts_waits: bool,
}

/// A number of bytes that goes up and down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gauge {
    /// What it is now.
    pub current: usize,
    /// The most that it has been since this was last reset.
    pub high: usize,
}

/// How much memory a pool has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolUse {
    /// What it holds of the device's memory.
    pub reserved: Gauge,
    /// What has been asked of it and not freed.
    pub used: Gauge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PoolId(u64);

/// All the pools of a device.
#[derive(Default)]
pub(super) struct Pools {
    caches: Mutex<BTreeMap<PoolId, Cache>>,
    /// Spares a program that uses no pool the lock when it synchronises.
    were_used: AtomicBool,
}

#[derive(Default)]
struct Cache {
    policy: Policy,
    usage: PoolUse,
    /// By size. None is empty.
    idle: BTreeMap<NonZeroUsize, IdleBlocks>,
    idle_bytes: usize,
    is_dropped: bool,
}

struct Block {
    address: Address,
    size: NonZeroUsize,
    last_use: LastUse,
}

/// Blocks of one size, numbered as they were freed.
#[derive(Default)]
struct IdleBlocks {
    by_age: BTreeMap<u64, Block>,
    by_stream: BTreeSet<(Option<u64>, u64)>,
}

impl IdleBlocks {
    fn is_empty(&self) -> bool {
        self.by_age.is_empty()
    }

    fn push(&mut self, block: Block) {
        let number = self.by_age.last_key_value().map_or(0, |(last, _)| last + 1);
        self.by_stream.insert((block.last_use.stream, number));
        self.by_age.insert(number, block);
    }

    fn take(&mut self, number: u64) -> Option<Block> {
        let block = self.by_age.remove(&number)?;
        self.by_stream.remove(&(block.last_use.stream, number));
        Some(block)
    }

    fn take_newest_of(&mut self, stream: u64) -> Option<Block> {
        let own = (Some(stream), 0)..=(Some(stream), u64::MAX);
        self.take(self.by_stream.range(own).next_back()?.1)
    }

    fn take_oldest_if(&mut self, may_go: impl Fn(&LastUse) -> bool) -> Option<Block> {
        self.take(*self.by_age.first_key_value().filter(|(_, it)| may_go(&it.last_use))?.0)
    }
}

impl PoolId {
    /// What allocation nodes draw from. It lasts as long as the device.
    pub const GRAPHS: Self = Self(0);
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            limit: usize::MAX,
            release_threshold: 0,
            reuses_completed: true,
            inserts_waits: true,
        }
    }
}

impl Gauge {
    pub(super) fn raise(&mut self, bytes: usize) {
        self.current += bytes;
        self.high = self.high.max(self.current);
    }
}

fn block_size(bytes: usize) -> Option<NonZeroUsize> {
    let step = (bytes.checked_next_power_of_two()? / 8).clamp(ALLOCATION_ALIGNMENT, MAX_STEP_BYTES);
    NonZeroUsize::new(bytes.checked_next_multiple_of(step)?)
}

impl Pool {
    /// Makes an empty pool.
    pub fn new(context: &Arc<Context>, policy: Policy) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(PoolId::GRAPHS.0 + 1);
        let id = PoolId(NEXT.fetch_add(1, Relaxed));
        context.pools.with(id, |cache| cache.policy = policy);
        Self { id, context: context.clone() }
    }

    /// The pool that holds the memory of the device's allocation nodes.
    pub fn of_graphs(context: &Arc<Context>) -> Self {
        Self { id: PoolId::GRAPHS, context: context.clone() }
    }

    /// The device whose memory it holds.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Reads or changes its policy.
    pub fn with_policy<T>(&self, access: impl FnOnce(&mut Policy) -> T) -> T {
        self.context.pools.with(self.id, |cache| access(&mut cache.policy))
    }

    /// How much memory it has.
    pub fn usage(&self) -> PoolUse {
        self.context.pools.with(self.id, |cache| cache.usage)
    }

    /// Brings the high mark of one gauge down to what it reads now.
    pub fn reset_high(&self, gauge: fn(&mut PoolUse) -> &mut Gauge) {
        self.context.pools.with(self.id, |cache| {
            let gauge = gauge(&mut cache.usage);
            gauge.high = gauge.current;
        });
    }

    /// Gives back blocks that no work uses, for as long as it reserves more than `keep` bytes.
    pub fn trim(&self, keep: usize) {
        free(
            &self.context,
            self.context.pools.with(self.id, |cache| cache.evict(keep, LastUse::is_over)),
        );
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.id != PoolId::GRAPHS {
            self.context.pools.with(self.id, |cache| {
                (cache.is_dropped, cache.policy.release_threshold) = (true, 0);
            });
            self.context.pools.trim_to_thresholds(&self.context);
        }
    }
}

impl Cache {
    /// An idle block for `stream`, which must follow its last use. Only a pool that `is_short` of
    /// memory gives one for which that means waiting.
    fn reuse(&mut self, size: NonZeroUsize, stream: Option<u64>, is_short: bool) -> Option<Block> {
        let blocks = self.idle.get_mut(&size)?;
        let may_wait = is_short && stream.is_some() && self.policy.inserts_waits;
        let may_go =
            |last_use: &LastUse| may_wait || self.policy.reuses_completed && last_use.is_over();
        let own = stream.and_then(|stream| blocks.take_newest_of(stream));
        let block = own.or_else(|| blocks.take_oldest_if(may_go))?;
        if blocks.is_empty() {
            self.idle.remove(&size);
        }
        self.idle_bytes -= size.get();
        Some(block)
    }

    /// Removes blocks that no work uses, while the pool has over twice what was ever asked of it at
    /// once. A block serves only its own size, so sizes that have gone out of use would pile up.
    fn evict_surplus(&mut self) -> Vec<Block> {
        let twice = self.usage.used.high.saturating_mul(2);
        let keep = twice.max(SMALL_POOL_BYTES).max(self.policy.release_threshold);
        let (mut evicted, reserved) = (Vec::new(), &mut self.usage.reserved.current);
        self.idle.retain(|size, blocks| {
            while *reserved > keep
                && let Some(block) = blocks.take_oldest_if(LastUse::is_over)
            {
                *reserved -= size.get();
                self.idle_bytes -= size.get();
                evicted.push(block);
            }
            !blocks.is_empty()
        });
        evicted
    }

    /// Removes idle blocks that `may_go`, largest first, while more than `keep` bytes are reserved.
    fn evict(&mut self, keep: usize, may_go: fn(&LastUse) -> bool) -> Vec<Block> {
        let (mut evicted, reserved) = (Vec::new(), &mut self.usage.reserved.current);
        if *reserved <= keep {
            return evicted;
        }
        for (size, blocks) in self.idle.iter_mut().rev() {
            for block in std::mem::take(blocks).by_age.into_values() {
                if *reserved > keep && may_go(&block.last_use) {
                    *reserved -= size.get();
                    self.idle_bytes -= size.get();
                    evicted.push(block);
                } else {
                    blocks.push(block);
                }
            }
        }
        self.idle.retain(|_, blocks| !blocks.is_empty());
        evicted
    }
}

/// Waits until no work uses the blocks, and releases them. Returns whether there were any.
fn free(context: &Context, blocks: Vec<Block>) -> bool {
    for Block { address, size, last_use } in &blocks {
        last_use.wait();
        let region = Region::new(*address, size.get(), MemoryKind::Device, Origin::Backend);
        context.release(Resource::Allocation(region), LastUse::default());
    }
    !blocks.is_empty()
}

impl Pools {
    fn with<T>(&self, id: PoolId, access: impl FnOnce(&mut Cache) -> T) -> T {
        self.were_used.store(true, Relaxed);
        access(self.caches.lock().entry(id).or_default())
    }

    pub fn give_back(&self, id: PoolId, region: Region, last_use: LastUse) {
        let size = block_size(region.bytes).expect("it was allocated with this size");
        self.with(id, |cache| {
            cache.usage.used.current -= region.bytes;
            cache.idle_bytes += size.get();
            let block = Block { address: region.address, size, last_use };
            cache.idle.entry(size).or_default().push(block);
        });
    }

    /// What happens whenever the host has waited for the device.
    pub fn trim_to_thresholds(&self, context: &Context) {
        self.evict(context, |cache| cache.evict(cache.policy.release_threshold, LastUse::is_over));
    }

    /// Waits until all idle blocks are released, and returns whether there were any.
    pub fn flush(&self, context: &Context) -> bool {
        self.evict(context, |cache| cache.evict(0, |_| true))
    }

    fn evict(&self, context: &Context, choose: fn(&mut Cache) -> Vec<Block>) -> bool {
        if !self.were_used.load(Relaxed) {
            return false;
        }
        let mut caches = self.caches.lock();
        let blocks = caches.values_mut().flat_map(choose).collect();
        caches.retain(|_, cache| !cache.is_dropped || cache.usage.reserved.current > 0);
        drop(caches);
        free(context, blocks)
    }
}

impl Context {
    /// Allocates some bytes for the work that `stream` is given from now on, or for any work.
    pub(super) fn allocate_from_pool(
        &self,
        id: PoolId,
        bytes: usize,
        origin: Origin,
        stream: Option<&Stream>,
    ) -> Result<Address> {
        let size = block_size(bytes).ok_or_else(|| out_of_memory(bytes))?;
        let stream_id = stream.map(Stream::id);
        let reused = self.pools.with(id, |cache| {
            let is_short = cache.usage.reserved.current > self.room_before_growing(cache, size);
            cache.reuse(size, stream_id, is_short).inspect(|_| cache.usage.used.raise(bytes))
        });
        let Block { address, last_use, .. } =
            reused.map_or_else(|| self.grow(id, size, bytes), Ok)?;
        let region = Region::new(address, bytes, MemoryKind::Device, origin);
        if let Some(stream) = stream.filter(|_| last_use.stream != stream_id && !last_use.is_over())
            && let Err(error) = last_use.hold_back(stream)
        {
            self.pools.give_back(id, region, last_use);
            return Err(error);
        }
        self.regions.insert(region);
        Ok(address)
    }

    /// The most that a pool should reserve before it adds a block. A host that runs far ahead of
    /// the device could otherwise leave any amount of memory idle.
    fn room_before_growing(&self, cache: &Cache, size: NonZeroUsize) -> usize {
        let busy = cache.usage.reserved.current - cache.idle_bytes;
        let spare = self.releases.budget().max(cache.policy.release_threshold);
        busy.saturating_add(spare).min(cache.policy.limit.saturating_sub(size.get()))
    }

    fn grow(&self, id: PoolId, size: NonZeroUsize, bytes: usize) -> Result<Block> {
        let make_room =
            |cache: &mut Cache| cache.evict(self.room_before_growing(cache, size), |_| true);
        free(self, self.pools.with(id, Cache::evict_surplus));
        free(self, self.pools.with(id, make_room));
        let address = self.allocate_from_backend(MemoryKind::Device, size)?;
        let block = Block { address, size, last_use: LastUse::default() };
        let fits = self.pools.with(id, |Cache { usage, policy, .. }| {
            let fits = usage.reserved.current + size.get() <= policy.limit;
            if fits {
                usage.reserved.raise(size.get());
                usage.used.raise(bytes);
            }
            fits
        });
        if fits {
            return Ok(block);
        }
        free(self, vec![block]);
        Err(out_of_memory(bytes))
    }
}

impl Stream {
    /// Allocates device memory for work that is ordered after this point of the stream. No bytes
    /// give a null address.
    pub fn allocate(&self, pool: &Pool, bytes: usize) -> Result<Address> {
        let context = self.context();
        context.check()?;
        if !Arc::ptr_eq(context, &pool.context) {
            return self.on_device(&pool.context, |there| there.allocate(pool, bytes));
        }
        let mut address = 0;
        let node = || {
            let reservation = Reservation::new(context, bytes)?;
            address = reservation.address();
            Ok(Work::Allocate(reservation))
        };
        if bytes == 0 || self.capture(node)? {
            return Ok(address);
        }
        let address =
            context.allocate_from_pool(pool.id, bytes, Origin::Pool(pool.id), Some(self))?;
        self.note_allocation(address, bytes).map(|()| address)
    }
}
