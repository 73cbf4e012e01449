//! Any file of detections is refused, or gives boxes that a detector can follow.
#![no_main]
#![allow(dead_code, reason = "the command uses more of its modules")]

#[path = "../../crates/cli/src/mot.rs"]
mod mot;
#[path = "../../crates/cli/src/detections/parse.rs"]
mod parse;
#[path = "../../crates/cli/src/text.rs"]
mod text;

use stillwatch::{Config, Detector, Rect};
use stillwatch_fuzz::{CLIP, exercise, file_of, spliced};

const VALID: &str = r#"2,-1,3,4,6,14,0.95,-1,-1,-1
3;-1;4.5;4;6;14
{"frame": 3, "box": [5, 3, 6, 14], "label": "person", "score": 0.93}
{"frame": 4, "box": [12, 15, 8, 7], "label": "bag", "area": [0, 0, 24, 24]}
{"frame": 5}
"#;

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (file, layout) = (file_of(spliced(VALID, input).as_bytes()), CLIP[0].layout());
    let Ok(mut frames) = parse::read(file.path(), layout.size()) else { return };
    let mut config = Config::default();
    (config.detections, config.warm_up) = (true, 0.0);
    let mut detector = Detector::new(layout, config).unwrap();
    for (frame, picture) in (0..).zip(CLIP[16..32].chunks(2)) {
        for (area, found) in frames.remove(&frame).unwrap_or_default() {
            let area = area.map(|[x, y, width, height]| Rect::new(x, y, width, height));
            let taken = detector.add_detections(detector.frames(), area, found);
            assert!(taken.is_ok() || area.is_some(), "the reader passed a box that is refused");
        }
        exercise(&mut detector, picture);
    }
});
