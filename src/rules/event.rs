//! What the judge is told of a session, in the order in which it happened.

pub enum Event<'a> {
    /// A turn starts. The text is `None` if it cannot be seen.
    Prompt {
        text: Option<&'a str>,
        reply_before: Option<&'a str>,
    },
    /// More of the person's words in this turn: the answer to a question, or a command or skill that they loaded.
    Words {
        text: &'a str,
        question: Option<&'a str>,
    },
    Call(Call<'a>),
    /// Something ran that may have met any need, such as a sub-agent whose calls cannot be seen. If it is still
    /// running, it may do so until the turn ends.
    HiddenWork {
        is_running: bool,
    },
    /// A turn ends with this reply, uninterrupted.
    Stop {
        reply: &'a str,
    },
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub outcome: Outcome,
    pub cwd: Option<&'a str>,
    /// Its shell line.
    pub command: Option<&'a str>,
    /// The files that a tool for editing changes. Those that a shell line changes are read from the line.
    pub edits: &'a [Edit],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Worked,
    /// It has no result yet, or never got one.
    Unanswered,
    Failed,
    /// It was cut short, perhaps before it began.
    Cancelled,
    /// The person refused it.
    Rejected,
    /// A hook refused it.
    Stopped,
}

#[derive(Clone, Debug)]
pub struct Edit {
    /// Absolute, or relative to the call's folder.
    pub path: String,
    /// The lines that it adds, if they are known.
    pub added: Option<String>,
}

/// The folders whose commands and files count.
pub trait Project {
    /// The path of a file or a folder from the top of its clone or worktree. `None` outside the project.
    fn name(&self, absolute: &str) -> Option<String>;
}
