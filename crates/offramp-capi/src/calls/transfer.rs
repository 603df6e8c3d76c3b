//! Copies and fills, and the device variables that they may name.

use std::ffi::c_int;

use offramp::internal::{
    Address, Call, Direction, Fill, Rows, Transfer, copy_of_bytes, fill_of_bytes,
};

use crate::entry::{Out, require};
use crate::errors::Result;
use crate::session;
use crate::types::*;

/// The form of a call, its stream, and what a null stream means.
#[derive(Clone, Copy)]
struct How(Call, cudaStream_t, cudaStream_t);

impl How {
    fn plain(null: cudaStream_t) -> Self {
        Self(Call::Plain, 0, null)
    }

    fn on(stream: cudaStream_t, null: cudaStream_t) -> Self {
        Self(Call::Async, stream, null)
    }

    /// Only the exported functions call this, with what their callers vouch for.
    fn copy(self, transfer: Transfer, kind: cudaMemcpyKind) -> Result {
        let (to_device, from_device) = match kind {
            cudaMemcpyHostToHost | cudaMemcpyDefault => (false, false),
            cudaMemcpyHostToDevice => (true, false),
            cudaMemcpyDeviceToHost => (false, true),
            cudaMemcpyDeviceToDevice => (true, true),
            _ => return Err(cudaErrorInvalidMemcpyDirection.into()),
        };
        let Self(call, stream, null) = self;
        let stream = session::stream(stream, null)?;
        // SAFETY: CUDA asks of its caller just what this needs.
        Ok(unsafe { stream.copy(transfer, Direction { to_device, from_device }, call) }?)
    }

    fn fill(self, fill: Fill) -> Result {
        let Self(call, stream, null) = self;
        // SAFETY: as for a copy.
        Ok(unsafe { session::stream(stream, null)?.fill(fill, call) }?)
    }
}

fn rows(address: Address, pitch: usize) -> Rows {
    Rows { address, pitch }
}

/// Where `bytes` bytes at `offset` in a variable are. `wrong_way` is the direction that would put
/// the variable on the host.
fn locate(
    symbol: Address,
    offset: usize,
    bytes: usize,
    kind: cudaMemcpyKind,
    wrong_way: cudaMemcpyKind,
) -> Result<Address> {
    if kind == cudaMemcpyHostToHost || kind == wrong_way {
        return Err(cudaErrorInvalidMemcpyDirection.into());
    }
    let variable = session::get()?.variable(symbol)?;
    let address = variable.address.saturating_add(offset as u64);
    require(variable.holds(address, bytes))?;
    Ok(address)
}

calls! {
    fn cudaMemcpy, cudaMemcpy_ptds[null](
        target: Address, source: Address, bytes: usize, kind: cudaMemcpyKind,
    ) {
        How::plain(null).copy(copy_of_bytes(target, source, bytes), kind)
    }

    fn cudaMemcpyAsync, cudaMemcpyAsync_ptsz[null](
        target: Address, source: Address, bytes: usize, kind: cudaMemcpyKind, stream: cudaStream_t,
    ) {
        How::on(stream, null).copy(copy_of_bytes(target, source, bytes), kind)
    }

    fn cudaMemcpy2D, cudaMemcpy2D_ptds[null](
        target: Address, target_pitch: usize, source: Address, source_pitch: usize,
        width: usize, height: usize, kind: cudaMemcpyKind,
    ) {
        let (target, source) = (rows(target, target_pitch), rows(source, source_pitch));
        How::plain(null).copy(Transfer { target, source, width, height }, kind)
    }

    fn cudaMemcpy2DAsync, cudaMemcpy2DAsync_ptsz[null](
        target: Address, target_pitch: usize, source: Address, source_pitch: usize,
        width: usize, height: usize, kind: cudaMemcpyKind, stream: cudaStream_t,
    ) {
        let (target, source) = (rows(target, target_pitch), rows(source, source_pitch));
        How::on(stream, null).copy(Transfer { target, source, width, height }, kind)
    }

    fn cudaMemset, cudaMemset_ptds[null](target: Address, byte: c_int, bytes: usize) {
        How::plain(null).fill(fill_of_bytes(target, bytes, byte as u8))
    }

    fn cudaMemsetAsync, cudaMemsetAsync_ptsz[null](
        target: Address, byte: c_int, bytes: usize, stream: cudaStream_t,
    ) {
        How::on(stream, null).fill(fill_of_bytes(target, bytes, byte as u8))
    }

    fn cudaMemset2D, cudaMemset2D_ptds[null](
        target: Address, pitch: usize, byte: c_int, width: usize, height: usize,
    ) {
        How::plain(null).fill(Fill { target: rows(target, pitch), width, height, byte: byte as u8 })
    }

    fn cudaMemset2DAsync, cudaMemset2DAsync_ptsz[null](
        target: Address, pitch: usize, byte: c_int, width: usize, height: usize,
        stream: cudaStream_t,
    ) {
        let target = rows(target, pitch);
        How::on(stream, null).fill(Fill { target, width, height, byte: byte as u8 })
    }

    fn cudaGetSymbolAddress(pointer: Out<Address>, symbol: Address) {
        pointer.set(session::get()?.variable(symbol)?.address)
    }

    fn cudaGetSymbolSize(bytes: Out<usize>, symbol: Address) {
        bytes.set(session::get()?.variable(symbol)?.bytes)
    }

    fn cudaMemcpyToSymbol, cudaMemcpyToSymbol_ptds[null](
        symbol: Address, source: Address, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) {
        let target = locate(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost)?;
        How::plain(null).copy(copy_of_bytes(target, source, bytes), kind)
    }

    fn cudaMemcpyToSymbolAsync, cudaMemcpyToSymbolAsync_ptsz[null](
        symbol: Address, source: Address, bytes: usize, offset: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t,
    ) {
        let target = locate(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost)?;
        How::on(stream, null).copy(copy_of_bytes(target, source, bytes), kind)
    }

    fn cudaMemcpyFromSymbol, cudaMemcpyFromSymbol_ptds[null](
        target: Address, symbol: Address, bytes: usize, offset: usize, kind: cudaMemcpyKind,
    ) {
        let source = locate(symbol, offset, bytes, kind, cudaMemcpyHostToDevice)?;
        How::plain(null).copy(copy_of_bytes(target, source, bytes), kind)
    }

    fn cudaMemcpyFromSymbolAsync, cudaMemcpyFromSymbolAsync_ptsz[null](
        target: Address, symbol: Address, bytes: usize, offset: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t,
    ) {
        let source = locate(symbol, offset, bytes, kind, cudaMemcpyHostToDevice)?;
        How::on(stream, null).copy(copy_of_bytes(target, source, bytes), kind)
    }
}
