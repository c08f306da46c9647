//! The many ways in which clients, clouds and price lists spell one model's name.

/// The vendors in a cloud's model ids, such as `us.anthropic.claude-opus-5-5`.
const CLOUD_VENDORS: &[&str] = &[
    "anthropic.",
    "openai.",
    "google.",
    "xai.",
    "moonshotai.",
    "zai.",
    "minimax.",
    "qwen.",
];

/// Names that a client has for a model that the lists know by another.
const ALIASES: &[(&str, &str)] = &[
    ("claude-opus-4-0", "claude-opus-4"),
    ("claude-sonnet-4-0", "claude-sonnet-4"),
    // Gemini CLI sends this name to Code Assist when it means Gemini 3.5 Flash.
    ("gemini-3-flash", "gemini-3-5-flash"),
    ("gemini-3-pro", "gemini-3-pro-preview"),
    ("gemini-3-1-pro", "gemini-3-1-pro-preview"),
];

/// Cursor adds the reasoning effort to a name. It changes the count of tokens, and not their price.
const EFFORTS: &[&str] = &[
    "thinking", "none", "minimal", "low", "medium", "high", "xhigh",
];

/// A model's name as a client wrote it, taken apart.
pub(super) struct Name {
    /// The whole name and its ends, as long as they have a cloud's region and vendor in them.
    pub in_full: Vec<String>,
    /// Without those, but with the model's date and version.
    versioned: String,
    pub base: String,
    /// The region in a cloud's id.
    pub region: Option<String>,
}

impl Name {
    pub fn of(model: &str) -> Self {
        let whole = model.trim().to_ascii_lowercase();
        let without_window = before(&whole, "[");
        let id = without_window.rsplit('/').next().unwrap_or_default();
        let (region, versioned) = CLOUD_VENDORS
            .iter()
            .find_map(|vendor| id.rsplit_once(vendor))
            .unwrap_or(("", id));
        Self {
            in_full: [&whole, without_window, id].map(canonical).into(),
            versioned: canonical(versioned),
            base: canonical(without_date(without_version(before(versioned, "@")))),
            region: region.strip_suffix('.').map(str::to_owned),
        }
    }

    /// The name with less and less of what was added to it.
    pub fn spellings(&self) -> Vec<String> {
        let mut spellings = self.in_full.clone();
        spellings.extend([self.versioned.clone(), self.base.clone()]);
        spellings.dedup();
        spellings
    }

    /// The keys of the model's own price, most specific first.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = self.spellings();
        keys.push(as_the_vendor_writes(&self.base));
        keys.dedup();
        keys
    }

    /// The model of which this names the fast mode, as Copilot CLI and Cursor do.
    pub fn at_standard_speed(&self) -> Option<Self> {
        self.base.strip_suffix("-fast").map(Self::of)
    }

    /// The key of what resellers charge, which counts only if no list has the vendor's price.
    pub fn resellers_key(&self) -> String {
        format!("*/{}", self.base)
    }
}

/// Returns the keys under which an imported price of this model may be stored, most specific first.
pub fn keys_of(model: &str) -> Vec<String> {
    let name = Name::of(model);
    let mut keys = name.keys();
    keys.extend(name.at_standard_speed().iter().flat_map(Name::keys));
    keys.push(name.resellers_key());
    keys
}

/// Takes off what a client or a cloud adds to a model's name without making it another model.
///
/// Any other suffix, such as `-mini` or `-fast`, may have another price, and so it stays.
pub fn base_name(model: &str) -> String {
    Name::of(model).base
}

/// Clients write the same version as `4.5` or as `4-5`.
pub(super) fn canonical(model: &str) -> String {
    model.trim().to_ascii_lowercase().replace('.', "-")
}

fn before<'a>(name: &'a str, mark: &str) -> &'a str {
    name.split_once(mark).map_or(name, |(start, _)| start)
}

/// Takes off a cloud's version. In other names, such as `deepseek-v3`, it tells the model.
fn without_version(name: &str) -> &str {
    match name.rsplit_once("-v") {
        Some((rest, version)) if name.starts_with("claude-") && is_number(before(version, ":")) => {
            rest
        }
        _ => before(name, "-v1:"),
    }
}

fn without_date(name: &str) -> &str {
    for shape in ["-00000000", "-0000-00-00"] {
        let start = name.len().saturating_sub(shape.len());
        if let Some((rest, end)) = name.split_at_checked(start)
            && end.replace(|c: char| c.is_ascii_digit(), "0") == shape
        {
            return rest;
        }
    }
    name
}

fn is_number(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}

fn as_the_vendor_writes(base: &str) -> String {
    let mut words: Vec<&str> = base.split('-').collect();
    match words[0] {
        "claude" => {
            // In other vendors' names, these two words tell the model.
            drop_last(&mut words, &[EFFORTS, &["max", "latest", "1m"]].concat());
            order_family_and_version(&mut words[1..]);
        }
        "gpt" | "gemini" => drop_last(&mut words, EFFORTS),
        _ => {}
    }
    let name = words.join("-");
    let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
    alias.map_or(name, |(_, model)| (*model).to_owned())
}

fn drop_last(words: &mut Vec<&str>, needless: &[&str]) {
    while words.last().is_some_and(|word| needless.contains(word)) {
        words.pop();
    }
}

/// Anthropic writes `3-5-haiku`, but `haiku-4-5`. Others write either in both ways.
fn order_family_and_version(words: &mut [&str]) {
    let is_version_3 = words.iter().find(|word| is_number(word)) == Some(&"3");
    words.sort_by_key(|word| is_number(word) != is_version_3);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_base_name_lacks_only_what_makes_no_other_model() {
        for (model, expected) in [
            ("claude-opus-5-6[1m]", "claude-opus-5-6"),
            ("us.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6"),
            ("claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5"),
            ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet"),
            ("bedrock_mantle/openai.gpt-5.6-sol", "gpt-5-6-sol"),
            ("GPT-5.5-2026-04-23", "gpt-5-5"),
            ("claude-opus-4.8-fast", "claude-opus-4-8-fast"),
            ("deepseek/deepseek-v3", "deepseek-v3"),
            ("größenmaß-ü", "größenmaß-ü"),
            ("", ""),
        ] {
            assert_eq!(base_name(model), expected);
        }
    }

    #[test]
    fn the_keys_go_from_the_most_specific_to_the_resellers() {
        assert_eq!(keys_of("nova-9"), ["nova-9", "*/nova-9"]);
        let expected = [
            "bedrock/eu-anthropic-claude-opus-4-6-v1",
            "eu-anthropic-claude-opus-4-6-v1",
            "claude-opus-4-6-v1",
            "claude-opus-4-6",
            "*/claude-opus-4-6",
        ];
        assert_eq!(keys_of("bedrock/eu.anthropic.claude-opus-4-6-v1"), expected);
    }
}
