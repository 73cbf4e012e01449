//! The fixed words of events.

use core::fmt;

/// Declares an enum with a name for each variant. C numbers the variants by their order, so new
/// ones go last.
macro_rules! words {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $type {
            /// Every value, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name in event files.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// The same, for C.
            pub const fn c_name(self) -> &'static core::ffi::CStr {
                match self {
                    $(Self::$variant => const { c_text(concat!($name, "\0")) },)+
                }
            }

            /// The value with this name, if there is one.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|word| word.name() == name)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

const fn c_text(text: &str) -> &core::ffi::CStr {
    match core::ffi::CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("a name holds no zero"),
    }
}

words! {
    /// What happened.
    EventKind {
        /// A new object has been at rest for its alarm time. It is sent once for each object.
        Abandoned = "abandoned",
        /// An abandoned object has gone again, has become part of the scene, or was lost with the view.
        Cleared = "cleared",
        /// Something that was part of the scene has gone. It is sent once for each object.
        Removed = "removed",
        /// The lighting, the day or night mode, or the view has changed as a whole.
        SceneChange = "scene_change",
        /// Something has begun to move, in a zone if there are any.
        MotionStart = "motion_start",
        /// Nothing has moved there for `motion_hold`.
        MotionEnd = "motion_end",
        /// The stream has stopped, or its picture has frozen.
        SignalLost = "signal_lost",
        /// Live pictures come again.
        SignalRestored = "signal_restored",
        /// A track has crossed a line.
        LineCrossed = "line_crossed",
        /// A track has come into a zone.
        Entered = "entered",
        /// A track has left a zone, or has ended in it.
        Exited = "exited",
        /// A track has stayed in a zone for the zone's `loiter_after`. It is sent once for each stay.
        Loitering = "loitering",
    }
}

words! {
    /// Why an alarm has ended.
    ClearReason {
        /// The object has gone from its place.
        Taken = "taken",
        /// It is still there, and has become part of the scene.
        Absorbed = "absorbed",
        /// The view has changed, or the detector was reset or restarted.
        LostView = "lost_view",
    }
}

words! {
    /// Why the scene has changed as a whole.
    SceneCause {
        /// The same view has another light.
        Light = "light",
        /// The camera has switched between colour and infrared.
        Infrared = "infrared",
        /// The camera looks elsewhere.
        Moved = "moved",
        /// Something hides much of the view.
        Covered = "covered",
        /// The picture has lost its sharpness.
        Defocused = "defocused",
        /// The detector was restarted, for frames of a new size or format.
        Format = "format",
    }
}

words! {
    /// Which way a line was crossed, with the picture turned so that the line runs downwards from
    /// its first point.
    Direction {
        /// From the left of the line to its right.
        LeftToRight = "left_to_right",
        /// From its right to its left.
        RightToLeft = "right_to_left",
    }
}
