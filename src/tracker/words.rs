//! What the trackers' words for statuses and priorities mean on a board.
//!
//! Jira translates them into the language of whoever exports. Each list has a line for a language:
//! English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian, Japanese, Chinese
//! and Korean.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::board::model::{Priority, Status};

const BACKLOG: &str = "
    backlog, to do, open, new, reopened, triage, planned, ready, selected for development,
    zu erledigen, aufgaben, offen, neu, erneut geöffnet, zur entwicklung ausgewählt,
    à faire, a faire, ouvert, ouverte, nouveau, rouvert, rouverte, sélectionné pour le développement,
    por hacer, tareas por hacer, abierta, abierto, nuevo, reabierta, seleccionado para desarrollo,
    a fazer, tarefas pendentes, itens pendentes, aberto, aberta, novo, reaberto,
    da completare, da fare, aperta, aperto, riaperta,
    te doen, nog doen, heropend,
    do zrobienia, otwarte, otwarty,
    к выполнению, сделать, открыт, открыта, открыто, переоткрыт, бэклог,
    未着手, オープン, 再オープン, バックログ,
    待办, 待辦事項, 开放, 打开, 重新打开,
    해야 할 일, 할 일, 열림, 미해결, 다시 열림, 백로그";
const IN_PROGRESS: &str = "
    in progress, started, doing,
    in arbeit, in bearbeitung, wird ausgeführt,
    en cours,
    en curso, en progreso,
    em andamento, em progresso,
    in corso,
    actief, in uitvoering, in behandeling,
    w toku, w trakcie,
    в работе, в процессе,
    進行中,
    进行中, 处理中, 正在进行,
    진행 중";
const TESTING: &str = "
    testing, in review, review, code review, qa, in qa,
    in überprüfung, wird überprüft, in prüfung, im test,
    en revue, en cours de revue, revue en cours, en test,
    en revisión, en pruebas,
    em análise, em revisão, em teste,
    in revisione,
    ter beoordeling,
    w trakcie weryfikacji,
    на проверке, тестирование,
    レビュー中,
    审查中, 测试中,
    검토 중";
const ON_HOLD: &str = "
    on hold, blocked, waiting, paused,
    blockiert, wartend, pausiert,
    bloqué, en attente,
    bloqueado, bloqueada, en espera,
    em espera,
    bloccato, in attesa,
    geblokkeerd,
    zablokowane, wstrzymane,
    заблокировано, отложено,
    保留, 保留中,
    已阻塞, 挂起,
    보류";
const DONE: &str = "
    done, closed, resolved, completed, complete, merged, canceled, cancelled, duplicate, rejected,
    declined, won't do, won't fix,
    fertig, erledigt, geschlossen, gelöst, abgeschlossen, abgebrochen, abgelehnt,
    terminé, terminée, terminé(e), fini, fermé, fermée, résolu, résolue, annulé, annulée,
    finalizada, finalizado, listo, hecho, cerrada, cerrado, resuelta, resuelto, cancelada, cancelado,
    concluído, concluída, itens concluídos, feito, fechado, fechada, resolvido, resolvida,
    completato, completata, fatto, chiusa, chiuso, risolta, risolto, annullato,
    gereed, klaar, gesloten, opgelost, geannuleerd,
    gotowe, zrobione, zamknięte, zamknięty, rozwiązane, anulowane,
    готово, выполнено, закрыт, закрыта, закрыто, решено, решен, решена, отменено,
    完了, クローズ, 解決済み, キャンセル,
    完成, 已完成, 已关闭, 关闭, 已解决, 已取消,
    완료, 종료, 닫힘, 해결됨, 취소됨";

const URGENT: &str = "
    urgent, highest, very high, blocker, critical,
    höchste, am höchsten, sehr hoch, kritisch, dringend,
    la plus élevée, la plus haute, très haute, bloquant, bloquante, critique,
    la más alta, más alta, muy alta, bloqueante, bloqueadora, crítica, urgente,
    mais alta, altíssima, muito alta, crítico,
    massima, più alta, bloccante, critica,
    hoogste, kritiek,
    najwyższy, krytyczny,
    наивысший, высший, самый высокий, блокирующий, критический,
    最高, 緊急,
    紧急,
    가장 높음, 긴급";
const HIGH: &str = "high, hoch, haute, élevée, alta, alto, hoog, wysoki, высокий, 高, 높음";
/// `Major` is the default in Jira's older scheme, as `Medium` is in its newer one.
const NORMAL: &str = "
    normal, medium, moderate, major,
    mittel, schwer,
    moyenne, moyen, normale, majeur, majeure,
    media, medio, mayor,
    média, médio,
    maggiore,
    gemiddeld, normaal,
    średni,
    средний, основной,
    中,
    中等,
    보통, 중간";
const LOW: &str = "
    low, lowest, very low, minor, trivial,
    niedrig, niedrigste, am niedrigsten, sehr niedrig, gering, geringfügig, unwesentlich,
    basse, faible, la plus basse, la plus faible, très basse, mineur, mineure,
    baja, bajo, la más baja, más baja, muy baja, menor,
    baixa, baixo, mais baixa, baixíssima, muito baixa,
    bassa, minima, più bassa, minore,
    laag, laagste,
    niski, najniższy,
    низкий, низший, самый низкий, незначительный,
    低, 最低,
    낮음, 가장 낮음";

/// What a tracker writes in place of an empty priority.
const NO_PRIORITY: &str = "no priority, none";

/// What Jira may write for an issue that has no resolution.
const UNRESOLVED: &str = "
    unresolved, none, nicht erledigt, ungelöst, non résolu, sin resolver, não resolvido, non risolto,
    onopgelost, nierozwiązane, нет решения, не решен, 未解決, 未解决, 미해결";
const YES: &str = "yes, true, x, 1, ja, wahr, oui, vrai, sí, sim, да";

/// A list of words, and what each of them means.
struct Meanings<T>(HashMap<String, T>);

impl<T: Copy> Meanings<T> {
    fn new(lists: &[(&str, T)]) -> Self {
        let mut meanings = HashMap::new();
        for &(list, meaning) in lists {
            meanings.extend(listed(list).map(|word| (word, meaning)));
        }
        Self(meanings)
    }

    fn of(&self, word: &str) -> Option<T> {
        self.0.get(&simplified(word)).copied()
    }
}

pub fn status(word: &str) -> Option<Status> {
    static STATUSES: LazyLock<Meanings<Status>> = LazyLock::new(|| {
        Meanings::new(&[
            (BACKLOG, Status::Backlog),
            (IN_PROGRESS, Status::InProgress),
            (TESTING, Status::Testing),
            (ON_HOLD, Status::OnHold),
            (DONE, Status::Done),
        ])
    });
    STATUSES.of(word)
}

/// Reads a name, a rank such as `P1`, or both as in `P2-High`.
///
/// The name wins, since some teams count from `P0` and others from `P1`.
pub fn priority(value: &str) -> Option<Priority> {
    static PRIORITIES: LazyLock<Meanings<Priority>> = LazyLock::new(|| {
        Meanings::new(&[
            (URGENT, Priority::Urgent),
            (HIGH, Priority::High),
            (NORMAL, Priority::Normal),
            (LOW, Priority::Low),
            ("p0", Priority::Urgent),
            ("p1", Priority::High),
            ("p2", Priority::Normal),
            ("p3, p4, p5", Priority::Low),
        ])
    });
    static AROUND_NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"p?\d+|priority").expect("the pattern is valid"));

    let value = simplified(value);
    PRIORITIES
        .of(&value)
        .or_else(|| PRIORITIES.of(&AROUND_NAME.replace_all(&value, "")))
        .or_else(|| PRIORITIES.of(AROUND_NAME.find(&value)?.as_str()))
}

pub fn is_no_priority(value: &str) -> bool {
    let value = simplified(value);
    listed(NO_PRIORITY).any(|word| word == value)
}

pub fn is_resolution(value: &str) -> bool {
    let value = simplified(value);
    !value.is_empty() && !listed(UNRESOLVED).any(|word| word == value)
}

/// Whether a cell of a column such as `Archived` says that it happened, by a date or by a yes.
pub fn has_happened(value: &str) -> bool {
    const MIN_DIGITS_OF_DATE: usize = 4;

    let value = simplified(value);
    let digits = value.matches(char::is_numeric).count();
    digits >= MIN_DIGITS_OF_DATE || !value.is_empty() && listed(YES).any(|word| word == value)
}

/// The words of a list with commas, in the form that `simplified` gives.
pub fn listed(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(simplified)
}

/// Keeps only letters and digits, in lower case, so that `Issue key` and `ISSUE_KEY` are the same.
///
/// An accent may be saved apart from its letter, and is joined to it first.
pub fn simplified(word: &str) -> String {
    let mut simple = word.nfc().collect::<String>().to_lowercase();
    simple.retain(char::is_alphanumeric);
    simple
}
