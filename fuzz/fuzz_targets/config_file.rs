//! Any text is refused as a config file, or gives settings that can be written and set again.
#![no_main]

use stillwatch::Config;

const VALID: &str = r#"preset = "embedded"
alarm_after = 60
[line.gate]
points = [[3, 0], [3, 20]]
[zone."the yard"]
polygon = [[1, 1], [20, 1], [20, 20.5]]
loiter_after = 60
"#;

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let text = stillwatch_fuzz::spliced(VALID, input);
    let Ok(config) = stillwatch_config_file::parse(&text, None) else { return };
    // Flags may complete what a file leaves out, so the command validates after parsing.
    let Ok(()) = config.validate() else { return };
    let mut copy = Config::default();
    for (key, value) in config.entries() {
        copy.set(&key, &value).unwrap();
    }
    assert!(copy.entries().eq(config.entries()));
});
