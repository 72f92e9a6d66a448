//! What `scripts/pack` makes can be installed away from the checkout, and does the main job.

use browse_tests::{Browse, Site, binary, repo};

#[test]
fn the_archive_and_the_npm_packages_install_and_show_a_page() {
    let site = Site::new();
    let browse = Browse::new().env("PACK", repo("scripts/pack")).env("BUILT", binary(""));
    let cache = browse.path("npm-cache");
    let browse = browse.env("URL", site.url("/orders.html")).env("npm_config_cache", cache);
    let shell = |script: &str| browse.shell(&format!("set -e; {script}"));
    let shows_the_order = |program: &str| {
        let view = shell(&format!(r#"{program} "$URL" ORD-0173; {program} close --all"#)).ok();
        assert!(view.contains("button \"Review ORD-0173\""), "{program}: {view}");
    };
    shell(r#""$PACK" "$BUILT" "$(rustc -vV | sed -n 's/^host: //p')" dist"#).ok();

    shell("mkdir archive; tar -xzf dist/browse-*.tar.gz -C archive --strip-components 1").ok();
    shows_the_order("archive/browse");

    shell("npm install --offline -g --prefix linked ./dist/*.tgz").ok();
    let program = std::fs::read(browse.path("linked/bin/browse")).unwrap();
    assert!(program == std::fs::read(binary("browse")).unwrap(), "the command is not the native program");
    shows_the_order("linked/bin/browse");

    shell("npm install --offline --ignore-scripts -g --prefix unlinked ./dist/cave-browse-[0-9]*.tgz").ok();
    let alone = shell("unlinked/bin/browse status").run();
    assert!(alone.status == 1 && alone.stderr.contains("is missing. Install it"), "{alone:?}");
    shell("npm install --offline --ignore-scripts -g --prefix unlinked ./dist/*.tgz").ok();
    shows_the_order("unlinked/bin/browse");
}
