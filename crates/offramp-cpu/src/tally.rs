//! Counts, in tests only, the writes to words that several threads of the pool use.
//!
//! Each such write moves a cache line between cores, so their number tells how a launch will scale
//! on more cores than the tests have.

#[cfg(test)]
pub static SHARED_WRITES: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);

/// Goes beside each such write. A lock or a reference counts twice: taken, and given back.
#[inline]
pub fn shared_writes(_count: u64) {
    #[cfg(test)]
    SHARED_WRITES.fetch_add(_count, std::sync::atomic::Ordering::Relaxed);
}
