//! Edits the lines between a pair of markers in a Markdown file.

use super::layout::Format;
use super::markdown::{self, Owner, Referral};
use super::provenance::{Note, Provenance};
use crate::base::error::Problem;

#[derive(Clone, Debug)]
pub struct Section {
    /// The pack whose section it is, or `None` for workban's own.
    pub pack: Option<String>,
    pub body: String,
    /// How many bytes of the file the client reads. The section pushes no text past them.
    pub byte_limit: usize,
    /// The sentence that the section may end with.
    pub referral: Option<Referral>,
}

impl Section {
    /// The section of a pack. `text` is made harmless, and gets a blank line on either side.
    pub fn of_pack(pack: &str, text: &str, byte_limit: usize, referral: Option<Referral>) -> Self {
        Self {
            pack: Some(pack.to_owned()),
            body: markdown::body_of_pack(text),
            byte_limit,
            referral,
        }
    }

    fn owner(&self) -> Owner<'_> {
        self.pack.as_deref()
    }

    fn is_misplaced(&self, file: &str) -> bool {
        markdown::is_misplaced(file, self.owner(), self.byte_limit)
    }

    pub(super) fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let found = markdown::found(file, self.owner())?;
        let meaning = found.as_deref().map(|found| self.meaning(found));
        // Try the edit now. If it can only fail, the plan marks this one part as blocked, and the
        // others are still repaired.
        if meaning != Some(&self.body) || self.is_misplaced(file) {
            markdown::install(file, self.owner(), &self.body, self.byte_limit)?;
        }
        Ok(meaning.map(str::to_owned))
    }

    /// The referral is no part of the meaning, which is the same whichever files a checkout has.
    fn meaning<'t>(&'t self, found: &'t str) -> &'t str {
        if Format::Markdown.is_equivalent(found, &self.body) {
            return &self.body;
        }
        match self.referral {
            Some(referral)
                if Format::Markdown.is_equivalent(found, &referral.added_to(&self.body)) =>
            {
                &self.body
            }
            Some(referral) => referral.taken_from(found),
            None => found,
        }
    }

    /// Returns the note that says that this section is to have the referral.
    pub fn referral_note(&self) -> Note {
        Note::Referral(self.pack.clone().unwrap_or_default())
    }

    pub fn has_referral_in(&self, file: &str) -> bool {
        match (self.referral, markdown::found(file, self.owner())) {
            (Some(referral), Ok(Some(body))) => referral.is_in(&body),
            _ => false,
        }
    }

    fn wanted_referral(&self, provenance: &Provenance) -> Option<Referral> {
        self.referral
            .filter(|_| provenance.has(&self.referral_note()))
    }

    pub(super) fn hides_instructions(&self, file: &str, provenance: &Provenance) -> bool {
        let lacks_referral =
            self.wanted_referral(provenance).is_some() && !self.has_referral_in(file);
        lacks_referral || self.is_misplaced(file)
    }

    pub(super) fn install(&self, file: &str, provenance: &Provenance) -> Result<String, Problem> {
        match self.wanted_referral(provenance) {
            Some(referral) => markdown::install(
                file,
                self.owner(),
                &referral.added_to(&self.body),
                self.byte_limit,
            ),
            None => markdown::install(file, self.owner(), &self.body, self.byte_limit),
        }
    }

    pub(super) fn remove(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        provenance.notes.remove(&self.referral_note());
        markdown::remove(file, self.owner())
    }
}
