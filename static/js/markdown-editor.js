// The toolbar, picture upload and preview of the editor's text box.
const text = document.getElementById("id_text");
const toolbar = document.querySelector(".toolbar");
const preview = document.getElementById("preview");
const toggle = document.getElementById("toggle-preview");
const pictures = document.getElementById("pictures");
const uploads = new Set();
toolbar.hidden = false;

function insert(value) {
  text.focus();
  document.execCommand("insertText", false, value); // unlike setRangeText, this can be undone
}

function format({ wrap, close = wrap, prefix }) {
  let { selectionStart: start, selectionEnd: end } = text;
  if (prefix) {
    start = start && text.value.lastIndexOf("\n", start - 1) + 1;
    text.setSelectionRange(start, end);
    insert(text.value.slice(start, end).replace(/^/gm, prefix));
  } else {
    insert(wrap + text.value.slice(start, end) + close);
    text.setSelectionRange(start + wrap.length, end + wrap.length);
  }
}

async function upload(file) {
  const placeholder = `![${toolbar.dataset.uploading} ${Math.random().toString(36).slice(2, 6)}]()`;
  const selectedText = text.value.slice(text.selectionStart, text.selectionEnd);
  insert(`${placeholder}\n`);
  const body = new FormData();
  body.set("file", file);
  let markdown = "";
  try {
    const { url } = await tagvine.request(toolbar.dataset.uploadUrl, { method: "POST", body });
    markdown = `![${file.name.replace(/\.\w+$/, "").replace(/[[\]\\_-]+/g, " ")}](${url})`;
  } catch (error) {
    tagvine.toast(error.message);
  }
  const at = text.value.indexOf(placeholder);
  const end = at + placeholder.length;
  if (at >= 0 && markdown) text.setRangeText(markdown, at, end);
  else if (at >= 0) text.setRangeText(selectedText, at, text.value[end] === "\n" ? end + 1 : end); // undoes the insertion
  text.dispatchEvent(new Event("input", { bubbles: true }));
  return markdown !== "";
}

function takeFiles(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  for (const file of files) {
    const uploading = upload(file).finally(() => uploads.delete(uploading));
    uploads.add(uploading);
  }
}

// Publishing waits for the pictures, or readers would get their placeholders. It captures, to come before autosave.
text.form.addEventListener("submit", async (event) => {
  if (!uploads.size) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if ((await Promise.all(uploads)).every(Boolean)) setTimeout(() => text.form.requestSubmit(event.submitter));
}, true);

toolbar.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-wrap], [data-prefix]");
  if (button) format(button.dataset);
});
text.addEventListener("keydown", (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
  // On a Thai keyboard the key is not a Latin letter, so its place counts.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key(\w)$/.exec(event.code)?.[1];
  const button = isShortcut && letter && toolbar.querySelector(`[data-key="${letter}" i]`);
  if (!button) return;
  event.preventDefault();
  format(button.dataset);
});
document.getElementById("id_title").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  text.focus();
});
text.addEventListener("paste", (event) => {
  // Office programs put a picture of the copied text on the clipboard beside the text itself.
  if (!event.clipboardData.types.includes("text/plain")) takeFiles(event, event.clipboardData);
});
text.addEventListener("drop", (event) => takeFiles(event, event.dataTransfer));
document.getElementById("add-picture").addEventListener("click", () => pictures.click());
pictures.addEventListener("change", (event) => {
  takeFiles(event, pictures);
  pictures.value = "";
});

toggle.addEventListener("click", async () => {
  const isPreviewing = preview.hidden;
  if (isPreviewing) {
    try {
      const { html } = await tagvine.request(toolbar.dataset.previewUrl, { method: "POST", body: { text: text.value } });
      preview.innerHTML = html; // sanitised by the server, exactly as when saved
    } catch (error) {
      return tagvine.toast(error.message);
    }
  }
  preview.hidden = !isPreviewing;
  text.hidden = isPreviewing;
  toggle.setAttribute("aria-pressed", isPreviewing);
  for (const button of toolbar.querySelectorAll(".quiet")) button.disabled = isPreviewing;
});
