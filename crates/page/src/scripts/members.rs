//! Keeps a page's names from hiding DOM members in our isolated world.
//!
//! `<input name=children>` replaces its form's `children` in every world, and `<img name=body>` can do so to the
//! document. No change to a prototype gets in front of that. So each `.children` in our scripts is bundled as
//! `.children$dom`, which `js/isolated/members.js` defines as the real member.

use std::collections::BTreeSet;

pub(super) const SUFFIX: &str = "$dom";

/// What may be read of a form or a document. `tests/suite/harmless.rs` hides every member that the browser has.
const MEMBERS: &str = "activeElement addEventListener adoptedStyleSheets animate append appendChild assignedSlot \
    attributes baseURI blur body checkVisibility childElementCount childNodes children classList className click \
    clientHeight clientLeft clientTop clientWidth cloneNode closest compareDocumentPosition compatMode \
    computedStyleMap contains contentEditable contentType createDocumentFragment createElement createRange \
    createTreeWalker dataset defaultView designMode dir dispatchEvent documentElement draggable elementFromPoint \
    elements elementsFromPoint firstChild firstElementChild focus fonts forms fullscreenElement getAnimations \
    getAttribute getAttributeNames getBoundingClientRect getClientRects getElementById getElementsByTagName \
    getRootNode getSelection hasAttribute hasAttributes hasChildNodes hasFocus head hidden id images inert innerHTML \
    innerText isConnected isContentEditable labels lang lastChild lastElementChild links localName matches \
    namespaceURI nextElementSibling nextSibling nodeName nodeType nodeValue offsetHeight offsetLeft offsetParent \
    offsetTop offsetWidth outerHTML ownerDocument parentElement parentNode popover previousElementSibling \
    previousSibling querySelector querySelectorAll readyState remove removeEventListener role scripts scrollBy \
    scrollHeight scrollIntoView scrollLeft scrollTo scrollTop scrollWidth scrollingElement shadowRoot slot style \
    styleSheets tabIndex tagName textContent title";

/// The source with its member accesses renamed, and the members that it uses. ESLint makes sure that no string or
/// regular expression in it looks like an access.
pub(super) fn rename(source: &str) -> (String, BTreeSet<&str>) {
    let members: BTreeSet<&str> = MEMBERS.split_whitespace().collect();
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut renamed, mut used) = (String::new(), BTreeSet::new());
    for piece in source.split_inclusive('.') {
        let (name, rest) = piece.split_at(piece.find(|c| !is_in_name(c)).unwrap_or(piece.len()));
        let follows_a_value = renamed.strip_suffix('.').is_some_and(|before: &str| {
            before.ends_with(|c| is_in_name(c) || ")]?".contains(c)) || before.trim_end_matches(' ').ends_with('\n')
        });
        let is_aria = name.strip_prefix("aria").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        renamed.push_str(name);
        if follows_a_value && (is_aria || members.contains(name)) {
            used.insert(name);
            renamed.push_str(SUFFIX);
        }
        renamed.push_str(rest);
    }
    (renamed, used)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_accesses_to_members_are_renamed() {
        let (renamed, used) = rename("[...children, a.id, f()?.children.length, a.idle, q('.title')]\n  .matches(x)");
        assert_eq!(
            renamed,
            "[...children, a.id$dom, f()?.children$dom.length, a.idle, q('.title')]\n  .matches$dom(x)"
        );
        assert_eq!(used, ["children", "id", "matches"].into());
    }
}
