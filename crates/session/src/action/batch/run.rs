//! Sends the inputs in turn, stops at the first that fails, and joins what they showed into one outcome.

use browse_page::{Fault, Freshness, Notice};
use browse_protocol::{Act, Action, Batch, Inputs, Member, Target, Verb, ViewOptions, limits};
use browse_view::ElementId;
use tokio::task::block_in_place;

use super::all::{Turn, fitting, fitting_again, number_as_name, unrendered, whose_turn};
use super::fields::{Kind, Setting, setting, submission, suggestions};
use super::outcome::{BatchOutcome, Done, Extent, Item, Remark, Stop};
use super::probe::without_query;
use super::start::Start;
use super::undone::{Changed, held};
use crate::action::check::want;
use crate::action::effects::Effect;
use crate::action::outcome::ActionOutcome;
use crate::action::run::act;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, locate_all};
use crate::outcome::{Destination, Doubt, Note, PageError, TabChange, Verdict};
use crate::page_view::freshness;

const MOST_RESTYLINGS: usize = 3;

pub(crate) async fn batch(context: &mut CommandContext<'_>, batch: &Batch) -> Result<BatchOutcome, Failure> {
    let tab = context.tab()?;
    let mut start = Start::now(context, &tab, &batch.view).await?;
    context.memory.uids.catch_up(&start.page.document);
    let targets = targets(context, batch, &mut start).await?;
    if targets.len() > limits::BATCH_ELEMENTS {
        let stop = Some(Stop::TooMany(targets.len()));
        return Ok(BatchOutcome {
            net: None,
            done: Vec::new(),
            may_be_done: None,
            not_done: Vec::new(),
            stop,
            skipped: Vec::new(),
            extent: None,
            buttons: Vec::new(),
        });
    }
    if let Some(source) = &batch.watch {
        start.watched = Some((source.clone(), tab.runtime().eval(source, context.deadline).await?.to_json()));
    }
    let uid_of = |target: &Target| if let Target::Uid(uid) = target { Some(*uid) } else { None };
    let uids: Vec<u64> = targets
        .iter()
        .filter_map(uid_of)
        .filter(|_| matches!(batch.inputs, Inputs::Uids { .. } | Inputs::All { .. }))
        .collect();
    let members = context.memory.uids.hold(&start.page.document, &uids);
    let unread = match batch.inputs {
        Inputs::All { .. } => {
            let document = &start.page.document;
            let last = members.last().and_then(|last| context.memory.uids.follow_member(&mut last.clone(), document));
            let more = last.and_then(|last| block_in_place(|| document.listing(&[last])).more);
            unrendered(context, &tab, document, last.as_slice(), more).await
        }
        _ => None,
    };
    let mut items: Vec<Item> = targets.into_iter().map(Item::Element).collect();
    items.extend(matches!(batch.inputs, Inputs::Fields { submit: true, .. }).then_some(Item::Submit));

    let mut run = Run {
        batch,
        start,
        members,
        done: Vec::new(),
        skipped: Vec::new(),
        seen: Seen::default(),
        changed: Vec::new(),
        line: None,
        last_field: None,
    };
    let (deadline, wants_views) = (context.deadline, std::mem::replace(&mut context.wants_views, false));
    let (mut stop, mut may_be_done) = (None, None);
    for item in &items {
        let (inputs_before, done_before) = (context.memory.inputs_sent, run.done.len());
        context.deadline = deadline.soft_limit(limits::DEFAULT_TIMEOUT);
        stop = run.step(context, item).await.err();
        if stop.is_some() {
            may_be_done =
                (context.memory.inputs_sent > inputs_before && run.done.len() == done_before).then(|| item.clone());
            break;
        }
    }
    (context.deadline, context.wants_views) = (deadline.within(limits::DEFAULT_TIMEOUT), wants_views);
    if matches!(stop, Some(Stop::Failed(Failure::Page(Fault::Timeout(_) | Fault::Interrupted)))) {
        run.seen.notes.extend(tab.navigator().terminate_hung_script().await.then_some(Note::ScriptStopped));
    }
    let not_done = items.split_off(run.done.len() + run.skipped.len() + usize::from(may_be_done.is_some()));
    let net = run.net(context).await.unwrap_or_else(|failure| {
        stop.get_or_insert(failure.into());
        None
    });
    let is_unsent = matches!(stop, Some(Stop::NothingSubmits))
        || run.done.last().is_some_and(|last| last.item == Item::Submit && last.verdict == Verdict::Unchanged);
    let buttons = match (run.last_field.filter(|_| is_unsent), tab.last_snapshot()) {
        (Some(field), Some(page)) => {
            context.memory.uids.labels_apart(&page.document, &page.document.buttons_after(field))
        }
        _ => Vec::new(),
    };
    let extent = match (condition(batch), &stop, unread) {
        (None, ..) | (_, Some(_), _) => None,
        (Some(_), None, Some(part)) => Some(Extent::Unread(part)),
        (Some(query), None, None) => Some(run.extent(context, query).await),
    };
    Ok(BatchOutcome { net, done: run.done, may_be_done, not_done, stop, skipped: run.skipped, extent, buttons })
}

/// What an element must fit, for `--all`.
fn condition(batch: &Batch) -> Option<Query<'_>> {
    let Inputs::All { target, action } = &batch.inputs else { return None };
    Some(Query { target, within: batch.within.as_ref(), want: want(action), for_click: action.verb() == Verb::Click })
}

async fn targets(context: &mut CommandContext<'_>, batch: &Batch, start: &mut Start) -> Result<Vec<Target>, Failure> {
    Ok(match &batch.inputs {
        Inputs::Fields { fields, .. } => fields.iter().map(|(target, _)| target.clone()).collect(),
        Inputs::Uids { uids, .. } => match number_as_name(uids, &start.page.document, &mut context.memory.uids) {
            Some(name) => vec![name],
            None => uids.iter().copied().map(Target::Uid).collect(),
        },
        Inputs::Repeated { target, times, .. } => vec![target.clone(); *times],
        Inputs::All { .. } => {
            let (tab, query) = (context.tab()?, condition(batch).ok_or(Refusal::NeedsTarget)?);
            let found = match fitting(context, &tab, &start.page, query).await {
                Err(failure) if failure.is_miss() => {
                    start.page = locate_all(context, &tab, query, freshness(&batch.view)).await?.0;
                    fitting(context, &tab, &start.page, query).await
                }
                found => found,
            }?;
            found.into_iter().map(|id| Target::Uid(context.memory.uids.number(&start.page.document, id))).collect()
        }
    })
}

struct Run<'a> {
    batch: &'a Batch,
    start: Start,
    /// One for each item, where those are uids.
    members: Vec<Member>,
    done: Vec<Done>,
    skipped: Vec<Item>,
    seen: Seen,
    changed: Vec<Changed>,
    /// The uid of the last one-line field that was set.
    line: Option<u64>,
    last_field: Option<ElementId>,
}

/// What the inputs have shown of the page, and the net difference will not.
#[derive(Default)]
struct Seen {
    earlier: Vec<Notice>,
    notices: Vec<Notice>,
    errors: Vec<PageError>,
    notes: Vec<Note>,
    effects: Vec<Effect>,
    /// The last input's, if it left the page busy.
    busy: Option<Note>,
    tab: Option<(u32, TabChange)>,
    /// The last input's outcome, when the page could not be read after it.
    unread: Option<ActionOutcome>,
}

impl Run<'_> {
    async fn step(&mut self, context: &mut CommandContext<'_>, item: &Item) -> Result<(), Stop> {
        self.check_can_go_on(item)?;
        context.session.tabs.state.check_not_interrupted()?;
        let (verb, outcome) = match (item, &self.batch.inputs) {
            (Item::Element(target), Inputs::Uids { action, .. } | Inputs::All { action, .. }) => {
                let Some(target) = self.follow(context, target).await? else {
                    self.skipped.push(item.clone());
                    return Ok(());
                };
                // For `--all`, `follow` has checked `--in`, which may name several parts.
                let within = self.batch.within.as_ref().filter(|_| condition(self.batch).is_none());
                (action.verb(), self.send(context, &target, within, action).await?)
            }
            (Item::Element(target), Inputs::Repeated { action, .. }) => {
                (action.verb(), self.send(context, target, self.batch.within.as_ref(), action).await?)
            }
            (Item::Element(target), Inputs::Fields { fields, submit }) => {
                let index = self.done.len();
                self.set(context, target, &fields[index].1, *submit && index + 1 == fields.len()).await?
            }
            (Item::Submit, _) => {
                let (target, action) = submission(context, &*context.tab()?, self.line).await?;
                (action.verb(), self.send(context, &target, None, &action).await?)
            }
        };
        let verdict = outcome.verdict.clone();
        let notes = self.seen.absorb(outcome);
        self.done.push(Done { item: item.clone(), verb, verdict, notes, remark: None });
        // A form that is sent often empties its fields.
        if *item != Item::Submit {
            self.mark_undone(context);
        }
        if self.done.iter().any(Done::has_other_value) { Err(Stop::NotKept) } else { Ok(()) }
    }

    /// The next member's present uid. None if it no longer fits.
    async fn follow(&mut self, context: &mut CommandContext<'_>, target: &Target) -> Result<Option<Target>, Failure> {
        let turn = self.done.len() + self.skipped.len();
        let Some(member) = self.members.get_mut(turn).filter(|_| turn > 0) else { return Ok(Some(target.clone())) };
        let turn = whose_turn(context, &*context.tab()?, member, condition(self.batch)).await?;
        Ok((!matches!(turn, Turn::NoLongerFits)).then_some(Target::Uid(member.uid)))
    }

    async fn extent(&self, context: &mut CommandContext<'_>, query: Query<'_>) -> Extent {
        let tab = context.tab().ok().filter(|_| context.session.tabs.state.dialog().is_none());
        let Some((page, tab)) = tab.and_then(|tab| Some((tab.last_snapshot()?, tab))) else { return Extent::All };
        let found = fitting_again(context, &tab, &page, query).await.ok().flatten().unwrap_or_default();
        let is_same_page = without_query(page.document.url()) == without_query(self.start.page.document.url());
        match found.iter().filter(|&&id| page.document.is_in_new_record(id, &self.start.page.document)).count() {
            more @ 1.. if is_same_page => Extent::MoreFit(more),
            _ => Extent::All,
        }
    }

    fn check_can_go_on(&self, item: &Item) -> Result<(), Stop> {
        match self.done.last().map(|last| &last.verdict) {
            Some(Verdict::Dialog(_)) => Err(Stop::Dialog),
            _ if self.seen.unread.is_some() => Err(Stop::Unreadable),
            // `Next` is meant to lead on.
            _ if matches!(self.batch.inputs, Inputs::Repeated { .. }) => Ok(()),
            // A uid knows its page, but a name would fit a field of any page.
            Some(Verdict::Navigated(Destination { url, tab })) if !matches!(item, Item::Element(Target::Uid(_))) => {
                let is_same =
                    *tab == TabChange::None && without_query(url) == without_query(self.start.page.document.url());
                if is_same { Ok(()) } else { Err(Stop::OtherPage) }
            }
            _ => Ok(()),
        }
    }

    async fn send(
        &self,
        context: &mut CommandContext<'_>,
        target: &Target,
        within: Option<&Target>,
        action: &Action,
    ) -> Result<ActionOutcome, Failure> {
        let one = Act {
            target: Some(target.clone()),
            within: within.cloned(),
            action: action.clone(),
            view: ViewOptions { fresh: self.batch.view.fresh, ..ViewOptions::default() },
            no_wait: self.batch.no_wait,
            force: self.batch.force,
            watch: None,
        };
        Box::pin(act(context, &one)).await
    }

    async fn set(
        &mut self,
        context: &mut CommandContext<'_>,
        label: &Target,
        value: &str,
        is_submitted: bool,
    ) -> Result<(Verb, ActionOutcome), Stop> {
        let (tab, within) = (context.tab()?, self.batch.within.as_ref());
        let query = Query { within, ..Query::anywhere(label) };
        let Setting { mut acts, kind, id, removed } = setting(context, &tab, query, value, is_submitted).await?;
        let (target, action) = acts.pop().ok_or(Refusal::NeedsTarget)?;
        let mut notes = vec![Note::Removed(removed)];
        for (target, action) in &acts {
            let outcome = self.send(context, target, None, action).await?;
            notes.extend(self.seen.absorb(outcome));
        }
        let page = context.read(&tab, Freshness::Current).await?;
        let uid = context.memory.uids.number(&page.document, id);
        let before = held(uid, &page.document, &mut context.memory.uids);

        let within = within.filter(|_| !matches!(target, Target::Uid(_)) || target == *label);
        let mut outcome = self.send(context, &target, within, &action).await?;
        if let Target::Name { name, .. } = label {
            context.memory.history.name_latest_value(name);
        }
        let is_typed = outcome.details.notes.iter().any(|note| matches!(note, Note::OnlyTyped));
        outcome.details.notes.append(&mut notes);
        if let Some(changes) = outcome.details.changes.as_ref().filter(|_| kind == Kind::Line && !is_submitted) {
            outcome
                .details
                .notes
                .extend(suggestions(&changes.before, &changes.after).filter(|_| action.verb() == Verb::Fill));
        }
        let verb = match action.verb() {
            Verb::Set if is_typed || kind <= Kind::Text || kind == Kind::Other => Verb::Fill,
            Verb::Set => Verb::Select,
            verb => verb,
        };
        self.last_field = Some(id);
        if matches!(kind, Kind::Line | Kind::Suggesting) && verb == Verb::Fill {
            self.line = Some(uid);
        }
        let after = tab.last_snapshot().and_then(|page| held(uid, &page.document, &mut context.memory.uids));
        self.changed.retain(|earlier| earlier.uid != uid);
        if let Some(before) = before.filter(|before| after.is_some_and(|after| after != *before)) {
            self.changed.push(Changed { index: self.done.len(), uid, before });
        }
        Ok((verb, outcome))
    }

    fn mark_undone(&mut self, context: &mut CommandContext<'_>) {
        let Some(page) = context.session.tabs.current().and_then(|tab| tab.last_snapshot()) else { return };
        for field in self.changed.iter().filter(|field| field.is_undone(&page.document, &mut context.memory.uids)) {
            self.done[field.index].remark = Some(Remark::Undone);
        }
    }

    async fn net(&mut self, context: &mut CommandContext<'_>) -> Result<Option<ActionOutcome>, Failure> {
        let Some(last) = self.done.last() else { return Ok(None) };
        let mut net = match self.seen.unread.take() {
            Some(outcome) => outcome,
            None => {
                let has_navigated = self.done.iter().any(|done| matches!(done.verdict, Verdict::Navigated(_)));
                let verb = match last.item {
                    _ if has_navigated => Verb::Click,
                    Item::Submit => Verb::Fill,
                    Item::Element(_) => last.verb,
                };
                self.start.net_change(context, Some(verb), &self.batch.view, false).await?
            }
        };
        if let Some(mut suspended) = context.memory.suspended.take() {
            // The answer to the dialog then reports all the inputs.
            self.start.rewind(context, &mut suspended);
            suspended.baseline.waits = !self.batch.no_wait;
            context.memory.suspended = Some(suspended);
        }
        if matches!(net.verdict, Verdict::Unchanged | Verdict::Unknown(Doubt::NotWaitedFor)) {
            net.verdict = joint_verdict(&self.done);
        }
        net.details.notes.retain(|note| !matches!(note, Note::CameAndWent(_)));
        net.details.notes.push(Note::CameAndWent(self.start.passing_messages(context)));
        std::mem::take(&mut self.seen).add_to(&mut net);
        Ok(Some(net))
    }
}

/// For a page that ended as it began. An input that did something on the way is still a change.
fn joint_verdict(done: &[Done]) -> Verdict {
    let verdicts = || done.iter().map(|done| &done.verdict);
    if verdicts().any(|verdict| matches!(verdict, Verdict::Changed | Verdict::Navigated(_))) {
        return Verdict::Changed;
    }
    verdicts().find(|verdict| **verdict != Verdict::Unchanged).cloned().unwrap_or(Verdict::Unchanged)
}

impl Seen {
    /// Returns the notes that are about the input's own element.
    fn absorb(&mut self, mut outcome: ActionOutcome) -> Vec<Note> {
        self.earlier.append(&mut outcome.earlier);
        self.busy = None;
        let mut own = Vec::from_iter(outcome.repeats.take().map(|repeats| Note::NoProgress { repeats }));
        for note in std::mem::take(&mut outcome.details.notes) {
            match note {
                Note::Notices(notices) => self.notices.extend(notices),
                Note::PageErrors(errors) => self.errors.extend(errors),
                Note::StillBusy(_) => self.busy = Some(note),
                Note::Appeared(_) => self.notes.push(note),
                // They are read again for the whole run.
                Note::CameAndWent(_) => {}
                note => own.push(note),
            }
        }
        match (&outcome.verdict, outcome.details.changes.take()) {
            (Verdict::Navigated(to), _) => self.tab = outcome.details.tab.map(|tab| (tab, to.tab)).or(self.tab),
            (_, Some(changes)) => changes.effects.into_iter().for_each(|effect| self.keep(effect)),
            (_, None) => self.unread = Some(outcome),
        }
        own
    }

    fn keep(&mut self, effect: Effect) {
        let count = |is_kind: fn(&Effect) -> bool| self.effects.iter().filter(|effect| is_kind(effect)).count();
        let is_full = count(|effect| matches!(effect, Effect::Restyled { .. })) >= MOST_RESTYLINGS;
        let is_cut = count(|effect| matches!(effect, Effect::MoreRestyled)) > 0;
        match effect {
            Effect::Address { .. } => {}
            Effect::Restyled { .. } | Effect::MoreRestyled if is_cut => {}
            Effect::Restyled { .. } if is_full => self.effects.push(Effect::MoreRestyled),
            effect => self.effects.push(effect),
        }
    }

    fn add_to(mut self, net: &mut ActionOutcome) {
        net.earlier.append(&mut self.earlier);
        let notes = [Note::Notices(self.notices), Note::PageErrors(self.errors)];
        net.details.notes.extend(notes.into_iter().chain(self.notes).chain(self.busy));
        if let Some(changes) = &mut net.details.changes {
            changes.effects.append(&mut self.effects);
        }
        if let (Verdict::Navigated(to), Some((tab, change))) = (&mut net.verdict, self.tab) {
            (to.tab, net.details.tab) = (change, Some(tab));
        }
    }
}
