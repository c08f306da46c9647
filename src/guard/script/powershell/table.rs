//! The table of cmdlets and of their parameters. Every name is in lower case.
//!
//! To add a cmdlet, add its name and aliases to the row that has its effect and its positional
//! parameters, or add a row. A parameter that takes a value must be in `VALUE_PARAMETERS`, or else
//! its value is mistaken for a positional argument.

use crate::guard::partial_text::Text;

/// Cmdlets that have the same effect and the same positional parameters.
pub struct Cmdlet {
    /// Names and aliases, separated by spaces.
    names: &'static str,
    /// The parameters that take the words without a name, in order.
    pub positional: &'static str,
    pub effect: Effect,
}

/// What a cmdlet does. "The path" is `-Path`, or else what is piped in.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    /// Changes the file at the path.
    Writes,
    /// Writes `-Path` if it is given, and passes its input on.
    Tees,
    /// Creates `-Name` in `-Path`, as a file or as what `-ItemType` says.
    CreatesItem,
    /// As `CreatesItem`, and always as a directory.
    CreatesDirectory,
    /// Removes the path.
    Removes,
    /// Writes `-Destination`, or else into the working directory.
    Copies,
    /// As `Copies`, and removes the path.
    Moves,
    /// Moves the path to `-NewName` in the same directory.
    Renames,
    /// Writes `-OutFile` if it is given.
    Downloads,

    SetsLocation,
    PushesLocation,
    PopsLocation,

    /// Calls the .NET constructor of `-TypeName`.
    Constructs,
    /// Runs its script blocks for each piped item, and returns their results.
    MapsInput,
    /// Runs its script blocks for each piped item, and passes its input on.
    FiltersInput,
    /// Runs `-Command`, or else its input, as code.
    RunsCode,
    /// Runs the path as a program in `-WorkingDirectory`, and writes the files that its output is
    /// redirected to.
    StartsProcess,

    /// Changes nothing in the repo, but returns a value that may become part of a path.
    Returns(Returned),
}

#[derive(Clone, Copy, Debug)]
pub enum Returned {
    /// `-InputObject`, or else the input.
    Input,
    /// A fresh piece of a file name, such as a date.
    FreshName,
    TemporaryFile,
    Location,
    JoinedPath,
    /// The parent of the path, or its last name with `-Leaf`.
    PartOfPath,
    /// The path as an absolute path object.
    Item,
    /// A pattern for what lies in `-Path`.
    ChildItems,
    /// An object whose `Source` and `Path` are the command `-Name`.
    CommandInfo,
}

const CMDLETS: &[Cmdlet] = &[
    // Files.
    cmdlet(
        "set-content sc add-content ac clear-content clc out-file export-csv epcsv export-clixml \
         set-itemproperty sp set-acl start-transcript",
        "path",
        Effect::Writes,
    ),
    cmdlet("tee-object tee", "path", Effect::Tees),
    cmdlet("new-item ni", "path", Effect::CreatesItem),
    cmdlet("mkdir md", "path", Effect::CreatesDirectory),
    cmdlet(
        "remove-item ri rm del erase rd rmdir",
        "path",
        Effect::Removes,
    ),
    cmdlet("rename-item rni ren", "path newname", Effect::Renames),
    cmdlet(
        "copy-item cpi cp copy expand-archive compress-archive",
        "path destination",
        Effect::Copies,
    ),
    cmdlet("move-item mi mv move", "path destination", Effect::Moves),
    cmdlet(
        "invoke-webrequest iwr invoke-restmethod irm",
        "uri",
        Effect::Downloads,
    ),
    // The working directory.
    cmdlet("set-location sl cd chdir", "path", Effect::SetsLocation),
    cmdlet("push-location pushd", "path", Effect::PushesLocation),
    cmdlet("pop-location popd", "", Effect::PopsLocation),
    // Running more code.
    cmdlet("new-object", "typename argumentlist", Effect::Constructs),
    cmdlet("foreach-object % foreach", "", Effect::MapsInput),
    cmdlet(
        "where-object ? where sort-object sort select-object select out-string",
        "",
        Effect::FiltersInput,
    ),
    cmdlet("invoke-expression iex", "command", Effect::RunsCode),
    cmdlet(
        "start-process saps start",
        "path argumentlist",
        Effect::StartsProcess,
    ),
    // Values.
    query("write-output echo write", "inputobject", Returned::Input),
    query("get-date get-random new-guid", "", Returned::FreshName),
    query("new-temporaryfile", "", Returned::TemporaryFile),
    query("get-location gl pwd", "", Returned::Location),
    query("join-path", "path childpath", Returned::JoinedPath),
    query("split-path", "path", Returned::PartOfPath),
    query(
        "get-item gi resolve-path rvpa convert-path",
        "path",
        Returned::Item,
    ),
    query(
        "get-childitem gci ls dir",
        "path filter",
        Returned::ChildItems,
    ),
    query("get-command gcm", "name", Returned::CommandInfo),
];

/// The parameters of any cmdlet that take a value. The order matters: a name may be abbreviated,
/// and the first that fits counts.
pub const VALUE_PARAMETERS: &str = "\
    path literalpath lp filepath destination destinationpath value name newname itemtype type \
    filter include exclude encoding erroraction ea warningaction informationaction progressaction \
    errorvariable outvariable outfile uri method headers body depth width delimiter inputobject \
    variable childpath target argumentlist workingdirectory redirectstandardoutput \
    redirectstandarderror typename command compressionlevel stream windowstyle verb";

/// The parameters without a value whose abbreviations must be recognised.
pub const SWITCHES: &str = "force recurse whatif file directory append";

/// The name by which the effects know a parameter that cmdlets call by several names.
pub fn canonical_parameter(name: &str) -> &str {
    match name {
        "literalpath" | "lp" | "filepath" => "path",
        "destinationpath" => "destination",
        other => other,
    }
}

pub fn find(name: &Text) -> Option<&'static Cmdlet> {
    CMDLETS.iter().find(|cmdlet| name.is_one_of(cmdlet.names))
}

const fn cmdlet(names: &'static str, positional: &'static str, effect: Effect) -> Cmdlet {
    Cmdlet {
        names,
        positional,
        effect,
    }
}

/// A cmdlet that only returns a value.
const fn query(names: &'static str, positional: &'static str, returned: Returned) -> Cmdlet {
    cmdlet(names, positional, Effect::Returns(returned))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::CMDLETS;

    #[test]
    fn every_cmdlet_is_listed_once_and_in_lower_case() {
        let mut seen = BTreeSet::new();
        for cmdlet in CMDLETS {
            for name in cmdlet.names.split_ascii_whitespace() {
                assert_eq!(name, name.to_lowercase());
                assert!(seen.insert(name), "{name} is listed twice");
            }
        }
    }
}
