"""Which files may be passed over without changing a result."""

import re

from adlbench.errors import InputError
from adlbench.readers.source import HEAD_BYTES, Source

_SYSTEM = re.compile(
    r"(^|/)(__macosx|\.git|\.svn|\.ipynb_checkpoints|__pycache__)/"
    r"|(^|/)(\.ds_store|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock|\.git)[^/]*)$"
)
_DOCUMENT_NAME = re.compile(r"(?<![a-z])(read[ _-]?me|licen[cs]e|copying|citation|changelog)(?![a-z])")
_DOCUMENTS = re.compile(r"\.(md|rst|pdf|docx?|odt|rtf|pptx?|html?|tex|bib|m|py|r|ipynb|sh|asv|fig)")
_PICTURES = re.compile(r"\.(png|jpe?g|gif|bmp|svg|tiff?|webp|heic|eps|mp4|mov|avi)")
_PROSE = ("", ".txt")
_DATA = re.compile(r"\.(csv|tsv|tab|dat|data|mat|xls[xmb]?|ods|parquet|zip|gz|tgz|tar|bz2|xz|7z|rar|db|h5)")
_TIME = re.compile(r"\d:\d\d|\d{9}|\d[-/.]\d\d?[-/.]\d|^[\d\s,;.]{5,}$")


def is_system_file(source: Source) -> bool:
    return _SYSTEM.search(source.name.lower()) is not None


def is_document(source: Source) -> bool:
    """These are never offered to a reader: a README's sample rows are not the home's."""
    name, suffix = source.path.name.lower(), source.path.suffix.lower()
    return bool(_DOCUMENTS.fullmatch(suffix) or (_DOCUMENT_NAME.search(name) and not _DATA.fullmatch(suffix)))


def why_no_loss(source: Source) -> str | None:
    """None if the file may hold data."""
    suffix, lines = source.path.suffix.lower(), [line for line in source.head_lines if line.strip()]
    if _PICTURES.fullmatch(suffix):
        return "a picture, not data"
    if not source.size or (source.head_lines and not lines and source.size <= HEAD_BYTES):
        return "the file is empty"
    timed = sum(_TIME.search(line) is not None for line in lines)
    if lines and 3 * timed < len(lines) and (suffix in _PROSE or not _DATA.fullmatch(suffix)):
        return "text without rows of times"
    return None


def excuse(source: Source) -> str:
    """Why an unrecognised file is no loss. One that may hold data is refused instead."""
    if reason := why_no_loss(source):
        return reason
    raise InputError(
        "this may hold data, but is in no known format; remove it, or save it as CSV with the header "
        "time,sensor,value or start,end,sensor or start,end,activity",
        source.name,
        1 if any(map(str.strip, source.head_lines)) else None,
    )
