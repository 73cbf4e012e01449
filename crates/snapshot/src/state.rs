//! What a detector knows, in terms that outlast any algorithm.
//!
//! This is a released format. Add fields under new tags, which older readers skip. Never change what
//! a tag means. Times are in nanoseconds, and boxes in input pixels.

use crate::zoning::Zoning;
use crate::{Error, Grid, Region};
use alloc::{string::String, vec::Vec};
use prost::Message;

const MAX_SIDE: u32 = 16_384;
const MAX_PIXELS: u32 = 8192 * 4608;

/// All that a snapshot means, but for the modes of its mixtures.
#[derive(Clone, PartialEq, Message)]
pub struct State {
    /// The pixel format, as numbered in `stillwatch.h`.
    #[prost(uint32, tag = "1")]
    pub format: u32,
    /// The width of a frame.
    #[prost(uint32, tag = "2")]
    pub width: u32,
    /// The height of a frame.
    #[prost(uint32, tag = "3")]
    pub height: u32,
    /// Input pixels along each side of a pixel of the mixtures.
    #[prost(uint32, tag = "4")]
    pub scale: u32,
    /// The preset that the settings start from.
    #[prost(string, tag = "5")]
    pub preset: String,
    /// The settings that differ from it, zones included.
    #[prost(message, repeated, tag = "6")]
    pub settings: Vec<Setting>,
    /// Frames so far.
    #[prost(uint64, tag = "7")]
    pub frames: u64,
    /// The stream time of the last frame.
    #[prost(uint64, tag = "8")]
    pub time: u64,
    /// For how much of that time the scene was seen.
    #[prost(uint64, tag = "9")]
    pub watched: u64,
    /// The host's last timestamp.
    #[prost(uint64, optional, tag = "10")]
    pub last_timestamp: Option<u64>,
    /// Whether the host has paused learning.
    #[prost(bool, tag = "11")]
    pub learning_paused: bool,
    /// Whether the next frame is the first after a restart, and so a change of scene.
    #[prost(bool, tag = "12")]
    pub restarted: bool,
    /// The host's ignore mask.
    #[prost(message, required, tag = "13")]
    pub ignored: Region,
    /// Pixels that are no longer ignored, and take their background from the next frame.
    #[prost(message, required, tag = "14")]
    pub unignored: Region,
    /// The host's do-not-learn mask.
    #[prost(message, required, tag = "15")]
    pub protected: Region,
    /// Absent if the next frame becomes the background.
    #[prost(message, optional, tag = "16")]
    pub background: Option<Background>,
    /// The objects at rest, oldest first.
    #[prost(message, repeated, tag = "17")]
    pub objects: Vec<Object>,
    /// The last id that an object was given.
    #[prost(uint64, tag = "18")]
    pub last_object_id: u64,
    /// Alarmed objects that have been forgotten, and are cleared in the next frame.
    #[prost(message, repeated, tag = "19")]
    pub pending_clears: Vec<Object>,
    /// Motion that has started and not yet ended.
    #[prost(message, repeated, tag = "20")]
    pub motion: Vec<Motion>,
    /// The tracks of the last frame.
    #[prost(message, repeated, tag = "21")]
    pub tracks: Vec<Track>,
    /// The last id that a track was given.
    #[prost(uint64, tag = "22")]
    pub last_track_id: u64,
    /// If absent, the ids of zones are their places, and nothing has been counted.
    #[prost(message, optional, tag = "30")]
    pub zoning: Option<Zoning>,
    /// Whether the next frame decides the size and format.
    #[prost(bool, tag = "31")]
    pub awaits_layout: bool,
    /// The sample of 16-bit grey that is level 0.
    #[prost(uint32, tag = "40")]
    pub black_sample: u32,
    /// How many times the range of samples from there on is halved, from all 16 bits.
    #[prost(uint32, tag = "41")]
    pub unused_bits: u32,
    /// Whether no frame of 16-bit grey has yet shown those two.
    #[prost(bool, tag = "42")]
    pub awaits_samples: bool,
}

/// One setting, as text.
#[derive(Clone, PartialEq, Message)]
pub struct Setting {
    /// Its key.
    #[prost(string, tag = "1")]
    pub key: String,
    /// Its value.
    #[prost(string, tag = "2")]
    pub value: String,
}

/// What is known of the background beside its modes.
#[derive(Clone, PartialEq, Message)]
pub struct Background {
    /// The watched time since it was started.
    #[prost(uint64, tag = "1")]
    pub age: u64,
    /// Whether it has been seen for long enough that what leaves it was part of the scene.
    #[prost(bool, tag = "2")]
    pub trusted: bool,
    /// The standard deviation of a new mode, in grey levels.
    #[prost(float, tag = "3")]
    pub sigma: f32,
    /// Its colours, in a snapshot that has no modes.
    #[prost(message, required, tag = "4")]
    pub picture: Region,
    /// Colours that replace those of the modes or the picture: the scene behind objects.
    #[prost(message, required, tag = "5")]
    pub behind: Region,
    /// Cells of which only the mean colour is known, until a frame shows their detail.
    #[prost(message, required, tag = "6")]
    pub coarse: Region,
    /// Whether no frame at all has come since those cells lost their detail.
    #[prost(bool, tag = "7")]
    pub awaits_frame: bool,
    /// 64 log₂ of the depth reading that has level 239. Each level is a 64th of an octave.
    #[prost(uint32, optional, tag = "8")]
    pub far_depth: Option<u32>,
    /// The pixels whose modes of depth are in use.
    #[prost(message, required, tag = "9")]
    pub known_depth: Region,
    /// Where it fluctuates more than its modes say, as leaves do. Y is the further standard deviation.
    #[prost(message, required, tag = "10")]
    pub fluctuation: Region,
}

/// A box.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Bounds {
    /// The first column.
    #[prost(uint32, tag = "1")]
    pub x: u32,
    /// The first row.
    #[prost(uint32, tag = "2")]
    pub y: u32,
    /// Columns.
    #[prost(uint32, tag = "3")]
    pub width: u32,
    /// Rows.
    #[prost(uint32, tag = "4")]
    pub height: u32,
}

/// A thing that has come to rest.
#[derive(Clone, PartialEq, Message)]
pub struct Object {
    /// The id that its events carry.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// The box in its alarm, if that has been raised.
    #[prost(message, optional, tag = "2")]
    pub alarm: Option<Bounds>,
    /// Whether the host has dismissed it.
    #[prost(bool, tag = "3")]
    pub dismissed: bool,
    /// Its box now.
    #[prost(message, required, tag = "4")]
    pub bounds: Bounds,
    /// The pixels that it owns, with their colours.
    #[prost(message, required, tag = "5")]
    pub pixels: Region,
    /// The stream time at which it came to rest.
    #[prost(uint64, tag = "6")]
    pub since: u64,
    /// The watched time for which it has rested.
    #[prost(uint64, tag = "7")]
    pub rested: u64,
    /// The watched time that counts towards its alarm.
    #[prost(uint64, tag = "8")]
    pub unattended: u64,
    /// The name of its alarm's zone.
    #[prost(string, optional, tag = "9")]
    pub zone: Option<String>,
    /// The track that left it.
    #[prost(uint64, optional, tag = "10")]
    pub owner: Option<u64>,
    /// What it is, such as `vehicle`.
    #[prost(string, optional, tag = "11")]
    pub label: Option<String>,
    /// How sure the detector is of it, from 0 to 1.
    #[prost(float, optional, tag = "12")]
    pub confidence: Option<f32>,
    /// The stream time at which its owner went away.
    #[prost(uint64, optional, tag = "13")]
    pub owner_left: Option<u64>,
}

/// Motion that has started.
#[derive(Clone, PartialEq, Message)]
pub struct Motion {
    /// The name of its zone, if there are zones.
    #[prost(string, optional, tag = "1")]
    pub zone: Option<String>,
    /// The stream time of its start.
    #[prost(uint64, tag = "2")]
    pub since: u64,
    /// The box around all of it so far.
    #[prost(message, required, tag = "3")]
    pub bounds: Bounds,
}

/// A moving thing.
#[derive(Clone, PartialEq, Message)]
pub struct Track {
    /// Its id.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// The stream time at which it was first seen.
    #[prost(uint64, tag = "2")]
    pub since: u64,
    /// Its box.
    #[prost(message, required, tag = "3")]
    pub bounds: Bounds,
    /// Input pixels a second to the right.
    #[prost(float, tag = "4")]
    pub velocity_x: f32,
    /// Input pixels a second down.
    #[prost(float, tag = "5")]
    pub velocity_y: f32,
    /// Its label, if the host has an object detector. Empty for none.
    #[prost(string, tag = "6")]
    pub label: String,
}

impl State {
    /// The cells of the frame, when each has `scale` input pixels along a side.
    pub fn grid(&self, scale: usize) -> Grid {
        Grid::new(self.width as usize, self.height as usize, scale)
    }

    /// Makes the largest regions coarser until the state takes no more than `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        let frame = self.grid(1);
        while self.encoded_len() > bytes {
            let regions = self.regions().filter(|region| region.scale <= MAX_SIDE / 2);
            let Some(largest) = regions.max_by_key(|region| region.encoded_len()) else { return };
            *largest = largest.resampled(frame.at_scale(2 * largest.scale.max(1) as usize));
        }
    }

    fn regions(&mut self) -> impl Iterator<Item = &mut Region> {
        let mut regions = alloc::vec![&mut self.ignored, &mut self.unignored, &mut self.protected];
        if let Some(Background { picture, behind, coarse, known_depth, fluctuation, .. }) =
            &mut self.background
        {
            regions.extend([picture, behind, coarse, known_depth, fluctuation]);
        }
        regions.extend(self.objects.iter_mut().map(|object| &mut object.pixels));
        regions.into_iter()
    }

    /// Refuses a frame or a region that cannot be, so that nothing later needs to.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        let frame = check_frame(self.width, self.height, self.scale)?;
        let fits = |region: &mut Region| region.scale <= MAX_SIDE && region.fits(frame);
        if self.regions().all(fits) { Ok(()) } else { Err(Error::Corrupt("impossible region")) }
    }
}

pub fn check_frame(width: u32, height: u32, scale: u32) -> Result<Grid, Error> {
    let sides = [width, height, scale].iter().all(|side| (1..=MAX_SIDE).contains(side));
    if sides && width * height <= MAX_PIXELS {
        Ok(Grid::new(width as usize, height as usize, scale as usize))
    } else {
        Err(Error::Corrupt("impossible frame size"))
    }
}
