"""Every format, in the order in which files are offered to them: the most particular first."""

from adlbench.readers.part import Format
from adlbench.registry import Registry

FORMATS: Registry[Format] = Registry(
    "format",
    {
        "kasteren-mat": "adlbench.readers.kasteren:MATLAB",
        "kasteren-text": "adlbench.readers.kasteren:TEXT",
        "csv": "adlbench.readers.delimited:CSV",
    },
)
