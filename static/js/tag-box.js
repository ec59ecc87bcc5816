// The box that completes tags from every label. Enter takes what was typed as one tag, commas and all.
const PAUSE_MS = 80;

const box = document.getElementById("tag-box");
const list = document.getElementById("tag-options");
let options = [];
let active = -1;
let asking;
let timer;

const typed = () => box.value.trim().replace(/\s+/g, " ");
const element = (name, textContent) => Object.assign(document.createElement(name), { textContent });
const tell = (name, detail) => box.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));

function show(found) {
  options = found;
  list.replaceChildren(...options.map(({ label, note }, at) => {
    const item = Object.assign(element("li", label), { id: `tag-option-${at}`, role: "option" });
    item.append(element("small", note));
    return item;
  }));
  list.hidden = !options.length;
  box.ariaExpanded = String(!list.hidden);
  activate(options.findIndex((option) => option.isExact));
}

function activate(at) {
  active = at;
  [...list.children].forEach((item, place) => { item.ariaSelected = String(place === at); });
  if (at < 0) return box.removeAttribute("aria-activedescendant");
  box.setAttribute("aria-activedescendant", list.children[at].id);
  list.children[at].scrollIntoView({ block: "nearest" });
}

function stopAsking() {
  clearTimeout(timer);
  asking?.abort();
}

function close() {
  stopAsking();
  show([]);
}

function take(option) {
  box.value = "";
  close();
  for (const tag of option.tags) tell("tag:typed", { tag, label: option.label });
}

async function complete() {
  const text = typed();
  const { signal } = (asking = new AbortController());
  // With no answer, the typed text can still be added.
  const answer = await tagvine.request(`${box.dataset.url}?q=${encodeURIComponent(text)}`, { signal }).catch(() => null);
  if (signal.aborted) return;
  const found = (answer?.options ?? []).map(({ uri, label, path, matched, is_exact: isExact }) => (
    { tags: [uri], label, isExact, note: [matched && `“${matched}”`, path.join(" › ")].filter(Boolean).join(" · ") }
  ));
  if (!found.some((option) => option.isExact)) {
    found.push({ tags: [text], label: text, note: box.dataset.new });
    const parts = text.split(/[,;]/).map((part) => part.trim()).filter(Boolean);
    if (parts.length > 1) found.push({ tags: parts, label: parts.join(" + "), note: box.dataset.several });
  }
  show(found);
}

function takeTyped() {
  if (typed()) take(options[active] ?? { tags: [typed()], label: typed() });
}

box.addEventListener("input", () => {
  stopAsking();
  activate(-1);
  if (typed()) timer = setTimeout(complete, PAUSE_MS);
  else close();
});

box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") takeTyped();
  else if (event.key === "Escape") close();
  else if (event.key === "ArrowDown" && options.length) activate((active + 1) % options.length);
  else if (event.key === "ArrowUp" && options.length) activate((active < 1 ? options.length : active) - 1);
  else if (event.key === "ArrowDown") typed() ? complete() : tell("tag:browse");
  else return;
  event.preventDefault();
});

list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
list.addEventListener("click", ({ target }) => {
  const option = options[[...list.children].indexOf(target.closest("li"))];
  if (option) take(option);
});
box.addEventListener("blur", close);
// A tag that was typed, but not entered, is meant for the post too.
box.form.addEventListener("submit", takeTyped, true);
