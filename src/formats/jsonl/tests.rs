use proptest::prelude::*;

use super::*;

const RECORD: &str =
    r#"{"timestamp":1,"category":"c","data":{"timestamp":"x","list":[{"a":"é {} \" \u00e9"},2]},"_checksum":"0"}"#;

fn read(bytes: &[u8], terminated: bool) -> (Vec<String>, Vec<&'static str>) {
    let mut records = Vec::new();
    let problems = read_line(1, bytes, terminated, |record| records.push(record.raw().to_owned()));
    (records, problems.iter().map(|problem| problem.code).collect())
}

#[test]
fn whole_records_are_kept_and_the_rest_is_reported() {
    let cases: [(&[u8], &[&str], &[&str]); 10] = [
        (b" \r", &[], &[]),
        (b"\xef\xbb\xbf{\"a\":1}\r", &[r#"{"a":1}"#], &[]),
        (br#"{"a":"\ud83c"}"#, &[r#"{"a":"\ud83c"}"#], &[]),
        (br#"{"a":1}{"b":2}"#, &[r#"{"a":1}"#, r#"{"b":2}"#], &["joined-records"]),
        (b"\0\0{\"a\":1}", &[r#"{"a":1}"#], &["nul-bytes"]),
        (b"{\"a\":\"caf\xe9\"}", &["{\"a\":\"caf\u{fffd}\"}"], &["encoding"]),
        (br#"{"a":"x{"b":2}{"c":{"d""#, &[r#"{"b":2}"#], &["bad-line"]),
        (br#"{"a":"say "hi"","b":{"c":1}}"#, &[], &["bad-line"]),
        (b"[1]", &[], &["bad-line"]),
        (b"\xe2\x80\x9cnot json", &[], &["bad-line"]),
    ];
    for (line, records, problems) in cases {
        let found = read(line, true);
        assert!(found.0 == records && found.1 == problems, "{}: {found:?}", line.escape_ascii());
    }
}

#[test]
fn a_tear_at_any_byte_loses_only_the_torn_record() {
    for cut in 1..RECORD.len() {
        let torn = &RECORD.as_bytes()[..cut];
        assert_eq!(read(torn, false), (vec![], vec!["unfinished-line"]), "{cut}");
        let line = [torn, RECORD.as_bytes(), torn, RECORD.as_bytes()].concat();
        assert_eq!(read(&line, true).0, [RECORD, RECORD], "{cut}");
    }
}

#[test]
fn deep_nesting_is_refused_without_recursion() {
    let open = r#"{"a":"#.repeat(100_000);
    assert_eq!(read(format!("{open}1{}", "}".repeat(100_000)).as_bytes(), true), (vec![], vec!["deep-record"]));
    assert_eq!(read(open.as_bytes(), true), (vec![], vec!["bad-line"]));
}

#[test]
fn values_are_read_in_place() {
    let json = Json::parse(r#" { "a" : [1, {"b":"]"}], "k\u0065y": "x\\", "a\\": "\ud83c\udf89\udc00" } "#).unwrap();
    let [list, key, text, missing] = json.pick(["a", "key", "a\\", "none"]);
    assert_eq!(list.items().map(Json::raw).collect::<Vec<_>>(), ["1", r#"{"b":"]"}"#]);
    assert_eq!((key.text().unwrap(), text.text().unwrap()), ("x\\".into(), "🎉\u{fffd}".into()));
    assert!(!missing.exists());
}

#[test]
fn times_are_read_in_every_spelling() {
    let spellings = [
        "1772539200999",
        "1772539200",
        r#""1772539200000""#,
        r#""2026-03-03T12:00:00.5Z""#,
        r#""2026-03-03T14:00:00+02:00""#,
        r#""2026-03-03 12:00:00""#,
    ];
    for json in spellings {
        assert_eq!(Time::read(Json::checked(json)).map(Time::text).as_deref(), Some("2026-03-03 12:00:00"), "{json}");
    }
    for json in ["-1", "1e300", "true", r#""03/04/2026""#] {
        assert_eq!(Time::read(Json::checked(json)), None, "{json}");
    }
}

proptest! {
    #![proptest_config(crate::property::config(256))]

    #[test]
    fn whatever_is_kept_is_json(line in r#"(\{"a":|[{}\[\]",:\\1é ]|\\ud83c|"b"){0,30}"#) {
        for record in read(line.as_bytes(), true).0 {
            let value: serde_json::Value = serde_json::from_str(&replace_surrogates(&record)).unwrap();
            prop_assert_eq!(Json::checked(&record).get("a").exists(), value.get("a").is_some());
        }
        Json::checked(&line).members().for_each(|(_, value)| drop(value.text()));
    }
}

#[test]
fn a_line_gives_a_bounded_number_of_records() {
    let mut records = 0;
    let problems = super::read_line(1, "{}".repeat(super::MAX_RECORDS + 1).as_bytes(), true, |_| records += 1);
    assert_eq!((records, problems[0].code), (super::MAX_RECORDS, "too-large"));
}

#[test]
fn depth_is_exact_whatever_the_strings_and_spaces_hold() {
    for (json, depth) in [
        (r#"{ "a" : [ [ 1 , { } ] ] }"#, 4),
        (r#"[[], [[]], "[[[[", {"a": {}}]"#, 3),
        (r#"{"code": "f({[x[1]]}), [[{", "b": "{"}"#, 1),
    ] {
        let json = Json::parse(json).unwrap();
        assert!(json.deeper_than(depth - 1) && !json.deeper_than(depth), "{}", json.raw());
    }
}
