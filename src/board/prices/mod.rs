//! What tokens cost: by the built-in list, the lists that a board has imported, and a project's own prices.

mod built_in;
pub mod litellm;
mod names;
mod rates;
mod tariff;
#[cfg(test)]
mod tests;

pub use built_in::{
    date as built_in_date, has_changed as built_in_has_changed, models as built_in_models,
};
pub use names::{base_name, keys_of};
pub use rates::Rates;
pub use tariff::{Imported, Quote, Source, Tariff, prompt_length};
