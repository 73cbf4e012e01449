//! Labels, confidences and times.

use std::time::Duration;
use stillwatch_event::{Confidence, Label, NamedEvent};

#[test]
fn a_label_keeps_its_text_or_is_refused() {
    for text in ["a", "teddy bear", "Fußgänger", &"x".repeat(31)] {
        let label = Label::new(text).unwrap();
        assert_eq!((label.name(), Label::from_bytes(&label.to_bytes())), (text, Ok(label)));
    }
    for text in ["", "a\0b", "a\nb", &"x".repeat(32), &"ß".repeat(16)] {
        assert!(Label::new(text).is_err(), "{text:?}");
    }
    assert!(Label::from_bytes(&[0xff, 0]).is_err());
}

#[test]
fn a_confidence_stays_within_its_range() {
    let percents = [-1.0, f32::NAN, 0.874, 0.876, 7.0].map(|it| Confidence::new(it).percent());
    assert_eq!(percents, [0, 0, 87, 88, 100]);
}

#[test]
fn a_cleared_objects_moment_is_when_it_was_taken() {
    let mut event = NamedEvent::new("cleared", 0, Duration::from_secs(60));
    assert_eq!(event.moment(), Duration::from_secs(59));
    event.taken_at = Some(Duration::from_secs(52));
    assert_eq!(event.moment(), Duration::from_secs(52));
}
