//! Decides which of a source's files go into a pack's folder.

use super::{Files, layout};
use crate::base::config::packs::PackConfig;
use crate::base::error::Result;

/// Returns the files without whatever a client or git would act on in the pack's folder.
pub fn copy(mut files: Files, _config: &PackConfig) -> Result<Files> {
    files.retain(|path, _| {
        !path.split('/').any(layout::is_settings) && !layout::is_instruction_file(path)
    });
    Ok(files)
}
