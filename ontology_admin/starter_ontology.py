from pathlib import Path

from common.models import User
from ontology_admin.engine.records import Vocabulary
from ontology_admin.importing import Imported, import_vocabulary

FOLDER = Path(__file__).parent / "starter"


def install(user: User | None = None) -> Imported:
    """Import the starter ontology. Its files link to each other, so they come in as one."""
    from ontology_admin.engine.reading import read_vocabulary

    records = {uri: r for path in sorted(FOLDER.glob("*.ttl")) for uri, r in read_vocabulary(path).records.items()}
    return import_vocabulary(Vocabulary(records), "the starter ontology", user)
