//! Edits the lines between two of workban's markers in a Markdown file.

use super::markdown::{self, Referral};
use super::provenance::{Note, Provenance};
use crate::base::error::Problem;

#[derive(Clone, Debug)]
pub struct Section {
    pub body: String,
    /// How many bytes of the file the client reads. The section pushes no text past them.
    pub byte_limit: usize,
    /// The sentence that the section may end with.
    pub referral: Option<Referral>,
}

impl Section {
    pub(super) fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let found = markdown::found(file)?;
        let meaning = found.as_deref().map(|found| self.meaning(found));
        // Try the edit now. If it can only fail, the plan marks this one part as blocked, and the
        // others are still repaired.
        if meaning != Some(&self.body) || markdown::displaces_text(file, self.byte_limit) {
            markdown::install(file, &self.body, self.byte_limit)?;
        }
        Ok(meaning.map(str::to_owned))
    }

    /// The referral is no part of the meaning, which is the same whichever files a checkout has.
    fn meaning<'t>(&'t self, found: &'t str) -> &'t str {
        if markdown::is_equivalent(found, &self.body) {
            return &self.body;
        }
        match self.referral {
            Some(referral) if markdown::is_equivalent(found, &referral.added_to(&self.body)) => {
                &self.body
            }
            Some(referral) => referral.taken_from(found),
            None => found,
        }
    }

    /// Returns the note that says that this section is to have the referral.
    pub fn referral_note(&self) -> Note {
        Note::Referral(String::new())
    }

    pub fn has_referral_in(&self, file: &str) -> bool {
        match (self.referral, markdown::found(file)) {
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
        lacks_referral || markdown::displaces_text(file, self.byte_limit)
    }

    pub(super) fn install(&self, file: &str, provenance: &Provenance) -> Result<String, Problem> {
        match self.wanted_referral(provenance) {
            Some(referral) => {
                markdown::install(file, &referral.added_to(&self.body), self.byte_limit)
            }
            None => markdown::install(file, &self.body, self.byte_limit),
        }
    }

    pub(super) fn remove(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        provenance.notes.remove(&self.referral_note());
        markdown::remove(file)
    }
}
