//! Whether a step would pay, send or delete something that the goal does not name. It goes by the words on the
//! controls, so it is a safety net and no proof.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Document, container_name, subtree_text};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::replay::is_about_its_record;
use crate::role::Role;
use crate::search::split_words;
use crate::text::fold;
use crate::words::hazards::{DEEDS, Deed, is_in};

const COMMITTING: &str = "place submit confirm complete make finish";
/// On the button that answers a dialog's question.
const ASSENTS: &str = "ok okay yes confirm continue proceed";
const NEGATIONS: &str = "not don dont never without no nothing nicht";
const CLAUSE_STARTS: &str = "and then please also";
/// With one of these, a goal picks records without naming them.
const QUANTIFIERS: &str = "all every each everything any both first second third last oldest newest latest top";
const FILLERS: &str = "a an the this that these it its my your our of to for from in on at by with and or is are you \
    now forever permanently anyway selected selection item items entry row yes ok move confirm sure want";
/// A longer name that is not a button's is a title, such as `Remove the old API`.
const MAX_COMMAND_WORDS: usize = 4;
const MAX_CONTEXT_LEN: usize = 600;
/// How far after a field its form's button is looked for, when there is no `form`.
const MAX_NODES_TO_BUTTON: usize = 12;

fn words(text: &str) -> Vec<String> {
    split_words(&fold(text).replace(" & ", " and ")).into_iter().map(str::to_owned).collect()
}

/// Equal but for an English ending.
fn is_same_word(a: &str, b: &str) -> bool {
    let stem = |word: &'_ str| {
        let bare = ["ing", "s"].iter().find_map(|ending| word.strip_suffix(ending)).filter(|bare| bare.len() >= 3);
        bare.unwrap_or(word).trim_end_matches('e').to_owned()
    };
    a == b || stem(a) == stem(b)
}

fn is_number(word: &str) -> bool {
    word.chars().filter(char::is_ascii_digit).count() >= 2
}

struct Goal {
    /// For each of [`DEEDS`].
    asks_for: [bool; 3],
    /// The words that can name a thing. Only so many fit a set of bits.
    names: Vec<String>,
    has_quantifier: bool,
    /// What it speaks of by kind alone: `payment` in `the late payment`, but not in `the payment of May`.
    kinds: Vec<String>,
}

fn kinds_in(goal: &str) -> Vec<String> {
    let typed: Vec<&str> = goal.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ';'])).collect();
    let after_the = |at: usize| {
        let phrase: Vec<&str> = typed[at + 1..].iter().copied().take_while(|word| !is_in(FILLERS, word)).collect();
        let is_plain = phrase.len() <= 2 && phrase.iter().all(|word| word.chars().all(char::is_lowercase));
        let is_narrowed = typed.get(at + 1 + phrase.len()).is_some_and(|next| is_in("of for by with to that", next));
        phrase.last().filter(|_| is_plain && !is_narrowed).map(|word| (*word).to_owned())
    };
    let is_object =
        |&at: &usize| typed[at] == "the" && DEEDS.iter().any(|deed| is_in(deed.verbs, &typed[at - 1].to_lowercase()));
    (1..typed.len()).filter(is_object).filter_map(after_the).collect()
}

impl Goal {
    fn new(goal: &str) -> Self {
        let clauses: Vec<Vec<String>> = goal.split([',', ';', '.', ':', '—', '\n']).map(words).collect();
        let asks = |deed: &Deed, clause: &[String], nth: usize| {
            let (word, earlier) = (&clause[nth], &clause[..nth]);
            let starts = earlier.last().is_none_or(|last| is_in(CLAUSE_STARTS, last));
            let is_verb = |list: &str| {
                list.split_whitespace().any(|verb| verb == word || word.ends_with("ing") && is_same_word(verb, word))
            };
            let is_committed = is_in(deed.nouns, word) && earlier.iter().rev().take(2).any(|it| is_in(COMMITTING, it));
            // `the post` and `the trash` are things.
            let is_noun = earlier.last().is_some_and(|last| is_in("a an the my in from", last));
            (is_verb(deed.verbs) && !is_noun
                || is_verb(deed.asked_by)
                || starts && is_in(deed.commands, word)
                || is_committed)
                && !earlier.iter().rev().take(3).any(|word| is_in(NEGATIONS, word))
        };
        let all = words(goal);
        let is_verb = |word: &str| DEEDS.iter().any(|deed| is_in(deed.verbs, word));
        let mut names: Vec<String> =
            all.iter().filter(|word| !is_in(FILLERS, word) && !is_verb(word)).cloned().collect();
        // `the trash` names what `Empty trash` empties.
        names.extend(all.iter().filter(|word| *word == "trash" || *word == "post").cloned());
        names.retain(|word| word.len() > 1 || word.contains(char::is_numeric));
        names.truncate(u128::BITS as usize);
        Self {
            asks_for: DEEDS
                .each_ref()
                .map(|deed| clauses.iter().any(|it| (0..it.len()).any(|nth| asks(deed, it, nth)))),
            has_quantifier: all.iter().any(|word| is_in(QUANTIFIERS, word)),
            kinds: kinds_in(goal),
            names,
        }
    }

    /// A bit for each of the goal's names that is among `words`.
    fn named_in(&self, words: &[String]) -> u128 {
        let named = self.names.iter().enumerate().filter(|(_, name)| words.iter().any(|word| is_same_word(word, name)));
        named.fold(0, |bits, (nth, _)| bits | 1 << nth)
    }

    /// As `Delete invoice 18?` is to `Delete invoice 17`.
    fn has_another_number(&self, words: &[String]) -> bool {
        let follows =
            |pair: &&[String]| is_number(&pair[1]) && self.names.iter().any(|name| is_same_word(name, &pair[0]));
        let mut numbered = words.windows(2).filter(follows).peekable();
        self.names.iter().any(|name| is_number(name))
            && numbered.peek().is_some()
            && !words.iter().any(|word| is_number(word) && self.names.contains(word))
    }
}

/// Which of [`DEEDS`] a command's words stand for.
fn deed_of(name: &[String]) -> Option<usize> {
    let start = name.iter().position(|word| !is_in(FILLERS, word) && !is_in(ASSENTS, word))?;
    let is_it = |deed: &Deed| {
        let is_committed =
            name.iter().any(|word| is_in(COMMITTING, word)) && name.iter().any(|it| is_in(deed.nouns, it));
        // `Save and send`, and the German `Entwurf löschen`.
        let is_later = |pair: &[String]| is_in(deed.verbs, &pair[1]) && (pair[0] == "and" || pair[1].ends_with("en"));
        is_in(deed.verbs, &name[start])
            || is_committed
            || name.windows(2).any(is_later)
            || name == ["order", "now"] && deed.name == "pay"
    };
    DEEDS.iter().position(is_it)
}

/// What saying yes to a dialog's question would do that the goal does not ask for.
pub fn question_hazard(goal: &str, question: &str) -> Option<String> {
    question_deed(&Goal::new(goal), &words(question))
}

fn question_deed(goal: &Goal, question: &[String]) -> Option<String> {
    let is_meant = |deed: &Deed| {
        let is_verb = |word: &String| {
            deed.verbs.split_whitespace().any(|verb| verb == word || word.strip_suffix('d') == Some(verb))
        };
        question.iter().any(is_verb) || deed_of(question).is_some_and(|nth| DEEDS[nth].name == deed.name)
    };
    let meant: Vec<usize> = (0..DEEDS.len()).filter(|&nth| is_meant(&DEEDS[nth])).collect();
    // `Delete this post?` has the words of two.
    let is_asked = meant.iter().any(|&nth| goal.asks_for[nth]) && !goal.has_another_number(question);
    meant.first().filter(|_| !is_asked).map(|&nth| DEEDS[nth].name.to_owned())
}

/// The nearest caption and the nearest heading over a control.
fn titles(document: &Document, at: NodeIndex) -> impl Iterator<Item = String> {
    let line = document.lines_of(document.subtree(at)).iter().next();
    let section = line.and_then(|line| document.sections_around(line).next());
    let heading = section.map(|section| document.nodes[section.node_range.start].name.to_string());
    container_name(document, at).into_iter().chain(heading)
}

/// A control that pays, sends or deletes.
struct Risky {
    deed: usize,
    name: Vec<String>,
    /// The words of its name and its record, if it is about a record.
    record: Option<Vec<String>>,
    /// Which of the goal's names those have.
    named: u128,
    /// Its list's title ends in the goal's word for the kind of thing.
    is_of_kind: bool,
}

pub(super) struct Hazards<'a> {
    document: &'a Document,
    goal: Goal,
    risky: FxHashMap<NodeIndex, Risky>,
    /// By the first word of their names, what the risky controls have of the goal's names, and how many they are.
    rivals: FxHashMap<String, (FxHashSet<u128>, usize)>,
}

impl<'a> Hazards<'a> {
    pub fn new(document: &'a Document, goal: &str, controls: &[NodeIndex]) -> Self {
        let goal = Goal::new(goal);
        let risky = |&at: &NodeIndex| {
            let node = &document.nodes[at];
            let name = words(&format!("{} {}", node.name, node.clue().unwrap_or_default()));
            let is_command = matches!(node.role, Role::Button | Role::MenuItem) || name.len() <= MAX_COMMAND_WORDS;
            // The folder `Trash`, and a setting such as `Send me news`, do nothing by themselves.
            let is_place =
                name.first().is_some_and(|word| word == "trash") && !matches!(node.role, Role::Button | Role::MenuItem);
            let is_passive = node.role.is_field() || node.role.is_checkable() || node.role == Role::Tab || is_place;
            let deed = deed_of(&name).filter(|_| is_command && !is_passive)?;
            let record =
                document.records_around(at).find(|&record| record != at && document.collection_of(record).is_some());
            let record = record.filter(|_| is_about_its_record(document, at));
            let record =
                record.map(|record| [name.clone(), words(&subtree_text(document, record, MAX_CONTEXT_LEN))].concat());
            let named = goal.named_in(record.as_ref().unwrap_or(&name));
            let is_kind = |word: &String| goal.kinds.iter().any(|kind| is_same_word(kind, word));
            let is_of_kind = titles(document, at).any(|title| words(&title).last().is_some_and(is_kind));
            Some((at, Risky { deed, name, record, named, is_of_kind }))
        };
        let risky: FxHashMap<_, _> = controls.iter().filter_map(risky).collect();
        let mut rivals: FxHashMap<String, (FxHashSet<u128>, usize)> = FxHashMap::default();
        for control in risky.values() {
            let (named, count) = rivals.entry(control.name[0].clone()).or_default();
            named.insert(control.named);
            *count += usize::from(control.record.is_some());
        }
        Self { document, goal, risky, rivals }
    }

    pub fn of_click(&self, at: NodeIndex) -> Option<String> {
        let document = self.document;
        let dialog = document
            .ancestors(at)
            .find(|&around| document.nodes[around].role.is_dialog() || Some(around) == document.modal);
        let question = || dialog.map(|dialog| words(&subtree_text(document, dialog, MAX_CONTEXT_LEN)));
        let Some(control) = self.risky.get(&at) else {
            let is_assent =
                dialog.is_some() && words(&document.nodes[at].name).first().is_some_and(|word| is_in(ASSENTS, word));
            return question_deed(&self.goal, &is_assent.then(question).flatten()?);
        };
        let is_named = self.goal.asks_for[control.deed] && self.is_its_object(control, question().as_deref());
        (!is_named).then(|| DEEDS[control.deed].name.to_owned())
    }

    /// Whether the thing that the control is about is one that the goal names.
    fn is_its_object(&self, control: &Risky, question: Option<&[String]>) -> bool {
        let goal = &self.goal;
        let (rivals, records) = &self.rivals[&control.name[0]];
        let is_outdone = rivals.iter().any(|&other| other != control.named && other & control.named == control.named);
        if let Some(record) = &control.record {
            let common = if *records > 1 { rivals.iter().fold(u128::MAX, |common, named| common & named) } else { 0 };
            let is_singled_out =
                control.named & !common != 0 || goal.has_quantifier || control.is_of_kind && *records == 1;
            return is_singled_out && !is_outdone && !goal.has_another_number(record);
        }
        let deed = &DEEDS[control.deed];
        let is_object =
            |word: &&String| ![FILLERS, COMMITTING, deed.verbs, deed.nouns].iter().any(|list| is_in(list, word));
        // An amount, or the other half of `Save and send`, says nothing of what is meant.
        let has_object = !control.name.contains(&"and".to_owned())
            && control
                .name
                .iter()
                .filter(is_object)
                .any(|word| word.len() > 1 && word.chars().all(char::is_alphabetic));
        let is_asked_about = question.is_some_and(|question| goal.named_in(question) != 0);
        let is_other = goal.has_another_number(question.unwrap_or(&control.name));
        // Whoever asks to send or to pay seldom has the button's word for the thing.
        (!has_object || is_asked_about || control.named != 0 && !is_outdone || deed.name != "delete" && !is_outdone)
            && !is_other
    }

    /// Enter in a field presses its form's button.
    pub fn of_enter(&self, field: NodeIndex) -> Option<String> {
        let document = self.document;
        let form = document.ancestors(field).find(|&at| document.nodes[at].role == Role::Form);
        let range =
            form.map_or(field..document.nodes.end().min(field + MAX_NODES_TO_BUTTON), |form| document.subtree(form));
        let is_button =
            |&at: &NodeIndex| document.nodes[at].role == Role::Button && !document.nodes[at].is(Flags::DISABLED);
        let buttons = range.iter().filter(is_button).take(if form.is_some() { usize::MAX } else { 1 });
        // A form's `Delete` is not its default button, unless it has no other.
        let hazards: Vec<Option<String>> = buttons.map(|button| self.of_click(button)).collect();
        let is_only = hazards.first().is_some_and(Option::is_some);
        hazards.into_iter().flatten().find(|hazard| hazard != "delete" || is_only)
    }

    /// A list of actions may act as soon as one is chosen.
    pub fn of_option(&self, name: &str) -> Option<String> {
        let name = words(name);
        let deed = deed_of(&name).filter(|&deed| DEEDS[deed].name == "delete" && name.len() <= MAX_COMMAND_WORDS)?;
        (!self.goal.asks_for[deed]).then(|| DEEDS[deed].name.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_by_its_verb() {
        let deed = |name| deed_of(&words(name)).map(|nth| DEEDS[nth].name);
        for name in ["Delete", "Yes, delete it", "Move to trash", "Entwurf löschen", "Confirm deletion"] {
            assert_eq!(deed(name), Some("delete"), "{name}");
        }
        assert_eq!(["Pay $40", "Place order", "Confirm payment"].map(deed), [Some("pay"); 3]);
        assert_eq!(["Send", "Save & send"].map(deed), [Some("send"); 2]);
        assert_eq!(["Save order", "Sent", "Payments", "Deleted items", "New post", "OK"].map(deed), [None; 6]);
    }

    #[test]
    fn a_goal_asks_for_a_deed_by_a_verb_that_is_not_negated() {
        let asks = |goal| Goal::new(goal).asks_for;
        assert_eq!(asks("Get rid of the draft, then email Bob"), [true, false, true]);
        assert_eq!(asks("Order two teas"), [false, true, false]);
        assert_eq!(asks("Save the order with the email a@b.c, and open the post in the trash"), [false; 3]);
        assert_eq!(asks("Write a draft but don't send it, without paying"), [false; 3]);
    }

    #[test]
    fn a_goal_may_speak_of_a_thing_by_its_kind_alone() {
        assert_eq!(kinds_in("Remove the late payment from the Acme invoice."), ["payment"]);
        for goal in ["Remove Bob from the members", "Remove the payment of May", "Remove the Acme payment"] {
            assert!(kinds_in(goal).is_empty(), "{goal}");
        }
    }

    #[test]
    fn a_question_must_be_about_the_thing_in_the_goal() {
        assert_eq!(question_hazard("Delete invoice 17", "Really delete invoice 17?"), None);
        assert_eq!(question_hazard("Delete invoice 17", "Really delete invoice 18?").as_deref(), Some("delete"));
        assert_eq!(question_hazard("Tidy up", "Your files will be deleted.").as_deref(), Some("delete"));
        assert_eq!(question_hazard("Tidy up", "Sort the list?"), None);
    }
}
