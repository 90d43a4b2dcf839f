//! Resolves the escapes in a string.

/// Appends to `out` the text that `contents` stands for. Fails on half of a surrogate pair.
pub(crate) fn resolve(mut contents: &str, out: &mut String) -> Option<()> {
    while let Some((plain, escape)) = contents.split_once('\\') {
        let (letter, rest) = escape.split_at_checked(1)?;
        let meant;
        (meant, contents) = match letter {
            "b" => ('\u{8}', rest),
            "f" => ('\u{c}', rest),
            "n" => ('\n', rest),
            "r" => ('\r', rest),
            "t" => ('\t', rest),
            "u" => unicode(rest)?,
            itself => (itself.chars().next()?, rest),
        };
        out.push_str(plain);
        out.push(meant);
    }
    out.push_str(contents);
    Some(())
}

/// Reads what follows `\u`, and a second escape if that is the first half of a pair.
fn unicode(text: &str) -> Option<(char, &str)> {
    let (first, rest) = code_unit(text)?;
    if let Some(whole) = char::from_u32(first.into()) {
        return Some((whole, rest));
    }
    let (second, rest) = code_unit(rest.strip_prefix("\\u")?)?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
}

fn code_unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}
