//! Pools, and allocating from them in stream order.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use offramp_process::devices::Device;
use offramp_process::objects::{POOLS, PoolWithHint, create_pool};
use offramp_process::{contexts, devices};
use offramp_runtime::{Context, Gauge, Grant, Policy, Pool, PoolUse};

use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

impl cudaMemLocation {
    pub fn device(self) -> Result<Arc<Device>> {
        require(self.r#type == cudaMemLocationTypeDevice)?;
        Ok(devices::numbered(self.id)?)
    }
}

impl cudaMemAccessDesc {
    /// The peer of `owner` that it names, if any, and whether that is to have access. It fails for
    /// what cannot be arranged.
    fn peer_of(self, owner: &Arc<Context>) -> Result<Option<(Arc<Context>, bool)>> {
        let device = self.location.device()?.context.clone();
        let is_own = Arc::ptr_eq(&device, owner);
        match self.flags {
            cudaMemAccessFlagsProtReadWrite if is_own => Ok(None),
            cudaMemAccessFlagsProtReadWrite if device.can_access(owner) => Ok(Some((device, true))),
            cudaMemAccessFlagsProtReadWrite => Err(cudaErrorInvalidDevice.into()),
            cudaMemAccessFlagsProtNone if !is_own => Ok(Some((device, false))),
            cudaMemAccessFlagsProtRead if !is_own => Err(cudaErrorNotSupported.into()),
            _ => Err(cudaErrorInvalidValue.into()),
        }
    }
}

/// Carries out all of a list, or none.
///
/// # Safety
/// The list has `count` items.
pub unsafe fn set_access(
    owner: &Arc<Context>,
    grant: Grant,
    access: In<cudaMemAccessDesc>,
    count: usize,
) -> Result {
    // SAFETY: the caller vouches for the list.
    let changes = unsafe { access.list(count, |it| it.peer_of(owner)) }?;
    for (peer, is_allowed) in changes.into_iter().flatten() {
        peer.set_access(owner, grant, is_allowed)?;
    }
    Ok(())
}

impl cudaMemPoolProps {
    /// The device whose memory it describes. It fails for memory that another process needs.
    pub fn device(self) -> Result<Arc<Device>> {
        require(self.allocType == cudaMemAllocationTypePinned)?;
        let device = self.location.device()?;
        if self.handleTypes == cudaMemHandleTypeNone {
            Ok(device)
        } else {
            Err(cudaErrorNotSupported.into())
        }
    }
}

fn find(pool: cudaMemPool_t) -> Result<Arc<PoolWithHint>> {
    contexts::current_device()?;
    Ok(POOLS.get(pool)?)
}

/// An attribute that is one of a pool's gauges, or its high mark.
struct Reading {
    gauge: fn(&mut PoolUse) -> &mut Gauge,
    is_high_mark: bool,
}

impl Reading {
    fn of_pool(attribute: cudaMemPoolAttr) -> Result<Self> {
        Self::of_graphs(match attribute {
            cudaMemPoolAttrUsedMemCurrent => cudaGraphMemAttrUsedMemCurrent,
            cudaMemPoolAttrUsedMemHigh => cudaGraphMemAttrUsedMemHigh,
            cudaMemPoolAttrReservedMemCurrent => cudaGraphMemAttrReservedMemCurrent,
            cudaMemPoolAttrReservedMemHigh => cudaGraphMemAttrReservedMemHigh,
            _ => return Err(cudaErrorInvalidValue.into()),
        })
    }

    fn of_graphs(attribute: cudaGraphMemAttributeType) -> Result<Self> {
        require(attribute.is_named())?;
        let is_high_mark =
            matches!(attribute, cudaGraphMemAttrUsedMemHigh | cudaGraphMemAttrReservedMemHigh);
        Ok(match attribute {
            cudaGraphMemAttrUsedMemCurrent | cudaGraphMemAttrUsedMemHigh => {
                Self { gauge: |usage| &mut usage.used, is_high_mark }
            }
            _ => Self { gauge: |usage| &mut usage.reserved, is_high_mark },
        })
    }

    fn get(self, pool: &Pool, value: Out<usize>) -> Result {
        let Gauge { current, high } = *(self.gauge)(&mut pool.usage());
        value.set(if self.is_high_mark { high } else { current })
    }

    /// Only a high mark can be set, and only to zero.
    fn set(self, pool: &Pool, value: Out<usize>) -> Result {
        require(self.is_high_mark && value.get()? == 0)?;
        pool.reset_high(self.gauge);
        Ok(())
    }
}

fn pool_of_graphs(device: c_int) -> Result<Pool> {
    Ok(Pool::of_graphs(&devices::numbered(device)?.context))
}

calls! {
    fn cudaMallocAsync, cudaMallocAsync_ptsz[null](
        pointer: Out<Pointer>, bytes: usize, stream: cudaStream_t,
    ) {
        pointer.set(0)?;
        let device = devices::of(contexts::stream(stream, null)?.context())?;
        cudaMallocFromPoolAsync(null, pointer, bytes, device.current_pool.load(Relaxed), stream)
    }

    fn cudaMallocFromPoolAsync, cudaMallocFromPoolAsync_ptsz[null](
        pointer: Out<Pointer>, bytes: usize, pool: cudaMemPool_t, stream: cudaStream_t,
    ) {
        pointer.set(0)?;
        pointer.set(contexts::stream(stream, null)?.allocate(&POOLS.get(pool)?.inner, bytes)?)
    }

    fn cudaMemPoolCreate(pool: Out<cudaMemPool_t>, properties: In<cudaMemPoolProps>) {
        let properties = properties.get()?;
        let open = properties.device()?;
        let limit = if properties.maxSize == 0 { usize::MAX } else { properties.maxSize };
        let policy = Policy { limit, ..Policy::default() };
        pool.set_with(|| Ok(create_pool(&open.context, policy)))
    }

    fn cudaMemPoolDestroy(pool: cudaMemPool_t) {
        let owner = devices::of(find(pool)?.inner.context())?;
        require(pool != owner.default_pool)?;
        let _ = owner.current_pool.compare_exchange(pool, owner.default_pool, Relaxed, Relaxed);
        Ok(POOLS.remove(pool)?)
    }

    fn cudaDeviceGetDefaultMemPool(pool: Out<cudaMemPool_t>, device: c_int) {
        pool.set(devices::numbered(device)?.default_pool)
    }

    fn cudaDeviceGetMemPool(pool: Out<cudaMemPool_t>, device: c_int) {
        pool.set(devices::numbered(device)?.current_pool.load(Relaxed))
    }

    fn cudaDeviceSetMemPool(device: c_int, pool: cudaMemPool_t) {
        let open = devices::numbered(device)?;
        require(Arc::ptr_eq(POOLS.get(pool)?.inner.context(), &open.context))?;
        open.current_pool.store(pool, Relaxed);
        Ok(())
    }

    fn cudaMemPoolTrimTo(pool: cudaMemPool_t, keep_bytes: usize) {
        find(pool).map(|pool| pool.inner.trim(keep_bytes))
    }

    fn cudaMemPoolGetAttribute(pool: cudaMemPool_t, attribute: cudaMemPoolAttr, value: Out<()>) {
        let pool = find(pool)?;
        let policy = pool.inner.with_policy(|policy| *policy);
        let is_on = match attribute {
            cudaMemPoolReuseFollowEventDependencies => pool.follows_events.load(Relaxed),
            cudaMemPoolReuseAllowOpportunistic => policy.reuses_completed,
            cudaMemPoolReuseAllowInternalDependencies => policy.inserts_waits,
            cudaMemPoolAttrReleaseThreshold => return value.cast().set(policy.release_threshold),
            _ => return Reading::of_pool(attribute)?.get(&pool.inner, value.cast()),
        };
        value.cast().set(c_int::from(is_on))
    }

    fn cudaMemPoolSetAttribute(pool: cudaMemPool_t, attribute: cudaMemPoolAttr, value: Out<()>) {
        let PoolWithHint { inner: pool, follows_events } = &*find(pool)?;
        let is_on = || value.cast::<c_int>().get().map(|value| value != 0);
        match attribute {
            cudaMemPoolReuseFollowEventDependencies => {
                is_on().map(|on| follows_events.store(on, Relaxed))
            }
            cudaMemPoolReuseAllowOpportunistic => {
                is_on().map(|on| pool.with_policy(|policy| policy.reuses_completed = on))
            }
            cudaMemPoolReuseAllowInternalDependencies => {
                is_on().map(|on| pool.with_policy(|policy| policy.inserts_waits = on))
            }
            cudaMemPoolAttrReleaseThreshold => {
                let bytes = value.cast().get();
                bytes.map(|bytes| pool.with_policy(|policy| policy.release_threshold = bytes))
            }
            _ => Reading::of_pool(attribute)?.set(pool, value.cast()),
        }
    }

    fn cudaMemPoolGetAccess(
        flags: Out<cudaMemAccessFlags>, pool: cudaMemPool_t, location: In<cudaMemLocation>,
    ) {
        let (pool, device) = (&find(pool)?.inner, &location.get()?.device()?.context);
        let has_access = Arc::ptr_eq(device, pool.context())
            || device.has_access(pool.context(), Grant::of_pool(pool));
        flags.set(if has_access { cudaMemAccessFlagsProtReadWrite } else { cudaMemAccessFlagsProtNone })
    }

    fn cudaMemPoolSetAccess(pool: cudaMemPool_t, access: In<cudaMemAccessDesc>, count: usize) {
        let pool = &find(pool)?.inner;
        set_access(pool.context(), Grant::of_pool(pool), access, count)
    }

    fn cudaDeviceGetGraphMemAttribute(
        device: c_int, attribute: cudaGraphMemAttributeType, value: Out<()>,
    ) {
        Reading::of_graphs(attribute)?.get(&pool_of_graphs(device)?, value.cast())
    }

    fn cudaDeviceSetGraphMemAttribute(
        device: c_int, attribute: cudaGraphMemAttributeType, value: Out<()>,
    ) {
        Reading::of_graphs(attribute)?.set(&pool_of_graphs(device)?, value.cast())
    }

    fn cudaDeviceGraphMemTrim(device: c_int) {
        pool_of_graphs(device).map(|pool| pool.trim(0))
    }
}
