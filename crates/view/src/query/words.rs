//! Splits text into the words that are searched for.

use rust_stemmers::{Algorithm, Stemmer};

/// Scripts that are written without spaces, or that glue particles to their words.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3005}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}')
        || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Calls `found` with each word of folded text. Where a script has no spaces, each pair of characters is a word.
pub(super) fn each_word<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
    let is_part = |c: char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let (run, after) =
            rest.split_at(rest.find(|c| !is_part(c) || is_unspaced(c) != unspaced).unwrap_or(rest.len()));
        rest = after;
        if unspaced && run.chars().nth(1).is_some() {
            let ends = run.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1);
            run.char_indices().zip(ends).for_each(|((from, _), to)| found(&run[from..to]));
        } else {
            found(run);
        }
    }
}

pub(super) fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word));
    words
}

/// Each language's code, its stemmer, and its commonest words, folded.
const LANGUAGES: [(&str, Algorithm, &str); 15] = [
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

/// A page's language, as far as searching needs it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Language(usize);

impl Language {
    /// The declared language, unless the page's own words clearly speak for another.
    pub fn of(declared: &str, occurrences: impl Fn(&str) -> usize) -> Self {
        let code = declared.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let evidence = |at: &usize| {
            let (known, _, common) = LANGUAGES[*at];
            let count: usize = common.split(' ').filter(|word| word.chars().nth(1).is_some()).map(&occurrences).sum();
            if known == code { 3 * count + 5 } else { count }
        };
        Self((0..LANGUAGES.len()).rev().max_by_key(evidence).unwrap_or(0))
    }

    pub fn stemmer(self) -> Stemmer {
        Stemmer::create(LANGUAGES[self.0].1)
    }

    /// Agents ask in English whatever the page speaks.
    pub fn is_filler(self, word: &str) -> bool {
        [0, self.0].iter().any(|&language| LANGUAGES[language].2.split(' ').any(|common| common == word))
    }
}
