//! Frames, shadow roots, clickables with no role, and canvases: all that is on the screen can be reached.

use browse_tests::{Response, Site, assert_has, assert_lacks, handle, uid};

use crate::support::{assert_verdict, open, open_on};

#[test]
fn nested_frames_of_two_sites_are_seen_operated_and_recovered() {
    let site = Site::new()
        .page(
            "/middle",
            "<p>Middle words</p><div style=height:900px></div><iframe src=http://127.0.0.1:{port}/inner></iframe>",
        )
        .page(
            "/inner",
            "<input aria-label=Code id=code><button onclick='this.after(`Got ${code.value}`)'>Redeem</button>
             <select aria-label=Size><option>S<option>L</select><a href=/last>Onward</a>",
        )
        .page("/last", "<p>Last words");
    let (_site, browse, view) = open_on(
        site,
        "<p>Top words</p><div style=height:1500px></div>
         <iframe src=http://localhost:{port}/middle style='width:500px;height:400px;scale:0.8;border:9px solid'></iframe>
         <iframe srcdoc='<button onclick=this.remove()>Inline</button>'></iframe><iframe hidden srcdoc=Unseen></iframe><p>End words",
    );
    let places =
        ["Top words", "Middle words", "Redeem", "Inline", "End words"].map(|text| view.find(text).expect(&view));
    assert!(places.is_sorted(), "{view}");
    assert_lacks(&view, "Unseen");
    assert_eq!(browse.ok(&["recover", &handle(&view), "--frames"]).lines().count(), 4);

    browse.ok(&["fill", "Code", "OWL"]);
    assert_has(&browse.ok(&["click", "Redeem"]), "Got OWL");
    assert_has(&browse.ok(&["select", "Size", "L"]), "= \"L\"");
    assert_verdict(&browse.ok(&["click", "Inline"]), "changed");
    assert_has(&browse.ok(&["click", "Onward"]), "Last words");
    browse.err(&["click", &uid(&view, "button", "Redeem")], "cave_stale_uid");
}

#[test]
fn frames_past_the_limit_are_counted() {
    let frames: String = (1..=70).map(|n| format!("<iframe srcdoc='Pane {n}.' height=10></iframe>")).collect();
    let (_site, browse, _) = open(&frames);
    let view = browse.ok(&["snapshot", "--full"]);
    assert_has(&view, "Pane 63.");
    assert_lacks(&view, "Pane 64.");
    assert_has(&view, "over the limit");
    assert_has(&view, "more frames not read");
}

#[test]
fn a_cover_over_a_frame_is_refused() {
    let (_site, browse, _) = open_on(
        Site::new().page("/inner", "<button>Pay</button>"),
        "<iframe src=http://localhost:{port}/inner></iframe><div style='position:fixed;inset:0'>Hold on</div>",
    );
    assert_has(&browse.err(&["click", "Pay"], "cave_element_covered"), "Hold on");
}

#[test]
fn a_frame_that_does_not_answer_is_named_and_holds_up_nothing() {
    let site = Site::new()
        .respond("/never", Response::never())
        .page("/spin", "<p>Ad</p><script>setTimeout(() => { for (;;); })</script>");
    let (_site, browse, view) = open_on(
        site,
        "<iframe title=Stalled src=/never></iframe><iframe title=Spinning src=http://localhost:{port}/spin></iframe>
         <button onclick=this.remove()>Go</button>",
    );
    assert_eq!(view.matches("did not answer").count(), 2, "{view}");
    assert_verdict(&browse.ok(&["click", "Go"]), "changed");
}

#[test]
fn a_page_whose_scripts_are_forbidden_is_operated_all_the_same() {
    let html = "<input aria-label=Word><details><summary>More</summary>Folded</details>
        <iframe sandbox srcdoc='<details><summary>Inner</summary>Boxed</details>'></iframe><div style=height:3000px></div>";
    let site = Site::new().respond("/plain", Response::html(html).header("Content-Security-Policy", "sandbox"));
    let (site, browse, _) = open_on(site, "");
    assert_lacks(&browse.ok(&[&site.url("/plain")]), "busy");
    assert_has(&browse.ok(&["fill", "Word", "owl"]), "= \"owl\"");
    assert_has(&browse.ok(&["click", "More"]), "Folded");
    assert_has(&browse.ok(&["click", "Inner"]), "Boxed");
    assert_has(&browse.ok(&["scroll", "down"]), "scrolled");
}

#[test]
fn slots_and_closed_roots_are_like_the_rest_of_the_page() {
    let (_site, browse, view) = open(
        "<div id=host><b slot=label>Slotted</b></div><script>
           const root = host.attachShadow({ mode: 'closed' });
           root.innerHTML = '<button><slot name=label></slot></button><div id=plain>Plain tile</div><input aria-label=Inner type=number value=328.72><p></p>';
           root.querySelector('button').onclick = () => setTimeout(() => root.querySelector('p').append('Pressed'), 100);
           root.getElementById('plain').addEventListener('click', () => root.querySelector('p').append(' Tiled'));
         </script>",
    );
    assert_has(&view, "328.72\"");
    assert_has(&browse.ok(&["click", &uid(&view, "button", "Slotted")]), "Pressed");
    assert_has(&browse.ok(&["click", &uid(&view, "clickable", "Plain tile")]), "Tiled");
    assert_lacks(&browse.ok(&["fill", "css=input", "7"]), "kept");
}

#[test]
fn clickables_get_one_uid_each_and_their_wrappers_none() {
    let (_site, browse, view) = open(
        "<div id=app><p>Read <span style=cursor:pointer onclick='hit = `span`'>the terms</span> first.</p>
         <div style=cursor:pointer><div><span>Nested card</span></div></div><div tabindex=0>Tabbable</div>
         <input id=box type=checkbox hidden><label for=box>Hidden box</label><div draggable=true>Card</div>
         <i class='fa fa-trash' style='display:inline-block;width:9px;height:9px;cursor:pointer' onclick='hit = `icon`'></i></div>
         <script>app.addEventListener('click', () => {})</script>",
    );
    assert_eq!(view.matches('[').count(), 6, "{view}");
    browse.ok(&["click", "the terms"]);
    assert_eq!(browse.eval("hit"), "span");
    browse.ok(&["click", "6"]);
    assert_verdict(&browse.ok(&["check", "Hidden box"]), "changed");
    assert_eq!(browse.eval("[hit, box.checked].join()"), "icon,true");
}

#[test]
fn a_canvas_shows_only_what_is_on_it_now() {
    let (_site, browse, view) = open(
        "<canvas id=flat width=600 height=200 style='width:300px' onclick='at = event.offsetX'></canvas><canvas id=deep></canvas><script>
           const pen = flat.getContext('2d'), buffer = new OffscreenCanvas(200, 50);
           pen.font = '20px serif';
           pen.fillText('Painted over', 10, 30); pen.fillRect(0, 0, 300, 50);
           pen.fillText('Cleared', 10, 80); pen.clearRect(0, 55, 300, 40);
           pen.fillText('Outside', 10, 900);
           pen.translate(400, 100); pen.fillText('Moved', 0, 0); pen.strokeText('Moved', 0, 0); pen.resetTransform();
           buffer.getContext('2d').fillText('Buffered', 5, 20); pen.drawImage(buffer, 0, 140);
           deep.getContext('bitmaprenderer');
         </script>",
    );
    ["Painted over", "Cleared", "Outside"].iter().for_each(|text| assert_lacks(&view, text));
    assert_eq!((view.matches("Moved").count(), view.matches("Buffered").count()), (1, 1), "{view}");
    assert_has(&view, "screenshot");
    assert_verdict(&browse.ok(&["click", "Moved"]), "unknown");
    assert_eq!(browse.eval("at > 200 && at < 230"), "true");
}
