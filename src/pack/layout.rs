//! The names that mean something in a pack's folder, to workban or to a client or git.

pub const SKILL_FILE: &str = "SKILL.md";
pub const HOOKS_FILE: &str = "hooks/hooks.json";
pub const SERVERS_FILE: &str = ".mcp.json";
pub const SETTINGS_FILE: &str = "settings.json";
/// How every variable for the pack's folder ends.
pub const ROOT_VARIABLE: &str = "PLUGIN_ROOT";

/// The manifest of the Agent Plugins format, and the file that has that format's servers.
pub const OPEN_MANIFEST: &str = "plugin.json";
pub const OPEN_SERVERS_FILE: &str = "mcp.json";
/// The first of these that a pack has is its manifest.
pub const MANIFESTS: [&str; 3] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    OPEN_MANIFEST,
];

/// The files whose text a client takes for instructions about the folder that they are in.
pub const INSTRUCTION_FILES: [&str; 5] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
];

/// The other files and folders that a client or git acts on, wherever in a repo they are.
const SETTINGS: [&str; 20] = [
    ".agents",
    ".claude",
    ".clinerules",
    ".codex",
    ".copilot",
    ".cursor",
    ".cursorignore",
    ".cursorrules",
    ".gemini",
    ".geminiignore",
    ".git",
    ".gitattributes",
    ".github",
    ".gitignore",
    ".gitmodules",
    ".opencode",
    ".windsurf",
    ".windsurfrules",
    "opencode.json",
    "opencode.jsonc",
];
const OWN_PREFIX: &str = ".workban";

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// As `strip_suffix`, in any letter case.
pub fn without_suffix<'p>(path: &'p str, suffix: &str) -> Option<&'p str> {
    let (stem, end) = path.split_at_checked(path.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

pub fn is_markdown(path: &str) -> bool {
    without_suffix(path, ".md").is_some() || without_suffix(path, ".mdc").is_some()
}

pub fn is_skill_file(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case(SKILL_FILE)
}

pub fn is_instruction_file(path: &str) -> bool {
    is_among(file_name(path), &INSTRUCTION_FILES)
}

/// Whether a file or folder of this name holds settings of a client, of git or of workban.
pub fn is_settings(name: &str) -> bool {
    let start = name.get(..OWN_PREFIX.len());
    is_among(name, &SETTINGS) || start.is_some_and(|it| it.eq_ignore_ascii_case(OWN_PREFIX))
}

/// Whether a file or folder of this name would make a plugin of a skill, or bring servers with it.
pub fn is_plugin_settings(name: &str) -> bool {
    is_among(name, &[".claude-plugin", ".codex-plugin", SERVERS_FILE])
}

/// Whether a file manager leaves this file in each folder that it shows.
pub fn is_file_managers(path: &str) -> bool {
    matches!(file_name(path), ".DS_Store" | "Thumbs.db")
}

/// Whether a tool has left this file behind. Git ignores it in most repos, so clones would differ.
pub fn is_litter(path: &str) -> bool {
    is_file_managers(path) || path.split('/').any(|name| name == "__pycache__")
}

/// Returns the path at which a copy has a file of an item: `_.claude/a.md` for `.claude/a.md`.
pub fn out_of_clients_sight(path: &str) -> String {
    let renamed = |name| format!("{}{name}", if is_settings(name) { "_" } else { "" });
    path.split('/').map(renamed).collect::<Vec<_>>().join("/")
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}
