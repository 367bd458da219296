import re

from tests.conftest import ROOT


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_the_docs_leads_somewhere():
    links = [
        (page, *link.partition("#")[::2])
        for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    ]
    broken = [
        (page.name, path, anchor)
        for page, path, anchor in links
        if not (target := page.parent / (path or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert (bool(links), broken) == (True, [])
