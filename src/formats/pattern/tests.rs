use super::*;

/// The SHA-256 of `{}`.
const EMPTY: &str = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";

/// `category|time|session|intact|problem codes`.
fn read(line: &str) -> String {
    let mut problems = Vec::new();
    let pattern = parse(Json::parse(line).unwrap(), "stem", 1, &mut problems);
    let codes: Vec<_> = problems.iter().map(|problem| problem.code).collect();
    let (time, session) = (pattern.time.map(Time::text).unwrap_or_default(), pattern.session_id.unwrap_or_default());
    format!("{}|{time}|{session}|{:?}|{}", pattern.category, pattern.intact, codes.join(","))
}

#[test]
fn envelopes_and_flat_records_are_told_apart() {
    let cases = [
        (r#"{"timestamp":0,"category":"c","data":{"sessionId":"s"}}"#, "c|1970-01-01 00:00:00|s|None|"),
        (r#"{"timestamp":"2026-03-02T09:00:00Z","session_id":"s","data":{}}"#, "stem|2026-03-02 09:00:00|s|None|"),
        (r#"{"ts":"2026-03-02T09:00:00Z","session":"s"}"#, "stem|2026-03-02 09:00:00|s|None|"),
        (r#"{"timestamp":0,"category":" Events","data":{}}"#, "events|1970-01-01 00:00:00||None|category-spelling"),
        (r#"{"detectedAt":"Tuesday"}"#, "stem|||None|bad-time"),
        (r#"{"category":"c","data":{}}"#, "stem|||None|bad-envelope"),
        (
            r#"{"timestamp":0,"category":"sessions","data":{"sessionId":"s","metrics":{"toolCalls":"many"}}}"#,
            "sessions|1970-01-01 00:00:00|s|None|session-field",
        ),
    ];
    for (line, expected) in cases {
        assert_eq!(read(line), expected, "{line}");
    }
}

#[test]
fn checksums_survive_respacing_and_nothing_else() {
    let line =
        |data: &str, sum: &str| read(&format!(r#"{{"timestamp":0,"category":"c","data":{data},"_checksum":{sum}}}"#));
    let sum = format!("\"{EMPTY}\"");
    assert!(line("{}", &sum).ends_with("Some(true)|"));
    assert!(line("{ }", &sum).ends_with("Some(true)|"));
    assert!(line("{}", &sum.to_uppercase()).ends_with("Some(false)|checksum-mismatch"));
    assert!(line(r#"{"a":1}"#, &sum).ends_with("Some(false)|checksum-mismatch"));
    assert!(line("{}", "7").ends_with("None|"));
}

#[test]
fn stringify_agrees_with_javascript() {
    let cases = [
        ("[1.0, -0, 1e-6, 1e-7, 1e20, 1e21, 1e999]", "[1,0,0.000001,1e-7,100000000000000000000,1e+21,null]"),
        ("18446744073709551616", "18446744073709552000"),
        (r#"{"b":1,"10":2,"01":3,"2":4,"4294967295":5,"b":6}"#, r#"{"2":4,"10":2,"b":6,"01":3,"4294967295":5}"#),
        (r#""\u00E9\/\u000A\u001B\uD83C\uDF89\uD83C \"\\""#, r#""é/\n\u001b🎉\ud83c \"\\""#),
        (r#"{"a": [true, null, {}, []]}"#, r#"{"a":[true,null,{},[]]}"#),
    ];
    for (json, expected) in cases {
        assert_eq!(stringify(Json::parse(json).unwrap()).as_deref(), Some(expected));
    }
}

#[test]
fn a_file_name_loses_its_date() {
    let names =
        ["tool-tracker-2026-12-25.jsonl", "runs_20261225.jsonl", "2026-12-25.jsonl", ".ephemeral.jsonl", "é.jsonl"];
    assert_eq!(names.map(file_category), ["tool-tracker", "runs", "2026-12-25", "ephemeral", "é"]);
}

#[test]
fn search_sees_values_only() {
    let data = r#"{"command" : "make", "args":["a\nb",404], "at":1772539200000, "ok":true}"#;
    assert_eq!(search_text(data), "make\na\nb\n404");
    assert_eq!(title("commands", data), "commands: make a b 404");
    assert_eq!(title("contexts", "{}"), "contexts");
}

#[test]
fn payload_faults_name_their_field() {
    let found = faults("commands", Json::checked(r#"{"args":"x"}"#));
    assert_eq!(
        found,
        ["`command` is missing; it has to be a string", "`args` has to be a list of strings, not `\"x\"`"]
    );
    assert!(faults("contexts", Json::checked(r#"{"command":1}"#)).is_empty());
}
