//! What the kernels of tasks and trees share with the runtime.
//!
//! Built programs embed all of this, so it is frozen: a change needs a new [`VERSION`], served
//! beside this one. `offramp/shared_state.h` is generated from it.

#[cfg(test)]
mod tests;

/// What a program's headers pass when it makes a task or a tree.
pub const VERSION: u32 = 1;

/// Declares structures without padding, each field with its C declaration, and their C text.
macro_rules! structures {
    ($text:ident: $($(#[doc = $doc:literal])* $name:ident {
        $($(#[doc = $field_doc:literal])* $field:ident: $type:ty = $c:literal,)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy)]
            #[allow(missing_docs, reason = "names and C types say the rest")]
            pub struct $name {
                $($(#[doc = $field_doc])* pub $field: $type,)*
            }

            const _: () = assert!(size_of::<$name>() == 0 $(+ size_of::<$type>())*);
            // SAFETY: its fields are integers, and arrays and structures of them.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: as above, and the assertion shows that there is no padding.
            unsafe impl bytemuck::Pod for $name {}
        )*

        #[cfg(test)]
        pub(crate) const $text: &[(&str, usize)] = &[$((
            concat!(
                "struct ", stringify!($name), " {\n",
                $("  ", $c, ";\n",)*
                "};\nstatic_assert(sizeof(", stringify!($name), ")"
            ),
            size_of::<$name>(),
        )),*];
    };
}
pub(super) use structures;

macro_rules! constants {
    ($($(#[doc = $doc:literal])* $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[doc = $doc])* #[allow(missing_docs, reason = "the comments among them say enough")] pub const $name: $type = $value;)*

        #[cfg(test)]
        const CONSTANTS: &[(&str, usize, u64)] =
            &[$((stringify!($name), size_of::<$type>(), $name as u64)),*];
    };
}

constants! {
    AXES: u32 = 4;
    ASSERTION_ARGUMENTS: u32 = 32;
    /// Threads in a block of a loop over cells.
    LOOP_THREADS: u32 = 256;
    /// The pool is handed out in pages.
    PAGE_BYTES: u32 = 64 << 10;
    /// Slots count in these, and so can span 64 GiB.
    SLOT_UNIT: u32 = 16;
    /// The largest value of a place.
    MAX_PLACE_BYTES: u32 = 1024;
    /// The limits of one container.
    MAX_CELLS: u64 = 1 << 30;
    MAX_BYTES: u64 = 1 << 40;
    FINGERPRINT_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

    // Kinds of node.
    ROOT: u32 = 0;
    DENSE: u32 = 1;
    BITMASKED: u32 = 2;
    POINTER: u32 = 3;
    DYNAMIC: u32 = 4;
    PLACE: u32 = 5;

    // Kinds of failure.
    FAILED_ASSERTION: u32 = 1;
    POOL_EXHAUSTED: u32 = 2;
    PAST_MAXIMUM: u32 = 3;
    /// The arguments are the index.
    OUT_OF_RANGE: u32 = 4;
    WRONG_LAYOUT: u32 = 5;
    /// The argument is the node that the host loops over.
    WRONG_LOOP: u32 = 6;
}

structures! { STRUCTURES:
    /// The first error that a thread recorded.
    Failure {
        /// Zero if there is none.
        kind: u32 = "uint32_t kind",
        node: u32 = "uint32_t node",
        /// Those of an assertion lie as for `printf`.
        arguments: [u64; ASSERTION_ARGUMENTS as usize] = "uint64_t arguments[ASSERTION_ARGUMENTS]",
        text: [u8; 2048] = "char text[2048]",
    }

    /// Which task or tree a view is of.
    Ticket {
        tag: u64 = "uint64_t tag",
        number: u64 = "uint64_t number",
    }

    /// A task's device memory.
    TaskState {
        failure: Failure = "Failure failure",
        results: [u64; 32] = "uint64_t results[32]",
    }

    /// A task, as an argument.
    TaskHandle {
        ticket: Ticket = "Ticket ticket",
        state: u64 = "TaskState *state",
        /// 16 bytes for each of the `threads`.
        random: u64 = "char *random",
        threads: u64 = "uint64_t threads",
        key: u64 = "uint64_t key",
    }

    /// An entry of the pool's page table.
    Page {
        /// Zero if it is free.
        owner: u32 = "uint32_t owner",
        /// The first page of its chunk.
        chunk: u32 = "uint32_t chunk",
    }

    /// The allocator of the memory that a device's trees share.
    Pool {
        pages: u64 = "Page *pages",
        lock: u32 = "uint32_t lock",
        /// Where the next search starts.
        next: u32 = "uint32_t next",
        /// The pages before this one are the ambient cell.
        first: u32 = "uint32_t first",
        end: u32 = "uint32_t end",
    }

    /// What never changes about a node.
    Node {
        /// Where its container lies in its parent's cell.
        offset: u64 = "uint64_t offset",
        cell_bytes: u64 = "uint64_t cell_bytes",
        /// Where the bits lie in a bitmasked container.
        masks: u64 = "uint64_t masks",
        kind: u32 = "uint32_t kind",
        parent: u32 = "uint32_t parent",
        /// The first node after its descendants.
        end: u32 = "uint32_t end",
        axes: u32 = "uint32_t axes",
        shape: [u32; 4] = "uint32_t shape[AXES]",
        extent: [u32; 4] = "uint32_t extent[AXES]",
        cells: u32 = "uint32_t cells",
        /// The cells in one link of a dynamic container.
        chunk_cells: u32 = "uint32_t chunk_cells",
        /// The rest describe its allocator: what its pages are marked with, and its sizes.
        owner: u32 = "uint32_t owner",
        slot_units: u32 = "uint32_t slot_units",
        chunk_slots: u32 = "uint32_t chunk_slots",
        chunk_pages: u32 = "uint32_t chunk_pages",
    }

    /// What kernels change about a node.
    Usage {
        /// The newest chunk in the high half, and how many of its slots are gone in the low.
        cursor: u64 = "uint64_t cursor",
        /// The free list, which is spent from its end.
        free: u64 = "uint32_t *free",
        free_length: u32 = "uint32_t free_length",
        /// It may overshoot the length.
        taken: u32 = "uint32_t taken",
        recycled: u32 = "uint32_t recycled",
        chunks: u32 = "uint32_t chunks",
        /// Its chunks lie between these.
        first_page: u32 = "uint32_t first_page",
        end_page: u32 = "uint32_t end_page",
        /// Not zero if the lists at and below it are out of date.
        changed: u32 = "uint32_t changed",
        /// Not zero if one of its containers has a dirty bit.
        dirty: u32 = "uint32_t dirty",
        /// The length of its element list, while that is being built.
        listed: u64 = "unsigned long long listed",
    }

    /// A tree's descriptor.
    Tree {
        root: u64 = "char *root",
        arena: u64 = "char *arena",
        pool: u64 = "Pool *pool",
        nodes: u64 = "const Node *nodes",
        usage: u64 = "Usage *usage",
        failure: u64 = "Failure *failure",
    }

    /// A tree, as an argument. It repeats what the fast paths need.
    TreeHandle {
        ticket: Ticket = "Ticket ticket",
        fingerprint: u64 = "uint64_t fingerprint",
        root: u64 = "char *root",
        arena: u64 = "char *arena",
        usage: u64 = "Usage *usage",
        tree: u64 = "const Tree *tree",
    }

    /// An active cell of a pointer or bitmasked node.
    Element {
        cell: u64 = "char *cell",
        index: [u32; 4] = "uint32_t index[AXES]",
    }

    /// What follows the [`TreeHandle`] in a loop's first argument.
    Loop {
        elements: u64 = "const Element *elements",
        length: u64 = "uint64_t length",
        /// The node whose cells the threads are numbered through.
        leaf: u32 = "uint32_t leaf",
        /// The logarithm of how many threads share a dynamic container.
        lane_bits: u32 = "uint32_t lane_bits",
    }
}
