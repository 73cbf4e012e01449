//! Lines and zones from a config file.

use crate::support::*;
use serde_json::json;
use std::time::Duration;
use stillwatch::{Config, Detector, PixelFormat, Range};

#[test]
fn a_config_file_gives_the_events_of_the_library() {
    let folder = Folder::with_clip(90);
    folder.write(
        "c.toml",
        "alarm_after = 3\n[line.gate]\npoints = [[0.5, 0], [0.5, 1]]\nframe_size = [1, 1]\n\
         [zone.yard]\npolygon = [[40, 60], [120, 60], [120, 119], [40, 119]]\nloiter_after = 1",
    );
    let printed = folder.run("detect in.y4m --config c.toml --events e.jsonl");
    assert_has(&printed, &["line gate: 1 left to right, 0 right to left", "zone yard: "]);

    let mut config = Config::default();
    config.alarm_after = 3.0;
    config.set("line.gate.points", "80,0 80,120").unwrap();
    config.set("zone.yard.polygon", "40,60 120,60 120,119 40,119").unwrap();
    config.set("zone.yard.loiter_after", "1").unwrap();
    let (mut detector, scene) = (Detector::deferred(config).unwrap(), scene(SIZE));
    let mut expected = Vec::new();
    for frame in 0..90 {
        let image = scene.render(time_of(frame)).stamped(Duration::from_millis(100 * frame as u64));
        detector.apply(&image.encode(PixelFormat::I420, Range::Limited).frame()).unwrap();
        let events = detector.observation().events.into_iter();
        expected.extend(events.map(|it| json!([it.kind, it.frame, it.zone, it.line, it.count])));
    }
    let events = folder.events("e.jsonl");
    let fields = ["event", "frame", "zone", "line", "count"];
    let written: Vec<_> = events.iter().map(|event| json!(fields.map(|key| &event[key]))).collect();
    assert_eq!(written, expected);
    for kind in ["abandoned", "line_crossed", "entered", "loitering", "exited"] {
        assert!(events.iter().any(|event| event["event"] == kind), "{kind}: {events:?}");
    }
}

#[test]
fn a_line_outside_the_picture_is_refused_by_name() {
    let folder = Folder::with_clip(2);
    folder.refuses("detect in.y4m --set line.gate.points=300,0,300,575", &["`gate`", "160×120"]);
}
