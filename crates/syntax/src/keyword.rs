//! Enums whose variants are words of the language.

use strum::{VariantArray, VariantNames};

use super::error::Cause;
use super::values;

/// An enum with one word of the script for each variant.
pub trait Keyword: Copy + VariantArray + VariantNames + Into<&'static str> {
    const ALL: &'static [Self] = <Self as VariantArray>::VARIANTS;
    /// In the order of [`Self::ALL`].
    const WORDS: &'static [&'static str] = <Self as VariantNames>::VARIANTS;

    fn word(self) -> &'static str {
        self.into()
    }

    /// Takes the word in any letter case. The error suggests the one that was probably meant.
    fn parse(word: &str) -> Result<Self, Cause> {
        Ok(Self::ALL[values::choice(word, Self::WORDS)?])
    }
}

impl<T: Copy + VariantArray + VariantNames + Into<&'static str>> Keyword for T {}
