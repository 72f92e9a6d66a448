//! Dates and times: as users give them, and in the formats in which fields take and show them.

use super::vocabulary::DATE_WORDS;

const WEEKDAYS: usize = 7;

/// A date, a month, a time, or a date with a time. A part that was not given is 0 in the date and None in the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Moment {
    pub year: u32,
    pub month: u32,
    pub day: u32,
    /// The hour, the minute and the second.
    pub time: Option<[u32; 3]>,
}

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Year { digits: usize },
    Month { digits: usize },
    MonthName { is_short: bool },
    Day { digits: usize },
    Hour { digits: usize },
    Minute,
    Second,
    Half { is_upper: bool },
    Sign(String),
}

/// How a field writes its value.
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern(Vec<Part>);

fn month_names() -> impl Iterator<Item = &'static str> {
    DATE_WORDS.split(' ').skip(WEEKDAYS).take(12)
}

fn month_named(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    month_names().zip(1..).find(|(name, _)| word.len() >= 3 && name.starts_with(&word)).map(|(_, month)| month)
}

/// The runs of digits, of letters and of other signs, without the marks that set a text's direction.
fn runs(text: &str) -> Vec<String> {
    let class = |c: char| (c.is_ascii_digit(), c.is_alphabetic());
    let mut runs: Vec<String> = Vec::new();
    for c in text.chars().filter(|c| !matches!(c, '\u{200e}' | '\u{200f}' | '\u{2066}'..='\u{2069}')) {
        match runs.last_mut().filter(|run| run.chars().next().map(class) == Some(class(c))) {
            Some(run) => run.push(c),
            None => runs.push(c.into()),
        }
    }
    runs
}

/// Splits a text into what is not its time, and its time.
fn without_time(text: &str) -> (Vec<String>, Option<[u32; 3]>) {
    let mut runs = runs(text);
    let number = |at: usize| runs.get(at).filter(|run| run.len() <= 2).and_then(|run| run.parse::<u32>().ok());
    let is_colon = |at: usize| runs.get(at).is_some_and(|run| run == ":");
    let Some(start) = (0..runs.len())
        .find(|&at| number(at).is_some() && is_colon(at + 1) && number(at + 2).is_some() && runs[at + 2].len() == 2)
    else {
        return (runs, None);
    };
    let second = number(start + 4).filter(|_| is_colon(start + 3));
    let mut end = start + if second.is_some() { 5 } else { 3 };
    let mut time = [number(start).unwrap_or(0), number(start + 2).unwrap_or(0), second.unwrap_or(0)];
    let half =
        |at: usize| ["am", "pm"].iter().position(|half| runs.get(at).is_some_and(|run| run.eq_ignore_ascii_case(half)));
    if let Some((at, half)) = (end..end + 2).find_map(|at| Some((at, half(at)?))) {
        (time[0], end) = (time[0] % 12 + 12 * half as u32, at + 1);
    }
    runs.drain(start..end);
    (runs, Some(time))
}

impl Moment {
    /// Takes only what can be read one way: `2031-03-09`, `2031-03`, `March 9, 2031`, `14:30`, `2:30 PM`.
    pub fn parse(text: &str) -> Option<Self> {
        let (runs, time) = without_time(text.trim());
        let is_filler = |run: &&String| matches!(run.trim(), "" | "," | "T" | "at" | "-" | ".");
        let words: Vec<&String> = runs.iter().filter(|run| !is_filler(run)).collect();
        let number = |word: &str, digits: &[usize]| word.parse::<u32>().ok().filter(|_| digits.contains(&word.len()));
        let (year, month, day) = match words[..] {
            [] => (0, 0, 0),
            [year, month] if year.len() == 4 && number(year, &[4]).is_some() => {
                (number(year, &[4])?, number(month, &[2])?, 0)
            }
            [month, year] => (number(year, &[4])?, month_named(month)?, 0),
            [year, month, day] if number(year, &[4]).is_some() && text.contains('-') => {
                (number(year, &[4])?, number(month, &[2])?, number(day, &[2])?)
            }
            [a, b, year] => {
                let (month, day) = if month_named(a).is_some() { (a, b) } else { (b, a) };
                (number(year, &[4])?, month_named(month)?, number(day, &[1, 2])?)
            }
            _ => return None,
        };
        Some(Self { year, month, day, time }).filter(|moment| moment.is_real() && (words.len() != 3 || day > 0))
    }

    /// The one date or time in a text, such as `Published 2031/03/09 at 4:00 pm`: first as it reads where the month
    /// comes before the day, and then where the day does. Most texts read the same both ways.
    pub(crate) fn readings_in(text: &str) -> [Option<Self>; 2] {
        let (mut runs, time) = without_time(text);
        // What follows the time in ISO form is its fraction of a second and its zone.
        if time.is_some() && runs.get(1).is_some_and(|sign| sign == "-") && runs[0].len() == 4 {
            runs.truncate(5);
        }
        let is_number = |run: &&String| run.starts_with(|c: char| c.is_ascii_digit());
        let numbers: Vec<&String> = runs.iter().filter(is_number).collect();
        let value = |run: &String| run.parse::<u32>().unwrap_or(0);
        let is_year = |run: &String| run.len() == 4;
        let date = |year: &String, month, day| {
            let year = if year.len() == 2 { 1969 + (value(year) + 31) % 100 } else { value(year) };
            Some(Self { year, month, day, time })
                .filter(|it| (1000..=9999).contains(&year) && month <= 12 && day <= 31 && it.is_real())
        };
        let both = |moment| [moment; 2];
        match (&numbers[..], runs.iter().rev().find_map(|run| month_named(run))) {
            ([], None) => both(Some(Self { time, ..Self::default() }).filter(Self::is_real)),
            ([year], Some(month)) if is_year(year) => both(date(year, month, 0)),
            ([year, day] | [day, year], Some(month)) if is_year(year) => both(date(year, month, value(day))),
            ([year, month], None) if is_year(year) && month.len() == 2 && runs.len() == 3 && runs[1] == "-" => {
                both(date(year, value(month), 0))
            }
            ([year, month, day], _) if is_year(year) && value(day) > 0 => both(date(year, value(month), value(day))),
            ([a, b, year], _)
                if value(a).min(value(b)) > 0 && (is_year(year) || year.len() == 2 && text.contains('/')) =>
            {
                // Only those who write the day first put points between the numbers.
                let has_points = text.contains(&format!("{a}.{b}."));
                [date(year, value(a), value(b)).filter(|_| !has_points), date(year, value(b), value(a))]
            }
            _ => [None; 2],
        }
    }

    fn is_real(&self) -> bool {
        let is_date = || jiff::civil::Date::new(self.year as i16, self.month as i8, self.day.max(1) as i8).is_ok();
        self.time.is_none_or(|time| matches!(time, [0..24, 0..60, 0..60]))
            && if self.year == 0 { self.time.is_some() } else { is_date() }
    }

    pub fn iso(&self) -> String {
        let date = match (self.year, self.day) {
            (0, _) => None,
            (_, 0) => Some(format!("{:04}-{:02}", self.year, self.month)),
            _ => Some(format!("{:04}-{:02}-{:02}", self.year, self.month, self.day)),
        };
        let time = self.time.map(|[hour, minute, second]| match second {
            0 => format!("{hour:02}:{minute:02}"),
            _ => format!("{hour:02}:{minute:02}:{second:02}"),
        });
        date.into_iter().chain(time).collect::<Vec<_>>().join("T")
    }

    /// Whether a field that shows this text may hold the moment. `03/09/2031` may be either of two days.
    pub fn is_shown_by(&self, text: &str) -> bool {
        let (runs, time) = without_time(text);
        let mut numbers: Vec<u32> = runs.iter().filter_map(|run| run.parse().ok()).collect();
        let named = runs.iter().find_map(|run| month_named(run));
        let is_foreign =
            named.is_none() && runs.iter().any(|run| run.chars().filter(|c| c.is_alphabetic()).count() > 2);
        let starts_with_year = numbers.first() == Some(&self.year);
        let year = numbers.iter().position(|&number| number == self.year);
        let short_year = || numbers.last().filter(|&&last| last == self.year % 100 && numbers.len() == 3).map(|_| 2);
        if let Some(at) = year.or_else(short_year) {
            numbers.remove(at);
        }
        let is_month = named == Some(self.month) || is_foreign;
        let has_date = match numbers[..] {
            _ if self.year == 0 => true,
            [] => self.day == 0 && is_month && year.is_some(),
            [month] if self.day == 0 => month == self.month,
            [day] => day == self.day && is_month,
            [a, b] => {
                named.is_none()
                    && ((a, b) == (self.month, self.day) || !starts_with_year && (b, a) == (self.month, self.day))
            }
            _ => false,
        };
        has_date && self.time.is_none_or(|wanted| time == Some(wanted))
    }

    /// The same for both ends of a period in one text.
    pub fn are_shown_by([start, end]: [Self; 2], text: &str) -> bool {
        let splits = [" - ", "–", "—", " to ", "~", "..", "→"].into_iter().filter_map(|sign| text.split_once(sign));
        splits.into_iter().any(|(first, last)| start.is_shown_by(first) && end.is_shown_by(last))
    }
}

impl Pattern {
    /// The format that a placeholder or a hint spells out, as in `Due (DD.MM.YYYY)` or `hh:mm aa`.
    pub fn in_prompt(prompt: &str) -> Option<Self> {
        let prompt = prompt.replace("AM/PM", "A").replace("am/pm", "a").replace("(a|p)m", "A");
        let mut found: Vec<Vec<Part>> = vec![Vec::new()];
        for run in runs(&prompt) {
            let parts = found.last_mut()?;
            let follows_hour = matches!(parts[..], [.., Part::Hour { .. }, Part::Sign(_)]);
            let digits = run.len();
            match run.to_lowercase().as_str() {
                "yyyy" | "yy" | "jjjj" | "aaaa" => parts.push(Part::Year { digits }),
                "mm" if follows_hour => parts.push(Part::Minute),
                "mm" | "m" => parts.push(Part::Month { digits }),
                "mmm" | "mmmm" => parts.push(Part::MonthName { is_short: digits == 3 }),
                "dd" | "d" | "tt" | "jj" => parts.push(Part::Day { digits }),
                "hh" | "h" => parts.push(Part::Hour { digits }),
                "ss" => parts.push(Part::Second),
                "a" | "aa" if parts.contains(&Part::Minute) => parts.push(Part::Half { is_upper: run != "a" }),
                sign if !parts.is_empty() && digits <= 2 && sign.chars().all(|c| "/.-:, ".contains(c)) => {
                    parts.push(Part::Sign(run))
                }
                _ => found.push(Vec::new()),
            }
        }
        found.into_iter().find_map(Self::whole)
    }

    /// The format of a value that a field shows, if there is no doubt of it. `known` is what the value stands for.
    pub fn of_value(text: &str, known: Option<&Moment>) -> Option<Self> {
        let runs = runs(text.trim());
        let (date, _) = without_time(text.trim());
        let numbers: Vec<u32> = date.iter().filter_map(|run| run.parse().ok()).collect();
        let has_name = date.iter().any(|run| month_named(run).is_some());
        let is_day_first = match (&numbers[..], known) {
            _ if has_name => true,
            ([] | [1000..=9999, ..] | [_, 1000..=9999], _) => false,
            ([a, b, _], _) if *a.max(b) > 12 => *a > 12,
            ([a, b, _], Some(known)) if a != b => *a == known.day,
            _ => return None,
        };
        let (mut parts, mut is_day) = (Vec::new(), is_day_first);
        for (at, run) in runs.iter().enumerate() {
            let is_after_colon = parts.last() == Some(&Part::Sign(":".into()));
            let digits = if has_name { run.len().min(if run.starts_with('0') { 2 } else { 1 }) } else { run.len() };
            parts.push(match run.parse::<u32>() {
                Ok(_) if run.len() == 4 => Part::Year { digits: 4 },
                Ok(_) if is_after_colon && parts.contains(&Part::Minute) => Part::Second,
                Ok(_) if is_after_colon => Part::Minute,
                Ok(_) if runs.get(at + 1).is_some_and(|next| next == ":") => Part::Hour { digits: run.len() },
                Ok(_) if std::mem::replace(&mut is_day, !is_day_first) => Part::Day { digits },
                Ok(_) => Part::Month { digits },
                Err(_) if ["am", "pm"].contains(&&*run.to_lowercase()) => Part::Half { is_upper: run.ends_with('M') },
                Err(_) if month_named(run).is_some() => Part::MonthName { is_short: run.len() == 3 },
                Err(_) => Part::Sign(run.clone()),
            });
        }
        Self::whole(parts)
    }

    /// None unless the parts make a date, a month or a time, and name nothing twice.
    fn whole(mut parts: Vec<Part>) -> Option<Self> {
        parts.pop_if(|last| matches!(last, Part::Sign(_)));
        let count = |is: fn(&Part) -> bool| parts.iter().filter(|part| is(part)).count();
        let date = [
            count(|part| matches!(part, Part::Year { .. })),
            count(|part| matches!(part, Part::Month { .. } | Part::MonthName { .. })),
            count(|part| matches!(part, Part::Day { .. })),
        ];
        let time = [count(|part| matches!(part, Part::Hour { .. })), count(|part| *part == Part::Minute)];
        matches!((date, time), ([1, 1, 0 | 1], [0, 0]) | ([1, 1, 1] | [0, 0, 0], [1, 1])).then_some(Self(parts))
    }

    /// None unless the pattern has just the parts that the moment has.
    pub fn write(&self, moment: &Moment) -> Option<String> {
        let has = |is: fn(&Part) -> bool| self.0.iter().any(is);
        let fits = has(|part| matches!(part, Part::Year { .. })) == (moment.year > 0)
            && has(|part| matches!(part, Part::Day { .. })) == (moment.day > 0)
            && has(|part| *part == Part::Minute) == moment.time.is_some();
        let [hour, minute, second] = moment.time.unwrap_or_default();
        let hour_shown = if has(|part| matches!(part, Part::Half { .. })) { (hour + 11) % 12 + 1 } else { hour };
        let write = |part: &Part| match *part {
            Part::Year { digits: 2 } => format!("{:02}", moment.year % 100),
            Part::Year { .. } => format!("{:04}", moment.year),
            Part::Month { digits } => format!("{:0digits$}", moment.month),
            Part::MonthName { is_short } => {
                let name = month_names().nth(moment.month.max(1) as usize - 1).unwrap_or_default();
                name[..1].to_uppercase() + &name[1..if is_short { 3 } else { name.len() }]
            }
            Part::Day { digits } => format!("{:0digits$}", moment.day),
            Part::Hour { digits } => format!("{hour_shown:0digits$}"),
            Part::Minute => format!("{minute:02}"),
            Part::Second => format!("{second:02}"),
            Part::Half { is_upper } => {
                [["am", "pm"], ["AM", "PM"]][usize::from(is_upper)][usize::from(hour >= 12)].to_owned()
            }
            Part::Sign(ref sign) => sign.clone(),
        };
        (fits && (second == 0 || has(|part| *part == Part::Second))).then(|| self.0.iter().map(write).collect())
    }

    /// A text in this format, such as `09/03/2031`.
    pub fn read(&self, text: &str) -> Option<Moment> {
        let (runs, time) = without_time(text);
        let mut words = runs.iter().filter(|run| run.starts_with(char::is_alphanumeric));
        let mut moment = Moment { time, ..Moment::default() };
        for part in &self.0 {
            match part {
                Part::Year { .. } => moment.year = words.next().filter(|year| year.len() == 4)?.parse().ok()?,
                Part::Month { .. } => moment.month = words.next()?.parse().ok()?,
                Part::MonthName { .. } => moment.month = month_named(words.next()?)?,
                Part::Day { .. } => moment.day = words.next()?.parse().ok().filter(|&day| day > 0)?,
                _ => {}
            }
        }
        (words.next().is_none() && moment.is_real()).then_some(moment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(text: &str) -> Moment {
        Moment::parse(text).unwrap()
    }

    #[test]
    fn only_what_has_one_reading_is_a_moment() {
        for (text, iso) in [
            ("2031-03-09", "2031-03-09"),
            ("2031-03-09 14:30", "2031-03-09T14:30"),
            ("March 9, 2031 at 2:30 PM", "2031-03-09T14:30"),
            ("9 Mar 2031", "2031-03-09"),
            ("12:05:09 am", "00:05:09"),
            ("2031-03", "2031-03"),
            ("June 2031", "2031-06"),
        ] {
            assert_eq!(moment(text).iso(), iso);
        }
        for text in ["03/09/2031", "2031-02-30", "2031-03-00", "25:00", "2031", "2031-2032", "", "Room 14:30", "16:9"] {
            assert_eq!(Moment::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_moment_is_written_as_a_prompt_or_a_value_shows() {
        let written = |pattern: Option<Pattern>, text| pattern.and_then(|pattern| pattern.write(&moment(text)));
        assert_eq!(written(Pattern::in_prompt("Due (DD.MM.YYYY)"), "2031-03-09").unwrap(), "09.03.2031");
        assert_eq!(
            written(Pattern::in_prompt("MM/DD/YYYY hh:mm aa"), "2031-03-09T00:30").unwrap(),
            "03/09/2031 12:30 AM"
        );
        assert_eq!(written(Pattern::of_value("Jan 25, 2030", None), "2031-03-09").unwrap(), "Mar 9, 2031");
        assert_eq!(written(Pattern::of_value("25/01/2030", None), "2031-03-09").unwrap(), "09/03/2031");
        assert_eq!(
            written(Pattern::of_value("2030-01-02 08:00:00", None), "2031-03-09 14:30").unwrap(),
            "2031-03-09 14:30:00"
        );
        assert_eq!(Pattern::of_value("02/01/2030", None), None);
        assert_eq!(Pattern::in_prompt("Pick a date"), None);
        assert_eq!(written(Pattern::in_prompt("YYYY-MM-DD"), "2031-03-09 14:30"), None);
        assert_eq!(Pattern::in_prompt("DD/MM/YYYY").unwrap().read("09/03/2031"), Some(moment("2031-03-09")));
    }

    #[test]
    fn another_day_year_or_hour_is_not_shown() {
        for text in ["03/09/2031", "9.3.31", "Sunday, March 9, 2031", "9. März 2031", "2031/03/09 00:00"] {
            assert!(moment("2031-03-09").is_shown_by(text), "{text}");
        }
        for text in ["2031-09-03", "April 9, 2031", "03/09/2030", "March 9, 2030", "", "Pick a date"] {
            assert!(!moment("2031-03-09").is_shown_by(text), "{text}");
        }
        assert!(moment("14:30").is_shown_by("02:30 PM") && !moment("14:30").is_shown_by("02:30 AM"));
    }
}
