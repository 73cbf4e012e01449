//! The outputs of an analysis.

mod events;
mod index;
mod masks;
mod onvif;
mod overlay;
mod tracks;

pub use events::{EventFormat, EventLog};
pub use index::{IndexLog, index_settings};
pub use masks::{MaskVideo, mask_frame};
pub use onvif::OnvifLog;
pub use overlay::{Overlay, OverlayVideo};
pub use tracks::TrackLog;
