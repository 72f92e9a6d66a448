//! What a word may mean besides itself: a like word, a kind of control, or a kind of value.
//!
//! Kinds are indexed as words of their own, with a first character that no real word has.

use crate::document::Node;
use crate::role::Role;

/// Words that sites use for the same thing. Each group is one line; `_` joins the words of a phrase.
const ALIKE: &str = "\
price cost fee fare charge rate pricing
buy purchase order check_out
cart basket bag trolley
delivery shipping postage dispatch
refund return exchange
discount sale offer deal coupon voucher promo saving
stock available availability inventory
log_in sign_in log_on
log_out sign_out
register sign_up join enroll subscribe create_account
submit send save confirm apply go continue
search find lookup
delete remove erase discard trash
edit change modify update
cancel close dismiss
next forward older
previous prev back newer
settings preferences options configuration
help support faq assistance
contact reach
phone telephone tel mobile call
email mail
address location located venue directions street
hours opening open schedule
author writer written byline by
published publication posted released dated
created founded established formed started launched began
founder creator
boss chief ceo head leader president director
employee staff worker workforce
population inhabitant resident people
size dimension measurement width height length
weight mass weigh heavy
big large biggest largest
small little smallest tiny
tall high tallest highest
fast quick speed faster performance
cheap cheapest lowest inexpensive
colour color
picture image photo photograph
film movie
review rating star score
comment reply response
error problem failure fault issue bug
quantity qty amount count
total sum subtotal
revenue income earnings turnover sales
salary wage pay
job career vacancy position
company firm business organisation organization
maker manufacturer brand vendor
warranty guarantee
dose dosage
ingredient composition contain
child children kid
car vehicle automobile
doctor physician
died death dead killed
born birth
begin start
end finish
need require requirement prerequisite
allow permit
install set_up installation
version release
licence license
documentation docs manual guide
postcode zip postal
surname last_name family_name
forename first_name given_name
birthday dob date_of_birth birth_date
expiry expiration valid_until
cvv cvc csc security_code card_verification
folder directory
wifi wireless wlan
caveat limitation restriction
money currency
language spoken
username user_name user_id account";

const KINDS: [(&str, &str); 15] = [
    ("\u{1}button", "button btn submit"),
    ("\u{1}link", "link"),
    ("\u{1}field", "box field input textbox form bar textarea"),
    ("\u{1}search", "search searchbox"),
    ("\u{1}check", "checkbox box toggle switch tick"),
    ("\u{1}radio", "radio"),
    ("\u{1}select", "dropdown select combobox selector picker"),
    ("\u{1}tab", "tab"),
    ("\u{1}table", "table"),
    ("\u{2}price", "price cost fee fare much expensive cheap preis prix precio 価格 料金 値段 价格 多少"),
    ("\u{2}phone", "phone telephone tel call fax telefon 電話 电话"),
    ("\u{2}email", "email mail"),
    ("\u{2}date", "date when year day published posted datum 日付 日期"),
    ("\u{2}time", "time hour when 時間 时间"),
    ("\u{2}percentage", "percent percentage share proportion"),
];

/// The words like one, where `is_it` tells a listed word that is the one asked for.
pub(super) fn alike(is_it: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static str> {
    ALIKE.lines().filter(move |group| group.split(' ').any(&is_it)).flat_map(|group| group.split(' '))
}

/// The kinds that a word asks for, each with whether it is a kind of control.
pub(super) fn kinds(is_it: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'static str, bool)> {
    let asked = KINDS.iter().filter(move |(_, words)| words.split(' ').any(&is_it));
    asked.map(|(kind, _)| (*kind, kind.starts_with('\u{1}')))
}

/// Whether a word is in these tables, and so is no slip of the finger.
pub(super) fn is_known(word: &str) -> bool {
    alike(|listed| listed == word).next().is_some() || kinds(|listed| listed == word).next().is_some()
}

pub(super) fn is_kind(word: &str) -> bool {
    word.starts_with(['\u{1}', '\u{2}'])
}

pub(super) fn kinds_of_element(node: &Node) -> &'static [&'static str] {
    match node.role {
        Role::Button => &["\u{1}button"],
        Role::Link => &["\u{1}link"],
        Role::Searchbox => &["\u{1}field", "\u{1}search"],
        Role::Combobox => &["\u{1}field", "\u{1}select"],
        Role::Listbox => &["\u{1}select"],
        Role::Checkbox | Role::Switch => &["\u{1}check"],
        Role::Radio => &["\u{1}radio"],
        Role::Tab => &["\u{1}tab"],
        Role::Search => &["\u{1}search"],
        role if role.is_table() => &["\u{1}table"],
        role if role.takes_text() => &["\u{1}field"],
        _ => &[],
    }
}

/// `price`, `date` and so on, for a short text that is such a value.
pub(crate) fn value_kind(text: &str) -> Option<&'static str> {
    const LONGEST_VALUE: usize = 40;
    (text.len() <= LONGEST_VALUE).then(|| kinds_of_text(&crate::text::fold(text)).next())?.map(|kind| &kind[1..])
}

/// The kinds of value in folded text.
pub(super) fn kinds_of_text(text: &str) -> impl Iterator<Item = &'static str> {
    const CURRENCIES: [&str; 10] = ["usd", "eur", "gbp", "chf", "euro", "euros", "dollars", "pounds", "yen", "kr"];
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_digit = |c: char| c.is_ascii_digit();
    let mut found = [false; 6];
    found[2] = text.contains('@')
        && text.split(' ').any(|word| word.split_once('@').is_some_and(|(a, b)| !a.is_empty() && b.contains('.')));
    if text.contains(is_digit) {
        let words: Vec<&str> = text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
        let is_year = |run: &str| run.len() == 4 && ("1500".."2100").contains(&run);
        let is_month = |word: &str| word.len() <= 9 && MONTHS.iter().any(|month| word.starts_with(month));
        let is_phone = |run: &str| {
            let groups = run.split(|c| !is_digit(c)).filter(|group| !group.is_empty());
            (9..=15).contains(&run.chars().filter(|&c| is_digit(c)).count()) && !groups.take(1).any(is_year)
        };
        let is_clock = |word: &str| {
            let (hour, rest) = word.split_at(word.find(|c| !is_digit(c)).unwrap_or(0));
            (1..=2).contains(&hour.len()) && (rest.starts_with(':') || rest.starts_with("am") || rest.starts_with("pm"))
        };
        found[0] =
            text.contains(['$', '€', '£', '¥', '₹', '円', '元']) || words.iter().any(|word| CURRENCIES.contains(word));
        found[1] = text.split(|c| !is_digit(c) && !" -.()+/".contains(c)).any(is_phone);
        found[3] = text.split(|c| !is_digit(c)).any(is_year)
            || words.windows(2).any(|pair| {
                is_month(pair[0]) && pair[1].starts_with(is_digit) || is_month(pair[1]) && pair[0].starts_with(is_digit)
            });
        found[4] = words.iter().any(|word| is_clock(word) || matches!(*word, "a.m." | "p.m." | "pm" | "uhr"));
        found[5] = text.contains('%') || text.contains("percent");
    }
    let values = KINDS.iter().map(|(kind, _)| *kind).filter(|kind| kind.starts_with('\u{2}'));
    values.zip(found).filter_map(|(kind, is_there)| is_there.then_some(kind))
}
