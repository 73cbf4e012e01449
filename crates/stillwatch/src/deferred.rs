//! Detectors that take their size and format from the next frame.

use crate::{Config, Detector, Error, Layout, PixelFormat, Size};

impl Detector {
    /// A detector for frames like the first that it is given, which is when it takes its memory.
    ///
    /// Settings and masks can be changed before then. Zones, lines and size limits are in the pixels
    /// of that frame, which is refused if they cannot be. Masks are stretched to fit it.
    pub fn deferred(config: Config) -> Result<Self, Error> {
        let mut detector = Self::assemble(Layout::new(PixelFormat::Gray8, 1, 1), config)?;
        detector.awaits_layout = true;
        Ok(detector)
    }

    /// Has the next frame or [empty scene](Self::set_empty_scene) [restart](Self::restart) the
    /// detector, whatever its size and format.
    pub fn restart_at_next_frame(&mut self) {
        self.awaits_layout = true;
    }

    /// Whether the next frame may have any size and format.
    pub fn awaits_layout(&self) -> bool {
        self.awaits_layout
    }

    /// Whether its [`layout`](Self::layout) is that of real frames. A [deferred](Self::deferred)
    /// detector's is not, until the first.
    pub fn has_layout(&self) -> bool {
        !self.awaits_layout || self.frames() > 0
    }

    /// Takes `layout` as its own, if it is waiting for one.
    pub(crate) fn adopt(&mut self, layout: Layout) -> Result<(), Error> {
        if self.awaits_layout { self.restart(layout) } else { Ok(()) }
    }

    /// A detector that has no layout yet takes a mask's size, so as to keep every pixel of it.
    pub(crate) fn make_room_for_mask(&mut self, size: Size) -> Result<(), Error> {
        if self.has_layout() || size == self.layout().size() {
            return Ok(());
        }
        self.replace_stages(
            Layout::new(PixelFormat::Gray8, size.width, size.height),
            self.config().clone(),
        )
    }
}
