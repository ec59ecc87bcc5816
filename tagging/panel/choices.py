"""The panel's fields in the editor's form."""

from django.http import QueryDict

from tagging.assignments import TagChoices

# Each value is a verb, a space, and a URI or a label. The last one for a tag counts.
CHOICE = "tag_choice"
TYPED = "tag_typed"
DOMAIN = "tag_domain"
DOMAIN_SHOWN = "tag_domain_was"

ADD, ACCEPT, REMOVE, REJECT, RESET = VERBS = "add", "accept", "remove", "reject", "reset"


def read_verbs(data: QueryDict) -> dict[str, str]:
    """Each tag that was clicked, with the last thing that was asked for it."""
    verbs: dict[str, str] = {}
    for choice in data.getlist(CHOICE):
        verb, _, tag = choice.replace("\0", "").partition(" ")
        if verb in VERBS and (tag := tag.strip()):
            verbs.pop(tag, None)
            verbs[tag] = verb
    return verbs


def read_typed(data: QueryDict) -> dict[str, str]:
    """What was typed with no JavaScript, a tag a line."""
    lines = data.get(TYPED, "").replace("\0", "").splitlines()
    return {tag: ADD for line in lines if (tag := line.strip())}


def read_domain(data: QueryDict) -> str | None:
    """Only a change counts, so that a save does not put back what a colleague has corrected."""
    domain = data.get(DOMAIN)
    return None if domain is None or domain == data.get(DOMAIN_SHOWN) else domain.replace("\0", "")


def read_choices(data: QueryDict) -> TagChoices:
    verbs = read_verbs(data) | read_typed(data)

    def having(*wanted: str) -> list[str]:
        return [tag for tag, verb in verbs.items() if verb in wanted]

    return TagChoices(
        add=having(ADD, ACCEPT),
        remove=having(REMOVE, REJECT),
        reset=having(RESET),
        suggested=having(ACCEPT, REJECT),
        domain=read_domain(data),
    )
