//! The names that mean something in a pack's folder, to workban or to a client or git.

pub const SKILL_FILE: &str = "SKILL.md";
pub const HOOKS_FILE: &str = "hooks/hooks.json";
pub const SERVERS_FILE: &str = ".mcp.json";
pub const SETTINGS_FILE: &str = "settings.json";
/// How every variable for the pack's folder ends.
pub const ROOT_VARIABLE: &str = "PLUGIN_ROOT";
/// That variable as items have it, and as other plugin formats spell it.
pub const ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
pub const OPEN_ROOT: &str = "${PLUGIN_ROOT}";
pub const EXTENSION_MANIFEST: &str = "gemini-extension.json";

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

/// Why such a file is left out of an item.
pub const ACTED_ON: &str = "a client or git would take it for its own settings or instructions";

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

/// Whether a client or git would act on the file at this path of a pack's folder.
pub fn is_acted_on(path: &str) -> bool {
    is_instruction_file(path)
        || path.split('/').any(is_settings)
        || path.split('/').skip(1).any(is_plugin_settings)
}

/// Whether a file is there only so that git keeps its folder.
pub fn is_placeholder(path: &str) -> bool {
    matches!(file_name(path), ".gitkeep" | ".keep")
}

/// Whether this is a licence at the pack's root, such as `LICENSE-MIT` or `NOTICE.md`.
pub fn is_licence(path: &str) -> bool {
    let word = path.split(['.', '-', '_']).next().unwrap_or(path);
    is_among(word, &["licence", "license", "copying", "notice"]) && !path.contains('/')
}

/// Returns the path at which a copy has a file of an item: `_.claude/a.md` for `.claude/a.md`.
pub fn out_of_clients_sight(path: &str) -> String {
    let renamed = |name| format!("{}{name}", if is_settings(name) { "_" } else { "" });
    path.split('/').map(renamed).collect::<Vec<_>>().join("/")
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}
