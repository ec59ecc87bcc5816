// A text box that finds concepts by any label. Choosing one fills its hidden field and sends a "picked" event.

let pending;
let lists = 0;

function listOf(picker) {
  let list = picker.querySelector(".options");
  if (!list) {
    list = Object.assign(document.createElement("ul"), { className: "options", role: "listbox", id: `options-${++lists}`, hidden: true });
    const input = picker.querySelector("input");
    list.ariaLabel = input.ariaLabel;
    Object.assign(input, { role: "combobox", ariaAutoComplete: "list" }).setAttribute("aria-controls", list.id);
    picker.append(list);
  }
  return list;
}

function setOpen(picker, isOpen) {
  listOf(picker).hidden = !isOpen;
  picker.querySelector("input").ariaExpanded = String(isOpen);
  if (!isOpen) highlight(picker, null);
}

function highlight(picker, option) {
  picker.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  if (option) Object.assign(option, { ariaSelected: "true", id: `${listOf(picker).id}-${option.dataset.id}` }).scrollIntoView({ block: "nearest" });
  picker.querySelector("input").setAttribute("aria-activedescendant", option?.id ?? "");
}

function remember(picker, id) {
  const field = picker.querySelector("[type=hidden]");
  if (field) field.value = id;
}

function choose(picker, option) {
  picker.querySelector("input").value = option.dataset.name;
  remember(picker, option.dataset.id);
  setOpen(picker, false);
  picker.dispatchEvent(new CustomEvent("picked", { bubbles: true, detail: option.dataset.id }));
}

async function search(picker, text) {
  const { signal } = (pending = new AbortController());
  try {
    const query = new URLSearchParams({ q: text, ...("allowsNew" in picker.dataset && { new: 1 }) });
    const { options, is_exact: isExact } = await tagvine.request(`${picker.dataset.picker}?${query}`, { signal });
    picker.isExact = isExact;
    listOf(picker).innerHTML = options;
    setOpen(picker, picker.contains(document.activeElement));
    highlight(picker, picker.querySelector("[role=option]"));
  } catch (error) {
    if (!signal.aborted) tagvine.toast(error.message);
  }
}

document.addEventListener("input", ({ target }) => {
  const picker = target.closest("[data-picker]");
  if (!picker) return;
  pending?.abort();
  remember(picker, "");
  highlight(picker, null); // It matched the previous text.
  if (target.value.trim()) picker.searching = search(picker, target.value);
  else setOpen(picker, false);
});

document.addEventListener("keydown", async (event) => {
  const picker = event.target.closest?.("[data-picker]");
  if (!picker || event.isComposing) return;
  const current = () => picker.querySelector("[aria-selected]");
  if (event.key === "Enter") {
    event.preventDefault();
    const wasVisible = Boolean(current());
    await picker.searching; // A quick typist must not get the best match for fewer letters.
    // In a dialog that posts, choosing writes at once, so a partial match has to be seen first.
    const writesAtOnce = picker.closest("dialog form")?.method === "post";
    if (current() && (wasVisible || picker.isExact || !writesAtOnce)) choose(picker, current());
  } else if (event.key === "Escape" && !listOf(picker).hidden) {
    event.preventDefault();
    setOpen(picker, false);
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    const options = [...picker.querySelectorAll("[role=option]")];
    setOpen(picker, options.length > 0);
    highlight(picker, options.at((options.indexOf(current()) + (event.key === "ArrowDown" ? 1 : -1)) % options.length));
  }
});

document.addEventListener("mousedown", (event) => {
  const option = event.target.closest("[data-picker] [role=option]");
  if (!option) return;
  event.preventDefault();
  choose(option.closest("[data-picker]"), option);
});

document.addEventListener("focusout", ({ target }) => {
  // In a dialog the list takes up room, and closing it would move the button that is being pressed.
  const picker = target.closest("[data-picker]");
  if (picker && !picker.closest("dialog")) setOpen(picker, false);
});
