//! Drawing boxes, text and masks over a frame.

use crate::video::VideoFrame;
use anyhow::Result;
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point};
use embedded_graphics::text::{Baseline, Text};
use stillwatch::{MAX_SIDE, Mask, PixelFormat, Range, Rect, Size};

/// Limited-range Y, Cb and Cr.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour([u8; 3]);

impl Colour {
    pub const BLACK: Self = Self([16, 128, 128]);
    pub const WHITE: Self = Self([235, 128, 128]);
    pub const RED: Self = Self([88, 104, 214]);
    pub const AMBER: Self = Self([182, 38, 164]);
    pub const BLUE: Self = Self([102, 200, 84]);
    pub const CYAN: Self = Self([170, 156, 44]);
    pub const GREY: Self = Self([160, 128, 128]);
    pub const MAGENTA: Self = Self([150, 176, 190]);
    pub const GREEN: Self = Self([176, 76, 48]);

    /// Black or white, whichever is easier to read on this colour.
    fn ink(self) -> Self {
        if self.0[0] > 140 { Self::BLACK } else { Self::WHITE }
    }
}

/// A picture to draw on, in the form that video writers take. Drawing is cut to its edges.
#[derive(Default)]
pub struct Canvas {
    frame: VideoFrame,
}

impl Canvas {
    /// Starts again from `frame`, with its size and time.
    pub fn load(&mut self, frame: &VideoFrame) -> Result<()> {
        if (frame.layout().format, frame.range()) != (PixelFormat::I420, Range::Full) {
            return self.frame.convert(frame, PixelFormat::I420);
        }
        // Many cameras send this, and it is worth sparing the general conversion.
        (self.frame.time, self.frame.appearance) = (frame.time, frame.appearance);
        self.frame.reshape(frame.layout(), Range::Limited)?.copy_from_slice(frame.data());
        for (plane, steps) in self.planes().into_iter().zip([219, 224, 224]) {
            plane.iter_mut().for_each(|it| *it = 16 + ((u16::from(*it) * steps + 127) / 255) as u8);
        }
        Ok(())
    }

    pub fn frame(&self) -> &VideoFrame {
        &self.frame
    }

    fn size(&self) -> Size {
        self.frame.layout().size()
    }

    fn planes(&mut self) -> [&mut [u8]; 3] {
        let area = self.size().area();
        let (luma, chroma) = self.frame.data_mut().split_at_mut(area);
        let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
        [luma, cb, cr]
    }

    /// Outlines the foreground in `colour`, and tints it lightly enough to keep it recognisable.
    pub fn highlight(&mut self, mask: Mask<'_>, colour: Colour) {
        let (size, thickness) = (self.size(), self.type_face().1);
        let runs = || (0..size.height).flat_map(|y| mask.runs(y).map(move |run| (y, run)));
        for (y, run) in runs() {
            // One row of each pair tints the chroma that they share.
            let planes = self.planes().into_iter().zip(colour.0).zip([1, 2, 2]);
            for ((plane, tint), step) in planes.filter(|(_, step)| y % step == 0) {
                let row = &mut plane[y / step * size.width.div_ceil(step)..];
                for value in &mut row[run.start.div_ceil(step)..run.end.div_ceil(step)] {
                    *value = ((3 * u16::from(*value) + u16::from(tint)) / 4) as u8;
                }
            }
        }
        for (y, run) in runs() {
            let is_inner = |x: usize| {
                x > run.start
                    && x + 1 < run.end
                    && y > 0
                    && mask.get(x, y - 1)
                    && mask.get(x, y + 1)
            };
            for x in run.clone().filter(|&x| !is_inner(x)) {
                self.fill(Rect::new(x, y, thickness, thickness), colour);
            }
        }
    }

    /// Darkens diagonal stripes over the pixels whose byte in `marks` is `mark`.
    pub fn hatch(&mut self, marks: &[u8], mark: u8) {
        let (width, stripe) = (self.size().width, 4 * self.type_face().1);
        let [luma, ..] = self.planes();
        let rows = luma.chunks_exact_mut(width).zip(marks.chunks_exact(width)).enumerate();
        for (y, (row, marks)) in rows.filter(|(_, (_, marks))| marks.contains(&mark)) {
            for x in (0..width).filter(|x| marks[*x] == mark && (x + y) / stripe % 2 == 0) {
                row[x] = row[x] / 2 + 8;
            }
        }
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        let size = self.size();
        let rect = rect.intersection(size.rect());
        if rect.area() == 0 {
            return;
        }
        for ((plane, value), step) in self.planes().into_iter().zip(colour.0).zip([1, 2, 2]) {
            let rows = plane.chunks_exact_mut(size.width.div_ceil(step));
            for row in rows.take(rect.bottom().div_ceil(step)).skip(rect.y / step) {
                row[rect.x / step..rect.right().div_ceil(step)].fill(value);
            }
        }
    }

    /// Draws a frame just outside `rect`, and returns the box around it.
    pub fn outline(&mut self, rect: Rect, colour: Colour) -> Rect {
        let thickness = 2 * self.type_face().1;
        let outer = rect.grown(thickness, self.size());
        for side in [
            Rect { height: thickness, ..outer },
            Rect { width: thickness, ..outer },
            Rect { y: outer.bottom().saturating_sub(thickness), height: thickness, ..outer },
            Rect { x: outer.right().saturating_sub(thickness), width: thickness, ..outer },
        ] {
            self.fill(side, colour);
        }
        outer
    }

    /// The same with `text` above it, or below if there is no room.
    pub fn labelled_box(&mut self, rect: Rect, text: &str, colour: Colour) {
        let outer = self.outline(rect, colour);
        let y = outer.y.checked_sub(self.label_size(text).height).unwrap_or(outer.bottom());
        self.label(outer.x, y, text, colour);
    }

    /// Draws the outline through `corners`, with `text` at the first of them.
    pub fn labelled_polygon(&mut self, corners: &[stillwatch::Point], text: &str, colour: Colour) {
        self.labelled_line(&[corners, &corners[..corners.len().min(1)]].concat(), text, colour);
    }

    /// The same without the side that closes it.
    pub fn labelled_line(&mut self, corners: &[stillwatch::Point], text: &str, colour: Colour) {
        let (size, thickness) = (self.size(), self.type_face().1);
        for (from, to) in corners.iter().zip(corners.iter().skip(1)) {
            let steps =
                (to.x - from.x).abs().max((to.y - from.y).abs()).clamp(1.0, MAX_SIDE as f32);
            for share in (0..=steps as usize).map(|step| step as f32 / steps) {
                // What lies outside the frame runs along its edge.
                let x = ((from.x + (to.x - from.x) * share) as usize).min(size.width - 1);
                let y = ((from.y + (to.y - from.y) * share) as usize).min(size.height - 1);
                self.fill(Rect::new(x, y, thickness, thickness), colour);
            }
        }
        corners
            .iter()
            .take(1)
            .for_each(|at| self.label(at.x as usize, at.y as usize, text, colour));
    }

    /// Writes a line of text on a plate of `colour`, moved as needed to keep it in view.
    pub fn label(&mut self, x: usize, y: usize, text: &str, colour: Colour) {
        let ((font, scale), plate, size) = (self.type_face(), self.label_size(text), self.size());
        let x = x.min(size.width.saturating_sub(plate.width));
        let y = y.min(size.height.saturating_sub(plate.height));
        self.fill(Rect::new(x, y, plate.width, plate.height), colour);
        let style = MonoTextStyle::new(font, BinaryColor::On);
        let mut pen = Pen { canvas: self, x, y, scale, luma: colour.ink().0[0] };
        let Ok(_) =
            Text::with_baseline(text, Point::new(2, 1), style, Baseline::Top).draw(&mut pen);
    }

    pub fn label_size(&self, text: &str) -> Size {
        let (font, scale) = self.type_face();
        let (width, height) = (font.character_size.width, font.character_size.height);
        Size::new(
            (text.chars().count() * width as usize + 4) * scale,
            (height as usize + 1) * scale,
        )
    }

    /// A font and a magnification that look about the same at any frame size.
    fn type_face(&self) -> (&'static MonoFont<'static>, usize) {
        match self.size().height.min(self.size().width) {
            ..300 => (&iso_8859_1::FONT_6X10, 1),
            300..540 => (&iso_8859_1::FONT_7X14_BOLD, 1),
            side => (&iso_8859_1::FONT_10X20, (side / 500).max(1)),
        }
    }
}

/// Puts a font's pixels on the canvas, magnified. It changes luma alone, which keeps text sharp.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    x: usize,
    y: usize,
    scale: usize,
    luma: u8,
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> embedded_graphics::geometry::Size {
        let size = self.canvas.size();
        (size.width as u32, size.height as u32).into()
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = !;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), !>
    where
        I: IntoIterator<Item = Pixel<BinaryColor>>,
    {
        let (size, scale) = (self.canvas.size(), self.scale);
        let [luma, ..] = self.canvas.planes();
        for Pixel(at, _) in pixels {
            let dot = Rect::new(
                self.x + at.x as usize * scale,
                self.y + at.y as usize * scale,
                scale,
                scale,
            );
            let dot = dot.intersection(size.rect());
            for y in dot.rows() {
                dot.columns().for_each(|x| luma[y * size.width + x] = self.luma);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use stillwatch::Layout;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn a_box_is_visible_at_any_size_and_place(
            width in 1..40_usize, height in 1..40_usize, x in 0..40_usize, y in 0..40_usize, text: String,
        ) {
            let (mut frame, mut canvas) = (VideoFrame::default(), Canvas::default());
            frame.reshape(Layout::new(PixelFormat::I420, width, height), Range::Full).unwrap();
            canvas.load(&frame).unwrap();
            canvas.labelled_box(Rect::new(x, y, 9, 9), &text, Colour::RED);
            prop_assert!(canvas.planes()[2].contains(&Colour::RED.0[2]));
        }
    }
}
