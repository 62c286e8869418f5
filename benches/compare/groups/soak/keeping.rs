//! Killing `obs keep` while it renews the copies of transcripts that have grown or were rewritten. Afterwards
//! the copies have to hold all that they held before, and the next run has to keep the rest.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::{Tally, kill_after};
use crate::measure::{self, Contender};
use crate::obs::Obs;
use crate::{Bench, generate};

const SESSIONS: usize = 20;

pub fn soak(bench: &Bench, kills: usize, random: &mut Rng) -> Result<Tally> {
    let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join("soak-keep"))?;
    generate::transcripts(&obs.transcripts(), &obs.beside("text"), SESSIONS)?;
    obs.json(&["source", "add", "transcript", &obs.transcripts().to_string_lossy()]).run()?;
    let mut span = Contender::new(obs.command(&["keep"])).run()?.time;
    let (kept, mut tally) = (obs.beside("data"), Tally::default());
    for round in 0..kills {
        let before = loop {
            change_transcripts(&obs, round)?;
            obs.index().run()?;
            let before = lines_below(&kept, "zst")?;
            if kill_after(&obs, &["keep"], span.mul_f64(random.f64()))? {
                break before;
            }
            span = span.mul_f64(0.7);
        };
        let after = lines_below(&kept, "zst")?;
        ensure!(after.is_superset(&before), "a kill of `keep` lost some lines");
        tally.written += usize::from(after != before);
        tally.left_over += staged_files(&kept)?;
        Contender::new(obs.command(&["keep"])).run()?;
        let wanted: BTreeSet<u64> = before.union(&lines_below(&obs.transcripts(), "jsonl")?).copied().collect();
        ensure!(lines_below(&kept, "zst")? == wanted, "the run after a kill of `keep` did not keep every line");
        ensure!(staged_files(&kept)? == 0, "the run after a kill of `keep` left unfinished copies");
    }
    Ok(tally)
}

/// Every file gains a line, and one loses its last lines first.
fn change_transcripts(obs: &Obs, round: usize) -> Result<()> {
    for (index, file) in measure::files(&obs.transcripts())?.iter().enumerate() {
        let text = fs::read_to_string(file.path())?;
        let lines = if index == round % SESSIONS { text.lines().count().div_ceil(2) } else { usize::MAX };
        let start: String = text.split_inclusive('\n').take(lines).collect();
        fs::write(file.path(), format!("{start}{{\"type\":\"mark\",\"id\":\"{}\"}}\n", uuid::Uuid::new_v4()))?;
    }
    Ok(())
}

/// The hash of each line of the files with an extension. A copy that does not decompress is an error.
fn lines_below(folder: &Path, extension: &str) -> Result<BTreeSet<u64>> {
    let mut hashes = BTreeSet::new();
    for file in measure::files(folder)?.iter().filter(|file| file.path().extension() == Some(extension.as_ref())) {
        let bytes = fs::read(file.path())?;
        let text = if extension == "zst" { zstd::decode_all(&bytes[..])? } else { bytes };
        hashes.extend(text.split(|&byte| byte == b'\n').map(xxhash_rust::xxh3::xxh3_64));
    }
    Ok(hashes)
}

fn staged_files(folder: &Path) -> Result<usize> {
    Ok(measure::files(folder)?.iter().filter(|file| file.path().to_string_lossy().contains(".staging-")).count())
}
