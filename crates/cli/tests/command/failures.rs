//! Full disks, closed pipes and signals.

use crate::support::*;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

/// A run on standard input that has reported a change of size, and is waiting for more frames.
fn start_stalled(folder: &Folder, outputs: &str) -> Child {
    let parts = ["", "-s 200x150"]
        .map(|size| folder.ffmpeg(&format!("-i in.y4m {size} -c:v mjpeg -f mjpeg -")));
    let mut command = folder.command(&format!("detect - {outputs}"));
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // ffmpeg reads five seconds of a stream before it sends a frame.
    let stream = [parts[0].repeat(15), parts[1].clone()].concat();
    child.stdin.as_mut().unwrap().write_all(&stream).unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_has(&line, &["the video changes"]);
    child
}

/// Sends a signal, and returns what `child` then prints before it ends with `status`.
fn signal(mut child: Child, signal: &str, process: &str, status: i32) -> String {
    let _open_input = child.stdin.take();
    let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status();
    assert!(kill.unwrap().success());
    printed(child.wait_with_output().unwrap(), status)
}

pub fn children(child: &Child) -> Vec<String> {
    let is_child = |process: &String| {
        let status = fs::read_to_string(format!("/proc/{process}/status"));
        status.is_ok_and(|status| status.contains(&format!("\nPPid:\t{}\n", child.id())))
    };
    let processes =
        fs::read_dir("/proc").unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    processes.filter(is_child).collect()
}

#[test]
#[ignore = "needs ffmpeg"]
fn ctrl_c_leaves_valid_files_even_when_the_stream_has_stalled() {
    let folder = Folder::with_clip(10);
    let child = start_stalled(&folder, "--masks m.mkv --overlay o.mp4 --events e.jsonl");
    let group = format!("-{}", child.id());
    assert_has(&signal(child, "INT", &group, 130), &["stopped early"]);
    let [masks, overlay] =
        ["m.mkv", "o.mp4"].map(|name| folder.probe(name, "frame=pts_time").len());
    assert!(masks > 150 && masks == overlay, "{masks} and {overlay} frames");
    assert!(folder.events("e.jsonl").iter().any(|event| event["frame"] == 150));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_killed_ffmpeg_is_an_error_that_spares_earlier_files_and_keeps_the_work() {
    let folder = Folder::with_clip(10);
    folder.write("m.y4m", "earlier");
    folder.write("e.jsonl", "earlier");
    let child = start_stalled(&folder, "--masks m.y4m --events e.jsonl");
    let [decoder] = &children(&child)[..] else { panic!("one ffmpeg should be running") };
    assert_has(&signal(child, "KILL", decoder, 1), &["standard input", "ffmpeg was killed"]);
    assert_eq!([folder.read("m.y4m"), folder.read("e.jsonl")], [b"earlier"; 2]);
    let [_, events, _, masks, _] = &folder.list("")[..] else { panic!("{:?}", folder.list("")) };
    assert!(folder.masks(masks, SIZE).len() > 150 && !folder.events(events).is_empty());
}

/// Runs `detect` where no file can grow past `blocks` of 512 bytes.
fn assert_a_full_disk_spares(output: &str, flag: &str, blocks: u32) {
    let folder = Folder::with_clip(100);
    folder.write(output, "earlier");
    let script =
        format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" detect in.y4m {flag} {output}");
    let run = folder.program("sh", "-c").args([&script, env!("CARGO_BIN_EXE_stillwatch")]).output();
    assert_has(&printed(run.unwrap(), 1), &[&format!("cannot write {output}"), "too large"]);
    assert_eq!(folder.read(output), b"earlier");
    assert_eq!(folder.list("").len(), 2, "{:?}", folder.list(""));
}

#[test]
fn a_full_disk_spares_earlier_masks_and_events() {
    assert_a_full_disk_spares("e.jsonl", "--alarm-after 3 --events", 0);
    assert_a_full_disk_spares("m.y4m", "--masks", 8);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_full_disk_spares_what_ffmpeg_wrote_earlier() {
    assert_a_full_disk_spares("m.mkv", "--masks", 8);
    assert_a_full_disk_spares("o.mp4", "--overlay", 8);
}

#[test]
fn a_closed_pipe_is_an_error_and_no_panic() {
    let folder = Folder::with_clip(30);
    let mut command = folder.command("detect in.y4m --masks -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert_has(&printed(child.wait_with_output().unwrap(), 1), &["standard output", "Broken pipe"]);
}
