//! A pattern for a simple command, such as `git push --force|-f`.

use crate::formats::shell::{self, Argument, Command, Word};
use crate::text::is_listed;

/// These only print, search or handle files, so a command's name among their arguments is data.
const NEVER_WRAPPERS: &str = "\
    [ ack ag awk bat cat cd chmod command cp diff echo egrep fd file find gh git grep head less ln ls man mkdir mv nl \
    pgrep pkill printf ps read rg rm sed stat tail tee test touch type wc whereis which";
/// After one of these subcommands, a program's name is that of a package.
const PACKAGE_SUBCOMMANDS: &str = "add help i info install list remove show uninstall update upgrade view why";
/// These start a command somewhere else, after any number of words: `docker compose run --rm app make lint`.
const CONTAINERS: &str = "devcontainer docker docker-compose kubectl nix podman ssh";
/// The argument after one of these is a shell line.
const SCRIPT_FLAGS: &str = "-c -lc -ic /c --run --command -Command";
/// These take several targets, any of which is as good as the first: `make fmt lint`.
const TARGET_RUNNERS: &str = "gmake gradle gradlew make mvn mvnw ninja rake";

#[derive(Debug)]
pub struct Pattern {
    /// As it was written.
    pub text: String,
    /// Such as `sudo`, which a command has to stand behind.
    wrappers: Vec<String>,
    program: Choice,
    plain: Vec<Choice>,
    flags: Vec<Flag>,
    /// It ends with `$`.
    is_closed: bool,
}

/// The alternatives of one word, each of which may hold `*`.
#[derive(Debug)]
struct Choice(Vec<String>);

#[derive(Debug)]
struct Flag {
    names: Choice,
    value: Option<Choice>,
}

/// How much benefit of the doubt a command gets.
#[derive(Clone, Copy, PartialEq)]
enum Leniency {
    None,
    /// A word that cannot be seen, such as `$TARGET`, matches anything.
    UnseenWords,
    /// Other words may stand before the subcommand, or before a colon in it: `yarn workspace web test`, `gradle :app:test`.
    LateSubcommand,
}

pub fn any_matches(patterns: &[Pattern], command: &Command) -> bool {
    patterns.iter().any(|pattern| pattern.matches(command, Leniency::None))
}

/// The most words that any matching pattern has after its program. `None` if none matches.
pub fn specificity(patterns: &[Pattern], command: &Command) -> Option<usize> {
    let matching = patterns.iter().filter(|pattern| pattern.matches(command, Leniency::None));
    matching.map(|it| it.wrappers.len() + it.plain.len() + it.flags.len() + usize::from(it.is_closed)).max()
}

/// Whether one would match if the command's variables had the right values.
pub fn any_may_match(patterns: &[Pattern], command: &Command) -> bool {
    patterns.iter().any(|pattern| pattern.matches(command, Leniency::UnseenWords))
}

impl Pattern {
    /// An error says what is wrong, to follow the pattern in a message.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (body, is_closed) = text.trim_end().strip_suffix('$').map_or((text, false), |body| (body, true));
        let words = if body.contains(['"', '\'']) {
            shlex::split(body).ok_or("has a quote that is not closed")?
        } else {
            body.split_whitespace().map(str::to_owned).collect()
        };
        if words.iter().any(|word| matches!(&**word, "&&" | "||" | "|" | "&" | ">" | ">>") || word.ends_with(';')) {
            return Err("is more than one simple command; give each its own pattern, and write alternatives as `a|b`");
        }
        if words.iter().any(|word| word.split('|').any(str::is_empty)) {
            return Err("has an empty alternative; write `a|b`, without spaces");
        }
        let mut words = words.iter().map(String::as_str).peekable();
        let mut wrappers = Vec::new();
        while let Some(wrapper) = words.next_if(|word| shell::is_wrapper(word)) {
            wrappers.push(wrapper.to_owned());
            words.next_if(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        }
        let program = match words.next() {
            Some(word) if word.contains('=') => return Err("starts with an assignment, which is no part of a command"),
            Some(word) if word.starts_with('-') => return Err("needs a program before its flags; `*` is any program"),
            Some(word) => Choice(word.split('|').map(|name| shell::program_name(&Word::seen(name))).collect()),
            None if wrappers.is_empty() => return Err("is empty"),
            None => Choice::of("*"),
        };
        let (mut plain, mut flags) = (Vec::<Choice>::new(), Vec::new());
        while let Some(word) = words.next() {
            let names = Choice::of(word);
            if !names.0.iter().any(|name| name.starts_with('-') && name != "-") {
                plain.push(names);
                continue;
            }
            let subcommand = plain.first().map(|choice| choice.0[0].as_str());
            let takes_value = names.0.iter().any(|name| shell::takes_value(&program.0[0], subcommand, name));
            let value = words.next_if(|next| takes_value && !next.starts_with('-')).map(Choice::of);
            flags.push(Flag { names, value });
        }
        Ok(Self { text: text.trim().to_owned(), wrappers, program, plain, flags, is_closed })
    }

    /// Whether a line has the words that a match takes. This is far quicker than parsing the line.
    pub fn may_be_in(&self, line: &str) -> bool {
        let has_t = || line.split([' ', ';', ')', '\n']).any(|word| word == "t");
        let is_there =
            |choice: &Choice| choice.0 == ["run"] || choice.may_be_in(line) || (choice.matches("test") && has_t());
        self.program.may_be_in(line)
            && self.plain.iter().all(is_there)
            && self.wrappers.iter().all(|it| line.contains(it))
    }

    /// The same for a need, for which a variable may stand in for any word.
    pub fn may_be_met_in(&self, line: &str) -> bool {
        line.contains(['$', '`']) || self.may_be_in(line)
    }

    /// Whether it matches what an unknown wrapper of one or two words starts, as in `python -m pytest`.
    pub fn matches_behind_wrapper(&self, command: &Command) -> bool {
        let plain = command.arguments.iter().enumerate().filter(|(_, word)| !word.text.starts_with('-'));
        let starts = || plain.clone().take(2);
        starts().any(|(index, _)| self.matches_at(command, &command.arguments[index..], Leniency::None))
            && !is_listed(&command.program, NEVER_WRAPPERS)
            && !starts().next().is_some_and(|(_, word)| is_listed(&word.text, PACKAGE_SUBCOMMANDS))
    }

    /// Whether it matches what a command starts in a container or on another machine.
    pub fn matches_elsewhere(&self, command: &Command) -> bool {
        is_listed(&command.program, CONTAINERS) && self.resembles(command)
    }

    /// Whether a command has its words in their order, and so may well run it in a way that is not known here:
    /// `conda run -n app pytest`, `cmd /c "npm test"`, `./mvnw test`.
    pub fn resembles(&self, command: &Command) -> bool {
        if is_listed(&command.program, NEVER_WRAPPERS) {
            return false;
        }
        let mut words = vec![Word::seen(&command.program)];
        let mut is_script = false;
        for word in &command.arguments {
            if is_script || command.program == "ssh" {
                words.extend(word.text.split([' ', '\n', ';']).filter(|it| !it.is_empty()).map(Word::seen));
            } else {
                words.push(word.clone());
            }
            // `python -c` takes Python.
            is_script = is_listed(&word.text, SCRIPT_FLAGS) && !command.program.starts_with("python");
        }
        let mut starts = match words.iter().position(|word| is_listed(&word.text, PACKAGE_SUBCOMMANDS)) {
            Some(before_packages) => 1..before_packages,
            None => 0..words.len(),
        };
        starts.any(|index| self.matches_at(command, &words[index..], Leniency::LateSubcommand))
    }

    /// Whether it would match if the program, which is a variable, had the right value: `$MAKE lint` or `$LINT`.
    pub fn may_match_unseen_program(&self, command: &Command) -> bool {
        let named = |name: &String| Command { program: name.replace('*', ""), ..command.clone() };
        command.program.contains(['$', '`'])
            && (command.arguments.is_empty()
                || self.program.0.iter().any(|name| self.matches(&named(name), Leniency::UnseenWords)))
    }

    /// Whether it matches the command in `words`, which are the end of `outer`.
    fn matches_at(&self, outer: &Command, words: &[Word], leniency: Leniency) -> bool {
        let mut program = shell::program_name(&words[0]);
        if matches!(&*program, "gradlew" | "mvnw") && !self.program.matches(&program) {
            program.pop();
        }
        self.program.matches(&program)
            && self.matches(&Command { program, arguments: words[1..].to_vec(), ..outer.clone() }, leniency)
    }

    fn matches(&self, command: &Command, leniency: Leniency) -> bool {
        if !self.program.matches(&command.program) || !self.wrappers.iter().all(|it| command.wrappers.contains(it)) {
            return false;
        }
        let arguments = command.read_arguments();
        let plain: Vec<&Word> = arguments.iter().filter_map(|argument| argument.plain()).collect();
        let may_be_any_flag = leniency == Leniency::UnseenWords && plain.iter().any(|word| word.text.starts_with('$'));
        let is_named = |argument: &Argument| self.flags.iter().any(|flag| flag.is_among(&[*argument]));
        let rehearsal_flags = match (command.program.as_str(), plain.first().map(|word| word.text.as_str())) {
            ("git", Some("push" | "clean" | "add")) => "--help --dry-run -h -n",
            ("git" | "gh", _) => "--help --dry-run -h",
            (_, None) if arguments.len() == 1 => "--help --dry-run --version -V",
            _ => "--help --dry-run",
        };
        let names_letter = |argument: &Argument| match argument {
            Argument::Short(letter, _) => {
                self.flags.iter().flat_map(|it| &it.names.0).any(|it| cluster(it).contains(*letter))
            }
            _ => false,
        };
        self.matches_plain(command, &plain, leniency)
            && (may_be_any_flag || self.flags.iter().all(|flag| flag.is_among(&arguments)))
            && arguments.iter().filter(|it| it.is_among(rehearsal_flags)).all(|it| is_named(it) || names_letter(it))
    }

    fn matches_plain(&self, command: &Command, words: &[&Word], leniency: Leniency) -> bool {
        let program = command.program.as_str();
        let in_order = |choices: &[Choice], words: &[&Word]| {
            let fits = |choice: &Choice, word: &Word| {
                choice.matches(&word.text)
                    || also_means(command, &word.text).is_some_and(|meant| choice.matches(meant))
                    || match leniency {
                        Leniency::None => false,
                        Leniency::UnseenWords => may_expand(word),
                        Leniency::LateSubcommand => {
                            word.text.starts_with(':') && choice.matches(after_colon(&word.text))
                        }
                    }
            };
            let has_subcommand = match (choices.first(), words.first()) {
                (Some(choice), Some(word)) => {
                    fits(choice, word) || is_listed(program, TARGET_RUNNERS) || leniency == Leniency::LateSubcommand
                }
                _ => true,
            };
            let ends = match (choices, words) {
                _ if command.has_more_arguments => false,
                ([], _) | ([_], _) => choices.len() == words.len(),
                ([.., choice], _) => words.last().is_some_and(|word| fits(choice, word)),
            };
            let mut rest = words.iter();
            has_subcommand && (ends || !self.is_closed) && choices.iter().all(|it| rest.any(|word| fits(it, word)))
        };
        // `npm run lint` and `npm lint` are one command, in a pattern as in a line.
        let is_script = |word: &Word| shell::is_script_name(program, &word.text);
        in_order(&self.plain, words)
            || match (&self.plain[..], words) {
                ([own, ..], [run, ..]) if own.0 == ["run"] && run.text == "run-script" => {
                    in_order(&self.plain[1..], &words[1..])
                }
                (choices, [run, name, ..]) if matches!(&*run.text, "run" | "run-script") && is_script(name) => {
                    in_order(choices, &words[1..])
                }
                ([run, name, ..], [word, ..]) if run.0 == ["run"] && name.0 != ["*"] && is_script(word) => {
                    in_order(&self.plain[1..], words)
                }
                _ => false,
            }
    }
}

/// What else a plain word stands for: `test` for the `t` of `npm t`, and `main` for the `HEAD:main` of `git push`.
fn also_means<'w>(command: &Command, word: &'w str) -> Option<&'w str> {
    match command.program.as_str() {
        "cargo" | "npm" | "pnpm" if word == "t" => Some("test"),
        "git" if word.contains([':', '+', '/']) && command.subcommand() == Some("push") => {
            Some(after_colon(word).trim_start_matches('+').trim_start_matches("refs/heads/"))
        }
        _ => None,
    }
}

fn after_colon(word: &str) -> &str {
    word.rsplit(':').next().unwrap_or(word)
}

/// Whether the shell makes something else of a word, as of `$TARGET` and `{fmt,lint}`.
pub fn may_expand(word: &Word) -> bool {
    !word.is_seen || (word.text.contains(',') && word.text.contains('{') && !word.text.contains([' ', ':']))
}

impl Choice {
    fn of(word: &str) -> Self {
        Self(word.split('|').map(str::to_owned).collect())
    }

    fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|wildcard| fits(wildcard, text))
    }

    fn may_be_in(&self, line: &str) -> bool {
        self.0.iter().any(|wildcard| wildcard.split('*').all(|piece| line.contains(piece)))
    }
}

impl Flag {
    fn is_among(&self, arguments: &[Argument<'_>]) -> bool {
        self.names.0.iter().any(|spelling| {
            let (name, attached) = spelling.split_once('=').map_or((&**spelling, None), |(a, b)| (a, Some(b)));
            let has_value = |argument: &Argument| match (attached, &self.value, argument.value()) {
                (None, None, _) => true,
                (_, _, None) => false,
                (Some(wanted), _, Some(value)) => fits(wanted, value.text),
                (_, Some(wanted), Some(value)) => wanted.matches(value.text),
            };
            let has_letter = |wanted: char| {
                arguments
                    .iter()
                    .any(|it| matches!(it, Argument::Short(letter, _) if *letter == wanted) && has_value(it))
            };
            let is_whole = arguments.iter().any(|argument| match argument {
                Argument::Long(long, _) => fits(name, long) && has_value(argument),
                Argument::Plain(word) => !name.starts_with('-') && fits(spelling, &word.text),
                Argument::Short(..) => name == "-*",
            });
            is_whole || (!cluster(name).is_empty() && cluster(name).chars().all(has_letter))
        })
    }
}

/// The letters of `-fd`, and none for any other word.
fn cluster(flag: &str) -> &str {
    match flag.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') => letters,
        _ => "",
    }
}

/// Whether a text fits a word in which `*` stands for anything. It never goes back, so it cannot hang.
fn fits(wildcard: &str, text: &str) -> bool {
    let Some((start, rest)) = wildcard.split_once('*') else { return wildcard == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))).is_some()
}
