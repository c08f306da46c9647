//! The properties and methods of path objects: Python's `Path` and .NET's `FileInfo`.

use crate::guard::partial_text::{Text, Unknown};
use crate::guard::script::Script;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;
use crate::guard::trace::Reach;

/// How many directories `path.parents` lists.
const MAX_PARENTS: usize = 8;

pub fn property(path: &Text, name: &str) -> Value {
    match name {
        "fullname" | "path" | "pspath" | "pathname" => Value::text(path),
        "parent" | "directory" | "directoryname" => Value::path(path.parent()),
        "parents" => parents(path),
        "suffix" if path.file_name().contains('.') => {
            Value::text(Text::from(".") + path.after_last('.'))
        }
        "suffix" => Value::text(Unknown::Name),
        // The whole name stands in for its parts, since none of them can leave a directory.
        "name" | "stem" | "basename" | "extension" => Value::text(path.file_name()),
        _ => Value::unknown(),
    }
}

fn without_suffix(path: &Text) -> Text {
    match path.rsplit_once('.') {
        Some((stem, _)) if path.file_name().contains('.') => stem,
        _ => path.clone(),
    }
}

fn parents(path: &Text) -> Value {
    let mut parents = Vec::new();
    let mut directory = path.clone();
    for _ in 0..MAX_PARENTS {
        directory = directory.parent();
        parents.push(Value::path(&directory));
    }
    Value::list(parents)
}

impl Script<'_, '_> {
    pub fn path_method(&mut self, path: &Text, name: &str, arguments: &Arguments) -> Option<Value> {
        let itself = Value::path(path);
        let result = match name {
            // These write.
            "write_text" | "write_bytes" | "touch" | "chmod" => self.write(&itself, Reach::Content),
            "set_isreadonly" | "set_attributes" | "set_lastwritetime" | "set_creationtime" => {
                self.write(&itself, Reach::Content)
            }
            "mkdir" | "create" => self.write(&itself, Reach::IfAbsent),
            "unlink" | "rmdir" | "delete" => self.write(&itself, Reach::Removal),
            "symlink_to" | "hardlink_to" => self.write(&itself, Reach::Name),
            // With two arguments, `replace` is the method of a string.
            "rename" | "replace" | "moveto" if arguments.positional.len() == 1 => {
                self.move_file(&itself, &arguments.first())
            }
            "copy" | "copyto" | "copy_into" => self.write(&arguments.first(), Reach::Content),
            "open" => self.open_file(&itself, arguments.get(0, "mode")),

            // These make another path.
            "joinpath" | "/" => Value::path(arguments.join_onto(path)),
            "resolve" | "absolute" | "as_posix" | "tostring" => itself,
            "with_suffix" => Value::path(without_suffix(path) + arguments.first().to_text()),
            "expanduser" => Value::path(self.expand_home(path)),
            "with_name" | "with_stem" => Value::path(arguments.join_onto(path.parent())),
            "relative_to" => Value::path(Unknown::Name),

            // These list a directory. One pattern stands for all that they find.
            "iterdir" => Value::list([Value::path(path + "/*")]),
            "glob" => Value::list([Value::path(path + "/" + arguments.first().to_text())]),
            "rglob" => Value::list([Value::path(path + "/**/" + arguments.first().to_text())]),

            _ => return None,
        };
        Some(result)
    }
}
