//! Each `tests/cases/<group>/<name>/case.sh` is a test, which passes by exiting 0. `scripts/test <name>` runs one.
//!
//! One that needs namespaces or `/proc` has a file called `linux-only`. A case has a home and a working folder of its own, and these variables:
//!
//! | variable | is |
//! |---|---|
//! | `B` | the `browse` program |
//! | `CASE` | its folder |
//! | `URL`, `OTHER_URL` | its folder, served on two ports; `?delay=SECONDS` slows a reply, and `echo` shows a request's headers |
//! | `LIB` | `lib.sh`, which has the checks |

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use browse_tests::{Browse, Response, Site, binary, repo};
use libtest_mimic::{Arguments, Trial};
use percent_encoding::percent_decode_str;

fn main() -> ExitCode {
    let root = repo("tests/cases");
    let trial = |case: PathBuf| {
        let name = case.strip_prefix(&root).expect("it lies below the root").display().to_string();
        Trial::test(name, move || {
            play(&case);
            Ok(())
        })
    };
    let is_for_this_system = |case: &PathBuf| cfg!(target_os = "linux") || !case.join("linux-only").exists();
    let trials: Vec<_> =
        folders(&root).iter().flat_map(|group| folders(group)).filter(is_for_this_system).map(trial).collect();
    assert!(!trials.is_empty(), "there are no cases in {}", root.display());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = parent.read_dir().expect("a readable folder").flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

fn play(case: &Path) {
    let (site, other_site, browse) = (serve(case), serve(case), Browse::new());
    let output = browse
        .shell(r#"exec bash "$CASE/case.sh" 2>&1"#)
        .env("B", binary("browse"))
        .env("CASE", case)
        .env("URL", site.url("/"))
        .env("OTHER_URL", other_site.url("/"))
        .env("LIB", repo("tests/cases/lib.sh"))
        .env("TMPDIR", browse.path(""))
        .run();
    assert!(output.status == 0, "case.sh exited {}:\n{}", output.status, output.stdout);
}

/// A POST is served like a GET.
fn serve(case: &Path) -> Site {
    let case = case.to_owned();
    Site::new().handler(move |request| {
        let delay = request.query.split('&').find_map(|pair| pair.strip_prefix("delay=")?.parse().ok());
        std::thread::sleep(Duration::from_secs_f64(delay.unwrap_or(0.0)));
        if request.path == "/echo" {
            let headers: String = request.headers().map(|(name, value)| format!("{name}: {value}\n")).collect();
            return Some(Response::new("text/plain; charset=utf-8", headers));
        }
        let name = percent_decode_str(&request.path).decode_utf8().ok().filter(|name| !name.contains(".."))?;
        let path = case.join(name.trim_start_matches('/'));
        Response::file(&if path.is_dir() { path.join("index.html") } else { path })
    })
}
