//! One request with parallel typed questions, in the subset that hosted and local System One servers all take.

use serde_json::{Map, Value, json};

use super::exchange::{Call, Decision, Failure, RULES, Ranked, Text, Usage, redacted};
use super::http::Client;
use crate::goal::questions::{Choice, Kind, Operation, Questions};

const OPERATION: &str = "operation";
const TEXT: &str = "text_value";
const MET: &str = "met";
/// Probabilities are rounded to two decimals.
const ROUNDING: f64 = 0.005;
const EPSILON: f64 = 1e-9;

/// An option's key, its description and what it stands for.
type Options<T> = Vec<(String, String, T)>;

pub fn choose(
    client: &Client,
    questions: &Questions,
    asks_for_text: bool,
    call: &Call<'_>,
    usage: &mut Usage,
) -> Result<Decision, Failure> {
    let operations: Options<_> = (questions.operations.iter())
        .map(|operation| (operation.words().0.to_owned(), operation.words().1.to_owned(), *operation))
        .collect();
    let targets = |kind| -> Options<_> {
        questions.of_kind(kind).map(|choice| (choice.key.clone(), choice.description.clone(), choice.clone())).collect()
    };
    let texts = if asks_for_text && !targets(Kind::Type).is_empty() { texts(questions) } else { Vec::new() };

    let mut asked = Map::new();
    let instructions = format!("Which kind of step brings the goal nearer now? {RULES}");
    add_choice(&mut asked, OPERATION, &instructions, &operations, &str::to_owned);
    for kind in Kind::ALL {
        add_choice(&mut asked, kind.words().0, kind.words().1, &targets(kind), call.redact);
    }
    let instructions = "Suppose the next step gives a value to the first field that needs one. Which value?";
    add_choice(&mut asked, TEXT, instructions, &texts, call.redact);
    if questions.asks_if_met {
        asked.insert(
            MET.into(),
            json!({ "type": "noul", "instructions": "Do the page and the steps show that the whole goal is met?" }),
        );
    }
    let body =
        json!({ "model": client.server.model, "state": redacted(questions.state.clone(), call), "questions": asked });
    let reply = client.post(&body, call, usage)?;

    let unusable = |name: &str, problem: &str| unusable(client, name, problem);
    let answer = |name: &str| &reply["answers"][name];
    let operations = ranked(answer(OPERATION), operations).map_err(|problem| unusable(OPERATION, problem))?;
    // Only the answers that are used are checked.
    let mut decision = Decision { targets: Vec::new(), texts: Vec::new(), met: None, operations };
    let operation = decision.operations[0].0;
    if let Some(kind) = operation.kind() {
        let name = kind.words().0;
        decision.targets = ranked(answer(name), targets(kind)).map_err(|problem| unusable(name, problem))?;
    }
    if operation == Operation::TypeText {
        decision.texts = ranked(answer(TEXT), texts).map_err(|problem| unusable(TEXT, problem))?;
    }
    if operation == Operation::Done && questions.asks_if_met {
        let met = probability(&answer(MET)["noul"]).filter(|_| answer(MET)["type"] == "noul");
        decision.met = Some(met.ok_or_else(|| unusable(MET, "is no probability"))?);
    }
    Ok(decision)
}

/// A request of its own, since these texts depend on the field.
pub fn pick_text(
    client: &Client,
    questions: &Questions,
    field: &Choice,
    (texts, has_more): (&[String], bool),
    call: &Call<'_>,
    usage: &mut Usage,
) -> Result<Ranked<Option<usize>>, Failure> {
    let numbered = texts.iter().enumerate().map(|(nth, text)| (text_key(nth), text.clone(), Some(nth)));
    let options: Options<_> = numbered.chain([none_of_these(has_more, None)]).collect();
    let (mut state, mut asked) = (questions.state.clone(), Map::new());
    state["field"] = json!(field.description);
    add_choice(
        &mut asked,
        TEXT,
        "The next step changes `field`. Which of these does the goal want?",
        &options,
        call.redact,
    );
    let body = json!({ "model": client.server.model, "state": redacted(state, call), "questions": asked });
    let reply = client.post(&body, call, usage)?;
    ranked(&reply["answers"][TEXT], options).map_err(|problem| unusable(client, TEXT, problem))
}

fn unusable(client: &Client, name: &str, problem: &str) -> Failure {
    Failure::Other(format!("{} gave an answer to `{name}` that {problem}; try again, or another model", client.label()))
}

fn text_key(nth: usize) -> String {
    format!("t{}", nth + 1)
}

fn none_of_these<T>(has_more: bool, option: T) -> (String, String, T) {
    ("NONE".into(), if has_more { "(none of these; show others)" } else { "(none of these)" }.into(), option)
}

fn texts(questions: &Questions) -> Options<Text> {
    let values = questions.values.iter().enumerate();
    let mut texts: Options<_> =
        values.map(|(nth, text)| (text_key(nth), text.clone(), Text::Given(text.clone()))).collect();
    let part = "(keep the field's text, and replace, add or remove only a part of it)";
    texts.extend(questions.has_text.then(|| ("PART".into(), part.into(), Text::Part)));
    texts.push(("EMPTY".into(), "(empty the field)".into(), Text::Given(String::new())));
    texts.push(none_of_these(!questions.other_values.is_empty(), Text::Other));
    texts
}

/// Some servers refuse a choice with one option, so that is not asked.
fn add_choice<T>(
    asked: &mut Map<String, Value>,
    name: &str,
    instructions: &str,
    options: &Options<T>,
    redact: &dyn Fn(&str) -> String,
) {
    if options.len() > 1 {
        let criteria: Map<_, _> =
            options.iter().map(|(key, description, _)| (key.clone(), json!(redact(description)))).collect();
        asked.insert(name.into(), json!({ "type": "choice", "instructions": instructions, "criteria": criteria }));
    }
}

fn probability(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| (0.0..=1.0).contains(number))
}

/// `confidence` is not read, since servers compute it differently.
fn ranked<T>(answer: &Value, options: Options<T>) -> Result<Ranked<T>, &'static str> {
    if options.len() < 2 {
        return Ok(options.into_iter().map(|(.., option)| (option, 1.0)).collect());
    }
    if answer["type"] != "choice" {
        return Err("is missing, or is no choice");
    }
    let chosen = options.iter().position(|(key, ..)| answer["choice"] == **key).ok_or("is not among the options")?;
    let given = answer["probabilities"].as_object().ok_or("has no probabilities")?;
    let count = options.len() as f64;
    let with_probability =
        |(key, _, option): (String, String, T)| Some((option, given.get(&key).map_or(Some(0.0), probability)?));
    let mut ranked: Ranked<T> = options
        .into_iter()
        .map(with_probability)
        .collect::<Option<_>>()
        .ok_or("has a number that is no probability")?;
    if (ranked.iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() > 0.02 + ROUNDING * count + EPSILON {
        return Err("has probabilities that do not add up");
    }
    ranked.swap(0, chosen);
    ranked[1..].sort_by(|a, b| b.1.total_cmp(&a.1));
    if ranked[0].1 + 2.0 * ROUNDING + EPSILON < ranked[1].1 { Err("is not its likeliest option") } else { Ok(ranked) }
}
