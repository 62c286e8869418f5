use super::*;

/// Each command as `folder: program [argument]…`, with `?` after what cannot be seen.
fn commands(line: &str) -> String {
    let script = split(line);
    assert!(script.is_parsed, "{line}");
    let describe = |command: &Command| {
        let mut text = match command.folder.resolve(Some("/home/ann/shop")).as_deref() {
            Some("/home/ann/shop") => command.program.clone(),
            folder => format!("{}: {}", folder.unwrap_or("?"), command.program),
        };
        for word in &command.arguments {
            let mark = if word.is_seen { "" } else { "?" };
            let is_bare = !word.text.is_empty() && !word.text.contains(char::is_whitespace);
            text += &if is_bare { format!(" {}{mark}", word.text) } else { format!(" [{}]{mark}", word.text) };
        }
        text
    };
    script.commands.iter().map(describe).collect::<Vec<_>>().join("; ")
}

fn check(read: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let wrong: Vec<_> =
        cases.iter().map(|(line, right)| (line, read(line), right)).filter(|it| it.1 != *it.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_simple_command_counts_and_data_does_not() {
    let cases = [
        ("a && b || c; d | e & f\ng", "a; b; c; d; e; f; g"),
        ("a|b|c\nd && e > f", "a; b; c; d; e"),
        ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
        ("for f in $(ls); do rm \"$f\"; done; while a; do b; done", "ls; rm $f?; a; b"),
        ("case $x in a) b;; *) c;; esac; f() { g; }; ! h", "b; c; g; h"),
        ("[[ -z $(gofmt -l .) ]] && diff <(a) b", "gofmt -l .; a; diff <(a)? b"),
        ("echo 'git push' \"a; b\" # git push", "echo [git push] [a; b]"),
        ("cat <<'E'; ls\ngit push $(a)\nE", "cat; ls"),
        ("cat <<E\ngit push $(a)\nE", "a; cat"),
        ("echo \"at $(git rev-parse HEAD)\" `b`", "git rev-parse HEAD; b; echo [at $(git rev-parse HEAD)]? `b`?"),
        ("git commit -m \"$(cat <<'E'\nIt's (a) `b`\n\nc\nE\n)\"", "git commit -m [It's (a) `b`\n\nc]"),
        ("git commit -m \"$(cat <<E\nFor $who\nE\n)\"", "git commit -m [For $who]?"),
        (r#"a b\ c "d\"e\$f\n" $'g\th' '' i"j"'k'"#, "a [b c] d\"e$f\\n [g\th] [] ijk"),
        ("a \\\n  b\n\\rm c", "a b; rm c"),
        ("F='-f -d'; git clean $F \"${F}\"; F=1 a $F", "git clean -f -d [-f -d]; a -f -d"),
        ("export A=$(a) B=2; echo $A$B", "a; export A=$(a)? B=2; echo $A2?"),
        ("/usr/bin/git st; ./x.sh; $BIN/tool; $EDITOR a; git.exe st", "git st; x.sh; tool; $EDITOR a; git st"),
        ("a \"$(cat <<E\n\\$b \\\\ \\c\nE\n)\" \"$(cat <<'E'\n\\$b\nE\n)\"", "a [$b \\ \\c] \\$b"),
        (r#"a "\\$x \\\\" \$b \\ $(c "d\"" e\;)"#, r#"c d" e;; a [\$x \\]? $b \ [$(c "d\"" e\;)]?"#),
        ("", ""),
    ];
    check(commands, &cases);
}

#[test]
fn wrappers_go_and_runners_count_twice() {
    let cases = [
        ("CI=1 env -u X A=b sudo -u ann timeout -k 5 60 nice -n 5 nohup make -j4", "make -j4"),
        ("time make; time (a); /usr/bin/time -f %e b", "make; a; b"),
        ("ls | xargs -0 -I {} -n1 rm -f {}", "ls; rm -f {}"),
        (
            "rtk git status; rtk proxy bun test; rtk test cargo test; rtk test -f a",
            "git status; bun test; cargo test; test -f a",
        ),
        ("env; command -v git; command git st", "env; command -v git; git st"),
        ("npx -y prettier@3 -w .", "npx -y prettier@3 -w .; prettier -w ."),
        ("uv run --with x pytest -q", "uv run --with x pytest -q; pytest -q"),
        ("pnpm exec tsc; bundle exec rake; uv sync", "pnpm exec tsc; tsc; bundle exec rake; rake; uv sync"),
        ("bash -euo pipefail -c 'a && sh -lc \"b c\"'", "a; b c"),
        ("bash <<'E'\na\nb\nE", "a; b"),
        ("sh scripts/x.sh -c; bash -n y.sh", "sh scripts/x.sh -c; x.sh -c; bash -n y.sh"),
        ("eval 'cd /a'; b", "cd /a; /a: b"),
    ];
    check(commands, &cases);
}

#[test]
fn each_command_has_its_folder() {
    let cases = [
        ("cd /a && b; cd c/../d; e", "cd /a; /a: b; /a: cd c/../d; /a/d: e"),
        ("(cd /a; b); c; cd /d | e; echo $(cd /f); g", "cd /a; /a: b; c; cd /d; e; cd /f; echo [$(cd /f)]?; g"),
        ("{ cd /a; }; b", "cd /a; /a: b"),
        ("bash -c 'cd /a'; b", "cd /a; b"),
        ("git -C /a -C b commit -C HEAD; c", "/a/b: git -C /a -C b commit -C HEAD; c"),
        ("make lint -C /a; env -C /b ls -C c", "/a: make lint -C /a; /b: ls -C c"),
        ("cd $X; a; cd b; c; cd /d; e", "cd $X?; ?: a; ?: cd b; ?: c; ?: cd /d; /d: e"),
        ("X=/a; cd \"$X/b\"; c", "cd /a/b; /a/b: c"),
        ("X=$(mktemp); cd $X; c", "mktemp; cd $X?; ?: c"),
        ("X=/a; for X in b; do cd $X; c; done", "cd $X?; ?: c"),
        ("pushd /a; popd; b; cd /c; cd -; d", "pushd /a; /a: popd; b; cd /c; /c: cd -; d"),
        ("cd ~/shop; a; cd; b", "cd ~/shop; a; cd; /home/ann: b"),
    ];
    check(commands, &cases);
    let on_windows = |line: &str| split(line).commands[1].folder.resolve(Some(r"C:\code\shop")).unwrap();
    let cases = [(r"cd D:\a\b; c", "D:/a/b"), ("cd /c/code; c", "C:/code"), (r"cd .\web; c", "C:/code/shop/web")];
    check(on_windows, &cases);
}

#[test]
fn the_subcommand_is_the_first_plain_argument() {
    let cases = [
        ("git -C web -c a=b --no-pager log", "log"),
        ("npm run lint", "lint"),
        ("pnpm --filter web run lint", "lint"),
        ("mise run test:ci", "test:ci"),
        ("bun run lint", "lint"),
        ("bun test", "test"),
        ("bun run test", "run"),
        ("cargo +nightly fmt", "fmt"),
        ("gh -R a/b pr view", "pr"),
        ("npm run", "run"),
        ("ls -l", ""),
    ];
    check(|line| split(line).commands[0].subcommand().unwrap_or_default().to_owned(), &cases);
}

#[test]
fn redirections_tee_and_sed_change_files() {
    let changes = |line: &str| {
        let describe = |change: &Change| format!("{}@{}", change.path, change.commands_before);
        split(line).changes.iter().map(describe).collect::<Vec<_>>().join(" ")
    };
    let cases = [
        ("a > b; c >> d 2>&1; e &> f < g 2>/dev/null", "b@1 d@2 f@3"),
        ("cd web && cat > a.ts <<E\nx > y\nE", "web/a.ts@2"),
        ("{ a; b; } > c; > d", "c@2 d@2"),
        ("a | sudo tee -a b /c", "b@2 /c@2"),
        ("sed -i s/a/b/ c d; sed -n 1p e", "c@1 d@1"),
        ("sed -i '' -e s/a/b/ c; sed -Ei.bak s/a/b/ d", "c@1 d@2"),
        ("a > $OUT; cd $X; b > c; echo '>' d", ""),
    ];
    check(changes, &cases);
}

#[test]
fn builtins_and_later_stages_are_marked() {
    let script = split("cd a && make | grep x | tail; rtk read b");
    let marks: Vec<_> = script.commands.iter().map(|it| (it.is_builtin, it.is_piped)).collect();
    assert_eq!(marks, [(true, false), (false, false), (false, true), (false, true), (false, false)]);
}

#[test]
fn broken_and_outsized_lines_are_not_parsed() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(5_000), close.repeat(5_000));
    let doubling = format!("a=xx; {}", "a=$a$a; ".repeat(60));
    let too_deep = [nested("( ", " )"), nested("{a,", "}"), nested("if a; then ", "; fi"), nested("npx ", "")];
    let slow = ["<<E\n$(", "a=(${a", "@("].map(|piece| format!("[[ a = {}", piece.repeat(40)));
    for line in ["echo 'open".to_owned(), "a ".repeat(70_000), doubling].iter().chain(&too_deep).chain(&slow) {
        assert!(!split(line).is_parsed, "{line:.40}");
    }
    // These need only end, on a test's small stack.
    for (open, close) in
        [("$(", ")"), ("a|", ""), ("a&&", ""), ("\"$(", ")\""), ("! ", ""), ("time ", ""), ("$((", "))")]
    {
        walk::script(&nested(open, close));
        walk::script(&format!("{}a{}", open.repeat(32), close.repeat(32)));
    }
}

#[test]
fn no_jumble_of_syntax_panics() {
    const PIECES: &str =
        "a|é|😀| | |\n|;|&&|(|)|{|}|$(|${|$((|$x|`|\\`|\"|'|\\|<<E\n|\nE\n|<<-'E'|>|#|=|[[|]]|cd |-C|git |sh -c |$'";
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..4_000 {
        let line: String = (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(std::panic::catch_unwind(|| walk::script(&line)).is_ok(), "{line:?}");
    }
}
