//! Scores a build on recorded walks, once `replay/main.js` has found their facts. BENCHMARK.md explains each figure.

mod identity;
mod inference;
mod reports;
mod tally;
mod targets;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Parser;
use rayon::prelude::*;

use crate::tally::Tally;
use crate::walk::{Outcome, Screen};

#[derive(Parser)]
struct Arguments {
    recordings: PathBuf,
    /// What the replay wrote
    replayed: PathBuf,
    /// Score the apps that are held back, and no others. Do so only for final figures
    #[arg(long, conflicts_with_all = ["faults", "print", "every_app"])]
    held_back: bool,
    /// Score every app, for recordings that are all new or all known
    #[arg(long)]
    every_app: bool,
    /// Print the faults of the figures whose names contain this
    #[arg(long)]
    faults: Option<String>,
    /// Print each report and view, and the candidates for each typed name that has no label yet
    #[arg(long)]
    print: bool,
    /// Score only the walks whose paths contain this
    #[arg(long, default_value = "")]
    only: String,
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    let mut walks = Vec::new();
    for group in entries(&arguments.recordings)? {
        // Every third app of a group, in the order of their names.
        let apps = entries(&group)?
            .into_iter()
            .enumerate()
            .filter(|(at, _)| arguments.every_app || (at % 3 == 2) == arguments.held_back);
        for (_, app) in apps {
            walks.extend(entries(&app)?);
        }
    }
    walks.retain(|path| {
        path.extension().is_some_and(|ending| ending == "gz") && path.to_string_lossy().contains(&arguments.only)
    });
    let score = |path: &PathBuf| {
        let name = path.strip_prefix(&arguments.recordings)?;
        let screens = walk::read(path, &arguments.replayed.join(name).with_extension(""))
            .map_err(|error| format!("{}: {error}", path.display()))?;
        Ok((name.to_owned(), score_walk(&screens)))
    };
    let mut groups: BTreeMap<String, Tally> = BTreeMap::new();
    for (name, tally) in walks.par_iter().map(score).collect::<Outcome<Vec<_>>>()? {
        if arguments.print {
            print!("{}", tally.transcript);
        }
        if let Some(wanted) = &arguments.faults {
            tally.faults(wanted).for_each(|fault| println!("{} {fault}", name.display()));
        }
        let group = name.iter().next().unwrap_or_default().to_string_lossy();
        groups.entry(group.into_owned()).or_default().add(&tally);
    }
    print!("{}", tally::table(&groups));
    Ok(())
}

fn entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let listed = std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = listed.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn score_walk(screens: &[Screen]) -> Tally {
    let mut tally = Tally::default();
    for (at, screen) in screens.iter().enumerate() {
        tally.screen = at;
        match &screen.typed {
            Some(typed) => targets::typed_name(&mut tally, screen, typed),
            None => {
                inference::score(&mut tally, screen, screens.get(at + 1));
                targets::score(&mut tally, screen);
            }
        }
    }
    if screens.iter().all(|screen| screen.typed.is_none()) {
        reports::score(&mut tally, screens);
    }
    tally
}
