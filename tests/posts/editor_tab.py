"""An editor tab without a browser: it exchanges with the real views what autosave.js and editor-history.js do."""

import uuid

from lxml import html


def read_fields(markup):
    """Return what a browser would submit for the fields in `markup`. An unticked checkbox is blank."""
    fields = {}
    for field in html.fromstring(f"<div>{markup}</div>").xpath("//input[@name] | //textarea[@name] | //select[@name]"):
        if field.get("type") == "checkbox":
            fields[field.name] = "on" if field.checked else ""
        elif field.tag == "textarea":
            fields[field.name] = field.value.removeprefix("\n")
        elif field.get("type") != "file":
            fields[field.name] = field.value or ""
    return fields


class EditorTab:
    def __init__(self, client, post=None):
        self.client = client
        self.url = f"/studio/posts/{post.pk}/" if post else "/studio/posts/new/"
        self.load()

    def load(self, query=""):
        self.tab_id = uuid.uuid4().hex
        self.page = self.client.get(self.url + query).text
        document = html.fromstring(self.page)
        fields = read_fields(html.tostring(document.get_element_by_id("post-form"), encoding="unicode"))
        self.fields = {name: value for name, value in fields.items() if not name.startswith("tag_")}
        self.actions = {button.text: button.get("value") for button in document.xpath("//button[@form='post-form']")}
        return self

    def go_back(self):
        """Leave and return: the page is fetched again, and every field is restored over it."""
        fields = self.fields
        self.load().fields = fields

    def send(self, action, is_response_lost=False, **fields):
        """Return the response's JSON, with its `status_code`. `fields` are typed first."""
        self.fields |= fields
        data = self.fields | {"action": action, "tab_id": self.tab_id}
        response = self.client.post(self.url, data, headers={"Accept": "application/json"})
        result = response.json() | {"status_code": response.status_code}
        self.fields.pop("cover_file", None)
        if response.status_code == 200 and not is_response_lost:
            parts = result.get("parts", {})
            self.url = result.get("url", self.url)
            self.fields |= result["fields"] | read_fields(parts.get("state", "") + parts.get("settings", ""))
            if "actions" in parts:
                buttons = html.fromstring(f"<div>{parts['actions']}</div>").iter("button")
                self.actions = {button.text: button.get("value") for button in buttons}
        return result

    def autosave(self, **fields):
        return self.send("autosave", **fields)

    def press(self, label, **fields):
        return self.send(self.actions[label], **fields)
