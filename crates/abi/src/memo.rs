//! What the policy writes down for itself.

use std::fmt;

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{PolicyError, codec};

/// Bytes that the host keeps and hands back to the policy unread.
///
/// A clone is a copy. Each review takes several short memos of its quota, and cores would contend for their counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memo(Box<[u8]>);

impl Memo {
    /// Writes `value` down. A type that the ABI cannot carry gives a memo that cannot be read.
    pub fn of(value: &impl Serialize) -> Self {
        codec::encode(value).map_or_else(|_| Self::default(), |bytes| Self(bytes.into()))
    }

    /// Reads back what was written down.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, PolicyError> {
        codec::decode(&self.0).map(|(value, _)| value)
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Memo {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Memo {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct MemoVisitor;

        impl Visitor<'_> for MemoVisitor {
            type Value = Memo;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("bytes")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Memo, E> {
                Ok(Memo(bytes.into()))
            }
        }

        deserializer.deserialize_bytes(MemoVisitor)
    }
}
