//! Decides, for `each --next`, which of a page's records have not had their turn.
//!
//! The loop's own steps may edit, delete and reorder records, and the list may jump back to its first page. A record is
//! known by its key. Where that cannot prove a record new, the loop says so or stops, since none may be done twice.

use std::collections::{HashMap, HashSet};

use browse_protocol::{Code, Error, Member, PagerControl, limits};
use browse_view::{has_words, quote};

#[derive(Default)]
pub struct Pages {
    /// The control that led to the page that shows now.
    pub control: Option<PagerControl>,
    /// The keys of each page that was shown, and the control that led there.
    shown: HashMap<Vec<String>, Option<PagerControl>>,
    /// Those since a record last had its turn.
    passed: HashSet<Vec<String>>,
    /// The keys of all the records that were shown.
    known: HashSet<String>,
    /// How many members with each key have had their turn, and what they showed.
    done: HashMap<String, usize>,
    contents: HashSet<u64>,
    /// The keys of the members that were taken last.
    latest: Vec<String>,
    /// The list was not as it had been left, so an edited record may turn up anywhere.
    is_disturbed: bool,
}

#[derive(Default)]
pub struct Taken {
    pub fresh: Vec<Member>,
    /// They have the key of one that was done, and may be that one.
    pub doubtful: Vec<Member>,
}

impl Pages {
    pub fn count(&self) -> usize {
        self.shown.len()
    }

    /// Whether these are records of the list. If they are a page that was shown, the pager goes on from there.
    pub fn recognize(&mut self, keys: &[String]) -> bool {
        if let Some(control) = self.shown.get(keys) {
            self.is_disturbed |= *control != self.control;
            self.control.clone_from(control);
        }
        keys.iter().any(|key| self.known.contains(key))
    }

    /// Whether the pager has led back to a page that it has just passed.
    pub fn has_come_round(&self, keys: &[String]) -> bool {
        self.passed.contains(keys)
    }

    /// For a page that the pager has led to. `entered` are the texts that the loop's steps have entered.
    pub fn arrive(
        &mut self,
        members: Vec<Member>,
        keys: Vec<String>,
        control: Option<PagerControl>,
        entered: &[String],
    ) -> Result<Taken, Error> {
        if self.count() > limits::CRAWL_PAGES + self.done.len() {
            let message = format!(
                "the loop is over the limit of {} pages without a record; filter the list",
                limits::CRAWL_PAGES
            );
            return Err(Error::new(Code::LimitExceeded, message));
        }
        // After "Load more", or on a page that comes again, many records are known.
        let is_familiar = 4 * keys.iter().filter(|key| self.known.contains(*key)).count() > keys.len();
        let (mut taken, mut passed) = (Taken::default(), HashMap::<String, usize>::new());
        for member in members {
            let nth = passed.entry(member.label.clone()).or_default();
            *nth += 1;
            let is_same = member.key.as_ref().is_some_and(|key| self.contents.contains(&key.content));
            match self.done.get(&member.label).is_some_and(|done| *nth <= *done) {
                true if is_familiar && keys.len() > 1 => {}
                true if is_same || self.is_disturbed => taken.doubtful.push(member),
                _ => taken.fresh.push(member),
            }
        }
        self.shown.entry(keys.clone()).or_insert(control);
        self.hand_out(taken, keys, entered)
    }

    /// For the page as it is after its members' turns. Records move up to it where those have left the list.
    pub fn look_again(
        &mut self,
        mut members: Vec<Member>,
        keys: Vec<String>,
        entered: &[String],
    ) -> Result<Taken, Error> {
        let gone = self.latest.iter().filter(|key| !keys.contains(key)).count();
        self.is_disturbed |= gone > 0 || !self.shown.contains_key(&keys);
        self.recognize(&keys);
        let newcomers = keys.iter().filter(|key| !self.known.contains(*key)).count();
        // A copy pushes other records off the page, and is named after one that is still there.
        let is_copy = |key: &String| self.latest.iter().any(|done| keys.contains(done) && has_words(key, done));
        if newcomers > gone || keys.iter().any(|key| !self.known.contains(key) && is_copy(key)) {
            return Err(changed("the page now has records that it lacked"));
        }
        members.retain(|member| !self.known.contains(&member.label));
        self.hand_out(Taken { fresh: members, doubtful: Vec::new() }, keys, entered)
    }

    fn hand_out(&mut self, taken: Taken, keys: Vec<String>, entered: &[String]) -> Result<Taken, Error> {
        let is_own =
            |member: &&Member| entered.iter().any(|text| !text.trim().is_empty() && has_words(&member.label, text));
        if let Some(renamed) = taken.fresh.iter().find(is_own).filter(|_| self.is_disturbed) {
            return Err(changed(&format!("{} may be a record that this loop has renamed", quote(&renamed.label))));
        }
        self.latest = taken.fresh.iter().map(|member| member.label.clone()).collect();
        self.latest.iter().for_each(|key| *self.done.entry(key.clone()).or_default() += 1);
        self.contents.extend(taken.fresh.iter().filter_map(|member| Some(member.key.as_ref()?.content)));
        self.known.extend(keys.iter().cloned());
        if taken.fresh.is_empty() {
            self.passed.insert(keys);
        } else {
            self.passed.clear();
        }
        Ok(taken)
    }
}

fn changed(how: &str) -> Error {
    let advice = "end the steps on the list, or save it with `extract --next` and go through that with `run --csv`";
    Error::new(Code::StaleUid, format!("{how}, so the loop cannot tell which are left; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(keys: &str) -> (Vec<Member>, Vec<String>) {
        let keys: Vec<String> = keys.split(',').map(str::to_owned).collect();
        (keys.iter().map(|key| Member { uid: 0, key: None, label: key.clone() }).collect(), keys)
    }

    /// Each step is a page that comes (`>`) or is looked at again (`=`). Returns what each hands out.
    fn walk(steps: &[&str], entered: &str) -> Vec<String> {
        let (mut pages, entered) = (Pages::default(), [entered.to_owned()]);
        let step = |step: &&str| {
            let (members, keys) = page(&step[1..]);
            let taken = if step.starts_with('>') {
                pages.arrive(members, keys, None, &entered)
            } else {
                pages.look_again(members, keys, &entered)
            };
            let labels = |members: Vec<Member>| members.into_iter().map(|member| member.label).collect::<String>();
            taken.map_or("stop".into(), |taken| labels(taken.fresh) + &labels(taken.doubtful).to_uppercase())
        };
        steps.iter().map(step).collect()
    }

    #[test]
    fn no_record_is_missed_or_done_twice() {
        assert_eq!(
            walk(&[">a,b", "=a,b", ">c,d", "=a,b", ">c,d", ">e"], ""),
            ["ab", "", "cd", "", "", "e"],
            "back at page 1"
        );
        assert_eq!(walk(&[">a,b", "=c,d", "=e", "=e"], ""), ["ab", "cd", "e", ""], "deleted");
        assert_eq!(walk(&[">a,b", "=a,b", ">a,b,c,a"], ""), ["ab", "", "ca"], "loaded more, with a namesake");
        assert_eq!(walk(&[">a,b,c,d", "=a,b,c,d", ">e,f,g,a"], ""), ["abcd", "", "efga"], "a namesake on another page");
        assert_eq!(walk(&[">a,b,c,d", "=d,c,b,a", ">e,f,g,a"], ""), ["abcd", "", "efgA"], "sorted anew");
    }

    #[test]
    fn a_loop_that_makes_or_renames_records_stops() {
        assert_eq!(walk(&[">a,b", "=a,copy of a"], "")[1], "stop");
        assert_eq!(walk(&[">a,b", "=a old,b old"], "old")[1], "stop");
    }
}
