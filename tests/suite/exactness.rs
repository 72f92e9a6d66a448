//! `recover` gives the bytes that Chrome sent, as a second client sees them.

use browse_tests::{Browse, Site, assert_has, handle};
use serde_json::json;

fn recovered_exactly(url: &str, query: &str) -> String {
    let browse = Browse::new();
    let stored = handle(&browse.ok(&[url, query, "--timeout", "110s"]));
    let witnessed = browse.cdp().tab(url).raw("Accessibility.getFullAXTree", json!({}));
    browse.ok(&["close"]);
    assert!(browse.run(&["recover", &stored]).bytes == witnessed.as_bytes(), "the bytes differ");
    witnessed
}

#[test]
fn a_tree_over_sixteen_mebibytes() {
    let site = Site::new();
    assert!(recovered_exactly(&site.url("/orders.html?rows=3000"), "ORD-2999").len() > 16 << 20);
}

#[test]
fn chinese_text_and_a_lone_surrogate() {
    let site = Site::new().page("/", r"<h1>订单</h1><p id=p></p><script>p.textContent = 'half \ud83d pair'</script>");
    let tree = recovered_exactly(&site.url("/"), "订单");
    assert_has(&tree, r"half \ud83d pair");
    assert_has(&tree, r"\u8ba2\u5355");
}
