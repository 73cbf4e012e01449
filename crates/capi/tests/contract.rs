//! Builds `c/contract.c` against the shared library, and runs each of its tests in a process.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::{env, process::Command, sync::LazyLock};

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
}

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    // Cargo gives this test and the library a folder each, under their package's.
    let folders = env::current_exe().unwrap().ancestors().nth(3).unwrap().read_dir().unwrap();
    let library = folders
        .map(|folder| folder.unwrap().path().join("out/libstillwatch_capi.so"))
        .filter(|library| library.exists())
        .max_by_key(|library| library.metadata().unwrap().modified().unwrap())
        .unwrap();
    // Some runners give each test a process.
    let built =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("contract-{}", std::process::id()));
    run(Command::new("cc")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["-std=c99", "-O1", "-Wall", "-Wextra", "-Werror", "-pthread", "-I../../include"])
        .args([Path::new("tests/c/contract.c"), &library, Path::new("-o"), &built]));
    let program = built.with_file_name("contract");
    std::fs::rename(built, &program).unwrap();
    program
});

macro_rules! tests {
    ($($name:ident,)+) => {$(
        #[test]
        fn $name() {
            run(Command::new(&*PROGRAM).arg(stringify!($name)));
        }
    )+};
}

tests! {
    a_bag_is_masked_reported_listed_and_dismissed,
    an_alarm_has_crops_and_skipped_frames_are_counted,
    depth_finds_what_the_picture_cannot,
    a_walker_gives_motion_a_blob_a_track_and_probability,
    the_host_can_steer_the_model,
    settings_go_by_key_and_value,
    null_is_refused_by_name,
    bad_frames_and_buffers_leave_the_detector_untouched,
    separate_planes_and_padded_output_give_the_same_mask,
    structs_from_a_newer_header_work,
    events_and_objects_of_the_first_header_are_not_overrun,
    failed_allocation_is_a_status,
    case_18_another_layout_is_an_error_until_one_restart,
    case_23_a_restored_detector_goes_on_identically,
    a_snapshot_streams_to_a_sink_or_is_small,
    case_24_many_detectors_are_independent_and_start_no_thread,
    the_mixture_and_the_chamfer_classifier_work_alone,
    the_complementary_and_dual_models_work_alone,
    the_slowest_cue_sets_a_schedulers_speed,
    an_index_is_searched_by_place,
    an_index_is_written_read_and_scheduled,
}
