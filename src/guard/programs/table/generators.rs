//! Programs that add to a project's own files: scaffolders, code generators and version bumpers.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::{
    EachOperand, OperandOr, OutputOptionsOnly, WorkingDirectory,
};
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

pub const ROWS: &[Row] = &[
    // Scaffolders.
    program("rails")
        .subcommands("new")
        .value_options("-d -m -j -c --database --template --javascript --css")
        .unless("-p --pretend -h")
        .writes(OperandOr(0, ".")),
    program("rails")
        .subcommands("generate g destroy d")
        .unless("-p --pretend -h")
        .writes(WorkingDirectory),
    program("ng nx nest")
        .subcommands("new n generate g add")
        .unless("-d -h")
        .writes(WorkingDirectory),
    program("django-admin django")
        .subcommands("startproject startapp")
        .value_options("--template -e --extension -n --name")
        .writes(OperandOr(1, ".")),
    program("django-admin django")
        .subcommands("makemigrations squashmigrations makemessages compilemessages")
        .unless("--check -h")
        .writes(WorkingDirectory),
    // The generators of Laravel and Symfony. A package's own `make:` command may write no file.
    program("artisan")
        .subcommands(
            "make:cast make:channel make:class make:command make:component make:controller \
             make:enum make:event make:exception make:factory make:interface make:job \
             make:listener make:livewire make:mail make:middleware make:migration make:model \
             make:notification make:observer make:policy make:provider make:request \
             make:resource make:rule make:scope make:seeder make:test make:trait make:view",
        )
        .value_options("--env")
        .unless("-h")
        .writes(WorkingDirectory),
    program("console")
        .subcommands(
            "make:command make:controller make:crud make:entity make:fixtures make:form \
             make:listener make:message make:migration make:test make:user make:validator \
             make:voter doctrine:migrations:diff doctrine:migrations:generate",
        )
        .value_options("-e --env")
        .unless("-h")
        .writes(WorkingDirectory),
    program("shadcn shadcn-ui shadcn-vue shadcn-svelte husky storybook astro sv nuxi")
        .subcommands("init add")
        .directory_options("--cwd")
        .unless("-h --diff --view")
        .writes(WorkingDirectory),
    program(
        "create-vite create-next-app create-react-app create-vue create-astro \
         create-expo-app",
    )
    .value_options("--template -t --example -e --import-alias")
    .writes(OperandOr(0, ".")),
    program("degit tiged").writes(OperandOr(1, ".")),
    program("cookiecutter")
        .destination_options("-o --output-dir")
        .unless("-l --list-installed -h -V")
        .writes(WorkingDirectory),
    // Database migrations.
    program("alembic")
        .subcommands("init revision merge")
        .value_options("-c -n -x --config --name")
        .unless("-h")
        .writes(WorkingDirectory),
    program("prisma")
        .subcommands("init format migrate:dev db:pull")
        .unless("--check --print -h")
        .writes(WorkingDirectory),
    program("drizzle-kit")
        .subcommands("generate pull introspect drop")
        .destination_options("--out")
        .writes(WorkingDirectory),
    program("sqlx diesel supabase")
        .subcommands("migrate:add prepare migration:generate migration:new")
        .unless("--check -h")
        .writes(WorkingDirectory),
    program("flask")
        .subcommands("db:init db:migrate db:revision db:merge")
        .value_options("-A -e -x --app --env-file")
        .destination_options("-d --directory")
        .writes(WorkingDirectory),
    // Code generators.
    program("sqlc templ gqlgen tree-sitter")
        .subcommands("generate init")
        .single_dash_long_options()
        .unless("-h -help -stdout -check")
        .writes(WorkingDirectory),
    program("buf swag openapi-generator openapi-generator-cli")
        .subcommands("generate init dep:update")
        .destination_options("-o --output")
        .unless("-h")
        .writes(WorkingDirectory),
    program("wire mockery")
        .subcommands("- gen")
        .unless("-h --print")
        .writes(WorkingDirectory),
    program("stringer")
        .single_dash_long_options()
        .destination_options("-output")
        .only_with("-type")
        .writes(WorkingDirectory),
    program("mockgen oapi-codegen moq")
        .single_dash_long_options()
        .output_options("-destination --destination -o -out")
        .writes(OutputOptionsOnly),
    program("graphql-codegen orval helm-docs")
        .unless("--check -h -d -v")
        .writes(WorkingDirectory),
    program("protoc grpc_tools.protoc").custom(protoc),
    program("terraform-docs")
        .output_options("--output-file")
        .unless("--output-check")
        .writes(OutputOptionsOnly),
    program("doctoc")
        .value_options("--title --maxlevel")
        .unless("-s --stdout -d --dryrun")
        .writes(EachOperand(Reach::Tree)),
    // Version bumpers and change logs.
    program("changeset changesets")
        .subcommands("- init add version pre")
        .value_options("-m --message")
        .unless("-h")
        .writes(WorkingDirectory),
    program("bump2version bumpversion bumpp standard-version commit-and-tag-version")
        .unless("-n -h")
        .writes(WorkingDirectory),
    program("bump-my-version cz commitizen towncrier changie")
        .subcommands("bump changelog ch build create new batch merge")
        .unless("-n -h --draft --get-next")
        .writes(WorkingDirectory),
];

/// Each plugin has an option `--NAME_out=[SETTINGS:]DIRECTORY`, so this reads the words itself.
fn protoc(call: &mut Call, _: &Args) {
    let mut words = call.words;
    while let Some(word) = words.split_off_first() {
        let option = word.before('=');
        if !(option.starts_with("--") && option.ends_with("_out") || option == "-o") {
            continue;
        }

        let value = match word.split_once('=') {
            Some((_, value)) => value,
            None => words.split_off_first().cloned().unwrap_or_default(),
        };
        if value.split_drive().is_some() {
            call.write(value, Reach::Content);
        } else {
            call.write(value.after_last(':'), Reach::Content);
        }
    }
}
