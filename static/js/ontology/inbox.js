// The builder's inbox: decide on rows without losing one's place, and show proposals when they are ready.

const POLL_MS = 1500;
const form = () => document.getElementById("inbox");
let isTouched = false;
let polling;
let sending = Promise.resolve();

async function fetchPage(options) {
  const { offline, signedOut } = document.querySelector("[data-offline]").dataset;
  const response = await fetch(location.href, options).catch(() => null);
  if (!response || response.status >= 500) throw new Error(offline);
  if (new URL(response.url).pathname !== location.pathname) throw new Error(signedOut);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("#inbox, #merges")) location.reload();
  return page;
}

function replaceWith(page) {
  document.getElementById("main").replaceChildren(...page.getElementById("main").childNodes);
  document.querySelector(".studio-menu").replaceWith(page.querySelector(".studio-menu"));
  isTouched = false;
  watch();
}

/** Rows must not move under someone who is choosing, so new proposals wait unless the page is untouched. */
function watch() {
  clearTimeout(polling);
  if (!document.getElementById("working")) return;
  polling = setTimeout(async () => {
    const page = await fetchPage().catch(() => null);
    if (!page || page.getElementById("working")) return watch();
    if (!isTouched && !document.activeElement.closest(".entry, .picker")) form().replaceWith(page.getElementById("inbox"));
    document.getElementById("working")?.remove();
  }, POLL_MS);
}

document.addEventListener("input", () => { isTouched = true; });

document.addEventListener("change", ({ target }) => {
  if (target.type === "radio") target.closest(".entry").querySelector("[name=entries]").checked = true;
  if ("tickGroup" in target.dataset) {
    for (const box of target.closest(".group").querySelectorAll("[name=entries]")) box.checked = target.checked;
  }
});

/** Show what a merge touches. Resolves to the form's data if the editor agrees. */
function ask(question) {
  const dialog = document.getElementById("question");
  dialog.replaceChildren(question);
  dialog.returnValue = "";
  question.method = "dialog";
  question.querySelector("button").value = "agreed";
  question.querySelector("[data-cancel]").addEventListener("click", (event) => {
    event.preventDefault();
    dialog.close();
  });
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue && new FormData(question)), { once: true }));
}

/** The inbox as it is afterwards, or nothing if the editor backed out. */
async function send(body) {
  const page = await fetchPage({ method: "POST", body });
  const question = page.getElementById("merges");
  if (!question) return page;
  const agreed = await ask(question);
  return agreed ? send(agreed) : null;
}

async function decide(rows, body) {
  const page = await send(body).catch((error) => tagvine.toast(error.message));
  const notices = [...(page?.querySelectorAll("#main > .notice") ?? [])];
  const [notice] = notices;
  const isRefused = notice?.matches(".error, .warning");
  if (!page || (isRefused && rows.length === 1)) {
    for (const row of rows) row.inert = false;
    if (isRefused) tagvine.toast(notice.textContent);
    return rows[0].focus();
  }
  for (const row of rows) row.remove();
  if (isRefused || !document.querySelector(".entry")) {
    replaceWith(page);
    return isRefused || document.querySelector(".entry")?.focus();
  }
  document.getElementById("totals").replaceWith(page.getElementById("totals"));
  const done = document.getElementById("done");
  done.hidden = !notice;
  done.replaceChildren(...notices.flatMap((one) => [...one.childNodes, " "]));
}

// A decision takes just its rows away, and the next row is ready at once; the rest of the list stays as it is.
document.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "do") return;
  const all = [...document.querySelectorAll(".entry:not([inert])")];
  const own = event.submitter.closest(".entry");
  const rows = own ? [own] : all.filter((row) => row.querySelector("[name=entries]").checked);
  if (!rows.length) return;
  event.preventDefault();
  isTouched = true;
  const body = new FormData(form(), event.submitter);
  body.delete("entries");
  for (const row of rows) {
    body.append("entries", row.querySelector("[name=entries]").value);
    row.inert = true;
  }
  for (const box of form().querySelectorAll("[data-select-all], [data-tick-group]")) box.checked = false;
  (all.slice(all.indexOf(rows[0])).find((row) => !row.inert) ?? all.findLast((row) => !row.inert))?.focus();
  sending = sending.then(() => decide(rows, body));
});

watch();
