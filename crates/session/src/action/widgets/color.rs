//! A colour: by a sample that has it, or by the fields of a picker.

use browse_page::{Field, FieldKind, Palette, match_option};
use browse_protocol::Code;
use browse_view::{clip, quote};

use super::hand::{Hand, refuse, shown_value};
use super::plain;
use crate::failure::Failure;
use crate::outcome::Note;

pub(super) fn is_notation(text: &str) -> bool {
    let is_hex = |digits: &str| [3, 4, 6, 8].contains(&digits.len()) && digits.chars().all(|c| c.is_ascii_hexdigit());
    let is_function = ["rgb", "hsl", "hwb", "lab", "lch", "okl", "color("].iter().any(|name| text.starts_with(name));
    text.strip_prefix('#').is_some_and(is_hex) || is_function && text.ends_with(')')
}

/// Red, green, blue and alpha, each up to 255.
fn channels(hex: &str) -> [u8; 4] {
    [1, 3, 5, 7].map(|at| hex.get(at..at + 2).and_then(|byte| u8::from_str_radix(byte, 16).ok()).unwrap_or(u8::MAX))
}

/// A picker takes the opacity in hundredths, which may round it to the next byte.
fn is_same(a: &str, b: &str) -> bool {
    let (a, b) = (channels(a), channels(b));
    a[..3] == b[..3] && a[3].abs_diff(b[3]) <= 1
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    // `80%` is the opacity of the colour that it has.
    let faded = format!("rgb(from {} r g b / {text})", shown_value(field));
    let text = if text.ends_with('%') { &faded } else { text };
    let read = async |hand: &Hand<'_, '_>| hand.tab.widgets().palette(&hand.element, text, hand.deadline).await;
    let mut palette = read(hand).await?;
    let Some(wanted) = palette.wanted.clone() else {
        let message = format!("{} is no colour; give one such as #ff8800", quote(&clip(text, 60)));
        return Err(refuse(Code::InvalidArguments, message));
    };
    if field.kind == FieldKind::Color {
        return plain::set(hand, field, &wanted).await;
    }
    let held = |field: &Field, palette: &Palette| palette.held.clone().unwrap_or_else(|| shown_value(field));
    if is_notation(&held(field, &palette)) && is_same(&held(field, &palette), &wanted) {
        return Ok(());
    }
    let is_inline = !palette.samples.is_empty();
    if !is_inline {
        hand.open().await?;
        palette = read(hand).await?;
    }
    if let (Some(format), None, []) = (palette.format, palette.text, &palette.channels[..]) {
        plain::set_part(hand, format, "HEX").await?;
        palette = read(hand).await?;
    }
    let entered = enter(hand, &palette, &wanted).await;
    if entered.is_ok() {
        hand.confirm().await?;
    }
    hand.close().await?;
    entered?;
    let field = hand.field().await?;
    // A field that the page has drawn anew shows nothing, and its successor is in the difference.
    if !field.connected {
        hand.input.action.trace.notes.push(Note::Unread);
        hand.finish(None);
        return Ok(());
    }
    let now = held(&field, &read(hand).await?);
    // Some samples do not show which of them is chosen.
    let is_unshown = is_inline && now.is_empty();
    hand.input.action.trace.notes.extend(is_unshown.then_some(Note::Unmarked));
    hand.finish(Some(now).filter(|now| !(is_unshown || is_notation(now) && is_same(now, &wanted))));
    Ok(())
}

async fn enter(hand: &mut Hand<'_, '_>, palette: &Palette, wanted: &str) -> Result<(), Failure> {
    let [red, green, blue, alpha] = channels(wanted);
    if let Some((_, sample)) = palette.samples.iter().find(|(color, _)| is_same(color, wanted)) {
        return hand.click(*sample).await;
    } else if let Some(text) = palette.text {
        let held = hand.on(text).await?.field().await?.value;
        let hex = if palette.alpha.is_some() { &wanted[..7] } else { wanted };
        plain::set_part(hand, text, if held.starts_with(|c: char| c.is_ascii_hexdigit()) { &hex[1..] } else { hex })
            .await?;
    } else if !palette.channels.is_empty() {
        for (&field, channel) in palette.channels.iter().zip([red, green, blue]) {
            plain::set_part(hand, field, &channel.to_string()).await?;
        }
    } else if palette.samples.is_empty() {
        return Err(refuse(
            Code::WrongElement,
            "this picker has no sample or field for a colour; open it, and use its controls",
        ));
    } else {
        let offered: Vec<_> = palette.samples.iter().map(|(color, _)| (color.as_str(), "")).collect();
        match_option(&offered, wanted)?;
    }
    if let Some(field) = palette.alpha {
        let held = hand.on(field).await?.field().await?.value;
        let percent = (f64::from(alpha) / 2.55).round();
        let is_share = held.parse().is_ok_and(|held: f64| held <= 1.0);
        plain::set_part(hand, field, &(if is_share { percent / 100.0 } else { percent }).to_string()).await?;
    }
    Ok(hand.leave().await?)
}
