//! A frame's objects and events as ONVIF Profile M metadata. `docs/onvif.md` has the mapping.

mod messages;
mod objects;
mod xml;

use crate::{Detector, Error, EventKind};
use alloc::{borrow::ToOwned, string::String, vec::Vec};
use core::time::Duration;
use messages::Message;
use objects::Object;
use xml::{Document, Operation};

/// Describes each frame of one detector as a `tt:MetadataStream` document. It allocates.
///
/// ONVIF reports changes, so the writer remembers what it has told. Its first document tells the
/// whole state, which is what a new client needs.
///
/// ```
/// use std::time::{SystemTime, UNIX_EPOCH};
/// use stillwatch::{Config, Detector, Frame, Layout, OnvifWriter, PixelFormat};
///
/// let layout = Layout::new(PixelFormat::Gray8, 64, 48);
/// let mut detector = Detector::new(layout, Config::default())?;
/// let mut writer = OnvifWriter::new("VideoSource_1");
/// detector.apply(&Frame::packed(layout, &[90; 64 * 48])?)?;
/// let xml = writer.write(&detector, SystemTime::now().duration_since(UNIX_EPOCH)?)?;
/// assert!(xml.contains("tns1:RuleEngine/ObjectAbandoned"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct OnvifWriter {
    source: String,
    /// The ids of the last frame's objects.
    objects: Vec<u64>,
    /// Each property, as it was last told.
    properties: Vec<Message>,
    signal_lost: bool,
}

impl OnvifWriter {
    /// A writer whose events name the video source with this token.
    pub fn new(source: &str) -> Self {
        let (objects, properties) = (Vec::new(), Vec::new());
        Self { source: source.to_owned(), objects, properties, signal_lost: false }
    }

    /// The document for the frame that `detector` has just analysed, on one line. `utc` is that
    /// frame's time since 1970. Call it once for every frame.
    pub fn write(&mut self, detector: &Detector, utc: Duration) -> Result<String, Error> {
        let mut document = Document::new(&self.source, utc)?;
        let objects = objects::in_frame(detector);
        let ids: Vec<_> = objects.iter().map(|Object { id, .. }| *id).collect();
        self.objects.retain(|id| !ids.contains(id));
        document.frame(&objects, &self.objects, detector.layout().size());
        self.objects = ids;

        for event in detector.events() {
            self.signal_lost |= event.kind == EventKind::SignalLost;
            self.signal_lost &= event.kind != EventKind::SignalRestored;
        }
        messages::crossings(detector).for_each(|message| document.message(&message, None));
        let mut properties = messages::properties(detector, utc);
        properties.push(messages::signal_loss(self.signal_lost));
        self.tell(properties, &mut document);
        Ok(document.finish())
    }

    /// A document which says that the host has lost the stream, or has it again.
    pub fn write_signal(&mut self, lost: bool, utc: Duration) -> Result<String, Error> {
        let mut document = Document::new(&self.source, utc)?;
        let (signal, mut properties) = (messages::signal_loss(lost), self.properties.clone());
        properties.retain(|property| !property.is_same_property(&signal));
        properties.push(signal);
        self.signal_lost = lost;
        self.tell(properties, &mut document);
        Ok(document.finish())
    }

    /// Adds a message for each property that has appeared, changed or gone.
    fn tell(&mut self, properties: Vec<Message>, document: &mut Document) {
        for old in &self.properties {
            if !properties.iter().any(|new| new.is_same_property(old)) {
                document.message(old, Some(Operation::Deleted));
            }
        }
        for new in &properties {
            match self.properties.iter().find(|old| old.is_same_property(new)) {
                None => document.message(new, Some(Operation::Initialized)),
                Some(old) if old.data != new.data => {
                    document.message(new, Some(Operation::Changed))
                }
                Some(_) => {}
            }
        }
        self.properties = properties;
    }
}
