//! Streams from a server on the loopback address. `tests/live` has a real RTSP server.

use crate::failures::children;
use crate::support::*;
use serde_json::Value;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// A server, and its address.
fn listen() -> (TcpListener, String) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap().to_string();
    (server, address)
}

/// A run that is killed when a test ends, and its events as they come.
struct Run(Child, Lines<BufReader<ChildStdout>>);

impl Run {
    fn start(folder: &Folder, words: &str) -> Self {
        let mut command = folder.command(&format!("detect {words} --events -"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    /// The next event that is not about motion.
    fn next(&mut self) -> Value {
        let events = self.1.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        { events }.find(|it: &Value| !it["event"].as_str().unwrap().starts_with("motion")).unwrap()
    }

    fn end(&mut self) -> (Option<i32>, String) {
        let mut said = String::new();
        self.0.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        (self.0.wait().unwrap().code(), said)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// These frames of the scene, as a stream of their own.
fn part(frames: std::ops::Range<usize>) -> Vec<u8> {
    let render = |index| scene(SIZE).render(time_of(index)).i420().data().to_vec();
    y4m("C420jpeg XCOLORRANGE=FULL", SIZE, frames.map(render))
}

fn seconds(event: &Value, key: &str) -> f64 {
    event[key].as_f64().unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_stream_that_closes_or_stalls_is_reconnected_with_its_model_and_its_clock() {
    let ((server, address), folder) = (listen(), Folder::new());
    let started = jiff::Timestamp::now();
    let mut run = Run::start(&folder, &format!("tcp://{address} --alarm-after 3 --timeout 2"));
    let send = |frames| {
        let bytes = part(frames);
        let mut stream = server.accept().unwrap().0;
        stream.write_all(&bytes).unwrap();
        stream
    };
    drop(send(0..90));
    let (alarm, lost) = (run.next(), run.next());
    assert!(alarm["event"] == "abandoned" && lost["event"] == "signal_lost", "{alarm} {lost}");
    let utc: jiff::Timestamp = alarm["utc"].as_str().unwrap().parse().unwrap();
    assert!(started < utc && utc < jiff::Timestamp::now() && alarm["camera"] == address[..]);

    thread::sleep(Duration::from_secs(1));
    let _silent = send(90..110);
    let (restored, stalled) = (run.next(), run.next());
    assert!(restored["event"] == "signal_restored" && stalled["event"] == "signal_lost");
    assert_eq!((seconds(&lost, "since"), seconds(&restored, "since")), (8.9, 8.9));
    assert!(seconds(&restored, "time") >= 9.9 && restored["frame"] == 90, "{restored}");
    assert!(seconds(&stalled, "time") - seconds(&stalled, "since") >= 2.0, "{stalled}");

    let _last = send(110..170);
    let (restored, cleared) = (run.next(), run.next());
    assert!(seconds(&restored, "time") >= seconds(&stalled, "time"), "{restored}");
    assert!(cleared["event"] == "cleared" && cleared["id"] == alarm["id"], "{cleared}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn without_reconnection_a_lost_stream_is_an_error() {
    for (stalls, cause) in [(false, "it has closed"), (true, "no frame came for 1 s")] {
        let ((server, address), folder) = (listen(), Folder::new());
        let mut run = Run::start(
            &folder,
            &format!("tcp://{address} --no-reconnect --timeout 1 --onvif o.xml"),
        );
        let mut stream = server.accept().unwrap().0;
        stream.write_all(&part(0..10)).unwrap();
        let _open = stalls.then_some(stream);
        assert_eq!(run.next()["event"], "signal_lost");
        let (status, said) = run.end();
        assert_eq!(status, Some(1));
        assert_has(&said, &["the stream was lost", cause]);
        let onvif = String::from_utf8(folder.read("o.xml")).unwrap();
        assert_has(onvif.lines().last().unwrap(), &["SignalLoss", r#""State" Value="true""#]);
    }
}

/// Answers each request that has the password `p@ss'` with `head` and what `send` writes.
fn serve_http(
    server: TcpListener,
    head: String,
    send: impl Fn(TcpStream) + Clone + Send + 'static,
) {
    let answer = move |mut stream: TcpStream| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        if request.contains(&"Authorization: Basic YWRtaW46cEBzcyc=".into()) {
            let _ = write!(stream, "HTTP/1.0 200 OK\r\n{head}\r\n\r\n");
            return send(stream);
        }
        let refusal = "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"a\"\r\n\r\n";
        let _ = stream.write_all(refusal.as_bytes());
    };
    thread::spawn(move || {
        for stream in server.incoming() {
            let answer = answer.clone();
            thread::spawn(move || answer(stream.unwrap()));
        }
    });
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_file_over_http_ends_at_its_end_though_it_states_no_duration() {
    let ((server, address), folder) = (listen(), Folder::with_clip(40));
    let file = folder.ffmpeg("-i in.y4m -c:v mjpeg -f mjpeg -");
    let head = format!("Content-Length: {}", file.len());
    serve_http(server, head, move |mut stream| drop(stream.write_all(&file)));
    let said = folder.run(&format!("detect http://admin:p%40ss'@{address}/a.mjpeg --events e"));
    assert_has(&said, &["40 frames", "00:01.5", "***@"]);
    assert!(folder.events("e").iter().all(|it| it.get("utc").or(it.get("camera")).is_none()));
    let wrong = folder.command(&format!("detect http://admin:secret@{address}/")).output().unwrap();
    let said = printed(wrong, 1);
    assert!(said.contains("401") && !said.contains("secret"), "{said}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn motion_jpeg_is_timed_by_its_arrival_and_its_password_is_in_no_command_line() {
    let ((server, address), folder) = (listen(), Folder::with_clip(1));
    let jpeg = folder.ffmpeg("-i in.y4m -c:v mjpeg -f mjpeg -");
    let head = format!("--b\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg.len());
    let frame = [head.as_bytes(), &jpeg, b"\r\n"].concat();
    serve_http(
        server,
        "Content-Type: multipart/x-mixed-replace;boundary=b".into(),
        move |mut to| {
            let _ = (0..30).try_for_each(|_| {
                thread::sleep(Duration::from_millis(200));
                to.write_all(&frame)
            });
            thread::sleep(Duration::from_secs(60));
        },
    );
    folder.write("gate.url", format!("http://admin:p%40ss'@{address}/video\n"));
    let mut run = Run::start(&folder, "gate.url --timeout 3");
    let decoder = loop {
        let line = |id| fs::read_to_string(format!("/proc/{id}/cmdline")).ok();
        match children(&run.0).into_iter().filter_map(line).find(|it| it.contains("rawvideo")) {
            Some(line) => break line,
            None => thread::sleep(Duration::from_millis(20)),
        }
    };
    assert!(!decoder.contains("p%40ss") && !decoder.contains("admin"), "{decoder}");
    // At the 25 a second that ffmpeg assumes, the frames would take 1.2 s.
    let lost = run.next();
    assert!(lost["camera"] == "gate" && seconds(&lost, "since") > 2.0, "{lost}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_run_that_is_held_up_drops_frames_says_so_and_catches_up() {
    let ((server, address), folder) = (listen(), Folder::new());
    let mut command = folder.command(&format!("detect tcp://{address} --no-reconnect --masks -"));
    let child =
        command.args(["--events", "e"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    // Nobody reads the masks while 6 s of video come.
    let (bytes, mut stream) = (part(0..60), server.accept().unwrap().0);
    for chunk in bytes.chunks(bytes.len() / 60) {
        stream.write_all(chunk).unwrap();
        thread::sleep(Duration::from_millis(100));
    }
    drop(stream);
    thread::sleep(Duration::from_secs(2));
    let said = String::from_utf8(child.unwrap().wait_with_output().unwrap().stderr).unwrap();
    assert_has(&said, &["cannot keep up", "frames were dropped in all"]);
    let lost = folder.events("e").pop().unwrap();
    assert!(lost["frame"].as_u64().unwrap() < 50 && seconds(&lost, "since") == 5.9, "{lost}");
}
