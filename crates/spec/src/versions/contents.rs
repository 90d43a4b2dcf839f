//! Tells the parts of one spec that this release knows from those that it does not.

use serde::{Deserialize, Serialize};
use stint_abi::Violation;
use stint_json::{Raw, from_json};
use stint_types::{Key, KeyError, Pairs, Resource};

use super::{Field, Shape, SpecVersion, V1, fields, key_since};

/// What one spec holds. Whether its values make sense is for [`Rule::parse`](crate::Rule::parse) to say.
#[derive(Debug, Default)]
pub struct SpecContents {
    /// Its JSON, without the unknown parts.
    pub known: String,
    /// The fields, values and keys that this release does not know.
    pub unknown: Vec<Violation>,
    /// Those that came in a later version than what they are part of.
    pub new: Vec<NewField>,
}

/// A field, a value or a key that older releases do not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewField {
    /// Where it is, such as `spec.shares[0].hard`.
    pub path: String,
    /// The version that brought it.
    pub since: SpecVersion,
}

impl SpecContents {
    /// Reads the JSON of the `spec` of one of stint's kinds.
    pub fn of(resource: &Resource, spec: &str) -> Self {
        let mut contents = Self::default();
        contents.known = contents.object("spec", V1, fields(resource), spec);
        contents
    }

    // Each of these reads the `json` at `path`, which came in the version `outer`, and returns its known part.
    // JSON of the wrong type is returned whole.

    fn object(&mut self, path: &str, outer: SpecVersion, fields: &[Field], json: &str) -> String {
        let Ok(entries) = from_json::<Pairs<Raw<&str>>>(json) else { return json.into() };
        let mut known = Vec::new();
        for (name, Raw(value)) in entries.iter() {
            let path = format!("{path}.{name:.80}");
            let Some(field) = fields.iter().find(|field| field.name == name) else {
                self.unknown.push(Violation::new(path, "unknown field"));
                continue;
            };
            self.note(&path, outer, field.since);
            let value = match field.shape {
                Shape::Plain | Shape::Selector => Some(String::from(*value)),
                Shape::Limits => Some(self.limits(&path, field.since, value)),
                Shape::Choice(words) => self.choice(&path, field.since, words, value),
                Shape::Object(fields) => Some(self.object(&path, field.since, fields, value)),
                Shape::List(fields) => Some(self.list(&path, field.since, fields, value)),
            };
            if let Some(value) = value {
                known.push(entry(name, &value));
            }
        }
        format!("{{{}}}", known.join(","))
    }

    fn list(&mut self, path: &str, outer: SpecVersion, fields: &[Field], json: &str) -> String {
        let Ok(items) = from_json::<Vec<Raw<&str>>>(json) else { return json.into() };
        let mut known = Vec::new();
        for (index, Raw(item)) in items.into_iter().enumerate() {
            known.push(self.object(&format!("{path}[{index}]"), outer, fields, item));
        }
        format!("[{}]", known.join(","))
    }

    fn limits(&mut self, path: &str, outer: SpecVersion, json: &str) -> String {
        let Ok(entries) = from_json::<Pairs<Raw<&str>>>(json) else { return json.into() };
        let mut known = Vec::new();
        for (name, Raw(value)) in entries.iter() {
            let path = format!("{path}[{name:.320}]");
            let key = Key::named(name);
            if key.meter().is_none() && Key::parse(name) == Err(KeyError::Unknown) {
                self.unknown.push(Violation::new(path, KeyError::Unknown));
            } else {
                self.note(&path, outer, key_since(&key));
                known.push(entry(name, value));
            }
        }
        format!("{{{}}}", known.join(","))
    }

    fn choice(
        &mut self,
        path: &str,
        outer: SpecVersion,
        words: &[(&str, SpecVersion)],
        json: &str,
    ) -> Option<String> {
        let Ok(chosen) = from_json::<String>(json) else { return Some(json.into()) };
        let Some(&(_, since)) = words.iter().find(|(word, _)| *word == chosen) else {
            self.unknown.push(Violation::new(path, format!("unknown value `{chosen:.80}`")));
            return None;
        };
        self.note(path, outer, since);
        Some(json.into())
    }

    fn note(&mut self, path: &str, outer: SpecVersion, since: SpecVersion) {
        if since > outer {
            self.new.push(NewField { path: path.into(), since });
        }
    }
}

/// `"name":value`
fn entry(name: &str, value: &str) -> String {
    // Writing a string cannot fail.
    format!("{}:{value}", serde_json::to_string(name).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn contents(spec: &Value) -> SpecContents {
        SpecContents::of(&Resource::CLUSTER_QUOTAS, &spec.to_string())
    }

    #[test]
    fn unknown_parts_are_left_out_at_any_depth() {
        let SpecContents { known, unknown, .. } = contents(&json!({
            "enforcement": "Later",
            "hard": {"pods": 1, "hours": 2, "meter/\"": 0.5},
            "placement": {"nodeLabels": {"a": "b"}, "later": []},
            "shares": [{"name": "a"}, {"name": "b", "later": true, "hard": {"hours": 1}}],
            "later": {"hard": 1},
        }));
        let rest = json!({
            "hard": {"pods": 1, "meter/\"": 0.5},
            "placement": {"nodeLabels": {"a": "b"}},
            "shares": [{"name": "a"}, {"name": "b", "hard": {}}],
        });
        assert_eq!(serde_json::from_str::<Value>(&known).unwrap(), rest);
        assert_eq!(
            unknown.iter().map(|it| &it.field).collect::<Vec<_>>(),
            [
                "spec.enforcement",
                "spec.hard[hours]",
                "spec.later",
                "spec.placement.later",
                "spec.shares[1].hard[hours]",
                "spec.shares[1].later"
            ]
        );
    }

    #[test]
    fn selectors_and_values_of_the_wrong_type_are_kept_whole() {
        for spec in [
            json!({"namespaceSelector": {"matchLabel": {"tenant": "a"}}}),
            json!({"enforcement": 1, "hard": [], "placement": null, "shares": [7], "meters": {}}),
            json!("text"),
        ] {
            let SpecContents { known, unknown, .. } = contents(&spec);
            assert_eq!(serde_json::from_str::<Value>(&known).unwrap(), spec);
            assert_eq!(unknown, []);
        }
    }

    #[test]
    fn what_is_new_is_named_once() {
        let spec = json!({
            "enforcement": "Queue",
            "hard": {"pods": 1, "namespaces": 1},
            "shares": [{"name": "a", "hard": {"namespaces": 1}}],
        });
        let new = ["spec.enforcement", "spec.hard[namespaces]", "spec.shares"];
        assert_eq!(
            contents(&spec).new,
            new.map(|path| NewField { path: path.into(), since: SpecVersion(2) })
        );
    }
}
