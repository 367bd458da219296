from tests.site.routes.rules import READ

CELL = {"true": "idle", "predicted": "idle"}

ROUTES = [
    ("GET entries/{}/episodes/", READ, CELL),
    ("GET entries/{}/timeline/", READ),
    ("GET api/v1/entries/{}/confusion", READ),
    ("GET api/v1/entries/{}/activities", READ),
    ("GET api/v1/entries/{}/days", READ),
    ("GET api/v1/entries/{}/events", READ),
    ("GET api/v1/entries/{}/episodes", READ, CELL),
    ("GET api/v1/entries/{}/timeline", READ),
    ("GET api/v1/entries/{}/configuration", READ),
]
