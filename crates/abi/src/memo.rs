//! What the policy writes down for itself.

use std::fmt;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{PolicyError, codec};

/// The longest memo that a clone copies, in bytes.
const LONGEST_COPIED: usize = 256;

/// Bytes that the host keeps and hands back to the policy unread.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memo(Bytes);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bytes {
    /// Each review clones several of its quota's, and cores would contend for their reference counts.
    Short(Box<[u8]>),
    /// A tenant can make one as long as it likes, and it is cloned while locks are held.
    Long(Arc<[u8]>),
}

impl Memo {
    /// Writes `value` down. A type that the ABI cannot carry gives a memo that cannot be read.
    pub fn of(value: &impl Serialize) -> Self {
        Self::new(&codec::encode(value).unwrap_or_default())
    }

    fn new(bytes: &[u8]) -> Self {
        if bytes.len() <= LONGEST_COPIED {
            Self(Bytes::Short(bytes.into()))
        } else {
            Self(Bytes::Long(bytes.into()))
        }
    }

    /// Reads back what was written down.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, PolicyError> {
        codec::decode(self.as_bytes()).map(|(value, _)| value)
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Bytes::Short(bytes) => bytes,
            Bytes::Long(bytes) => bytes,
        }
    }
}

impl Default for Memo {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Serialize for Memo {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.as_bytes())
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
                Ok(Memo::new(bytes))
            }
        }

        deserializer.deserialize_bytes(MemoVisitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_memo_of_any_length_comes_back_from_a_message_as_it_was() {
        for length in 0..2 * LONGEST_COPIED {
            let text = "x".repeat(length);
            let memo = Memo::of(&text);
            let (received, _): (Memo, _) = codec::decode(&codec::encode(&memo).unwrap()).unwrap();
            assert_eq!(received, memo);
            assert_eq!(received.read(), Ok(text));
        }
    }

    #[test]
    fn a_long_memo_is_shared_with_its_clones() {
        let memo = Memo::of(&"x".repeat(LONGEST_COPIED));
        assert_eq!(memo.clone().as_bytes().as_ptr(), memo.as_bytes().as_ptr());
    }
}
