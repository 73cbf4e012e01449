//! Boxes as `GstVideoRegionOfInterestMeta`.

use gst_video::VideoRegionOfInterestMeta;
use stillwatch::{Detection, DetectionError, Detector, Label, MAX_DETECTIONS, Rect, TrackState};

/// The name of the parameters that mark a region as ours.
const OURS: &str = "stillwatch";

/// Hands an upstream detector's regions to `detector`, as boxes in its next frame.
///
/// A buffer with none counts as not examined, since detectors often pass over frames. Regions that
/// cannot be an object's box are left out, since other elements use them for other things.
pub fn read(buffer: &gst::BufferRef, detector: &mut Detector) -> Result<(), stillwatch::Error> {
    if !detector.config().detections {
        return Ok(());
    }
    let size = detector.layout().size();
    let detection = |region: gst::MetaRef<'_, VideoRegionOfInterestMeta>| {
        let stated = region.params().find_map(|it| {
            it.get::<f64>("confidence").map(|it| it as f32).or_else(|_| it.get("confidence")).ok()
        });
        let bounds = <[u32; 4]>::from(region.rect()).map(|pixels| pixels as f32);
        let (label, score) = (Label::new(region.roi_type()).ok()?, stated.unwrap_or(1.0));
        DetectionError::check(Detection { bounds, label, score }, size).ok()
    };
    let regions =
        buffer.iter_meta::<VideoRegionOfInterestMeta>().filter(|it| it.param(OURS).is_none());
    let mut found = regions.filter_map(detection).take(MAX_DETECTIONS).peekable();
    match found.peek() {
        Some(_) => detector.add_detections(detector.frames(), None, found),
        None => Ok(()),
    }
}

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
        add(track.label.as_ref().map_or("track", Label::name), track.id, track.bounds);
    }
    let config = detector.config();
    if !(config.tracking || config.detections || config.needs_tracking()) {
        detector.blobs().filter(|blob| blob.moving).for_each(|blob| add("motion", 0, blob.bounds));
    }
}
