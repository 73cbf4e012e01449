//! What an object is.

use core::fmt;
use stillwatch_compute::{Corrupt, Persist, Reader, Sink};

/// What an object is: `person`, `vehicle`, or any short text of a detector's own.
///
/// ```
/// use stillwatch_event::Label;
///
/// assert_eq!(Label::new("person")?, Label::PERSON);
/// assert_eq!(Label::new(" Person ")?, Label::PERSON);
/// assert_eq!(Label::new("Traffic light")?.name(), "Traffic light");
/// assert!(Label::new("bus")?.is_a(Label::VEHICLE) && !Label::VEHICLE.is_a(Label::new("bus")?));
/// # Ok::<(), stillwatch_event::LabelError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label([u8; Label::MAX_BYTES + 1]);

/// Text that cannot be a [`Label`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a label must have 1 to {} bytes, and no control characters", Label::MAX_BYTES)]
pub struct LabelError;

/// What detectors call the kinds of vehicle.
const VEHICLES: [&str; 10] = [
    "car",
    "truck",
    "bus",
    "motorcycle",
    "bicycle",
    "train",
    "boat",
    "airplane",
    "motorbike",
    "aeroplane",
];

impl Label {
    /// The most bytes of a label's text.
    pub const MAX_BYTES: usize = 31;
    /// `person`
    pub const PERSON: Self = Self::padded("person");
    /// `vehicle`
    pub const VEHICLE: Self = Self::padded("vehicle");

    /// Whether this is `wanted`, or a kind of it: a `car` or a `bus` is a `vehicle` too.
    pub fn is_a(self, wanted: Self) -> bool {
        self == wanted || wanted == Self::VEHICLE && VEHICLES.contains(&self.name())
    }

    /// The label with this text, less the spaces around it. The names that the library acts on,
    /// of people and vehicles, are known in any case.
    pub fn new(text: &str) -> Result<Self, LabelError> {
        let text = text.trim_matches(' ');
        let mut known = ["person", "vehicle"].into_iter().chain(VEHICLES);
        let text = known.find(|name| name.eq_ignore_ascii_case(text)).unwrap_or(text);
        let fits = (1..=Self::MAX_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        fits.then(|| Self::padded(text)).ok_or(LabelError)
    }

    const fn padded(text: &str) -> Self {
        let mut bytes = [0; Self::MAX_BYTES + 1];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(bytes)
    }

    /// Its text.
    pub fn name(&self) -> &str {
        text_before_zero(&self.0).unwrap_or_default()
    }

    /// Its text, followed by at least one zero, as C holds it.
    pub const fn to_bytes(self) -> [u8; Self::MAX_BYTES + 1] {
        self.0
    }

    /// The label whose text comes before the first zero of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LabelError> {
        Self::new(text_before_zero(bytes).ok_or(LabelError)?)
    }
}

fn text_before_zero(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes.split(|&byte| byte == 0).next()?).ok()
}

/// `object`, which says nothing.
impl Default for Label {
    fn default() -> Self {
        Self::padded("object")
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Label({self})")
    }
}

impl Persist for Label {
    const LAYOUT: u64 = <[u8; Self::MAX_BYTES + 1]>::LAYOUT;

    fn save(&self, out: &mut dyn Sink) {
        self.0.save(out);
    }

    fn load(&mut self, input: &mut Reader<'_>) -> Result<(), Corrupt> {
        let label = Self::from_bytes(input.take(self.0.len())?);
        *self = label.map_err(|_| Corrupt("impossible Label"))?;
        Ok(())
    }
}
