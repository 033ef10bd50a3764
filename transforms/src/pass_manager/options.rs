//! Typed options, and their text.

use std::fmt;

/// A type that an option of a pass can have.
pub trait OptionValue: Sized {
    /// Reads a value. The error says what was expected, as in `an integer`.
    fn from_text(text: &str) -> Result<Self, String>;

    /// The text that reads back as this value.
    fn to_text(&self) -> String;
}

/// A flag that is named without a value is true.
impl OptionValue for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "" | "1" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "false" | "False" | "FALSE" => Ok(false),
            _ => Err("'true' or 'false'".into()),
        }
    }

    fn to_text(&self) -> String {
        self.to_string()
    }
}

macro_rules! parsed_values {
    ($($($ty:ty),* => $expected:literal;)*) => {$($(
        impl OptionValue for $ty {
            fn from_text(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| $expected.into())
            }

            fn to_text(&self) -> String {
                self.to_string()
            }
        }
    )*)*};
}
parsed_values! {
    i32, i64 => "an integer";
    u32, u64, usize => "an integer that is not negative";
    f32, f64 => "a number";
    String => "a string";
}

/// A limit. MLIR writes -1 for none.
impl OptionValue for Option<usize> {
    fn from_text(text: &str) -> Result<Self, String> {
        if text == "-1" {
            return Ok(None);
        }
        text.parse().map(Some).map_err(|_| "a count, or -1 for no limit".into())
    }

    fn to_text(&self) -> String {
        self.map_or("-1".into(), |limit| limit.to_string())
    }
}

/// A list, separated by commas.
impl<T: OptionValue> OptionValue for Vec<T> {
    fn from_text(text: &str) -> Result<Self, String> {
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(T::from_text).collect()
    }

    fn to_text(&self) -> String {
        self.iter().map(T::to_text).collect::<Vec<_>>().join(",")
    }
}

type Setter<'a> = Box<dyn FnMut(&str) -> Result<(), String> + 'a>;

/// A field of a pass, with the name under which a pipeline's text sets it.
#[doc(alias = "ListOption")]
pub struct PassOption<'a> {
    name: &'static str,
    summary: &'static str,
    value: String,
    pub(super) set: Setter<'a>,
}

impl<'a> PassOption<'a> {
    /// An option that is kept in `field`.
    pub fn new<T: OptionValue>(
        name: &'static str,
        summary: &'static str,
        field: &'a mut T,
    ) -> Self {
        let value = field.to_text();
        Self {
            name,
            summary,
            value,
            set: Box::new(|text| T::from_text(text).map(|value| *field = value)),
        }
    }

    /// An option that is kept in `field`, and is one of a few words.
    pub fn choice<T: Clone + PartialEq>(
        name: &'static str,
        summary: &'static str,
        field: &'a mut T,
        choices: &'a [(&'static str, T)],
    ) -> Self {
        let value = choices
            .iter()
            .find(|(_, value)| value == field)
            .map_or("", |(word, _)| word)
            .to_owned();
        let set = move |text: &str| {
            let Some((_, value)) = choices.iter().find(|(word, _)| *word == text) else {
                return Err(format!(
                    "one of {}",
                    quoted_list(choices.iter().map(|(word, _)| *word))
                ));
            };
            *field = value.clone();
            Ok(())
        };
        Self { name, summary, value, set: Box::new(set) }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it means, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The text of its value.
    pub fn value(&self) -> &str {
        &self.value
    }
}

impl fmt::Debug for PassOption<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

pub(super) fn quoted_list<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(", ")
}
