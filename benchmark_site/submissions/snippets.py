"""The round trip, ready to paste."""

import json
from shlex import quote

from adlbench.client import TOKEN_VARIABLE


def snippets(site: str, benchmark: int) -> dict[str, str]:
    """By title. They hold no text that a user wrote, and the site's address is quoted for its language."""
    route = f"{site}/api/v1/benchmarks/{benchmark}"
    curl = f'curl -sS --fail-with-body -H "Authorization: Bearer ${TOKEN_VARIABLE}" \\\n '
    return {
        "Python": (
            "from adlbench.client import Board\n"
            f"board = Board({json.dumps(site)}, {benchmark})\n"
            'features, slices, folds = board.features("changepoint"), board.slices(), board.folds()\n'
            'predictions = board.template().fill_null("idle")  # your model goes here\n'
            'print(board.submit("My model", predictions)["metrics"])'
        ),
        "curl": f"{curl} -F 'name=My model' -F file=@predictions.csv \\\n  {quote(f'{route}/submissions')}",
        "Command line": (
            f"adlbench submit predictions.csv --name 'My model' --site {quote(site)} --benchmark {benchmark}"
        ),
    }
