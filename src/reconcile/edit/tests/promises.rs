//! Assertions that hold for every editor. The fuzz targets include this file too.

use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::{Editor, Provenance};

pub fn install(editor: &Editor, file: &str) -> String {
    let installed = editor.install(Some(file), &mut Provenance::default());
    installed.unwrap()
}

/// Asserts the promises for a file without workban's content: an install keeps every foreign byte,
/// a second one changes nothing, and a removal gives the original back.
pub fn assert_round_trip(editors: &[Editor], original: &str) {
    let mut provenances = vec![Provenance::default(); editors.len()];
    let mut file = original.to_owned();
    for (editor, provenance) in editors.iter().zip(&mut provenances) {
        file = editor.install(Some(&file), provenance).unwrap();
    }

    assert!(
        is_subsequence(original, &file),
        "lost bytes of {original:?} in {file:?}"
    );
    if has_only_crlf(original) {
        assert!(has_only_crlf(&file), "mixed line endings in {file:?}");
    }
    for editor in editors {
        assert_eq!(
            editor.found(&file).unwrap(),
            Some(editor.wanted()),
            "{file:?}"
        );
        assert_eq!(install(editor, &file), file);
    }

    for (editor, provenance) in editors.iter().zip(&mut provenances).rev() {
        file = editor.remove(&file, provenance).unwrap().unwrap();
    }
    assert_eq!(file, original);
}

/// Asserts that editors which share a file do not disturb each other, and that removals in `order`
/// give the original back.
pub fn assert_shared_round_trip(editors: &[Editor], order: &[usize], original: &str) {
    let mut provenance = Provenance::default();
    let mut file = original.to_owned();
    for editor in editors {
        file = editor.install(Some(&file), &mut provenance).unwrap();
    }
    assert!(is_subsequence(original, &file), "{original:?}: {file:?}");
    assert!(has_only_crlf(&file) || !has_only_crlf(original), "{file:?}");
    for editor in editors {
        assert_eq!(install(editor, &file), file);
    }

    for (done, &index) in order.iter().enumerate() {
        for editor in order[done..].iter().map(|&it| &editors[it]) {
            assert_eq!(editor.found(&file), Ok(Some(editor.wanted())), "{file:?}");
        }
        let rest = editors[index].remove(&file, &mut provenance);
        file = rest.unwrap().unwrap();
    }
    assert_eq!(file, original);
}

/// Asserts that the editor either refuses `file`, or makes its content current in one run and
/// takes it out in another, whatever state that content is in.
pub fn assert_refused_or_repaired(editor: &Editor, file: &str) {
    let content = Content::from(file);
    if content.as_text().is_some() {
        assert_eq!(content.found_by(editor), editor.found(file), "{file:?}");
    }

    match editor.found(file) {
        Ok(None) if !may_move_sections(editor, file) => {
            assert_round_trip(std::slice::from_ref(editor), file);
        }
        Ok(_) => {
            let repaired = install(editor, file);
            assert_eq!(
                editor.found(&repaired),
                Ok(Some(editor.wanted())),
                "{file:?}"
            );

            // The removal may be refused, and so may a new install after it.
            if let Ok(Some(rest)) = editor.remove(&repaired, &mut Provenance::default())
                && let Ok(found) = editor.found(&rest)
            {
                assert_eq!(found, None, "{file:?}");
            }
        }
        Err(problem) => {
            let installed = editor.install(Some(file), &mut Provenance::default());
            assert_eq!(installed, Err(problem));
        }
    }
}

/// Whether an install may move other sections out of the way, which a removal does not undo.
fn may_move_sections(editor: &Editor, file: &str) -> bool {
    let Editor::Section(section) = editor else {
        return false;
    };
    let size = install(editor, file).replace('\n', "\r\n").len();
    size > section.byte_limit && file.contains("<!-- workban:end")
}

/// Whether `whole` has all the bytes of `part`, in the same order.
fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.bytes();
    part.bytes().all(|wanted| rest.any(|byte| byte == wanted))
}

/// Whether `text` has line breaks, and all of them are CRLF.
fn has_only_crlf(text: &str) -> bool {
    text.contains('\n') && !text.replace("\r\n", "").contains('\n')
}
