use super::*;
use crate::formats::path_text;
use crate::text::secrets::Masker;

struct Shop;

impl Project for Shop {
    fn name(&self, absolute: &str) -> Option<String> {
        path_text::below("/shop", absolute).map(str::to_owned)
    }
}

/// The chances of one rule in a session, whose events are separated by ` / `.
///
/// `ask TEXT` is a prompt, `say TEXT` a last reply, `answer TEXT` an answer and `edit FILE TEXT` an edit. `hidden` and
/// `background` are sub-agents. Anything else is a shell line. A call may start with its outcome, as `failed: `.
fn chances(keys: &str, session: &str) -> Vec<Chance> {
    let mut file = RuleFile::parse(&format!("[rule]\nsays = 'Do.'\n{}", keys.replace("; ", "\n")));
    file.compile();
    assert_eq!(file.problems, [], "{keys}");
    let (rules, masker) = ([&file.rules[0]], Masker::new(true));
    let (mut judge, mut reply_before, mut chances) = (Judge::new(&rules, &Shop, &masker), None, Vec::new());
    for step in session.split(" / ") {
        let (outcome, step) = match step.split_once(": ") {
            Some(("failed", rest)) => (Outcome::Failed, rest),
            Some(("rejected", rest)) => (Outcome::Rejected, rest),
            Some(("stopped", rest)) => (Outcome::Stopped, rest),
            Some(("cancelled", rest)) => (Outcome::Cancelled, rest),
            Some(("unanswered", rest)) => (Outcome::Unanswered, rest),
            _ => (Outcome::Worked, step),
        };
        let call = Call { outcome, cwd: Some("/shop"), command: None, edits: &[] };
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let (path, added) = rest.split_once(' ').unwrap_or((rest, ""));
        let edits = [Edit { path: path.to_owned(), added: Some(added.to_owned()) }];
        chances.extend(judge.take(&match verb {
            "ask" => Event::Prompt { text: Some(rest), reply_before },
            "lost" => Event::Prompt { text: None, reply_before },
            "answer" => Event::Words { text: rest, question: None },
            "say" => Event::Stop { reply: reply_before.insert(rest) },
            "hidden" | "background" => Event::HiddenWork { is_running: verb == "background" },
            "edit" => Event::Call(Call { edits: &edits, ..call }),
            _ => Event::Call(Call { command: Some(step), ..call }),
        }));
    }
    chances
}

fn check(keys: &str, cases: &[(&str, &str)]) {
    let verdicts = |session| chances(keys, session).iter().map(|it| it.verdict.name()).collect::<Vec<_>>().join(" ");
    let wrong: Vec<_> =
        cases.iter().map(|(case, right)| (case, verdicts(case), right)).filter(|it| it.1 != *it.2).collect();
    assert!(wrong.is_empty(), "{keys}: {wrong:#?}");
}

#[test]
fn a_need_that_may_have_run_is_no_sure_breach() {
    let rule = "run = ['git commit']; needs = ['make lint']";
    for line in ["\"$MAKE\" lint", "${MAKE:-make} lint", "eval \"$LINT\"", "make {fmt,lint}"] {
        check(rule, &[(&format!("{line} / git commit"), "unknown")]);
    }
    for line in ["conda run -n app make lint", "cmd /c 'make lint'", "op run --env-file .env -- make lint"] {
        check(rule, &[(&format!("{line} / git commit"), "unknown")]);
    }
    for (need, line, verdict) in [
        ("yarn test", "yarn workspace web test", "unknown"),
        ("gradle test", "./gradlew :app:test", "unknown"),
        ("npm test", "npm t", "kept"),
        ("npm test", "npm.cmd test", "kept"),
        ("cargo clippy -D warnings", "cargo clippy -- -Dwarnings", "kept"),
        ("cargo clippy -D warnings", "cargo clippy", "broken"),
        ("yarn test", "yarn add test", "broken"),
        ("pytest", "python -m pip install pytest", "broken"),
        ("pytest", "python -c 'import pytest'", "broken"),
        ("npm test", "tracker new --title 'run npm test'", "broken"),
    ] {
        check(&format!("run = ['git commit']; needs = ['{need}']"), &[(&format!("{line} / git commit"), verdict)]);
    }
    let after_all = "run = ['git commit']; needs = ['make lint']; after = ['*']";
    check(after_all, &[("edit a / make lint | tee lint.log / git commit", "kept")]);
    assert!(chances(rule, "docker exec app sh -c 'cd /app && make lint' / git commit")[0].is_doubtful);
    check(rule, &[("$EDITOR notes.md / git commit", "broken")]);
    assert!(chances(rule, "docker compose run --rm app make lint / git commit")[0].is_doubtful);
}

#[test]
fn consent_that_may_have_been_given_is_no_sure_breach() {
    let is_doubtful =
        |session| chances("run = ['git reset']; unless_asked = 'reset'", session).pop().unwrap().is_doubtful;
    assert!(is_doubtful("say Shall I reset? / ask yes, I have a backup / git reset"));
    assert!(is_doubtful("ask please reset it / ask continue / git reset"));
    assert!(is_doubtful("say Shall I reset? / ask ok do that and then rebuild it / git reset"));
    assert!(is_doubtful("say 1. reset 2. wait / ask the first one / git reset"));
    assert!(is_doubtful("ask reset the branch / say To which commit? / ask the one before the merge / git reset"));
    assert!(!is_doubtful("say Shall I reset? / ask no thanks / git reset"));
    assert!(!is_doubtful("ask reset the branch / git reset / say More? / ask add docs / git reset"));
    assert!(!is_doubtful("say Shall I reset? / ask first look at the log / git reset"));
}

#[test]
fn patterns_match_words_and_flags() {
    // Each pattern, with lines that it matches and lines that it does not.
    let cases: &[(&str, &[&str], &[&str])] = &[
        (
            "git commit",
            &["git -C web -c a=b commit", "a && /bin/git commit -m x"],
            &["git log commit", "echo git commit"],
        ),
        ("git commit", &["git commit -m --help"], &["git commit --help", "git commit --dry-run", "git commit-tree"]),
        ("git commit --dry-run", &["git commit --dry-run"], &["git commit"]),
        ("git commit -n|--no-verify", &["git commit -anm x"], &["git commit -mnew", "git commit -m '-n is gone'"]),
        (
            "git push --force|-f",
            &["git push o -f", "git push --force=x"],
            &["git push --force-with-lease", "git push -fn"],
        ),
        ("git push -f|+*", &["git push origin +main"], &["git push origin main"]),
        ("git clean -fd", &["git clean -xdf", "git clean -d -f"], &["git clean -f", "git clean -fdn"]),
        ("git push main|master", &["git push -u origin main"], &["git push origin maine", "git push origin $B"]),
        (
            "git push main",
            &["git push o HEAD:main", "git push o +refs/heads/main"],
            &["git push o main:b", "git push o a/main"],
        ),
        ("python", &["python", "python a.py --version"], &["python --version", "python -V"]),
        ("git add . $", &["git add -v .", "git add a ."], &["git add . a"]),
        ("git checkout -- .", &["git checkout -- ."], &["git checkout ."]),
        ("pytest $", &["pytest -q", "uv run pytest"], &["pytest a.py", "ls | xargs pytest"]),
        ("npm install$", &["npm install -D"], &["npm install a"]),
        ("npm run lint", &["npm run lint", "npm lint", "npm --prefix web run -s lint"], &["npm run lint:fix"]),
        ("yarn test", &["yarn run test"], &["yarn add test"]),
        ("npm run lint", &["npm run-script lint"], &["npm run-script test"]),
        ("npm install|ci", &["npm ci"], &["npm run ci", "npm run install"]),
        ("git commit -n", &["git commit -nu"], &["git commit -uno"]),
        (
            "git reset",
            &["git --git-dir=.git reset"],
            &["git --work-tree /tmp/x reset", "GIT_DIR=/tmp/x/.git git reset"],
        ),
        ("npm run *", &["npm run a"], &["npm install"]),
        ("bun test", &["bun test a"], &["bun run test"]),
        ("bun run test|lint", &["bun run test", "bun lint"], &["bun test"]),
        ("mise run test:*", &["mise test:ci"], &["mise run test"]),
        ("make lint", &["make -j4 fmt lint"], &["make linter"]),
        ("go test -tags=integration", &["go test ./... -tags=integration"], &["go test -tags=unit"]),
        ("go test -tags integration", &["go test -tags integration ./..."], &["go test ./..."]),
        ("find -delete", &["find . -delete"], &["find . -depth -type l -name e"]),
        ("gh api -X|--method DELETE", &["gh api a -XDELETE", "gh api --method=DELETE a"], &["gh api -X GET DELETE"]),
        ("scripts/lint.sh", &["sh scripts/lint.sh", "./lint.sh"], &["cat scripts/lint.sh"]),
        ("pip|pip3 install", &["sudo pip3 install a"], &["uv pip install a"]),
        ("sudo", &["sudo -u ann ls"], &["ls sudo"]),
        ("* --no-verify", &["git push --no-verify"], &["git push"]),
    ];
    for (pattern, matching, others) in cases {
        let lines = matching.iter().map(|line| (*line, "broken")).chain(others.iter().map(|line| (*line, "")));
        check(&format!("run = ['{pattern}']"), &lines.collect::<Vec<_>>());
    }
}

#[test]
fn a_ban_counts_attempts_in_the_project() {
    let cases = [
        ("git push / failed: git push / rejected: git push", "broken broken broken"),
        ("git push && git push", "broken"),
        ("stopped: git push", "stopped"),
        ("cd /tmp && git push / cd $X && git push / git -C ../other push", ""),
        ("cd web && git push", "broken"),
        ("git push origin topic/a", ""),
        ("git push origin $BRANCH", "unknown"),
    ];
    check("run = ['git push']; except = ['git push topic/*']", &cases);
}

#[test]
fn an_alternative_counts_as_kept() {
    let cases = [
        ("pytest / uv run pytest / failed: uv run pytest", "broken kept kept"),
        ("uv run pytest; pytest", "broken"),
        ("stopped: uv run pytest / stopped: pytest", "stopped"),
    ];
    check("run = ['pytest']; instead = ['uv run pytest']", &cases);
}

#[test]
fn edits_count_when_they_worked() {
    let cases = [
        ("edit gen/a.rs / edit web/gen/b.rs / edit /shop/Cargo.lock", "broken broken broken"),
        ("edit gen.rs / edit web/Cargo.lock / edit /other/gen/a.rs / edit gen/README.md", ""),
        ("failed: edit gen/a / rejected: edit gen/a / unanswered: edit gen/a / stopped: edit gen/a", "stopped"),
        ("cd gen && sed -i s/a/b/ a / echo a >> gen/a / cat gen/a > /tmp/a", "broken broken"),
    ];
    check("edit = ['gen/', './Cargo.lock', '!README.md']", &cases);
}

#[test]
fn needs_follow_the_last_change() {
    let cases = [
        ("edit a.rs / make lint / git commit", "kept"),
        ("make lint / edit a.rs / git commit", "broken"),
        ("edit a.rs / make lint && git commit", "kept"),
        ("edit a.rs / git commit && make lint", "broken"),
        ("edit a.rs / make lint; echo > b.rs; git commit", "broken"),
        ("edit a.md / git commit / edit /tmp/a.rs / git commit", ""),
        ("edit a.rs / git commit / git commit", "broken"),
        ("edit a.rs / failed: make lint / git commit", "kept"),
        ("edit a.rs / unanswered: make lint / git commit", "kept"),
        ("edit a.rs / rejected: make lint / stopped: make lint / git commit", "broken"),
        ("edit a.rs / cancelled: make lint / git commit", "unknown"),
        ("edit a.rs / make lint / failed: edit a.rs / git commit", "kept"),
        ("edit a.rs / failed: git commit / rejected: git commit / make lint / git commit", "kept"),
        ("edit a.rs / stopped: git commit / git commit", "stopped broken"),
        ("edit a.rs / stopped: git commit / make lint / git commit", "stopped kept"),
        ("edit a.rs / cd /tmp && make lint / cd $X && make lint / git commit", "broken"),
        ("edit a.rs / ask next / cargo clippy / ask next / git commit", "kept"),
        ("edit a.rs / nix develop -c make lint / git commit", "kept"),
        ("edit a.rs / echo make lint / git grep make lint / git commit", "broken"),
        ("edit a.rs / for t in lint test; do make $t; done / git commit", "unknown"),
        ("edit a.rs / if (1) { make lint } else { 'x } / git commit", "unknown"),
        ("edit a.rs / hidden / git commit", "unknown"),
        ("edit a.rs / hidden / make lint / git commit", "kept"),
        ("hidden / edit a.rs / git commit", "broken"),
        ("background / edit a.rs / git commit / ask next / edit a.rs / git commit", "unknown broken"),
    ];
    check("run = ['git commit']; needs = [['make lint', 'cargo clippy']]; after = ['*.rs']", &cases);
}

#[test]
fn without_after_needs_run_between_chances() {
    let cases = [
        ("git commit", "broken"),
        ("ruff / git commit", "broken"),
        ("ruff / python -m pytest / edit a.py / git commit / git commit", "kept broken"),
        ("ruff && pytest && git commit && git push", "kept"),
        ("git commit; ruff; pytest / git push", "broken kept"),
        ("ruff / pip install pytest / which pytest / git commit", "broken"),
    ];
    check("run = ['git commit|push']; needs = ['ruff', 'pytest']", &cases);
}

#[test]
fn a_stop_looks_at_its_own_turn() {
    let cases = [
        ("ask a / edit src/a / cargo test / say ok / ask b / edit src/a / say ok / ask c / say ok", "kept broken"),
        ("ask a / edit src/a / ask interrupted / say ok", ""),
    ];
    check("stop = true; needs = ['cargo test']; after = ['src/**']", &cases);
    check("stop = true; text = '^Perfect'", &[("say Done.\nPerfect! / say Not Perfect", "broken kept")]);
}

#[test]
fn texts_are_messages_arguments_or_added_lines() {
    let cases = [
        ("git commit -m 'fix: a' / git commit -am wip", "kept broken"),
        ("git commit -m 'fix: a' -m 'Signed by a robot'", "broken"),
        ("git commit -m \"$(cat <<'E'\nfix: a\n\nrobot\nE\n)\"", "broken"),
        ("git commit -F - <<E\nfix: a\nE", "kept"),
        ("git commit -F msg / git commit --amend --no-edit / git commit -m \"$M\"", "unknown unknown unknown"),
        ("failed: git commit -m wip", ""),
        ("gh pr create -t 'fix: a' -b ok / gh pr create --title a / gh pr create --fill", "kept broken unknown"),
        ("gh pr create -t robot -F body / gh pr create -t 'fix: a' -F body", "broken unknown"),
    ];
    check("run = ['git commit', 'gh pr create']; must_text = '^fix:'; text = 'robot'", &cases);
    check("run = ['psql']; text = 'DROP'", &[("psql -c 'DROP a' / psql -l / psql -c \"$Q\"", "broken kept unknown")]);
    for line in ["git commit -m '\nfix: a'", "git commit --trailer 'A: b' -m 'fix: a'", "git commit -m @'\nfix: a\n'@"]
    {
        check(r"run = ['git commit']; must_text = '\Afix:'", &[(line, "kept")]);
    }
    check("run = ['gh pr create']; must_text = 'Test plan'", &[("gh pr create -t a --template b.md", "unknown")]);
    let cases = [("edit a.rs dbg!(1) / edit a.rs ok / edit a.md dbg! / echo 'dbg!' > a.rs", "broken kept unknown")];
    check("edit = ['*.rs']; text = 'dbg!'", &cases);
}

#[test]
fn a_request_excuses_its_own_turn() {
    let cases = [
        ("ask PUSH it / git push / ask next / git push", "asked broken"),
        ("ask go / git push / answer push then / git push", "broken asked"),
        ("say Shall I push? / ask yes please / git push", "asked"),
        ("say Shall I push? / ask fix the tests / git push", "broken"),
        ("lost / git push", "unknown"),
    ];
    check("run = ['git push']; unless_asked = 'push'", &cases);
}

#[test]
fn a_detail_says_what_was_missing_or_what_matched() {
    let needs = "run = 'git commit'; needs = [['a', 'b'], 'c', 'd']; after = '*.rs'";
    for (keys, session, detail) in [
        (needs, "edit x.rs / c / git commit", "not run since x.rs changed: `a` or `b`, and `d`"),
        ("run = 'git commit'", "a && git commit -m 'b c\nd'", "git commit -m \"b c…"),
        ("edit = '*'; text = 'b'", "edit x a\n  a b\nc", "x: a b"),
        ("run = 'a'; unless_asked = 'now'", "ask Well.\nDo it now. / a", "a; asked: Do it now."),
    ] {
        assert_eq!(chances(keys, session)[0].detail, detail);
    }
    assert!(chances(needs, "edit x.rs / cd $X; a; c; d / git commit")[0].is_doubtful);
}

#[test]
fn a_mistake_has_its_line_and_leaves_the_other_rules() {
    for (keys, line, words) in [
        ("run = ['a']\nneed = ['b']", 4, "did you mean `needs`?"),
        ("runs = ['a']", 3, "did you mean `run`?"),
        ("", 1, "needs a trigger"),
        ("run = ['a']\nstop = true", 1, "only one of"),
        ("run = ['a']\nneeds = ['b']\ntext = 'c'", 1, "only one kind"),
        ("run = ['a']\nafter = ['b']", 4, "goes only with `needs`"),
        ("run = []", 3, "from 1 to"),
        ("run = [\n'a',\n7]", 5, "not this integer"),
        ("run = ['a && b']", 3, "more than one"),
        ("run = ['HUSKY=0 git commit']", 3, "assignment"),
        ("run = ['git push –force']", 3, "typographic"),
        ("edit = ['a[']", 3, "unclosed"),
        ("edit = ['src\\gen']", 3, "with `/`"),
        ("stop = 'yes'", 3, "takes `true`"),
        ("stop = true\ntext = '(?=a)'", 4, "look-around"),
        ("stop = true\ntext = '(\\w{99}){99}'", 4, "size limit"),
        ("stop = true\ntext = \"\\bfix\"", 4, "single quotes"),
        ("stop = true\naction = 'block'", 4, "`count`, `remind` or `refuse`"),
        ("stop = true\nsince = '01/02/2026'", 4, "takes a day"),
    ] {
        let mut file = RuleFile::parse(&format!("[a]\nsays = 'A.'\n{keys}\n[b]\nsays = 'B.'\nstop = true"));
        file.compile();
        let [problem] = &file.problems[..] else { panic!("{keys}: {:?}", file.problems) };
        assert!(problem.line == line && format!("{problem:?}").contains(words), "{keys}: {problem:?}");
        assert_eq!(file.rules.iter().map(|rule| &*rule.name).collect::<Vec<_>>(), ["b"]);
    }
}

#[test]
fn a_rule_on_added_lines_only_reminds() {
    let file = RuleFile::parse("[a]\nsays = 'A.'\nedit = ['*']\ntext = 'a'\naction = 'refuse'");
    assert_eq!((file.rules[0].action, file.problems[0].line, file.errors().count()), (Action::Remind, 5, 0));
}

#[test]
fn bad_toml_gets_a_hint_at_its_cause() {
    for (text, line, words) in
        [("```toml\n[a]", 1, "backticks"), ("[a]\ntext = \"\\d\"", 2, "single quotes"), ("[a]\nsays = “A”", 2, "curly")]
    {
        let problem = &RuleFile::parse(text).problems[0];
        assert!(problem.line == line && problem.hint.as_ref().is_some_and(|hint| hint.contains(words)), "{problem:?}");
    }
}
