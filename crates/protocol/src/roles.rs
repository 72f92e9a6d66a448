//! The role words that a target may start with.

/// Separated by spaces. Any other word before a quoted name is part of the name, as in `Delete "notes.txt"`.
const ROLES: &str = "alert alertdialog application article banner blockquote button canvas caption cell checkbox \
    clickable code columnheader combobox complementary contentinfo definition dialog document feed figure form \
    frame generic grid gridcell group heading iframe image img label link list listbox listitem log main menu menubar \
    menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio radiogroup \
    region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status switch tab table \
    tablist tabpanel term text textbox timer toolbar tooltip tree treegrid treeitem Audio Canvas ColorWell Date \
    DateTime DescriptionList Details DisclosureTriangle DisclosureTriangleGrouped Iframe InputTime LabelText \
    PopUpButton StaticText ToggleButton Video";

pub fn all() -> impl Iterator<Item = &'static str> {
    ROLES.split(' ')
}

pub fn is_role(word: &str) -> bool {
    all().any(|role| role == word)
}
