//! The committed header is what cbindgen makes of this crate.

use std::{env, fs, path::Path};

#[test]
fn the_committed_header_is_not_stale() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);

    let header = package.join("../../include/stillwatch.h");
    if env::var_os("STILLWATCH_BLESS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "run this test with STILLWATCH_BLESS=1");
}
