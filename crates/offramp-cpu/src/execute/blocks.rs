//! Stepping through a grid.

use std::ops::Range;

/// A longer strip would push its first rows out of the cache before the next rows need them.
const MAX_STRIP: u64 = 512;

/// Consecutive blocks of a grid. Going from one to the next takes no division.
#[derive(Clone, Copy, Default)]
pub struct Blocks {
    x: u32,
    y: u32,
    z: u32,
    width: u32,
    height: u32,
    left: u64,
}

impl Blocks {
    /// The blocks with these x-fastest numbers, in a grid of this size.
    #[inline]
    pub fn new([width, height, _]: [u32; 3], numbers: Range<u64>) -> Self {
        let (first, left) = (numbers.start, numbers.end - numbers.start);
        if first < width.into() {
            return Self { x: first as u32, y: 0, z: 0, width, height, left };
        }
        let (row, x) = (first / u64::from(width), first % u64::from(width));
        let (z, y) = (row / u64::from(height), row % u64::from(height));
        Self { x: x as u32, y: y as u32, z: z as u32, width, height, left }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// Takes the first block, and gives its index.
    #[inline]
    pub fn pop(&mut self) -> Option<[u32; 3]> {
        self.left = self.left.checked_sub(1)?;
        let index = [self.x, self.y, self.z];
        self.advance(1);
        Some(index)
    }

    /// How many blocks lie side by side along x, starting with the one that was just taken.
    #[inline]
    pub fn strip_from(&self, [x, ..]: [u32; 3]) -> u32 {
        (self.left + 1).min(MAX_STRIP).min((self.width - x).into()) as u32
    }

    /// Takes that many more of that strip.
    #[inline]
    pub fn skip(&mut self, count: u32) {
        self.left -= u64::from(count);
        self.advance(count);
    }

    #[inline]
    fn advance(&mut self, count: u32) {
        self.x += count;
        if self.x == self.width {
            (self.x, self.y) = (0, self.y + 1);
            if self.y == self.height {
                (self.y, self.z) = (0, self.z + 1);
            }
        }
    }
}
