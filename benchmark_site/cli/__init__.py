"""The `adlbench` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import sys

import typer

from adlbench.errors import ADLBenchError, InputError
from benchmark_site.cli import backup, engine, operator, predict, replay, reproduce, site, submit
from benchmark_site.cli.output import printable
from benchmark_site.kernel_cache import prepare_kernel_cache

app = typer.Typer(
    help="Benchmark the recognition of daily activities from smart-home sensors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    site.serve,
    site.token,
    site.fetch,
    engine.inspect,
    engine.evaluate,
    engine.methods,
    reproduce.reproduce,
    submit.submit,
    predict.predict,
    replay.replay,
    operator.admin,
    backup.backup,
    backup.restore,
):
    app.command()(command)
for command in (site.migrate, site.web, site.work, site.sweep):
    app.command(rich_help_panel="Deployment")(command)
app.command("compile", rich_help_panel="Deployment")(site.compile_kernels)


@app.callback()
def before_any_command() -> None:
    prepare_kernel_cache()


def main() -> None:
    try:
        app()
    except ADLBenchError as error:
        print(f"adlbench: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
