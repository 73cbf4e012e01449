//! Files that release 0.1.0 of the command wrote. Never write them again.

use crate::support::{Folder, assert_has};
use stillwatch::summarize::Index;

/// It names every setting that there was.
const SETTINGS: &str = include_str!("version-1/settings.toml");
/// Of the first 160 frames of the scene, with an alarm after five seconds.
const INDEX: &[u8] = include_bytes!("version-1/index.swi");

#[test]
fn a_config_file_that_names_every_setting_still_holds() {
    let folder = Folder::with_clip(160);
    folder.write("old.toml", SETTINGS);
    let printed = folder.run("settings --config old.toml");
    assert_has(&printed, &["alarm_after = 12", "sensitivity = 0.6", "max_area = 9000"]);

    folder.run("detect in.y4m --config old.toml --events events.jsonl");
    let events = folder.events("events.jsonl");
    let alarm = events.iter().find(|event| event["event"] == "abandoned").unwrap();
    assert!(alarm["zone"] == "Tür 1" && alarm["frame"].as_u64() < Some(80), "{alarm}");
}

#[test]
fn an_index_still_gives_its_events_and_a_summary() {
    let index = Index::parse(INDEX).unwrap();
    assert!(index.is_complete() && index.frames() == 160);
    let alarm = index.events().iter().find(|event| event.kind == "abandoned").unwrap();
    assert_eq!((alarm.id, alarm.since.as_secs(), alarm.time.as_secs()), (1, 3, 8));

    let folder = Folder::with_clip(160);
    folder.write("old.swi", INDEX);
    folder.run("summarize in.y4m --index old.swi --out summary.y4m --report report.html");
    assert_has(&String::from_utf8(folder.read("report.html")).unwrap(), &["abandoned"]);
    assert!(folder.read("old.swi") == INDEX);
}
