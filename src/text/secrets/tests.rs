//! Tokens are put together here, so that no scanner takes this file for a leak.

use proptest::prelude::*;

use super::*;

const BODY: &str = "q7Lm2Xv9Rt4Kp8Zw1Nc6Hd3Bf5Gj0Ys7Ua2E";
const HASH: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";
const UUID: &str = "3f2504e0-4f89-41d3-9a0c-0305e82c3301";

/// `§` marks the secret's place in a text, which has to be masked both as it is and as a string in JSON.
#[track_caller]
fn assert_masked(setting: &str, secret: &str) {
    let (text, expected) = (setting.replace('§', secret), setting.replace('§', MASK));
    assert_eq!(mask(&text), expected);
    let mut json = serde_json::json!({"command": text}).to_string();
    Masker::default().mask_json(&mut json);
    assert_eq!(json, serde_json::json!({"command": expected}).to_string());
}

fn private_key() -> String {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} OPENSSH PRIVATE KEY-----"));
    format!("{begin}\n{BODY}{BODY}\n{BODY}{BODY}\nAb==\n{end}")
}

#[test]
fn tokens_are_known_by_their_shape() {
    for start in ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-", "AIza", "xoxb-", "sk_live_", "npm_", "hf_"] {
        assert_masked("use §, then go on", &format!("{start}{BODY}"));
    }
    assert_masked("id § here", &format!("AKIA{}", &BODY.to_uppercase()[..16]));
    assert_masked("cookie: s=§; path=/", &format!("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}"));
    assert_masked("before\n§\nafter", &private_key());
}

#[test]
fn values_are_known_by_their_names_and_places() {
    for (setting, secret) in [
        ("postgres://app:§@db:5432/shop", "p@ss"),
        ("curl -u admin:§ https://a.example", "letmein"),
        ("-H 'Authorization: Basic §'", "YWRtaW46bGV0bWVpbg=="),
        ("HOME=/root\nDB_PASSWORD=§\nTERM=xterm", "hunter"),
        ("DB_PASSWORD=§\n", "a(b&c;d"),
        ("export SMTP_PASSWORD=§", "my.own.words"),
        ("     3→DB_PASSWORD=§\n", "x|y[z"),
        ("STRIPE_KEY=§ npm start", "abcdef12"),
        ("AWS_SECRET_ACCESS_KEY = §", "wJa1rXUtnF3MI/K7MDENG/bPxRf1CY"),
        ("db:\n  password: §\n", "swordfish"),
        (r#"{"apiKey": "§", "n": 1}"#, "live-abcdefgh"),
        ("const password = '§';", "correct horse"),
        ("login --password § now", "hunter22"),
        ("https://a.example/?access_token=§&page=2", BODY),
    ] {
        assert_masked(setting, secret);
    }
}

#[test]
fn code_hashes_and_ids_stay() {
    for text in [
        "commit HASH\nsession UUID",
        r#"{"key": "HASH", "token": "UUID"}"#,
        "password: string;",
        "let password = read_password();",
        "api_key = os.environ[\"API_KEY\"]",
        "API_KEY=$OTHER_KEY\nDB_PASSWORD=${PASSWORD}\nGH_TOKEN=<token>\nAPI_KEY=\nSSH_KEY=~/.ssh/id",
        "if token == expected {",
        "max_tokens=4096 PWD=/srv/shop",
        "npm_config_registry and task-runner-with-a-very-long-name",
        "https://a.example:8080/users/@me",
        "git@a.example:shop/cli.git",
        "starts_with(\"-----BEGIN RSA PRIVATE KEY-----\")",
        "\x1b[31mno secret\x1b[m",
    ] {
        let text = text.replace("HASH", HASH).replace("UUID", UUID);
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn what_is_left_of_a_cut_secret_is_masked() {
    let key = private_key();
    for text in [&key[..90], &key[40..], &format!("use ghp_{}…", &BODY[..9])] {
        assert!(!mask(text).contains(&BODY[5..9]), "{text}");
    }
}

#[test]
fn colours_do_not_hide_a_secret() {
    let found_by_grep = format!("\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=hunter\n\x1b[31mghp_\x1b[m{BODY}");
    assert_eq!(mask(&found_by_grep), format!("DB_PASSWORD={MASK}\n{MASK}"));
}

#[test]
fn lines_can_keep_their_numbers() {
    let text = format!("{}\nlast", private_key());
    let mut lines = text.clone();
    Masker::default().mask_keeping_lines(&mut lines);
    assert_eq!(lines, format!("{MASK}\n\n\n\n\nlast"));
}

#[test]
fn a_cut_moves_to_before_a_secret() {
    let text = format!("the api_key: {BODY} and more words");
    assert_eq!([16, text.len() - 2].map(|end| safe_end(&text, end)), [13, text.len() - 2]);
}

#[test]
fn a_secret_counts_once_and_is_known_without_its_name() {
    let masker = Masker::default();
    let mut texts =
        ["try tr0ub4dor\nPASSWORD=tr0ub4dor", "It is tr0ub4dor.", "PASSWORD=admin", "the admin"].map(String::from);
    texts.iter_mut().for_each(|text| masker.mask(text));
    assert_eq!(texts.join("|").replace(MASK, "§"), "try §\nPASSWORD=§|It is §.|PASSWORD=§|the admin");
    assert_eq!(masker.count(), Some(2));
}

proptest! {
    #[test]
    fn a_token_is_masked_among_any_text(
        around in prop::array::uniform2(r#"(PASSWORD|_KEY|token|://|[=:@"'\\ \n…界é]|a1|ghp_|eyJ|\x1b\[m){0,12}"#)
    ) {
        let mut text = format!("{} ghp_{BODY} {}", around[0], around[1]);
        prop_assert!(!mask(&text).contains(&BODY[..8]));
        Masker::default().mask(&mut text);
        prop_assert!(!text.contains(&BODY[..8]));
    }
}
