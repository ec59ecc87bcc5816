from tests.ontology_admin.conftest import fresh_sandbox, load  # noqa: F401
from tests.surveys.conftest import ask, survey  # noqa: F401
