use proptest::prelude::*;

use super::mask_credentials;

/// What stands between `«` and `»` is secret, and all else must stay.
fn written_and_masked(marked: &str) -> (String, String) {
    let parts = marked.split(['«', '»']);
    let mask = |(at, part): (usize, &str)| match at % 2 {
        0 => part.to_owned(),
        _ => "*".repeat(part.len()),
    };
    (parts.clone().collect(), parts.enumerate().map(mask).collect())
}

#[track_caller]
fn check(rows: &[&str]) {
    let rows = rows.iter().map(|row| written_and_masked(row));
    let results = rows.map(|(text, wanted)| (mask_credentials(&text).into_owned(), wanted));
    let wrong: Vec<_> = results.filter(|(found, wanted)| found != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_url_hides_its_login_and_secret_parameters() {
    check(&[
        "pip -i https://«me»:«pw»@example.com/a",
        "'https://«tok»@example.com'",
        "https://«me»:«p@ß»@example.com",
        "https://«me»:«p/w»@example.com/a",
        "https://«me»:'«p&w»'@example.com/a",
        "https://«me»:$TOKEN@example.com",
        "example.com/?a=1&access_token=«abc»&b=2&key=«abc»",
        "https://example.com:8443/@scope/name",
        "http://localhost:$PORT/@vite/client",
        "git+ssh://git@example.com/a.git",
        r#"["https://example.com","me@example.com"]"#,
    ]);
}

#[test]
fn a_secrets_name_hides_its_value() {
    check(&[
        "//example.com/:_authToken=«abc==»",
        "//example.com/:_auth=«abc»",
        "_authToken = «abc»",
        "npmAuthToken: \"«abc»\" # why",
        "  - password: «abc»",
        "NPM_TOKEN=\"«abc»\" npm ci",
        "AWS_SECRET_ACCESS_KEY=«a/b» APP_KEY=«c» DB_PASSWORD='«two words»' make",
        r#"sh -c "DB_PASS=\"«two words»\" make""#,
        r"PGPASSWORD=«two\ words» psql",
        "export STRIPE_API_KEY=«abc»; make",
        "API_TOKEN ?= «abc»",
        "echo ${API_TOKEN:-«abc»}",
        "docker build --build-arg=GH_TOKEN=«abc» .",
        r#"curl -d '{"user":"me","password":"«a b»"}'"#,
        r#"curl -d "{\"client_secret\": \"«abc»\"}""#,
        "`X_TOKEN=«abc»` is set",
    ]);
}

#[test]
fn a_header_hides_all_but_its_scheme() {
    check(&[
        "-H 'Authorization: Bearer «abc»' -f",
        "-H \"authorization:token «abc»\" -f",
        "-H 'Authorization: «abc»'",
        "-H 'Authorization: «AWS4-HMAC-SHA256 Credential=a, Signature=b»'",
        "--header='Proxy-Authorization: Basic «abc=»'",
        "-HAuthorization:«abc»",
        r"-H Authorization:\ Bearer\ «abc»",
        "git -c http.extraHeader=\"Authorization: Bearer «abc»\" fetch",
        r#"{"Authorization": "Bearer «abc»"}"#,
        "-H 'X-Api-Key: «abc»' -H 'PRIVATE-TOKEN:«abc»' -H 'Cookie: «a=b; c=d»'",
        "-H \"Authorization: Bearer $TOKEN\"",
    ]);
}

#[test]
fn an_option_hides_its_argument() {
    check(&[
        "curl -u me:«pw» example.com",
        "curl -fsSu me:«pw» -ume:«pw» --user=me:«pw» --proxy-user 'me:«p w»' -u «key»: a.test",
        "/usr/bin/curl 'a.test/?a&b' -H 'A: b; c' -u me:\"«p w»\"",
        "curl -f \\\n  -u \\\n  me:«pw»",
        "[\"sh -c 'curl -u me:«pw»'\", make]",
        "TOKEN=$(curl -u me:«pw» a.test)",
        "tool --token «abc» --api-key '«a b»' --password=«abc»",
        "docker login -u me -p «pw» && mkdir -p out",
        "mysql -uroot -p«pw» shop; mysql -p shop",
        "npm config set //example.com/:_authToken «abc»",
        "poetry config pypi-token.shop «abc»",
        "aws configure set aws_secret_access_key «abc»",
        "cargo login «abc»",
    ]);
}

#[test]
fn other_text_stays() {
    check(&[
        "_authToken=${NPM_TOKEN} API_TOKEN= make",
        "context_ceiling_tokens: 90000",
        "summary: Refreshes the bearer token when it expires",
        "password: must have twelve letters",
        "Authorization: only admins may delete",
        "summary: \"Password: the reset flow\"",
        "`user_auth` has no contract",
        "name: Add reset_password endpoint",
        "make gen_auth deps",
        "gen_auth: deps",
        r#""test:token": "jest", "auth:test": "jest""#,
        "cargo test token::refresh",
        "grep -q 'TOKEN=' a.env 'b.env'",
        "[ \"$API_TOKEN\" = x ]",
        "USE_AUTH=true TOKEN_FILE=a SECRET_FILE=a sort --key=2 --cache-key a",
        "gh auth login --with-token < a; tool --password --quiet",
        "curl -f a.test && docker run -u 1000:1000 a; date -u +%H:%M",
        "curl -ofu:1 a.test",
    ]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(2000))]

    #[test]
    fn offsets_and_lines_hold(
        text in r#"(://|:|@|/|token|=|curl |-u|--|config |Authorization| |é|a|&|'|"|\\|\$|\{|\n){0,20}"#,
    ) {
        let masked = mask_credentials(&text);
        prop_assert_eq!((masked.len(), masked.lines().count()), (text.len(), text.lines().count()));
        prop_assert!(text.char_indices().all(|(at, _)| masked.is_char_boundary(at)));
    }

    #[test]
    fn words_alone_mark_no_secret(
        text in "((the|user_auth|`_auth`|reset_password|token|secret|Bearer|API_KEY|it's)[,.]? ){0,12}",
    ) {
        prop_assert_eq!(mask_credentials(&text), text.as_str());
    }
}
