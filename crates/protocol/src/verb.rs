//! What each action takes and needs, declared once for the command line and the session.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::fmt;

macro_rules! verbs {
    ($($verb:ident = $name:literal,)*) => {
        /// An [`Action`](crate::Action) without its arguments.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Verb {
            $($verb,)*
            /// One field of `set`, which has a grammar of its own.
            Set,
        }

        impl Verb {
            /// In the order in which `--help` lists them.
            pub const ALL: &[Self] = &[$(Self::$verb,)*];

            /// The action's word on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$verb => $name,)* Self::Set => "set" }
            }
        }
    };
}

verbs! {
    Click = "click",
    DoubleClick = "dblclick",
    RightClick = "rightclick",
    Hover = "hover",
    Focus = "focus",
    Fill = "fill",
    Type = "type",
    Clear = "clear",
    Select = "select",
    Check = "check",
    Uncheck = "uncheck",
    Press = "press",
    Scroll = "scroll",
    Upload = "upload",
    Drag = "drag",
    Expand = "expand",
    Collapse = "collapse",
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VerbSpec {
    pub name: &'static str,
    pub argument: Argument,
    /// Without a target, the action goes to the focused element or to the page.
    pub target_optional: bool,
    pub element: ElementKind,
    pub pointer: Pointer,
    /// A click is refused once the same one has had no effect several times in a row.
    pub is_click: bool,
    /// A disabled element is refused.
    pub needs_enabled: bool,
    /// A hidden element is refused, even when the pointer is not used.
    pub needs_visible: bool,
}

/// What follows the target on the command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    None,
    /// Only these actions accept `--submit`.
    Text,
    Options,
    Keys,
    /// A direction, a distance, both or neither.
    Scroll,
    Paths,
    /// A second target.
    Target,
}

/// The kind of element that an action works on. Among elements with the same name, this kind is preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ElementKind {
    Any,
    /// It must also be editable.
    TextField,
    Checkable,
    /// A list, a combobox or an autocomplete.
    Choice,
    /// A file input, or a control that opens the file chooser.
    File,
    /// Whatever holds a value.
    Holder,
}

/// Whether the element must be visible, still and uncovered, so that the pointer can reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pointer {
    Required,
    Unused,
    /// A file input takes files directly. Any other element is clicked to open the chooser.
    UnlessFileInput,
}

impl Verb {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|verb| verb.name() == name)
    }

    pub fn spec(self) -> VerbSpec {
        let new = |argument, element, pointer| VerbSpec {
            name: self.name(),
            argument,
            element,
            pointer,
            target_optional: false,
            is_click: false,
            needs_enabled: true,
            needs_visible: true,
        };
        match self {
            Self::Click | Self::DoubleClick | Self::RightClick => {
                VerbSpec { is_click: true, ..new(Argument::None, ElementKind::Any, Pointer::Required) }
            }
            Self::Hover => {
                VerbSpec { needs_enabled: false, ..new(Argument::None, ElementKind::Any, Pointer::Required) }
            }
            Self::Focus => new(Argument::None, ElementKind::Any, Pointer::Unused),
            Self::Fill => new(Argument::Text, ElementKind::TextField, Pointer::Required),
            Self::Type => {
                VerbSpec { target_optional: true, ..new(Argument::Text, ElementKind::TextField, Pointer::Required) }
            }
            Self::Clear => new(Argument::None, ElementKind::TextField, Pointer::Required),
            Self::Select => new(Argument::Options, ElementKind::Choice, Pointer::Required),
            Self::Check | Self::Uncheck => new(Argument::None, ElementKind::Checkable, Pointer::Required),
            Self::Press => VerbSpec { target_optional: true, ..new(Argument::Keys, ElementKind::Any, Pointer::Unused) },
            Self::Scroll => VerbSpec {
                target_optional: true,
                needs_enabled: false,
                ..new(Argument::Scroll, ElementKind::Any, Pointer::Unused)
            },
            Self::Upload => {
                VerbSpec { needs_visible: false, ..new(Argument::Paths, ElementKind::File, Pointer::UnlessFileInput) }
            }
            Self::Drag => new(Argument::Target, ElementKind::Any, Pointer::Required),
            Self::Expand | Self::Collapse => new(Argument::None, ElementKind::Any, Pointer::Unused),
            Self::Set => new(Argument::Text, ElementKind::Holder, Pointer::Unused),
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
