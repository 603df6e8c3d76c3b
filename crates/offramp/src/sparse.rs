//! Grids that are indexed like dense arrays, and cost only what is active.
//!
//! ```
//! use offramp::sparse::Node;
//! use offramp::{Device, Shape};
//!
//! const SOURCE: &str = "
//!     #include <offramp/sparse.h>
//!     using namespace offramp::sparse;
//!     struct Mass : Place<float> {};
//!     using Grid = Root<Pointer<Shape<64, 64, 64>, Pointer<Shape<8, 8, 8>, Dense<Shape<8, 8, 8>, Mass>>>>;
//!
//!     __global__ void diagonal(View<Grid, Mass> mass) {
//!         int i = 128 * threadIdx.x;
//!         mass(i, i, i) = i;
//!     }
//!     __global__ void twice(ActiveCells<Grid, Mass> mass) {
//!         mass.for_each([&](int i, int j, int k) { mass(i, j, k) *= 2; });
//!     }";
//!
//! let device = Device::open()?;
//! let module = device.load_cuda("grid.cu", SOURCE, &[])?;
//! let cells = Node::dense("cells", [8; 3], [Node::place::<f32>("mass")]);
//! let blocks = Node::pointer("blocks", [8; 3], [cells]);
//! let grid = device.create_tree("grid", [Node::pointer("top", [64; 3], [blocks])])?;
//!
//! // SAFETY: the kernels touch only the tree.
//! unsafe {
//!     device.default_stream().launch(&module.kernel("diagonal")?, Shape::new(1, 32), &[&grid])?;
//!     grid.for_each("mass", &module.kernel("twice")?, &[])?;
//! }
//! assert_eq!(grid.read::<f32>("mass", &[3968..3969, 3968..3969, 3967..3970])?, [0.0, 7936.0, 0.0]);
//! assert!(grid.report()?.held_bytes < 2 << 20);
//! # Ok::<(), offramp::Error>(())
//! ```
//!
//! Kernels know the layout as a C++ type, and fail if the tree has another. Names need not match.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use offramp_runtime::Cause;
use offramp_runtime::shared::{BITMASKED, DENSE, DYNAMIC, PLACE, POINTER, ROOT};
use offramp_runtime::sparse::{self, Declaration, LOOP_ARGUMENT_BYTES, Number};
pub use offramp_runtime::sparse::{AllocatorReport, ListReport, NodeReport, PoolSize, Report};

use crate::{Argument, Device, Kernel, Result, argument};

/// Part of a layout. It is checked by [`Device::create_tree`].
#[derive(Clone, Debug)]
pub struct Node {
    declaration: Declaration,
    children: Vec<Node>,
}

impl Node {
    fn new(kind: u32, name: &str, shape: &[u32], children: impl IntoIterator<Item = Self>) -> Self {
        let declaration =
            Declaration { name: name.into(), kind, shape: shape.into(), ..Default::default() };
        Self { declaration, children: children.into_iter().collect() }
    }

    /// Cells that are all active whenever their container exists.
    pub fn dense(
        name: &str,
        shape: impl AsRef<[u32]>,
        children: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::new(DENSE, name, shape.as_ref(), children)
    }

    /// Cells that lie in their container, each with a bit that says whether it is active.
    pub fn bitmasked(
        name: &str,
        shape: impl AsRef<[u32]>,
        children: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::new(BITMASKED, name, shape.as_ref(), children)
    }

    /// Cells that are allocated when they become active.
    pub fn pointer(
        name: &str,
        shape: impl AsRef<[u32]>,
        children: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::new(POINTER, name, shape.as_ref(), children)
    }

    /// A list along an axis that no ancestor uses. It grows by `chunk` cells, up to `maximum`.
    pub fn dynamic(
        name: &str,
        axis: u8,
        maximum: u32,
        chunk: u32,
        places: impl IntoIterator<Item = Self>,
    ) -> Self {
        let shape = Vec::from_iter(std::iter::repeat_n(1, axis.into()).chain([maximum]));
        let mut node = Self::new(DYNAMIC, name, &shape, places);
        node.declaration.chunk = chunk;
        node
    }

    /// A field of numbers, or of arrays or structures of up to 1024 bytes.
    ///
    /// Of a type that is not one of Rust's numbers only the size is compared with a kernel's. So
    /// `[f32; 3]` suits `float3`, and a `#[repr(C)]` structure suits its twin in C++.
    pub fn place<T: Pod>(name: &str) -> Self {
        Self::place_from::<T>(name, [])
    }

    /// A field whose indices start at `lowest`.
    pub fn place_from<T: Pod>(name: &str, lowest: impl AsRef<[i32]>) -> Self {
        let mut node = Self::new(PLACE, name, &[], []);
        (node.declaration.number, node.declaration.offset) =
            (number::<T>(), lowest.as_ref().into());
        node
    }

    fn flatten(self, parent: usize, declarations: &mut Vec<Declaration>) {
        let own = declarations.len();
        declarations.push(Declaration { parent, ..self.declaration });
        self.children.into_iter().for_each(|child| child.flatten(own, declarations));
    }
}

fn number<T: Pod>() -> Number {
    let is_signed = argument::is_one_of!(T: i8, i16, i32, i64, isize);
    let sort = if argument::is_one_of!(T: f32, f64) { 2 } else { is_signed.into() };
    Number { sort, bytes: size_of::<T>().try_into().unwrap_or(u32::MAX) }
}

impl Device {
    /// Makes a tree whose root has these children. Nothing in it is active.
    pub fn create_tree(
        &self,
        name: &str,
        children: impl IntoIterator<Item = Node>,
    ) -> Result<Tree> {
        let mut declarations = Vec::new();
        Node::new(ROOT, name, &[], children).flatten(0, &mut declarations);
        Ok(Tree { inner: sparse::Tree::new(self.context(), declarations)? })
    }

    /// Sizes the pool from which the device's trees take cells, in place of `OFFRAMP_SPARSE_POOL`.
    /// It is fixed while any tree uses it.
    pub fn set_sparse_pool(&self, size: PoolSize) -> Result<()> {
        self.context().set_sparse_pool(size)
    }
}

/// Sparse fields that share their activity. As an [`Argument`] it is any `View` of its layout.
///
/// Its methods run on the default stream, and return when they are done. All but
/// [`report`](Self::report) begin and end as [`synchronize`](Self::synchronize) does. No launch on
/// another thread or on a non-blocking stream may use the tree meanwhile.
pub struct Tree {
    pub(crate) inner: Arc<sparse::Tree>,
}

impl Tree {
    /// Waits, collects deactivated cells, and returns the first error that a kernel has recorded.
    pub fn synchronize(&self) -> Result<()> {
        self.inner.synchronize()
    }

    /// Runs `kernel` over the active cells of a node. Its first parameter is an `ActiveCells`, and
    /// `arguments` are the others.
    ///
    /// # Safety
    /// As for [`Stream::launch`](crate::Stream::launch).
    pub unsafe fn for_each(
        &self,
        node: &str,
        kernel: &Kernel,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let first: &dyn Argument = &[0u64; LOOP_ARGUMENT_BYTES / size_of::<u64>()];
        sparse::Tree::check_loop(kernel.inner())?;
        let packed = argument::pack(kernel.inner(), &[&[first], arguments].concat())?;
        // SAFETY: the contract is the same.
        unsafe { self.inner.for_each(self.find(node)?, kernel.inner(), packed) }
    }

    /// Clears a node and everything beneath it. The root goes by the tree's name.
    pub fn deactivate_all(&self, node: &str) -> Result<()> {
        self.inner.deactivate_all(self.find(node)?)
    }

    /// Sets the active cells of a field.
    pub fn fill<T: Pod>(&self, field: &str, value: T) -> Result<()> {
        self.inner.fill(self.field::<T>(field)?, bytemuck::bytes_of(&value))
    }

    /// A box of a field, in row-major order. It has a range for each axis.
    pub fn read<T: Pod>(&self, field: &str, ranges: &[Range<i64>]) -> Result<Vec<T>> {
        let place = self.field::<T>(field)?;
        let (cells, mut values) = (self.inner.cells_in(place, ranges)? as usize, Vec::new());
        values.try_reserve_exact(cells).map_err(|error| Cause::OutOfMemory.because(error))?;
        values.resize(cells, T::zeroed());
        // SAFETY: the vector is as large as the box, and any bytes at all are a `T`.
        unsafe { self.inner.read(place, ranges, values.as_mut_ptr().expose_provenance() as u64) }?;
        Ok(values)
    }

    /// Overwrites a box of a field with `values`, which are in row-major order. A zero activates
    /// nothing.
    pub fn write<T: Pod>(&self, field: &str, ranges: &[Range<i64>], values: &[T]) -> Result<()> {
        let place = self.field::<T>(field)?;
        let (cells, length) = (self.inner.cells_in(place, ranges)?, values.len() as u64);
        if cells != length {
            return Err(Cause::InvalidValue.because(format!(
                "the slice's length is {length}, but the box has {cells} cells"
            )));
        }
        // SAFETY: the slice is as large as the box.
        unsafe { self.inner.write(place, ranges, values.as_ptr().expose_provenance() as u64) }
    }

    /// Where its memory is.
    pub fn report(&self) -> Result<Report> {
        self.inner.report()
    }

    fn find(&self, name: &str) -> Result<usize> {
        let mut found = self.inner.names().enumerate().filter(|&(_, other)| other == name);
        match (found.next(), found.next()) {
            (Some((position, _)), None) => Ok(position),
            _ => {
                Err(Cause::NotFound
                    .because(format!("`{name}` does not pick out one node of {self:?}")))
            }
        }
    }

    fn field<T: Pod>(&self, name: &str) -> Result<usize> {
        let place = self.find(name)?;
        if self.inner.field(place)?.0 == number::<T>() {
            return Ok(place);
        }
        let given = std::any::type_name::<T>();
        Err(Cause::InvalidValue.because(format!("`{name}` does not hold values of type `{given}`")))
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Tree").field(&Vec::from_iter(self.inner.names())).finish()
    }
}
