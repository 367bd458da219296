from typing import NamedTuple


class Rule(NamedTuple):
    """Who gets through, among those with whom nothing is shared. The rest follows from that."""

    private: set[str]
    public: set[str]
    editors: bool = False  # they get through where viewers do not

    def lets_in(self, name, visibility):
        if name not in GUESTS:
            return name in (self.public if visibility == "public" else self.private)
        # What even the owner gets only on a public dataset, sharing does not open.
        opened = visibility == "public" or (visibility == "shared" and "owner" in self.private)
        if opened and name == "editor" and self.editors:
            return True
        return GUESTS[name] in (self.public if opened else self.private)

    def sees(self, name, visibility):
        """Whether they may know that the thing exists."""
        return READ.lets_in(name, visibility)


class LiveRule(NamedTuple):
    """A live home has guests of its own, and follows no dataset."""

    people: set[str]

    def lets_in(self, name, visibility):
        return name in self.people

    def sees(self, name, visibility):
        return name in WATCH.people


# On a shared dataset, each guest may do what this person may on a public one.
GUESTS = {"viewer": "outsider", "editor": "outsider", "link holder": "anonymous"}
EVERYONE = {"anonymous", "outsider", "teammate", "owner"}
OPEN = Rule(EVERYONE, EVERYONE)
SIGNED_IN = Rule(EVERYONE - {"anonymous"}, EVERYONE - {"anonymous"})
READ = Rule({"owner"}, EVERYONE)
ADD = Rule({"owner"}, EVERYONE - {"anonymous"})
CONTROL = Rule({"owner"}, {"owner", "teammate"}, editors=True)  # the entry is the teammate's
EDIT = Rule({"owner"}, {"owner"}, editors=True)
OWNER = Rule({"owner"}, {"owner"})
WATCH = LiveRule({"owner", "editor", "viewer"})
ANNOTATE = LiveRule({"owner", "editor"})
KEEP_HOUSE = LiveRule({"owner"})
