// The keyboard: the usual keys of a tree, and one for each action.

const { tree, panel, dialog, on, ask, perform, undo, say, open, showMore, setExpanded, focusOn, parentOf, select, clearSelection, subjects } = ontology;
const search = document.querySelector("[role=search] input");
let cut;

/** With Shift the walk selects; while anything is selected it leaves the panel alone. */
function walkTo(to, from, event) {
  if (!to) return;
  if (event.shiftKey) for (const item of [from, to]) select(item, "id" in item.dataset);
  return tree.querySelector("[aria-selected]") ? focusOn(to) : open(to);
}

const rows = () => [...tree.querySelectorAll("li")];
const step = (by) => (item, event) => walkTo(rows()[rows().indexOf(item) + by], item, event);
const asking = (action) => (item) => ask(action, subjects(item));
const askingOne = (action) => (item) => ask(action, { concepts: item.dataset.id });

const WALKING = {
  ArrowDown: step(1),
  ArrowUp: step(-1),
  Home: (item, event) => walkTo(rows()[0], item, event),
  End: (item, event) => walkTo(rows().at(-1), item, event),
  ArrowRight: (item, event) => (item.ariaExpanded === "true" ? walkTo(item.querySelector("li"), item, event) : setExpanded(item, true)),
  ArrowLeft: (item, event) => (item.ariaExpanded === "true" ? setExpanded(item, false) : walkTo(parentOf(item), item, event)),
  Escape: clearSelection,
  async Enter(item) {
    if (item.dataset.start) return showMore(item);
    await open(item);
    panel.querySelector("[name=name]")?.focus();
  },
};
const ACTING = {
  " ": (item) => select(item, !item.ariaSelected),
  n: askingOne("new"),
  F2: askingOne("rename"),
  m: asking("move"),
  p: asking("link"),
  g: asking("merge"),
  Delete: asking("delete"),
  Backspace: asking("delete"),
};
const WITH_CONTROL = {
  x(item) {
    cut = subjects(item);
    clearSelection();
    for (const row of rows()) row.classList.toggle("lifted", cut.concepts.includes(row.dataset.id));
    say(document.getElementById("workspace").dataset.cut);
  },
  async v(item) {
    if (cut) await perform("move", { ...cut, target: item.dataset.id });
    cut = null;
  },
};

/** The letter on a Latin keyboard, so that shortcuts work while a Thai layout is on. */
const keyOf = ({ key, code }) => (key.length > 1 ? key : /^[ -~]$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase());

on(tree, "keydown", (event) => {
  const [item, key] = [event.target.closest("li"), keyOf(event)];
  const keys = event.ctrlKey || event.metaKey ? item.dataset.id && WITH_CONTROL : { ...WALKING, ...(item.dataset.id && ACTING) };
  if (event.altKey || !keys?.[key]) return;
  event.preventDefault();
  return keys[key](item, event);
});

on(document, "keydown", (event) => {
  if (dialog.open || event.defaultPrevented) return;
  const isTyping = event.target.matches("input, textarea");
  const withControl = event.ctrlKey || event.metaKey;
  if (event.key === "Escape") return focusOn(tree.querySelector("[tabindex='0']"));
  if (withControl && event.key === "Enter") return event.target.closest("#details")?.requestSubmit();
  if (isTyping) return;
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  } else if (withControl && keyOf(event) === "z" && !event.shiftKey) {
    event.preventDefault();
    return undo();
  }
});
