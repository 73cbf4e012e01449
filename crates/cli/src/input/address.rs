//! URLs, and handing them to ffmpeg without showing their passwords to other users.

use crate::ffmpeg::{self, Process};
use crate::text;
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What a URL's own protocol may use beneath it. Files are not among them.
const NESTED_PROTOCOLS: &str = "pipe,tcp,udp,tls,rtp,srtp,http,https,httpproxy,crypto,data";
/// How long a server has to say whether it sends a file.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub enum Address {
    Url(String),
    /// A file that describes an RTP stream.
    Sdp(PathBuf),
}

impl Address {
    /// The address that `path` is or holds, or `None` for an ordinary file.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let has_extension =
            |wanted| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let url = match path.to_str() {
            Some(url) if url.contains("://") && !path.exists() => url.to_owned(),
            _ if has_extension("sdp") && path.is_file() => {
                return Ok(Some(Self::Sdp(path::absolute(path)?)));
            }
            _ if has_extension("url") && !path.is_dir() => {
                let text = text::read(path, 1)?;
                let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
                let line = lines.find(|line| line.contains("://")).context("it holds no URL")?;
                // As in a Windows shortcut.
                line.trim_prefix("URL=").to_owned()
            }
            _ => return Ok(None),
        };
        ensure!(!url.contains(char::is_control), "the URL has a control character in it");
        Ok(Some(Self::Url(url)))
    }

    fn url(&self) -> &str {
        if let Self::Url(url) = self { url } else { "" }
    }

    fn scheme(&self) -> &str {
        self.url().split("://").next().unwrap_or_default()
    }

    /// The host and port.
    pub fn host(&self) -> Option<&str> {
        let rest = self.url().split_once("://")?.1;
        rest.rsplit('@').next()?.split(['/', '?']).next()
    }

    /// Whether the protocol is one that fetches files.
    pub fn may_be_file(&self) -> bool {
        ["http", "https", "ftp", "sftp", "smb", "file"].contains(&self.scheme())
    }

    /// Whether it names a list of segments, as in HLS and DASH.
    pub fn is_playlist(&self) -> bool {
        let path = self.url().split('?').next().unwrap_or_default();
        path.ends_with(".m3u8") || path.ends_with(".mpd")
    }

    /// Makes it the input of `command`, which gives up on a source that is silent for `timeout`.
    pub fn add_to(&self, command: &mut Command, timeout: Duration, knows_rate: bool) -> Result<()> {
        let (url, timeout) = (self.url(), timeout.as_micros().to_string());
        // Measuring the rate holds back seconds of frames, which would count as part of an outage.
        let probe = ("fpsprobesize", if knows_rate { "0" } else { "-1" });
        command.args(["-fpsprobesize", probe.1]);
        let options: &[(&str, &str)] = match self.scheme() {
            "rtsp" | "rtsps" => &[("rtsp_flags", "prefer_tcp"), ("timeout", &timeout)],
            // RTP has its own limit of 10 s, and refuses the option for one.
            "rtp" => &[],
            _ => &[("rw_timeout", &timeout)],
        };
        if let Self::Sdp(path) = self {
            command.args(["-protocol_whitelist", "file,udp,rtp,srtp", "-i"]).arg(path);
        } else if url.contains(['@', '=']) {
            // Anybody can read a command line, so a URL that may hold a secret goes in a script.
            let options: String = options
                .iter()
                .chain([&probe])
                .map(|(key, value)| format!("option {key} {value}\n"))
                .collect();
            command.args(["-f", "concat", "-safe", "0", "-auto_convert", "0"]);
            self.pipe_in(command, "pipe:0", &format!("file {}\n{options}", self.quoted()))?;
        } else {
            for (key, value) in options {
                command.arg(format!("-{key}")).arg(value);
            }
            command.args(["-i", url]);
        }
        Ok(())
    }

    /// Whether the server states a length, as it does for a file and cannot for a live stream.
    /// It is `None` if the server does not answer in time.
    pub fn has_length(&self) -> Option<bool> {
        let probe = || {
            let mut command = ffmpeg::command("error");
            command.args(["-rw_timeout", &PROBE_TIMEOUT.as_micros().to_string(), "-f", "data"]);
            // This protocol joins the resources in a list, and fails for one of unknown length.
            self.pipe_in(&mut command, "concatf:pipe:0", &self.quoted())?;
            command.args(["-map", "0", "-c", "copy", "-frames", "1", "-f", "null", "-"]);
            Process::spawn(command.stdout(Stdio::null()), |_| ())?.finish()
        };
        if !self.may_be_file() || self.is_playlist() {
            return Some(false);
        }
        let started = Instant::now();
        let has_length = probe().is_ok();
        (has_length || started.elapsed() < PROBE_TIMEOUT).then_some(has_length)
    }

    fn quoted(&self) -> String {
        format!("'{}'", self.url().replace('\'', r"'\''"))
    }

    fn pipe_in(&self, command: &mut Command, input: &str, script: &str) -> Result<()> {
        // It is written before ffmpeg starts, so it must fit in any system's pipe.
        ensure!(script.len() <= 4096, "the URL is past the limit of 4000 bytes");
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(script.as_bytes())?;
        let protocols = format!("concatf,{},{NESTED_PROTOCOLS}", self.scheme());
        command.stdin(reader).args(["-protocol_whitelist", &protocols, "-i", input]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_from_a_file_however_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gate.url");
        let url = "rtsp://admin:p@ss@camera:554/main?x=1";
        for text in
            ["URL", "\u{feff}# rtsp://old\r\n URL \r\n", "[InternetShortcut]\r\nURL=URL\r\n"]
        {
            let (start, end) = text.rsplit_once("URL").unwrap();
            std::fs::write(&path, [start, url, end].concat()).unwrap();
            let address = Address::of(&path).unwrap().unwrap();
            assert_eq!((address.url(), address.host()), (url, Some("camera:554")));
        }
        assert!(Address::of(Path::new("rtsp://a@b/\nfile 'other'")).is_err());
    }
}
