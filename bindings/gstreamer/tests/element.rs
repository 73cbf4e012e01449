//! The element between a test's own pads, and between stock elements.

use gst::prelude::*;
use gst::{ClockTime, Structure};
use gst_check::Harness;
use gst_video::{VideoFormat, VideoInfo, VideoRegionOfInterestMeta};
use std::ops::Range;
use std::sync::Once;
use stillwatch::{PixelFormat, Size};
use stillwatch_scene::{Actor, Scene};

const SIZE: Size = Size::new(160, 120);

/// Plays a scene, in which a bag stands from second 3 on, at 10 frames a second.
struct Rig {
    harness: Harness,
    element: gst::Element,
    bus: gst::Bus,
    scene: Scene,
}

impl Rig {
    /// `pipeline` has the element under the name `it`.
    fn new(pipeline: &str) -> Self {
        static REGISTERED: Once = Once::new();
        gst::init().unwrap();
        REGISTERED.call_once(|| gststillwatch::plugin_register_static().unwrap());
        let bin = gst::parse::bin_from_description(pipeline, false).unwrap();
        let element = bin.by_name("it").unwrap();
        let last = bin.by_name("last").unwrap_or(element.clone());
        for (owner, name) in [(&element, "sink"), (&last, "src"), (&element, "mask")] {
            let pad = gst::GhostPad::builder_with_target(&owner.static_pad(name).unwrap());
            bin.add_pad(&pad.unwrap().name(name).build()).unwrap();
        }
        let bus = gst::Bus::new();
        bin.set_bus(Some(&bus));
        let harness = Harness::with_element(&bin, Some("sink"), Some("src"));
        let mut rig = Self { harness, element, bus, scene: Scene::new(SIZE, 1) };
        rig.resize(SIZE, 10);
        rig
    }

    fn resize(&mut self, size: Size, rate: i32) {
        let info = VideoInfo::builder(VideoFormat::I420, size.width as u32, size.height as u32);
        let caps = info.fps(rate).build().unwrap().to_caps().unwrap();
        self.harness.set_src_caps(caps);
        self.scene = Scene::new(size, 1).with(Actor::bag(20, 18).at(70, 60).during(3.0..99.0));
    }

    fn buffer(&self, index: u64) -> gst::Buffer {
        let image = self.scene.render(index as f64 / 10.0);
        let frame = image.encode(PixelFormat::I420, stillwatch::Range::Limited);
        let mut buffer = gst::Buffer::from_slice(frame.data().to_vec());
        buffer.make_mut().set_pts(ClockTime::from_mseconds(100 * index));
        buffer
    }

    /// Returns the last buffer that comes out.
    fn play(&mut self, frames: Range<u64>) -> gst::Buffer {
        let push = |last, index| self.harness.push_and_pull(self.buffer(index)).ok().or(last);
        frames.fold(None, push).unwrap()
    }

    /// The events since the last call, but for those of motion.
    fn events(&self) -> Vec<Structure> {
        let messages = self.bus.iter_filtered(&[gst::MessageType::Element]);
        let events = messages.map(|message| message.structure().unwrap().to_owned());
        events.filter(|it| !it.get::<&str>("event").unwrap().starts_with("motion")).collect()
    }

    fn kinds(&self) -> Vec<String> {
        self.events().iter().map(|it| it.get("event").unwrap()).collect()
    }

    fn flush(&mut self) {
        let segment = gst::FormattedSegment::<ClockTime>::new();
        assert!(self.harness.push_event(gst::event::FlushStart::new()));
        assert!(self.harness.push_event(gst::event::FlushStop::new(true)));
        assert!(self.harness.push_event(gst::event::Segment::new(&segment)));
    }
}

#[track_caller]
fn assert_has_the_bag(buffer: &gst::Buffer, scale: u32) {
    let region = buffer.meta::<VideoRegionOfInterestMeta>().unwrap();
    let (x, y, width, height) = region.rect();
    assert_eq!(region.roi_type(), "abandoned");
    let sides = [x, y, width, height].into_iter().zip([70, 60, 20, 18]);
    assert!(
        { sides }.all(|(found, true_)| found.abs_diff(true_ * scale) <= 3 * scale),
        "{region:?}"
    );
}

#[test]
fn video_passes_without_a_copy_and_gains_regions_events_and_a_mask() {
    let zone = "zone.hall.polygon=0,0 160,0 160,120 0,120; alarm_after=50";
    let mut rig = Rig::new(&format!("stillwatch name=it alarm-after=3 set=\"{zone}\""));
    let mut masks = Harness::with_element(&rig.harness.element().unwrap(), None, Some("mask"));
    rig.play(0..90);
    let input = rig.buffer(90);
    let output = rig.harness.push_and_pull(input.clone()).unwrap();
    assert_eq!(input.map_readable().unwrap().as_ptr(), output.map_readable().unwrap().as_ptr());
    assert_has_the_bag(&output, 1);

    let [alarm] = &rig.events()[..] else { panic!("there should be one event") };
    assert_eq!((alarm.get("event"), alarm.get("zone")), (Ok("abandoned"), Ok("hall")));
    assert!((5.5..8.0).contains(&alarm.get::<f64>("timestamp").unwrap()), "{alarm}");

    assert_eq!(masks.buffers_received(), 91);
    let mask = std::iter::from_fn(|| masks.try_pull()).last().unwrap();
    let pixels = mask.map_readable().unwrap();
    assert_eq!((mask.pts(), pixels[70 * 160 + 80], pixels[0]), (input.pts(), 255, 0));
}

#[test]
fn a_stock_element_scales_the_regions_with_the_video() {
    let scaler = "videoscale ! capsfilter name=last caps=video/x-raw,width=320,height=240";
    let mut rig = Rig::new(&format!("stillwatch name=it alarm-after=3 ! {scaler}"));
    assert_has_the_bag(&rig.play(0..90), 2);
}

#[test]
fn only_a_new_size_starts_the_detector_again() {
    let mut rig = Rig::new("stillwatch name=it alarm-after=3");
    rig.play(0..90);
    rig.resize(SIZE, 15);
    assert_has_the_bag(&rig.play(90..95), 1);
    assert_eq!(rig.kinds(), ["abandoned"]);
    rig.resize(Size::new(128, 96), 15);
    rig.play(95..100);
    assert_eq!(rig.kinds(), ["scene_change", "cleared"]);
}

#[test]
fn a_flush_keeps_the_scene_and_a_seek_starts_it_again() {
    let mut rig = Rig::new("stillwatch name=it alarm-after=3");
    // The harness says that it is live.
    let sink = rig.element.static_pad("sink").unwrap();
    let as_recording = sink.add_probe(gst::PadProbeType::QUERY_UPSTREAM, |_, info| {
        let gst::QueryViewMut::Latency(query) = info.query_mut().unwrap().view_mut() else {
            return gst::PadProbeReturn::Ok;
        };
        query.set(false, ClockTime::ZERO, ClockTime::NONE);
        gst::PadProbeReturn::Handled
    });
    rig.play(0..90);
    rig.flush();
    assert_has_the_bag(&rig.play(90..95), 1);
    assert_eq!(rig.kinds(), ["abandoned"]);
    rig.flush();
    rig.play(0..90);
    assert_eq!(rig.kinds(), ["cleared", "abandoned"]);

    sink.remove_probe(as_recording.unwrap());
    rig.flush();
    assert_has_the_bag(&rig.play(500..505), 1);
}

#[test]
fn settings_change_while_playing_and_a_bad_one_is_a_warning() {
    let mut rig = Rig::new("stillwatch name=it alarm-after=60");
    rig.play(0..90);
    assert!(rig.events().is_empty());
    rig.element.set_property("alarm-after", "soon");
    rig.play(90..91);
    let warning = rig.bus.pop_filtered(&[gst::MessageType::Warning]).unwrap();
    let gst::MessageView::Warning(warning) = warning.view() else { unreachable!() };
    assert!(warning.error().message().contains("alarm_after"), "{}", warning.error());
    rig.element.set_property("alarm-after", "3");
    rig.play(91..110);
    assert_eq!(rig.kinds(), ["abandoned"]);
}

#[test]
fn every_format_is_read_as_gstreamer_lays_it_out() {
    let rig = Rig::new("stillwatch name=it");
    let caps = rig.element.pad_template("sink").unwrap().caps().clone();
    for format in caps.structure(0).unwrap().get::<gst::List>("format").unwrap().iter() {
        let format = format.get::<&str>().unwrap();
        // At this width, GStreamer pads its rows.
        let convert =
            format!("videoconvertscale ! video/x-raw,format={format},width=150,height=120");
        let mut harness =
            Harness::new_parse(&format!("{convert} ! stillwatch alarm-after=1 ! identity"));
        harness.set_src_caps(rig.harness.srcpad().unwrap().current_caps().unwrap());
        let outputs =
            (0..80).step_by(2).map(|index| harness.push_and_pull(rig.buffer(index)).unwrap());
        let output = outputs.last().unwrap();
        let (x, y, ..) = output.meta::<VideoRegionOfInterestMeta>().expect(format).rect();
        assert!(x.abs_diff(66) <= 3 && y.abs_diff(60) <= 3, "{format}: {x} {y}");
    }
}

#[test]
fn an_upstream_detectors_regions_name_tracks_and_stay_on_the_buffer() {
    let mut rig = Rig::new("stillwatch name=it detections=true");
    rig.scene = Scene::new(SIZE, 1).with(Actor::car(44, 20).path([(1.0, -44, 60), (6.0, 160, 60)]));
    let mut kinds = Vec::new();
    for index in 0..43 {
        let mut buffer = rig.buffer(index);
        if let Some(it) = rig.scene.bounds(0, index as f64 / 10.0).filter(|_| index % 5 == 0) {
            let rect = [it.x, it.y, it.width, it.height].map(|pixels| pixels as u32).into();
            VideoRegionOfInterestMeta::add(buffer.make_mut(), "taxi", rect)
                .add_param(Structure::builder("detection").field("confidence", 0.9).build());
            VideoRegionOfInterestMeta::add(buffer.make_mut(), "nothing", (900, 900, 0, 0));
        }
        let output = rig.harness.push_and_pull(buffer).unwrap();
        kinds.push(Vec::from_iter(
            output.iter_meta::<VideoRegionOfInterestMeta>().map(|it| it.roi_type()),
        ));
    }
    kinds[40].sort_unstable();
    assert_eq!(kinds[40], ["nothing", "taxi", "taxi"]);
    assert_eq!(kinds[42], ["taxi"]);
}
