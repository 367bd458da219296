from typing import NamedTuple


class Rule(NamedTuple):
    """Who gets through."""

    private: set[str]
    public: set[str]


EVERYONE = {"anonymous", "outsider", "teammate", "owner"}
OPEN = Rule(EVERYONE, EVERYONE)
SIGNED_IN = Rule(EVERYONE - {"anonymous"}, EVERYONE - {"anonymous"})
READ = Rule({"owner"}, EVERYONE)
ADD = Rule({"owner"}, EVERYONE - {"anonymous"})
CONTROL = Rule({"owner"}, {"owner", "teammate"})  # the entry is the teammate's
OWNER = Rule({"owner"}, {"owner"})
