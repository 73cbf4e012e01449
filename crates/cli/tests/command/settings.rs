//! Presets, config files and flags.

use crate::support::*;

#[test]
fn each_source_of_settings_overrides_the_one_before() {
    let folder = Folder::new();
    folder.write("c.toml", "preset = 'sgmm'\nalarm_after = 7\nsensitivity = 0.25");
    let from_file = folder.run("settings --config c.toml --set sensitivity=0.75");
    assert_eq!(
        from_file,
        folder.run("settings --preset sgmm --alarm-after 7 --set sensitivity=0.75")
    );
    let from_flags =
        folder.run("settings --config c.toml --preset cube --set alarm_after=8 --alarm-after 9");
    assert_has(&from_flags, &["\ncube = true", "\nsensitivity = 0.25", "\nalarm_after = 9"]);
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let text = "# Tür\nalarm_after = 5.0\n[zone.'Tür']\npolygon = '0,0 9,0 9,9'\n";
    folder.write("c.toml", text);
    let expected = folder.run("settings --config c.toml");
    assert_has(&expected, &["alarm_after = 5\n", "zone.\"Tür\".polygon"]);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("5.0", "5"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    for bytes in [windows.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        folder.write("c.toml", bytes);
        assert_eq!(folder.run("settings --config c.toml"), expected);
    }
}

#[test]
fn a_bad_setting_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.refuses("detect in.y4m --set alarm_afer=5", &["alarm_afer", "`alarm_after`"]);
    folder.refuses("detect in.y4m --set alarm_after", &["KEY=VALUE"]);
    folder.refuses("detect in.y4m --alarm-after -1", &["alarm_after", "-1"]);
    folder.refuses("detect in.y4m --preset best", &["best", "sgmm"]);
    for (bytes, cause) in [
        (b"\nalarm_after = 5,5".to_vec(), "line 2"),
        (b"threads = 'many'".to_vec(), "threads"),
        (b"[[zone]]\nname = 'door'".to_vec(), "[zone.NAME]"),
        (b"[zone.T\xfcr]".to_vec(), "UTF-8"),
        (vec![b' '; 2 << 20], "limit"),
    ] {
        folder.write("c.toml", bytes);
        folder.refuses("detect in.y4m --config c.toml", &["c.toml", cause]);
    }
}

#[test]
fn presets_are_listed_side_by_side() {
    let table = Folder::new().run("presets");
    assert_eq!(
        Vec::from_iter(table.lines().next().unwrap().split_whitespace()),
        stillwatch::Config::PRESETS
    );
    assert!(table.contains("\nmodes ") && !table.contains("\nthreads "), "{table}");
}

#[test]
fn the_listing_has_groups_marks_what_is_fixed_and_shows_a_zone_and_a_line() {
    let folder = Folder::new();
    let text = folder.run("settings");
    let places = ["Everyday", "\nalarm_after", "Background model", "(Fixed.)\nmodes", "Zones"]
        .map(|part| text.find(part).expect(part));
    assert!(places.is_sorted() && !text.contains("(Fixed.)\nalarm_after"), "{text}");
    folder.write("c.toml", text.replace("\n# zone.", "\nzone.").replace("\n# line.", "\nline."));
    let filled = folder.run("settings --config c.toml");
    assert_has(&filled, &["\nzone.\"door\".polygon", "\nline.\"gate\".points"]);
}
