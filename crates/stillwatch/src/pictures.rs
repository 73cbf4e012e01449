//! The pictures that a detector gives beside its mask.

use crate::{Class, Detector, Error, Layout, Mask, Range, mask};
use stillwatch_adapt::Shift;

impl Detector {
    /// Writes each pixel's [`Class`] for the last frame, in rows `stride` bytes apart.
    pub fn write_classes(&self, out: &mut [u8], stride: usize) -> Result<(), Error> {
        let (pipeline, mask) = (&self.pipeline, self.mask());
        mask::clear(mask.size(), out, stride)?;
        self.view(&pipeline.segmenter.raw.shadow).paint(Class::Shadow as u8, out, stride);
        self.view(&pipeline.segmenter.raw.highlight).paint(Class::Highlight as u8, out, stride);
        mask.paint(Class::Moving as u8, out, stride);
        for at_rest in pipeline.statics.iter().map(|statics| statics.at_rest()) {
            for (y, row) in out.chunks_mut(stride).enumerate().take(mask.size().height) {
                for run in self.view(at_rest).runs(y) {
                    let foreground =
                        row[run].iter_mut().filter(|class| **class == Class::Moving as u8);
                    foreground.for_each(|class| *class = Class::Static as u8);
                }
            }
        }
        Mask { shift: Shift::default(), ..self.view(&pipeline.camera.ignored) }.paint(
            Class::Ignored as u8,
            out,
            stride,
        );
        Ok(())
    }

    /// Writes the background as a frame of the detector's size, laid out as for
    /// [`Frame::strided`](crate::Frame::strided).
    pub fn write_background(
        &self,
        format: crate::PixelFormat,
        range: Range,
        out: &mut [u8],
        stride: usize,
    ) -> Result<(), Error> {
        let scale = self.plan.scale;
        stillwatch_frame::export(
            Layout { format, ..self.plan.layout },
            range,
            out,
            stride,
            |x, y| self.pipeline.models.background_at(x / scale, y / scale),
        )?;
        if let Some(window) = self.window.filter(|_| format == crate::PixelFormat::Gray16) {
            let Layout { width, height, .. } = self.plan.layout;
            for row in out.chunks_mut(stride).take(height) {
                for sample in &mut row.as_chunks_mut::<2>().0[..width] {
                    *sample = window.sample(sample[0]).to_ne_bytes();
                }
            }
        }
        Ok(())
    }
}
