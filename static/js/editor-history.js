// Restores the editor after Back or Forward. The fields come back together with the version that they were typed
// into, so that saving them over someone else's change gives a conflict.
const KEY_PREFIX = "editor:";
const MAX_SNAPSHOTS = 20;

const form = document.getElementById("post-form");
const notices = document.querySelector("[data-editor-part=notices]");
const key = history.state?.snapshotKey ?? `${KEY_PREFIX}${Date.now()}`;
let hasEdits = "refused" in form.dataset;

const isTracked = (field) => field.name && !field.name.startsWith("tag_") && field.name !== "csrfmiddlewaretoken" && !field.matches("button, [type=file]");
const listFields = () => [...form.elements].filter(isTracked);
const emit = (name, detail) => form.dispatchEvent(new CustomEvent(name, { detail }));

function storeSnapshot() {
  // A page with no edits has no `fields`, and so comes back as the post now is.
  const snapshot = { path: location.pathname };
  if (hasEdits) snapshot.fields = Object.fromEntries(listFields().map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]));
  if (form.elements.is_conflict.value) snapshot.notices = notices.innerHTML;
  emit("editor:snapshot", snapshot);
  sessionStorage.removeItem(key);
  const olderKeys = Object.keys(sessionStorage).filter((name) => name.startsWith(KEY_PREFIX)).sort();
  while (olderKeys.length >= MAX_SNAPSHOTS) sessionStorage.removeItem(olderKeys.shift());
  for (;;) {
    try {
      return sessionStorage.setItem(key, JSON.stringify(snapshot));
    } catch {
      if (!olderKeys.length) return; // over the quota by itself; the server's autosave remains
      sessionStorage.removeItem(olderKeys.shift());
    }
  }
}

function restoreSnapshot() {
  const snapshot = JSON.parse(sessionStorage.getItem(key));
  if (snapshot?.path !== location.pathname) return;
  if (snapshot.fields) {
    hasEdits = true;
    if (snapshot.notices) notices.innerHTML = snapshot.notices;
    else if (snapshot.fields.loaded_autosave !== form.elements.loaded_autosave.value) notices.querySelector("[data-loaded-autosave]")?.remove();
    for (const field of listFields()) {
      const value = snapshot.fields[field.name];
      if (value === undefined) continue;
      if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value));
      field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
  }
  emit("editor:restored", snapshot);
}

/** Safari resets an autocomplete="off" form to its defaults when it takes the page from the back-forward cache. */
function copyValuesToDefaults() {
  for (const field of listFields()) {
    if (field.options) for (const option of field.options) option.defaultSelected = option.selected;
    else if (field.type === "checkbox") field.defaultChecked = field.checked;
    else field.defaultValue = field.value;
  }
}

history.replaceState({ ...history.state, snapshotKey: key }, "");
form.addEventListener("input", ({ target }) => { hasEdits ||= Boolean(isTracked(target)); });
form.addEventListener("submit", () => { hasEdits = true; });
document.addEventListener("visibilitychange", () => document.hidden && storeSnapshot());
window.addEventListener("pagehide", () => {
  storeSnapshot();
  copyValuesToDefaults();
});
// After every module has run, as the tag panel restores its own fields.
document.addEventListener("DOMContentLoaded", () => {
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward" || document.wasDiscarded) restoreSnapshot();
});
