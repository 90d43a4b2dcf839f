//! The text of a key. A review looks up dozens of keys, so the common ones are numbers.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Text;

/// It sorts as its text, and is that text in JSON. `Other` never has the text of a common key.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
// This derives inherent `Self::serialize` and `Self::deserialize`, which the traits below call for binary formats.
#[serde(remote = "Self")]
pub(super) enum Spelling {
    Common(Common),
    Other(Text),
}

macro_rules! common {
    ($($variant:ident = $text:literal,)*) => {
        /// In the order of their texts. Messages carry their positions, so a change here needs a new ABI version.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(super) enum Common {
            $($variant,)*
        }

        impl Common {
            const TEXTS: &[&str] = &[$($text,)*];

            fn of(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

common! {
    CountPods = "count/pods",
    LimitsCpu = "limits.cpu",
    LimitsEphemeral = "limits.ephemeral-storage",
    LimitsMemory = "limits.memory",
    Pods = "pods",
    RequestsCpu = "requests.cpu",
    RequestsEphemeral = "requests.ephemeral-storage",
    RequestsMemory = "requests.memory",
    Storage = "requests.storage",
    LoadBalancers = "services.loadbalancers",
    NodePorts = "services.nodeports",
}

impl Spelling {
    #[inline]
    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Common(common) => Common::TEXTS[*common as usize],
            Self::Other(text) => text,
        }
    }
}

impl From<&str> for Spelling {
    fn from(text: &str) -> Self {
        Common::of(text).map_or_else(|| Self::Other(text.into()), Self::Common)
    }
}

impl From<Text> for Spelling {
    fn from(text: Text) -> Self {
        Common::of(&text).map_or(Self::Other(text), Self::Common)
    }
}

impl Ord for Spelling {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Common(own), Self::Common(other)) => own.cmp(other),
            _ => self.as_str().cmp(other.as_str()),
        }
    }
}

impl PartialOrd for Spelling {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Spelling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(self.as_str())
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Spelling {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Text::deserialize(deserializer).map(Self::from);
        }
        Ok(match Self::deserialize(deserializer)? {
            Self::Other(text) => text.into(),
            common => common,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_as_their_texts() {
        let texts = || Common::TEXTS.iter().copied().chain(["", "limits", "count/secrets", "z"]);
        for (a, b) in texts().flat_map(|a| texts().map(move |b| (a, b))) {
            let left = Spelling::from(a);
            let right = Spelling::from(Text::from(b));
            assert_eq!((left.cmp(&right), left == right, left.as_str()), (a.cmp(b), a == b, a));
        }
    }

    #[test]
    fn a_key_is_its_text_in_json_and_survives_a_binary_format() {
        for text in Common::TEXTS.iter().copied().chain(["", "count/secrets"]) {
            let key = Spelling::from(text);
            let json = serde_json::to_string(&key).unwrap();
            assert_eq!(json, format!("\"{text}\""));
            assert_eq!(serde_json::from_str::<Spelling>(&json).unwrap(), key);
            assert_eq!(postcard::from_bytes::<Spelling>(&postcard::to_allocvec(&key).unwrap()).unwrap(), key);
        }
    }

    #[test]
    fn a_common_key_that_was_sent_as_text_is_the_same_key() {
        let spelled_out = postcard::to_allocvec(&Spelling::Other("pods".into())).unwrap();
        assert_eq!(postcard::from_bytes::<Spelling>(&spelled_out).unwrap(), Spelling::Common(Common::Pods));
    }
}
