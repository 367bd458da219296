"""What a person does on the site."""

from uuid import uuid4

from playwright.sync_api import expect


def sign_up(page):
    page.goto("/")
    page.get_by_role("link", name="Start with your recording").click()
    page.get_by_label("Username").fill(f"ada-{uuid4().hex[:8]}")
    page.get_by_label("Password", exact=True).fill("a long password")
    page.get_by_label("Password (again)").fill("a long password")
    page.get_by_role("button", name="Sign up").click()
    page.wait_for_url("**/uploads/new/")


def upload(page, files, picker="Choose files"):
    page.get_by_label(picker).set_input_files(files)
    page.get_by_role("button", name="Upload").click()


def open_board(page):
    link = page.get_by_role("link", name="Choose models to run")
    expect(link).to_be_visible()
    link.click()
    page.wait_for_url("**/benchmarks/*/")


def launch(page, models, representations):
    for name, wanted in (("models", models), ("representations", representations)):
        for box in page.locator(f"[name={name}]").all():
            box.set_checked(box.get_attribute("value") in wanted)
    with page.expect_navigation():
        page.get_by_role("button", name=f"Launch {len(models) * len(representations)} run").click()


def hover_over_cell(page, true, predicted):
    """The text that the confusion matrix shows there."""
    cells = page.locator("#matrix .nsewdrag")
    cells.scroll_into_view_if_needed()
    box, classes = cells.bounding_box(), page.locator("#matrix .ytick").count()
    cells.hover(
        position={
            "x": box["width"] * (predicted + 0.5) / classes,
            "y": box["height"] * (true + 0.5) / classes,
        }
    )
    return page.locator("#matrix .hovertext")
