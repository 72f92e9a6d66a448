//! From a script's lines to its steps and blocks.

use browse_protocol::{Command, Error, PageUse, Scope, Target, Traits, VariableUse, limits};

use super::lexer::Line;
use super::variables;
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
    pub kind: Kind,
}

pub enum Kind {
    Step(Step),
    If { target: Target, within: Option<Target>, then: Vec<Node>, otherwise: Vec<Node> },
    Each { target: Target, within: Option<Target>, body: Vec<Node>, end_line: usize },
}

enum Planned {
    Step(Step),
    Block(Block),
}

pub fn plan(lines: &[Line], settings: &Settings) -> Result<Vec<Node>, Error> {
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
    let planned = lines.iter().map(|line| plan_line(line, &mut parser, settings).map_err(|error| locate(line, error)));
    match nest(&mut planned.collect::<Result<Vec<_>, _>>()?.into_iter(), 0)? {
        (nodes, None) => Ok(nodes),
        (_, Some((place, _))) => Err(at(&place, "belongs to no `if` or `each`; remove it")),
    }
}

fn plan_line(line: &Line, parser: &mut Parser, settings: &Settings) -> Result<(Place, Planned), Error> {
    let named = variables::with_names_in_goal(line, parser);
    let line = named.as_ref().unwrap_or(line);
    // This comes first, since an error about the line might quote a part of the value.
    if settings.is_confined_server
        && !line.variables.is_empty()
        && !variables::only_reach_the_site(line, parser, settings)
    {
        let this_line = Traits::new("this line", Scope::Session, PageUse::Independent);
        settings.authorize(&Traits { variables: VariableUse::Elsewhere, ..this_line })?;
    }
    let parsed = parser.parse(&line.words)?;
    let (secrets, planned) = match parsed.job {
        Job::Step(step) => (variables::secrets(line, step.traits().opens, settings), Planned::Step(step)),
        Job::Block(block) => (variables::secrets(line, None, settings), Planned::Block(block)),
        Job::EvalStdin => return Err(invalid("`eval -` has no stdin in a script; put the JavaScript on the line")),
        _ => return Err(invalid(format!("`{}` cannot stand in a script; run it by itself", parsed.name))),
    };
    let settings = Settings { secrets, ..settings.for_step(parsed.flags)? };
    Ok((Place { line: line.number, name: parsed.name, settings }, planned))
}

/// The `else` or `end` at which a run of nodes stopped.
type Closer = Option<(Place, Block)>;

fn nest(lines: &mut impl Iterator<Item = (Place, Planned)>, depth: usize) -> Result<(Vec<Node>, Closer), Error> {
    let mut nodes = Vec::new();
    while let Some((place, planned)) = lines.next() {
        let kind = match planned {
            Planned::Step(step) => Kind::Step(step),
            Planned::Block(closer @ (Block::Else | Block::End)) => return Ok((nodes, Some((place, closer)))),
            Planned::Block(_) if depth == limits::SCRIPT_DEPTH => {
                return Err(at(
                    &place,
                    &format!("is over the limit of {depth} blocks in one another; split the script"),
                ));
            }
            Planned::Block(Block::If { target, within }) => {
                let (then, closer) = nest(lines, depth + 1)?;
                let (otherwise, closer) = match closer {
                    Some((_, Block::Else)) => nest(lines, depth + 1)?,
                    closer => (Vec::new(), closer),
                };
                end_line(&place, closer)?;
                Kind::If { target, within, then, otherwise }
            }
            Planned::Block(Block::Each { target, within }) => {
                let (body, closer) = nest(lines, depth + 1)?;
                Kind::Each { target, within, body, end_line: end_line(&place, closer)? }
            }
        };
        nodes.push(Node { place, kind });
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
    nodes.iter().rposition(|node| !matches!(node.kind, Kind::Step(Step::Send(Command::Close { .. }))))
}

/// Refuses flags of `run` that its last step would ignore.
pub fn check_ending(nodes: &[Node], ending: &Ending) -> Result<(), Error> {
    let Some(node) = last(nodes).map(|index| &nodes[index]).filter(|_| ending.query.is_some()) else { return Ok(()) };
    let takes_query = |step: &Step| match step {
        Step::Send(command) => command.clone().view_mut().is_some(),
        step => matches!(step, Step::Do(_)),
    };
    match &node.kind {
        Kind::Step(step) if !takes_query(step) => Err(at(&node.place, "takes no --query; end with `snapshot <words>`")),
        Kind::If { then, otherwise, .. } => check_ending(then, ending).and(check_ending(otherwise, ending)),
        Kind::Step(_) | Kind::Each { .. } => Ok(()),
    }
}
