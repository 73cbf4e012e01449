//! Whatever sources, zones, lines and labels are called, ONVIF documents are XML on one line.
#![no_main]

use arbitrary::Arbitrary;
use std::time::Duration;
use stillwatch::{Config, Detection, Detector, Label, OnvifWriter};
use stillwatch_fuzz::CLIP;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    source: &'a str,
    zone: &'a str,
    line: &'a str,
    label: &'a str,
    utc: Duration,
    lost_at: u8,
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let mut config = Config::default();
    (config.alarm_after, config.detections) = (1.0, true);
    if config.set(&format!("zone.{}.polygon", input.zone), "0,0 29,0 29,23 0,23").is_ok() {
        let _ = config.set(&format!("zone.{}.loiter_after", input.zone), "1");
    }
    let _ = config.set(&format!("line.{}.points", input.line), "15,0 15,23");
    let Ok(mut detector) = Detector::new(CLIP[0].layout(), config) else { return };
    let mut writer = OnvifWriter::new(input.source);
    for (frame, picture) in (0..).zip(CLIP.iter().step_by(2)) {
        if let Ok(label) = Label::new(input.label) {
            let found = Detection { bounds: [12.0, 15.0, 8.0, 7.0], label, score: 1.0 };
            detector.add_detections(detector.frames(), None, [found]).unwrap();
        }
        detector.apply(&picture.frame()).unwrap();
        let outage = (frame == input.lost_at).then(|| writer.write_signal(true, input.utc));
        for document in outage.into_iter().chain([writer.write(&detector, input.utc)]).flatten() {
            assert!(!document.contains(['\n', '\r']));
            roxmltree::Document::parse(&document).unwrap();
        }
    }
});
