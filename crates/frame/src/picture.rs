//! The planar picture that kernels read.

use crate::Size;
use alloc::boxed::Box;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use ndarray::{ArrayView2, ShapeBuilder};
use stillwatch_compute::{LANES, Memory, OutOfMemory, persist};

/// Full-range YCbCr in three planes of full size, or grey in one.
///
/// Rows are padded to whole blocks of 32 pixels, so block `i` of a plane covers the same pixels as
/// word `i` of a [`Bitmap`](crate::Bitmap) of the same size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    size: Size,
    planes: [Box<[Bytes]>; 3],
    colour: bool,
}

/// One block of a plane. Its alignment keeps a vector load or store within one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
struct Bytes([u8; LANES]);

persist!(Bytes { 0 });
persist!(Picture { planes });

impl Picture {
    /// A black picture.
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        let luma = size.blocks();
        let chroma = if colour { luma } else { 0 };
        let (black, neutral) = (Bytes([0; LANES]), Bytes([128; LANES]));
        let planes = [
            memory.filled(luma, black)?,
            memory.filled(chroma, neutral)?,
            memory.filled(chroma, neutral)?,
        ];
        Ok(Self { size, planes, colour })
    }

    /// The width and height.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Bytes from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.size.row_blocks() * LANES
    }

    /// Whether there are chroma planes.
    #[inline]
    pub fn has_colour(&self) -> bool {
        self.colour
    }

    /// The Y plane.
    #[inline]
    pub fn luma(&self) -> &[u8] {
        cast_slice(&self.planes[0])
    }

    /// The Y, Cb and Cr planes. The last two are empty in a grey picture.
    #[inline]
    pub fn planes(&self) -> [&[u8]; 3] {
        self.planes.each_ref().map(|plane| cast_slice(plane))
    }

    /// The planes, for writing.
    #[inline]
    pub fn planes_mut(&mut self) -> [&mut [u8]; 3] {
        self.planes.each_mut().map(|plane| cast_slice_mut(plane))
    }

    /// The planes cut into bands of [`BAND_ROWS`](crate::BAND_ROWS) rows.
    pub fn bands_mut(&mut self) -> impl Iterator<Item = [&mut [u8]; 3]> + Send {
        let len = self.size.band_blocks() * LANES;
        let [luma, mut cb, mut cr] = self.planes_mut().map(|plane| plane.chunks_mut(len));
        luma.map(move |luma| [luma, cb.next().unwrap_or_default(), cr.next().unwrap_or_default()])
    }

    /// Y, Cb and Cr of one pixel.
    #[inline]
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let at = y * self.stride() + x;
        let [luma, cb, cr] = self.planes();
        if self.colour { [luma[at], cb[at], cr[at]] } else { [luma[at], 128, 128] }
    }

    /// Sets Y, Cb and Cr of one pixel.
    #[inline]
    pub fn set_pixel(&mut self, x: usize, y: usize, pixel: [u8; 3]) {
        let at = y * self.stride() + x;
        for (plane, value) in self.planes_mut().into_iter().zip(pixel) {
            if !plane.is_empty() {
                plane[at] = value;
            }
        }
    }

    /// The Y plane as an array of rows and columns.
    pub fn luma_view(&self) -> ArrayView2<'_, u8> {
        let shape = (self.size.height, self.size.width).strides((self.stride(), 1));
        ArrayView2::from_shape(shape, self.luma()).expect("the plane was sized for this shape")
    }
}
