//! Every word list that the heuristics use. Words are lower case and without accents, unless a list says otherwise.

use rust_stemmers::Algorithm;

/// Marks a line beside an invalid field as its error message.
pub(crate) const ERROR_PHRASES: &[&str] =
    &["error", "valid", "required", "must ", "please ", "cannot ", "can't ", "too short", "too long"];

/// List markers that Chrome reports as plain text.
pub(crate) const LIST_BULLETS: &[&str] = &["• ", "◦ ", "■ ", "▪ "];

/// In a heading, a button or the title, marks a sign-in page.
pub(crate) const SIGN_IN_PHRASES: &[&str] =
    &["sign in", "sign-in", "log in", "login", "log on", "anmelden", "connexion", "iniciar sesion", "ログイン", "登录"];

/// Anywhere on a short page, marks a captcha.
pub(crate) const CAPTCHA_PHRASES: &[&str] = &[
    "verify you are human",
    "verify that you are human",
    "not a robot",
    "are you a robot",
    "checking your browser",
    "unusual traffic",
    "enter the characters you see",
];

/// In the name of a frame, a field or a heading, marks a captcha.
pub(crate) const CAPTCHA_WIDGET_NAMES: &[&str] = &["captcha", "security challenge"];

/// How the names of pagination controls start.
pub(crate) const PAGER_PREFIXES: &[&str] = &[
    "next",
    "previous",
    "prev",
    "older",
    "newer",
    "load more",
    "show more",
    "page ",
    "weiter",
    "suivant",
    "siguiente",
    "次へ",
    "下一页",
    "上一页",
];

/// The whole names of a control that leads to a list's next page.
#[rustfmt::skip]
pub(crate) const NEXT_PAGE_NAMES: &[&str] = &[
    "next", "next page", "go to next page", "older", "older posts", "weiter", "nachste seite", "suivant", "page suivante",
    "siguiente", "次へ", "下一页", "›", "»", "→", ">", "chevron_right", "navigate_next",
];

/// The same for the page before.
#[rustfmt::skip]
pub(crate) const PREVIOUS_PAGE_NAMES: &[&str] = &[
    "previous", "prev", "previous page", "go to previous page", "newer", "newer posts", "vorherige seite", "precedent",
    "anterior", "前へ", "上一页", "‹", "«", "←", "<", "chevron_left", "navigate_before",
];

/// How the names of controls that add records to a list start, without their numbers.
#[rustfmt::skip]
pub(crate) const LOAD_MORE_PREFIXES: &[&str] = &[
    "load more", "show more", "see more", "view more", "more results", "load older", "show older", "load next",
    "mehr laden", "mehr anzeigen", "voir plus", "charger plus", "cargar mas", "ver mas", "もっと見る", "加载更多",
];

/// Names a pagination control that has no words.
pub(crate) const PAGER_ARROWS: &[char] = &['›', '»', '→', '>'];

/// Marks a sentence that introduces the list after it.
pub(crate) const LIST_INTRODUCTIONS: &[&str] = &["below", "following", "as follows"];

/// These turn the meaning of a name, wherever they stand.
pub(crate) const NEGATIONS: &[&str] = &[
    "not", "never", "don't", "dont", "without", "except", "off", "nicht", "nie", "ohne", "pas", "sans", "sin", "nunca",
    "nao", "senza", "niet", "не", "без",
];

/// These turn what follows them.
pub(crate) const REVERSING_WORDS: &[&str] =
    &["no", "non", "un", "stop", "cancel", "undo", "disable", "kein", "keine", "geen"];

pub(crate) const UNSPACED_NEGATIONS: &[&str] = &["不", "未", "非", "ない", "取消", "解除"];

/// These make a command do more.
pub(crate) const WIDENING_WORDS: &[&str] = &[
    "all",
    "every",
    "everything",
    "everyone",
    "everywhere",
    "forever",
    "permanently",
    "alle",
    "alles",
    "tout",
    "tous",
    "todo",
    "todos",
    "tutti",
    "все",
    "全",
    "すべて",
];

/// These join a second command to the first.
pub(crate) const JOINING_WORDS: &[&str] = &["and", "&", "+", "then", "und", "et", "y", "и"];

/// With these, the order of a name's words has a meaning.
pub(crate) const ORDERING_WORDS: &[&str] = &[
    "to", "from", "into", "before", "after", "than", "over", "by", "for", "with", "of", "then", "→", "←", ">", "<",
    "nach", "zu", "vers", "en", "a",
];

/// The languages in which a button's verb comes last.
pub(crate) const VERB_LAST_LANGUAGES: &[&str] = &["de", "nl", "ja", "ko", "tr", "hi", "hu", "fa"];

/// Each entry has the words that one toggle button alternates between.
pub(crate) const TOGGLE_WORDS: &[&str] = &[
    "play pause resume",
    "start stop",
    "show hide",
    "open close",
    "expand collapse",
    "more less fewer",
    "add added remove",
    "edit save done cancel",
    "on off enable disable",
];

/// The words of a duration before `ago`, in the singular.
pub(crate) const DURATION_WORDS: &str =
    "a an few about less than over almost s m h d w sec second min minute hr hour day week month year moment";

/// Whole texts that are a relative time.
pub(crate) const RELATIVE_TIMES: &[&str] = &["now", "just now", "today", "yesterday"];

/// With these, or their first letters, a number is a date.
pub(crate) const DATE_WORDS: &str = "monday tuesday wednesday thursday friday saturday sunday january february march \
    april may june july august september october november december";

/// The number after one of these says which one it is.
pub(crate) const ORDINAL_WORDS: &str =
    "page step item day week question slide chapter part row line level round version order invoice ticket issue no";

/// After a number, marks a running timer.
pub(crate) const SECOND_UNITS: &[&str] = &["s", "sec", "secs", "second", "seconds", "ms"];

/// Seconds, minutes or hours "ago" in Chinese and Japanese.
pub(crate) const CJK_AGO_UNITS: &[&str] = &["秒前", "分前", "分钟前", "時間前", "小时前"];

/// Marks a number as an amount and not an id.
pub(crate) const AMOUNT_SIGNS: &[char] = &['$', '€', '£', '¥', '%'];

/// Words that sites use for the same thing, and that the model does not connect: jargon, abbreviations, and phrases
/// whose words match apart, so that the model is not asked. Each line is a group; `_` joins the words of a phrase.
pub(crate) const SYNONYMS: &str = "\
buy order check_out
cart basket bag trolley
refund return exchange
discount offer deal coupon voucher promo
stock available availability inventory
log_in sign_in log_on
log_out sign_out
register sign_up join enroll subscribe create_account
submit send save confirm apply go continue
cancel close dismiss
next forward older
previous prev back newer
help support faq
hours opening open schedule
published publication posted released dated
population inhabitant resident
quantity qty
install set_up
postcode zip postal
surname last_name family_name
forename first_name given_name
birthday dob date_of_birth birth_date
cvv cvc csc security_code card_verification
username user_name user_id";

/// The first word of a question that has no question mark.
pub(crate) const QUESTION_OPENERS: &str =
    "how what when where which who whom whose why is are was were do does did can could should has have";

/// In a question, these are stop words. Elsewhere they are searched for, and not missed.
pub(crate) const FUNCTION_WORDS: &str = "can could should would will shall must has have had am been being we our \
    us he him his she her they them their these those any some if than then so into about whose get don doesn didn \
    isn aren wasn won";

/// Phrases that ask for a number, parted by commas.
pub(crate) const NUMBER_QUESTIONS: &str = "when,how many,how much,how long,how old,how big,how large,how far,how often,\
    how heavy,how tall,how high,how fast,how quickly,how soon,what time,what year,which year,number,date,price,cost";

/// Each kind of control (U+0001) or of value (U+0002), and the query words that ask for it. `kinds_of_text` relies on
/// the order of the value kinds.
pub(crate) const KIND_WORDS: [(&str, &str); 15] = [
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

/// Beside a number, marks a price.
pub(crate) const CURRENCY_WORDS: &[&str] =
    &["usd", "eur", "gbp", "chf", "euro", "euros", "dollars", "pounds", "yen", "kr"];

/// Beside a number, marks a date.
pub(crate) const MONTH_PREFIXES: &[&str] =
    &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Beside a number, marks a price.
pub(crate) const CURRENCY_SIGNS: &[char] = &['$', '€', '£', '¥', '₹', '円', '元'];

/// Beside a number, marks a time of day.
pub(crate) const TIME_OF_DAY_WORDS: &[&str] = &["a.m.", "p.m.", "pm", "uhr"];

/// Each language's code, stemmer and stop words. English must be first.
pub(crate) const LANGUAGES: [(&str, Algorithm, &str); 15] = [
    (
        "en",
        Algorithm::English,
        "the of and to a an in is are was were be for on at by with from as it its that this or what which who whom when where why how does do did i my me you your there many much",
    ),
    (
        "de",
        Algorithm::German,
        "der die das und ist von mit den dem des ein eine einer fur auf im zu nicht sie wie was wo wann",
    ),
    ("fr", Algorithm::French, "le la les de des du et un une est pour dans que qui sur au aux en l d quel quelle"),
    ("es", Algorithm::Spanish, "el la los las de del y un una es para en que por con se cual como"),
    ("it", Algorithm::Italian, "il lo la gli le di del della e un una per che con non sono"),
    ("pt", Algorithm::Portuguese, "o os as de do da dos e um uma para em que com nao"),
    ("nl", Algorithm::Dutch, "de het een van en is voor op met niet dat zijn"),
    ("sv", Algorithm::Swedish, "och att det som en ar av for med till pa"),
    ("da", Algorithm::Danish, "og at det som en er af for med til pa"),
    ("no", Algorithm::Norwegian, "og a det som en er av for med til pa"),
    ("fi", Algorithm::Finnish, "ja on ei etta se oli kun"),
    ("ru", Algorithm::Russian, "и в не на что с по как это для"),
    ("tr", Algorithm::Turkish, "ve bir bu icin ile"),
    ("hu", Algorithm::Hungarian, "az es hogy nem egy"),
    ("ro", Algorithm::Romanian, "si cu pe din este pentru"),
];

/// Marks a card's field as a rating.
pub(crate) const RATING_WORDS: &[&str] = &["star", "stars", "rated", "rating"];

/// Trimmed from a column's header, with the spaces around them.
pub(crate) const SORT_ARROWS: &[char] = &['▲', '▼', '↑', '↓', '↕', '▴', '▾', '⇅', ' '];

/// A text of only these separates the fields of a card, and is not one itself.
pub(crate) const SEPARATOR_CHARS: &str = "|·•,;/-–—()[] ";

/// How a handle or a fold starts. Page text that starts so is escaped.
pub(crate) const RESERVED_PREFIXES: &[&str] = &["ccr_", "cave_", "…"];

/// How an action's report starts. Page text that starts so is escaped.
pub(crate) const VERDICT_WORDS: &[&str] = &["changed", "unchanged", "navigated", "dialog", "unknown"];

/// Signs and names of icons, parted by spaces, and what they stand for, parted by commas, the usual meaning first.
pub(crate) const ICON_MEANINGS: &[(&str, &str)] = &[
    ("⚙ ⛭ 🔧 🛠 gear cog cogs wrench settings", "settings,preferences,gear"),
    ("🗑 trash bin delete delete_outline", "delete,remove,trash"),
    ("✎ ✏ ✐ 🖉 🖊 📝 pencil pen", "edit,pencil"),
    ("× ✕ ✖ ✗ ✘ ╳ ❌ ⨯ x times xmark", "close,remove,dismiss"),
    ("🔍 🔎 ⌕ magnifier magnifying", "search"),
    ("☰ ≡ bars hamburger", "menu"),
    ("⋮ ⋯ … ︙ ••• ··· ... kebab ellipsis dots more_vert more_horiz", "more,menu,actions"),
    ("+ ＋ ➕ plus", "add,plus"),
    ("− ➖ minus", "minus,decrease"),
    ("★ ☆ ⭐ star_border star_outline", "star,favorite"),
    ("♥ ♡ ❤ 🤍 heart favorite_border", "like,favorite,heart"),
    ("🔖 bookmark_border", "bookmark"),
    ("📌 📍 thumbtack push_pin", "pin"),
    ("⚑ ⚐ 🚩", "flag"),
    ("🔔 bell", "notifications,bell"),
    ("🔕", "mute"),
    ("✉ 📧 📨 📩 envelope", "mail,email"),
    ("📎 paperclip attach_file", "attach"),
    ("🔗", "link"),
    ("📋 ⧉ ⎘ clipboard content_copy", "copy,duplicate"),
    ("💾 floppy", "save"),
    ("🖨 ⎙ printer", "print"),
    ("⤓ ⭳ file_download", "download"),
    ("⤒ ⭱ file_upload", "upload"),
    ("↻ ⟳ 🔄 🔃 sync reload", "refresh,reload"),
    ("↶ ↺ ⎌", "undo"),
    ("↷", "redo"),
    ("↩ ⮪", "reply,undo"),
    ("↪", "forward,redo"),
    ("← ‹ ❮ ◀ ⬅ arrow_back chevron_left", "back,previous"),
    ("→ › ❯ ➡ arrow_forward chevron_right", "next,forward"),
    ("↑ ⬆ arrow_upward", "up"),
    ("↓ ⬇ arrow_downward", "down"),
    ("⏸", "pause"),
    ("⏹", "stop"),
    ("✓ ✔", "confirm,done"),
    ("ℹ ⓘ 🛈", "info"),
    ("? ❓ ❔ question", "help"),
    ("🏠 ⌂ house", "home"),
    ("👤 person user avatar", "account,profile"),
    ("🛒 shopping_cart", "cart"),
    ("👁 eye visibility", "show,view"),
    ("🔒", "lock"),
    ("🔓", "unlock"),
    ("📅 📆 🗓", "calendar"),
    ("💬 🗨", "comment"),
    ("👍 thumb_up", "like,thumbs up"),
    ("👎 thumb_down", "dislike,thumbs down"),
    ("🏷", "label,tag"),
    ("📁 📂", "folder"),
    ("funnel filter_list", "filter"),
    ("⛶", "full screen"),
    ("🌙 ☾ moon", "dark mode"),
];

/// Signs that need no gloss.
pub(crate) const PLAIN_SIGNS: &str = "×✕✖‹›«»←→↑↓−…★☆✓";

/// How a keyboard shortcut in a tooltip starts.
pub(crate) const MODIFIER_KEYS: &[&str] = &["ctrl", "cmd", "alt+", "shift", "meta+", "esc", "⌘", "⇧", "⌥"];

/// The words of a class that say which field of a card its element shows.
pub(crate) const FIELD_NOUNS: &str = "address age amount artist assignee author availability balance brand branch \
    byline categories category city comments company country created currency customer date deadline department \
    description discount due duration email employer excerpt genre headline id index label labels language license likes \
    location milestone name number owner phone points price priority publisher qty quantity rank rating replies \
    reviews role salary score seller sender sku state status stock subject subtitle summary tag tags team title \
    topic total updated user username vendor venue version views votes year";
