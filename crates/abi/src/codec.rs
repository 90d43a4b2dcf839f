//! Messages as bytes.

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::PolicyError;

/// Enough for the messages about an ordinary pod.
const USUAL_SIZE: usize = 1024;

/// Encodes a message.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, PolicyError> {
    postcard::serialize_with_flavor(message, Output(Vec::with_capacity(USUAL_SIZE))).map_err(garbled)
}

/// Decodes a message from the start of `bytes`. Returns it and the rest.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), PolicyError> {
    postcard::take_from_bytes(bytes).map_err(garbled)
}

fn garbled(error: postcard::Error) -> PolicyError {
    PolicyError::Failed(format!("a message is garbled: {error}"))
}

/// A message as far as it is written.
struct Output(Vec<u8>);

impl Flavor for Output {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    /// Most lengths and tags are one byte. A copy whose size is not fixed is a call out of the module, into wasmtime.
    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            [] => {}
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}
