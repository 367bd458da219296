"""`python -m workers`: workers and the sweep without the web server, for any number of machines."""

from typing import Annotated

import typer

from benchmark_site.serve import cores
from benchmark_site.startup import set_up_django


def main(
    training: Annotated[int | None, typer.Option(min=0, help="One per core by default.")] = None,
    imports: Annotated[int, typer.Option(min=0)] = 1,
) -> None:
    """Run this many training and import workers, and the sweep, until Ctrl-C or SIGTERM."""
    set_up_django()
    from benchmark_site.jobs.supervisor import Supervisor

    supervisor = Supervisor()
    try:
        supervisor.start_workers(cores() if training is None else training, imports)
        supervisor.run()
    finally:
        supervisor.stop()


typer.run(main)
