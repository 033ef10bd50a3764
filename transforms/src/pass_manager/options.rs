//! The typed options of a pass.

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

/// Implements [`OptionValue`] by `FromStr` and `Display`. The literal says what is expected.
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
    setter: Setter<'a>,
}

impl<'a> PassOption<'a> {
    /// An option that is kept in `field`.
    pub fn new<T: OptionValue>(
        name: &'static str,
        summary: &'static str,
        field: &'a mut T,
    ) -> Self {
        let value = field.to_text();
        let setter = |text: &str| {
            *field = T::from_text(text)?;
            Ok(())
        };
        Self { name, summary, value, setter: Box::new(setter) }
    }

    /// An option that is kept in `field`, and is one of a few words.
    pub fn choice<T: Clone + PartialEq>(
        name: &'static str,
        summary: &'static str,
        field: &'a mut T,
        choices: &'a [(&'static str, T)],
    ) -> Self {
        let current = choices.iter().find(|(_, value)| value == field);
        let value = current.map_or("", |(word, _)| word).to_owned();
        let setter = move |text: &str| {
            let Some((_, value)) = choices.iter().find(|(word, _)| *word == text) else {
                let words = quoted_list(choices.iter().map(|(word, _)| *word));
                return Err(format!("one of {words}"));
            };
            *field = value.clone();
            Ok(())
        };
        Self { name, summary, value, setter: Box::new(setter) }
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

    /// Sets its field from `text`. The error says what was expected.
    pub(super) fn set(&mut self, text: &str) -> Result<(), String> {
        (self.setter)(text)
    }
}

impl fmt::Debug for PassOption<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// `'first', 'second'`, for a message.
pub(super) fn quoted_list<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(", ")
}
