//! Verbs for what is hard to undo.

use super::boundaries::split_words;
use crate::text::fold;

pub(crate) struct Deed {
    pub name: &'static str,
    /// On a control, and in a goal.
    pub verbs: &'static str,
    /// On a control, after one of the words that commit to it.
    pub nouns: &'static str,
    /// Other words with which a goal asks for it.
    pub asked_by: &'static str,
    /// These ask for it only at the start of a clause, since they are also nouns.
    pub commands: &'static str,
}

pub(crate) const DEEDS: [Deed; 3] = [
    Deed {
        name: "delete",
        verbs: "delete remove erase destroy discard purge wipe revoke trash empty terminate deactivate \
            loschen entfernen supprimer eliminar borrar elimina excluir",
        nouns: "deletion removal",
        asked_by: "rid unassign unlink uninstall unblock disconnect replace losche entferne supprime borra",
        commands: "clear drop cancel bin",
    },
    Deed {
        name: "pay",
        verbs: "pay buy purchase donate transfer withdraw kaufen bezahlen bestellen payer acheter pagar comprar",
        nouns: "order payment purchase booking transfer",
        asked_by: "checkout kaufe bezahle bestelle paie achete paga compra",
        commands: "order book place settle",
    },
    Deed {
        name: "send",
        verbs: "send resend publish post senden absenden envoyer enviar invia",
        nouns: "",
        asked_by: "reply forward invite submit notify sende schicke envoie envia",
        commands: "email mail message text tell ask share answer comment contact remind",
    },
];

pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Besides the verbs of deleting, these take a record out of its list.
const REMOVING_WORDS: &[&str] = &["archive", "dismiss", "spam"];

/// On a control that does something to the page's subject that is hard to undo.
const COMMITTING_WORDS: &[&str] = &["approve", "reject", "pay", "refund", "merge", "void"];

/// At the start of a button's name, these end or wipe the thing that follows.
const SEVERING_WORDS: &[&str] = &["disconnect", "unlink", "uninstall", "unsubscribe", "leave", "cancel", "reset"];

fn is_removing(word: &str) -> bool {
    is_in(DEEDS[0].verbs, word) || REMOVING_WORDS.contains(&word)
}

/// Whether a control's name says that it takes its record away.
pub(crate) fn removes(name: &str) -> bool {
    split_words(&fold(name)).into_iter().any(is_removing)
}

/// Whether it says that it does something to its subject that is hard to undo.
pub fn is_hard_to_undo(name: &str) -> bool {
    split_words(&fold(name)).into_iter().any(|word| is_removing(word) || COMMITTING_WORDS.contains(&word))
}

/// Whether a folded word is a verb that a name must not leave out.
pub(crate) fn is_risky_verb(word: &str) -> bool {
    is_removing(word) || COMMITTING_WORDS.contains(&word) || SEVERING_WORDS.contains(&word)
}
