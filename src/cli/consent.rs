//! Shows what the packs would introduce, and asks the user.

use dialoguer::Confirm;

use super::ui::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::reconcile::plan::PartPlan;

/// How a command has been told to get consent.
#[derive(Clone, Copy)]
pub struct Consent {
    pub yes: bool,
    pub dry_run: bool,
}

impl Consent {
    /// Lists `parts`, and says whether they may be written.
    pub fn ask(self, parts: &[&PartPlan]) -> Result<bool> {
        ui::say("New or changed in the packs:");
        parts.iter().for_each(|planned| print(planned));

        // A dry run shows what a yes would write.
        if self.yes || self.dry_run {
            return Ok(true);
        }
        if !ui::can_prompt() {
            return Ok(false);
        }
        ui::ask(|theme| {
            Confirm::with_theme(theme)
                .with_prompt("Give your agents these?")
                .default(false)
                .interact()
        })
    }
}

fn print(planned: &PartPlan) {
    let part = planned.part;
    let sign = if part.wanted_pieces().next().is_none() {
        paint(RED, '-')
    } else if planned.written_by.is_none() {
        paint(GREEN, '+')
    } else {
        paint(YELLOW, '~')
    };
    ui::say(format_args!(" {sign} {}", paint(BOLD, plain(&part.name))));

    for effect in part.item().into_iter().flat_map(|item| &item.effects) {
        ui::say(format_args!("     {}", plain(effect)));
    }
    for leaving in planned.pieces.iter().filter(|it| it.is_to_be_removed()) {
        let place = format!("{} {}", leaving.piece.path, leaving.piece.slot());
        ui::say(paint(DIM, format_args!("     removes {}", plain(&place))));
    }
}

/// A pack's text is shown whole, and can neither start a line nor move the cursor.
fn plain(text: &str) -> String {
    one_line(text, usize::MAX)
}
