//! Pads, events and states.

use crate::analysis::Analysis;
use crate::settings::{self, Settings};
use crate::{formats, messages};
use anyhow::{Context, Result};
use gst::prelude::*;
use gst::subclass::prelude::*;
use gst::{EventView, FlowError, FlowSuccess, Pad, PadDirection, PadFlags, glib};
use gst_video::VideoInfo;
use std::mem;
use std::sync::{LazyLock, Mutex};

#[derive(Default)]
struct Stream {
    analysis: Option<Analysis>,
    segment: gst::FormattedSegment<gst::ClockTime>,
    may_jump: bool,
}

pub struct Element {
    sink: Pad,
    video: Pad,
    mask: Pad,
    settings: Mutex<Settings>,
    stream: Mutex<Stream>,
}

impl Element {
    fn chain(&self, mut buffer: gst::Buffer) -> Result<FlowSuccess, FlowError> {
        if let Err(error) = self.reconfigure() {
            gst::element_imp_warning!(self, gst::LibraryError::Settings, ("{error:#}"));
        }
        let (events, mask) = self.analyse(&mut buffer).map_err(|error| {
            gst::element_imp_error!(self, gst::StreamError::Failed, ("{error:#}"));
            FlowError::Error
        })?;
        // No lock is held from here on, so a handler may set properties.
        for event in events {
            let message = gst::message::Element::builder(event).src(&*self.obj()).build();
            // This fails only outside a pipeline, where nobody listens.
            let _ = self.obj().post_message(message);
        }
        let video = self.video.push(buffer);
        match (video, mask.map(|mask| self.mask.push(mask))) {
            // One branch that still takes buffers is reason enough to go on.
            (Err(FlowError::NotLinked | FlowError::Eos), Some(mask)) => mask,
            (Ok(_), Some(Err(error)))
                if ![FlowError::NotLinked, FlowError::Eos].contains(&error) =>
            {
                Err(error)
            }
            _ => video,
        }
    }

    fn analyse(
        &self,
        buffer: &mut gst::Buffer,
    ) -> Result<(Vec<gst::Structure>, Option<gst::Buffer>)> {
        let Stream { analysis, segment, may_jump } = &mut *self.stream.lock().unwrap();
        let analysis = analysis.as_mut().context("a buffer came before its caps")?;
        let events = analysis.apply(buffer, segment, mem::take(may_jump))?;
        let mask = self.mask.is_linked().then(|| analysis.mask(buffer)).transpose()?;
        Ok((events.iter().map(messages::structure).collect(), mask))
    }

    /// Hands the detector the properties that have changed since the last frame.
    fn reconfigure(&self) -> Result<()> {
        let mut settings = self.settings.lock().unwrap();
        if !mem::take(&mut settings.have_changed) {
            return Ok(());
        }
        let config = settings.config()?;
        drop(settings);
        let analysis = &mut self.stream.lock().unwrap().analysis;
        Ok(analysis.as_mut().map_or(Ok(()), |it| it.detector.reconfigure(config))?)
    }

    /// Takes the video's caps, and returns the mask's.
    fn set_caps(&self, caps: &gst::CapsRef) -> Result<gst::Caps> {
        let (video, analysis) =
            (VideoInfo::from_caps(caps)?, &mut self.stream.lock().unwrap().analysis);
        let analysis = match analysis {
            Some(analysis) => analysis.follow(video).map(|()| analysis)?,
            None => analysis.insert(Analysis::new(video, self.settings.lock().unwrap().config()?)?),
        };
        Ok(analysis.masks.to_caps()?)
    }

    fn sink_event(&self, event: gst::Event) -> bool {
        let for_mask = match event.view() {
            EventView::Caps(caps) => match self.set_caps(caps.caps()) {
                Ok(caps) => gst::event::Caps::new(&caps),
                Err(error) => {
                    gst::element_imp_error!(self, gst::LibraryError::Settings, ("{error:#}"));
                    return false;
                }
            },
            EventView::StreamStart(start) => {
                let id = format!("{}/mask", start.stream_id());
                gst::event::StreamStart::builder(&id).group_id_if_some(start.group_id()).build()
            }
            EventView::Segment(segment) => {
                // A live camera cannot seek, so its scene goes on whatever its times do.
                let mut latency = gst::query::Latency::new();
                let is_live = self.sink.peer_query(&mut latency) && latency.result().0;
                let mut stream = self.stream.lock().unwrap();
                stream.segment = segment.segment().downcast_ref().cloned().unwrap_or_default();
                stream.may_jump = !is_live;
                event.clone()
            }
            _ => event.clone(),
        };
        let reached_mask = self.mask.push_event(for_mask) && self.mask.is_linked();
        self.video.push_event(event) || reached_mask
    }
}

#[glib::object_subclass]
impl ObjectSubclass for Element {
    const NAME: &'static str = "GstStillwatch";
    type Type = crate::Stillwatch;
    type ParentType = gst::Element;

    fn with_class(class: &Self::Class) -> Self {
        let pad =
            |name| Pad::builder_from_template(&class.pad_template(name).expect("it is declared"));
        let video = pad("src").flags(PadFlags::PROXY_CAPS).build();
        let link = video.clone();
        let sink = pad("sink")
            .flags(PadFlags::PROXY_CAPS | PadFlags::PROXY_ALLOCATION)
            // Caps and buffer pools are agreed with the video's branch alone.
            .iterate_internal_links_function(move |_, _| {
                gst::Iterator::from_vec(vec![link.clone()])
            })
            .chain_function(|_, parent, buffer| {
                Self::catch_panic_pad_function(
                    parent,
                    || Err(FlowError::Error),
                    |it| it.chain(buffer),
                )
            })
            .event_function(|_, parent, event| {
                Self::catch_panic_pad_function(parent, || false, |it| it.sink_event(event))
            })
            .build();
        let mask = pad("mask").flags(PadFlags::FIXED_CAPS).build();
        Self { sink, video, mask, settings: Mutex::default(), stream: Mutex::default() }
    }
}

impl ObjectImpl for Element {
    fn properties() -> &'static [glib::ParamSpec] {
        static PROPERTIES: LazyLock<Vec<glib::ParamSpec>> = LazyLock::new(settings::properties);
        &PROPERTIES
    }

    fn set_property(&self, _: usize, value: &glib::Value, property: &glib::ParamSpec) {
        let mut settings = self.settings.lock().unwrap();
        match value.get().expect("GLib checks the type") {
            Some(text) => settings.values.insert(property.name().into(), text),
            None => settings.values.remove(property.name()),
        };
        settings.have_changed = true;
    }

    fn property(&self, _: usize, property: &glib::ParamSpec) -> glib::Value {
        self.settings.lock().unwrap().values.get(property.name()).to_value()
    }

    fn constructed(&self) {
        self.parent_constructed();
        for pad in [&self.sink, &self.video, &self.mask] {
            self.obj().add_pad(pad).expect("each pad has its own name");
        }
    }
}

impl GstObjectImpl for Element {}

impl ElementImpl for Element {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            let description = env!("CARGO_PKG_DESCRIPTION");
            gst::subclass::ElementMetadata::new(
                "Stillwatch",
                "Filter/Analyzer/Video",
                description,
                "Stillwatch",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 3]> = LazyLock::new(|| {
            [
                ("sink", PadDirection::Sink, formats::video_caps()),
                ("src", PadDirection::Src, formats::video_caps()),
                ("mask", PadDirection::Src, formats::mask_caps()),
            ]
            .map(|(name, direction, caps)| {
                gst::PadTemplate::new(name, direction, gst::PadPresence::Always, &caps)
                    .expect("the template is valid")
            })
        });
        &*TEMPLATES
    }

    fn change_state(
        &self,
        change: gst::StateChange,
    ) -> Result<gst::StateChangeSuccess, gst::StateChangeError> {
        if change == gst::StateChange::ReadyToPaused {
            let config = self.settings.lock().unwrap().config();
            if let Err(error) = config {
                gst::element_imp_error!(self, gst::LibraryError::Settings, ("{error:#}"));
                return Err(gst::StateChangeError);
            }
        }
        let success = self.parent_change_state(change)?;
        if change == gst::StateChange::PausedToReady {
            *self.stream.lock().unwrap() = Stream::default();
        }
        Ok(success)
    }
}
