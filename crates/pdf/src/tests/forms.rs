use super::{FONTS, File, stream, text};

/// Each widget stands on a line of its own, after the label `Field:`. Returns what is read after each label.
fn values(mut file: File, widgets: &[&str]) -> Vec<String> {
    let (mut content, mut annotations) = (String::new(), String::new());
    for (line, widget) in (0..).zip(widgets) {
        let y = 700 - 40 * line;
        content += &text(50, y, "Field:");
        annotations += &format!("<</Subtype/Widget/Rect[150 {} 250 {}]{widget}>>", y - 8, y + 16);
    }
    file.page(&content, &format!("/Annots[{annotations}]"));
    file.read().iter().map(|line| line.strip_prefix("Field:").unwrap_or("?").trim().into()).collect()
}

fn appearance(file: &mut File, words: &str) -> String {
    file.add(&stream(&format!("/Subtype/Form/BBox[0 0 100 24]/Resources<</Font<<{FONTS}>>>>"), &text(2, 8, words)))
}

#[test]
fn a_value_replaces_its_appearance_only_when_a_viewer_would_draw_it_anew() {
    for (is_stale, expected) in [(true, ["950.00", "", "7", "8"]), (false, ["$0.00", "$0.00", "7", "8"])] {
        let mut file = File { catalog: format!("/AcroForm<</NeedAppearances {is_stale}>>"), ..File::default() };
        let (old, blank) = (appearance(&mut file, "$0.00"), appearance(&mut file, ""));
        let widgets = [
            &*format!("/FT/Tx/V(950.00)/AP<</N {old}>>"),
            &format!("/FT/Tx/AP<</N {old}>>"),
            &format!("/FT/Tx/V(7)/AP<</N {blank}>>"),
            "/FT/Tx/V(8)",
        ];
        assert_eq!(values(file, &widgets), expected);
    }
}

#[test]
fn values_are_decoded_inherited_and_kept_whole() {
    let mut file = File::default();
    let top = file.add("<</FT/Tx/V(from above)>>");
    let parent = file.add(&format!("<</Parent {top}>>"));
    let cycle = file.add("<</Parent 6 0 R/FT/Tx>>");
    let long = appearance(&mut file, "far longer than the field that holds it");
    let widgets = [
        "/FT/Tx/V<FEFF005A006F00EB00205C717530>",
        r"/FT/Tx/V(\2405 \204 one\rtwo)",
        &format!("/Parent {parent}"),
        &format!("/Parent {cycle}"),
        &format!("/FT/Tx/AP<</N {long}>>"),
    ];
    let expected = ["Zoë 山田", "€5 — one two", "from above", "", "far longer than the field that holds it"];
    assert_eq!(values(file, &widgets), expected);
}

#[test]
fn a_box_shows_its_state_and_not_the_letter_that_draws_its_tick() {
    let mut file = File::default();
    let tick = appearance(&mut file, "4");
    let group = file.add("<</FT/Btn/Ff 32768/V/b>>");
    let widgets = [
        &*format!("/FT/Btn/AS/Yes/V/Off/AP<</N<</Yes {tick}>>>>"),
        &format!("/FT/Btn/AS/Off/V/Yes/AP<</N<</Yes {tick}>>>>"),
        &format!("/Parent {group}/AP<</N<</a {tick}>>>>"),
        &format!("/Parent {group}/AP<</N<</b {tick}>>>>"),
        "/FT/Btn/V/Yes",
        &format!("/FT/Btn/Ff 65536/AP<</N {tick}>>"),
    ];
    assert_eq!(values(file, &widgets), ["[x]", "[ ]", "[ ]", "[x]", "[x]", "4"]);
}

#[test]
fn a_choice_shows_the_labels_of_what_is_chosen() {
    let options = "/FT/Ch/Opt[[(de)(Germany)][(fr)(France)](Peru)]";
    let widgets = ["/V(fr)", "/V[(de)(Peru)]", "/V(typed)", "/I[2]", ""].map(|value| format!("{options}{value}"));
    let read = values(File::default(), &widgets.each_ref().map(String::as_str));
    assert_eq!(read, ["France", "Germany, Peru", "typed", "Peru", ""]);
}

#[test]
fn passwords_and_hidden_fields_are_not_shown() {
    let mut file = File::default();
    let clear = appearance(&mut file, "hush");
    let parent = file.add("<</FT/Tx/Ff 8192/V(hush)>>");
    let widgets = ["/FT/Tx/Ff 8192/V(hush)", &format!("/Parent {parent}"), "/FT/Tx/F 2/V(hush)", "/FT/Tx/F 32/V(hush)"]
        .map(|widget| format!("{widget}/AP<</N {clear}>>"));
    assert_eq!(values(file, &widgets.each_ref().map(String::as_str)), ["••••", "••••", "", ""]);
}

#[test]
fn a_value_takes_the_place_of_a_printed_line_and_a_box_stays_with_its_label() {
    let mut file = File::default();
    let content = [text(50, 700, "Name: __________"), text(64, 650, "Red"), text(164, 650, "Blue")].concat();
    let annotations = "/Annots[<</FT/Tx/V(Ada)/Rect[86 696 150 712]>>
        <</FT/Btn/AS/Off/Rect[50 648 60 658]>><</FT/Btn/AS/On/Rect[150 648 160 658]>>]";
    file.page(&content, annotations);
    assert_eq!(file.read(), ["Name: Ada", "[ ] Red | [x] Blue"]);
}
