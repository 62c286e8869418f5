//! `obs setup`.

use std::io::Write;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Context, Outcome};
use crate::agents;
use crate::agents::plugin::{Plugin, Surroundings};
use crate::author::setup::{self, Action, Plan};
use crate::formats::quote;
use crate::render::{self, Format, Value, plain};

#[derive(clap::Args)]
#[command(after_help = "\
It installs a plugin through each agent's own commands, for all your projects. The hook is silent until a rule has an
`action`. Run it again after you upgrade or move obs.

Examples:
  obs setup
  obs setup claude codex --print
  obs setup --remove")]
pub struct Args {
    /// claude, codex, copilot, gemini or qwen [default: each that is on the PATH]
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    /// Show the files and the commands, and change nothing
    #[arg(long)]
    print: bool,
    /// Take the plugin out again
    #[arg(long)]
    remove: bool,
    /// Let the MCP server log and close observations
    #[arg(long, conflicts_with = "remove")]
    allow_write: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let plans = plans(&args)?;
    if args.print {
        context.print(|out| plans.iter().try_for_each(|plan| show(out, plan)))?;
        return Ok(Outcome::Success);
    }
    let (mut rows, mut failed) = (Vec::new(), Vec::new());
    let style = context.style();
    for plan in &plans {
        if let Err(error) = plan.carry_out() {
            context.note(format_args!("obs: {error:#}"));
            failed.push(plan.program);
            continue;
        }
        let state = match (args.remove, plan.actions.is_empty()) {
            (false, false) => "connected",
            (false, true) => "connected already",
            (true, false) => "removed",
            (true, true) => "not connected",
        };
        if style.format == Format::Table {
            let next = plan.left_to_do.map(|next| format!(". Left to do: {next}")).unwrap_or_default();
            context.print(|out| Ok(writeln!(out, "{}: {state}{next}", plan.program)?))?;
        }
        rows.push(
            [Some(plan.program), Some(state), plan.left_to_do].map(|text| Value::from(text.map(String::from))).to_vec(),
        );
    }
    if style.format != Format::Table {
        context.print(|out| Ok(render::rows(out, style, &["agent", "state", "left_to_do"], &rows)?))?;
    }
    ensure!(failed.is_empty(), "not done for {}; `--print` shows what is left", failed.join(", "));
    if plans.iter().any(|plan| !plan.actions.is_empty()) {
        context.note("obs: this holds from each agent's next session");
    }
    Ok(Outcome::Success)
}

fn plans(args: &Args) -> Result<Vec<Plan>> {
    let invocation = setup::invocation(args.allow_write)?;
    let plugins: Vec<Plugin> = agents::sorted().iter().filter_map(|agent| agent.plugin(&invocation)).collect();
    let names = plugins.iter().map(|plugin| plugin.program).collect::<Vec<_>>().join(", ");
    for name in &args.agents {
        let agent = agents::named(name).ok_or_else(|| anyhow!("{} is no agent; choose from {names}", quote(name)))?;
        if agent.plugin(&invocation).is_none() {
            bail!("only {names} can be connected; give {} the MCP server `obs mcp` in its own settings", agent.name());
        }
    }
    let mut plans = Vec::new();
    for plugin in plugins {
        let plan = if args.remove { Plan::to_remove(plugin) } else { Plan::to_connect(plugin) };
        let is_meant = match args.agents.as_slice() {
            [] => plan.is_program_found() || (args.remove && !plan.actions.is_empty()),
            named => named.iter().any(|name| name.eq_ignore_ascii_case(plan.program)),
        };
        if is_meant {
            plans.push(plan);
        }
    }
    ensure!(args.remove || !plans.is_empty(), "no agent was found on the PATH; it looked for {names}");
    Ok(plans)
}

fn show(out: &mut dyn Write, plan: &Plan) -> Result<()> {
    writeln!(out, "# {}{}", plan.program, if plan.actions.is_empty() { ": nothing to do" } else { "" })?;
    if let Some(Surroundings { folder, variables }) = &plan.surroundings {
        let set: Vec<String> = variables.iter().map(|(name, value)| format!("{name}={}", value.display())).collect();
        writeln!(out, "{}", plain(&format!("in     {}, with {}", folder.display(), set.join(" "))))?;
    }
    for action in &plan.actions {
        let text = match action {
            Action::Run(arguments) => {
                format!("run    {} {}", plan.program, shlex::try_join(arguments.iter().map(String::as_str))?)
            }
            Action::Write(path, _) => format!("write  {}", path.display()),
            Action::DeleteFolder(folder) => format!("delete {}", folder.display()),
        };
        writeln!(out, "{}", plain(&text))?;
        // The skill is long, and the same for everyone.
        if let Action::Write(path, text) = action
            && !path.ends_with("SKILL.md")
        {
            text.lines().try_for_each(|line| writeln!(out, "         {}", plain(line)))?;
        }
    }
    if let Some(next) = plan.left_to_do {
        writeln!(out, "then   {next}")?;
    }
    Ok(())
}
