use proptest::prelude::*;

use super::*;

fn skill(fields: &str) -> Skill {
    parse("lint", false, format!("---\n{fields}\n---\nBody\n").as_bytes())
}

#[test]
fn the_current_block_is_used_alone() {
    let legacy = "enabled: no\ntriggers:\n  files: '*.rs'\n  threshold: 0.5\nlearning: {applicationCount: 2, feedbackScores: [4, 5], corrections: [{a: b}], lastRefined: '2026-03-02T10:00:00+01:00'}";
    let expected = Extension {
        enabled: false,
        triggers: vec![Trigger { kind: TriggerKind::File, value: "*.rs".into() }],
        threshold: Some(0.5),
        application_count: Some(2),
        feedback_score: Some(4.5),
        corrections: Some(1),
        last_refined: Some("2026-03-02 09:00:00".into()),
    };
    assert_eq!(skill(legacy).extension, expected);
    let both = skill(&format!("{legacy}\nmetadata:\n  extensions:\n    gsd-skill-creator:\n      triggers: [lint]"));
    let triggers = vec![Trigger { kind: TriggerKind::Intent, value: "lint".into() }];
    assert_eq!(both.extension, Extension { enabled: true, triggers, ..Extension::default() });
}

#[test]
fn tools_are_split_outside_brackets() {
    for written in ["Read, Bash(git add, git rm)", "Read Bash(git add, git rm)", "[Read, Bash(git, 'add,', git, rm)]"] {
        assert_eq!(skill(&format!("allowed-tools: {written}")).allowed_tools, ["Read", "Bash(git add, git rm)"]);
    }
}

#[test]
fn each_broken_rule_has_its_problem() {
    for (fields, expected) in [
        ("name: lint\ndescription: d", ""),
        ("description: d", "warning missing-field"),
        ("name: Lint--it\ndescription: d", "warning skill-name"),
        ("name: other\ndescription: d", "warning skill-name"),
        ("name: lint", "error missing-field"),
        (&format!("name: lint\ndescription: {}", "é".repeat(1025)), "error skill-description"),
        ("name: lint\ndescription: @d", "error invalid-yaml"),
        ("name: lint\ndescription: d\nenabled: perhaps", "warning invalid-field"),
        ("name: lint\ndescription: d\ntriggers: ['(a']", "warning invalid-trigger"),
    ] {
        let problems =
            skill(fields).problems.into_iter().map(|problem| format!("{} {}", problem.severity.name(), problem.code));
        assert_eq!(problems.collect::<String>(), expected, "{fields}");
    }
}

#[test]
fn triggers_match_as_they_do_in_javascript() {
    use TriggerKind::{Context, File, Intent};
    for (kind, value, matching, other) in [
        (Intent, "run.*tests", "please RUN all the tests", "tests run"),
        (Intent, "C++", "fix the c++ build", "fix the c build"),
        (Intent, "(unclosed", "an (UNCLOSED one", "unclosed"),
        (Intent, r"deploy(?! to staging)\b", "deploy now", "deploy to staging"),
        (Intent, r"\bapi\b", "调用api接口", "rapid"),
        (Intent, r"v\d{1,2}[.-]{x}", "v12-{x}", "v-{x}"),
        (Intent, r"[\w-.[]+\/[^]$", "a-[/z", "a/"),
        (File, "*.rs", "src/deep/lib.rs", "lib.RS"),
        (File, "src/?.(ts|js)", "src/a_js", "x/src/a.ts"),
        (File, "*.{ts,js}", "a.{ts,js}", "a.ts"),
        (Context, "a.b", "in A.B now", "axb"),
    ] {
        let trigger = Trigger { kind, value: value.into() };
        assert!(trigger.matches(matching) && !trigger.matches(other), "{value}");
    }
}

proptest! {
    #![proptest_config(crate::property::config(500))]

    #[test]
    fn no_trigger_can_crash_a_match(value in r"[ab1é\\\[\](){}?*+|^$<>=,ux-]{0,10}") {
        let trigger = Trigger { kind: TriggerKind::Intent, value };
        prop_assert!(trigger.matches(&trigger.value) || trigger.problem(1).is_none() || trigger.value.contains('\\'));
    }
}
