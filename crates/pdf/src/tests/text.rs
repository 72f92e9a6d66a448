use super::{File, read_page, text};

/// Each part has its size and its rise.
fn line(parts: &[(i32, i32, &str)]) -> String {
    let parts: String =
        parts.iter().map(|(size, rise, words)| format!("/F {size} Tf {rise} Ts ({words}) Tj ")).collect();
    read_page(&format!("BT 50 700 Td {parts} ET")).join("\n")
}

#[test]
fn raised_lowered_and_smaller_runs_do_not_run_into_their_neighbours() {
    assert_eq!(line(&[(10, 0, "$19"), (6, 4, "99"), (10, 0, " or 10"), (10, 4, "-6")]), "$19^99 or 10^-6");
    assert_eq!(line(&[(10, 0, "H"), (8, -5, "2"), (10, 0, "O x"), (7, 4, "n+1"), (10, 0, "y")]), "H_2O x^(n+1)y");
    assert_eq!(line(&[(7, 4, "1"), (10, 0, "Net of tax")]), "^1 Net of tax");
    assert_eq!(line(&[(12, 18, "$"), (40, 0, "24"), (12, 22, "95")]), "$24^95");
    assert_eq!(line(&[(20, 0, "$7"), (10, 0, "49")]), "$7 49");
    assert_eq!(line(&[(10, 0, "1"), (7, 4, "st"), (10, 0, " prize"), (7, 4, "*")]), "1st prize*");
}

#[test]
fn a_superscript_that_is_drawn_last_finds_its_place() {
    let page = text(50, 700, "10") + &text(66, 700, " units") + "BT /F 7 Tf 62 704 Td (6) Tj ET";
    assert_eq!(read_page(&page), ["10^6 units"]);
}

#[test]
fn small_caps_and_drop_caps_stay_in_their_words() {
    assert_eq!(line(&[(10, 0, "S"), (7, 0, "MALL "), (10, 0, "C"), (7, 0, "APS")]), "SMALL CAPS");
    let cap = "BT /F 45 Tf 50 676 Td (O) Tj ET\n";
    let lines = [
        text(78, 700, "nce there was a paragraph that"),
        text(78, 688, "had three lines beside its cap"),
        text(78, 676, "and one more line that went on"),
        text(50, 664, "under it."),
    ]
    .concat();
    let whole =
        "Once there was a paragraph that had three lines beside its cap and one more line that went on under it.";
    assert_eq!(read_page(&format!("{cap}{lines}")), [whole]);
    assert_eq!(read_page(&format!("{lines}{cap}")), [whole]);
}

#[test]
fn actual_text_replaces_its_glyphs() {
    let read = |spans: &str| read_page(&format!("BT /F 10 Tf 50 700 Td (a) Tj {spans} (z) Tj ET")).join("\n");
    assert_eq!(read("/Span<</ActualText<FEFF65E5672C>>>BDC (xyz) Tj EMC"), "a日本z");
    assert_eq!(read("/Span<</ActualText(1)>>BDC /Span<</ActualText(2)>>BDC (x) Tj EMC (y) Tj EMC"), "a1z");
    assert_eq!(read("/Span<</ActualText(b )>>BDC /X BMC (x) Tj EMC (y) Tj EMC"), "ab z");
    assert_eq!(read("/Span<</ActualText()>>BDC (x) Tj EMC"), "a z");
    let drawing = "/Span<</ActualText(Acme)>>BDC 50 700 30 10 re f EMC ";
    assert_eq!(read_page(&format!("{drawing}{}", text(85, 700, "Ltd"))), ["Acme Ltd"]);
}

#[test]
fn actual_text_is_found_in_the_structure_though_that_has_cycles() {
    let mut file = File::default();
    let element = file.add("<</S/Span/P 4 0 R/ActualText(right)>>");
    let tree = file.add(&format!("<</Kids[5 0 R]/Nums[7[null {element} {element}]]>>"));
    file.catalog = format!("/StructTreeRoot<</ParentTree {tree}>>");
    let spans = "/P<</MCID 0>>BDC (all ) Tj EMC /Span<</MCID 1>>BDC (wr) Tj EMC /Span<</MCID 2>>BDC (ong) Tj EMC";
    file.page(&format!("BT /F 10 Tf 50 700 Td {spans} ET"), "/StructParents 7");
    assert_eq!(file.read(), ["all right"]);
}

#[test]
fn right_to_left_text_is_read_with_its_numbers_and_brackets() {
    let read = |drawn: &str| read_page(&format!("BT /R 10 Tf 50 700 Td {drawn} Tj ET")).join("\n");
    assert_eq!(read("(DC 30 20 10 BA)"), "אב 10 20 30 גד");
    assert_eq!(read("(15% DC 12.50 BA)"), "אב 12.50 גד 15%");
    assert_eq!(read("(FE one two 3 DCBA)"), "אבגד one two 3 הו");
    assert_eq!(read("(see BA for 10 20)"), "see אב for 10 20");
    assert_eq!(read("(IH 12-05-2024 HG)"), "تث 2024-05-12 ثج");
    // A bracket may be named by its shape, by its meaning, or by one of them for both of a pair.
    for drawn in ["(FE [DC] BA)", "(FE ]DC[ BA)", "(FE [DC[ BA)"] {
        assert_eq!(read(drawn), "אב [גד] הו");
    }
    assert_eq!(read("(A) Tj -6 0 Td (B) Tj -18 0 Td (10) Tj -18 0 Td (DC)"), "אב 10 גד");
}

#[test]
fn a_right_to_left_page_is_read_from_its_right_column() {
    let read = |page: String| read_page(&page.replace("/F", "/R"));
    assert_eq!(read(text(50, 700, "12.50") + &text(400, 700, "CBA")), ["אבג | 12.50"]);
    // The last line of a paragraph is short, and starts at the right.
    let column = |x: i32, word: &str| {
        let full = [word; 7].join(" ");
        text(x, 700, &full) + &text(x, 688, &full) + &text(x + 144, 676, word)
    };
    let expected = format!("{} | {}", ["אבג"; 15].join(" "), ["דהו"; 15].join(" "));
    assert_eq!(read(column(350, "CBA") + &column(50, "FED")), [expected]);
}

fn clipped(x: i32, y: i32, words: &str) -> String {
    format!("q {x} {} 60 14 re W n {} Q\n", y - 3, text(x, y, words))
}

#[test]
fn a_clipped_cell_is_cut_and_its_neighbours_keep_their_columns() {
    let rows = [["Id", "Name", "Sum"], ["1", "A name that is far too long", "2.00"], ["0123456789", "exactly 10", "3"]];
    let cells =
        (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row).map(move |(x, cell)| (50 + 60 * x, 700 - 14 * y, cell)));
    let page: String = cells.map(|(x, y, cell)| clipped(x, y, cell)).collect();
    assert_eq!(read_page(&page), ["#Id,Name,Sum\n1,A name tha…,2.00\n0123456789,exactly 10,3"]);
}

#[test]
fn only_what_no_clip_shows_is_dropped() {
    let within = |area: &str, drawn: String| format!("q {area} re W n {drawn} Q ");
    assert_eq!(read_page(&within("50 697 99 14", text(50, 700, "seen") + &text(50, 686, "unseen"))), ["seen"]);
    assert_eq!(read_page(&within("62 697 99 14", text(50, 700, "123456"))), ["…3456"]);
    let words = within("50 697 18 14", text(50, 700, "one")) + &within("74 697 18 14", text(74, 700, "two"));
    assert_eq!(read_page(&words), ["one two"]);
}
