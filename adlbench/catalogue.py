"""The field's public data sets: those that may be downloaded, and where to ask for the others."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

from adlbench.errors import ADLBenchError

REPOSITORY = "https://github.com/tim0306/activityrecognition"
_FILES = (
    "https://raw.githubusercontent.com/tim0306/activityrecognition/3a03abc8ad00f932b90a5ed500b1cf8001496f4d"
)
PATIENCE = 15  # seconds without an answer

# SHA-256 of each house's files, which lie in codeFramework/datasets/houseX/ and end in HouseX.mat.
KASTEREN = {
    "A": {
        "actStruct": "39f2fad77a9778bf80086df56c5e203bc004346cf4bb82364cf030835dd56120",
        "senseandactLabels": "0783a1c044b632b5b80e3f133adc086eb3abacbd79feb31bda4dcc8c00345555",
        "sensorStruct": "fb97504f75ef05f99de3b37bcb3f370cf7c738bf1bfae8a17f2a41d325f4b1a1",
    },
    "B": {
        "actStruct": "2fc1ecdd04ec8f6ab7b31971734352e7d5f27208c6a5f28ddcf9c7651c2e6867",
        "senseandactLabels": "b40eab783bbd3f87350583138e653dff442c4fcd846efb20e0afe0f36bfd7294",
        "sensorStruct": "bd35e039ba06fafc8c1561f28d4d69fc8bff70cc9c0844b30377aae3e6e88f9c",
    },
    "C": {
        "actStruct": "8e0f780fd1668493faef71d8d488b1bb9f729ea8081a6bf32ae17dbadc153c31",
        "senseandactLabels": "aaa848cdb4b59555892a1d44627d1ece6a55b8ea2fd0c5b55ff3329531f299b1",
        "sensorStruct": "990e89bf4ad218c4f484d39c230b8893ad69340ec69b4ec1b6ed6a313af2ff66",
    },
}


class Listing(NamedTuple):
    name: str
    credit: str
    about: str
    address: str
    terms: str


ELSEWHERE = (
    Listing(
        "Ordóñez",
        "Ordóñez, de Toledo and Sanchis, Sensors 13, 2013",
        "Two homes with binary sensors.",
        "https://archive.ics.uci.edu/dataset/271",
        "Cite the paper; no commercial use.",
    ),
    Listing(
        "MIT",
        "Munguia Tapia, MIT, 2003",
        "Two homes with about 70 sensors each.",
        "http://courses.media.mit.edu/2004fall/mas622j/04.projects/home/",
        "None stated.",
    ),
    Listing(
        "UCAmI Cup",
        "Espinilla, Medina and Nugent, Proceedings 2(19) 1267, 2018",
        "24 activities, with binary, proximity, floor and acceleration data.",
        "https://ceatic.ujaen.es/ujami",
        "None stated.",
    ),
    Listing(
        "ARAS",
        "Alemdar, Ertan, Incel and Ersoy, Pervasive Health 2013",
        "Two homes with two residents each, second by second.",
        "https://cmpe.boun.edu.tr/aras",
        "None stated.",
    ),
    Listing(
        "CASAS",
        "WSU CASAS; Cook and Schmitter-Edgecombe, 2009",
        "Many homes, some with months of events.",
        "https://casas.wsu.edu/datasets",
        "Cite the authors.",
    ),
)


def download_kasteren(house: str, folder: Path) -> Path:
    """Put a house's files in a folder of its own under `folder`, unless they are there and intact."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    base = (os.environ.get("ADLBENCH_KASTEREN_URL") or _FILES).rstrip("/")
    folder /= f"house{house}"
    for stem, checksum in KASTEREN[house].items():
        name = f"{stem}House{house}.mat"
        url = f"{base}/codeFramework/datasets/{folder.name}/{name}"
        try:
            pooch.retrieve(
                url, f"sha256:{checksum}", name, folder, downloader=pooch.HTTPDownloader(timeout=PATIENCE)
            )
        except OSError as error:  # which requests' errors are too
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"status {status}" if status else error.strerror or type(error).__name__
            raise ADLBenchError(f"{name} could not be downloaded ({cause}); try again later") from error
        except ValueError as error:
            raise ADLBenchError(f"{name} arrived with the wrong checksum, so it was thrown away") from error
    return folder
