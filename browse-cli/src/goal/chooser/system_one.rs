//! One request with parallel typed questions, in the subset that hosted and local System One servers all take.

use serde_json::{Map, Value, json};

use super::exchange::{Call, Decision, Failure, RULES, Ranked, Usage, redacted};
use super::http::Client;
use crate::goal::questions::{Kind, Operation, Questions};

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
    let instructions = "Suppose the next step types into the first field that needs a text. Which text?";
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

    let unusable = |name: &str, problem: &str| {
        Failure::Other(format!(
            "{} gave an answer to `{name}` that {problem}; try again, or another model",
            client.label()
        ))
    };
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

fn texts(questions: &Questions) -> Options<Option<String>> {
    let spans = questions
        .values
        .iter()
        .enumerate()
        .map(|(nth, text)| (format!("t{}", nth + 1), text.clone(), Some(text.clone())));
    let others = [("EMPTY", "(empty the field)", Some(String::new())), ("NONE", "(none of these)", None)];
    spans.chain(others.map(|(key, description, text)| (key.to_owned(), description.to_owned(), text))).collect()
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
