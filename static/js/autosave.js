// Saves the editor's form, shortly after typing pauses and when a button is pressed. A failed save never leaves the page.
const PAUSE_MS = 2000;
const LONGEST_WAIT_MS = 20000;
const RETRY_MS = 10000;
const STATUS_POLL_MS = 3000;
const MIN_TIMEOUT_MS = 30000;
const SLOWEST_BYTES_PER_MS = 5;

const form = document.getElementById("post-form");
const state = document.getElementById("save-state");
const settings = document.getElementById("post-settings");
const tabId = crypto.getRandomValues(new Uint8Array(16)).reduce((hex, byte) => hex + byte.toString(16).padStart(2, "0"), "");
const unsavedFields = new Set(); // acknowledged or not, these wait for a button. The tag panel tracks its own.
let editedFields = new Set(); // since the last request was sent
let isDirty = "refused" in form.dataset;
let dirtySince = 0;
let autosaving = null;
let isSubmitting = false;
let timer;

const getPart = (name) => document.querySelector(`[data-editor-part=${name}]`);
const emit = (name, detail) => form.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));

function showState(message, failed = false) {
  state.textContent = message;
  state.classList.toggle("failed", failed);
}

function replaceParts(parts = {}) {
  const getOriginals = () => getPart("links").querySelector("details");
  const wasOpen = getOriginals()?.open;
  for (const [name, html] of Object.entries(parts)) getPart(name).innerHTML = html;
  if (wasOpen && getOriginals()) getOriginals().open = true;
  emit("editor:rendered");
}

function buildBody(action) {
  const body = new FormData(form);
  body.set("action", action);
  body.set("tab_id", tabId);
  // A half-typed date reads as blank, which would clear the stored one.
  if (form.elements.published_at.validity.badInput) body.set("published_at", "incomplete");
  isDirty = false;
  editedFields = new Set();
  return body;
}

/** Post `body`, and apply the response's id, fields and parts to the page. */
async function postForm(body) {
  const byteCount = [...body.values()].reduce((sum, value) => sum + (value.size ?? value.length), 0);
  const signal = AbortSignal.timeout(Math.round(MIN_TIMEOUT_MS + byteCount / SLOWEST_BYTES_PER_MS));
  const result = await tagvine.request(location.href, { method: "POST", body, signal }).catch((error) => {
    throw error.status === 404 ? Object.assign(error, { message: state.dataset.deleted }) : error;
  });
  if (!result?.status) throw new Error(document.querySelector("[data-offline]").dataset.offline); // a proxy's own page
  if (result.id) {
    form.dataset.postId = result.id;
    history.replaceState(history.state, "", result.url);
  }
  for (const [name, value] of Object.entries(result.fields)) form.elements[name].value = value;
  replaceParts(result.parts);
  return result;
}

function scheduleAutosave(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => { if (!isSubmitting) autosaving ??= autosave().finally(() => { autosaving = null; }); }, milliseconds);
}

async function autosave() {
  const body = buildBody("autosave");
  body.delete("cover_file");
  try {
    const result = await postForm(body);
    for (const name of result.saved_fields) if (!editedFields.has(name)) unsavedFields.delete(name);
    if (result.status !== form.dataset.status) refreshStatus();
    emit("post:saved");
    if (isDirty) scheduleAutosave(PAUSE_MS);
    else if (unsavedFields.size || body.get("is_conflict")) showState(state.dataset.unsaved);
    else showState(result.is_applied ? state.dataset.draftSaved : state.dataset.typingKept);
  } catch (error) {
    const isRejected = [400, 404, 409].includes(error.status);
    if (isDirty || !isRejected) scheduleAutosave(isRejected ? PAUSE_MS : RETRY_MS);
    isDirty = true;
    showState(error.message, true);
  }
}

/** The response replaces the fields, so an edit made while it is on its way would be lost. */
function lockForm(isLocked) {
  isSubmitting = isLocked;
  for (const field of form.querySelectorAll(".sheet > textarea")) field.readOnly = isLocked;
  for (const part of form.querySelectorAll(".toolbar, .stack")) part.inert = isLocked;
}

async function submitForm(action) {
  lockForm(true);
  showState(state.dataset.saving);
  await autosaving; // it raises the version that this request must carry
  clearTimeout(timer);
  const body = buildBody(action);
  if (document.querySelector("[data-uploading-video]")) body.set("is_uploading", "yes");
  try {
    const result = await postForm(body);
    form.dataset.status = result.status;
    showState(result.message, !result.is_saved);
    if (result.is_saved) {
      unsavedFields.clear();
      emit("post:submitted");
      if (result.next_url) location.assign(result.next_url);
    } else {
      isDirty = true;
      settings.open = true;
      const error = settings.querySelector(".errorlist");
      if (error && !form.elements.is_conflict.value) error.scrollIntoView({ block: "center" });
      else scrollTo({ top: 0 });
    }
  } catch (error) {
    isDirty = true;
    showState(`${state.dataset.notSaved} ${error.message}`, true);
    scheduleAutosave(RETRY_MS);
  }
  lockForm(false);
}

/** Show a status that a job has changed. The version stays, so another person's save still gives a conflict. */
async function refreshStatus() {
  const version = form.elements.version.value;
  const result = await tagvine.request(location.pathname).catch(() => null);
  if (!result?.parts || isSubmitting || version !== form.elements.version.value) return;
  const { status, waiting, actions } = result.parts;
  if (result.status !== form.dataset.status) replaceParts({ status, actions });
  if (getPart("waiting").textContent.trim() !== new DOMParser().parseFromString(waiting, "text/html").body.textContent.trim()) replaceParts({ waiting });
  form.dataset.status = result.status;
}

function markEdited(name) {
  if (!isDirty) dirtySince = Date.now();
  isDirty = true;
  if (name && !name.startsWith("tag_") && name !== "time_zone") for (const names of [unsavedFields, editedFields]) names.add(name);
  const hasFailed = state.classList.contains("failed");
  if (!hasFailed) showState(state.dataset.unsaved);
  scheduleAutosave(Date.now() - dirtySince > LONGEST_WAIT_MS && !hasFailed ? 0 : PAUSE_MS);
}

form.addEventListener("input", ({ target }) => {
  if (!target.matches("[role=combobox], #pictures")) markEdited(target.name);
});

form.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  if (!isSubmitting) submitForm(event.submitter?.value ?? "");
});

form.addEventListener("editor:snapshot", ({ detail: snapshot }) => Object.assign(snapshot, { isDirty: isDirty || !!autosaving, unsavedFields: [...unsavedFields] }));
form.addEventListener("editor:restored", ({ detail: snapshot }) => {
  if (snapshot.fields && (snapshot.isDirty || snapshot.unsavedFields.length)) [null, ...snapshot.unsavedFields].forEach(markEdited);
});

// On a Thai keyboard the key is not a Latin letter, so its place counts.
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && !event.altKey && (event.key === "s" || (event.code === "KeyS" && !/^[a-z]$/i.test(event.key)))) {
    event.preventDefault();
    scheduleAutosave(0);
  }
});

window.addEventListener("beforeunload", (event) => {
  if (isDirty || autosaving || unsavedFields.size) event.preventDefault();
});

setInterval(() => { if (document.querySelector("[data-waiting]") && !document.hidden) refreshStatus(); }, STATUS_POLL_MS);
document.querySelector(".video-panel")?.addEventListener("htmx:beforeOnLoad", ({ detail }) => { // removing a video unpublishes its post
  if (detail.requestConfig.verb === "post") refreshStatus();
});
form.noValidate = true; // the server and editor-date.js report errors beside the fields
if ("collapsed" in settings.dataset) settings.open = false;
