//! What goes over the socket that is the child's standard input.
//!
//! Each message is a little-endian `u64` size and that many bytes of postcard: a request, then its
//! reply, and so on until the socket closes. Both ends come from one build, so there is no version.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use offramp_abi::compile::{AmdRequest, CompileError, Compiled, Request, SourceRequest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub type Reply<T = Compiled> = Result<T, CompileError>;

/// A call of one of the compiler's methods. The reply is what that method returns.
#[derive(Serialize, Deserialize)]
pub enum Question {
    Cpu(Request),
    Amd(AmdRequest),
    Source(SourceRequest),
}

/// Writing to a [`UnixStream`] whose other end has closed is an error, and raises no `SIGPIPE`.
pub fn send<T: Serialize>(mut socket: &UnixStream, message: &T) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(&bytes)
}

/// The next message, or `None` if the other end closed before all of it came.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<Option<T>> {
    let mut size = [0; 8];
    match socket.read_exact(&mut size) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
        result => result?,
    }
    let (size, mut bytes) = (u64::from_le_bytes(size), Vec::new());
    if socket.take(size).read_to_end(&mut bytes)? as u64 != size {
        return Ok(None);
    }
    postcard::from_bytes(&bytes).map(Some).map_err(io::Error::other)
}
