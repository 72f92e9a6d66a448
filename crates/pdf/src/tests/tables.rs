use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use super::{read_page, read_pages, text};

const HEADER: &str = "Id,Name,Qty,Sum";

/// Draws rows of cells that are separated by commas, 20 apart from `top` down.
fn grid(top: i32, rows: &[String]) -> String {
    let cells = (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.split(',')).map(move |(x, cell)| (x, y, cell)));
    cells.map(|(x, y, cell)| text(50 + 120 * x, top - 20 * y, cell)).collect()
}

/// Some have one empty cell, and some have two.
fn records(ids: std::ops::Range<i32>) -> Vec<String> {
    let record = |id: i32| match id % 5 {
        2 => format!("{id},Item,,{id}.50"),
        4 => format!("{id},,,{id}.50"),
        _ => format!("{id},Item,3,{id}.50"),
    };
    ids.map(record).collect()
}

fn under(header: &str, records: Vec<String>) -> Vec<String> {
    [vec![header.into()], records].concat()
}

fn table(header: &str, records: Vec<String>) -> String {
    format!("#{}", under(header, records).join("\n"))
}

fn tables(pages: &[String]) -> Vec<String> {
    read_pages(pages).into_iter().filter(|block| block.contains('\n')).collect()
}

#[test]
fn a_table_is_joined_past_running_headers_and_page_numbers_with_or_without_its_header() {
    for repeats in [true, false] {
        let page = |number: i32, ids| {
            let rows = if repeats || number == 1 { under(HEADER, records(ids)) } else { records(ids) };
            grid(770, &["Acme,Stock,May,Draft".into()]) + &grid(720, &rows) + &text(280, 30, &format!("Seite {number}"))
        };
        let (head, note) = ("Acme | Stock | May | Draft", "(The rows here are in the table on page 1.)");
        let read = read_pages(&[page(1, 0..30), page(2, 30..59), page(3, 59..61)]);
        let whole = table(HEADER, records(0..61));
        assert_eq!(read, [head, &whole, "Seite 1", head, note, "Seite 2", head, note, "Seite 3"]);
    }
}

#[test]
fn pages_that_end_early_or_are_shifted_are_joined_and_equal_records_all_stay() {
    let short = [grid(700, &under(HEADER, records(0..4))), grid(700, &records(5..9))];
    assert_eq!(tables(&short), [table(HEADER, [records(0..4), records(5..9)].concat())]);
    let same = vec![String::from("1,Tea,2,3.00"); 30];
    let page = grid(700, &under(HEADER, same.clone()));
    let shifted = format!("1 0 0 1 30 0 cm {page}");
    assert_eq!(tables(&[page.clone(), shifted, page]), [table(HEADER, [&same[..], &same, &same].concat())]);
}

#[test]
fn a_total_that_is_repeated_on_each_page_is_given_once() {
    let with_total = |ids| [records(ids), vec!["Total,,9,99.00".into()]].concat();
    let pages = [0..30, 30..34].map(|ids| grid(700, &under(HEADER, with_total(ids))));
    assert_eq!(tables(&pages), [table(HEADER, with_total(0..34))]);
}

#[test]
fn different_tables_are_not_joined() {
    let (full, first) = (grid(700, &under(HEADER, records(0..31))), table(HEADER, records(0..31)));
    let other = "No,Who,Days,Fee";
    let second = |header| grid(700, &under(header, records(40..44)));
    assert_eq!(tables(&[full.clone(), second(other)]), [first.clone(), table(other, records(40..44))]);
    let both = [first.clone(), table(HEADER, records(40..44))];
    assert_eq!(tables(&[full.clone(), text(50, 720, "Returns") + &second(HEADER)]), both);
    assert_eq!(tables(&[full.clone() + &text(50, 55, "That is all of the stock."), second(HEADER)]), both);
    let moved = format!("1 0 0 1 45 0 cm {}", grid(700, &records(40..44)));
    assert_eq!(tables(&[full, moved]), [first, records(40..44).join("\n")]);

    let titled = |number| text(50, 730, &format!("Table {number}")) + &second(HEADER);
    assert_eq!(tables(&[titled(1), titled(2)]).len(), 2);
    assert_eq!(tables(&[second(HEADER) + &grid(560, &under(other, records(0..4)))]).len(), 2);
}

#[test]
fn a_header_in_another_font_starts_another_table_of_words() {
    let words = |header: &str| grid(700, &[header.into()]).replace("/F", "/B") + &grid(680, &vec!["a,b,c".into(); 30]);
    assert_eq!(tables(&[words("Name,Town,Role"), words("Pet,Kind,Food")]).len(), 2);
    assert_eq!(tables(&[words("Name,Town,Role"), grid(700, &vec!["d,e,f".into(); 3])]).len(), 1);
}

#[test]
fn a_cell_keeps_its_column_under_an_empty_heading_or_aligned_to_the_right() {
    let page = [
        text(50, 700, "      Name      Debit       Credit      Note"),
        text(50, 680, "1     Tea              5"),
        text(50, 660, "2     Milk                          7   paid"),
    ];
    assert_eq!(read_page(&page.concat()), ["#,Name,Debit,Credit,Note\n1,Tea,5,,\n2,Milk,,7,paid"]);
}

#[test]
fn a_ruled_line_parts_cells_that_nearly_touch() {
    let row = |y, cells: [&str; 3]| text(50, y, cells[0]) + &text(72, y, cells[1]) + &text(94, y, cells[2]);
    let page =
        row(700, ["Day", "Qty", "Sum"]) + &row(686, ["Mon", "100", "250"]) + "70 680 m 70 712 l 92 680 m 92 712 l S";
    assert_eq!(read_page(&page), ["#Day,Qty,Sum\nMon,100,250"]);
}

/// Draws each cell at its own `x`, in rows that are 14 apart.
fn placed(rows: &[&[(i32, &str)]]) -> String {
    (0..).zip(rows).flat_map(|(y, row)| row.iter().map(move |(x, cell)| text(*x, 700 - 14 * y, cell))).collect()
}

#[test]
fn columns_that_are_half_a_letter_apart_are_parted_without_a_ruled_line() {
    // The last column is aligned to the right.
    let table = |name| {
        placed(&[
            &[(50, "Day"), (73, "Article"), (120, "Sum")],
            &[(50, "Mon"), (73, name), (120, "250")],
            &[(50, "Tue"), (73, "Biscuit"), (126, "75")],
            &[(50, "Wed"), (73, "Milk"), (120, "100")],
        ])
    };
    // With the second name, the file draws no space at all.
    for name in ["Red tea", "Rooibos"] {
        assert_eq!(
            read_page(&table(name)),
            [format!("#Day,Article,Sum\nMon,{name},250\nTue,Biscuit,75\nWed,Milk,100")]
        );
    }
}

#[test]
fn spaces_that_line_up_by_chance_and_the_numbers_of_a_list_part_no_cells() {
    let prose = placed(&[
        &[(50, "One"), (73, "may"), (96, "be"), (113, "wrong")],
        &[(50, "Two"), (73, "can"), (96, "agree"), (131, "on")],
        &[(50, "Six"), (73, "are"), (96, "a"), (107, "crowd")],
    ]);
    assert_eq!(read_page(&prose), ["One may be wrong", "Two can agree on", "Six are a crowd"]);
    // The gap after a sentence is wider than a space, and here has spaces over and under it.
    let words = |y, parts: [(i32, &str); 5]| parts.map(|(x, word)| text(x, y, word)).concat();
    let even = |y| words(y, [(52, "aa"), (67, "bbb"), (88, "cc"), (103, "ddd"), (124, "ee")]);
    let sentences = words(688, [(50, "a"), (59, "bbb."), (88, "c"), (97, "ddd."), (126, "ee")]);
    assert_eq!(read_page(&(even(700) + &sentences + &even(676)))[1], "a bbb. c ddd. ee");
    let item = |number| [(50, number), (67, "Green tea"), (200, "$"), (210, "5")];
    let list = placed(&[&item("1."), &item("2."), &item("3.")]);
    assert_eq!(read_page(&list), ["1. Green tea | $ 5", "2. Green tea | $ 5", "3. Green tea | $ 5"]);
}

#[test]
fn a_right_to_left_table_is_read_from_the_right_on_all_its_pages() {
    let hebrew = |page: String| page.replace("/F", "/R");
    let first = [vec!["FE,DC,BA".into()], vec!["5,FED,CBA".into(); 31]].concat();
    let pages = [hebrew(grid(700, &first)), grid(700, &vec!["7000,x,y".into(); 2])];
    let records = [vec!["אבג,דהו,5".into(); 31], vec!["y,x,7000".into(); 2]].concat();
    assert_eq!(tables(&pages), [table("אב,גד,הו", records)]);
}

proptest! {
    #[test]
    fn no_word_is_lost_or_doubled_wherever_it_stands(
        pages in vec(btree_map((0..40, 0..5), (0..30, 0..4, any::<bool>()), 0..90), 1..4)
    ) {
        let (mut contents, mut words) = (Vec::new(), Vec::new());
        for page in pages {
            let mut content = String::new();
            for ((row, column), (shift, look, is_number)) in page {
                let word = format!("{}{:03};", if is_number { "9" } else { "word" }, words.len());
                let size = if look == 0 { "/B 8" } else { "/F 10" };
                content += &text(50 + 100 * column + shift * look / 3, 760 - 8 * row, &word).replace("/F 10", size);
                words.push(word);
            }
            contents.push(content);
        }
        let read = read_pages(&contents).join("\n");
        for word in words {
            prop_assert_eq!(read.matches(&word).count(), 1, "{} in {}", word, read);
        }
    }

    #[test]
    fn no_drawing_makes_it_panic(steps in vec((0..9, -20..60, -20..60, "[A-Ia1 \\[\\]_-]{0,6}"), 0..60)) {
        let step = |(kind, a, b, words): (i32, i32, i32, String)| match kind {
            0 => format!("q {a} {b} {b} {a} re W n "),
            1 => "Q ".into(),
            2 => format!("/S<</ActualText({words})>>BDC {a} {b} 0 {a} re f "),
            3 => "EMC ".into(),
            4 => format!("{} {} {} {} 9 9 cm ", a % 2, b % 2, b % 3, a % 3),
            _ => format!("BT /R {} Tf {a} {b} Td ({words}) Tj ET ", (a + b) % 30),
        };
        let page: String = steps.into_iter().map(step).collect();
        read_pages(&[page.clone(), page]);
    }
}
