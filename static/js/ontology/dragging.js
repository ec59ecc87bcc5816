// Drag and drop: plain to move, with Alt or Ctrl to add a parent, with Shift to merge.

const { tree, on, ask, perform, setExpanded, clearSelection, subjects } = ontology;
const top = document.getElementById("top-drop");
const side = tree.parentElement;
const OPEN_AFTER_MS = 700;
let dragged;
let target;
let opening;

function aim(at) {
  if (at === target) return;
  target?.classList.remove("target");
  at?.classList.add("target");
  target = at;
  clearTimeout(opening);
  if (at && at !== top) opening = setTimeout(() => setExpanded(at.parentElement, true), OPEN_AFTER_MS);
}

const addsParent = (event) => event.altKey || event.ctrlKey;

on(tree, "dragstart", (event) => {
  const item = event.target.closest("[data-id]");
  if (!item.ariaSelected) clearSelection();
  dragged = subjects(item);
  event.dataTransfer.setData("text/plain", item.querySelector(".name").textContent);
  event.dataTransfer.effectAllowed = "copyMove";
  item.classList.add("lifted");
  top.hidden = !dragged.from.length;
});

on(side, "dragover", (event) => {
  const at = event.target.closest("#top-drop, [data-id] > .node");
  aim(dragged && !dragged.concepts.includes(at?.parentElement.dataset.id) ? at : null);
  if (!target) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = addsParent(event) ? "copy" : "move";
});

on(side, "dragleave", (event) => side.contains(event.relatedTarget) || aim(null));

on(side, "drop", (event) => {
  if (!target) return;
  event.preventDefault();
  if (target === top) return perform("move", { ...dragged, top: 1 });
  const fields = { ...dragged, target: target.parentElement.dataset.id };
  return event.shiftKey ? ask("merge", fields) : perform(addsParent(event) ? "link" : "move", fields);
});

on(document, "dragend", () => {
  aim(null);
  dragged = null;
  top.hidden = true;
  for (const item of tree.querySelectorAll(".lifted")) item.classList.remove("lifted");
});
