//! A tab, seen as one of its jobs. Each of these types has only that job's methods, which its own folder defines.

use std::ops::Deref;

use ref_cast::RefCast;

use super::tab::Tab;

macro_rules! parts {
    ($($(#[$doc:meta])* $part:ident, $method:ident;)*) => {$(
        $(#[$doc])*
        #[derive(RefCast)]
        #[repr(transparent)]
        pub struct $part(Tab);

        impl Deref for $part {
            type Target = Tab;

            fn deref(&self) -> &Tab {
                &self.0
            }
        }

        impl Tab {
            pub fn $method(&self) -> &$part {
                $part::ref_cast(self)
            }
        }
    )*};
}

parts! {
    /// Calls our page scripts and the user's, and holds handles to elements.
    Runtime, runtime;
    /// Waits for what a load or an action has started.
    Waiter, waiter;
    /// Goes to an address, or through the history.
    Navigator, navigator;
    /// Reads trees, facts, documents and pictures.
    Reader, reader;
    /// Aims, clicks, drags and scrolls.
    Pointer, pointer;
    /// Presses keys and types.
    Keyboard, keyboard;
    /// Reads and sets form controls and editors.
    Fields, fields;
    /// Reads the fields that are drawn from several parts, and their panels.
    Widgets, widgets;
    /// Notes the inputs that are sent, and how to find their elements again.
    InputLog, input_log;
    /// Gives the requests and console messages that the tab has kept.
    Logs, logs;
    /// Lists and calls the WebMCP tools of its frames.
    Tools, tools;
}
