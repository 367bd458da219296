"""The command, and the Python lines, that compute a run again from its dataset's download."""

import shlex
from typing import Any

from django.utils.text import slugify

from adlbench.errors import InputError
from adlbench.method import Method
from adlbench.protocols import Protocol
from adlbench.registry import MODELS
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.parameter_forms import listed
from benchmark_site.challenges.models import challenge_of

LONGEST_COMMAND = 100_000  # bytes; Linux refuses an argument of over 128 KiB
LINE = 100
SINGLE_OPTIONS = ("slice_seconds", "day_cut_hour", "split", "folds", "resident", "metric")


def reproduction(entry: Entry) -> dict[str, Any]:
    """`command` is None where only Python can say the run. With neither, `note` says why."""
    nothing = {"file": None, "command": None, "python": None}
    if entry.method is None:
        return nothing | {"note": "A submission’s predictions were made elsewhere."}
    if challenge_of(entry.benchmark):
        return nothing | {"note": "Its scores need the test days’ labels, which the download lacks."}
    method, dataset = entry.run_method(), entry.benchmark.dataset
    try:
        current = _resolved(method, method.parameters)
    except InputError as error:
        return nothing | {"note": f"This version of ADLBench cannot compute it again: {error}."}
    usual = MODELS[method.model].parameter_class().model_dump(mode="json")
    parameters = _changed(method.parameters, usual)
    rules = entry.benchmark.protocol["rules"]
    protocol = {"rules": rules} | _changed(
        entry.benchmark.protocol, Protocol(rules=rules).model_dump(mode="json")
    )
    file = f"{slugify(dataset.name)[:60] or f'dataset-{dataset.pk}'}-parquet.zip"
    changed = "The model or the representation has changed since this run, so the scores may differ."
    return {
        "file": file,
        "command": command(file, current, parameters, protocol),
        "python": python(file, current, parameters, protocol),
        "note": "" if current == method else changed,
    }


def _resolved(method: Method, parameters: dict[str, Any]) -> Method:
    return Method.resolve(method.model, method.representation, parameters, method.online, method.seed)


def _changed(values: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in usual or value != usual[key]}


def command(file: str, method: Method, parameters: dict[str, Any], protocol: dict[str, Any]) -> str | None:
    """For a POSIX shell. A value is joined to its option by `=`, so that a leading dash means nothing."""
    settings = {key: ",".join(map(str, listed(value))) for key, value in parameters.items()}
    if not (_reads_back(method, settings) and _fits_options(protocol)):
        return None
    options: list[tuple[str, object]] = [("model", method.model)]
    options += [("representation", method.representation)] * MODELS[method.model].uses_features
    options += [("seed", method.seed), ("protocol", protocol["rules"])]
    options += [(key.replace("_", "-"), protocol[key]) for key in SINGLE_OPTIONS if key in protocol]
    options += [
        (key.replace("_", "-"), ",".join(protocol[key])) for key in ("test_days", "ignore") if key in protocol
    ]
    options += [("merge", f"{name}={','.join(ids)}") for name, ids in protocol.get("merge", {}).items()]
    options += [("threshold", f"{key}={value}") for key, value in protocol.get("thresholds", {}).items()]
    options += [("set", f"{key}={text}") for key, text in settings.items()]
    words = [shlex.quote(file), *["--online"] * method.online]
    words += [f"--{name}={shlex.quote(str(value))}" for name, value in options]
    lines = ["adlbench evaluate"]
    for word in words:
        if len(lines[-1]) + len(word) > LINE:
            lines.append(" ")
        lines[-1] += f" {word}"
    text = " \\\n".join(lines)
    # A page, a clipboard or a terminal would change other control characters, or obey them.
    return text if text.replace("\n", "").isprintable() and len(text.encode()) <= LONGEST_COMMAND else None


def _reads_back(method: Method, settings: dict[str, str]) -> bool:
    """`--set` cannot list texts to tune, for one."""
    from_text = MODELS[method.model].parameter_class.from_text
    try:
        return _resolved(method, {key: from_text(key, text) for key, text in settings.items()}) == method
    except InputError:
        return False


def _fits_options(protocol: dict[str, Any]) -> bool:
    """The options split lists at commas and pairs at the first `=`, and have no way to escape either."""
    merge = protocol.get("merge", {})
    items = [*protocol.get("ignore", ()), *(member for members in merge.values() for member in members)]
    return (
        protocol.keys() <= {"rules", "test_days", "ignore", "merge", "thresholds", *SINGLE_OPTIONS}
        and not any("," in item for item in items)
        and not any("=" in key for key in [*merge, *protocol.get("thresholds", {})])
    )


def python(file: str, method: Method, parameters: dict[str, Any], protocol: dict[str, Any]) -> str:
    options = {"protocol": protocol, "parameters": parameters, "online": method.online, "seed": method.seed}
    return "\n".join(
        [
            "import adlbench",
            "",
            "result = adlbench.evaluate(",
            f"    adlbench.read({file!r}),",
            f"    {method.model!r},",
            f"    {method.representation!r},",
            *(f"    {name}={value!r}," for name, value in options.items()),
            ")",
            "print(result)",
        ]
    )
