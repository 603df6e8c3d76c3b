//! What the client and the server agree on. The client's C declarations are made from these tables.

use strum::{EnumIter, FromRepr, IntoStaticStr};

/// Lanes in a warp, and so slots in a packet.
pub const LANES: usize = 32;
/// The size of a slot.
pub const SLOT_BYTES: usize = 64;
/// One lane's part of a packet.
pub type Slot = [u64; SLOT_BYTES / 8];

/// How much of a new heap must be zero. No heap is smaller.
pub const HEAP_CLEARED_BYTES: usize = 512;

/// Joins each of the server's bits once it has stopped. A client that is still waiting then traps.
pub const STOPPED: u32 = 2;

/// The top byte of every [`Builtin`], which no other opcode may have.
pub const RESERVED_BYTE: u8 = b'c';

/// Declares structures of 64-bit words, and their C text.
macro_rules! structures {
    ($($(#[doc = $doc:literal])* $name:ident {
        $($(#[doc = $field_doc:literal])* $field:ident: $c_type:literal,)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, bytemuck::AnyBitPattern)]
            pub struct $name {
                $($(#[doc = $field_doc])* pub $field: u64,)*
            }
        )*

        /// The structures, in C.
        pub const C_STRUCTURES: &str = concat!($(
            "struct ", stringify!($name), " {", $($c_type, " ", stringify!($field), ";",)* "};\n",
        )*);
    };
}

structures! {
    /// Where the client finds everything. It lies in device memory, so reading it does not cross the bus.
    Link {
        /// How many ports there are.
        ports: "uint64_t",
        /// Each port's bit that the client writes, in a word of its own.
        client_bits: "uint32_t *",
        /// Each port's bit that the server writes, and [`STOPPED`].
        server_bits: "uint32_t *",
        /// For each port, whether its client has closed it without waiting for the server.
        departures: "uint32_t *",
        /// Each port's [`Header`], padded to a slot, and then its packet.
        packets: "uint64_t *",
        /// Each port's lock, in device memory.
        locks: "uint32_t *",
        /// A copy of each port's bit that the client writes, in device memory.
        own_bits: "uint32_t *",
        /// Not zero once any port has had a departure.
        has_departures: "uint32_t *",
        /// The memory for `malloc`. Its first word is zero until it is used.
        heap: "struct Heap *",
        /// Its size.
        heap_bytes: "uint64_t",
    }

    /// What a client writes when it opens a port.
    Header {
        /// Which handler is wanted.
        opcode: "uint64_t",
        /// The lanes that take part.
        lanes: "uint64_t",
    }

    /// What the running grid has asked of the device runtime.
    Orders {
        /// Each [`Order`], followed by its arguments.
        list: "char *",
        /// The bytes from one to the next.
        stride: "uint64_t",
        /// How many fit.
        room: "uint64_t",
        /// How many have been asked for, which may be more.
        count: "uint64_t",
        /// Each thread's last error.
        errors: "uint8_t *",
        /// How many of those there are.
        threads: "uint64_t",
        /// Whether any has been set.
        has_errors: "uint64_t",
        /// Whether the grid may have children.
        may_nest: "uint64_t",
        /// The answer of `cudaGetDevice`.
        device: "uint64_t",
    }

    /// A launch, a copy or a fill.
    Order {
        /// An [`OrderSort`].
        sort: "uint64_t",
        /// The handle that it was given.
        stream: "uint64_t",
        /// The kernel, or what is written.
        target: "uint64_t",
        /// The bytes of dynamic shared memory, what is read, or the byte to fill with.
        source: "uint64_t",
        /// The grid's size, with the block's in the upper half; or the width in bytes.
        x: "uint64_t",
        /// Likewise; or the height.
        y: "uint64_t",
        /// Likewise; or the target's pitch.
        z: "uint64_t",
        /// A copy's other pitch.
        source_pitch: "uint64_t",
    }
}

/// `cudaStreamTailLaunch`.
pub const TAIL_STREAM: u64 = 3;
/// `cudaStreamFireAndForget`.
pub const FIRE_AND_FORGET_STREAM: u64 = 4;

/// What an [`Order`] is for.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", prefix = "ORDER_")]
#[allow(missing_docs, reason = "the names say it")]
pub enum OrderSort {
    Nothing,
    Launch,
    Copy,
    Fill,
}

/// The calls that the server offers by itself. Each is named after the C function that it serves.
///
/// A lane sends its arguments in its slot, and then obeys [`Request`]s until one is `Return`.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[allow(missing_docs, reason = "C documents them")]
pub enum Builtin {
    /// CUDA's, which returns the number of arguments.
    Vprintf = (RESERVED_BYTE as u32) << 24,
    Vfprintf,
    Puts,
    Fputs,
    Fputc,
    Fwrite,
    Fread,
    Fgets,
    Fgetc,
    Ungetc,
    Fopen,
    Fclose,
    Fflush,
    Fseek,
    Ftell,
    Feof,
    Ferror,
    Clearerr,
    Remove,
    Rename,
    System,
    /// Takes the number and a buffer with its size.
    Strerror,
    /// Takes the clock, and returns nanoseconds.
    Clock,
    Exit,
    Abort,
    /// Takes the message, file, line and function, and then the block and the thread, each with x in
    /// the lower half and y and z in 16 bits.
    Assert,
    /// Reports that `free` was given this address.
    BadFree,
    Vsnprintf,
    Vsscanf,
    Freopen,
    Popen,
    /// Takes a `FILE *` and the mode.
    Setvbuf,
    /// Returns a `FILE *`.
    Mkstemp,
    /// Takes a `FILE *`.
    Isatty,
    /// Takes the time, whether it is local, a `struct tm`, and a buffer for the zone's name.
    Localtime,
    /// Takes a `struct tm`, and whether it is local. Leaves it as it is.
    Mktime,
    Strftime,
}

/// What the server asks of a lane during a [`Builtin`], in the first word of its slot.
///
/// The host cannot use device pointers, so data goes through a staging area. A copy takes a device
/// address, a staging address and a size. Every lane answers with the number of bytes it copied.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Request {
    /// Copy nothing: it is another lane's turn.
    Stay,
    /// Copy to the staging area.
    Fetch,
    /// The same, but stop before a zero byte.
    FetchString,
    /// Copy from the staging area.
    Store,
    /// Take a result and an `errno`, and close the port. All lanes get this together.
    Return,
}
