//! What agents read and keep inside a project: skills, standing instructions and worktrees.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::agent::Installation;
use super::claude::Claude;
use super::{ALL, Agent, home};

/// An agent's places in a project. Paths have `/`, and start at the project's root or at the user's home.
#[derive(Clone, Copy)]
pub struct ProjectFiles {
    /// The folders of its settings, commands and skills.
    pub folders: &'static [&'static str],
    /// The skills that it loads: `/*` stands for those directly in a folder, and `/**` for those at any depth.
    pub skills: &'static [&'static str],
    /// Its own names for the file of standing instructions.
    pub instructions: &'static [&'static str],
    /// The folder in which it makes a worktree for a session, one level down.
    pub worktrees: Option<&'static str>,
}

/// The places that agents share, and those of Windsurf, whose sessions are not read.
const OTHERS: ProjectFiles = ProjectFiles {
    folders: &[".agents", ".windsurf"],
    skills: &[".agents/skills/**", ".windsurf/skills/*"],
    instructions: &["AGENTS.md"],
    worktrees: None,
};

fn all() -> impl Iterator<Item = ProjectFiles> {
    ALL.iter().map(|agent| agent.project_files()).chain([OTHERS])
}

/// The names of all agents' folders, such as `.claude`.
pub fn folders() -> impl Iterator<Item = &'static str> {
    all().flat_map(|files| files.folders).copied()
}

pub fn is_folder(name: &str) -> bool {
    name.starts_with('.') && folders().any(|folder| folder == name)
}

/// Every name for the file of standing instructions, such as `AGENTS.md`.
pub fn instructions() -> impl Iterator<Item = &'static str> {
    all().flat_map(|files| files.instructions).copied()
}

/// The files of instructions that an agent may read, its own first. Several agents fall back on Claude Code's.
pub fn instructions_for(agent: Option<&dyn Agent>) -> impl Iterator<Item = &'static str> {
    let own = agent.map(|agent| agent.project_files());
    own.into_iter().chain([OTHERS, Claude.project_files()]).flat_map(|files| files.instructions).copied()
}

/// The folders in which agents make worktrees, such as `.claude/worktrees`.
pub fn worktrees() -> impl Iterator<Item = &'static str> {
    all().filter_map(|files| files.worktrees)
}

/// The folders of the skills that the user installed for every project. They need not exist.
pub fn user_skill_folders() -> Vec<PathBuf> {
    let shared = home::folders_in(&home::absolute("~/.agents".as_ref()), &["skills"]);
    ALL.iter().flat_map(|agent| agent.skill_folders()).chain(shared).collect()
}

/// Whether some agent loads the `SKILL.md` at this path, which may be from any system.
pub fn loads_skill(path: &str) -> bool {
    // A variable can give these folders any name.
    static USER_FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(user_skill_folders);
    let segments: Vec<&str> = path.split(['/', '\\']).collect();
    let shelf = Path::new(path).ancestors().nth(2);
    all().flat_map(|files| files.skills).any(|pattern| matches(pattern, &segments))
        || USER_FOLDERS.iter().any(|folder| Some(folder.as_path()) == shelf)
}

fn matches(pattern: &str, segments: &[&str]) -> bool {
    let names: Vec<&str> = pattern.split('/').collect();
    match (names.as_slice(), segments) {
        ([shelf @ .., "**"], _) => segments.windows(shelf.len()).any(|window| window == shelf),
        ([shelf @ .., "*"], [above @ .., _skill, _file]) => above.ends_with(shelf),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::loads_skill;

    #[test]
    fn a_skill_is_loaded_from_an_agents_folder_at_the_depth_that_it_searches() {
        for (folder, is_loaded) in [
            (".claude/skills/a", true),
            (".claude/skills/group/a", false),
            ("/home/u/.claude/plugins/cache/shop/kit/1.0/skills/a", true),
            (r"C:\u\.codex\skills\.system\a", true),
            ("app/.qwen/skills/a", true),
            (".pi/skills/group/a", true),
            ("/home/u/.pi/agent/skills/a", true),
            ("/home/u/.config/opencode/skill/a", true),
            ("skills/a", false),
            ("opencode/skills/a", false),
        ] {
            assert_eq!(loads_skill(&format!("{folder}/SKILL.md")), is_loaded, "{folder}");
        }
    }
}
