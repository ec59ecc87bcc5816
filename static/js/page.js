// Small behaviours that any page can ask for with an attribute.

function toast(message) {
  document.querySelector(".toast")?.remove();
  const notice = Object.assign(document.createElement("p"), { className: "notice error toast", role: "alert", textContent: message });
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
  setTimeout(() => notice.remove(), 8000);
}

// From the cookie, as signing in from another tab makes the page's own token stale.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
const offline = () => document.querySelector("[data-offline]")?.dataset.offline ?? "The site cannot be reached.";

/** Call the site and return its JSON. A refusal throws an Error with the server's message and `status`. */
async function request(url, { method = "GET", body, signal } = {}) {
  const headers = { Accept: "application/json", "X-CSRFToken": csrfToken() };
  if (body instanceof FormData) {
    body.delete("csrfmiddlewaretoken");
  } else if (body !== undefined) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method, headers, body, signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(offline());
  });
  const data = await response.json().catch(() => null);
  if (response.redirected) throw new Error(document.querySelector("[data-signed-out]")?.dataset.signedOut ?? offline());
  if (response.ok) return data;
  const message = data?.detail ?? (data ? Object.values(data).flat().join(" ") : offline());
  throw Object.assign(new Error(message), { status: response.status });
}

// Static files have hashed names, so other modules cannot import this one by its path.
window.tagvine = { request, toast, csrfToken };

document.addEventListener("click", (event) => {
  // Another site's player is loaded only when the reader asks for it.
  const link = event.target.closest("a[data-player]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const frame = Object.assign(document.createElement("iframe"), { title: link.textContent, allow: "autoplay; fullscreen; picture-in-picture" });
  frame.sandbox = "allow-scripts allow-same-origin allow-popups allow-presentation";
  frame.src = link.dataset.player;
  link.replaceWith(frame);
});

document.addEventListener("submit", (event) => {
  const { csrfmiddlewaretoken: token, submission_id: id } = event.target.elements;
  if (token && csrfToken()) {
    // The rendered token is unique to this page, and lets the server recognise a form that is sent twice.
    if (!id) event.target.append(Object.assign(document.createElement("input"), { type: "hidden", name: "submission_id", value: token.value }));
    token.value = csrfToken();
  }
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

const isPostForm = (form) => form?.getAttribute("method")?.toLowerCase() === "post";

// The first click may remove its row or turn Undo into Redo, so the second would press another button.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !isPostForm(event.target.closest("button")?.form)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A second tap would cancel the first request, whose response has the messages and any new session.
const DOUBLE_TAP_MILLISECONDS = 2000;
let submitTimes = new WeakMap();
window.addEventListener("pageshow", () => { submitTimes = new WeakMap(); });
window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !isPostForm(event.target)) return;
  if (event.timeStamp - (submitTimes.get(event.target) ?? -Infinity) < DOUBLE_TAP_MILLISECONDS) event.preventDefault();
  else submitTimes.set(event.target, event.timeStamp);
});

// htmx would queue a second press of a button, and send it after the first.
const pendingButtons = new WeakSet();
const getButton = (event) => event?.submitter ?? (event?.type === "click" ? event.target.closest("button") : null);
document.addEventListener("htmx:confirm", (event) => {
  if (pendingButtons.has(getButton(event.detail.triggeringEvent))) event.preventDefault();
});
document.addEventListener("htmx:beforeSend", ({ detail: { requestConfig, xhr } }) => {
  const button = getButton(requestConfig.triggeringEvent);
  if (!button || requestConfig.verb === "get") return;
  pendingButtons.add(button);
  xhr.addEventListener("loadend", () => pendingButtons.delete(button));
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.selectAll) {
    for (const box of document.getElementsByName(target.dataset.selectAll)) box.checked = target.checked;
  }
  if ("submitOnChange" in target.dataset) target.form.requestSubmit();
});

document.addEventListener("htmx:configRequest", ({ detail }) => { detail.headers["X-CSRFToken"] = csrfToken(); });
document.addEventListener("htmx:sendError", () => toast(offline()));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  toast(xhr.getResponseHeader("Content-Type") === "application/json" ? JSON.parse(xhr.responseText).detail : offline());
});

const menu = document.querySelector(".studio-menu");
if (menu) menu.scrollLeft = (menu.querySelector("[aria-current]")?.offsetLeft ?? 0) - 80;
