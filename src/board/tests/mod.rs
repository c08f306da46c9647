//! Tests of the [`Board`](super::Board) trait.
//!
//! Most of them run twice: on a local board, and on a remote one with a real server on loopback.

/// Makes a `local` and a `remote` test of each named function, which takes an empty board.
macro_rules! on_every_board {
    ($($test:ident),* $(,)?) => {
        mod local {
            $(
                #[test]
                fn $test() {
                    crate::board::tests::support::on_local_board(super::$test);
                }
            )*
        }

        mod remote {
            $(
                #[test]
                fn $test() {
                    crate::board::tests::support::on_remote_board(super::$test);
                }
            )*
        }
    };
}

mod attribution;
mod clients;
mod clocks;
mod costs;
mod files;
mod grouping;
mod lists;
mod migration;
mod page;
mod planning;
mod reports;
mod revisions;
mod sessions;
mod support;
mod tasks;
mod totals;
mod transfer;
