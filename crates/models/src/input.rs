//! What the models learn from.

use stillwatch_frame::Bitmap;
use stillwatch_gmm_core::{Observation, Segmentation, Turn};

/// One frame, and what was made of it.
#[derive(Clone, Copy, Debug)]
pub struct UpdateInput<'a> {
    /// The picture.
    pub seen: Observation<'a>,
    /// The bands that learn from it.
    pub turn: Turn,
    /// How the long-term mixture classified it.
    pub raw: &'a Segmentation,
    /// The foreground after any clean-up.
    pub mask: &'a Bitmap,
    /// The pixels of confirmed objects, which the background must not absorb.
    pub owned: Option<&'a Bitmap>,
}
