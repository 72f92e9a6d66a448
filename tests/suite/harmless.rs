//! Our scripts must not change a page, however awkward it is, and the page must not break them.

use browse_tests::{Browse, OtherBrowser, Response, Site, assert_has, assert_lacks, eventually};
use serde_json::json;

use crate::support::{assert_verdict, open};

const OWN_GLOBALS: &str = "
    const URL = '/echo', Map = 1, Set = 2, WeakMap = 3, Promise = 4, JSON = 5, Math = 6, Number = 7, Node = 8;
    var Request = {}, Event = {}, CustomEvent = {}, FocusEvent = {}, Element = {}, Path2D = {}, Proxy = {};
    var performance = {}, queueMicrotask = null, String = null, Boolean = null, Reflect = null;";

/// In the manner of Prototype.js.
const EXTENDED_PROTOTYPES: &str = "
    Array.prototype.toJSON = function () { return '[' + this.join(', ') + ']' };
    Array.from = function (list) { return [].slice.call(list) };
    for (const name of ['map', 'filter', 'some', 'includes', 'at', 'shift']) Array.prototype[name] = () => { throw Error(name) };
    for (const name of ['get', 'set', 'has']) Map.prototype[name] = WeakMap.prototype[name] = () => { throw Error(name) };
    Function.prototype.bind = () => { throw Error('bind') };
    for (const name of ['toJSON', 'each', 'has', 'until', 'view', 'request']) Object.prototype[name] = function () { return 'x' };";

/// In the manner of zone.js: its own promise class, and callbacks that run in the zone that scheduled them.
const ZONES: &str = "
    window.zone = 'root';
    const inZone = (callback) => typeof callback !== 'function' ? callback : function (...given) {
      const outer = zone; zone = 'app';
      try { return callback.apply(this, given) } finally { zone = outer }
    };
    const patch = (owner, name, at) => {
      const original = owner[name];
      owner[name] = function (...given) { given[at] = inZone(given[at]); return original.apply(this, given) };
      owner[name].original = original;
    };
    patch(window, 'setTimeout', 0); patch(EventTarget.prototype, 'addEventListener', 1); patch(Promise.prototype, 'then', 0);
    const { toString } = Function.prototype;
    Function.prototype.toString = function () { return toString.call(this.original ?? this) };
    window.Promise = class ZonePromise extends Promise {};";

const APP: &str = "<p id=out>Idle</p><canvas id=art></canvas><div id=go>Load</div><script>
    art.getContext('2d').fillText('Drawn total', 10, 20);
    go.addEventListener('click', () => setTimeout(async () => out.textContent = await (await fetch('/slow')).text(), 50));
    probe()</script>";

#[test]
fn an_awkward_page_sees_the_same_with_and_without_us() {
    let text = |body: &str| Response::new("text/plain", body);
    let mut site = Site::new().respond("/echo", text("echoed")).respond("/slow", text("Arrived").after_ms(200));
    let pages = [("/plain", ""), ("/globals", OWN_GLOBALS), ("/prototypes", EXTENDED_PROTOTYPES), ("/zones", ZONES)];
    for (path, script) in pages {
        site = site.page(path, &format!("<script src=/awkward/probe.js></script><script>{script}</script>{APP}"));
    }
    let (browse, other) = (Browse::new(), OtherBrowser::start(&site.url("/echo")));
    let mut alone = other.cdp().tab("/echo");
    for (path, _) in pages {
        alone.call("Page.navigate", json!({ "url": site.url(path) }));
        let view = browse.ok(&[&site.url(path)]);
        browse.ok(&["wait", "--js", "window.seen"]);
        let mut expected = String::new();
        eventually("the probe ended", || {
            let expression = format!("location.pathname === '{path}' && window.seen");
            let reply = alone.call("Runtime.evaluate", json!({ "expression": expression }));
            reply["result"]["value"].as_str().map(|seen| expected = seen.into()).is_some()
        });
        assert_lacks(&expected, "the probe failed");
        let seen = browse.eval("seen");
        for (with_us, without) in seen.trim().lines().zip(expected.trim().lines()) {
            assert_eq!(with_us, without, "{path}");
        }
        assert_eq!(seen.trim().lines().count(), expected.trim().lines().count(), "{path}");

        assert_has(&view, "Drawn total");
        assert_has(&view, "] clickable \"Load\"");
        let report = browse.ok(&["click", "Load"]);
        assert_has(&report, "Arrived");
        assert_lacks(&report, "uncaught");
        assert_eq!(browse.eval("({ list: [1, 'a\\n', out] })"), r#"{"list":[1,"a\n","<p id=\"out\">Arrived</p>"]}"#);
    }
}

#[test]
fn names_that_hide_dom_members_change_nothing() {
    let page = "<form id=booking class=card><h2>Stay</h2><label>Adults <input></label><label><input type=checkbox> Pets</label>
        <select aria-label=Room><option>Single<option>Double</select><button>Search</button></form><div id=more hidden></div><script>
        const form = booking, body = document.body, toast = document.createElement('p'), classes = form.classList;
        form.onsubmit = () => { classes.add('sent'); toast.textContent = 'No rooms left'; body.append(toast); setTimeout(() => toast.remove(), 200); return false };
        let fields = '', images = '';
        for (const name in form) fields += `<input type=hidden name=${name}>`;
        for (const name in document) images += `<img name=${name}>`;
        if (location.search) { more.innerHTML = images; form.insertAdjacentHTML('beforeend', fields + '<input type=hidden name=labels>') }
        </script>";
    let site = Site::new().page("/", page);
    let browse = Browse::new();
    let run = |session: &str, path: &str| {
        browse.ok(&["--session", session, &site.url(path)]);
        let steps: [&[&str]; 7] = [
            &["fill", "Adults", "2"],
            &["check", "Pets"],
            &["select", "Room", "Double"],
            &["click", "Search"],
            &["hover", "css=form"],
            &["scroll", "down"],
            &["read"],
        ];
        let report = |step: &[&str]| browse.ok(&[&["--session", session], step].concat());
        steps.map(|step| report(step).lines().filter(|line| !line.contains("ccr_")).collect::<Vec<_>>().join("\n"))
    };
    let plain = run("plain", "/");
    assert_has(&plain[3], "No rooms left");
    assert_eq!(run("hidden", "/?hide"), plain);
}

#[test]
fn every_text_on_a_crowded_canvas_is_kept_until_it_is_covered() {
    let (_site, browse, _) = open(
        "<canvas id=art width=3000 height=1000></canvas><script>const ctx = art.getContext('2d');
         for (let n = 0; n < 2500; n++) ctx.fillText(`c${n}x`, n % 50 * 60 + 5, Math.floor(n / 50) * 20 + 14);
         ctx.fillRect(60, 0, 60, 20); ctx.clearRect(120, 0, 60, 20); ctx.fillText('d3x', 185, 14);
         ctx.save(); ctx.translate(240, 0); ctx.beginPath(); ctx.roundRect(0, 0, 60, 20, 3); ctx.restore(); ctx.fill();
         const path = new Path2D(); path.rect(300, 0, 60, 20); ctx.fill(path); ctx.fill(new Path2D('M360 0h60v20h-60z'));
         ctx.fillStyle = 'rgba(0, 0, 0, 0.1)'; ctx.fillRect(0, 0, 3000, 1000)</script>",
    );
    let view = browse.ok(&["snapshot", "--full"]);
    ["c0x", "d3x", "c7x", "c2499x"].iter().for_each(|text| assert_has(&view, text));
    (1..=6).for_each(|number| assert_lacks(&view, &format!("c{number}x")));
}

#[test]
fn a_thousand_tickers_are_no_effect() {
    let (_site, browse, _) = open(
        "<button>Nothing</button><div id=board></div><script>
         board.innerHTML = '<div>0</div>'.repeat(1200); ticks = 0;
         setInterval(() => { ticks++; for (const cell of board.children) cell.textContent = ticks }, 300)</script>",
    );
    browse.ok(&["wait", "--js", "ticks > 3"]);
    assert_verdict(&browse.ok(&["click", "Nothing"]), "unchanged");
}
