//! Finds `request.uid`, to address an answer that the reviewer did not give.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// The API server sends a UUID. Anything this long is not worth holding and echoing.
const LONGEST: usize = 256;

/// The review's uid. Reading stops there, so the start of a body is enough: the API server puts
/// the uid before the objects.
pub(crate) fn find(body: &[u8]) -> Option<String> {
    let mut found = None;
    let search = Search { path: &[Key::Request, Key::Uid], found: &mut found };
    // Leaving the document early is an error to serde, so only `found` tells.
    let _ = search.deserialize(&mut serde_json::Deserializer::from_slice(body));
    found.filter(|uid| (1..=LONGEST).contains(&uid.len()))
}

#[derive(Deserialize, PartialEq)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Request,
    Uid,
    #[serde(other)]
    Other,
}

struct Search<'a> {
    path: &'a [Key],
    found: &'a mut Option<String>,
}

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.path.is_empty() {
            *self.found = Some(String::deserialize(deserializer)?);
            return Ok(());
        }
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<Key>()? {
            match self.path.split_first() {
                Some((wanted, path)) if *wanted == key => {
                    return map.next_value_seed(Search { path, ..self });
                }
                _ => map.next_value::<IgnoredAny>()?,
            };
        }
        Err(A::Error::missing_field("uid"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    #[test]
    fn takes_no_other_uid() {
        for body in [
            json!({"uid": "a"}),
            json!({"request": {"object": {"uid": "a"}}}),
            json!({"response": {"uid": "a"}}),
            json!({"request": {"uid": 1}}),
            json!({"request": {"uid": ""}}),
            json!({"request": {"uid": "a".repeat(LONGEST + 1)}}),
            json!([{"request": {"uid": "a"}}]),
        ] {
            assert_eq!(find(body.to_string().as_bytes()), None, "{body}");
        }
    }

    #[test]
    fn skips_any_depth_without_recursion() {
        let deep = "[".repeat(1 << 20) + &"]".repeat(1 << 20);
        let body = format!(r#"{{"a":{deep},"request":{{"uid":"u"}}}}"#);
        assert_eq!(find(body.as_bytes()).as_deref(), Some("u"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn finds_it_in_exactly_the_prefixes_that_hold_it(uid in ".{1,40}", decoy in ".{0,20}") {
            let decoy = json!({"uid": decoy, "request": {"uid": decoy}});
            let head = format!(r#"{{"a":{decoy}, "request": {{"b":[{decoy}],"uid":{}"#, json!(uid));
            let body = format!(r#"{head},"object":{decoy}}}}}"#);
            for end in 0..=body.len() {
                let expected = (end >= head.len()).then(|| uid.clone());
                prop_assert_eq!(find(&body.as_bytes()[..end]), expected);
            }
        }

        #[test]
        fn finds_none_in_noise(noise in prop::collection::vec(any::<u8>(), 0..200)) {
            prop_assert_eq!(find(&[br#"{"request":{"#, noise.as_slice()].concat()), None);
        }
    }
}
