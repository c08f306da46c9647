//! What workban reads from git's files, in set-ups that the real git makes.

mod fleet;
mod ignore;
mod index;
mod operations;
mod shared;
mod work_trees;

use workban::base::env::Env;
use workban::base::repo::Repo;

use crate::world::{Call, World};

/// A world whose repo has one commit.
fn committed() -> World {
    let world = World::new();
    world.commit();
    world
}

/// Opens the work tree at `folder`, which is relative to the home.
#[track_caller]
fn open(world: &World, folder: &str) -> Repo {
    let root = world.home.join(folder);
    let repo = Repo::containing(&root).unwrap();
    assert_eq!(repo.root, root);
    repo
}

/// A git command that may fail.
fn git(world: &World, arguments: &str) -> Call {
    Call::new(world.program("git")).args(arguments)
}

/// Clones the repo to `folder` in the home, and makes the clone the world's repo.
fn move_to_clone(world: &mut World, options: &str, folder: &str) {
    world.git(&format!("clone -q {options} . ../{folder}"));
    world.repo = world.home.join(folder);
}

/// Adds a clone of the repo to itself, as the submodule `name`.
fn add_submodule(world: &World, name: &str) {
    world.git(&format!(
        "-c protocol.file.allow=always submodule -q add ./ {name}"
    ));
}

/// The environment that `command` would run in.
fn env_of(world: &World, command: &Call) -> Env {
    let mut variables = Vec::new();
    for (name, value) in command.0.get_envs() {
        if let Some(value) = value {
            variables.push((name.to_owned(), value.to_owned()));
        }
    }
    Env::new(world.repo.clone(), variables)
}

fn plain_env(world: &World) -> Env {
    env_of(world, &git(world, ""))
}
