// Guards against unintended submissions, and against losing typed text to the browser's offline page.

// Back after the offline page does not restore a form that has `autocomplete="off"`.
const reachableForms = new WeakSet();
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (navigator.onLine || !("keepOffline" in form.dataset) || reachableForms.delete(form)) return;
  event.preventDefault();
  // A site on this computer is reachable without a network.
  const isReachable = await fetch("/healthz", { cache: "no-store" }).then(() => true, () => false);
  if (!isReachable) return tagvine.toast(form.closest("[data-offline]").dataset.offline);
  reachableForms.add(form);
  form.requestSubmit(submitter);
});

// Back restores the fields of a form that adds a record. Its history entry remembers the submission's id, so that the
// server recognises a repeat. If the next page confirmed the submission, the form is cleared instead.
const creationForm = document.querySelector("form[data-creates]");
const CONFIRMED_PREFIX = "confirmed-submission:";
const PENDING_KEY = "pending-submission";

function setSubmissionId(value) {
  creationForm.elements.submission_id?.remove();
  creationForm.append(Object.assign(document.createElement("input"), { type: "hidden", name: "submission_id", value }));
}

function restoreSubmission() {
  const id = history.state?.submissionId;
  if (!id) return;
  if (!sessionStorage.getItem(CONFIRMED_PREFIX + id)) return setSubmissionId(id);
  creationForm.reset();
  setSubmissionId(crypto.getRandomValues(new Uint32Array(4)).join("-"));
  history.replaceState(null, "");
}

if (creationForm) {
  creationForm.addEventListener("submit", () => {
    const submissionId = creationForm.elements.submission_id.value; // added by page.js
    history.replaceState({ submissionId }, "");
    sessionStorage.setItem(PENDING_KEY, submissionId);
  });
  window.addEventListener("pageshow", () => setTimeout(restoreSubmission)); // after the browser restores the fields
} else if (document.querySelector("[data-confirms-submission]") && !history.state?.isConfirmed) {
  sessionStorage.setItem(CONFIRMED_PREFIX + sessionStorage.getItem(PENDING_KEY), "true");
  history.replaceState({ isConfirmed: true }, "");
}
