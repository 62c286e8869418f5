//! Tells a command's flags from their values and from plain words. Only a program knows which of its flags take a
//! value, so there is a table of those that would otherwise be taken for a subcommand, a file or another flag.

use super::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// One letter of a cluster such as `-xdf`, with its value if it is known to take one.
    Short(char, Option<Value<'a>>),
    /// A flag with its dashes, such as `--tags` in `--tags=slow`, with any value.
    Long(&'a str, Option<Value<'a>>),
    Plain(&'a Word),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'a> {
    pub text: &'a str,
    pub is_seen: bool,
}

impl<'a> Argument<'a> {
    pub fn plain(self) -> Option<&'a Word> {
        match self {
            Argument::Plain(word) => Some(word),
            _ => None,
        }
    }

    pub fn value(self) -> Option<Value<'a>> {
        match self {
            Argument::Short(_, value) | Argument::Long(_, value) => value,
            Argument::Plain(_) => None,
        }
    }

    /// Whether this is one of the flags in a list such as `-m --message`.
    pub fn is_among(self, flags: &str) -> bool {
        flags.split(' ').any(|flag| match self {
            Argument::Short(letter, _) => flag.chars().eq(['-', letter]),
            Argument::Long(name, _) => flag == name,
            Argument::Plain(_) => false,
        })
    }
}

/// Whether `PROGRAM NAME` and `PROGRAM run NAME` are the same command.
pub fn is_script_name(program: &str, name: &str) -> bool {
    match program {
        "mise" => true,
        // `npm ci` installs, whatever the script `ci` does.
        _ if matches!(name, "add" | "ci" | "install" | "publish" | "remove" | "uninstall" | "update") => false,
        "npm" | "pnpm" | "yarn" => true,
        "bun" => !matches!(name, "test" | "build"),
        _ => false,
    }
}

pub fn takes_value(program: &str, subcommand: Option<&str>, flag: &str) -> bool {
    flags_with_values(program, subcommand).split(' ').any(|known| known == flag)
}

/// The flags that take a value, before the subcommand or after the given one.
fn flags_with_values(program: &str, subcommand: Option<&str>) -> &'static str {
    match (program, subcommand) {
        ("git", None) => "-C -c --git-dir --work-tree --namespace",
        ("git", Some("commit")) => "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
        ("git", Some("merge" | "tag" | "stash" | "notes")) => "-m -F --message --file",
        ("git", Some("init")) => "-b --initial-branch --template",
        ("git", Some("push")) => "-o --push-option",
        ("git", Some("clean")) => "-e --exclude",
        ("gh", Some("api")) => "-X -H -f -F -q --method --header --raw-field --field --jq --input",
        ("gh", _) => "-R -t -b -F -H --head --repo --title --subject --body --body-file --notes --notes-file",
        ("npm", _) => "-C -w --prefix --workspace",
        ("pnpm", _) => "-C -F --dir --filter",
        ("yarn", _) => "--cwd",
        ("bun", _) => "-F -e --cwd --filter --env-file --eval",
        ("mise", _) => "-C -E -j --cd --env --jobs",
        ("make" | "gmake" | "ninja", _) => "-C -f -I --directory --file",
        ("just", None) => "-d -f --working-directory --justfile",
        ("cargo", None) => "-C -Z --config --color",
        ("cargo", Some("clippy")) => "-A -D -W",
        ("go", _) => "-C",
        ("uv" | "uvx", _) => "-p --directory --project --python --with --from --extra --group --package --env-file",
        ("poetry", None) => "-C -P --directory --project",
        ("npx" | "bunx" | "pnpx", None) => "-p -w --package --workspace",
        ("docker" | "podman", None) => "-H -c --host --context --config",
        ("kubectl" | "helm", _) => "-n --namespace --context --kubeconfig",
        ("aws", _) => "--profile --region --output",
        ("sed" | "gsed", _) => "-e -f -l --expression --file",
        ("bash" | "sh" | "zsh" | "dash" | "ksh", None) => "-o -O --rcfile",
        ("env", None) => "-C -u --chdir --unset",
        ("sudo" | "doas", None) => "-u -g -h -p -C -D --user --group --chdir",
        ("time", None) => "-f -o --format --output",
        ("timeout" | "gtimeout", None) => "-k -s --kill-after --signal",
        ("nice", None) => "-n --adjustment",
        ("stdbuf", None) => "-i -o -e",
        ("exec", None) => "-a",
        ("xargs", None) => "-I -J -n -P -L -d -s -a -E --max-args --max-procs --delimiter --arg-file",
        _ => "",
    }
}

/// The flags with which a program runs in another folder.
pub fn folder_flags(program: &str) -> &'static str {
    match program {
        "git" => "-C --git-dir --work-tree",
        "cargo" | "go" | "make" | "gmake" | "ninja" | "poetry" | "uv" => "-C --directory",
        "npm" | "pnpm" | "yarn" | "bun" | "mise" => "-C --prefix --dir --cwd --cd",
        "env" => "-C --chdir",
        "sudo" => "-D --chdir",
        _ => "",
    }
}

pub fn read<'a>(program: &str, words: &'a [Word]) -> Vec<Argument<'a>> {
    let mut arguments = Vec::with_capacity(words.len());
    let mut subcommand = None;
    let mut words = words.iter();
    while let Some(word) = words.next() {
        // What follows `--` in `npm test -- --watch` is still flags, of the script.
        if word.text == "--" && matches!(program, "git" | "rm" | "sed" | "grep" | "rg" | "tee" | "cd") {
            arguments.push(Argument::Long("--", None));
            arguments.extend(words.by_ref().map(Argument::Plain));
        } else if is_flag(&word.text) {
            let takes_value = |flag: Argument| flag.is_among(flags_with_values(program, subcommand));
            read_flags((program, subcommand), word, takes_value, &mut words, &mut arguments);
        } else if program == "cargo" && subcommand.is_none() && word.text.starts_with('+') {
            arguments.push(Argument::Long(&word.text, None));
        } else {
            subcommand.get_or_insert(word.text.as_str());
            arguments.push(Argument::Plain(word));
        }
    }
    arguments
}

/// `-` alone is standard input, and `- an item` is text.
fn is_flag(text: &str) -> bool {
    let name = text.trim_start_matches('-');
    text == "--" || (text.starts_with('-') && name.starts_with(|c: char| !c.is_whitespace()))
}

fn read_flags<'a>(
    (program, subcommand): (&str, Option<&str>),
    word: &'a Word,
    takes_value: impl Fn(Argument) -> bool,
    rest: &mut std::slice::Iter<'a, Word>,
    arguments: &mut Vec<Argument<'a>>,
) {
    let attached = |text| Some(Value { text, is_seen: word.is_seen });
    let mut next = || rest.next().map(|word| Value { text: &word.text, is_seen: word.is_seen });
    let text = word.text.as_str();
    let has_one_dash_names = matches!(program, "go" | "find" | "java" | "terraform" | "xcodebuild");
    if text.starts_with("--") || (has_one_dash_names && text.len() > 2) {
        arguments.push(match text.split_once('=') {
            Some((name, value)) => Argument::Long(name, attached(value)),
            None if takes_value(Argument::Long(text, None)) => Argument::Long(text, next()),
            None => Argument::Long(text, None),
        });
        return;
    }
    for (at, letter) in text.char_indices().skip(1) {
        let after = &text[at + letter.len_utf8()..];
        if takes_value(Argument::Short(letter, None)) {
            return arguments.push(Argument::Short(letter, if after.is_empty() { next() } else { attached(after) }));
        }
        // These take a value only if it is attached, as in `git commit -uno`.
        let takes_rest = matches!((program, subcommand, letter), ("git", Some("commit" | "status"), 'u' | 'S'));
        if after.starts_with(|c: char| takes_rest || !c.is_ascii_alphanumeric()) {
            return arguments.push(Argument::Short(letter, attached(after.strip_prefix('=').unwrap_or(after))));
        }
        arguments.push(Argument::Short(letter, None));
    }
}
