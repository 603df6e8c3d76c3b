//! The program's own memory, as a run reads and writes it.

use std::cell::Cell;

use super::Refusal;
use crate::{Address, Call, Direction, Memcpy, Stream};

pub fn pointer_to(address: Address) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

pub fn address_of<T>(values: &[T]) -> Address {
    values.as_ptr().expose_provenance() as Address
}

/// # Safety
/// The bytes can be read.
pub unsafe fn snapshot(start: Address, bytes: usize) -> Result<Vec<u8>, Refusal> {
    let mut copy = Vec::<u8>::new();
    copy.try_reserve_exact(bytes).map_err(|_| Refusal::Because("the host is out of memory"))?;
    // SAFETY: the caller vouches for the source, and the buffer has room for it.
    unsafe {
        copy.as_mut_ptr().copy_from_nonoverlapping(pointer_to(start), bytes);
        copy.set_len(bytes);
    }
    Ok(copy)
}

/// # Safety
/// The source can be read, and the target is the caller's.
pub unsafe fn upload(
    stream: &Stream,
    device: Address,
    host: Address,
    bytes: usize,
) -> crate::Result<()> {
    // SAFETY: a copy from pageable memory has read it when it returns.
    unsafe { stream.memcpy(&Memcpy::bytes(device, host, bytes, Direction::TO_DEVICE), Call::Plain) }
}

/// # Safety
/// The target can be written.
pub unsafe fn download(
    stream: &Stream,
    host: Address,
    device: Address,
    bytes: usize,
) -> crate::Result<()> {
    // SAFETY: a copy to pageable memory has ended when it returns.
    unsafe {
        stream.memcpy(&Memcpy::bytes(host, device, bytes, Direction::FROM_DEVICE), Call::Plain)
    }
}

/// Goes through a device's bytes a piece at a time, each with its offset.
pub fn read_in_pieces(
    stream: &Stream,
    device: Address,
    bytes: usize,
    mut visit: impl FnMut(usize, &[u8]) -> crate::Result<()>,
) -> crate::Result<()> {
    const PIECE_BYTES: usize = 1 << 20;
    let mut buffer = vec![0u8; bytes.min(PIECE_BYTES)];
    (0..bytes).step_by(PIECE_BYTES).try_for_each(|start| {
        let piece = &mut buffer[..PIECE_BYTES.min(bytes - start)];
        let target = piece.as_mut_ptr().expose_provenance() as Address;
        // SAFETY: the piece is ours.
        unsafe { download(stream, target, device + start as u64, piece.len()) }?;
        visit(start, piece)
    })
}

/// Stores only the elements that the device no longer has as they were `before`. So any other may be
/// read-only, or in use by another thread.
///
/// # Safety
/// The elements that kernels have written are still theirs to write.
pub unsafe fn store_changes(
    stream: &Stream,
    host: Address,
    device: Address,
    before: &[u8],
    element_bytes: usize,
) -> crate::Result<()> {
    read_in_pieces(stream, device, before.len(), |start, after| {
        let pairs = before[start..].chunks(element_bytes).zip(after.chunks(element_bytes));
        for (at, (_, new)) in
            (start..).step_by(element_bytes).zip(pairs).filter(|(_, (old, new))| old != new)
        {
            // SAFETY: the element has changed, so a kernel wrote it.
            unsafe {
                pointer_to(host + at as u64).copy_from_nonoverlapping(new.as_ptr(), new.len())
            };
        }
        Ok(())
    })
}

thread_local! {
    /// The page that [`peek`] last found readable, for one region.
    static READABLE: Cell<Address> = const { Cell::new(Address::MAX) };
    static IS_FORBIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// Fails if [`peek`] has given null since the last call only because it was not allowed to look.
pub fn end_peeking() -> Result<(), Refusal> {
    READABLE.set(Address::MAX);
    match IS_FORBIDDEN.take() {
        true => Err(Refusal::Because("`process_vm_readv` is forbidden, which tests what exists")),
        false => Ok(()),
    }
}

/// The pointer at `address`, or null if that cannot be read.
pub fn peek(address: Address) -> Address {
    // No page is smaller.
    const PAGE_BYTES: Address = 4096;
    let (mut pointer, page) = (0 as Address, address / PAGE_BYTES);
    if !address.is_multiple_of(size_of::<Address>() as u64) {
        return 0;
    } else if READABLE.get() == page {
        // SAFETY: the kernel has read this page for the same listing, and the address is aligned.
        return unsafe { pointer_to(address).cast::<Address>().read_volatile() };
    }
    let [ours, theirs] = [(&raw mut pointer).cast(), pointer_to(address).cast()]
        .map(|iov_base| libc::iovec { iov_base, iov_len: size_of::<Address>() });
    // SAFETY: the kernel checks the address, and writes only `pointer`.
    if unsafe { libc::process_vm_readv(libc::getpid(), &ours, 1, &theirs, 1, 0) } > 0 {
        READABLE.set(page);
    } else if std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) {
        IS_FORBIDDEN.set(true);
    }
    pointer
}
