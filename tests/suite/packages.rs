//! What `scripts/pack` makes can be installed away from the checkout, and does the main job.

use browse_tests::{Browse, Site, binary, repo};

#[test]
fn the_archive_and_the_npm_package_install_and_show_a_page() {
    let site = Site::new();
    let browse = Browse::new().env("PACK", repo("scripts/pack")).env("BUILT", binary(""));
    let cache = browse.path("npm-cache");
    let browse = browse.env("URL", site.url("/orders.html")).env("npm_config_cache", cache);
    let browse = browse.env("YARN", repo("node_modules/@yarnpkg/cli-dist/bin/yarn.js"));
    let yarn_folder = browse.path("yarn-global");
    let yarn = [
        ("YARN_ENABLE_NETWORK", "0"),
        ("YARN_ENABLE_TELEMETRY", "0"),
        ("YARN_GLOBAL_FOLDER", yarn_folder.to_str().unwrap()),
    ];
    let browse = yarn.into_iter().fold(browse, |browse, (name, value)| browse.env(name, value));
    let shell = |script: &str| browse.shell(&format!("set -e; {script}"));
    let shows_the_order = |program: &str| {
        let view = shell(&format!(r#"{program} "$URL" ORD-0173; {program} close --all"#)).ok();
        assert!(view.contains("button \"Review ORD-0173\""), "{program}: {view}");
    };
    shell(r#""$PACK" "$BUILT" "$(rustc -vV | sed -n 's/^host: //p')" dist"#).ok();

    shell("mkdir archive; tar -xzf dist/browse-*.tar.gz -C archive --strip-components 1").ok();
    shows_the_order("archive/browse");

    // Files of one name from several machines would be merged into one release.
    let arch = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let names = shell("ls dist").ok();
    assert!(names.lines().all(|name| name.contains(&arch) || name.contains(std::env::consts::ARCH)), "{names}");

    let registry = Site::new();
    let install =
        "npm install --no-audit --no-update-notifier --ignore-scripts -g --prefix npm ./dist/cave-browse-*.tgz";
    shell(install).env("npm_config_registry", registry.url("/")).ok();
    assert!(registry.requests().is_empty(), "the registry was asked for a name");
    let program = std::fs::read(browse.path("npm/bin/browse")).unwrap();
    assert!(program == std::fs::read(binary("browse")).unwrap(), "the command is not the native program");
    shows_the_order("npm/bin/browse");

    shell(
        r#"mkdir yarn; cd yarn; echo {} >package.json; touch yarn.lock; node "$YARN" add "$(echo ../dist/cave-*.tgz)""#,
    )
    .ok();
    shows_the_order(r#"node "$YARN" --cwd yarn run browse"#);
}
