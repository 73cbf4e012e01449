//! Standard input. Its start is read here, since ffmpeg drops a Y4M frame that is cut short without
//! a word.

use super::{Decoder, POLL, piped, y4m};
use crate::ffmpeg::Process;
use crate::interrupt;
use anyhow::{Result, ensure};
use std::io::{self, Cursor, IsTerminal, Read};
use std::sync::mpsc;
use std::thread;

pub fn open() -> Result<(Box<dyn Decoder>, Option<Process>)> {
    ensure!(!io::stdin().is_terminal(), "it is a terminal; pipe a video into it");
    let start = read_start()?;
    ensure!(!start.is_empty(), "it is empty");
    let is_y4m = start.starts_with(y4m::MAGIC.as_bytes());
    let mut whole = Cursor::new(start).chain(io::stdin());
    if is_y4m {
        return Ok((Box::new(y4m::Y4m::new(whole, 0)?), None));
    }
    let (decoder, mut process) = piped::open(piped::Source::StandardInput)?;
    let mut pipe = process.take_stdin();
    // If ffmpeg stops reading, its log says why.
    thread::spawn(move || io::copy(&mut whole, &mut pipe));
    Ok((Box::new(decoder), Some(process)))
}

/// The first bytes, which are all of the header in Y4M. Ctrl-C ends the wait for them.
fn read_start() -> Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(y4m::read_line(&mut io::stdin().lock())));
    loop {
        ensure!(!interrupt::requested(), "stopped before it gave a frame");
        if let Ok(start) = receiver.recv_timeout(POLL) {
            return Ok(start?);
        }
    }
}
