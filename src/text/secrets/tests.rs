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
    assert_eq!(mask(&expected), expected);
    let mut json = serde_json::json!({"command": text}).to_string();
    assert_eq!(mask(&json), serde_json::json!({"command": expected}).to_string());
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
fn defaults_pairs_and_late_options_are_masked() {
    for setting in [
        "DB_PASSWORD: ${DB_PASSWORD:-§}",
        r#"get(url, auth=("ann", "§"))"#,
        "HTTPBasicAuth(user, '§')",
        "jdbc:oracle:thin:ann/§@db:1521:shop",
        "mysql -p -u root -p§ shop",
    ] {
        assert_masked(setting, "Rr14xKw9vTr");
    }
    assert_masked("vault login §", BODY);
    for text in ["vault login failed", "auth=(user, password)", "jdbc:oracle:thin:@//db:1521/shop", "${API_KEY:-}"] {
        assert_eq!(mask(text), text);
    }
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
fn a_name_is_read_with_any_suffix_and_in_any_notation() {
    for setting in [
        "OPENAI_API_KEY_WORK=§",
        "STRIPE_SECRET_ACME=§ npm start",
        "apiKeyProd: '§'",
        "GITHUB_PAT=§",
        "ENV API_KEY §",
        "set -gx API_KEY §",
        "setx API_KEY \"§\"",
        "$env:API_KEY = \"§\"",
        "API_KEY ?= §",
        "aws configure set aws_secret_access_key §",
        "//r.example/:_authToken=§",
        "X-Api-Key: §",
        "my API key is §.",
        "**API key:** `§`",
        "| Token | § |",
        "os.Setenv(\"API_KEY\", \"§\")",
        "process.env.JWT_SECRET || '§'",
        "<add key=\"ApiKey\" value=\"§\"/>",
        "client-key-data: §",
        "token: >-\n  §",
        "Authorization: §",
        "req.Header.Set(\"Authorization\", \"Bearer §\")",
        "https://a.example/f?sv=1&sig=§&sp=r",
    ] {
        assert_masked(setting, BODY);
    }
    for setting in ["token: §", r#"{"token": "§"}"#, "https://a.example/?token=§", "--token §", "API key: §"] {
        assert_masked(setting, HASH);
        assert_masked(setting, UUID);
    }
}

/// Where a password can stand. In these places it may be a plain word.
const PLACES: &[&str] = &[
    "DB_PASSWORD_STAGING=§",
    "**Password:** §",
    "- **Password**: `§`",
    "<password>§</password>",
    "- name: DB_PASSWORD\n  value: \"§\"",
    r#"{"name": "DB_PASSWORD", "value": "§"}"#,
    "Server=db;Uid=app;Pwd=§;",
    "mysql -u root -p§ shop",
    "mysqldump -uroot -p'§' shop",
    "sh -c \"mariadb -p§\"",
    r#"["mysql","-u","root","-p§"]"#,
    "mysql -h db \\\n  -p\"§\" shop",
    "mysqladmin -u root password §",
    "sshpass -p § ssh -p 2222 a.example",
    "/usr/bin/sshpass -p '§' scp a b",
    "redis-cli -h db -a § ping",
    "mongosh -u app -p § shop",
    "sqlcmd -U sa -P \"§\"",
    "docker login -u ada -p § r.example",
    "ldapsearch -x -w § -b dc=a",
    "curl -su 'ada:§' a.example",
    "smbclient //a/b -U ada%§",
    "sqlplus app/§@db",
    "htpasswd -bc users ada §",
    "unzip -P § a.zip",
    "7z x -p§ a.7z",
    "openssl pkcs12 -passin pass:§ -in a",
    "keytool -storepass § -list",
    "psql --password=§ shop",
    "echo § | sudo -S ls",
    "echo 'ada:§' | chpasswd",
    "echo \"§\" | docker login --password-stdin",
    "gh secret set DEPLOY --body '§'",
    "rabbitmqctl add_user app §",
    "ConvertTo-SecureString \"§\" -AsPlainText",
    "CREATE USER app WITH PASSWORD '§';",
    "alter role app password '§';",
    "CREATE LOGIN app WITH PASSWORD = N'§'",
    "CREATE USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '§';",
    "create user app identified by §;",
    "machine a.example login ada password §",
    "machine a.example\n  login ada\n  password §\n",
    "requirepass §",
    "db.example:5432:shop:app:§",
    "app:§@tcp(db:3306)/shop",
    "smtp://ada@a.example:§@mail.example:587",
    "redis://:§@db",
    "apiVersion: v1\ndata:\n  url: §\nkind: Secret\nmetadata:\n  name: shop",
    "     1\tkind: Secret\n     2\tstringData:\n     3\t  url: \"§\"\n     4\ttype: Opaque",
    r#"{"apiVersion": "v1", "data": {"a": "§", "b": "§"}, "kind": "Secret"}"#,
];

#[test]
fn passwords_are_known_in_commands_statements_and_files() {
    for place in PLACES {
        assert_masked(place, "swordfish");
        assert_masked(place, "Tr0ub4dor!x");
    }
    for setting in [
        "the password is §.",
        "the password for the admin is §",
        "| Password | § |",
        "pass: §",
        "define('DB_PASSWORD', '§');",
    ] {
        assert_masked(setting, "hunter22");
    }
}

#[test]
fn logins_and_cookies_are_masked() {
    for (setting, secret) in [
        (r#"{"auths": {"r.example": {"auth": "§"}}}"#, "YWRhOmxldG1laW4="),
        ("redis://a.example,redis://app:§@b.example", "letmein"),
        ("_auth=§", "YWRhOmxldG1laW4="),
        ("tls.crt: §", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpNSUlFcEFJQkFBS0NBUUVB"),
        ("origin https://§@a.example/shop (fetch)", HASH),
        ("https://§:x-oauth-basic@a.example/shop", HASH),
        ("curl -u §: https://a.example", BODY),
        ("postgres://app:§@db/shop", "Ab3/x#y?z"),
        ("postgres://app:§@db/shop", "12/ab@cd"),
        ("Cookie: theme=dark; sessionid=§; csrftoken=§", BODY),
        ("< set-cookie: sid=§; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/", "s%3Aab12"),
        (r#"{"Cookie": "_shop=§"}"#, BODY),
        ("curl -b 'a=1; s=§' a.example", BODY),
        ("a.example\tFALSE\t/\tTRUE\t0\tsession\t§\n", BODY),
        ("PuTTY\nPrivate-Lines: 1\n§\nPrivate-MAC: 00", BODY),
    ] {
        assert_masked(setting, secret);
    }
}

#[test]
fn a_hint_tells_which_secret_and_is_none_itself() {
    for (text, expected) in [
        (format!("GITHUB_TOKEN=ghp_{BODY}"), "GitHub token: GITHUB_TOKEN (ghp_…Ua2E)"),
        (format!("use sk-or-v1-{BODY} now"), "OpenRouter key: sk-or-v1-…Ua2E"),
        (format!("postgres://app:{BODY}@db.example/shop"), "password: db.example (36 characters)"),
        (r#"{"command": "mysql -p\"hunter22\""}"#.into(), "password: mysql (8 characters)"),
        ("API_KEY=abc123def".into(), "token: API_KEY (9 characters)"),
        (private_key(), "private key: OPENSSH PRIVATE KEY (…Ua2E)"),
    ] {
        let hints: Vec<_> =
            describe(&text).iter().map(|secret| format!("{}: {}", secret.kind, secret.hint())).collect();
        assert_eq!(hints, [expected]);
        let hint = expected.split_once(": ").unwrap().1;
        assert_eq!(mask(hint), hint);
    }
}

#[test]
fn code_hashes_and_ids_stay() {
    for text in [
        "commit HASH\nsession UUID",
        r#"{"key": "HASH", "nextPageToken": "UUID", "token_id": "UUID", "sessionId": "UUID"}"#,
        "API_KEY_FILE=/run/key2 PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://a.example/v2/token CACHE_KEY=v1-deps",
        "--- PASS: TestLogin2 (0.01s)\npass_rate: 0.93",
        "the password is wrong, so reset the password for the admin: see below",
        "fields = [\"password\", \"token\", \"username\"]",
        "| Password | The one to sign in with |",
        "mysql -u root -p shop; docker run mysql -p3306:3306; mysql -p\"$PW\"; mkdir -p build/output2",
        "the mysql password expired",
        "openssl req -x509 -keyout a.pem",
        "now pass `!quiet2`, and set --pass: #16a34a;",
        "docker login a.example && mkdir -p build2",
        "a session is identified by 'name'",
        "Cookie: theme=dark; lang=en-GB",
        "auth: required\nAuthorization: Bearer $TOKEN",
        "http://localhost:3000/@vite/client http://localhost:${PORT}/a?to=me@a.example",
        "ssh://git@a.example:shop/cli.git@v1 docker://alpine:3@sha256:HASH https://ada@a.example/shop",
        "kind: ConfigMap\ndata:\n  colour: blue",
        "ports: 127.0.0.1:5432:5432",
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

    /// Each rule meets texts that end, or go on with something else, at any place.
    #[test]
    fn no_splice_of_two_settings_panics(
        places in prop::array::uniform2(prop::sample::select(PLACES)),
        cuts in prop::array::uniform2(0..80_usize),
        between in r#"[=:@"'\\ \n…界|/,;-]{0,3}"#,
    ) {
        let [first, second] = places.map(|place| place.replace('§', "é1界x2y"));
        let text = [syntax::head(&first, cuts[0]), &between, syntax::tail(&second, cuts[1])].concat();
        prop_assert_eq!(describe(&text).is_empty(), mask(&text) == text);
    }
}
