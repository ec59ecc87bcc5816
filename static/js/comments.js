// Paging and posting replace only the comments, so that a video keeps playing. Without this they reload the page.

const section = () => document.getElementById("comments");
const textareas = (within) => within.querySelectorAll("form textarea");
const purpose = (form) => `${form.action} ${form.elements.parent?.value}`;
// Reading on must not cost someone a half-written comment, reply or edit.
const drafts = new Map();

async function show(url, form) {
  if (section().ariaBusy) return;
  section().ariaBusy = "true";
  try {
    const response = await fetch(url, form && { method: "POST", body: new URLSearchParams(new FormData(form)) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("comments");
    if (fresh) replace(fresh, new URL(url), form);
    else if (form && response.redirected && section().dataset.signedOut) window.tagvine.toast(section().dataset.signedOut);
    else if (response.ok) location.assign(response.url);
    else window.tagvine.toast(page.querySelector("main p")?.textContent ?? response.statusText);
  } catch {
    window.tagvine.toast(section().dataset.offline);
  } finally {
    section().ariaBusy = null;
  }
}

// A draft of an edit keeps the version that it started from, so that the server can detect a conflict.
function saveDraft(field) {
  const isUnchanged = field.value === field.defaultValue && !section().querySelector(".notice.error");
  if (isUnchanged) drafts.delete(purpose(field.form));
  else drafts.set(purpose(field.form), { text: field.value, version: field.form.elements.version?.value });
}

function restoreDraft(field) {
  const draft = drafts.get(purpose(field.form));
  if (!draft) return;
  field.value = draft.text;
  if (draft.version) field.form.elements.version.value = draft.version;
}

function replace(fresh, url, sent) {
  textareas(section()).forEach(saveDraft);
  if (sent) drafts.delete(purpose(sent));
  section().replaceWith(fresh);
  textareas(fresh).forEach(restoreDraft);
  const place = document.getElementById(url.hash.slice(1)) ?? fresh;
  const field = place.matches(".comment") && place.querySelector("textarea, #report-reason");
  (field || place).focus({ preventScroll: true });
  place.scrollIntoView({ block: place === fresh && fresh.offsetHeight > innerHeight ? "start" : "nearest" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("#comments a[data-stay]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("#comments")) return;
  event.preventDefault();
  show(form.action, form);
});
