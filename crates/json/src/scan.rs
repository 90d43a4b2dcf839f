//! Finds where tokens and values end. Each function takes an offset and returns a later one, or
//! `None` if the text is not JSON.

/// The next byte that is not white space, and the offset after it.
#[inline(always)]
pub(crate) fn token(json: &[u8], at: usize) -> Option<(u8, usize)> {
    match *json.get(at)? {
        // The API server writes no white space.
        byte if byte > b' ' => Some((byte, at + 1)),
        _ => {
            let at = blank(json, at);
            Some((*json.get(at)?, at + 1))
        }
    }
}

/// The end of the white space at `at`.
#[cold]
#[inline(never)]
pub(crate) fn blank(json: &[u8], at: usize) -> usize {
    run(json, at, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
}

/// The end of the value that starts at or after `at`. `stack` is scratch space.
pub(crate) fn value(json: &[u8], mut at: usize, stack: &mut Vec<u8>) -> Option<usize> {
    /// Stands for the closing bracket while no bracket is open.
    const OUTSIDE: u8 = 0;

    let mut closer = OUTSIDE;
    let mut byte;
    loop {
        if closer == b'}' {
            at = expect(json, at, b'"')?;
            at = expect(json, string(json, at)?.0, b':')?;
        }
        (byte, at) = token(json, at)?;
        match byte {
            b'"' => at = string(json, at)?.0,
            // Each closing bracket is two places after its opening one.
            b'{' | b'[' => match token(json, at)? {
                (next, end) if next == byte + 2 => at = end,
                _ => {
                    stack.push(closer);
                    closer = byte + 2;
                    continue;
                }
            },
            _ => at = scalar(json, at - 1)?,
        }
        loop {
            if closer == OUTSIDE {
                return Some(at);
            }
            (byte, at) = token(json, at)?;
            match byte {
                b',' => break,
                _ if byte == closer => closer = stack.pop()?,
                _ => return None,
            }
        }
    }
}

/// The offset after the next token, which must be `wanted`.
#[inline(always)]
pub(crate) fn expect(json: &[u8], at: usize, wanted: u8) -> Option<usize> {
    token(json, at).filter(|(byte, _)| *byte == wanted).map(|(_, end)| end)
}

/// The end of the string whose contents start at `at`, and whether it has an escape.
#[inline(always)]
pub(crate) fn string(json: &[u8], at: usize) -> Option<(usize, bool)> {
    // Most strings are short and plain, and need no loop.
    if let Some(block) = json.get(at..).and_then(<[u8]>::first_chunk) {
        let end = at + plain(block);
        if json.get(end) == Some(&b'"') {
            return Some((end + 1, false));
        }
    }
    long_string(json, at)
}

#[inline(never)]
fn long_string(json: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut escaped = false;
    loop {
        let rest = json.get(at..)?;
        at += match rest.first_chunk().map(plain) {
            Some(BLOCK) => {
                at += BLOCK;
                continue;
            }
            Some(length) => length,
            None => rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?,
        };
        match json.get(at..)? {
            [b'"', ..] => return Some((at + 1, escaped)),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => at += 2,
            [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => at += 6,
            _ => return None,
        }
        escaped = true;
    }
}

/// How many bytes of a string are looked at in one step.
const BLOCK: usize = 16;

/// How many bytes come before the first quote, backslash or control character.
#[inline(always)]
fn plain(block: &[u8; BLOCK]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // This sets the top bit of each ASCII byte that is below `limit`. A borrow can set it wrongly only in a later byte.
    let subtract = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit));
    let first = |word: u64| {
        // XOR with 2 swaps a quote and a space, so one limit finds both quotes and control characters.
        let quotes_and_controls = subtract(word ^ (ONES * 2), b' ' + 1);
        let backslashes = subtract(word ^ (ONES * u64::from(b'\\')), 1);
        ((quotes_and_controls | backslashes) & !word & ONES << 7).trailing_zeros() as usize / 8
    };
    let both = u128::from_le_bytes(*block);
    match first(both as u64) {
        8 => 8 + first((both >> 64) as u64),
        length => length,
    }
}

/// The end of the number, `true`, `false` or `null` at `at`.
#[inline(never)]
pub(crate) fn scalar(json: &[u8], mut at: usize) -> Option<usize> {
    match json.get(at..)? {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => return Some(at + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => return Some(at + 5),
        [b'-', ..] => at += 1,
        _ => {}
    }
    let digits = |at| Some(run(json, at, u8::is_ascii_digit)).filter(|&end| end > at);
    at = if json.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
    if json.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    match json.get(at..)? {
        [b'e' | b'E', b'+' | b'-', ..] => digits(at + 2),
        [b'e' | b'E', ..] => digits(at + 1),
        _ => Some(at),
    }
}

#[inline(always)]
fn run(json: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    at + json.get(at..).unwrap_or_default().iter().take_while(|byte| belongs(byte)).count()
}
