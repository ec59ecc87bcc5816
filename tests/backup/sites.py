import zipfile

from tests.support.processes import manage


class Site:
    """A site of its own, reached through its commands."""

    def __init__(self, folder, database_url=""):
        self.folder = folder
        self.variables = {"TAGVINE_DATA_DIR": folder, "DATABASE_URL": database_url}

    def manage(self, *arguments, **options):
        return manage(*arguments, **self.variables | options)

    def content(self):
        self.manage("backup", self.folder / "again.zip")
        return content_of(self.folder / "again.zip")


def fetch_all_pages(client, url):
    """Return an API response's JSON, or for a paginated list the results of all its pages."""
    response = client.get(url)
    assert response.status_code == 200, url
    body = response.json()
    if "results" not in body:
        return body
    return body["results"] + (fetch_all_pages(client, body["next"]) if body["next"] else [])


def content_of(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}
