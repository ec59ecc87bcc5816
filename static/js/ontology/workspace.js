// The tree, the panel and the dialog. The server draws them all; this fetches the parts and keeps track of the place.

const [workspace, tree, panel, dialog, done, selection] = ["workspace", "tree", "panel", "question", "done", "selection"]
  .map((id) => document.getElementById(id));
const { base } = workspace.dataset;
const undos = [];
let current = workspace.dataset.current;
let isEdited = false;
let isUndoing = false;
let loading;
let fading;

const addressOf = (id) => (id ? `${base}${id}/` : base);
const parentOf = (item) => item.parentElement.closest("[data-id]");
const query = (fields) => new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => [value].flat().map((one) => [name, one])));
const mayLeave = () => !isEdited || confirm(workspace.dataset.unsaved);
const report = (error) => error.name !== "AbortError" && tagvine.toast(error.message);

/** One item is in the tab order; the arrow keys reach the rest. */
function focusOn(item, takeFocus = true) {
  if (!item) return;
  for (const other of tree.querySelectorAll("[tabindex='0']")) other.removeAttribute("tabindex");
  item.tabIndex = 0;
  if (!takeFocus) return;
  item.focus({ preventScroll: true });
  item.firstElementChild.scrollIntoView({ block: "nearest" });
}

function prepare(takeFocus) {
  for (const link of tree.querySelectorAll("a:not([tabindex])")) link.tabIndex = -1;
  if (!tree.querySelector("[tabindex='0']")) focusOn(tree.querySelector("[aria-current]") ?? tree.querySelector("li"), takeFocus);
  countSelected();
}

function countSelected() {
  const count = tree.querySelectorAll("[aria-selected=true]").length;
  selection.hidden = !count;
  selection.querySelector("b").textContent = count;
}

function select(item, isSelected) {
  item.ariaSelected = isSelected ? "true" : null;
  countSelected();
}

function clearSelection() {
  for (const item of tree.querySelectorAll("[aria-selected]")) select(item, false);
}

/** What an action applies to: the selected items or, with none, this one; and the parents that they are shown under. */
function subjects(item) {
  const selected = [...tree.querySelectorAll("[aria-selected=true]")];
  const items = selected.length ? selected : [item];
  return { concepts: items.map((one) => one.dataset.id), ...describeParents(items) };
}

/** `from` has the parents to leave. `seen` lets the server reject a move of a concept that has moved since. */
function describeParents(items) {
  return {
    from: items.flatMap((item) => parentOf(item)?.dataset.id ?? []),
    seen: items.map((item) => `${item.dataset.id}:${parentOf(item)?.dataset.id ?? ""}`),
  };
}

function hasOnlyNameEdits() {
  const fields = [...panel.querySelectorAll("#details :is(input, textarea):not([name=name])")];
  return fields.every((field) => (field.type === "checkbox" ? field.checked === field.defaultChecked : field.value === field.defaultValue));
}

async function setExpanded(item, isExpanded) {
  if (item.ariaExpanded !== String(!isExpanded)) return;
  item.ariaExpanded = String(isExpanded);
  if (isExpanded) {
    const { items } = await tagvine.request(`${base}level/?parent=${item.dataset.id}`).catch((error) => {
      item.ariaExpanded = "false";
      throw error;
    });
    if (item.ariaExpanded !== "true" || item.querySelector("ul")) return;
    item.append(Object.assign(document.createElement("ul"), { role: "group", innerHTML: items }));
  } else item.querySelector("ul")?.remove();
  prepare();
}

async function showMore(item) {
  const { items } = await tagvine.request(`${base}level/?${query({ parent: parentOf(item)?.dataset.id ?? "", start: item.dataset.start })}`);
  if (!item.isConnected) return;
  const [list, last] = [item.parentElement, item.previousElementSibling];
  item.outerHTML = items;
  const seen = new Set(); // The current concept is listed early if it is on a later page.
  for (const one of [...list.children].reverse()) seen.has(one.dataset.id) ? one.remove() : seen.add(one.dataset.id);
  focusOn(last.isConnected ? last.nextElementSibling : list.lastElementChild);
  prepare();
}

/** Show a concept's panel. With `whole`, redraw the tree too, opened down to it. */
async function show(id, { whole = false, alsoOpen = [], keepPanel = false } = {}) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const open = [...alsoOpen, ...[...tree.querySelectorAll("[aria-expanded=true]")].map((item) => item.dataset.id)];
  const parts = await tagvine.request(`${addressOf(id)}?${query(whole ? { open } : { panel: 1 })}`, { signal });
  const typed = keepPanel && panel.querySelector("#details");
  current = parts.found ? String(id) : "";
  panel.innerHTML = parts.panel;
  if (typed && parts.found) panel.querySelector("#details").replaceWith(typed);
  else isEdited = false;
  history.replaceState(null, "", addressOf(current));
  if (whole) tree.innerHTML = parts.tree;
  prepare(whole);
}

async function open(item) {
  focusOn(item);
  if (item.dataset.start || (item.dataset.id === current && item.ariaCurrent) || !mayLeave()) return;
  const wasEdited = isEdited;
  isEdited = false;
  markCurrent(item);
  await show(item.dataset.id).catch((error) => {
    // The panel still shows the previous concept, with any unsaved text, and its actions use the marked item.
    if (error.name !== "AbortError") {
      isEdited ||= wasEdited;
      markCurrent(tree.querySelector(`[data-id="${current}"]`));
    }
    throw error;
  });
}

function markCurrent(item) {
  for (const other of tree.querySelectorAll("[aria-current]")) other.ariaCurrent = null;
  if (item) item.ariaCurrent = "true";
}

function say(html) {
  Object.assign(done, { innerHTML: html, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (done.hidden = !done.matches(":focus-within")), 12000);
}

/** Post a change, then redraw. Text that is being typed in the panel survives a change to its links. */
async function send(address, body, { isSave = false } = {}) {
  const isLink = /\/(un)?(link|relate)\/$/.test(address) && body.get("concepts") === current;
  const replacesRename = body.has("is_offer") && hasOnlyNameEdits();
  if (!isSave && !isLink && !replacesRename && !mayLeave()) return;
  const result = await tagvine.request(address, { method: "POST", body });
  if (result.dialog) return showDialog(result.dialog); // Nothing was written: the server needs a confirmation.
  dialog.close();
  say(result.notice);
  const undo = done.querySelector("button")?.formAction;
  if (undos.includes(address)) undos.splice(undos.indexOf(address), 1);
  else if (undo) undos.push(undo);
  workspace.ariaBusy = "true";
  await show(result.show ?? current, { whole: true, alsoOpen: body.getAll("target"), keepPanel: isLink && isEdited })
    .finally(() => (workspace.ariaBusy = null));
}

function perform(action, fields) {
  const body = new FormData();
  for (const [name, value] of query(fields)) body.append(name, value);
  return send(`${base}do/${action}/`, body);
}

const openDialog = async (address) => showDialog((await tagvine.request(address)).dialog);

function showDialog(html) {
  dialog.innerHTML = html;
  if (!dialog.open) dialog.showModal();
  const first = dialog.querySelector("[autofocus]");
  first.focus();
  first.select?.();
}

const ask = (action, fields) => openDialog(`${base}do/${action}/?${query(fields)}`);

async function undo() {
  if (!undos.length || isUndoing) return;
  isUndoing = true;
  await send(undos.at(-1), new FormData()).finally(() => (isUndoing = false));
}

function onTreeClick(event) {
  const item = event.target.closest(".node")?.parentElement;
  if (!item) return;
  event.preventDefault();
  if (item.dataset.start) return showMore(item);
  if (event.target.matches(".twist") && item.ariaExpanded) return setExpanded(item, item.ariaExpanded === "false");
  const from = tree.querySelector("[tabindex='0']");
  if (event.shiftKey) {
    const items = [...tree.querySelectorAll("[data-id]")];
    const [first, last] = [items.indexOf(from), items.indexOf(item)].sort((a, b) => a - b);
    for (const one of items.slice(Math.max(first, 0), last + 1)) select(one, true);
  } else if (event.ctrlKey || event.metaKey) {
    if (selection.hidden && from?.ariaCurrent && from !== item) select(from, true);
    select(item, !item.ariaSelected);
  } else {
    clearSelection();
    return Promise.all([open(item), setExpanded(item, true)]);
  }
  focusOn(item);
}

function onClick(event) {
  const target = event.target.closest("[data-ask], [data-show], [data-do], [data-cancel]");
  if (!target) return tree.contains(event.target) && onTreeClick(event);
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if ("cancel" in target.dataset) return dialog.close();
  if (target.dataset.do) return ask(target.dataset.do, subjects());
  if (target.dataset.show) return mayLeave() && show(target.dataset.show, { whole: true });
  const item = target.search && tree.querySelector("[aria-current]");
  return openDialog(target.href + (item ? `&${query(describeParents([item]))}` : ""));
}

async function onSubmit(event) {
  const form = event.target;
  if (!form.closest("#panel, #question, #undo")) return;
  event.preventDefault();
  if (form.dataset.busy) return;
  const [address, body] = [event.submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form, event.submitter)];
  form.dataset.busy = "yes";
  try {
    if (form.method === "get") await openDialog(`${address}?${new URLSearchParams(body)}`);
    else await send(new URL(address, location).href, body, { isSave: form.id === "details" });
  } finally {
    delete form.dataset.busy;
  }
}

function onPicked({ target, detail: id }) {
  if (dialog.contains(target)) return target.closest("form").requestSubmit();
  target.reset();
  return mayLeave() && show(id, { whole: true });
}

/** Listen for an event, and show any refusal that handling it meets. */
const on = (target, type, handle) => target.addEventListener(type, async (event) => {
  try {
    await handle(event);
  } catch (error) {
    report(error);
  }
});

on(document, "click", onClick);
on(document, "submit", onSubmit);
on(document, "picked", onPicked);
on(panel, "input", () => (isEdited = true));
on(window, "beforeunload", (event) => isEdited && event.preventDefault());
prepare(Boolean(current));

window.ontology = {
  tree, panel, dialog, on, ask, perform, undo, say, open, showMore, setExpanded, focusOn, parentOf, select, clearSelection, subjects,
};
