//! From bytes in any usual encoding to text with `\n` line ends.

use std::borrow::Cow;

use crate::error::{Cause, Fault};
use crate::tree::line_number;

const BOM: char = '\u{feff}';

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    // Without a byte order mark, UTF-16 shows in the zero half of its first ASCII character.
    let mut text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?.into(),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(error) => return Err(undecodable_after(&bytes[..error.valid_up_to()])),
        },
    };
    if let Some((before, _)) = text.split_once('\0') {
        return Err(undecodable_after(before.as_bytes()));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if text.contains(BOM) {
        // Files joined with `cat` bring their marks along.
        let lines = text.split_inclusive('\n');
        text = Cow::Owned(lines.map(|line| line.trim_start_matches(BOM)).collect());
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Fault> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| undecodable_after(text.as_bytes()))?);
    }
    match rest {
        [] => Ok(text),
        _ => Err(undecodable_after(text.as_bytes())),
    }
}

fn undecodable_after(good: &[u8]) -> Fault {
    Cause::Encoding.at(line_number(good.split(|&byte| byte == b'\n').count()))
}
