//! An open device.

use std::ops::RangeInclusive;
use std::sync::Arc;

use offramp_backend::{Backend, Driver, Hint, MemoryUse, Properties};

use super::extensions::{Extensions, TypeList};
use super::graph::Captures;
use super::host_calls::HostCalls;
use super::lost_launches::LostLaunches;
use super::order::Order;
use super::peers::Peers;
use super::pool::Pools;
use super::regions::Regions;
use super::release::{LastUse, Releases};
use super::{DeviceRuntime, Observer, host_function};
use crate::error::Cause;
use crate::{Error, Result};

/// A back end, with what the runtime tracks for it. Streams, events and modules keep it alive.
pub struct Context {
    pub(super) order: Arc<Order>,
    pub(crate) regions: Regions,
    pub(super) releases: Releases,
    pub(super) pools: Pools,
    pub(super) captures: Captures,
    pub(super) peers: Peers,
    pub(super) host_calls: Arc<HostCalls>,
    pub(super) observers: TypeList<dyn Observer>,
    /// What the modules above the core keep for it.
    pub extensions: Extensions,
    /// Whether a launch returns only once its work has ended.
    pub(super) launches_block: bool,
    /// What every wait fails with.
    pub lost_launches: LostLaunches,
    /// What its kernels are told.
    pub device_runtime: DeviceRuntime,
    // Last, so that it is dropped after its queues.
    pub(crate) backend: Arc<dyn Backend>,
}

impl Context {
    pub(crate) fn new(backend: Box<dyn Backend>) -> Result<Arc<Self>> {
        let backend = Arc::<dyn Backend>::from(backend);
        let order = Arc::new(Order::new(&*backend)?);
        let host_calls = HostCalls::new(backend.clone(), order.clone());
        let releases = Releases::for_device(backend.properties());
        let (regions, pools, captures, peers, observers, extensions) = Default::default();
        Ok(Arc::new(Self {
            order,
            regions,
            releases,
            pools,
            captures,
            peers,
            host_calls,
            observers,
            extensions,
            launches_block: ["CUDA_LAUNCH_BLOCKING", "HIP_LAUNCH_BLOCKING"]
                .into_iter()
                .any(offramp_os::is_on),
            lost_launches: LostLaunches::default(),
            device_runtime: DeviceRuntime::default(),
            backend,
        }))
    }

    /// What never changes about the device.
    pub fn properties(&self) -> &Properties {
        self.backend.properties()
    }

    /// Its maker's driver, if it is a GPU.
    #[inline]
    pub fn driver(&self) -> Option<&dyn Driver> {
        self.backend.driver()
    }

    /// Has a GPU start now, and not at its first use.
    pub fn activate(&self) -> Result<()> {
        Ok(self.driver().map_or(Ok(()), Driver::activate)?)
    }

    /// Tells a GPU's driver. No hint means anything to the CPU.
    pub fn hint(&self, hint: Hint) -> Result<()> {
        Ok(self.driver().map_or(Ok(()), |driver| driver.hint(hint))?)
    }

    /// The priorities that a stream can have, from the most urgent to the least.
    pub fn priorities(&self) -> Result<RangeInclusive<i32>> {
        Ok(self.driver().map_or(Ok(0..=0), Driver::priorities)?)
    }

    /// The fault that stopped the device, if one is known.
    #[inline]
    pub fn fault(&self) -> Option<Error> {
        self.backend.fault().map(|fault| offramp_backend::Error::Fault(fault).into())
    }

    /// Fails unless the device can be used, and by this thread.
    #[inline]
    pub fn check(&self) -> Result<()> {
        host_function::check_outside()?;
        self.fault().map_or(Ok(()), Err)
    }

    /// Fails unless `owner`, which `what` belongs to, is this device.
    pub fn check_owns(&self, owner: &Context, what: &str) -> Result<()> {
        if std::ptr::eq(self, owner) {
            return Ok(());
        }
        Err(Cause::InvalidHandle.because(format!("{what} is on another device")))
    }

    /// How much memory the device has now.
    pub fn memory_use(&self) -> Result<MemoryUse> {
        self.check()?;
        Ok(self.backend.memory_use()?)
    }

    /// The bytes of stack that each thread may count on.
    pub fn stack_limit(&self) -> usize {
        self.backend.stack_limit()
    }

    /// Sets the stack limit for later launches.
    pub fn set_stack_limit(&self, bytes: usize) -> Result<()> {
        self.check()?;
        Ok(self.backend.set_stack_limit(bytes)?)
    }

    /// Waits for every stream, even after one fails, and returns the first error.
    pub fn synchronize(&self) -> Result<()> {
        host_function::check_outside()?;
        self.captures.check_none()?;
        self.drain()
    }

    /// As [`Context::synchronize`], but it leaves captures alone.
    pub(crate) fn drain(&self) -> Result<()> {
        self.conclude_wait(match self.driver() {
            Some(driver) => driver.visit(&mut || self.order.synchronize_all()),
            None => self.order.synchronize_all(),
        })
    }

    /// Serves the last calls of the work that the host has just waited for, and gives back what it
    /// was holding, even if it failed.
    pub(super) fn conclude_wait(&self, result: offramp_backend::Result<()>) -> Result<()> {
        self.host_calls.server.drain();
        self.observers.iter().for_each(Observer::waited);
        self.releases.collect(self);
        self.pools.trim_to_thresholds(self);
        result?;
        self.fault().map_or_else(|| self.lost_launches.check(), Err)
    }

    /// Whether it is a GPU that was given nothing since it was last waited for. This asks no driver.
    pub fn is_drained(&self) -> bool {
        self.order.is_drained()
    }

    /// Whether every stream has finished its work.
    pub fn is_idle(&self) -> Result<bool> {
        self.check()?;
        Ok(self.order.all_idle()?)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Nobody is left to hear of a fault, and the work has stopped either way.
        let _ = self.drain();
        self.peers.wait_for_uses();
        self.peers.let_go();
        self.observers.iter().for_each(|observer| observer.closing(self));
        for region in self.regions.take_all() {
            self.dispose(region, LastUse::default());
        }
        self.pools.flush(self);
        self.releases.finish_all(self);
        self.host_calls.close();
    }
}
