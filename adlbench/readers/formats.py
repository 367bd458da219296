"""Every format, in the order in which files are offered to them: the most particular first."""

from adlbench.readers.part import Format
from adlbench.registry import Registry

FORMATS: Registry[Format] = Registry(
    "format",
    {
        "kasteren-mat": "adlbench.readers.kasteren:MATLAB",
        "kasteren-text": "adlbench.readers.kasteren:TEXT",
        "mit": "adlbench.readers.mit:FORMAT",
        "ordonez": "adlbench.readers.ordonez:FORMAT",
        "ucami": "adlbench.readers.ucami:FORMAT",
        "aras": "adlbench.readers.aras:FORMAT",
        "home-assistant": "adlbench.readers.home_assistant:FORMAT",
        "pyadlml": "adlbench.readers.pyadlml:FORMAT",
        "casas": "adlbench.readers.casas:FORMAT",
        "workbook": "adlbench.readers.sheets:WORKBOOK",
        "parquet": "adlbench.readers.sheets:PARQUET",
        "csv": "adlbench.readers.delimited:CSV",
    },
)
