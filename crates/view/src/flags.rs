//! Boolean properties of a node and of its subtree.

bitflags::bitflags! {
    /// The properties that Chrome reports, followed by those that are derived when a document is built.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub(crate) struct Flags: u32 {
        const IGNORED = 1;
        const DISABLED = 1 << 1;
        const FOCUSABLE = 1 << 2;
        const FOCUSED = 1 << 3;
        const EDITABLE = 1 << 4;
        const READONLY = 1 << 5;
        const REQUIRED = 1 << 6;
        const INVALID = 1 << 7;
        /// Has a validity state, as native form controls do.
        const VALIDATED = 1 << 8;
        const CHECKED = 1 << 9;
        const MIXED = 1 << 10;
        const PRESSED = 1 << 11;
        const SELECTED = 1 << 12;
        const EXPANDED = 1 << 13;
        const COLLAPSED = 1 << 14;
        const MODAL = 1 << 15;
        const LIVE = 1 << 16;
        const BUSY = 1 << 17;
        const MULTIPLE = 1 << 18;

        /// Gets a uid.
        const CONTROL = 1 << 19;
        /// Its text duplicates a nearby accessible name, and is not printed.
        const REPEATED = 1 << 20;
        /// A row, list item or card.
        const RECORD = 1 << 21;
        /// A native `select`.
        const SELECT = 1 << 22;
        /// A non-empty password field.
        const FILLED = 1 << 23;
        /// Cannot be seen: it is `FADED` or `CLIPPED`.
        const TRANSPARENT = 1 << 24;
        const STRUCK = 1 << 25;
        const PREFORMATTED = 1 << 26;
        /// A row that is printed as cells.
        const DATA_ROW = 1 << 27;
        /// Is within a header, footer, sidebar or navigation.
        const BOILERPLATE = 1 << 28;
        /// Is within an alert, a status or a live region.
        const MESSAGE = 1 << 29;
        /// Is at opacity 0, or within something that is.
        const FADED = 1 << 30;
        /// Is clipped away, or off the screen where no scrolling reaches.
        const CLIPPED = 1 << 31;
    }
}

bitflags::bitflags! {
    /// The kinds of thing in a subtree, its root included.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub(crate) struct Contents: u16 {
        const TEXT = 1;
        const IMAGE = 1 << 1;
        const LINK = 1 << 2;
        const BUTTON = 1 << 3;
        const FIELD = 1 << 4;
        const HEADING = 1 << 5;
        const LIST = 1 << 6;
        const TABLE = 1 << 7;
        /// A landmark, a frame, a message or preformatted text: something that needs lines of its own.
        const REGION = 1 << 8;

        const CONTROL = Self::LINK.bits() | Self::BUTTON.bits() | Self::FIELD.bits();
        const STRUCTURE = Self::HEADING.bits() | Self::LIST.bits() | Self::TABLE.bits() | Self::REGION.bits();
    }
}
