//! From samples of more than 8 bits to the levels that are analysed and shown.

use stillwatch_frame::Window;

/// The scale of one source. It is found in the first frame and then kept, so levels do not flicker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    window: Option<Window>,
    /// The floating-point values that become 0 and 65,535.
    span: Option<(f32, f32)>,
}

impl Levels {
    pub fn narrow(&mut self, samples: &[u16], out: &mut [u8]) {
        self.window = Window::follow(self.window, samples.len(), |index| samples[index]);
        let window = self.window.unwrap_or_default();
        out.iter_mut().zip(samples).for_each(|(out, &sample)| *out = window.level(sample));
    }

    /// The same for samples in little-endian bytes.
    pub fn narrow_bytes(&mut self, bytes: &[u8], out: &mut [u8]) {
        self.narrow(
            &Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it))),
            out,
        );
    }

    /// Values from 0 to 1 are black to white. Others, such as temperatures, are given room on both
    /// sides of the first frame's.
    pub fn quantise(&mut self, values: &[f32]) -> Vec<u16> {
        let (black, white) = *self.span.get_or_insert_with(|| {
            let finite = || values.iter().copied().filter(|value| value.is_finite());
            let low = finite().reduce(f32::min).unwrap_or(0.0);
            let high = finite().reduce(f32::max).unwrap_or(0.0);
            let room = ((high - low) / 2.0).max(1.0);
            if low >= 0.0 && high <= 1.0 { (0.0, 1.0) } else { (low - room, high + room) }
        });
        values
            .iter()
            .map(|value| ((value - black) / (white - black) * 65535.0 + 0.5) as u16)
            .collect()
    }
}
