//! Cuts a stream into receipts, which come one a line or laid out over many lines.
//!
//! A line that is cut short must not swallow the next. So once a receipt has had a line to itself,
//! only a lone bracket starts one of several lines. And a line that is a receipt never continues one.

use std::io::{self, BufRead, Read};

/// One receipt's text.
pub struct Piece {
    /// Where it starts, counted from 1.
    pub line: u64,
    /// Cut off just past the limit, if it is longer.
    pub bytes: Vec<u8>,
}

pub struct Splitter<R> {
    input: R,
    most_bytes: usize,
    lines_read: u64,
    is_one_a_line: bool,
    /// A line that was read and belongs to the next receipt.
    ahead: Option<Piece>,
}

impl<R: BufRead> Splitter<R> {
    pub fn new(input: R, most_bytes: usize) -> Self {
        Self { input, most_bytes, lines_read: 0, is_one_a_line: false, ahead: None }
    }

    pub fn next_piece(&mut self) -> io::Result<Option<Piece>> {
        let mut piece = loop {
            match self.next_line()? {
                Some(line) if self.is_blank(&line.bytes) => {}
                Some(line) => break line,
                None => return Ok(None),
            }
        };
        let text = piece.bytes.trim_ascii();
        let may_go_on =
            matches!(text, b"{" | b"[") || !self.is_one_a_line && text.starts_with(b"{");
        let mut depth = if may_go_on { depth_after(0, text) } else { 0 };
        let (in_list, mut last) = (text == b"[", text.last().copied());
        while depth > 0 {
            let Some(line) = self.next_line()? else { break };
            if !continues(&line.bytes, last, in_list) {
                self.ahead = Some(line);
                break;
            }
            last = line.bytes.trim_ascii().last().copied().or(last);
            depth = depth_after(depth, &line.bytes);
            piece.bytes.push(b'\n');
            piece.bytes.extend(line.bytes);
            piece.bytes.truncate(self.most_bytes + 1);
        }
        self.is_one_a_line |= !piece.bytes.contains(&b'\n');
        Ok(Some(piece))
    }

    /// A line that was cut off may have had more than spaces in it.
    fn is_blank(&self, line: &[u8]) -> bool {
        line.len() <= self.most_bytes && line.trim_ascii().is_empty()
    }

    fn next_line(&mut self) -> io::Result<Option<Piece>> {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        if let Some(line) = self.ahead.take() {
            return Ok(Some(line));
        }
        let mut bytes = Vec::new();
        let room = self.most_bytes + MARK.len() + "\r\n".len();
        if self.input.by_ref().take(room as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        } else if bytes.pop_if(|last| *last == b'\n').is_none() && bytes.len() == room {
            self.input.skip_until(b'\n')?;
        }
        bytes.pop_if(|last| *last == b'\r');
        // Files that were joined have a byte-order mark at the start of each.
        if bytes.starts_with(MARK) {
            bytes.drain(..MARK.len());
        }
        self.lines_read += 1;
        Ok(Some(Piece { line: self.lines_read, bytes }))
    }
}

/// Follows JSON text byte by byte, to tell what lies in a string.
#[derive(Default)]
pub struct Strings {
    inside: bool,
    escaped: bool,
}

impl Strings {
    pub fn covers(&mut self, byte: u8) -> bool {
        let was_inside = self.inside;
        self.inside ^= byte == b'"' && !self.escaped;
        self.escaped = was_inside && byte == b'\\' && !self.escaped;
        was_inside || self.inside
    }
}

/// How many brackets are open after a line. No JSON goes on past a line that ends in a string.
fn depth_after(mut depth: i64, line: &[u8]) -> i64 {
    let mut strings = Strings::default();
    for byte in line.iter().filter(|byte| !strings.covers(**byte)) {
        depth += i64::from(b"{[".contains(byte)) - i64::from(b"}]".contains(byte));
    }
    if strings.inside && !line.starts_with(b" ") && !line.starts_with(b"\t") { 0 } else { depth }
}

/// Whether a line belongs to the open text that ends in `last`. An indented one does even if it has a
/// mistake, so that one mistake gets one verdict.
fn continues(line: &[u8], last: Option<u8>, in_list: bool) -> bool {
    let has = |key: &[u8]| line.windows(key.len()).any(|word| word == key);
    let is_receipt = line.trim_ascii().starts_with(b"{") && has(b"\"game\"") && has(b"\"tape\"");
    let Some(first) = line.first().filter(|first| !first.is_ascii_whitespace()) else {
        return in_list || !is_receipt;
    };
    let is_word = ["true", "false", "null"].iter().any(|word| line.starts_with(word.as_bytes()));
    match last {
        _ if is_receipt => false,
        Some(b'{') => b"\"}".contains(first),
        Some(b'[' | b',' | b':') => is_word || first.is_ascii_digit() || b"\"[]{}-".contains(first),
        _ => b",:]}".contains(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str, most_bytes: usize) -> Vec<(u64, String)> {
        let mut splitter = Splitter::new(text.as_bytes(), most_bytes);
        let pieces = std::iter::from_fn(|| splitter.next_piece().unwrap());
        pieces.map(|piece| (piece.line, String::from_utf8(piece.bytes).unwrap())).collect()
    }

    fn starts(text: &str) -> Vec<u64> {
        pieces(text, 100).into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn lines_are_read_as_people_save_them() {
        let expected = [(1, "{\"a\":1}".to_string()), (4, "{}".into())];
        assert_eq!(pieces("\u{feff}{\"a\":1}\r\n\r\n  \n{}", 100), expected);
    }

    #[test]
    fn a_receipt_may_be_laid_out_and_followed_by_others() {
        assert_eq!(starts("{\n  \"a\": \"}\\\"\",\n\n\"t\": [\n{}\n]\n}\n{\n}\n{}\n"), [1, 8, 10]);
        assert_eq!(starts(&"{ \"a\": 1,\n  \"b\": 2 }\n".repeat(2)), [1, 3]);
        assert_eq!(starts("{\n\"a\":\n{\n\"t\": [\n-1,\nnull\n]\n}\n}\n{}"), [1, 10]);
    }

    #[test]
    fn a_line_cut_short_takes_no_other_with_it() {
        let whole = r#"{"game":"g","tape":[{"tick":1}]}"#;
        for cut in 1..whole.len() {
            let short = &whole[..cut];
            let text = format!("{short}\n{whole}\n{short}\nnonsense\n{short}\n{whole}\n");
            assert_eq!(starts(&text), [1, 2, 3, 4, 5, 6], "{short}");
        }
    }

    #[test]
    fn bad_lines_are_counted_one_by_one() {
        assert_eq!(starts("{not json\n[]\n{\"a\":\n42\n{\nnull\n"), [1, 2, 3, 4, 5, 6]);
    }

    #[test]
    fn a_long_line_is_cut_off_past_the_limit() {
        for filler in ["x", " "] {
            let found = pieces(&format!("{}x\n{{}}\n", filler.repeat(5000)), 100);
            assert!((101..110).contains(&found[0].1.len()));
            assert_eq!(found[1..], [(2, "{}".into())]);
        }
    }
}
