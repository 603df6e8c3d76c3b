//! Calls from kernels to the host.
//!
//! Internal to offramp: nothing here is stable but what the `offramp` crate exports again. This
//! crate knows no back end: it needs memory that both sides can reach, and a [`Device`] to stop.
//!
//! Device code is the *client*, and a host thread is the *server*. They share a number of *ports*.
//! A port has a packet, with a slot for each lane of a warp, and two one-bit mailboxes. Each side
//! writes only its own mailbox.
//!
//! - **Equal bits: the client owns the packet. Different bits: the server does.**
//! - Only the owner touches the packet. It hands the packet over by flipping its bit, with release
//!   order, and cannot take it back.
//! - Clients exclude each other by locks in device memory. No read-modify-write touches the shared
//!   memory, since a bus may not make it atomic.
//! - All else that a client needs is in device memory too, so a poll is one read over the bus.
//!
//! The client is in `device/`. It is linked into modules as the PTX in [`CLIENT`], so programs know
//! only its functions' names, and the layout may change from one release to the next.

mod abrupt_exit;
mod backoff;
mod device;
mod held;
pub mod layout;
mod output;
mod port;
mod region;
mod server;
mod services;
mod watch;

pub use device::Device;
pub use held::{flush_at_abrupt_exit, flush_at_exit};
pub use output::Output;
pub use port::{CallError, CanSend, Fresh, Port, Received, Sent, Side, State, Wire};
pub use region::Region;
pub use server::{Handler, Observer, RegisterError, Server};
pub use services::format_numbers;

/// The client, with the C library's functions that are built on it. All its definitions are weak.
pub const CLIENT: &str = include_str!("../device/client.ptx");

/// The client's variable that must be given [`Region::link_address`].
pub const LINK_VARIABLE: &str = "__offramp_link";

/// The client's variable that holds the [`layout::Orders`].
pub const ORDERS_VARIABLE: &str = "__offramp_orders";
