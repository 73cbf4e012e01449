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
