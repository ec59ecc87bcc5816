// The tag panel keeps the author's unsaved choices as hidden fields of the editor's form. The server draws the rest.
const PAUSE_MS = 350;
const LONGEST_WAIT_MS = 2000;

const panel = document.getElementById("tag-panel");
const form = panel.closest("form");
const choices = panel.querySelector("[data-choices]");
const news = panel.querySelector("[role=status]");
const undoButton = panel.querySelector("[data-undo-last]");
const problem = panel.querySelector("[data-problem]");
const box = document.getElementById("tag-box");
const { tag_domain: domain, tag_domain_was: savedDomain } = form.elements;
const drawn = {};
let asking;
let timer;
let isSaved = false; // nothing has changed since the last save, so no other is on its way
let typingSince = null;
let undo;

const tagOf = (field) => field.value.slice(field.value.indexOf(" ") + 1);
const createChoiceField = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "tag_choice", value });
const isUnsaved = () => choices.children.length > 0 || domain?.value !== savedDomain?.value;
const rows = () => [...panel.querySelectorAll(".tag-suggestions > li:not(.is-leaving)")];

function forget(tags) {
  for (const field of [...choices.children]) if (tags.includes(tagOf(field))) field.remove();
}

function choose(verb, tag, { label = tag, aliases = [], undoVerb } = {}) {
  forget([tag, ...aliases]);
  choices.append(createChoiceField(`${verb} ${tag}`));
  const said = { add: "added", accept: "added", remove: "dismissed", reject: "dismissed" }[verb];
  news.textContent = said ? `${panel.dataset[said]}: ${label}` : "";
  undo = () => choose(undoVerb, tag, { label });
  undoButton.hidden = !undoVerb;
  choices.dispatchEvent(new Event("input", { bubbles: true }));
  redraw();
}

function answer(item, verb) {
  const { tag, label, undo: undoVerb } = item.dataset;
  if (item.contains(document.activeElement)) {
    const neighbour = [item.nextElementSibling, item.previousElementSibling].find((next) => next?.matches(":not(.is-leaving)"));
    (neighbour?.querySelector(`[data-verb=${document.activeElement.dataset.verb}]`) ?? neighbour?.querySelector("button") ?? box).focus({ preventScroll: true });
  }
  item.classList.add("is-leaving");
  delete drawn[item.closest("[data-part]").dataset.part];
  choose(verb, tag, { label, undoVerb, aliases: [...item.querySelectorAll("data")].map((alias) => alias.value) });
}

/** Replace a part, keeping what is open and what has the focus. */
function draw(name, html) {
  if (drawn[name] === html) return;
  drawn[name] = html;
  const part = panel.querySelector(`[data-part=${name}]`);
  const keyOf = (element) => element.closest("[data-tag]").dataset.tag;
  const all = (selector) => [...part.querySelectorAll(selector)];
  const known = all("li[data-tag]").map(keyOf);
  const open = all("details[open]").map(keyOf);
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.innerHTML = html;
  for (const item of all("li[data-tag]")) item.classList.toggle("is-arriving", !known.includes(keyOf(item)));
  for (const details of all("details")) details.open = open.includes(keyOf(details));
  if (focused) {
    const alike = all(focused.dataset.verb ? `[data-verb=${focused.dataset.verb}]` : "summary");
    (alike.find((element) => keyOf(element) === keyOf(focused)) ?? alike[0] ?? box).focus({ preventScroll: true });
  }
}

async function redraw() {
  clearTimeout(timer);
  typingSince = null;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const body = new FormData();
  for (const [name, value] of new FormData(form)) if (typeof value === "string") body.append(name, value);
  body.delete("submission_id"); // a read must not be recorded as a submission
  body.set("post", form.dataset.postId);
  try {
    const drawing = await tagvine.request(panel.dataset.url, { method: "POST", body, signal });
    if (signal.aborted) return;
    if (isSaved) {
      forget(drawing.settled);
      if (domain?.value === drawing.domain) savedDomain.value = drawing.domain;
    }
    for (const [name, html] of Object.entries(drawing.parts)) draw(name, html);
    if (domain) domain.options[0].textContent = drawing.guess;
    problem.hidden = true;
  } catch (error) {
    if (!signal.aborted) Object.assign(problem, { textContent: error.message, hidden: false });
  }
}

// A click leaves the caret in the text, so that the author can type on.
panel.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
panel.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-verb]");
  if (button) answer(button.closest("[data-tag]"), button.dataset.verb);
});
undoButton.addEventListener("click", () => undo());
panel.addEventListener("tag:typed", ({ detail: { tag, label } }) => choose("add", tag, { label }));
panel.addEventListener("tag:browse", () => rows()[0]?.querySelector("button").focus());

panel.addEventListener("keydown", (event) => {
  const row = event.target.closest(".tag-suggestions > li");
  if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const next = rows().indexOf(row) + step;
    (next < 0 ? box : rows()[next]?.querySelector("button"))?.focus();
  } else if (["Delete", "Backspace"].includes(event.key)) {
    if (!event.repeat) answer(row, "reject");
  } else {
    return;
  }
  event.preventDefault();
});

form.addEventListener("input", ({ target }) => {
  if (target !== box) isSaved = false;
  // A save may be on its way with another domain, so even one that is set back must be sent.
  if (target === domain) savedDomain.value = "?";
  if (["tag_domain", "auto_tag"].includes(target.name)) redraw();
  if (["title", "summary", "text"].includes(target.name)) {
    typingSince ??= Date.now();
    clearTimeout(timer);
    timer = setTimeout(redraw, Date.now() - typingSince > LONGEST_WAIT_MS ? 0 : PAUSE_MS);
  }
});
form.addEventListener("post:saved", () => {
  isSaved = true;
  if (isUnsaved()) redraw();
});
form.addEventListener("post:submitted", () => {
  choices.replaceChildren();
  if (domain) savedDomain.value = domain.value;
  redraw();
});
form.addEventListener("editor:snapshot", ({ detail: snapshot }) => {
  snapshot.tagChoices = [...choices.children].map((field) => field.value);
  if (domain?.value !== savedDomain?.value) snapshot.domain = domain.value;
});
form.addEventListener("editor:restored", ({ detail: snapshot }) => {
  choices.replaceChildren(...snapshot.tagChoices.map(createChoiceField));
  if (domain && "domain" in snapshot) domain.value = snapshot.domain;
  redraw();
});
// Autosave keeps a published post's typing aside, but not its tags.
window.addEventListener("beforeunload", (event) => { if (isUnsaved()) event.preventDefault(); });

redraw();
