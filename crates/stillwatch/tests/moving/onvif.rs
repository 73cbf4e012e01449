//! What `tests/onvif` cannot reach through the command.

use crate::*;
use std::time::Duration;
use stillwatch::{Error, OnvifWriter};

const UTC: Duration = Duration::from_millis(1_800_000_000_250);

#[test]
fn a_removed_zones_properties_are_deleted_and_nothing_else_is_repeated() {
    let (mut detector, mut writer) =
        (detector("zone.a.polygon=0,0 9,0 9,9"), OnvifWriter::new("1"));
    let first = writer.write(&detector, UTC).unwrap();
    assert!(
        first.contains(r#"UtcTime="2027-01-15T08:00:00.250Z""#) && first.contains("Initialized")
    );
    assert!(!writer.write(&detector, UTC).unwrap().contains("<tt:Event>"));
    detector.remove_zone("a").unwrap();
    let last = writer.write(&detector, UTC).unwrap();
    assert_eq!(last.matches("Deleted").count(), first.matches(r#"Value="a""#).count());
}

#[test]
fn a_lost_signal_stays_lost_until_the_host_has_it_again() {
    let (detector, mut writer) = (detector(""), OnvifWriter::new("1"));
    writer.write(&detector, UTC).unwrap();
    for (lost, state) in [(true, r#""State" Value="true""#), (false, r#""State" Value="false""#)] {
        let told = writer.write_signal(lost, UTC).unwrap();
        assert!(told.contains("SignalLoss") && told.contains(state), "{told}");
        assert_eq!(told.matches("<tt:Message ").count(), 1);
        assert!(!writer.write(&detector, UTC).unwrap().contains("SignalLoss"));
    }
}

#[test]
fn milliseconds_in_place_of_seconds_are_refused() {
    let utc = UTC * 1000;
    assert_eq!(OnvifWriter::new("1").write(&detector(""), utc), Err(Error::Utc(utc)));
}

/// Each change of a tamper topic's state, while the picture is altered from the seventh second on.
fn tamper_states(alter: impl Fn(Image) -> Image) -> Vec<(&'static str, bool)> {
    let (scene, mut detector) = (square().noise(1.0), detector(""));
    let (mut writer, mut states) = (OnvifWriter::new("1"), Vec::new());
    for time in times(0.0..12.0, 8.0) {
        let image = scene.render_clean(time);
        let image = scene.add_noise(if time < 7.0 { image } else { alter(image) });
        detector.apply(&image.i420().frame()).unwrap();
        let document = writer.write(&detector, UTC).unwrap();
        let messages = document.split("<wsnt:NotificationMessage>");
        for message in messages.filter(|message| message.contains(r#"Operation="Changed""#)) {
            for topic in ["GlobalSceneChange", "ImageTooBlurry"] {
                if message.contains(&format!(">tns1:VideoSource/{topic}/AnalyticsService<")) {
                    states.push((topic, message.contains(r#""State" Value="true""#)));
                }
            }
        }
    }
    states
}

#[test]
fn tampering_raises_its_topic_once_and_light_raises_none() {
    let pulse = |topic| [(topic, true), (topic, false)];
    let covered = tamper_states(|image| image.map(|_, _, _| [30, 128, 128]));
    assert_eq!(covered, pulse("GlobalSceneChange"));
    assert_eq!(tamper_states(|image| image.shift(30, 20)), pulse("GlobalSceneChange"));
    assert_eq!(tamper_states(|image| image.blur(4)), pulse("ImageTooBlurry"));
    assert_eq!(tamper_states(|image| image.gain(0.4)), []);
}
