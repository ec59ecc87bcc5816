// Sends a video in pieces. After any break it asks the site how much arrived, and goes on from there.

const MEGABYTE = 2 ** 20;
const SMALLEST_PIECE = MEGABYTE / 4;
const LARGEST_PIECE = 8 * MEGABYTE;
const SECONDS_PER_PIECE = 4;
const STALL_SECONDS = 30;

const form = document.getElementById("video-upload");
const sending = form.querySelector("[data-sending]");
const refusal = form.querySelector("[role=alert]");
const bar = sending.querySelector("progress");
const say = (text) => { sending.querySelector("span").textContent = text; };
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const getState = () => document.getElementById("video-state");
const mayPass = ({ status }) => !status || [408, 409, 429].includes(status) || (status >= 500 && status !== 507);

/** Name and size can be the same for another export of a clip, and phones give each pick a new date. */
async function fingerprint(file) {
  let hash = 0x811c9dc5; // FNV-1a, as crypto.subtle is missing on plain HTTP
  for (const start of [0, file.size / 2, Math.max(0, file.size - MEGABYTE)]) {
    const sample = new Uint8Array(await file.slice(start, start + MEGABYTE).arrayBuffer());
    for (const byte of sample) hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return (hash >>> 0).toString(16);
}

/** XMLHttpRequest, because fetch does not report an upload's progress. */
function sendPiece(upload, piece, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let stall = setTimeout(abort, STALL_SECONDS * 1000);
    request.open("PUT", `${form.dataset.api}${upload.id}/bytes?offset=${upload.received}`);
    request.responseType = "json";
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.setRequestHeader("X-CSRFToken", tagvine.csrfToken());
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(stall);
      stall = setTimeout(abort, STALL_SECONDS * 1000);
      showProgress(upload.received + loaded, upload.size);
    };
    request.onloadend = () => {
      clearTimeout(stall);
      signal.removeEventListener("abort", abort);
      if (request.status === 200) resolve(request.response);
      else reject(Object.assign(new Error(request.response?.detail ?? `HTTP ${request.status}`), { status: request.status }));
    };
    signal.addEventListener("abort", abort);
    request.send(piece);
  });
}

function showProgress(sent, size) {
  bar.value = sent / size;
  say(`${Math.floor((100 * sent) / size)}% · ${(sent / MEGABYTE).toFixed(1)} / ${(size / MEGABYTE).toFixed(1)} MB`);
}

async function send(file, replaces, signal) {
  const body = { name: file.name, size: file.size, replaces, fingerprint: await fingerprint(file) };
  let upload = await tagvine.request(form.dataset.api, { method: "POST", body, signal });
  let pieceSize = MEGABYTE;
  let failures = 0;
  while (upload.received < file.size && !signal.aborted) {
    // Reading it first lets a file that has been moved or changed fail here, not pass for a broken connection.
    const piece = await file.slice(upload.received, upload.received + pieceSize).arrayBuffer();
    const started = performance.now();
    try {
      upload = await sendPiece(upload, piece, signal);
      const fitting = (pieceSize * SECONDS_PER_PIECE * 1000) / (performance.now() - started);
      [pieceSize, failures] = [Math.round(Math.min(Math.max(fitting, SMALLEST_PIECE), LARGEST_PIECE)), 0];
    } catch (error) {
      if (signal.aborted || !mayPass(error)) throw error;
      say(form.dataset.reconnecting);
      await sleep(Math.min(2 ** failures++, 10));
      const known = await tagvine.request(form.dataset.api, { signal }).catch((refused) => refused);
      if (known.status === 404) return; // cancelled, or the last piece did arrive and is the video already
      if (known.id === upload.id) upload = known;
      pieceSize = SMALLEST_PIECE;
    }
  }
}

form.elements.file.addEventListener("change", async () => {
  const [file] = form.elements.file.files;
  if (!file) return;
  const replaces = new FormData(form).getAll("seen");
  const question = getState().dataset.replaceQuestion;
  if (question && !confirm(question)) return form.reset();
  const stop = new AbortController();
  sending.querySelector("button").addEventListener("click", () => stop.abort(), { signal: stop.signal });
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: stop.signal });
  form.toggleAttribute("data-uploading-video", true); // tells the editor not to leave the page after a save
  sending.querySelector("strong").textContent = file.name;
  bar.removeAttribute("value");
  say("");
  [sending.hidden, refusal.hidden] = [false, true];
  try {
    await send(file, replaces, stop.signal);
  } catch (error) {
    const message = { 404: form.dataset.cancelled, 409: form.dataset.conflict }[error.status] ?? error.message;
    if (!stop.signal.aborted) Object.assign(refusal, { textContent: message, hidden: false });
  }
  stop.abort();
  form.toggleAttribute("data-uploading-video", false);
  form.reset();
  await htmx.ajax("GET", getState().getAttribute("hx-get"), { target: "#video-state", swap: "outerHTML" })
    .finally(() => { sending.hidden = !form.hasAttribute("data-uploading-video"); }); // the next upload may have begun
});

// A link needs confirming only when it would take the place of an uploaded file.
document.getElementById("video-link-form").addEventListener("htmx:confirm", (event) => {
  const question = getState().dataset.replaceQuestion || (!sending.hidden && form.dataset.abandonQuestion);
  if (event.defaultPrevented) return; // a second tap
  if (question && !confirm(question)) return event.preventDefault();
  sending.querySelector("button").click(); // pauses any upload
  refusal.hidden = true;
});
