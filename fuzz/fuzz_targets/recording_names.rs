//! Any name, format and zone give no start, or one that can be shown. Any typed time is safe too.
#![no_main]
#![allow(dead_code, reason = "the command uses more of its modules")]

#[path = "../../crates/cli/src/archive/times.rs"]
mod times;

use jiff::Timestamp;
use stillwatch_fuzz::spliced;

const VALID: &str = "2027-01-04/cam 2 2027.01.04 08h30m00Z-1799047800.mp4";

libfuzzer_sys::fuzz_target!(|input: (Option<String>, i8, bool, (u8, u8, &str))| {
    let (name_format, hours, has_date, splice) = input;
    let (name, date) = (spliced(VALID, splice), has_date.then(Default::default));
    let time_zone = Some(format!("{hours:+03}:00"));
    let args = times::Args { times: None, name_format, date, time_zone };
    let _ = name.parse::<times::Moment>();
    if let Ok(Some(start)) = args.zone().and_then(|zone| args.start_in_name(&name, &zone)) {
        Timestamp::UNIX_EPOCH.checked_add(start.utc).unwrap();
    }
});
