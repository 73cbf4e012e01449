//! Events as the structures of bus messages.

use stillwatch::{EventValue, NamedEvent};

/// It has the fields of the command's event lines, with the box as four numbers.
pub fn structure(event: &NamedEvent) -> gst::Structure {
    let mut structure = gst::Structure::builder("stillwatch").field("event", &event.kind).build();
    for (key, value) in event.fields() {
        match value {
            EventValue::Text(text) => structure.set(key, text),
            EventValue::Number(number) => structure.set(key, number),
            EventValue::Time(time) => structure.set(key, time.as_secs_f64()),
            EventValue::Share(share) => structure.set(key, share),
            EventValue::Box(it) => {
                let sides = [("x", it.x), ("y", it.y), ("width", it.width), ("height", it.height)];
                sides.into_iter().for_each(|(key, pixels)| structure.set(key, pixels as u32));
            }
        }
    }
    structure
}
