//! The reader against serde_json, and its errors.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use stint_json::{Raw, from_json};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Node {
    name: String,
    port: Option<u16>,
    policy: Option<Policy>,
    pair: Option<(u8, bool)>,
    labels: BTreeMap<String, String>,
    children: Vec<Node>,
    rest: Option<Raw<String>>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Policy {
    Deny,
}

#[test]
fn an_error_names_its_field_and_its_cause() {
    for (json, error) in [
        (
            r#"{"name":"a\"}[","children":[{},{"port":65536}]}"#,
            "children[1].port: invalid value: integer `65536`",
        ),
        (r#"{"port": 1.5}"#, "port: invalid type: floating point `1.5`, expected u16"),
        (r#"{"port": {"a": 1}}"#, "port: invalid type: map, expected u16"),
        (r#"{"name": null}"#, "name: invalid type: null, expected a string"),
        (r#"{"children": {"a": 1}}"#, "children: invalid type: map, expected a sequence"),
        (r#"{"children": [[]]}"#, "children[0]: invalid type: sequence, expected struct Node"),
        (r#"{"children": [{}, []]}"#, "children[1]: invalid type: sequence"),
        (r#"{"labels": {"a": true}}"#, "labels.a: invalid type: boolean `true`"),
        (r#"{"policy": "deny"}"#, "policy: unknown variant `deny`, expected `Deny`"),
        (r#"{"pair": [1, true, 3]}"#, "pair[2]: too many items"),
        (r#"{"nam": 1}"#, "nam: unknown field `nam`"),
        (r#"{"name": "\ud800"}"#, "name: half of a surrogate pair"),
        (r#"{"port": 1e999}"#, "port: number out of range"),
        ("{\n\"rest\": {\"a\": [1, nope]}}", "rest.a[1]: expected ident"),
        (r#"{"rest": [1"#, "rest[0]: EOF while parsing a list"),
        ("{} {}", "trailing characters"),
        ("", "EOF while parsing a value"),
    ] {
        let found = from_json::<Node>(json).unwrap_err().to_string();
        assert!(found.starts_with(error), "{json}: {found}");
    }
}

#[test]
fn a_raw_value_is_the_text_that_was_written() {
    let json = r#"[ 1.50 , {"a" : "\u0041"} ]"#;
    let items: Vec<Raw<&str>> = from_json(json).unwrap();
    assert_eq!(items, [Raw("1.50"), Raw(r#"{"a" : "\u0041"}"#)]);
    assert_eq!(items[0].place_in(json), 2..6);
}

#[test]
fn any_depth_is_skipped_but_only_so_much_is_read() {
    let deep = "[".repeat(1 << 20) + &"]".repeat(1 << 20);
    assert_eq!(from_json::<Raw<&str>>(&deep).unwrap().0.len(), deep.len());
    assert_eq!(from_json::<Value>(&deep).unwrap_err().cause, "nested too deeply");
}

#[test]
fn every_byte_is_judged_rightly_at_every_place_in_a_string() {
    for (length, special) in (0..40).flat_map(|length| ('\0'..='\u{100}').map(move |it| (length, it))) {
        for after in ["", "n", "a string that fills one more block"] {
            agrees(&format!(r#""{}{special}{after}""#, "x".repeat(length))).unwrap();
        }
    }
}

/// Both readers accept `json` or both refuse it, whether it is read or skipped.
fn agrees(json: &str) -> Result<(), TestCaseError> {
    prop_assert_eq!(from_json::<Value>(json).ok(), serde_json::from_str::<Value>(json).ok(), "{}", json);
    let skipped = (from_json::<IgnoredAny>(json).is_ok(), serde_json::from_str::<IgnoredAny>(json).is_ok());
    prop_assert_eq!(skipped.0, skipped.1, "{}", json);
    Ok(())
}

fn value() -> impl Strategy<Value = Value> {
    let text = || r#"[a-c"\\/\x00-\x1fé😀]{0,24}"#;
    let leaf = prop_oneof![
        any::<Option<bool>>().prop_map(|it| json!(it)),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..4).prop_map(|map| json!(map)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4096,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn documents_and_their_damaged_copies_are_read_alike(
        value in value(),
        pretty: bool,
        place: prop::sample::Index,
        damage in r#"[\[\]{}",:\\ 0e.+-]?"#,
        removed in 0..2_usize,
    ) {
        let json = if pretty { format!("{value:#}") } else { value.to_string() };
        prop_assert!(from_json::<Value>(&json).is_ok());
        agrees(&json)?;
        let mut characters: Vec<_> = json.chars().collect();
        let at = place.index(characters.len());
        characters.splice(at..at + removed, damage.chars());
        agrees(&String::from_iter(characters))?;
    }

    #[test]
    fn short_runs_of_tokens_are_read_alike(json in r#"([\[\]{},: \x0c]|"a"|"a":|1|null|tru|false){0,7}"#) {
        agrees(&json)?;
    }

    #[test]
    fn numbers_are_read_alike(json in "[-+]?[019]{0,21}(\\.[05]{0,2})?([eE][-+]?[09]{0,3})?") {
        agrees(&json)?;
    }

    #[test]
    fn escapes_are_read_alike(json in r#""(\\u(d83d|de00|00e9|00E|\+0e9)|\\[a-z"\\/]|x){0,4}""#) {
        agrees(&json)?;
    }

    #[test]
    fn any_text_gives_a_short_error(json in r#"\{"children":[\[\]{}",:\\é\n0a]{0,40}"#) {
        if let Err(error) = from_json::<Node>(&json) {
            prop_assert!(!error.cause.is_empty() && error.path.len() <= 3 * json.len());
        }
    }
}
