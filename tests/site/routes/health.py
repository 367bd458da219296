from tests.site.routes.rules import OPEN

ROUTES = [("GET health/live", OPEN), ("GET health/ready", OPEN)]
