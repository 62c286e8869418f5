use proptest::prelude::*;

use super::*;
use crate::formats::markdown::lines;

const VOCABULARY: Vocabulary = Vocabulary { prose: &["title"], data: &["id", "status", "target"] };

/// The fields as JSON, then each problem as `line:code`, then the first line of the body.
fn summary(text: &str) -> String {
    let (lines, mut problems) = (lines(text), Vec::new());
    let Some(header) = read(text, &lines, &VOCABULARY, &mut problems) else {
        return "none".into();
    };
    let problems = problems.iter().map(|problem| format!(" {}:{}", problem.line, problem.code));
    let body = lines[header.lines..].iter().find(|line| !line.text.is_empty()).map(|line| format!(" | {}", line.text));
    [header.fields.json()].into_iter().chain(problems).chain(body).collect()
}

#[test]
fn values_are_read_as_their_writer_meant_them() {
    for (header, expected) in [
        ("id: 0010\nv: 1.10\nn: 3\nx: 0.5\nb: true", r#"{"id":"0010","v":"1.10","n":3,"x":0.5,"b":true}"#),
        ("m:\n  id: 0x10\n  v: [2.0, ~]", r#"{"m":{"id":"0x10","v":["2.0",null]}}"#),
        ("Status: open # or parked\nTARGET: [a, 'b, c'] # two", r#"{"status":"open","target":["a","b, c"]}"#),
        ("title: after #12 closed", r#"{"title":"after #12 closed"} 2:hash-in-value"#),
        ("title: #12", r##"{"title":"#12"} 2:hash-in-value"##),
        ("title: one\n  two #3", r#"{"title":"one two #3"} 2:hash-in-value"#),
        ("title: docs  # a comment\nx: # unset\ny: null # unset", r#"{"title":"docs","x":null,"y":null}"#),
        ("title: a: b\ntarget:\n- x\n- y", r#"{"title":"a: b","target":["x","y"]} 2:invalid-yaml"#),
        ("title: [WIP] a [b]", r#"{"title":"[WIP] a [b]"} 2:invalid-yaml"#),
        ("title: !important thing", r#"{"title":"!important thing"} 2:invalid-yaml"#),
        ("title: 'it doesn't run'", r#"{"title":"it doesn't run"} 2:invalid-yaml"#),
        ("title: \"a\" or \"b\"", r#"{"title":"\"a\" or \"b\""} 2:invalid-yaml"#),
        ("title: >\n  one\n  # two\nid: 1", r#"{"title":"one # two","id":1}"#),
        ("title: \"one\nnote: two\"\nid: 1", r#"{"title":"one note: two","id":1}"#),
        ("title: one\n status: parked", r#"{"title":"one","status":"parked"} 3:invalid-yaml"#),
        ("  id: 1\n  status: open", r#"{"id":1,"status":"open"}"#),
        ("id: 1\nstatus:parked", r#"{"id":1,"status":"parked"} 3:invalid-yaml"#),
        ("target:\n\t- a\n\t- b", r#"{"target":["a","b"]} 2:invalid-yaml"#),
        ("target: [\n  a, # one\n  b\n]", r#"{"target":["a","b"]}"#),
        ("a: &x [1]\ntarget: *x", r#"{"a":[1],"target":[1]}"#),
        ("{\"id\": \"7\", \"status\": \"open\"}", r#"{"id":"7","status":"open"}"#),
        ("status: open\nstatus: parked", r#"{"status":"parked"} 2:duplicate-key"#),
    ] {
        assert_eq!(summary(&format!("---\n{header}\n---\n")), expected, "{header}");
    }
}

#[test]
fn a_header_is_found_out_of_its_place() {
    for (text, expected) in [
        ("--- \r\nid: 1\r\n---\t\r\ntext\r\n---\r\n", r#"{"id":1} | text"#),
        ("# Notes\n\n---\nid: 1\n---\ntext", r#"{"id":1} 3:header-position | text"#),
        ("---\nid: 1\n---\n\n---\nid: 2\nx: y\n---\ntext", r#"{"id":1,"x":"y"} 5:stacked-headers | text"#),
        ("---\nid: 1\n---\n---\nNote: a rule\n---\n", r#"{"id":1} | ---"#),
        ("---\n---\nid: 1\nstatus: open\n---\ntext", r#"{"id":1,"status":"open"} 2:stacked-headers | text"#),
        ("---\nid: 1\n\nNote: text", r#"{"id":1} 1:unclosed-header | Note: text"#),
        ("---\nid: 1\n\n# Head\n\nSome text.\n\n---\n", r#"{"id":1} 1:unclosed-header | # Head"#),
        ("id: 1\nstatus: open\n---\ntext", r#"{"id":1,"status":"open"} 1:unclosed-header | text"#),
        ("# Notes\n\n---\n\nNote: text\n\n---\n", "none"),
        ("# Notes\n```\n---\nid: 1\n---\n```\n", "none"),
        ("", "none"),
    ] {
        assert_eq!(summary(text), expected, "{text}");
    }
}

#[test]
fn a_field_past_a_limit_leaves_the_others_whole() {
    let level = |n: usize| format!("  l{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    let laughs = format!("\n  l0: &a0 [x]\n{}", (0..9).map(level).collect::<String>());
    for value in ["[".repeat(30_000), "[']',".repeat(5000), "a".repeat(100_000), laughs] {
        let summary = summary(&format!("---\nx: {value}\nstatus: parked\n---\n"));
        assert!(summary.ends_with(r#","status":"parked"} 2:header-limit"#), "{}", &value[..20]);
    }
}

#[test]
fn a_value_s_bytes_leave_out_its_comment() {
    let text = "---\nstatus:  'open'  # five values\nid: # none\ntarget:\n  - a\n# end\n---\n";
    let header = read(text, &lines(text), &VOCABULARY, &mut Vec::new()).unwrap();
    let places: Vec<_> =
        header.fields.0.iter().map(|field| (field.span.line, &text[field.value_bytes.clone()])).collect();
    assert_eq!(places, [(2, "  'open'"), (3, ""), (4, "\n  - a")]);
}

/// YAML's types differ from ours in odd corners (`0x1F`), and only the text matters.
fn untyped(value: Value) -> Value {
    match value {
        Value::Literal(text) => Value::Text(text),
        Value::List(items) => Value::List(items.into_iter().map(untyped).collect()),
        other => other,
    }
}

proptest! {
    #![proptest_config(crate::property::config(4000))]

    #[test]
    fn the_quick_path_agrees_with_the_yaml_crate(
        first in r#"|["'\[]?([ab01é]|null|, |[ :#'",.~?&*!|>\\\t\u{a0}\u{85}{}\[\]-]){0,6}["'\]]?( #a)?"#,
        below in prop::collection::vec(r#" {0,2}(- )?([ab1]|[ :#'"\[\]-]){0,4}"#, 0..3),
    ) {
        let text = format!("---\nid: {first}\n{}\n---\n", below.join("\n"));
        let (lines, mut problems) = (lines(&text), Vec::new());
        let header = read(&text, &lines, &VOCABULARY, &mut problems).unwrap();
        if let [entry] = entries::split(&lines[1..lines.len() - 1], &VOCABULARY).as_slice() && problems.is_empty() {
            let below: Vec<&str> = entry.lines[1..].iter().map(|line| line.text).collect();
            if loose::read(entry.rest.trim_ascii(), &below, false).certain {
                let pairs = yaml::pairs(&text[header.fields.0[0].span.bytes.clone()]);
                prop_assert!(pairs.is_ok(), "{pairs:?}");
                prop_assert_eq!(untyped(header.fields.0[0].value.clone()), untyped(pairs.unwrap().remove(0).1));
            }
        }
    }
}
