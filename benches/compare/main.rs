//! The benchmarks: `obs` beside its peers, as whole processes, on generated workspaces and real sessions.
//!
//! Tables go to standard output as Markdown, and progress to standard error. A missed target is
//! printed as such; a wrong answer stops the run.

mod agentsview;
mod baselines;
mod generate;
mod groups;
mod measure;
mod obs;
mod peers;
mod ranking;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::generate::{Notes, Shape};
use crate::obs::Obs;

#[derive(Parser)]
#[command(bin_name = "cargo bench --", after_help = "Example:\n  cargo bench -- speed reports --scale 0.1")]
struct Args {
    /// What to run [default: all but `generate`; `real` and `rules` need --sessions, and `earlier` --earlier too]
    groups: Vec<Group>,
    /// The program to measure
    #[arg(long, env = "OBS_BINARY", default_value = env!("CARGO_BIN_EXE_obs"))]
    binary: PathBuf,
    /// Multiplies every size. The targets are meant for 1
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// A folder of real Claude Code transcripts, for `real`. It is only read
    #[arg(long, value_name = "DIR")]
    sessions: Option<PathBuf>,
    /// An earlier build of the program, for `earlier`
    #[arg(long, value_name = "PROGRAM", requires = "sessions")]
    earlier: Option<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// Search, SQL, builds and syncs on the large workspace
    Speed,
    /// Every built-in report against the idle sync
    Reports,
    /// The `duplicates` report at 1,000 and 10,000 observations
    Duplicates,
    /// 5,000 agent sessions
    Transcripts,
    /// A query after one appended line, in the shapes that make it hardest
    Live,
    /// Real sessions, copied under new ids until they fill a gigabyte
    Real,
    /// The hook, and the replay of ten rules on those sessions
    Rules,
    /// This build beside an earlier one, on those sessions
    Earlier,
    /// How often search puts the right record first
    Ranking,
    /// `set` with one id and with a hundred, in a log of 5,000
    Writes,
    /// The CPU time of `obs watch` for changes to other files, among 200,000
    Watch,
    /// 220 kills in the middle of builds, syncs and writes
    Soak,
    /// Only write the workspaces, and print where they are
    Generate,
}

const BY_DEFAULT: &[Group] = &[
    Group::Speed,
    Group::Reports,
    Group::Duplicates,
    Group::Transcripts,
    Group::Live,
    Group::Ranking,
    Group::Writes,
    Group::Watch,
    Group::Soak,
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(result) = baselines::run_if_named(&arguments) {
        return result;
    }
    // `cargo test --all-targets` starts this program too, but only `cargo bench` passes the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let args = Args::parse();
    let bench = Bench {
        binary: args.binary.canonicalize().with_context(|| format!("no program at {}", args.binary.display()))?,
        folder: PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("bench"),
        scale: args.scale,
    };
    std::fs::create_dir_all(&bench.folder)?;
    let mut by_default = BY_DEFAULT.to_vec();
    by_default.extend(args.sessions.iter().flat_map(|_| [Group::Real, Group::Rules]));
    by_default.extend(args.earlier.iter().map(|_| Group::Earlier));
    let sessions = || args.sessions.as_ref().context("this group needs --sessions DIR");
    for group in if args.groups.is_empty() { by_default } else { args.groups } {
        match group {
            Group::Speed => groups::speed::run(&bench)?,
            Group::Reports => groups::reports::run(&bench)?,
            Group::Duplicates => groups::duplicates::run(&bench)?,
            Group::Transcripts => groups::transcripts::run(&bench)?,
            Group::Live => groups::live::run(&bench)?,
            Group::Real => groups::real::run(&bench, sessions()?)?,
            Group::Rules => groups::rules::run(&bench, sessions()?)?,
            Group::Earlier => {
                groups::earlier::run(&bench, sessions()?, args.earlier.as_ref().context("`earlier` needs --earlier")?)?;
            }
            Group::Ranking => print!("\n{}", ranking::Ranking::measure(&bench.binary)?),
            Group::Writes => groups::writes::run(&bench)?,
            Group::Watch => groups::watch::run(&bench)?,
            Group::Soak => groups::soak::run(&bench)?,
            Group::Generate => generate_all(&bench)?,
        }
    }
    Ok(())
}

/// What every group shares.
struct Bench {
    binary: PathBuf,
    /// Holds the workspaces, their caches and the peers.
    folder: PathBuf,
    scale: f64,
}

impl Bench {
    /// Writes a workspace afresh, and gives it an `obs` with no cache yet.
    fn workspace(&self, name: &str, shape: Shape) -> Result<(Obs, Notes)> {
        let obs = Obs::in_empty_folder(&self.binary, &self.folder.join(name))?;
        eprintln!("generating {}", obs.workspace.display());
        let notes = generate::workspace(&obs.workspace, shape.scaled(self.scale))?;
        measure::wait_for_disk()?;
        Ok((obs, notes))
    }

    fn transcripts(&self) -> Result<(Obs, generate::Sessions)> {
        let obs = Obs::in_empty_folder(&self.binary, &self.folder.join("transcripts"))?;
        eprintln!("generating {}", obs.workspace.display());
        let count = generate::scaled(5_000, self.scale);
        let sessions = generate::transcripts(&obs.transcripts(), &obs.beside("text"), count)?;
        obs.json(&["source", "add", "transcript", &obs.transcripts().to_string_lossy()]).run()?;
        measure::wait_for_disk()?;
        Ok((obs, sessions))
    }
}

fn generate_all(bench: &Bench) -> Result<()> {
    let describe = |folder: PathBuf| -> Result<()> {
        println!("{}: {}", folder.display(), measure::Size::of(&folder)?);
        Ok(())
    };
    describe(bench.workspace("usual", Shape::USUAL)?.0.workspace)?;
    describe(bench.workspace("large", Shape::LARGE)?.0.workspace)?;
    describe(bench.transcripts()?.0.transcripts())
}
