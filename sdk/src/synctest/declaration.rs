//! Reads what [`Input::declare`](crate::Input) writes: one inline table of TOML, with every key in quotes.

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// In an input: one of the legal moves, by its place among them.
    Pick(u32),
}

impl Value {
    pub fn parse(mut text: &str) -> Self {
        read(&mut text)
    }

    /// Null where there is no such member.
    pub fn get(&self, key: &str) -> &Self {
        self.members().iter().find(|(own, _)| own == key).map_or(&Self::Null, |(_, value)| value)
    }

    pub fn members(&self) -> &[(String, Self)] {
        if let Self::Record(members) = self { members } else { &[] }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// An integer past TOML's range is written as text.
    pub fn integer(&self) -> Option<i128> {
        if let Self::Integer(number) = self { Some(*number) } else { self.text().parse().ok() }
    }
}

fn eat(text: &mut &str, token: char) -> bool {
    *text = text.trim_start_matches([' ', ',', '=']);
    text.strip_prefix(token).map(|rest| *text = rest).is_some()
}

fn read(text: &mut &str) -> Value {
    let is_open = |text: &mut &str, closer| !eat(text, closer) && !text.is_empty();
    if eat(text, '{') {
        let members = std::iter::from_fn(|| {
            is_open(text, '}').then(|| (read(text).text().into(), read(text)))
        });
        Value::Record(members.collect())
    } else if eat(text, '[') {
        Value::List(std::iter::from_fn(|| is_open(text, ']').then(|| read(text))).collect())
    } else if eat(text, '"') {
        Value::Text(read_text(text))
    } else {
        let end = text
            .char_indices()
            .skip(1)
            .find(|(_, own)| ", ]}".contains(*own))
            .map_or(text.len(), |(at, _)| at);
        let word;
        (word, *text) = text.split_at(end);
        let number = word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Float));
        number.unwrap_or(Value::Bool(word == "true"))
    }
}

/// Text is escaped as `Debug` escapes it.
fn read_text(text: &mut &str) -> String {
    let (mut read, mut characters) = (String::new(), text.chars());
    while let Some(own) = characters.next().filter(|own| *own != '"') {
        read.push(match (own == '\\').then(|| characters.next()).flatten() {
            None => own,
            Some('u') => {
                let digits: String =
                    characters.by_ref().skip(1).take_while(|own| *own != '}').collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or_default()
            }
            Some(letter) => "0nrt".find(letter).map_or(letter, |at| b"\0\n\r\t"[at].into()),
        });
    }
    *text = characters.as_str();
    read
}
