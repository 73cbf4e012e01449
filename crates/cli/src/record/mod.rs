//! The outputs of an analysis.

mod events;
mod masks;
mod overlay;

pub use events::EventLog;
pub use masks::{MaskVideo, mask_frame};
pub use overlay::{Overlay, OverlayVideo};
