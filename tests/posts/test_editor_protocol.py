"""Random sessions of two people with two tabs each, through the real views."""

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from posts.models import Post
from tests.posts.editor_tab import EditorTab

TAB_INDEXES = st.integers(0, 3)
EDITS = st.sampled_from(["append", "backspace", "replace", "title", "none"])
LIST_ACTIONS = [["bin", "draft", "publish"], ["draft", "publish"], ["bin", "draft"], ["bin"]]


class EditorProtocol(RuleBasedStateMachine):
    def __init__(self, make_post, clients, api, reader):
        super().__init__()
        self.make_post, self.clients, self.api, self.reader = make_post, clients, api, reader
        self.savepoint = transaction.savepoint_create()
        self.edit_count = 0
        self.post = None

    @initialize(status=st.sampled_from(["private", "published", "draft"]))
    def open_tabs(self, status):
        self.post = self.make_post("Rice", "Rinse the rice twice.", status=status)
        self.tabs = [EditorTab(client, self.post) for client in self.clients for _ in range(2)]
        self.acknowledged = {("Rice", "Rinse the rice twice.")}
        self.is_private = status == "private"
        # Per tab: the stored wording that it last showed, and whether its person unticked Private since.
        self.seen_wording = [self.get_stored_wording()] * 4
        self.has_unticked = [False] * 4

    def get_stored_wording(self):
        return Post.objects.values_list("title", "text").get(pk=self.post.pk)

    def type_into(self, tab, edit):
        self.edit_count += 1
        text, word = tab.fields["text"], f"word{self.edit_count}"
        changes = {"append": f"{text} {word}", "backspace": text[:-2], "replace": word}
        tab.fields |= {"title": word} if edit == "title" else {"text": changes.get(edit, text)}

    def send(self, index, action, is_response_lost):
        tab, before = self.tabs[index], self.get_stored_wording()
        typed, is_ticked = (tab.fields["title"], tab.fields["text"]), bool(tab.fields["is_private"])
        was_public = Post.objects.get(pk=self.post.pk).is_public
        result = tab.send(action, is_response_lost)
        assert result["status_code"] in (200, 409)
        after = self.get_stored_wording()
        # A field that was not typed in may be merged with another person's, so the two are recorded separately.
        self.acknowledged |= {(typed[0], None), (None, typed[1]), after}
        assert after == before or before == self.seen_wording[index], (
            "A save replaced wording that its tab never showed."
        )
        if result.get("is_saved") or result.get("is_applied"):
            self.seen_wording[index] = after
            if is_ticked or self.has_unticked[index]:
                self.is_private = is_ticked
            self.has_unticked[index] &= is_response_lost
        elif action != "autosave" and not is_response_lost:
            self.seen_wording[index] = after  # the conflict shows it
        assert was_public or action == "publish" or not Post.objects.get(pk=self.post.pk).is_public

    @rule(index=TAB_INDEXES, edits=st.lists(EDITS, min_size=1, max_size=3), is_response_lost=st.booleans())
    def type_and_autosave(self, index, edits, is_response_lost):
        for edit in edits:
            self.type_into(self.tabs[index], edit)
            self.send(index, "autosave", is_response_lost)

    @rule(
        index=TAB_INDEXES, edit=EDITS, toggles_private=st.booleans(), button=st.integers(0, 1), count=st.integers(1, 2)
    )
    def press_button(self, index, edit, toggles_private, button, count):
        """A `count` of 2 presses again, as a person does after a conflict."""
        tab = self.tabs[index]
        self.type_into(tab, edit)
        if toggles_private:
            self.has_unticked[index] = bool(tab.fields["is_private"])
            tab.fields["is_private"] = "" if self.has_unticked[index] else "on"
        for _ in range(count):
            self.send(index, list(tab.actions.values())[button % len(tab.actions)], is_response_lost=False)

    @rule(index=TAB_INDEXES)
    def go_back(self, index):
        self.tabs[index].go_back()

    @rule(index=TAB_INDEXES)
    def reload(self, index):
        self.tabs[index].load()
        self.seen_wording[index], self.has_unticked[index] = self.get_stored_wording(), False

    @rule(index=TAB_INDEXES, offset=st.integers(1, 3), edit=EDITS)
    def save_over_a_change_of_privacy(self, index, offset, edit):
        """Random steps seldom line up into this sequence, which is the one that can leak."""
        other_index = (index + offset) % 4
        self.reload(other_index)
        self.press_button(other_index, "none", toggles_private=True, button=0, count=1)
        self.press_button(index, edit, toggles_private=False, button=0, count=2)

    @rule(index=TAB_INDEXES, actions=st.sampled_from(LIST_ACTIONS))
    def use_the_list(self, index, actions):
        for action in actions:
            self.tabs[index].client.post("/studio/posts/", {"ids": self.post.pk, "action": action})

    @invariant()
    def private_post_is_not_public(self):
        if self.is_private:
            assert self.reader.get(f"/api/v1/posts/{self.post.pk}/").status_code == 404

    def list_recoverable_wording(self):
        url = f"/api/v1/posts/{self.post.pk}/revisions/"
        for revision in self.api.get(url, {"limit": 100}).json()["results"]:
            earlier_steps = range(len(revision["steps"]) - 1)
            for each in [
                revision,
                *(self.api.get(f"{url}{revision['id']}/?step={step}").json() for step in earlier_steps),
            ]:
                yield from [(each["title"], each["text"]), (each["title"], None), (None, each["text"])]

    def teardown(self):
        """Revisions are never deleted, so checking them at the end covers every step."""
        try:
            assert not self.post or self.acknowledged <= set(self.list_recoverable_wording())
        finally:
            transaction.savepoint_rollback(self.savepoint)


def test_no_acknowledged_text_is_lost_and_nothing_private_is_published_unasked(
    make_post, client_for, api_for, author, editor
):
    clients = [client_for(author), client_for(editor)]
    run_state_machine_as_test(
        lambda: EditorProtocol(make_post, clients, api_for(author), api_for(None)),
        settings=settings(max_examples=25, stateful_step_count=12),
    )
