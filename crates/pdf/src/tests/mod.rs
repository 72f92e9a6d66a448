//! Small PDFs, built here and read from their bytes to their tree.

mod forms;
mod tables;
mod text;

use serde_json::Value;

/// `/F` is Courier, whose letters are 0.6 em wide, and `/B` is its bold. `/R` draws Hebrew for `A` to `F`, and Arabic
/// for `G` to `I`.
const FONTS: &str =
    "/F<</Type/Font/Subtype/Type1/BaseFont/Courier>>/B<</Type/Font/Subtype/Type1/BaseFont/Courier-Bold>>
    /R<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 3 0 R>>";
const LETTERS: &str = "/CIDInit /ProcSet findresource begin 12 dict begin begincmap
    1 begincodespacerange <00> <ff> endcodespacerange
    4 beginbfrange <20> <40> <0020> <41> <46> <05d0> <47> <49> <062a> <5b> <7e> <005b> endbfrange endcmap end end";

/// Its pages are 600 wide and 800 high.
#[derive(Default)]
struct File {
    catalog: String,
    /// They are numbered from 4.
    objects: Vec<String>,
    pages: Vec<usize>,
}

fn stream(entries: &str, data: &str) -> String {
    format!("<<{entries}/Length {}>>\nstream\n{data}\nendstream", data.len())
}

/// Draws words at size 10, with `y` counted from the bottom of the page.
fn text(x: i32, y: i32, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

fn read_pages(pages: &[String]) -> Vec<String> {
    let mut file = File::default();
    pages.iter().for_each(|page| file.page(page, ""));
    file.read()
}

fn read_page(content: &str) -> Vec<String> {
    read_pages(&[content.into()])
}

impl File {
    /// Returns a reference to the object.
    fn add(&mut self, object: &str) -> String {
        self.objects.push(object.into());
        format!("{} 0 R", self.objects.len() + 3)
    }

    fn page(&mut self, content: &str, entries: &str) {
        let content = self.add(&stream("", content));
        let common = format!("/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<<{FONTS}>>>>");
        self.add(&format!("<<{common}/Contents {content}{entries}>>"));
        self.pages.push(self.objects.len() + 3);
    }

    fn bytes(&self) -> Vec<u8> {
        let kids: String = self.pages.iter().map(|page| format!("{page} 0 R ")).collect();
        let first = [
            format!("<</Type/Catalog/Pages 2 0 R{}>>", self.catalog),
            format!("<</Type/Pages/Kids[{kids}]/Count {}>>", self.pages.len()),
            stream("", LETTERS),
        ];
        let (mut file, mut index) = (String::from("%PDF-1.7\n"), String::from("0000000000 65535 f \n"));
        for (number, object) in (1..).zip(first.iter().chain(&self.objects)) {
            index += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        let (size, start) = (self.objects.len() + 4, file.len());
        format!("{file}xref\n0 {size}\n{index}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF").into()
    }

    /// The paragraphs and the tables. A table has a line for each row, and a header's starts with `#`.
    fn read(&self) -> Vec<String> {
        let tree: Value = serde_json::from_slice(&crate::read(self.bytes()).tree).unwrap();
        let children = |node: &Value| -> Vec<&Value> {
            let ids = node["childIds"].as_array().unwrap().iter();
            ids.map(|id| &tree["nodes"][id.as_str().unwrap().parse::<usize>().unwrap()]).collect()
        };
        let names = |node: &Value| {
            children(node).iter().map(|child| child["name"]["value"].as_str().unwrap()).collect::<Vec<_>>().join(",")
        };
        let row = |row: &Value| {
            format!("{}{}", if children(row)[0]["role"]["value"] == "columnheader" { "#" } else { "" }, names(row))
        };
        let block = |node: &Value| match node["role"]["value"].as_str() {
            Some("table") => Some(children(node).into_iter().map(row).collect::<Vec<_>>().join("\n")),
            Some("paragraph") => Some(names(node)),
            _ => None,
        };
        children(&tree["nodes"][0]).into_iter().filter_map(block).collect()
    }
}
