//! Passwords that a program or a SQL statement is given by position or by a one-letter option. An option with a
//! telling name, such as `--password`, is found by that name.

use std::ops::Range;

use super::scan::{Rule, Scan, cues_of};
use super::syntax::{
    MAX_VALUE_BYTES, after, after_blanks, after_line_break, after_quote, is_any_of, last_line, offset, run,
    starts_word, value_at,
};
use super::values::{is_constant_name, is_generated, is_placeholder};
use super::{PASSWORD, headers};

/// Where a program takes a secret.
enum Takes {
    /// `-pSECRET` alone, since `-p word` asks for the password and names a database.
    Joined(&'static str),
    /// `-p SECRET` or `-pSECRET`.
    Value(&'static str),
    /// `-k SECRET` alone, since `-keyout` is another option.
    Separate(&'static str),
    /// `-u user:SECRET`, with this option and this separator.
    Login(&'static str, char),
    /// `-b 'name=SECRET'`.
    Cookies(&'static str),
    /// The word so many places after one that starts like this.
    After(&'static str, usize),
    /// The last word, if an option has this letter.
    Last(char),
    /// Any word that looks like a token.
    Token,
}

use Takes::{After, Cookies, Joined, Last, Login, Separate, Token, Value};

/// A program, or what the names of a family of programs start with, as `mysql` does for `mysqldump`.
const PROGRAMS: &[(&str, &[Takes])] = &[
    ("mysql", &[Joined("-p"), After("password", 1)]),
    ("mariadb", &[Joined("-p")]),
    ("mongo", &[Value("-p")]),
    ("redis-cli", &[Value("-a"), Value("--pass"), After("AUTH", 1)]),
    ("valkey-cli", &[Value("-a"), Value("--pass")]),
    ("sqlcmd", &[Value("-P")]),
    ("sqlplus", &[Login("", '/')]),
    ("cqlsh", &[Value("-p")]),
    ("cypher-shell", &[Value("-p")]),
    ("rabbitmqctl", &[After("add_user", 2), After("change_password", 2)]),
    ("mosquitto_", &[Value("-P")]),
    ("sshpass", &[Value("-p")]),
    ("ssh-keygen", &[Value("-N"), Value("-P")]),
    ("plink", &[Separate("-pw")]),
    ("ldap", &[Value("-w")]),
    ("ipmitool", &[Value("-P")]),
    ("smbclient", &[Login("-U", '%')]),
    ("lftp", &[Login("-u", ',')]),
    ("curl", &[Login("-u", ':'), Login("--user", ':'), Login("-U", ':'), Login("--proxy-user", ':'), Cookies("-b")]),
    ("http ", &[Login("-a", ':')]),
    ("htpasswd", &[Last('b')]),
    ("openssl", &[Separate("-k"), Joined("pass:")]),
    ("zip ", &[Value("-P")]),
    ("unzip", &[Value("-P")]),
    ("7z ", &[Joined("-p")]),
    ("7za", &[Joined("-p")]),
    ("unrar", &[Joined("-p")]),
    ("docker login", &[Value("-p")]),
    ("podman login", &[Value("-p")]),
    ("registry login", &[Value("-p")]),
    ("az login", &[Value("-p")]),
    ("oc login", &[Value("-p")]),
    ("cf login", &[Value("-p")]),
    ("vault login", &[Token]),
    ("gh secret set", &[Value("-b"), Value("--body")]),
    ("security add-", &[Value("-w")]),
    ("ConvertTo-SecureString", &[Value("-String"), After("ConvertTo", 1)]),
];

pub const OPTION: Rule = Rule { cues: &cues_of::<_, { PROGRAMS.len() }>(PROGRAMS), read: command };

/// `echo SECRET | sudo -S …`, and other programs that read a password from their input.
pub const PIPED: Rule = Rule { cues: &["sudo -S", "password-stdin", "chpasswd", "with-token"], read: piped };

/// `IDENTIFIED BY 'SECRET'` and `IDENTIFIED WITH plugin BY 'SECRET'`, in MySQL and Oracle.
pub const IDENTIFIED_BY: Rule = Rule { cues: &["identified "], read: identified_by };

/// `auth=("user", "SECRET")` and `HTTPBasicAuth("user", "SECRET")`.
pub const LOGIN_PAIR: Rule = Rule { cues: &["auth=(", "BasicAuth("], read: login_pair };

/// `jdbc:oracle:thin:user/SECRET@host`.
pub const ORACLE: Rule = Rule { cues: &["oracle:thin:"], read: oracle };

fn login_pair(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let (user, _) = value_at(text, cue.end);
    let rest = after_quote(&text[user.end..]).unwrap_or(&text[user.end..]);
    let Some(rest) = rest.strip_prefix(',') else { return 0 };
    let (bytes, is_quoted) = value_at(text, offset(text, after_blanks(rest)));
    if is_quoted && is_password(&text[bytes.clone()]) && !is_any_of(&text[bytes.clone()], &["password", "pass"]) {
        scan.add(PASSWORD, cue.start..cue.end - 1, bytes);
    }
    0
}

fn oracle(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let (login, _) = value_at(text, cue.end);
    if let Some((user, rest)) = text[login].split_once('/')
        && let Some((password, _)) = rest.rsplit_once('@')
        && !user.contains('@')
        && is_password(password)
    {
        let start = cue.end + user.len() + 1;
        scan.add(PASSWORD, cue.start..cue.end - 1, start..start + password.len());
    }
    0
}

fn command(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let Some((_, takes)) = PROGRAMS.iter().find(|(program, _)| *program == &text[cue.clone()]) else { return 0 };
    let name_end = cue.start + text[cue.clone()].trim_end().len();
    let name = cue.start..name_end + run(&text[name_end..], "-_.").len();
    if !starts_word(&text[..cue.start]) {
        return 0;
    }
    let words = words(text, name.clone());
    let values: Vec<_> = words.iter().map(|word| unquoted(text, word.clone())).collect();
    for way in *takes {
        let Some(bytes) = way.find(text, &values) else { continue };
        let value = &text[bytes.clone()];
        // `docker run mysql -p3306:3306` publishes a port.
        let is_ports = value.contains(':') && value.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
        if matches!(way, Cookies(_)) {
            headers::cookies(scan, bytes.start);
        } else if is_password(value) && !is_ports {
            scan.add(PASSWORD, name.clone(), bytes);
        }
    }
    name.end
}

fn is_password(value: &str) -> bool {
    let is_name = is_any_of(value, &["password", "pass"]) && !value.contains(char::is_lowercase);
    value.len() >= 3 && !value.starts_with('-') && !is_placeholder(value) && !is_constant_name(value) && !is_name
}

impl Takes {
    /// The bytes of the secret among a command's words without their quotes, of which the first is the program.
    fn find(&self, text: &str, words: &[Range<usize>]) -> Option<Range<usize>> {
        let word = |index: usize| words.get(index).cloned();
        let position =
            |start: &str| (0..words.len()).find(|&index| word(index).is_some_and(|word| text[word].starts_with(start)));
        let joined = |option: &str| {
            let word = word(position(option)?)?;
            Some(unquoted(text, word.start + option.len()..word.end))
        };
        let value = |option: &str| match joined(option)? {
            joined if joined.is_empty() => word(position(option)? + 1),
            joined if text[joined.clone()].starts_with('=') => Some(unquoted(text, joined.start + 1..joined.end)),
            _ if option.len() > 2 => None,
            joined => Some(joined),
        };
        match *self {
            Joined(option) => {
                let word =
                    words.iter().find(|word| word.len() > option.len() && text[word.start..].starts_with(option))?;
                Some(unquoted(text, word.start + option.len()..word.end))
            }
            Token => words[1..].iter().find(|word| is_generated(&text[word.start..word.end])).cloned(),
            Separate(option) => word(words.iter().position(|word| &text[word.clone()] == option)? + 1),
            Value(option) | Cookies(option) => value(option),
            Login("", separator) => {
                let login = (1..words.len()).filter_map(word).find(|word| text[word.clone()].contains(separator))?;
                let end = text[login.clone()].rfind('@').map_or(login.end, |at| login.start + at);
                Some(unquoted(text, login.start + text[login.start..end].find(separator)? + 1..end))
            }
            Login(option, separator) => {
                // One-letter options can be run together, as in `curl -su user:password`.
                let is_run = |word: &str| {
                    word.starts_with('-') && run(&word[1..], "") == &word[1..] && word.ends_with(&option[1..])
                };
                let after_run = || word(words.iter().position(|word| is_run(&text[word.clone()]))? + 1);
                let login = value(option).or_else(after_run)?;
                let (user, password) = text[login.clone()].split_once(separator)?;
                // Some APIs take their key as the user, with no password.
                Some(if password.is_empty() && user.len() >= 16 {
                    login.start..login.start + user.len()
                } else {
                    unquoted(text, login.end - password.len()..login.end)
                })
            }
            After(start, places) => {
                // In prose, such a word is followed by any other: "the mysql password is wrong".
                let index = position(start)? + places;
                let is_last = words.get(index + 1).is_none_or(|next| text[next.clone()].starts_with('-'));
                if is_last && (start != "password" || position("mysqladmin") == Some(0)) { word(index) } else { None }
            }
            Last(letter) => {
                let has_letter =
                    |word: &Range<usize>| text[word.clone()].starts_with('-') && text[word.clone()].contains(letter);
                if words.len() > 3 && words.iter().any(has_letter) { word(words.len() - 1) } else { None }
            }
        }
    }
}

fn unquoted(text: &str, word: Range<usize>) -> Range<usize> {
    match after_quote(&text[word.clone()]) {
        Some(_) => value_at(&text[..word.end], word.start).0,
        None => word,
    }
}

/// A command's words, with their quotes. It is a line for a shell, or a list such as `["mysql", "-pSECRET"]`.
fn words(text: &str, program: Range<usize>) -> Vec<Range<usize>> {
    const MAX_WORDS: usize = 64;
    let text = &text[..text.floor_char_boundary(program.end + MAX_VALUE_BYTES)];
    let mut rest = &text[program.end..];
    let mut words = vec![program];
    if let Some(list) = after_quote(rest).filter(|list| list.starts_with(',')) {
        rest = list;
    }
    while words.len() < MAX_WORDS {
        let Some(word) = after_separator(rest) else { break };
        let start = offset(text, word);
        let end = word_end(text, start);
        if end == start {
            break;
        }
        words.push(start..end);
        rest = &text[end..];
    }
    words
}

/// The text after the blanks between two words, which may continue the line, or after a list's comma.
fn after_separator(text: &str) -> Option<&str> {
    if let Some(item) = text.strip_prefix(',') {
        let item = item.trim_start();
        return after_quote(item).map(|_| item);
    }
    let mut rest = after_blanks(text);
    while let Some(next_line) = rest.strip_prefix('\\').and_then(after_line_break) {
        rest = after_blanks(next_line);
    }
    if rest.len() < text.len() { Some(rest) } else { None }
}

fn word_end(text: &str, start: usize) -> usize {
    let mut end = start;
    loop {
        let rest = &text[end..];
        end += rest.find(|c: char| c.is_whitespace() || "\"'`\\;&|<>()…".contains(c)).unwrap_or(rest.len());
        // Inside a word, a quote opens only after an option or a separator. Any other closes what holds the command.
        let is_option = text[start..].starts_with('-') && end - start == 2;
        let may_open = end == start || is_option || text[..end].ends_with([':', '=', '%', '/']);
        let (inside, is_quoted) = value_at(text, end);
        let quote = &text[end..inside.start];
        let is_end_of_json = quote == "\"" && text[inside.start..].starts_with([',', '}', ']']);
        if !(may_open && is_quoted) || quote == "`" || is_end_of_json || !text[inside.end..].starts_with(quote) {
            return end;
        }
        end = inside.end + quote.len();
        if text[end..].starts_with([',', ']']) {
            return end;
        }
    }
}

fn piped(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let line = last_line(&text[..cue.start], 512);
    let Some((source, _)) = line.rsplit_once('|') else { return 0 };
    let Some(echo) = source.rfind("echo ").max(source.rfind("printf ")) else { return 0 };
    let start = cue.start - line.len() + echo;
    let words = words(text, start..start + run(&text[start..], "").len());
    if let [_, .., last] = words.as_slice()
        && text[last.end..].trim_start().starts_with('|')
        && &text[cue.clone()] != "sudo -s"
    {
        let mut value = unquoted(text, last.clone());
        if text[cue.clone()].eq_ignore_ascii_case("chpasswd") {
            value.start += text[value.clone()].find(':').map_or(0, |colon| colon + 1);
        }
        if is_password(&text[value.clone()]) {
            scan.add(PASSWORD, cue, value);
        }
    }
    0
}

fn identified_by(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let mut rest = &text[cue.end..];
    if let Some(plugin) = after(rest, "with ") {
        rest = after_blanks(&plugin[run(plugin, "_'").len()..]);
    }
    let Some(rest) = after(rest, "by ") else { return 0 };
    let (bytes, is_quoted) = value_at(text, offset(text, rest));
    // In prose, things are identified by `id` or by "name".
    let statement = last_line(&text[..cue.start], 256).to_ascii_lowercase();
    let is_statement = ["create user", "alter user", "grant "].iter().any(|start| statement.contains(start));
    let is_sql = is_statement || (is_quoted && text[cue.clone()].starts_with("IDENT"));
    if is_sql && is_password(&text[bytes.clone()]) {
        scan.add(PASSWORD, cue.start..offset(text, rest) - 1, bytes);
    }
    0
}
