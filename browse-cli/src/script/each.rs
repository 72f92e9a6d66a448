//! Runs an `each`: its steps for every element that fits, on one page or on all.

use browse_protocol::{Code, Error, Member, Probe, Reply, Target, ViewOptions};
use browse_view::quote;
use serde_json::json;

use super::pages::{Pages, Taken};
use super::plan::{Node, Place, prints_data};
use super::progress::Loop;
use super::runner::{Halt, Probed, Runner, Shown, failed};

/// The target and the `--in` of an `each`.
pub(super) type Aim<'a> = (&'a Target, &'a Option<Target>);

/// An `each --next`.
struct Paging<'a> {
    pager: &'a Target,
    pages: Pages,
}

impl Runner<'_> {
    pub(super) fn each(
        &mut self,
        place: &Place,
        node: &Node,
        aim: Aim<'_>,
        pager: Option<&Target>,
        ends: bool,
    ) -> Result<(), Halt> {
        let is_outermost = self.loops.is_empty();
        if is_outermost {
            (self.has_acted, self.entered) = (false, Vec::new());
        }
        let mut this = Loop::new(place);
        let mut paging = pager.map(|pager| Paging { pager, pages: Pages::default() });
        let first = self.members(place, aim, is_outermost, pager.is_some())?;
        let mut next = match &mut paging {
            Some(paging) => Some(self.take(place, paging.pages.arrive(first.members, first.keys, None, &[]))?),
            None => Some(first.members),
        };
        while let Some(members) = next.take() {
            let uids: Vec<u64> = members.iter().map(|member| member.uid).collect();
            self.printer.block(place, json!({ "uids": uids }))?;
            this.members.extend(members);
            this = self.turns(this, node, aim, paging.as_mut())?;
            if let Some(paging) = &mut paging {
                let more = self.further_members(place, aim, paging, !uids.is_empty());
                if more.is_err() {
                    self.loops.push(this);
                    return more.map(drop);
                }
                next = more?;
            }
        }
        if this.members.is_empty() {
            self.nothing_fits(place, aim.0, aim.1.as_ref());
        }
        let end = Place { line: node.end_line, name: "end".into(), ..place.clone() };
        if is_outermost {
            self.end_each(place.line, &end, this.members.len(), ends && !prints_data(node))
        } else {
            Ok(())
        }
    }

    fn members(
        &mut self,
        place: &Place,
        (target, within): Aim<'_>,
        starts_outermost: bool,
        follows_pager: bool,
    ) -> Result<Probed, Halt> {
        self.probe(
            place,
            Probe::Members { target: target.clone(), within: within.clone(), starts_outermost, follows_pager },
        )
    }

    /// Runs the steps for each member that has not had its turn.
    fn turns(
        &mut self,
        mut this: Loop,
        node: &Node,
        aim: Aim<'_>,
        mut paging: Option<&mut Paging<'_>>,
    ) -> Result<Loop, Halt> {
        let first = this.current;
        while this.current < this.members.len() {
            // The loop is not entered yet, so that an `it` in its own line means the outer loop's element.
            if this.current > first && !self.still_fits(&mut this, aim, paging.as_deref_mut())? {
                continue;
            }
            self.loops.push(this);
            self.nodes(&node.body, false, node.body.first())?;
            let keys = self.keys();
            let Some(done) = self.loops.pop() else { return Err(Halt::Cancelled) };
            if !done.values.is_empty() {
                self.printer.record(&[keys, done.values].concat())?;
            }
            this = Loop { current: done.current + 1, is_begun: false, is_lost: false, values: Vec::new(), ..done };
        }
        Ok(this)
    }

    /// Drops the current member if its record no longer meets the loop's condition.
    fn still_fits(&mut self, each: &mut Loop, aim: Aim<'_>, mut paging: Option<&mut Paging<'_>>) -> Result<bool, Halt> {
        let member = each.members[each.current].clone();
        let recheck = Probe::Recheck { target: aim.0.clone(), within: aim.1.clone(), member: member.clone() };
        let mut turns_left = paging.as_ref().map_or(0, |paging| paging.pages.count());
        let found = loop {
            let found = self.probe(&each.place, recheck.clone());
            // Many lists are at their first page again after a record has been visited.
            let Some(paging) = paging.as_mut().filter(|_| turns_left > 1 && found.as_ref().is_ok_and(|it| it.is_lost))
            else {
                break found;
            };
            turns_left -= 1;
            let is_list =
                self.members(&each.place, aim, false, true).is_ok_and(|listed| paging.pages.recognize(&listed.keys));
            if !is_list || !self.turn_page(&each.place, aim, paging).unwrap_or(false) {
                break found;
            }
        };
        match found.map(|mut probed| (probed.members.pop(), probed.is_lost)) {
            Ok((Some(member), is_lost)) => (each.members[each.current], each.is_lost) = (member, is_lost),
            Ok((None, _)) => {
                each.members.remove(each.current);
                self.skipped(&each.place, member.uid, &format!("{}: no longer fitted", member.uid))?;
                return Ok(false);
            }
            // The member's first step meets the same fault, and reports it with the loop's progress.
            Err(Halt::Failed(_)) => {}
            Err(halt) => return Err(halt),
        }
        Ok(true)
    }

    fn skipped(&mut self, place: &Place, uid: u64, words: &str) -> Result<(), Error> {
        if !place.settings.json {
            self.printer.hold(&Reply::new(format!("! line {}: skipped {words}", place.line)));
        }
        self.printer.block(place, json!({ "skipped": uid }))
    }

    /// The records that have moved up to this page, or else those of the next. None after the last page.
    fn further_members(
        &mut self,
        place: &Place,
        aim: Aim<'_>,
        paging: &mut Paging<'_>,
        has_run: bool,
    ) -> Result<Option<Vec<Member>>, Halt> {
        if has_run {
            let listed = match self.members(place, aim, false, true) {
                // The last record may have taken the list with it.
                Err(Halt::Failed(failed)) if failed.error.code == Code::TargetNotFound => Probed::default(),
                listed => listed?,
            };
            let moved_up = self.take(place, paging.pages.look_again(listed.members, listed.keys, &self.entered))?;
            if !moved_up.is_empty() {
                return Ok(Some(moved_up));
            }
        }
        if !self.turn_page(place, aim, paging)? {
            return Ok(None);
        }
        let listed = self.members(place, aim, false, true)?;
        if paging.pages.has_come_round(&listed.keys) {
            return Ok(None);
        }
        let control = paging.pages.control.clone();
        self.take(place, paging.pages.arrive(listed.members, listed.keys, control, &self.entered)).map(Some)
    }

    fn turn_page(&mut self, place: &Place, aim: Aim<'_>, paging: &mut Paging<'_>) -> Result<bool, Halt> {
        let next =
            Probe::NextPage { pager: paging.pager.clone(), last: paging.pages.control.clone(), within: aim.1.clone() };
        let control = self.probe(place, next)?.pager;
        let has_turned = control.is_some();
        paging.pages.control = control.or(paging.pages.control.take());
        Ok(has_turned)
    }

    fn take(&mut self, place: &Place, taken: Result<Taken, Error>) -> Result<Vec<Member>, Halt> {
        let Taken { fresh, doubtful } = taken.map_err(|error| failed(place, error, Shown::Nothing))?;
        for member in doubtful {
            self.skipped(
                place,
                member.uid,
                &format!("{}: a record that was done has the same key", quote(&member.label)),
            )?;
        }
        Ok(fresh)
    }

    fn end_each(&mut self, line: usize, end: &Place, count: usize, ends: bool) -> Result<(), Halt> {
        if self.has_acted && !end.settings.json {
            self.printer.hold(&Reply::new(format!("! line {line}: {count} done")));
        }
        if ends && self.has_acted {
            let mut view = ViewOptions::default();
            self.ending.apply(&mut view);
            let report = self.net_change(end, view).map_err(|error| failed(end, error, Shown::Page))?;
            self.printer.report(end, &report)?;
            report.failure.map_or(Ok(()), |error| Err(failed(end, error, Shown::OwnOutput)))?;
        } else if ends {
            self.answer_query(end)?;
        }
        Ok(self.printer.release()?)
    }
}
