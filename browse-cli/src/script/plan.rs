//! From a script's lines to its steps and blocks.

use std::collections::HashSet;

use browse_protocol::{Command, Error, PageUse, Scope, Traits, VariableUse, limits};

use super::lexer::Line;
use super::names::declared_in;
use super::variables;
use crate::args::late::{self, Values};
use crate::args::{Block, Ending, Job, Parser, Step};
use crate::errors::invalid;
use crate::settings::Settings;

/// Where a step or a block stands, and the flags that hold for it.
#[derive(Clone)]
pub struct Place {
    pub line: usize,
    pub name: String,
    pub settings: Settings,
}

pub struct Node {
    pub place: Place,
    pub head: Planned,
    /// Set if it has values that are only known as it runs. It is then planned again with them.
    pub late: Option<Line>,
    /// The steps of an `each`, or the first part of an `if`.
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
    pub end_line: usize,
}

#[derive(Clone)]
pub enum Planned {
    Step(Step),
    Block(Block),
}

impl Node {
    /// Itself and all the nodes inside it.
    fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.body.iter().chain(&self.otherwise).flat_map(Self::all)).collect()
    }
}

/// `columns` are those of `--csv`.
pub fn plan(lines: &[Line], columns: &[String], settings: &Settings) -> Result<Vec<Node>, Error> {
    if lines.is_empty() {
        return Err(invalid("the script has no commands; give one a line, as on the command line"));
    }
    if lines.len() > limits::SCRIPT_STEPS {
        return Err(invalid(format!("the script is over the limit of {} steps; split it", limits::SCRIPT_STEPS)));
    }
    let mut parser = Parser::new();
    let locate = |line: &Line, error: Error| {
        let hint = if line.tight_comment { " (a word that starts with # is a comment unless quoted)" } else { "" };
        let before = if line.number > lines[0].number { " (no step has run)" } else { "" };
        Error { message: format!("line {}: {}{hint}{before}", line.number, error.message), ..error }
    };
    let mut known: HashSet<String> = columns.iter().cloned().collect();
    let mut node = |line: &Line| {
        let names = late_names(line);
        if let Some(name) = names.iter().find(|name| !known.contains(**name)) {
            return Err(invalid(format!("${name} is used before `get --as {name}` sets it; move that step up")));
        }
        known.extend(declared_in(&line.words));
        let with = |value: &str| names.iter().map(|name| ((*name).to_owned(), value.to_owned())).collect();
        let mut plan_with = |value: &str| plan_line(line, &with(value), &mut parser, settings);
        // Whatever a value is for, one of these fits there.
        let (place, head) = plan_with("1").or_else(|error| plan_with("http://variable.invalid/").map_err(|_| error))?;
        let late = (!names.is_empty()).then(|| line.clone());
        Ok(Node { place, head, late, body: Vec::new(), otherwise: Vec::new(), end_line: 0 })
    };
    let planned = lines.iter().map(|line| node(line).map_err(|error| locate(line, error)));
    match nest(&mut planned.collect::<Result<Vec<_>, _>>()?.into_iter(), 0)? {
        (nodes, None) => Ok(nodes),
        (_, Some((place, _))) => Err(at(&place, "belongs to no `if` or `each`; remove it")),
    }
}

/// The names of a line's placeholders.
pub fn late_names(line: &Line) -> Vec<&str> {
    line.variables.iter().filter_map(|used| late::name_in(&used.value)).collect()
}

/// `values` has one for each of the line's placeholders.
pub fn plan_line(
    line: &Line,
    values: &Values,
    parser: &mut Parser,
    settings: &Settings,
) -> Result<(Place, Planned), Error> {
    let mut line = line.clone();
    line.variables.retain(|used| late::name_in(&used.value).is_none());
    let line = &variables::with_names_in_goal(&line, values, parser).unwrap_or(line);
    // This comes first, since an error about the line might quote a part of the value.
    if settings.is_confined_server
        && !line.variables.is_empty()
        && !variables::only_reach_the_site(line, values, parser, settings)
    {
        let this_line = Traits::new("this line", Scope::Session, PageUse::Independent);
        settings.authorize(&Traits { variables: VariableUse::Elsewhere, ..this_line })?;
    }
    let parsed = parser.parse_with(&line.words, values)?;
    let (mut secrets, planned) = match parsed.job {
        Job::Step(step) => (variables::secrets(line, step.traits().opens, settings), Planned::Step(step)),
        Job::Block(block) => (variables::secrets(line, None, settings), Planned::Block(block)),
        Job::EvalStdin => return Err(invalid("`eval -` has no stdin in a script; put the JavaScript on the line")),
        _ => return Err(invalid(format!("`{}` cannot stand in a script; run it by itself", parsed.name))),
    };
    let opens = if let Planned::Step(step) = &planned { step.traits().opens } else { None };
    secrets.extend(variables::secret_values(values, opens));
    let settings = Settings { secrets, ..settings.for_step(parsed.flags)? };
    Ok((Place { line: line.number, name: parsed.name, settings }, planned))
}

/// The `else` or `end` at which a run of nodes stopped.
type Closer = Option<(Place, Block)>;

fn nest(lines: &mut impl Iterator<Item = Node>, depth: usize) -> Result<(Vec<Node>, Closer), Error> {
    let mut nodes = Vec::new();
    while let Some(mut node) = lines.next() {
        match &node.head {
            Planned::Step(_) => {}
            Planned::Block(closer @ (Block::Else | Block::End)) => {
                return Ok((nodes, Some((node.place, closer.clone()))));
            }
            Planned::Block(_) if depth == limits::SCRIPT_DEPTH => {
                let problem = format!("is over the limit of {depth} blocks in one another; split the script");
                return Err(at(&node.place, &problem));
            }
            Planned::Block(opener) => {
                let mut closer;
                (node.body, closer) = nest(lines, depth + 1)?;
                if matches!((opener, &closer), (Block::If { .. }, Some((_, Block::Else)))) {
                    (node.otherwise, closer) = nest(lines, depth + 1)?;
                }
                node.end_line = end_line(&node.place, closer)?;
            }
        }
        nodes.push(node);
    }
    Ok((nodes, None))
}

fn end_line(opener: &Place, closer: Closer) -> Result<usize, Error> {
    match closer {
        Some((place, Block::End)) => Ok(place.line),
        Some((place, _)) => Err(at(&place, "belongs to no `if`; remove it")),
        None => Err(at(opener, "has no `end`; put one after its last step")),
    }
}

fn at(place: &Place, problem: &str) -> Error {
    invalid(format!("line {}: `{}` {problem}", place.line, place.name))
}

/// The node that prints in full. A trailing `close` does not count as the last.
pub fn last(nodes: &[Node]) -> Option<usize> {
    nodes.iter().rposition(|node| !matches!(node.head, Planned::Step(Step::Send(Command::Close { .. }))))
}

/// Whether it is, or holds, an `extract` or a `get` that prints.
pub fn prints_data(node: &Node) -> bool {
    let is_data = |node: &Node| {
        matches!(node.head, Planned::Step(Step::Send(Command::Extract(_) | Command::Get { variable: None, .. })))
    };
    node.all().into_iter().any(is_data)
}

pub fn ends_with_data(nodes: &[Node]) -> bool {
    last(nodes).map(|index| &nodes[index]).is_some_and(|node| match node.head {
        Planned::Block(Block::If { .. }) => ends_with_data(&node.body) || ends_with_data(&node.otherwise),
        _ => prints_data(node),
    })
}

/// The name and the value of each environment variable that is a secret on some line.
pub fn secrets(nodes: &[Node]) -> Vec<(String, String)> {
    let of_node = |node: &Node| {
        let late = node.late.as_ref().map(late_names).unwrap_or_default();
        let secrets = node.place.settings.secrets.iter().filter(|(name, _)| !late.contains(&name.as_str()));
        secrets.map(|(name, value)| (name.clone(), value.expose().to_owned())).collect::<Vec<_>>()
    };
    nodes.iter().flat_map(Node::all).flat_map(of_node).collect()
}

/// Refuses flags of `run` that its last step would ignore.
pub fn check_ending(nodes: &[Node], ending: &Ending) -> Result<(), Error> {
    let Some(node) = last(nodes).map(|index| &nodes[index]).filter(|_| ending.query.is_some()) else { return Ok(()) };
    let takes_query = |step: &Step| match step {
        Step::Send(command) => command.clone().view_mut().is_some(),
        step => matches!(step, Step::Do(_)),
    };
    match &node.head {
        Planned::Step(step) if !takes_query(step) => {
            Err(at(&node.place, "takes no --query; end with `snapshot <words>`"))
        }
        Planned::Block(Block::If { .. }) => check_ending(&node.body, ending).and(check_ending(&node.otherwise, ending)),
        Planned::Step(_) | Planned::Block(_) => Ok(()),
    }
}
