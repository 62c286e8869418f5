//! The CPU time that `obs watch` spends on changes that are none of its business, in a tree of 200,000 files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::measure::{self, agree};
use crate::obs::Obs;
use crate::{Bench, generate, table};

const FILES_IN_A_FOLDER: usize = 10;
const ROUNDS: u32 = 20;

pub fn run(bench: &Bench) -> Result<()> {
    let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join("tree"))?;
    let files = generate::scaled(200_000, bench.scale);
    eprintln!("generating {}", obs.workspace.display());
    for number in 0..files / FILES_IN_A_FOLDER {
        let folder = obs.workspace.join(format!("src/{}/{number}", number / 100));
        fs::create_dir_all(&folder)?;
        (0..FILES_IN_A_FOLDER).try_for_each(|file| fs::write(folder.join(format!("part{file}.rs")), ""))?;
    }
    fs::write(obs.workspace.join("SKILL.md"), "---\nname: bees\n---\n")?;
    measure::wait_for_disk()?;

    let mut command = obs.command(&["watch", "--format=jsonl", "SELECT count(*) AS n FROM skills"]);
    let mut watch = Watch(command.stdout(Stdio::piped()).spawn()?);
    let mut answers = BufReader::new(watch.0.stdout.take().context("no output")?).lines();
    let mut answer = || answers.next().context("`obs watch` ended")?.context("cannot read its answer");
    agree("the skills at the start", answer()?.as_str(), r#"{"n":1}"#)?;

    let at = |name: String| obs.workspace.join("src/0").join(name);
    table::start(&format!("`obs watch` among {files} files"), &["Change", "CPU time"]);
    watch.time("A new folder", |round| fs::create_dir(at(format!("new{round}"))))?;
    watch.time("A new file that is no record", |round| fs::write(at(format!("notes{round}.md")), "Words."))?;
    watch.time("A write to such a file", |round| fs::write(at(format!("notes{round}.md")), "Other words."))?;
    watch.time("A renamed folder", |round| fs::rename(at(format!("new{round}")), at(format!("old{round}"))))?;

    fs::write(at("old0/SKILL.md".into()), "---\nname: moths\n---\n")?;
    agree("the skills at the end", answer()?.as_str(), r#"{"n":2}"#)
}

struct Watch(Child);

impl Watch {
    /// Prints what one such change costs on average.
    fn time(&self, name: &str, change: impl Fn(u32) -> std::io::Result<()>) -> Result<()> {
        let before = self.cpu_time_once_idle()?;
        for round in 0..ROUNDS {
            change(round)?;
            self.cpu_time_once_idle()?;
        }
        table::row(&[name, &table::time((self.cpu_time_once_idle()? - before) / ROUNDS)]);
        Ok(())
    }

    fn cpu_time_once_idle(&self) -> Result<Duration> {
        loop {
            let before = self.cpu_time()?;
            std::thread::sleep(Duration::from_millis(200));
            if self.cpu_time()? == before {
                return Ok(before);
            }
        }
    }

    /// Of all its threads, also those that have ended. Linux counts it in hundredths of a second.
    fn cpu_time(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).context("this group needs Linux")?;
        let (_, after_name) = stat.rsplit_once(") ").context("no name in /proc/PID/stat")?;
        let user_and_system = after_name.split(' ').skip(11).take(2).map(str::parse::<u64>);
        Ok(Duration::from_millis(10 * user_and_system.sum::<Result<u64, _>>()?))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
