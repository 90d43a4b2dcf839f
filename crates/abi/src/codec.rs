//! Messages as bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::PolicyError;

/// Enough for the messages about an ordinary pod.
const USUAL_SIZE: usize = 1024;

/// Encodes a message.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, PolicyError> {
    postcard::to_extend(message, Vec::with_capacity(USUAL_SIZE)).map_err(garbled)
}

/// Decodes a message from the start of `bytes`. Returns it and the rest.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), PolicyError> {
    postcard::take_from_bytes(bytes).map_err(garbled)
}

fn garbled(error: postcard::Error) -> PolicyError {
    PolicyError::Failed(format!("a message is garbled: {error}"))
}
