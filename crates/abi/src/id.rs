//! What identifies an object, and a state of it.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stint_types::{Resource, Text};

/// Where an object is stored. A Namespace lies in itself; other cluster-scoped objects have an
/// empty namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectKey {
    /// The kind of object.
    pub resource: Resource,
    /// Its namespace.
    pub namespace: Text,
    /// Its name, which is empty while the API server has yet to generate it.
    pub name: Text,
}

impl ObjectKey {
    /// The key of an object.
    pub fn new(resource: Resource, namespace: &str, name: &str) -> Self {
        let namespace = if resource == Resource::NAMESPACES { name } else { namespace };
        Self { namespace: namespace.into(), name: name.into(), resource }
    }

    /// The key of a Namespace.
    pub fn of_namespace(name: &str) -> Self {
        Self::new(Resource::NAMESPACES, name, name)
    }

    /// Whether a write to this key may use a value that was offered to a write to `offered_to`. Names do
    /// not tell, as one may have been generated since.
    pub fn may_take_up(&self, offered_to: &Self) -> bool {
        // A Namespace that has yet to be named lies in no namespace.
        offered_to.namespace == self.namespace || offered_to.namespace.is_empty()
    }

    /// Whether the object's URL has a namespace in it.
    pub fn is_namespaced(&self) -> bool {
        !self.namespace.is_empty() && self.resource != Resource::NAMESPACES
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resource, namespace, name } = self;
        if self.is_namespaced() {
            write!(f, "{} {namespace}/{name}", resource.plural())
        } else {
            write!(f, "{} {name}", resource.plural())
        }
    }
}

/// What makes a write: in one namespace a controller, else a `generateName`, else a user.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    /// Empty for the source of a cluster-scoped object.
    pub namespace: Text,
    /// See [`Request::source`](crate::Request::source).
    pub name: Text,
}

impl Source {
    /// The source `name` of a write to `key`.
    pub fn of(key: &ObjectKey, name: &Text) -> Self {
        Self {
            namespace: if key.is_namespaced() { key.namespace.clone() } else { Text::default() },
            name: name.clone(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.name.is_empty() { "an unnamed source" } else { &self.name })?;
        if self.namespace.is_empty() { Ok(()) } else { write!(f, " in {}", self.namespace) }
    }
}

/// A `resourceVersion`. Versions are ordered within one resource, and say nothing across two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u64);

impl Version {
    /// Reads a version, unless the server that wrote it does not number them.
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u64::deserialize(deserializer).map(Self);
        }
        Self::parse(&Text::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("expected a decimal version"))
    }
}

/// A `metadata.uid`, which tells apart objects that have had the same name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uid([u8; 16]);

impl Uid {
    /// Reads a UUID. Any other text, as in a review that someone typed, is hashed.
    pub fn of(text: &str) -> Self {
        let uuid = || {
            let mut digits =
                text.bytes().filter(|&byte| byte != b'-').map(|byte| char::from(byte).to_digit(16));
            let mut bytes = [0; 16];
            for byte in &mut bytes {
                *byte = (digits.next()?? << 4 | digits.next()??) as u8;
            }
            digits.next().is_none().then_some(Self(bytes))
        };
        uuid().unwrap_or_else(|| Self::digest(text.as_bytes()))
    }

    /// A hash of `bytes`.
    pub fn digest(bytes: &[u8]) -> Self {
        const FNV_OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
        const FNV_PRIME: u128 = (1 << 88) + 0x13b;
        Self::from(
            bytes.iter().fold(FNV_OFFSET, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME)),
        )
    }
}

impl From<u128> for Uid {
    fn from(bits: u128) -> Self {
        Self(bits.to_be_bytes())
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, byte) in self.0.iter().enumerate() {
            write!(f, "{}{byte:02x}", if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Uid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Uid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Text::deserialize(deserializer).map(|text| Self::of(&text))
        } else {
            Deserialize::deserialize(deserializer).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_uuid_keeps_its_spelling(text in "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}") {
            prop_assert_eq!(Uid::of(&text).to_string(), text);
        }

        #[test]
        fn other_texts_stay_apart_and_survive_printing(text in "\\PC{0,40}") {
            prop_assert_eq!(Uid::of(&Uid::of(&text).to_string()), Uid::of(&text));
            prop_assert_ne!(Uid::of(&text), Uid::of(&format!("{text}x")));
        }
    }
}
