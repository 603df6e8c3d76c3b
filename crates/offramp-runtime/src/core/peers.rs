//! Devices that share an address space, and the order between them.
//!
//! - A plain copy between two devices' memories starts after all the work that they and the current
//!   device were given, on any stream, and ends before their later work starts.
//! - Any other plain copy or fill of a peer's memory is ordered with that peer's legacy stream.
//! - An `Async` one is ordered only with its own stream.
//! - A device frees no memory while a peer's copy or fill may still use some of it.
//! - A kernel reaches a peer's memory only with a [`Grant`], and that memory is freed only when the
//!   kernel's device is idle.

use std::sync::{Arc, Weak};

use offramp_backend::{Address, Event, MemoryKind};
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;

use super::pool::PoolId;
use super::regions::Origin;
use super::{Call, Context, Pool, Region, Reservation, Stream, StreamKind};
use crate::Result;

/// The devices whose memory one device can copy, fill and free.
#[derive(Default)]
pub(super) struct Peers {
    contexts: Arc<RwLock<Vec<Weak<Context>>>>,
    /// What their kernels may access of this device's memory.
    grants: RwLock<Vec<(Weak<Context>, Grant)>>,
    /// The ends of their copies and fills of this device's memory.
    uses: Mutex<Vec<Arc<dyn Event>>>,
}

/// Memory of one device that another's kernels can be allowed to access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant(Granted);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Granted {
    Allocations,
    Pool(PoolId),
    Range(Address),
}

impl Grant {
    /// Its variables, and what it allocates outside pools and graphs.
    pub const ALLOCATIONS: Self = Self(Granted::Allocations);

    /// What is allocated from a pool.
    pub fn of_pool(pool: &Pool) -> Self {
        Self(Granted::Pool(pool.id))
    }

    /// What a graph's node allocates.
    pub fn of_node(memory: &Reservation) -> Self {
        Self(Granted::Range(memory.address()))
    }

    /// What is mapped in the reservation that starts here.
    pub(super) fn of_addresses(start: Address) -> Self {
        Self(Granted::Range(start))
    }

    fn needed_for(region: Region) -> Self {
        Self(match region.origin {
            Origin::Pool(pool) => Granted::Pool(pool),
            Origin::Graph { .. } => Granted::Range(region.address),
            Origin::Mapped { start, .. } => Granted::Range(start),
            _ => Granted::Allocations,
        })
    }
}

impl Peers {
    pub fn all(&self) -> Vec<Arc<Context>> {
        self.contexts.read().iter().filter_map(Weak::upgrade).collect()
    }

    /// Takes a grant from all who have it.
    pub fn revoke(&self, grant: Grant) {
        self.grants.write().retain(|(_, other)| *other != grant);
    }

    fn allows(&self, peer: &Weak<Context>, grant: Grant) -> bool {
        self.grants.read().iter().any(|(holder, other)| *other == grant && holder.ptr_eq(peer))
    }

    /// Waits for their work that may use this device's memory. A fault stays its own device's.
    pub fn wait_for_uses(&self) {
        let holders = Vec::from_iter(self.grants.read().iter().filter_map(|it| it.0.upgrade()));
        holders.iter().for_each(|holder| drop(holder.order.synchronize_all()));
        let uses = self.uses.lock().clone();
        uses.iter().for_each(|end| drop(end.synchronize()));
    }

    /// Has them drop the events of this idle device, which would keep a GPU from being reset.
    pub fn let_go(&self) {
        for peer in self.all() {
            peer.peers.uses.lock().retain(|end| end.is_complete() == Ok(false));
        }
    }

    fn note_use(&self, end: Arc<dyn Event>) {
        let mut uses = self.uses.lock();
        if uses.len() == uses.capacity() {
            uses.retain(|end| end.is_known_complete() == Ok(false));
        }
        uses.push(end);
    }
}

impl Context {
    /// Lets two devices of one kind name each other's memory, as unified addressing does.
    pub fn share_addresses(self: &Arc<Self>, other: &Arc<Self>) {
        for (one, other) in [(self, other), (other, self)] {
            let mut peers = one.peers.contexts.write();
            peers.retain(|peer| peer.strong_count() > 0);
            peers.push(Arc::downgrade(other));
            let (me, owners) = (Arc::downgrade(one), one.peers.contexts.clone());
            one.backend.note_peers(Box::new(move |address| {
                let owners = Vec::from_iter(owners.read().iter().filter_map(Weak::upgrade));
                owners.iter().find_map(|owner| {
                    let region = owner.regions.at(address)?;
                    let is_allowed = owner.peers.allows(&me, Grant::needed_for(region));
                    is_allowed.then(|| region.address..region.address + region.bytes as u64)
                })
            }));
        }
    }

    /// Whether its kernels can be given access to the memory of `owner`.
    pub fn can_access(self: &Arc<Self>, owner: &Arc<Self>) -> bool {
        match (self.driver(), owner.driver()) {
            _ if Arc::ptr_eq(self, owner) => false,
            (Some(driver), Some(owner)) => driver.can_access(owner),
            (driver, owner) => driver.is_none() && owner.is_none(),
        }
    }

    /// Whether its kernels have been given this memory of `owner`.
    pub fn has_access(self: &Arc<Self>, owner: &Self, grant: Grant) -> bool {
        owner.peers.allows(&Arc::downgrade(self), grant)
    }

    /// Gives its kernels this memory of an `owner` that it [can access](Self::can_access), or takes
    /// it away once they have ended. Tells whether that was a change.
    pub fn set_access(
        self: &Arc<Self>,
        owner: &Self,
        grant: Grant,
        is_allowed: bool,
    ) -> Result<bool> {
        if !is_allowed && self.has_access(owner, grant) {
            drop(self.order.synchronize_all());
        }
        let (me, mut grants) = (Arc::downgrade(self), owner.peers.grants.write());
        let held = grants.iter().position(|(holder, other)| *other == grant && holder.ptr_eq(&me));
        if held.is_some() == is_allowed {
            return Ok(false);
        }
        // A driver gives all of a device's memory or none, so it hears of the first grant and the last.
        let count = grants.iter().filter(|(holder, _)| holder.ptr_eq(&me)).count();
        if let (Some(driver), Some(owner)) = (self.driver(), owner.driver())
            && count == usize::from(!is_allowed)
        {
            driver.set_access(owner, is_allowed)?;
        }
        match held {
            None => grants.push((me, grant)),
            Some(index) => _ = grants.swap_remove(index),
        }
        Ok(true)
    }

    /// The region that has the byte at `address`, here or on a peer.
    pub fn region_at(&self, address: Address) -> Option<Region> {
        self.regions.at(address).or_else(|| self.peer_with(address)?.regions.at(address))
    }

    /// As [`Context::region_at`], if its kernels can access that.
    pub(super) fn region_for_kernels(self: &Arc<Self>, address: Address) -> Option<Region> {
        self.regions.at(address).or_else(|| {
            let peer = self.peer_with(address)?;
            let is_open = |it: &Region| {
                it.kind != MemoryKind::Device || self.has_access(&peer, Grant::needed_for(*it))
            };
            peer.regions.at(address).filter(is_open)
        })
    }

    /// Whether the byte at `address` is in a region of this device's own.
    pub fn owns(&self, address: Address) -> bool {
        self.regions.at(address).is_some()
    }

    /// The peer that owns the byte at `address`, unless this device does.
    pub(super) fn peer_with(&self, address: Address) -> Option<Arc<Context>> {
        self.peers.all().into_iter().find(|peer| peer.owns(address)).filter(|_| !self.owns(address))
    }

    fn has_device_memory_at(&self, address: Address) -> bool {
        self.regions.at(address).is_some_and(|region| region.kind == MemoryKind::Device)
    }
}

impl Stream {
    /// Has `submit` queue a copy or fill of the memory at `sides`, in order with those peers that
    /// own it.
    pub(super) fn order_with_peers(
        &self,
        sides: &[Address],
        call: Call,
        submit: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let here = self.context();
        let owners: SmallVec<[_; 2]> = sides.iter().filter_map(|&it| here.peer_with(it)).collect();
        if owners.is_empty() {
            return submit();
        }
        let is_party = |context: &&Arc<Context>| {
            call == Call::Plain && sides.iter().any(|&side| context.has_device_memory_at(side))
        };
        let mut parties = Vec::from_iter(owners.iter().filter(is_party));
        parties.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let is_between = parties.len() + usize::from(is_party(&here)) == 2;
        parties.extend(is_between.then_some(here));
        let parties = Vec::from_iter(parties.into_iter().map(Stream::legacy));

        for legacy in &parties {
            if is_between {
                legacy.context().all_work().hold_back(legacy)?;
            }
            self.follow(legacy.context(), legacy.mark()?)?;
        }
        submit()?;
        let end = self.mark()?;
        owners.iter().for_each(|owner| owner.peers.note_use(end.clone()));
        for legacy in &parties {
            legacy.follow(here, end.clone())?;
            if is_between {
                legacy.context().order.hold_back_non_blocking(legacy.mark()?)?;
            }
        }
        Ok(())
    }

    /// Has `submit` give work to a stream of `device`, which runs it at this point of this stream.
    pub(super) fn on_device<T>(
        &self,
        device: &Arc<Context>,
        submit: impl FnOnce(&Stream) -> Result<T>,
    ) -> Result<T> {
        let there = Stream::new(device, StreamKind::NonBlocking)?;
        there.follow(self.context(), self.mark()?)?;
        let result = submit(&there)?;
        self.follow(device, there.mark()?).map(|()| result)
    }
}
