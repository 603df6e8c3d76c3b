//! One exchange over a port. The types leave no way to touch a packet that the other side owns.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering;

use offramp_backend::{Fault, FaultKind};

use crate::layout::{LANES, SLOT_BYTES, Slot};

/// The length takes the first word of a byte string's first slot.
const FIRST_BYTES: usize = SLOT_BYTES - size_of::<u64>();
/// The most bytes that the lanes of one call may send together.
const MAX_BYTES: u64 = 1 << 30;

/// One side's access to one port. A model checker has its own.
pub trait Wire {
    /// Whether the bits say that this side owns the packet. It orders nothing.
    fn is_ours(&self) -> bool;
    /// Flips this side's bit. It orders nothing.
    fn flip(&self);
    /// Orders accesses.
    fn fence(&self, order: Ordering);
    /// Copies a slot out.
    fn read(&self, lane: usize) -> Slot;
    /// Copies a slot in.
    fn write(&self, lane: usize, slot: &Slot);
    /// Waits until `done`, unless the other side is gone.
    fn wait_until(&self, done: &dyn Fn() -> bool) -> Result<(), CallError>;
}

/// Why an exchange cannot go on. It stops the device, with this message.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct CallError(pub(crate) Fault);

impl CallError {
    /// An error for a handler to return.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(FaultKind::Trap, message)
    }

    pub(crate) fn of_kind(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Fault { kind, message: message.into() })
    }
}

/// A port on which nothing has been received yet.
pub enum Fresh {}
/// A port whose last step was to send.
pub enum Sent {}
/// A port whose last step was to receive.
pub enum Received {}

mod sealed {
    pub trait State {
        const OWNS: bool;
        /// Whether the other side must be told that its packet was read, before it sends another.
        const ACKNOWLEDGES: bool = false;
    }
}

/// [`Fresh`], [`Sent`] or [`Received`].
pub trait State: sealed::State {}
/// [`Sent`] or [`Received`]: the host cannot begin by sending.
pub trait CanSend: State {}

impl sealed::State for Fresh {
    const OWNS: bool = true;
}
impl sealed::State for Sent {
    const OWNS: bool = false;
}
impl sealed::State for Received {
    const OWNS: bool = true;
    const ACKNOWLEDGES: bool = true;
}
impl State for Fresh {}
impl State for Sent {}
impl State for Received {}
impl CanSend for Sent {}
impl CanSend for Received {}

/// One side of one exchange, which outlives the [`Port`]s that take its steps.
pub struct Side<'a> {
    wire: &'a dyn Wire,
    lanes: u32,
    owns: Cell<bool>,
}

impl<'a> Side<'a> {
    /// Serves a call, if one is waiting. `lanes` reads the header.
    pub fn serve<T>(
        wire: &'a dyn Wire,
        lanes: impl FnOnce() -> u32,
        handler: impl FnOnce(Port<'_>) -> Result<T, CallError>,
    ) -> Option<Result<T, CallError>> {
        if !wire.is_ours() {
            return None;
        }
        wire.fence(Ordering::Acquire);
        let side = Self { wire, lanes: lanes(), owns: true.into() };
        let result = handler(Port { side: &side, state: PhantomData });
        // After a failure the client gets no answer, which it would take for a result.
        if side.owns.get() && result.is_ok() {
            side.hand_over();
        }
        Some(result)
    }

    /// Takes the client's steps, as device code does.
    pub fn call<T>(wire: &'a dyn Wire, lanes: u32, steps: impl FnOnce(Port<'_, Sent>) -> T) -> T {
        steps(Port { side: &Self { wire, lanes, owns: false.into() }, state: PhantomData })
    }

    fn hand_over(&self) {
        // Without this, the other side could see the flip before our writes, or overwrite a slot
        // that we are still reading.
        self.wire.fence(Ordering::Release);
        self.wire.flip();
        self.owns.set(false);
    }

    fn take_back(&self) -> Result<(), CallError> {
        if !self.wire.is_ours() {
            self.wire.wait_until(&|| self.wire.is_ours())?;
        }
        self.wire.fence(Ordering::Acquire);
        self.owns.set(true);
        Ok(())
    }
}

/// The host's end of an exchange with some lanes of one warp.
///
/// The kernel begins by sending. From then on the two sides may take any steps, as long as each
/// `send` of one is a `recv` of the other. A step moves one slot of eight words for each lane. The
/// port closes when its handler returns.
pub struct Port<'a, S = Fresh> {
    side: &'a Side<'a>,
    state: PhantomData<S>,
}

impl<'a, S: State> Port<'a, S> {
    /// The lanes that take part, as a mask.
    pub fn mask(&self) -> u32 {
        self.side.lanes
    }

    /// The lanes that take part, in rising order.
    pub fn lanes(&self) -> impl Iterator<Item = usize> + use<S> {
        let remaining =
            std::iter::successors(Some(self.mask()), |bits| Some(bits & bits.checked_sub(1)?));
        remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }

    /// Waits for the other side to send, and shows `read` each lane's slot.
    pub fn recv(self, mut read: impl FnMut(usize, &Slot)) -> Result<Port<'a, Received>, CallError> {
        if S::ACKNOWLEDGES {
            self.side.hand_over();
        }
        if S::ACKNOWLEDGES || !S::OWNS {
            self.side.take_back()?;
        }
        self.lanes().for_each(|lane| read(lane, &self.side.wire.read(lane)));
        Ok(Port { side: self.side, state: PhantomData })
    }

    /// Receives a byte string from each of the [`lanes`](Self::lanes), up to 1 GiB in all.
    pub fn recv_bytes(self) -> Result<(Port<'a, Received>, Vec<Vec<u8>>), CallError> {
        let mut strings = Vec::new();
        let port = self.recv_bytes_into(&mut strings)?;
        Ok((port, strings))
    }

    /// As [`Port::recv_bytes`], in buffers that the caller can use again.
    pub(crate) fn recv_bytes_into(
        self,
        strings: &mut Vec<Vec<u8>>,
    ) -> Result<Port<'a, Received>, CallError> {
        strings.resize_with(self.mask().count_ones() as usize, Vec::new);
        strings.iter_mut().for_each(Vec::clear);
        let (mut missing, mut total) = ([0u64; LANES], 0u64);
        let mut append = |lane: usize, missing: &mut u64, words: &[u64]| {
            let bytes: &[u8] = bytemuck::cast_slice(words);
            let count = (*missing).min(bytes.len() as u64);
            strings[lane].extend_from_slice(&bytes[..count as usize]);
            *missing -= count;
        };
        let mask = self.mask();
        let position = |lane: usize| (mask & !(u32::MAX << lane)).count_ones() as usize;
        let mut port = self.recv(|lane, slot| {
            (missing[lane], total) = (slot[0], total.saturating_add(slot[0]));
            append(position(lane), &mut missing[lane], &slot[1..]);
        })?;
        if total > MAX_BYTES {
            return Err(CallError::new(format!(
                "a kernel sent a length of {total} bytes in one host call, and the limit is {MAX_BYTES}"
            )));
        }
        while port.lanes().any(|lane| missing[lane] > 0) {
            port = port.recv(|lane, slot| append(position(lane), &mut missing[lane], slot))?;
        }
        Ok(port)
    }
}

impl<'a, S: CanSend> Port<'a, S> {
    /// Sends each lane the slot that `fill` gives. It does not wait for that to be read.
    pub fn send(self, mut fill: impl FnMut(usize) -> Slot) -> Result<Port<'a, Sent>, CallError> {
        if !S::OWNS {
            self.side.take_back()?;
        }
        self.lanes().for_each(|lane| self.side.wire.write(lane, &fill(lane)));
        self.side.hand_over();
        Ok(Port { side: self.side, state: PhantomData })
    }

    /// Sends each lane the byte string that `string` gives.
    pub fn send_bytes<'s>(
        self,
        mut string: impl FnMut(usize) -> &'s [u8],
    ) -> Result<Port<'a, Sent>, CallError> {
        let mut rest: [&[u8]; LANES] = [&[]; LANES];
        let take = |rest: &mut &[u8], room: usize| {
            let (mut slot, taken) = (Slot::default(), rest.split_off(..room.min(rest.len())));
            let taken = taken.unwrap_or_default();
            bytemuck::bytes_of_mut(&mut slot)[SLOT_BYTES - room..][..taken.len()]
                .copy_from_slice(taken);
            slot
        };
        let mut port = self.send(|lane| {
            rest[lane] = string(lane);
            let length = rest[lane].len() as u64;
            let mut slot = take(&mut rest[lane], FIRST_BYTES);
            slot[0] = length;
            slot
        })?;
        while rest.iter().any(|rest| !rest.is_empty()) {
            port = port.send(|lane| take(&mut rest[lane], SLOT_BYTES))?;
        }
        Ok(port)
    }
}
