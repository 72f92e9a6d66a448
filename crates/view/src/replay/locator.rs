//! A way to an element for another tool, made only of what Chrome's own tree says. Nothing that we infer goes into it.

use serde::Deserialize;

use crate::facts::BackendId;
use crate::flags::Flags;
use crate::role::Role;
use crate::tree::Tree;
use crate::words::steady::is_steady_name;

/// A longer text is data rather than a name.
const MAX_NAME_CHARS: usize = 100;
const MAX_KEYS_TRIED: usize = 4;

/// One step of a locator. Each narrows what the one before it has found.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct LocatorPart {
    pub by: LocateBy,
    /// Empty where `by` needs none, and for a role with no name.
    pub text: String,
    #[serde(default)]
    pub role: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LocateBy {
    /// With its whole name.
    Role,
    /// With a part of its name, in any case.
    RoleLoosely,
    Label,
    Placeholder,
    TestId,
    Text,
    Css,
    /// A selector that counts siblings, since nothing else tells the element from them.
    Position,
    /// Keeps those that hold the text, in any case.
    Holding,
    /// Keeps those in which an element has just this text.
    HoldingWhole,
    Visible,
    /// Goes into the frame that has been found.
    Frame,
}

impl LocatorPart {
    pub fn new(by: LocateBy, text: &str) -> Self {
        Self { by, text: text.to_owned(), role: String::new() }
    }

    pub fn of_role(by: LocateBy, role: &str, name: &str) -> Self {
        Self { role: role.to_owned(), ..Self::new(by, name) }
    }
}

/// Parts that lead to containers, and the containers that they find.
type Scope = (Vec<LocatorPart>, Vec<usize>);

impl Tree {
    /// A locator that fits this control alone, by its role and its name. With `record`, it is scoped to the row or the
    /// container that has this text. None if the tree has no such way.
    pub fn locator(&self, node: BackendId, record: Option<&str>) -> Option<Vec<LocatorPart>> {
        let at = self.index_of(node)?;
        let (role, name) = (self.nodes[at].role, spaced(&self.nodes[at].name));
        if !role.is_control() || role == Role::Picker || !is_portable(&name) {
            return None;
        }
        let namesakes: Vec<usize> = self.with_role(role).filter(|&it| spaced(&self.nodes[it].name) == name).collect();
        let is_alone = |(_, containers): &Scope| {
            let is_inside = |&&it: &&usize| containers.iter().any(|&around| around < it && it < self.end(around));
            namesakes.iter().filter(is_inside).take(2).count() == 1
        };
        let around: Vec<usize> = self.ancestors(at).into_iter().rev().collect();
        let is_dialog = |&&it: &&usize| matches!(self.nodes[it].role, Role::Dialog | Role::AlertDialog);
        let (mut parts, _) = match record {
            Some(text) => around.iter().flat_map(|&it| self.scopes(it, Some(text))).find(is_alone)?,
            // The tree lacks what is behind a modal dialog, and other tools see it.
            None => (around.iter().filter(is_dialog).flat_map(|&it| self.scopes(it, None)))
                .chain([(Vec::new(), vec![0])])
                .chain(around.iter().flat_map(|&it| self.scopes(it, None)))
                .find(is_alone)?,
        };
        parts.push(LocatorPart::of_role(LocateBy::Role, role.word(), &name));
        Some(parts)
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        let has_it = move |&at: &usize| self.nodes[at].role == role || self.nodes[at].role.word() == role.word();
        (0..self.len()).filter(has_it).filter(|&at| !self.nodes[at].flags.contains(Flags::IGNORED))
    }

    /// The ways to name a container, by `wanted` if that is given.
    fn scopes(&self, at: usize, wanted: Option<&str>) -> impl Iterator<Item = Scope> {
        let (role, name) = (self.nodes[at].role, spaced(&self.nodes[at].name));
        let is_record = matches!(role, Role::Row | Role::Item | Role::Article);
        let is_wanted = |text: &String| wanted.is_none_or(|wanted| wanted.eq_ignore_ascii_case(text));
        let keys = is_record.then(|| self.texts_in(at).map(spaced).filter(is_wanted)).into_iter().flatten();
        let keys: Vec<String> = keys
            .filter(|key| is_portable(key) && (wanted.is_some() || is_steady_name(key)))
            .take(MAX_KEYS_TRIED)
            .collect();
        let by_key = keys.into_iter().map(move |key| {
            let folded = key.to_lowercase();
            let holds = |&it: &usize| self.texts_in(it).collect::<String>().to_lowercase().contains(&folded);
            let parts =
                vec![LocatorPart::of_role(LocateBy::Role, role.word(), ""), LocatorPart::new(LocateBy::Holding, &key)];
            (parts, self.with_role(role).filter(holds).chain([at]).collect())
        });
        let is_named = is_portable(&name) && matches!(role, Role::Region | Role::Form | Role::Group | Role::TabPanel);
        let is_landmark = matches!(
            role,
            Role::Dialog
                | Role::AlertDialog
                | Role::Navigation
                | Role::Main
                | Role::Menu
                | Role::Listbox
                | Role::Toolbar
        );
        let name = if is_portable(&name) { name } else { String::new() };
        let by_name = ((is_named || is_landmark) && is_wanted(&name)).then_some(name).into_iter().map(move |name| {
            let folded = name.to_lowercase();
            let fits = |&it: &usize| spaced(&self.nodes[it].name).to_lowercase().contains(&folded);
            (
                vec![LocatorPart::of_role(LocateBy::RoleLoosely, role.word(), &name)],
                self.with_role(role).filter(fits).collect(),
            )
        });
        by_key.chain(by_name)
    }

    /// Without the texts that a style sheet has added, which have no DOM node.
    fn texts_in(&self, at: usize) -> impl Iterator<Item = &str> {
        let nodes = self.nodes[at..self.end(at)].iter();
        nodes.filter(|node| node.role == Role::Text && node.backend != 0).map(|node| &*node.name)
    }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Tools differ on an icon font's signs, and on characters that are not seen.
fn is_portable(name: &str) -> bool {
    let is_odd = |c: char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{ad}' | '\u{200b}' | '\u{fffd}' | '\u{f0000}'..);
    name.contains(char::is_alphanumeric) && name.chars().count() <= MAX_NAME_CHARS && !name.contains(is_odd)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each node is its role, its name and its children. Its place in the list, from 1, is its id.
    fn tree(nodes: &[(&str, &str, &[u32])]) -> Tree {
        let node = |(id, (role, name, children)): (u32, &(&str, &str, &[u32]))| json!({ "nodeId": id, "backendDOMNodeId": id, "role": { "value": role }, "name": { "value": name }, "childIds": children });
        let nodes: Vec<_> = (1..).zip(nodes).map(node).collect();
        Tree::parse(json!({ "nodes": nodes }).to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_locator_is_given_only_where_it_fits_one_control() {
        let tree = tree(&[
            ("RootWebArea", "", &[2, 5, 8, 9]),
            ("row", "", &[3, 4]),
            ("StaticText", "Ann", &[]),
            ("button", "Ship", &[]),
            ("row", "", &[6, 7]),
            ("StaticText", "Ann Lee", &[]),
            ("button", "Ship", &[]),
            ("button", " Save\n all", &[]),
            ("button", "\u{f00d} Close", &[]),
        ]);
        let texts = |node, record| Some(tree.locator(node, record)?.into_iter().map(|it| it.text).collect::<Vec<_>>());
        assert_eq!(texts(8, None).unwrap(), ["Save all"]);
        assert_eq!(texts(7, None).unwrap(), ["", "Ann Lee", "Ship"]);
        assert_eq!(texts(4, Some("Ann")), None, "the other row holds that text too");
        assert_eq!(texts(8, Some("Ann")), None);
        assert_eq!(texts(9, None), None);
    }
}
