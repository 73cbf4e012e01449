//! Running the `ffmpeg` program, and learning from its log what went wrong.

use anyhow::{Context, Result, anyhow, bail};
use std::io::{self, BufRead, BufReader, ErrorKind, PipeReader, PipeWriter};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread::{self, JoinHandle};

/// Complaints kept from each end of the log. The cause is at one of them.
const KEPT_COMPLAINTS: usize = 2;
/// Signs of damaged input, some of which are only warnings.
const DAMAGE: [&str; 6] = [
    "File ended prematurely",
    "partial file",
    "Packet corrupt",
    "corrupt input packet",
    "corrupt decoded frame",
    "error while decoding",
];

/// The start of an ffmpeg command line whose log names each line's level.
pub fn command(log_level: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostdin", "-nostats", "-loglevel"]);
    command.arg(format!("repeat+level+{log_level}")).env("AV_LOG_FORCE_NOCOLOR", "1");
    // Ctrl-C must reach us alone, so that we can stop ffmpeg between two frames.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
    command
}

/// ffmpeg was ended from outside, which says nothing about its input.
#[derive(Debug, thiserror::Error)]
#[error("ffmpeg was killed ({0})")]
pub struct Killed(std::process::ExitStatus);

/// A running ffmpeg. Dropping it kills it.
pub struct Process {
    child: Child,
    log: Option<JoinHandle<Vec<String>>>,
}

impl Process {
    /// Starts `command`, and hands each line of its log to `on_line` on another thread.
    pub fn spawn(
        command: &mut Command,
        mut on_line: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self> {
        let mut child =
            command.stderr(Stdio::piped()).spawn().map_err(|error| match error.kind() {
                ErrorKind::NotFound => anyhow!(
                    "this needs the ffmpeg program (5.1 or later), which is not on the PATH; \
                     Y4M files and image folders work without it"
                ),
                _ => anyhow!("cannot start ffmpeg: {error}"),
            })?;
        let log = BufReader::new(child.stderr.take().expect("it was piped"));
        let log = thread::spawn(move || {
            let mut complaints = Complaints::default();
            for line in log.split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                on_line(&line);
                complaints.note(&line);
            }
            complaints.kept
        });
        Ok(Self { child, log: Some(log) })
    }

    pub fn take_stdin(&mut self) -> ChildStdin {
        let pipe = self.child.stdin.take().expect("it was piped");
        // Holding a frame or so saves a switch of process for every 64 kB. A refusal costs only speed.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&pipe, 1 << 20);
        pipe
    }

    /// Waits for ffmpeg to end. If it succeeded in spite of errors, returns what it said of them.
    pub fn finish(&mut self) -> Result<Option<String>> {
        let status = self.child.wait().context("cannot wait for ffmpeg")?;
        let complaints = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        let said = (!complaints.is_empty()).then(|| format!("ffmpeg: {}", complaints.join("; ")));
        match (status.code(), said) {
            (Some(0), said) => Ok(said),
            // ffmpeg ends with 255 after a signal that it could catch.
            (None | Some(255), _) => bail!(Killed(status)),
            (_, Some(said)) if said.contains("'fps_mode'") => bail!("ffmpeg is older than 5.1"),
            (_, Some(said)) if said.contains("not contain any stream") => {
                bail!("it holds no video")
            }
            (_, Some(said)) => bail!(said),
            (_, None) => bail!("ffmpeg failed ({status})"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The two ends of a way for frames out of ffmpeg. Unlike a pipe, a socket can be read while it is
/// being written.
#[cfg(target_os = "linux")]
pub fn frame_channel() -> io::Result<(PipeReader, PipeWriter)> {
    use std::os::{fd::OwnedFd, unix::net::UnixStream};
    let (ours, theirs) = UnixStream::pair()?;
    rustix::net::sockopt::set_socket_send_buffer_size(&theirs, 1 << 20)?;
    Ok((OwnedFd::from(ours).into(), OwnedFd::from(theirs).into()))
}

#[cfg(not(target_os = "linux"))]
pub fn frame_channel() -> io::Result<(PipeReader, PipeWriter)> {
    io::pipe()
}

/// A line's level and message. Before them it names the parts of ffmpeg that it comes from.
pub fn level_and_message(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.strip_prefix('[')?.split_once("] ")?;
    if tag.contains(" @ ") { level_and_message(rest) } else { Some((tag, rest)) }
}

#[derive(Default)]
struct Complaints {
    kept: Vec<String>,
    /// Those from before ffmpeg described the input.
    before_quotation: Option<Vec<String>>,
}

impl Complaints {
    /// A tag's name or a stream's language can hold whole lines that look like errors. So the input's
    /// description is struck out, each time that it seems to end. The true end is the last.
    fn note(&mut self, line: &str) {
        if line.starts_with("[info] Input #0") {
            self.before_quotation.get_or_insert_with(|| self.kept.clone());
        } else if line.starts_with("[info] Stream mapping:") {
            self.before_quotation.iter().for_each(|before| self.kept.clone_from(before));
        } else if let Some(complaint) = complaint(line).filter(|it| !self.kept.contains(it)) {
            if self.kept.len() == 2 * KEPT_COMPLAINTS {
                self.kept.remove(KEPT_COMPLAINTS);
            }
            self.kept.push(complaint);
        }
    }
}

/// The message in a line of the log, if it tells of an error or of damaged data.
///
/// Lines of lower levels quote a file's name and metadata, and so do their indented continuations.
/// But a message has no level of its own if it lands within another thread's line about a frame.
fn complaint(line: &str) -> Option<String> {
    let damage = || DAMAGE.into_iter().find(|sign| line.contains(sign));
    let message = match level_and_message(line) {
        Some(("error" | "fatal", message)) => message.trim(),
        Some(("warning", _)) => damage()?,
        Some(("info", message)) if message.starts_with("n:") => damage()?,
        _ => return None,
    };
    (!message.is_empty()).then(|| without_passwords(message.trim_end_matches('.')))
}

/// `text` with each URL's user, password and parameters hidden, since messages end up in logs.
pub fn without_passwords(text: &str) -> String {
    let hide = |word: &str| {
        let (scheme, rest) = word.split_once("://")?;
        let (rest, end) = rest.split_once('=').map_or((rest, ""), |(rest, _)| (rest, "=***"));
        Some(match word.rsplit_once('@') {
            // Either sign may be part of a password, so nothing after both is safe to show.
            Some((start, _)) if start.contains('=') => format!("{scheme}://***"),
            _ => match rest.rsplit_once('@') {
                Some((_, place)) => format!("{scheme}://***@{place}{end}"),
                None => format!("{scheme}://{rest}{end}"),
            },
        })
    };
    text.split(' ').map(|word| hide(word).unwrap_or(word.into())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complaints_are_errors_and_damage_without_passwords() {
        let refused = complaint("[error] rtsp://admin:s@cret@camera/main: Connection refused\r");
        assert_eq!(refused.unwrap(), "rtsp://***@camera/main: Connection refused");
        for url in
            ["http://c/v?user=a&pwd=secret", "rtsp://a:secret=1@c/", "http://c/v?pwd=1@secret"]
        {
            assert!(!without_passwords(url).contains("secret"), "{url}");
        }
        assert_eq!(complaint("[avi @ 0x1] [warning] Packet corrupt.").unwrap(), "Packet corrupt");
        assert!(complaint("[info] n: 3 pts:300 type:P File ended prematurely").is_some());
        assert_eq!(complaint("[info] Input #0, avi, from 'partial file.avi':"), None);
        assert_eq!(complaint("[info]     title : [error] partial file"), None);
        assert_eq!(complaint("                 : [error] partial file"), None);
        assert_eq!(complaint("[swscaler @ 0x1] [warning] deprecated pixel format used"), None);
    }
}
