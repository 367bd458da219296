"""The papers whose tables `adlbench reproduce` makes again. Each is a module with a `PAPER`."""

from pathlib import Path

from adlbench.papers.paper import Paper, Progress, Report
from adlbench.registry import Registry

PAPERS: Registry[Paper] = Registry(
    "paper",
    {name: f"adlbench.papers.{name}:PAPER" for name in ("kasteren2011", "kasteren2010", "lago2018")},
)


def reproduce(
    paper: str, folder: str | Path, jobs: int = 1, progress: Progress = lambda done, total: None
) -> Report:
    """Run a paper's experiments on its homes, which lie anywhere under `folder`."""
    from adlbench.papers.homes import find_homes

    chosen = PAPERS.find(paper)
    return chosen.run(find_homes(Path(folder), chosen.homes), jobs, progress)
