//! Exact Kubernetes quantities.
//!
//! A [`Quantity`] is a whole number of billionths, so sums never drift. It parses and prints as
//! Kubernetes does, and saturates where Kubernetes would grow without bound.
//!
//! ```
//! use stint_types::Quantity;
//!
//! let total = "1.5Gi".parse::<Quantity>()? + "512Mi".parse()?;
//! assert_eq!(total.to_string(), "2Gi");
//! assert_eq!(total, "2147483648".parse()?);
//! # Ok::<(), stint_types::ParseError>(())
//! ```

mod parse;
mod print;
mod serde;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Add, AddAssign, Sub, SubAssign};

pub use self::parse::ParseError;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_MILLI: i128 = 1_000_000;
const MAX_NANOS: i128 = 10_i128.pow(38);

/// An amount of a resource. Two quantities are equal if their values are, however they are spelled.
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    /// Always within `±MAX_NANOS`.
    nanos: i128,
    format: Format,
}

/// The family of suffixes that a quantity was written in, and is printed in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Format {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    /// Nothing.
    pub const ZERO: Self = Self::whole(0);
    /// One unit, such as one object.
    pub const ONE: Self = Self::whole(1);
    /// 10²⁹, where parsing and arithmetic saturate.
    pub const MAX: Self = Self { nanos: MAX_NANOS, format: Format::Exponent };
    /// 10²¹. A hundred million quantities up to this size add up without saturating, so they can
    /// be subtracted again exactly.
    pub const SUMMABLE: Self = Self { nanos: 10_i128.pow(30), format: Format::Exponent };

    /// A whole number of units.
    pub const fn whole(units: i64) -> Self {
        Self { nanos: units as i128 * NANOS_PER_UNIT, format: Format::Decimal }
    }

    /// Whether this is zero.
    pub const fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether this is above zero.
    pub const fn is_positive(self) -> bool {
        self.nanos > 0
    }

    /// Whether this is below zero.
    pub const fn is_negative(self) -> bool {
        self.nanos < 0
    }

    /// Whether this has no fraction.
    pub const fn is_whole(self) -> bool {
        self.nanos % NANOS_PER_UNIT == 0
    }

    /// Rounds away from zero to a thousandth, as the API server does to every resource list.
    #[must_use]
    pub fn round_up_to_milli(self) -> Self {
        self.round_up(NANOS_PER_MILLI)
    }

    /// Rounds away from zero to a whole unit.
    #[must_use]
    pub fn round_up_to_whole(self) -> Self {
        self.round_up(NANOS_PER_UNIT)
    }

    /// A quarter of this, rounded towards zero: to a whole unit if it has one, else to a thousandth.
    #[must_use]
    pub fn quarter(self) -> Self {
        let nanos = self.nanos / 4;
        let step = if nanos.abs() >= NANOS_PER_UNIT { NANOS_PER_UNIT } else { NANOS_PER_MILLI };
        self.with(nanos - nanos % step)
    }

    /// This, `factor` times.
    #[must_use]
    pub fn times(self, factor: u32) -> Self {
        self.with(self.nanos.saturating_mul(factor.into()))
    }

    /// How many times `each` fits in this, up to `u32::MAX`, which is also how often nothing does.
    pub fn holds(self, each: Self) -> u32 {
        self.nanos
            .max(0)
            .checked_div(each.nanos.max(0))
            .and_then(|times| times.try_into().ok())
            .unwrap_or(u32::MAX)
    }

    /// An approximation, for gauges and bars. Never decide with it.
    pub fn to_f64(self) -> f64 {
        (self.nanos / NANOS_PER_UNIT) as f64 + (self.nanos % NANOS_PER_UNIT) as f64 / 1e9
    }

    fn round_up(self, step: i128) -> Self {
        // Most amounts fit 64 bits, and WebAssembly divides wider numbers slowly.
        let rest = match i64::try_from(self.nanos) {
            Ok(nanos) => i128::from(nanos % step as i64),
            Err(_) => self.nanos % step,
        };
        match rest {
            0 => self,
            _ => self.with(self.nanos - rest + step * rest.signum()),
        }
    }

    #[inline]
    fn with(self, nanos: i128) -> Self {
        Self { nanos: nanos.clamp(-MAX_NANOS, MAX_NANOS), format: self.format }
    }

    /// A result is printed like its left operand, unless that is zero.
    fn or_format_of(self, other: Self) -> Self {
        if self.is_zero() { other } else { self }
    }
}

impl Add for Quantity {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.or_format_of(other).with(self.nanos.saturating_add(other.nanos))
    }
}

impl Sub for Quantity {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.or_format_of(other).with(self.nanos.saturating_sub(other.nanos))
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Quantity {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nanos.hash(state);
    }
}
