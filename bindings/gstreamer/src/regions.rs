//! Boxes as `GstVideoRegionOfInterestMeta`.

use gst_video::VideoRegionOfInterestMeta;
use stillwatch::{Detector, Rect, TrackState};

/// The name of the parameters that mark a region as ours.
const OURS: &str = "stillwatch";

/// Adds a region for each object at rest, and for each track or, without tracking, moving blob.
pub fn attach(buffer: &mut gst::Buffer, detector: &Detector) {
    let mut add = |kind: &str, id: u64, Rect { x, y, width, height }| {
        // A buffer that others hold too gets a new header here, which shares its pixels.
        let rect = (x as u32, y as u32, width as u32, height as u32);
        let mut region = VideoRegionOfInterestMeta::add(buffer.make_mut(), kind, rect);
        region.set_id(id as i32);
        region.add_param(gst::Structure::builder(OURS).field("id", id).build());
    };
    for object in detector.objects() {
        add(if object.abandoned { "abandoned" } else { "static" }, object.id, object.bounds);
    }
    for track in detector.tracks().filter(|track| track.state != TrackState::Resting) {
        add("track", track.id, track.bounds);
    }
    if !detector.config().needs_tracking() {
        detector.blobs().filter(|blob| blob.moving).for_each(|blob| add("motion", 0, blob.bounds));
    }
}
