"""The command that plays a recording into a live home."""

import math
from typing import Annotated

import typer

from adlbench.errors import InputError
from benchmark_site.cli.engine import Answers, Mapping, Paths, read
from benchmark_site.cli.output import progress_bar, say


def _speed(text: str) -> float:
    try:
        speed = math.inf if text.lower() == "max" else float(text.lower().removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise InputError(f"the speed is a number above 0, or max for as fast as possible, not {text!r}")
    return speed


def replay(
    paths: Paths,
    home: Annotated[int, typer.Option(help="The live home's id.")],
    site: Annotated[str, typer.Option(envvar="ADLBENCH_SITE", help="Its address.")] = "http://127.0.0.1:8000",
    token: Annotated[str | None, typer.Option(help="The gateway's token; by default ADLBENCH_TOKEN.")] = None,
    speed: Annotated[
        str | None, typer.Option(help="Times real time, or max. By default 1, and max with --live.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Move it by whole days to today, catch up, and go on in real time.")
    ] = False,
    start: Annotated[
        str | None, typer.Option(help="Earlier readings are sent at once. With --live, this day is today.")
    ] = None,
    end: Annotated[str | None, typer.Option(help="Stop at this time of the recording.")] = None,
    annotations: Annotated[bool, typer.Option("--annotations", help="Send its labels too.")] = False,
    resident: Annotated[str | None, typer.Option(help="Whose labels, in a home with several.")] = None,
    recording: Annotated[str | None, typer.Option(help="Which home, if the files hold several.")] = None,
    answers: Answers = None,
    mapping: Mapping = None,
) -> None:
    """Play a recording into a live home. Playing it again adds nothing."""
    from time import monotonic

    from adlbench.client import Gateway
    from adlbench.clock import MINUTE, SECOND
    from adlbench.replay import play, script

    pace = _speed(speed or ("max" if live else "1"))
    with Gateway(site, home, token) as gateway:
        clock, asked = gateway.clock(), monotonic()
        plan = script(
            read(paths, recording, answers, mapping),
            clock["zone"],
            live_at=clock["now"] if live else None,
            start=start,
            end=end,
            annotations=annotations,
            resident=resident,
        )
        first, last = plan.spans[0][0], plan.spans[-1][1]
        if not live and first > clock["now"]:
            raise InputError("the recording's times are in the future; add --live to move it to today")
        say(f"Playing {plan.events.height:,} events into {gateway.site}/live/{home}/. Ctrl-C stops it.")
        with progress_bar("Minutes played") as show:
            now = clock["now"] + int((monotonic() - asked) * SECOND)
            counts = play(
                plan,
                gateway,
                pace,
                now,
                lambda at: show(max(at - first, 0) // MINUTE, (last - first) // MINUTE),
            )
    noted = f", and {counts['annotations']:,} annotations sent" if annotations else ""
    say(f"{counts['stored']:,} events stored, {counts['repeated']:,} there already{noted}.")
