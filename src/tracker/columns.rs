//! Knows a table's columns by their names, and makes an issue of a row.

use csv::StringRecord;

use super::issue::Issue;
use super::words::{self, listed, simplified};

// The names of each column, best first. They are Jira's, in its common languages, and Linear's.
const TITLE: &str = "
    summary, title, zusammenfassung, résumé, resumen, resumo, riepilogo, sommario, samenvatting,
    podsumowanie, тема, резюме, 要約, 概要, 摘要, 요약, titel, titre, título, titolo";
const DESCRIPTION: &str = "
    description, body, beschreibung, descripción, descrição, descrizione, beschrijving,
    omschrijving, opis, описание, 説明, 描述, 설명";
const REFERENCE: &str = "
    issue key, work item key, key,
    vorgangsschlüssel, schlüssel,
    clé de ticket, clé du ticket, clé de la demande, clé de demande, clé,
    clave de incidencia, clave de la incidencia, clave de actividad, clave de la actividad, clave,
    chave da item, chave do item, chave do problema, chave da pendência, chave do ticket, chave,
    chiave ticket, chiave del ticket, chiave segnalazione, chiave,
    issuecode, issuesleutel, sleutel,
    klucz zgłoszenia, klucz,
    ключ задачи, ключ проблемы, ключ запроса, ключ,
    課題キー, 作業項目キー, キー,
    问题关键字, 事务密钥, 事务关键字, 问题键, 关键字,
    이슈 키, 키,
    ref, url, id, issue id";
const STATUS: &str =
    "status, state, état, statut, estado, stato, статус, ステータス, 状态, 狀態, 상태";
const STATUS_CATEGORY: &str = "
    status category, statuskategorie, catégorie d'état, catégorie de l'état, categoría de estado,
    categoria do status, categoria de status, categoria stato, statuscategorie, kategoria statusu,
    категория статуса, ステータス カテゴリ, ステータス カテゴリー, 状态类别, 상태 범주";
const RESOLUTION: &str = "
    resolution, lösung, résolution, resolución, resolução, risoluzione, oplossing, rozwiązanie,
    решение, 解決状況, 解决结果, 해결";
const PRIORITY: &str = "
    priority, priorität, priorité, prioridad, prioridade, priorità, prioriteit, priorytet,
    приоритет, 優先度, 优先级, 우선 순위";
const STARTED: &str = "started, started at";
const CLOSED: &str = "completed, completed at, canceled, canceled at, cancelled";
const ARCHIVED: &str = "archived, archived at, archived date, archiviert, archivé, archivado";
const BLOCKED_BY: &str = "blocked by, is blocked by";
const BLOCKS: &str = "blocks, blocking";

// Jira names a column of links by their direction and type, as in `Inward issue link (Blocks)`.
const BLOCKING_TYPES: &str =
    "blocks, blocker, blocking, blockiert, bloque, bloquea, bloqueia, блокирует";
const INWARD: &str = "
    inward, eingehend, entrant, entrada, intern, entrata, ingresso, inkomend, przychodząc, входящ,
    внутренн, 内向, 向内, 链入, 내부";
const OUTWARD: &str = "
    outward, ausgehend, sortant, saliente, salida, saída, extern, estern, uscita, uitgaand,
    wychodząc, исходящ, внешн, 外向, 向外, 链出, 외부";

/// Signs with which a spreadsheet would take a cell for a formula. Exports put a `'` before them.
const FORMULA_SIGNS: &str = "+-=@∑√∏<>＜＞≤≥＝≠±÷×\t";

/// Where each field stands in a row. Jira repeats some columns, of which the first counts.
pub struct Columns {
    title: Option<usize>,
    description: Option<usize>,
    status: Option<usize>,
    status_category: Option<usize>,
    resolution: Option<usize>,
    priority: Option<usize>,
    /// The first is the ref. A link may name the issue by any of them.
    keys: Vec<usize>,
    started: Vec<usize>,
    closed: Vec<usize>,
    archived: Vec<usize>,
    blocked_by: Vec<usize>,
    blocks: Vec<usize>,
    /// The names of columns with blocking links whose direction is in an unknown language.
    pub unread_links: Vec<String>,
}

impl Columns {
    pub fn named(header: &StringRecord) -> Self {
        let names: Vec<String> = header.iter().map(simplified).collect();
        let all = |list: &str| {
            let mut indexes = Vec::new();
            for known in listed(list) {
                indexes.extend((0..names.len()).filter(|&index| names[index] == known));
            }
            indexes
        };
        let first = |list: &str| all(list).first().copied();

        let mut columns = Self {
            title: first(TITLE),
            description: first(DESCRIPTION),
            status: first(STATUS),
            status_category: first(STATUS_CATEGORY),
            resolution: first(RESOLUTION),
            priority: first(PRIORITY),
            keys: all(REFERENCE),
            started: all(STARTED),
            closed: all(CLOSED),
            archived: all(ARCHIVED),
            blocked_by: all(BLOCKED_BY),
            blocks: all(BLOCKS),
            unread_links: Vec::new(),
        };
        for (index, name) in header.iter().enumerate() {
            columns.add_if_jira_link(index, name);
        }
        columns
    }

    fn add_if_jira_link(&mut self, index: usize, name: &str) {
        let Some((direction, rest)) = name.split_once(['(', '（']) else {
            return;
        };
        let link_type = simplified(rest.split([')', '）']).next().unwrap_or_default());
        if !listed(BLOCKING_TYPES).any(|known| known == link_type) {
            return;
        }

        let direction = simplified(direction);
        let is_one_of = |list| listed(list).any(|word| direction.contains(&word));
        if is_one_of(INWARD) {
            self.blocked_by.push(index);
        } else if is_one_of(OUTWARD) {
            self.blocks.push(index);
        } else if link_type == "blocks" {
            self.unread_links.push(name.to_owned());
        }
    }

    pub fn reference(&self) -> Option<usize> {
        self.keys.first().copied()
    }

    /// Whether the rows could add tasks, or at least change those that a board has.
    pub fn describe_issues(&self) -> bool {
        self.title.is_some() || self.reference().is_some() && self.fit() > 1
    }

    /// How many of the main columns there are.
    pub fn fit(&self) -> usize {
        let main = [
            self.title,
            self.description,
            self.reference(),
            self.status,
            self.status_category,
            self.priority,
        ];
        main.iter().flatten().count()
    }

    pub fn issue(&self, row: &StringRecord, place: String) -> Issue {
        // A spreadsheet drops the empty cells at the end of a row.
        let cell = |index: usize| without_formula_quote(row.get(index).unwrap_or_default());
        let text = |column: Option<usize>| column.map(|index| cell(index).to_owned());
        let has_happened =
            |columns: &[usize]| columns.iter().any(|&it| words::has_happened(cell(it)));
        let keys_in = |columns: &[usize]| {
            let cells = columns.iter().map(|&index| cell(index));
            cells.flat_map(keys).map(str::to_owned).collect()
        };

        let status = text(self.status).unwrap_or_default();
        Issue {
            place,
            title: text(self.title),
            description: text(self.description),
            reference: text(self.reference()).unwrap_or_default(),
            other_keys: keys_in(self.keys.get(1..).unwrap_or_default()),
            is_archived: has_happened(&self.archived) || simplified(&status) == "archived",
            status,
            status_category: text(self.status_category).unwrap_or_default(),
            resolution: text(self.resolution).unwrap_or_default(),
            is_started: has_happened(&self.started),
            is_closed: has_happened(&self.closed),
            is_pull_request: false,
            priority: text(self.priority).unwrap_or_default(),
            blocked_by: keys_in(&self.blocked_by),
            blocks: keys_in(&self.blocks),
        }
    }
}

fn without_formula_quote(cell: &str) -> &str {
    let cell = cell.trim();
    match cell.strip_prefix('\'') {
        Some(rest) if rest.starts_with(|sign| FORMULA_SIGNS.contains(sign)) => rest.trim_start(),
        _ => cell,
    }
}

/// Splits a cell such as `SHOP-7, SHOP-9`.
fn keys(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([',', ';']).flat_map(str::split_whitespace)
}
