//! Checks that the TypeScript declarations under `js/` and the Rust types have the same fields and variants. tsc, in
//! turn, checks the scripts against the declarations.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

use crate::input::{aim, editor, field, gesture, journal, pointer, remote, scroll, widgets};
use crate::read::{scan, screenshot};
use crate::scripts::{eval, world};
use crate::wait::pending;

type Members<'a> = BTreeSet<&'a str>;

/// A deserializer that records the field or variant names that a derived `Deserialize` passes to it.
struct NameRecorder<'a>(&'a mut Members<'static>);

impl<'de> Deserializer<'de> for NameRecorder<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("only names are recorded"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.extend(names);
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_struct(name, names, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

fn members<T: DeserializeOwned>() -> Members<'static> {
    let mut names = Members::new();
    let _ = T::deserialize(NameRecorder(&mut names));
    names
}

/// The fields of each `interface` and the strings of each union `type`, by name.
fn declared(source: &str) -> BTreeMap<&str, Members<'_>> {
    let mut types = BTreeMap::new();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("interface ") {
            let body = lines.by_ref().take_while(|line| *line != "}").map(str::trim);
            let fields = body.filter(|line| !line.starts_with(['/', '*'])).filter_map(|line| line.split_once(':'));
            types.insert(name.trim_end_matches(" {"), fields.map(|(field, _)| field.trim_end_matches('?')).collect());
        } else if let Some((name, union)) = line.strip_prefix("type ").and_then(|rest| rest.split_once(" =")) {
            // A long union is wrapped over several lines.
            let mut parts = vec![union];
            while parts.last().is_some_and(|part| !part.ends_with(';')) {
                parts.push(lines.next().expect("a type ends with a semicolon"));
            }
            types.insert(name, parts.iter().flat_map(|part| part.split('"').skip(1).step_by(2)).collect());
        }
    }
    types
}

fn assert_same(source: &str, rust: &[(&str, Members<'_>)]) {
    let mut declared = declared(source);
    for (name, members) in rust {
        assert_eq!(declared.remove(name).as_ref(), Some(members), "{name} differs between TypeScript (left) and Rust");
    }
    assert_eq!(declared, BTreeMap::new(), "these declarations are not checked against a Rust type");
}

#[test]
fn facts_have_the_same_fields_on_both_sides() {
    let rust = [
        ("ElementFacts", members::<browse_view::ElementFacts>()),
        ("Display", members::<browse_view::Display>()),
        ("Clickable", members::<browse_view::Clickable>()),
        ("Region", members::<browse_view::Region>()),
        ("Look", members::<browse_view::Look>()),
        ("Editing", members::<browse_view::Editing>()),
        ("Gap", members::<browse_view::Gap>()),
        ("Painted", members::<browse_view::Painted>()),
        ("PaintedNode", members::<browse_view::PaintedNode>()),
        ("WidgetFacts", members::<browse_view::WidgetFacts>()),
        ("WidgetKind", members::<browse_view::WidgetKind>()),
        ("Canvas", members::<browse_view::Canvas>()),
        ("DrawnText", members::<browse_view::CanvasText>()),
    ];
    assert_same(include_str!("../../js/facts.d.ts"), &rust);
}

#[test]
fn replies_have_the_same_fields_on_both_sides() {
    let rust = [
        ("Point", members::<gesture::Point>()),
        ("Requirements", members::<aim::Requirements>()),
        ("HitTest", members::<aim::HitTest>()),
        ("Refusal", members::<aim::Refusal>()),
        ("Sighting", members::<journal::Sighting>()),
        ("Portion", members::<journal::Portion>()),
        ("Located", members::<journal::Located>()),
        ("LocatorPart", members::<browse_view::LocatorPart>()),
        ("LocateBy", members::<browse_view::LocateBy>()),
        ("Purpose", members::<field::Purpose>()),
        ("Field", members::<field::Field>()),
        ("FieldKind", members::<field::FieldKind>()),
        ("DatePart", members::<field::DatePart>()),
        ("DateUnit", members::<field::DateUnit>()),
        ("EditorText", members::<editor::EditorText>()),
        ("NativeOption", members::<field::NativeOption>()),
        ("Widget", members::<widgets::Widget>()),
        ("Popup", members::<widgets::Popup>()),
        ("Spot", members::<aim::Spot>()),
        ("Track", members::<widgets::Track>()),
        ("Calendar", members::<widgets::Calendar>()),
        ("CalendarLevel", members::<widgets::CalendarLevel>()),
        ("CalendarStep", members::<widgets::CalendarStep>()),
        ("Entry", members::<widgets::Entry>()),
        ("Clock", members::<widgets::Clock>()),
        ("Branch", members::<widgets::Branch>()),
        ("Palette", members::<widgets::Palette>()),
        ("InlineEditor", members::<widgets::InlineEditor>()),
        ("Transfer", members::<widgets::Transfer>()),
        ("DropPlace", members::<widgets::DropPlace>()),
        ("HoverState", members::<pointer::HoverState>()),
        ("InputReceipt", members::<pointer::InputReceipt>()),
        ("PressResult", members::<pointer::PressResult>()),
        ("MissedRelease", members::<pointer::MissedRelease>()),
        ("ScrollPosition", members::<scroll::ScrollPosition>()),
        ("ScrollStart", members::<scroll::ScrollStart>()),
        ("Scan", members::<scan::Scan>()),
        ("SinceTree", members::<scan::SinceTree>()),
        ("Unchanged", members::<scan::Unchanged>()),
        ("Observations", members::<scan::Observations>()),
        ("Restyling", members::<scan::Restyling>()),
        ("ListedOption", members::<remote::ListedOption>()),
        ("Area", members::<screenshot::Area>()),
        ("Serialized", members::<eval::Serialized>()),
        ("SerializedKind", members::<eval::SerializedKind>()),
        ("Presence", members::<world::Presence>()),
        ("Activity", members::<pending::Activity>()),
        ("Unfinished", members::<pending::Unfinished>()),
        ("PageMessage", members::<crate::timeline::PageMessage>()),
    ];
    assert_same(include_str!("../../js/replies.d.ts"), &rust);
}
