//! The pages of `obs serve`, each as one whole run of `curl`, against the idle sync.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::measure::{Contender, race};
use crate::obs::Obs;
use crate::table;

const ROUNDS: usize = 7;

pub fn each(obs: &Obs, routes: &[String]) -> Result<()> {
    let mut server = obs.command(&["serve", "--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut address = String::new();
    let read = server.stdout.take().map(|output| BufReader::new(output).read_line(&mut address));
    let measured = read.transpose().map_err(Into::into).and_then(|_| measure(obs, address.trim(), routes));
    server.kill()?;
    server.wait()?;
    measured
}

fn measure(obs: &Obs, address: &str, routes: &[String]) -> Result<()> {
    let get = |url: &str| {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--show-error", "--fail", "--noproxy", "*"]);
        curl.arg(url);
        Contender::new(curl)
    };
    get(address).run()?;
    let (site, _) = address.rsplit_once('/').context("the server printed no address")?;
    for route in routes {
        let [page, idle] = race(ROUNDS, [get(&format!("{site}{route}")), obs.index()])?;
        table::ratio(&format!("The page `{route}`"), &page, "the idle sync", &idle, 8.0);
    }
    Ok(())
}
