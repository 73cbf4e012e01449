//! MOTChallenge text: tracks, truth and detections. It counts frames and pixels from 1.

use anyhow::{Context, Result, bail, ensure};

/// One box in one frame.
pub struct Row {
    pub frame: u64,
    pub id: i64,
    /// `x`, `y`, `width` and `height`, as written.
    pub bounds: [f64; 4],
    /// A detection's score. In the truth, 0 means "leave this out".
    pub confidence: Option<f64>,
    /// The truth of MOT16 and later has nine fields, of which this is the eighth.
    pub class: Option<f64>,
}

impl Row {
    pub fn parse(line: &str) -> Result<Self> {
        let number = |field: &&str| {
            let number = field.trim().trim_matches('"').parse().ok();
            number.filter(|it: &f64| it.is_finite()).with_context(|| {
                format!("{field:?} is not a number; rows are frame,id,x,y,width,height")
            })
        };
        let separator = [';', '\t', ','].into_iter().find(|&it| line.contains(it)).unwrap_or(' ');
        let fields = Vec::from_iter(line.trim_end_matches(separator).split(separator).take(10));
        let numbers = fields.iter().take(7).map(number).collect::<Result<Vec<_>>>()?;
        let [frame, id, x, y, width, height, ref rest @ ..] = numbers[..] else {
            bail!("it has {} fields; rows are frame,id,x,y,width,height", fields.len())
        };
        ensure!(
            frame >= 0.0 && frame.fract() == 0.0 && id.fract() == 0.0,
            "its frame or id is not a whole number"
        );
        let class = fields.get(7).filter(|_| fields.len() == 9).and_then(|it| number(it).ok());
        Ok(Self {
            frame: frame as u64,
            id: id as i64,
            bounds: [x, y, width, height],
            confidence: rest.first().copied(),
            class: class.filter(|&class| class >= 1.0),
        })
    }
}
