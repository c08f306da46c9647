//! Decides which task gets what a session spends or commits at some moment.
//!
//! A run is a span of time in which the session had one task In Progress, and a turn lasts from a
//! prompt to its end. All times are in milliseconds.

/// A time as both clocks have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// On the board's clock.
    pub at: i64,
    /// How far the board's clock is ahead of the client's.
    pub skew: i64,
}

impl Moment {
    pub fn on_client_clock(self) -> i64 {
        self.at - self.skew
    }
}

/// On the board's clock.
#[derive(Clone, Debug)]
pub struct Run {
    pub task: i64,
    pub started_at: i64,
    pub stopped_at: Option<i64>,
    /// When the session itself chose the task. `None` if a person has put it back In Progress.
    pub chosen_at: Option<i64>,
    /// Where the task was started, if that is known.
    pub work_tree: Option<String>,
}

impl Run {
    fn is_open_at(&self, at: i64) -> bool {
        self.started_at <= at && self.stopped_at.is_none_or(|stopped_at| at < stopped_at)
    }

    fn is_chosen(&self) -> bool {
        self.chosen_at.is_some()
    }

    fn is_in(&self, work_tree: &str) -> bool {
        self.work_tree.as_ref().is_none_or(|own| own == work_tree)
    }
}

/// One session's runs and turns, each in the order of their starts.
#[derive(Default)]
pub struct Timeline {
    pub runs: Vec<Run>,
    /// The start and the end of each turn, on the client's clock.
    pub turns: Vec<(i64, Option<i64>)>,
}

impl Timeline {
    /// The task that gets the tokens of a response.
    pub fn task_at(&self, moment: Moment) -> Option<i64> {
        self.run_at(moment).map(|run| run.task)
    }

    /// The tasks that were running when something happened to a commit in `work_tree`.
    ///
    /// Those that were started there come first. Any others count only if it `is_own` doing.
    pub fn tasks_running_for(&self, work_tree: &str, is_own: bool, moment: Moment) -> Vec<i64> {
        let mut running: Vec<&Run> = self.chosen_at(moment).collect();
        if running.is_empty() {
            running.extend(self.run_at(moment).filter(|run| run.is_open_at(moment.at)));
        }
        if !is_own || running.iter().any(|run| run.is_in(work_tree)) {
            running.retain(|run| run.is_in(work_tree));
        }
        running.iter().map(|run| run.task).collect()
    }

    /// The first rule that finds a run decides.
    fn run_at(&self, moment: Moment) -> Option<&Run> {
        if let Some(latest) = self.chosen_at(moment).max_by_key(|run| run.chosen_at) {
            return Some(latest);
        }

        let reopened = self.runs.iter().find(|run| run.is_open_at(moment.at));
        let Some((start, end)) = self.turn_at(moment) else {
            return reopened;
        };

        let last_in_turn = |is_chosen: bool| {
            let runs = self.runs.iter().filter(|run| run.is_chosen() == is_chosen);
            runs.filter(|run| {
                run.stopped_at
                    .is_some_and(|at| start < at && at <= moment.at)
            })
            .max_by_key(|run| (run.stopped_at, run.chosen_at))
        };
        let next_in_turn = self.runs.iter().find(|run| {
            run.chosen_at == Some(run.started_at) && (moment.at..=end).contains(&run.started_at)
        });

        // A task that a person has reopened does not take over a turn that is about another. If the
        // session is done with it before the next start, it has worked on it.
        let last_chosen = last_in_turn(true);
        let is_done_before_next = |run: &&Run| {
            next_in_turn.is_none_or(|next| run.stopped_at.is_some_and(|at| at <= next.started_at))
        };
        reopened
            .filter(|_| last_chosen.is_none())
            .filter(is_done_before_next)
            .or(next_in_turn)
            .or(last_chosen)
            .or_else(|| last_in_turn(false))
    }

    /// The runs that were open at `moment` by the session's own choice.
    fn chosen_at(&self, moment: Moment) -> impl Iterator<Item = &Run> {
        let runs = self.runs.iter();
        runs.filter(move |run| run.is_chosen() && run.is_open_at(moment.at))
    }

    /// The start and the end of the turn that holds `moment`, on the board's clock.
    fn turn_at(&self, moment: Moment) -> Option<(i64, i64)> {
        let at = moment.on_client_clock();
        let next = self.turns.partition_point(|(start, _)| *start <= at);
        let (start, end) = self.turns[..next].last()?;

        let next_start = self.turns.get(next).map(|(start, _)| *start);
        let end = end.or(next_start).unwrap_or(i64::MAX);
        (at <= end).then(|| (start + moment.skew, end.saturating_add(moment.skew)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(task: i64, started_at: i64, stopped_at: Option<i64>) -> Run {
        Run {
            task,
            started_at,
            stopped_at,
            chosen_at: Some(started_at),
            work_tree: None,
        }
    }

    fn reopened(task: i64, started_at: i64, stopped_at: Option<i64>) -> Run {
        Run {
            chosen_at: None,
            ..chosen(task, started_at, stopped_at)
        }
    }

    /// The task at each time, or 0 for none.
    fn tasks<const N: usize>(timeline: &Timeline, times: [i64; N]) -> [i64; N] {
        times.map(|at| timeline.task_at(Moment { at, skew: 0 }).unwrap_or(0))
    }

    #[test]
    fn a_gap_goes_to_the_next_task_of_its_turn_and_else_to_the_last() {
        let timeline = Timeline {
            runs: vec![chosen(1, 22, Some(24)), chosen(2, 26, Some(28))],
            turns: vec![(0, Some(10)), (20, Some(30)), (40, Some(50))],
        };
        assert_eq!(
            tasks(&timeline, [5, 15, 21, 23, 25, 27, 29, 35, 45]),
            [0, 0, 1, 1, 2, 2, 2, 0, 0]
        );
    }

    #[test]
    fn a_turn_without_an_end_lasts_until_the_next() {
        let timeline = Timeline {
            runs: vec![chosen(1, 22, Some(24))],
            turns: vec![(0, None), (20, None)],
        };
        assert_eq!(tasks(&timeline, [5, 21, 99]), [0, 1, 1]);
    }

    #[test]
    fn a_task_from_an_earlier_turn_counts_once_it_has_run_in_this_one() {
        let timeline = Timeline {
            runs: vec![chosen(1, 5, Some(25))],
            turns: vec![(0, Some(10)), (20, Some(30))],
        };
        assert_eq!(tasks(&timeline, [15, 22, 28, 31]), [1, 1, 1, 0]);
    }

    #[test]
    fn a_reopened_task_gets_only_the_turns_that_are_about_no_other() {
        let timeline = Timeline {
            runs: vec![
                chosen(1, 1, Some(2)),
                chosen(2, 3, Some(7)),
                reopened(1, 5, Some(25)),
            ],
            turns: vec![(0, Some(10)), (20, Some(30))],
        };
        assert_eq!(tasks(&timeline, [6, 8, 15, 22, 28]), [2, 2, 1, 1, 1]);
    }

    #[test]
    fn a_reopened_task_gets_the_start_of_a_turn_only_if_it_is_finished_first() {
        for (stopped_at, expected) in [(None, 2), (Some(24), 1)] {
            let timeline = Timeline {
                runs: vec![reopened(1, 15, stopped_at), chosen(2, 25, None)],
                turns: vec![(20, Some(30))],
            };
            assert_eq!(tasks(&timeline, [22]), [expected]);
        }
    }

    #[test]
    fn a_commit_goes_to_the_tasks_of_its_work_tree_or_else_only_if_it_is_the_sessions_own() {
        let started_in = |work_tree: &str, run| Run {
            work_tree: Some(work_tree.to_owned()),
            ..run
        };
        let timeline = Timeline {
            runs: vec![
                started_in("/shop", reopened(1, 0, None)),
                started_in("/shop", chosen(2, 1, Some(9))),
                started_in("/shop", chosen(3, 2, Some(9))),
                started_in("/linked", chosen(4, 3, Some(9))),
            ],
            turns: Vec::new(),
        };
        let tasks = |work_tree, is_own, at| {
            timeline.tasks_running_for(work_tree, is_own, Moment { at, skew: 0 })
        };
        assert_eq!(tasks("/shop", false, 5), [2, 3]);
        assert_eq!(tasks("/linked", true, 5), [4]);
        assert_eq!(tasks("/third", true, 5), [2, 3, 4]);
        assert_eq!(tasks("/third", false, 5), [0; 0]);
        assert_eq!(tasks("/shop", false, 10), [1]);
    }

    #[test]
    fn a_turn_is_on_the_clients_clock() {
        let timeline = Timeline {
            runs: vec![chosen(1, 1005, Some(1006))],
            turns: vec![(0, Some(10))],
        };
        let task_at = |at| timeline.task_at(Moment { at, skew: 1000 });
        assert_eq!([1002, 1008, 1012].map(task_at), [Some(1), Some(1), None]);
    }
}
