//! Times, peak memory and sizes.

use std::fmt::{self, Debug};
use std::fs;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Rounds for a command that takes milliseconds, and for one that takes seconds.
pub const QUICK: usize = 21;
pub const SLOW: usize = 3;

/// Runs the contenders in turn, so that a busy moment costs them alike, and gives each one's
/// median round.
pub fn race<const N: usize>(rounds: usize, mut contenders: [Contender; N]) -> Result<[Run; N]> {
    let mut times = [const { Vec::new() }; N];
    let mut outputs = [const { String::new() }; N];
    for _ in 0..rounds {
        for (index, contender) in contenders.iter_mut().enumerate() {
            let run = contender.run()?;
            times[index].push(run.time);
            outputs[index] = run.output;
        }
    }
    Ok(std::array::from_fn(|index| {
        times[index].sort();
        Run { time: times[index][rounds / 2], output: std::mem::take(&mut outputs[index]) }
    }))
}

pub struct Run {
    pub time: Duration,
    /// Standard output; after a race, that of the last round.
    pub output: String,
}

/// A command, and what has to happen before each run without being timed.
pub struct Contender<'a> {
    command: Command,
    /// The file on its standard input.
    input: Option<PathBuf>,
    prepare: Box<dyn FnMut() -> Result<()> + 'a>,
}

impl Contender<'_> {
    pub fn new(command: Command) -> Self {
        Self { command, input: None, prepare: Box::new(|| Ok(())) }
    }

    pub fn reading(self, input: PathBuf) -> Self {
        Self { input: Some(input), ..self }
    }

    pub fn after<'a>(self, prepare: impl FnMut() -> Result<()> + 'a) -> Contender<'a> {
        Contender { command: self.command, input: self.input, prepare: Box::new(prepare) }
    }

    /// Output goes to a file: ripgrep stops at its first match on `/dev/null`, and the reader of a
    /// pipe would compete with it for a core.
    pub fn run(&mut self) -> Result<Run> {
        (self.prepare)()?;
        let mut output = tempfile::tempfile()?;
        let input = self.input.as_ref().map(fs::File::open).transpose()?.map_or(Stdio::null(), Stdio::from);
        let command = self.command.stdin(input).stdout(output.try_clone()?);
        let start = Instant::now();
        let ended = command.output().with_context(|| format!("cannot start {command:?}"))?;
        let time = start.elapsed();
        ensure!(ended.status.success(), "{command:?}: {}\n{}", ended.status, String::from_utf8_lossy(&ended.stderr));
        output.rewind()?;
        Ok(Run { time, output: io::read_to_string(output)? })
    }
}

/// Peak resident memory in megabytes. GNU time starts the command because Linux would count this
/// process's own peak in that of its direct child.
pub fn peak_memory(command: &Command) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["--format", "%M", "--output"]).arg(report.path()).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    Contender::new(timed).run().context("peak memory needs GNU time (Debian: apt install time)")?;
    let kibibytes: f64 = fs::read_to_string(report.path())?.trim().parse()?;
    Ok(kibibytes * 1024.0 / 1e6)
}

/// Waits until new files are on the disk, and old enough for a sync to trust their times.
pub fn wait_for_disk() -> Result<()> {
    Contender::new(Command::new("sync")).run()?;
    std::thread::sleep(Duration::from_secs(3));
    Ok(())
}

/// A time is worth nothing if the answer was wrong.
pub fn agree<T: PartialEq + Debug>(about: &str, ours: T, theirs: T) -> Result<()> {
    ensure!(ours == theirs, "the answers differ on {about}\nobs:   {ours:?}\nother: {theirs:?}");
    Ok(())
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Every file below a folder, in order.
pub fn files(folder: &Path) -> Result<Vec<ignore::DirEntry>> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    let mut entries = walk.collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| entry.path().is_file());
    Ok(entries)
}

#[derive(Clone, Copy)]
pub struct Size {
    pub files: usize,
    pub megabytes: f64,
}

impl Size {
    pub fn of(folder: &Path) -> Result<Self> {
        let files = files(folder)?;
        let bytes = files.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<u64>>()?;
        Ok(Self { files: files.len(), megabytes: bytes as f64 / 1e6 })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.0} MB in {} files", self.megabytes, self.files)
    }
}
