//! Arrays: the memory of textures and surfaces, which programs can only copy to and from.

use std::sync::Arc;

use offramp_backend::textures::{ArrayShape, Native};
use offramp_backend::{ALLOCATION_ALIGNMENT, Address, MemoryKind};

use super::release::Resource;
use super::{Context, Extent, Layout};
use crate::Result;
use crate::error::Cause;

const LAYERED: u32 = 1;
const SURFACE: u32 = 2;
const CUBE: u32 = 4;
const GATHER: u32 = 8;
const COLOUR_ATTACHMENT: u32 = 0x20;
/// Arrays whose memory is mapped later.
const UNMAPPED: u32 = 0x40 | 0x80;

/// The largest arrays, in texels, of every card from compute capability 7.0 on.
#[expect(missing_docs, reason = "the names say it")]
pub mod array_limits {
    pub const ONE_AXIS: usize = 1 << 17;
    pub const TWO_AXES: [usize; 2] = [1 << 17, 1 << 16];
    pub const THREE_AXES: usize = 1 << 14;
    /// The side of any array that is layered, mipmapped, a cube or for gathering.
    pub const SPECIAL: usize = 1 << 15;
    pub const LAYERS: usize = 2048;
    /// The texels of a texture over linear memory.
    pub const LINEAR: usize = 1 << 28;
    /// The width, the height and the pitch of one over pitched memory.
    pub const PITCHED: [usize; 3] = [1 << 17, 65_000, 2_097_120];
}

/// An array with all its levels. Its memory goes once it is dropped and the queued work is complete.
pub struct Array {
    context: Arc<Context>,
    shape: ArrayShape,
    is_mipmapped: bool,
    /// For each level, its address, or the driver's handle.
    levels: Vec<u64>,
    pub(super) native: Option<Box<dyn Native>>,
}

/// One level of an array, which to CUDA is an array itself.
#[derive(Clone)]
pub struct ArrayLevel {
    /// What it is part of.
    pub array: Arc<Array>,
    pub(super) number: usize,
}

pub(super) fn has_layers(shape: &ArrayShape) -> bool {
    shape.flags & (LAYERED | CUBE) != 0
}

fn check(shape: &ArrayShape, is_mipmapped: bool) -> Result<()> {
    use array_limits::*;
    let ArrayShape { size: size @ [width, height, depth], flags, .. } = *shape;
    if flags & UNMAPPED != 0 {
        return Err(Cause::NotSupported.because("sparse and deferred arrays are not supported"));
    }
    let (fits, most) = match (flags & (LAYERED | CUBE), height, depth) {
        (0, 0, _) => (depth == 0, [ONE_AXIS, 0, 0]),
        (0, _, 0) => (true, [TWO_AXES[0], TWO_AXES[1], 0]),
        (0, ..) => (true, [THREE_AXES; 3]),
        (LAYERED, ..) => (depth > 0, [SPECIAL, SPECIAL, LAYERS]),
        (CUBE, ..) => (width == height && depth == 6, [SPECIAL; 3]),
        _ => (width == height && depth > 0 && depth % 6 == 0, [SPECIAL, SPECIAL, LAYERS / 6 * 6]),
    };
    let is_gathered = flags & GATHER != 0;
    let cap = if is_mipmapped || is_gathered { SPECIAL } else { usize::MAX };
    let is_valid = fits
        && width > 0
        && flags & !(LAYERED | SURFACE | CUBE | GATHER | COLOUR_ATTACHMENT) == 0
        && (!is_gathered || height > 0 && depth == 0)
        && size.into_iter().zip(most).all(|(side, most)| side <= most.min(cap));
    let problem = || format!("no array of {size:?} texels has the flags {flags:#x}");
    is_valid.then_some(()).ok_or_else(|| Cause::InvalidValue.because(problem()))
}

fn at_level(shape: &ArrayShape, level: usize) -> ArrayShape {
    let mut size = shape.size.map(|side| (side >> level).max(side.min(1)));
    size[2] = if has_layers(shape) { shape.size[2] } else { size[2] };
    ArrayShape { size, ..*shape }
}

/// All its bytes. Its rows have no padding.
fn extent(shape: &ArrayShape) -> Extent {
    let [width, height, depth] = shape.size.map(|side| side.max(1));
    Extent { width: width * shape.format.bytes(), height, depth }
}

impl Array {
    /// Makes an array with unspecified contents. It is mipmapped if it is asked for a number of
    /// `levels`, and then has as many of them as there can be, but at least one.
    pub fn new(
        context: &Arc<Context>,
        shape: ArrayShape,
        levels: Option<u32>,
    ) -> Result<Arc<Self>> {
        context.check()?;
        context.captures.check_unrecorded_call()?;
        let is_mipmapped = levels.is_some();
        check(&shape, is_mipmapped)?;
        let sides = &shape.size[..if has_layers(&shape) { 2 } else { 3 }];
        let most = 1 + sides.iter().max().map_or(0, |side| side.ilog2());
        let levels = levels.map(|levels| levels.clamp(1, most));
        let (levels, native) = match context.backend.texture_units() {
            Some(units) => {
                let native = units.create_array(&shape, levels)?;
                (
                    levels.map_or_else(|| vec![native.handle()], |_| native.levels().into()),
                    Some(native),
                )
            }
            None => {
                let (mut offsets, mut end) = (Vec::new(), 0usize);
                for level in 0..levels.unwrap_or(1) as usize {
                    offsets.push(end.next_multiple_of(ALLOCATION_ALIGNMENT));
                    end = offsets[level] + extent(&at_level(&shape, level)).bytes();
                }
                let start = context.allocate(MemoryKind::Device, end)?;
                (offsets.into_iter().map(|offset| start + offset as Address).collect(), None)
            }
        };
        Ok(Arc::new(Self { context: context.clone(), shape, is_mipmapped, levels, native }))
    }

    /// The device that it is on.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Whether it was asked for levels.
    pub fn is_mipmapped(&self) -> bool {
        self.is_mipmapped
    }

    /// Its levels, from the largest on.
    pub fn levels(self: &Arc<Self>) -> impl Iterator<Item = ArrayLevel> {
        (0..self.levels.len()).map(|number| ArrayLevel { array: self.clone(), number })
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        match self.native.take() {
            Some(native) => self.context.release(Resource::Native(native), self.context.all_work()),
            // SAFETY: only queued work, and textures that the program must no longer use, know the address.
            None => unsafe { self.context.free_when_unused(self.levels[0]) },
        }
    }
}

impl ArrayLevel {
    /// Its format and its size.
    pub fn shape(&self) -> ArrayShape {
        at_level(&self.array.shape, self.number)
    }

    /// All its bytes.
    pub fn extent(&self) -> Extent {
        extent(&self.shape())
    }

    /// Its address, or the driver's handle.
    pub(super) fn place(&self) -> u64 {
        self.array.levels[self.number]
    }

    /// One side of a copy: the box that starts at this byte of this row of this slice.
    pub fn part(&self, start: [usize; 3], extent: Extent) -> Result<Layout> {
        let (whole, texel) = (self.extent(), self.array.shape.format.bytes());
        let sides = [
            (extent.width, whole.width),
            (extent.height, whole.height),
            (extent.depth, whole.depth),
        ];
        let fits =
            start.iter().zip(sides).all(|(start, (side, room))| start.saturating_add(side) <= room);
        if !fits || !(start[0] | extent.width).is_multiple_of(texel) {
            return Err(Cause::InvalidValue.because(format!(
                "a copy of {extent:?} from {start:?} on is not of whole texels of an array of {whole:?}"
            )));
        }
        let array = self.array.native.as_ref().map(|_| self.place());
        let address = if array.is_some() { 0 } else { self.place() };
        Ok(Layout { address, pitch: whole.width, rows: whole.height, array }
            .at(start[0], start[1], start[2]))
    }
}
