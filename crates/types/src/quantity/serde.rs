//! In JSON a quantity is a string, a number or `null`. Binary formats get it without a parse.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Format, Quantity};

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_str(self);
        }
        if self.is_zero() {
            return serializer.serialize_bytes(&[]);
        }
        let mut bytes = [self.format as u8; 17];
        bytes[1..].copy_from_slice(&self.nanos.to_le_bytes());
        serializer.serialize_bytes(&bytes)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(QuantityVisitor)
        } else {
            deserializer.deserialize_bytes(QuantityVisitor)
        }
    }
}

struct QuantityVisitor;

impl Visitor<'_> for QuantityVisitor {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity such as 500m or 2Gi")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Quantity, E> {
        Ok(Quantity::whole(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Quantity, E> {
        Ok(Quantity::ZERO.with(i128::from(number) * super::NANOS_PER_UNIT))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Quantity, E> {
        // The shortest digits that give this float are the ones that were written.
        let Quantity { nanos, .. } = self.visit_str(&format!("{number:e}"))?;
        Ok(Quantity::ZERO.with(nanos))
    }

    fn visit_unit<E: Error>(self) -> Result<Quantity, E> {
        Ok(Quantity::ZERO)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Quantity, E> {
        let (format, nanos) = match bytes {
            [] => return Ok(Quantity::ZERO),
            [1, nanos @ ..] => (Format::Binary, nanos),
            [2, nanos @ ..] => (Format::Exponent, nanos),
            [_, nanos @ ..] => (Format::Decimal, nanos),
        };
        let nanos = nanos.try_into().map_err(|_| E::invalid_length(bytes.len(), &self))?;
        Ok(Quantity { nanos: 0, format }.with(i128::from_le_bytes(nanos)))
    }
}
