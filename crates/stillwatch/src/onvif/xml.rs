//! The text of a `tt:MetadataStream` document, with elements in the order of `metadatastream.xsd`.

use super::messages::{Message, Source};
use super::objects::{Object, class};
use crate::{Error, Size};
use alloc::{format, string::String};
use core::time::Duration;
use jiff::{SignedDuration, Timestamp};

const START: &str = concat!(
    r#"<?xml version="1.0" encoding="UTF-8"?>"#,
    r#"<tt:MetadataStream xmlns:tt="http://www.onvif.org/ver10/schema""#,
    r#" xmlns:wsnt="http://docs.oasis-open.org/wsn/b-2""#,
    r#" xmlns:tns1="http://www.onvif.org/ver10/topics">"#,
);
const DIALECT: &str = "http://www.onvif.org/ver10/tev/topicExpression/ConcreteSet";

/// What has happened to a property. The names are ONVIF's.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Initialized,
    Changed,
    Deleted,
}

pub fn date_time(utc: Duration) -> Result<String, Error> {
    let time = SignedDuration::try_from(utc).ok().and_then(|it| Timestamp::from_duration(it).ok());
    time.map(|time| format!("{time:.3}")).ok_or(Error::Utc(utc))
}

/// `text` as the content of an element or attribute. XML 1.0 cannot hold most control characters.
fn escaped(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => out += &format!("&#{};", u32::from(c)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out
}

/// An element around `content`, or nothing if that is empty.
fn unless_empty(name: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!("<tt:{name}>{content}</tt:{name}>") }
}

fn item(name: &str, value: &str) -> String {
    format!(r#"<tt:SimpleItem Name="{name}" Value="{}"/>"#, escaped(value))
}

/// In ONVIF's coordinates, which run from -1 to 1, to the right and upwards.
fn object(Object { id, bounds, label, behaviour }: &Object, size: Size) -> String {
    let [left, right] =
        [bounds.x, bounds.right()].map(|x| 2.0 * x as f32 / size.width as f32 - 1.0);
    let [top, bottom] =
        [bounds.y, bounds.bottom()].map(|y| 1.0 - 2.0 * y as f32 / size.height as f32);
    let (x, y) = ((left + right) / 2.0, (top + bottom) / 2.0);
    let class =
        label.map(|label| unless_empty("Type", &escaped(&class(label)))).unwrap_or_default();
    let behaviour = behaviour.map(|behaviour| format!("<tt:{behaviour:?}/>")).unwrap_or_default();
    [
        &format!(r#"<tt:Object ObjectId="{id}"><tt:Appearance><tt:Shape>"#),
        &format!(r#"<tt:BoundingBox left="{left:.4}" top="{top:.4}" right="{right:.4}" bottom="{bottom:.4}"/>"#),
        &format!(r#"<tt:CenterOfGravity x="{x:.4}" y="{y:.4}"/></tt:Shape>"#),
        &unless_empty("Class", &class),
        "</tt:Appearance>",
        &unless_empty("Behaviour", &behaviour),
        "</tt:Object>",
    ]
    .concat()
}

pub struct Document {
    token: String,
    utc: String,
    frame: String,
    messages: String,
}

impl Document {
    pub fn new(token: &str, utc: Duration) -> Result<Self, Error> {
        let (frame, messages) = (String::new(), String::new());
        Ok(Self { token: token.into(), utc: date_time(utc)?, frame, messages })
    }

    /// Adds a frame of `size`, with its objects and the ids of those that have gone.
    pub fn frame(&mut self, objects: &[Object], gone: &[u64], size: Size) {
        let objects: String = objects.iter().map(|it| object(it, size)).collect();
        let gone: String =
            gone.iter().map(|id| format!(r#"<tt:Delete ObjectId="{id}"/>"#)).collect();
        let (utc, tree) = (&self.utc, unless_empty("ObjectTree", &gone));
        self.frame =
            format!(r#"<tt:Frame UtcTime="{utc}" Source="Stillwatch">{objects}{tree}</tt:Frame>"#);
    }

    /// Adds a notification. One that is no property has no `operation`.
    pub fn message(&mut self, message: &Message, operation: Option<Operation>) {
        let (Message { topic, .. }, Self { token, utc, .. }) = (message, &*self);
        let source = match &message.source {
            Source::Video => item("Source", token),
            Source::Rule(name) => item("VideoSource", token) + &item("Rule", name),
            Source::Region(name) => item("VideoSource", token) + &item("RuleName", name),
            Source::Cells(name) => {
                item("VideoSourceConfigurationToken", token)
                    + &item("VideoAnalyticsConfigurationToken", token)
                    + &item("Rule", name)
            }
        };
        let since = message.since.iter().map(|since| item("Since", since));
        let data: String =
            message.data.iter().map(|(name, it)| item(name, it)).chain(since).collect();
        let operation =
            operation.map(|it| format!(r#" PropertyOperation="{it:?}""#)).unwrap_or_default();
        self.messages += &[
            &format!(r#"<wsnt:NotificationMessage><wsnt:Topic Dialect="{DIALECT}">tns1:{topic}</wsnt:Topic>"#),
            &format!(r#"<wsnt:Message><tt:Message UtcTime="{utc}"{operation}>"#),
            &unless_empty("Source", &source),
            &unless_empty("Data", &data),
            "</tt:Message></wsnt:Message></wsnt:NotificationMessage>",
        ]
        .concat();
    }

    pub fn finish(self) -> String {
        let (frame, events) =
            (unless_empty("VideoAnalytics", &self.frame), unless_empty("Event", &self.messages));
        [START, &frame, &events, "</tt:MetadataStream>"].concat()
    }
}
