//! A place in a document, and the steps that move it on.
//!
//! Nothing here is generic, so the module has one copy of it however many types are read.

use serde::de::{Error, Expected, Unexpected};
use serde_json::Number;

use crate::error::Fault;
use crate::{escapes, scan};

/// Types can be recursive, and the module's stack is small.
const DEEPEST: u8 = 32;

pub(crate) struct Reader<'a> {
    json: &'a str,
    at: usize,
    /// How many maps and lists are open, apart from those being skipped.
    depth: u8,
    /// The last string that had an escape, without it.
    unescaped: String,
    skipped: Vec<u8>,
}

/// The contents of a string.
pub(crate) enum StringContents<'a, 'r> {
    Borrowed(&'a str),
    Unescaped(&'r str),
}

/// A value that is not a string, a map or a list.
pub(crate) enum Scalar {
    Null,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
}

impl<'a> Reader<'a> {
    pub(crate) fn new(json: &'a str) -> Self {
        Self { json, at: 0, depth: 0, unescaped: String::new(), skipped: Vec::new() }
    }

    /// How many bytes have been read.
    pub(crate) fn at(&self) -> usize {
        self.at
    }

    /// Moves to the next token, and returns its first byte.
    #[inline]
    pub(crate) fn peek(&mut self) -> Result<u8, Fault> {
        let (byte, end) = scan::token(self.json.as_bytes(), self.at).ok_or_else(Fault::syntax)?;
        self.at = end - 1;
        Ok(byte)
    }

    /// Reads `null`, if that comes next.
    pub(crate) fn null(&mut self) -> Result<bool, Fault> {
        Ok(self.peek()? == b'n' && self.scalar().map(|_| true)?)
    }

    pub(crate) fn string(&mut self, expected: &dyn Expected) -> Result<StringContents<'a, '_>, Fault> {
        if self.peek()? != b'"' {
            return Err(self.mismatch(expected));
        }
        self.contents()
    }

    /// Reads the string whose opening quote comes next.
    #[inline(always)]
    fn contents(&mut self) -> Result<StringContents<'a, '_>, Fault> {
        let start = self.at + 1;
        let (end, escaped) = scan::string(self.json.as_bytes(), start).ok_or_else(Fault::syntax)?;
        self.at = end;
        let contents = self.json.get(start..end - 1).ok_or_else(Fault::syntax)?;
        if !escaped {
            return Ok(StringContents::Borrowed(contents));
        }
        self.unescape(contents)?;
        Ok(StringContents::Unescaped(&self.unescaped))
    }

    /// Fills `unescaped`.
    #[cold]
    fn unescape(&mut self, contents: &str) -> Result<(), Fault> {
        self.unescaped.clear();
        escapes::resolve(contents, &mut self.unescaped)
            .ok_or_else(|| Fault::custom("half of a surrogate pair in a hex escape"))
    }

    pub(crate) fn scalar(&mut self) -> Result<Scalar, Fault> {
        let first = self.peek()?;
        let start = self.at;
        self.at = scan::scalar(self.json.as_bytes(), start).ok_or_else(Fault::syntax)?;
        let text = self.since(start);
        let whole = match first {
            b'n' => return Ok(Scalar::Null),
            b't' | b'f' => return Ok(Scalar::Bool(first == b't')),
            b'-' => text.parse().ok().filter(|&number| number != 0).map(Scalar::Negative),
            _ => text.parse().ok().map(Scalar::Unsigned),
        };
        let fraction = || Ok(Scalar::Float(text.parse::<Number>()?.as_f64().ok_or_else(Fault::syntax)?));
        whole.map_or_else(fraction, Ok)
    }

    /// Passes over a value, and returns its text.
    pub(crate) fn skip(&mut self) -> Result<&'a str, Fault> {
        let start = self.peek().map(|_| self.at)?;
        self.at = scan::value(self.json.as_bytes(), start, &mut self.skipped).ok_or_else(Fault::syntax)?;
        Ok(self.since(start))
    }

    /// Enters the map or list that starts with `bracket`.
    pub(crate) fn open(&mut self, bracket: u8, expected: &dyn Expected) -> Result<(), Fault> {
        if self.peek()? != bracket {
            return Err(self.mismatch(expected));
        }
        if self.depth == DEEPEST {
            return Err(Fault::custom("nested too deeply"));
        }
        self.at += 1;
        self.depth += 1;
        Ok(())
    }

    /// Moves to the next item of what ends with `bracket`, or leaves it and returns `false`.
    #[inline]
    pub(crate) fn item(&mut self, bracket: u8, first: bool) -> Result<bool, Fault> {
        match self.peek()? {
            byte if byte == bracket => {
                self.at += 1;
                self.depth -= 1;
                return Ok(false);
            }
            _ if first => {}
            b',' => self.at += 1,
            _ => return Err(Fault::syntax()),
        }
        Ok(true)
    }

    /// Reads a map's next key, or leaves the map.
    pub(crate) fn key(&mut self, first: bool) -> Result<Option<StringContents<'a, '_>>, Fault> {
        if !self.item(b'}', first)? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(Fault::syntax());
        }
        self.contents().map(Some)
    }

    #[inline]
    pub(crate) fn colon(&mut self) -> Result<(), Fault> {
        self.at = scan::expect(self.json.as_bytes(), self.at, b':').ok_or_else(Fault::syntax)?;
        Ok(())
    }

    /// Checks that only white space is left.
    pub(crate) fn end(&self) -> Result<(), Fault> {
        scan::token(self.json.as_bytes(), self.at).map_or(Ok(()), |_| Err(Fault::syntax()))
    }

    fn since(&self, start: usize) -> &'a str {
        self.json.get(start..self.at).unwrap_or_default()
    }

    /// Says what comes next, since it is not what was `expected`.
    #[cold]
    fn mismatch(&mut self, expected: &dyn Expected) -> Fault {
        let mut found = || {
            Ok(match self.peek()? {
                bracket @ (b'{' | b'[') => {
                    self.at += 1;
                    Fault::invalid_type(
                        if bracket == b'{' { Unexpected::Map } else { Unexpected::Seq },
                        expected,
                    )
                }
                b'"' => {
                    let (StringContents::Borrowed(text) | StringContents::Unescaped(text)) =
                        self.contents()?;
                    Fault::invalid_type(Unexpected::Str(text), expected)
                }
                _ => Fault::invalid_type(self.scalar()?.into(), expected),
            })
        };
        found().unwrap_or_else(|fault| fault)
    }
}

impl From<Scalar> for Unexpected<'_> {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Null => Self::Unit,
            Scalar::Bool(value) => Self::Bool(value),
            Scalar::Unsigned(number) => Self::Unsigned(number),
            Scalar::Negative(number) => Self::Signed(number),
            Scalar::Float(number) => Self::Float(number),
        }
    }
}
