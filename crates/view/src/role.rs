//! The roles that views distinguish, and Chrome's names for them.

macro_rules! roles {
    ($($role:ident = $word:literal $(| $other:literal)*,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
        pub(crate) enum Role {
            #[default]
            Generic,
            $($role,)*
        }

        impl Role {
            #[cfg(test)]
            const ALL: &[Self] = &[Self::Generic, $(Self::$role,)*];

            /// A role that we do not know is a plain container.
            pub fn from_chrome(word: &str) -> Self {
                match word {
                    $($word $(| $other)* => Self::$role,)*
                    _ => Self::Generic,
                }
            }

            fn chrome_word(self) -> &'static str {
                match self {
                    Self::Generic => "generic",
                    $(Self::$role => $word,)*
                }
            }
        }
    };
}

roles! {
    Text = "StaticText",
    TextBox = "InlineTextBox",
    LineBreak = "LineBreak",
    Marker = "ListMarker",
    Root = "RootWebArea",
    Iframe = "iframe" | "Iframe" | "IframePresentational",
    Paragraph = "paragraph",
    Heading = "heading",
    Label = "LabelText",
    Caption = "caption" | "Legend" | "Figcaption",
    Blockquote = "blockquote",
    Emphasis = "emphasis",
    Strong = "strong",
    Code = "code",
    Deletion = "deletion",
    Superscript = "superscript",
    Phrase = "mark" | "time" | "Abbr" | "insertion" | "Ruby",
    // These last only until `tree::formulas` has written them as text.
    Subscript = "subscript",
    Math = "math" | "MathMLMath",
    Fraction = "MathMLFraction",
    SquareRoot = "MathMLSquareRoot",
    NthRoot = "MathMLRoot",
    MathAbove = "MathMLSup" | "MathMLOver",
    MathBelow = "MathMLSub" | "MathMLUnder",
    MathLimits = "MathMLSubSup" | "MathMLUnderOver",
    MathTable = "MathMLTable",
    MathRow = "MathMLTableRow",
    MathText = "MathMLText",
    Image = "image" | "img" | "graphics-symbol",
    Svg = "SvgRoot" | "graphics-document",
    Canvas = "canvas" | "Canvas",
    Video = "video" | "Video",
    Audio = "audio" | "Audio",
    Progress = "progressbar",
    Meter = "meter",
    Separator = "separator",
    List = "list" | "directory" | "feed",
    Item = "listitem",
    Terms = "DescriptionList",
    Term = "term",
    Definition = "definition",
    Table = "table",
    Grid = "grid" | "treegrid",
    Row = "row",
    Cell = "cell",
    GridCell = "gridcell",
    ColumnHeader = "columnheader",
    RowHeader = "rowheader",
    ClickableRow = "ClickableRow",
    LayoutTable = "LayoutTable",
    LayoutRow = "LayoutTableRow",
    LayoutCell = "LayoutTableCell",
    Main = "main",
    Banner = "banner",
    Navigation = "navigation" | "doc-toc",
    Sidebar = "complementary",
    Footer = "contentinfo",
    Search = "search",
    Form = "form",
    Region = "region",
    Article = "article" | "comment",
    Figure = "figure",
    Group = "group",
    RadioGroup = "radiogroup",
    Toolbar = "toolbar",
    TabList = "tablist",
    TabPanel = "tabpanel",
    Menu = "menu",
    MenuBar = "menubar",
    Tree = "tree",
    Listbox = "listbox",
    SelectPopup = "MenuListPopup",
    Dialog = "dialog",
    AlertDialog = "alertdialog",
    Alert = "alert",
    Status = "status",
    Tooltip = "tooltip",
    Link = "link" | "doc-noteref" | "doc-backlink" | "doc-biblioref" | "doc-glossref",
    Button = "button" | "PopUpButton" | "ToggleButton" | "DisclosureTriangle" | "DisclosureTriangleGrouped",
    Textbox = "textbox",
    Picker = "Date" | "DateTime" | "InputTime" | "ColorWell",
    Searchbox = "searchbox",
    Combobox = "combobox",
    Spinbutton = "spinbutton",
    Slider = "slider",
    Checkbox = "checkbox",
    Radio = "radio",
    Switch = "switch",
    Tab = "tab",
    Option = "option" | "MenuListOption",
    MenuItem = "menuitem",
    MenuCheckbox = "menuitemcheckbox",
    MenuRadio = "menuitemradio",
    TreeItem = "treeitem",
}

impl Role {
    /// The role name that a view prints. Chrome's internal roles map to the equivalent ARIA role.
    pub fn word(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Picker => "textbox",
            Self::Svg => "image",
            Self::Root => "document",
            Self::Terms => "list",
            Self::LayoutTable => "table",
            Self::LayoutRow | Self::ClickableRow => "row",
            Self::LayoutCell => "cell",
            Self::Label | Self::Phrase | Self::Marker | Self::LineBreak => "generic",
            _ => self.chrome_word(),
        }
    }

    /// The same for a control. `generic` would not say that it can be operated.
    pub fn control_word(self) -> &'static str {
        if self.word() == "generic" { "clickable" } else { self.word() }
    }

    /// Whether a view can print this word as a role.
    pub fn is_printed(word: &str) -> bool {
        word == Self::from_chrome(word).word() || matches!(word, "text" | "document" | "clickable")
    }

    /// Whether `word`, as a user writes it, means this role.
    pub fn matches_word(self, word: &str) -> bool {
        word == self.word()
            || match self {
                Self::Navigation => word == "nav",
                Self::Banner => word == "header",
                Self::Footer => word == "footer",
                Self::Sidebar => matches!(word, "aside" | "sidebar"),
                Self::Dialog | Self::AlertDialog => matches!(word, "dialog" | "modal"),
                Self::Grid => matches!(word, "table" | "treegrid"),
                Self::Region => word == "section",
                Self::Group => word == "fieldset",
                Self::Iframe => word == "frame",
                Self::Image | Self::Svg => word == "img",
                Self::Searchbox => word == "textbox",
                Self::GridCell => word == "cell",
                _ => false,
            }
    }

    pub fn is_control(self) -> bool {
        matches!(self, Self::Link | Self::Button | Self::Tab | Self::Slider)
            || self.takes_text()
            || self.is_checkable()
            || self.is_choice()
    }

    pub fn takes_text(self) -> bool {
        matches!(self, Self::Textbox | Self::Picker | Self::Searchbox | Self::Combobox | Self::Spinbutton)
    }

    pub fn is_checkable(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch | Self::MenuCheckbox | Self::MenuRadio)
    }

    pub fn is_choice(self) -> bool {
        matches!(self, Self::Option | Self::MenuItem | Self::MenuCheckbox | Self::MenuRadio | Self::TreeItem)
    }

    /// Holds a value that a form would send.
    pub fn is_field(self) -> bool {
        self.takes_text() || matches!(self, Self::Checkbox | Self::Radio | Self::Switch | Self::Slider | Self::Listbox)
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::Grid | Self::LayoutTable)
    }

    pub fn is_row(self) -> bool {
        matches!(self, Self::Row | Self::LayoutRow)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::Cell | Self::GridCell | Self::ColumnHeader | Self::RowHeader | Self::LayoutCell)
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Dialog | Self::AlertDialog)
    }

    pub fn is_message(self) -> bool {
        matches!(self, Self::Alert | Self::Status | Self::Tooltip)
    }

    /// Site-wide page chrome: headers, footers, sidebars and navigation.
    pub fn is_boilerplate(self) -> bool {
        matches!(self, Self::Banner | Self::Navigation | Self::Sidebar | Self::Footer | Self::MenuBar)
    }

    /// A region that ends every heading section opened inside it.
    pub fn is_landmark(self) -> bool {
        self.is_boilerplate()
            || self.is_dialog()
            || matches!(self, Self::Main | Self::Search | Self::Iframe | Self::Root)
    }

    pub fn flows_inline(self) -> bool {
        use Role::*;
        matches!(
            self,
            Text | Marker
                | Emphasis
                | Strong
                | Code
                | Deletion
                | Superscript
                | Subscript
                | Math
                | Phrase
                | Link
                | Label
        )
    }

    /// Whether a change inside can alter the node's own name or value.
    pub fn is_named_by_content(self) -> bool {
        use Role::*;
        self.is_control()
            || self.is_cell()
            || self.is_row()
            || self.flows_inline()
            || matches!(self, Heading | Caption | Term | Tooltip | Listbox | SelectPopup | Svg | Image)
    }
}

#[cfg(test)]
mod tests {
    use super::Role;

    #[test]
    fn every_printed_control_role_is_accepted_in_a_target() {
        for role in Role::ALL.iter().filter(|role| role.is_control()) {
            assert!(browse_protocol::roles::is_role(role.word()), "{role:?}");
        }
    }
}
