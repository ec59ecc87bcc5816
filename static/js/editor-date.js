// The publication date: which time zone it is in, how far away it is, and whether the button schedules or publishes.
const MINUTE_MS = 60000;
const REFRESH_MS = 10000;
const UNITS = [["year", 525600], ["month", 43800], ["day", 1440], ["hour", 60], ["minute", 1]];

const form = document.getElementById("post-form");
const deviceZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const language = document.documentElement.lang;
let previousZone;
let isDateTyped = false; // autosave stores a draft's date at once, so `base` cannot tell

const getField = () => document.getElementById("date-field");

/** Return `instant`, in milliseconds, as a datetime-local input holds it in `timeZone`. */
function formatLocalTime(instant, timeZone) {
  const twoDigits = { month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
  const parts = new Intl.DateTimeFormat("en", { timeZone, year: "numeric", hourCycle: "h23", ...twoDigits }).formatToParts(instant);
  const { year, month, day, hour, minute } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return `${year.padStart(4, "0")}-${month}-${day}T${hour}:${minute}`;
}

/** Return the instant of `localTime` in `timeZone`, or NaN. The second pass corrects for a change of the clocks. */
function parseLocalTime(localTime, timeZone) {
  const asUtc = Date.parse(`${localTime}Z`);
  let instant = asUtc;
  for (let pass = 0; pass < 2 && !Number.isNaN(instant); pass++) instant += asUtc - Date.parse(`${formatLocalTime(instant, timeZone)}Z`);
  return instant;
}

function formatDistance(instant) {
  const minuteCount = (instant - Date.now()) / MINUTE_MS;
  const [unit, minutesPerUnit] = UNITS.find(([, length]) => Math.abs(minuteCount) >= 1.5 * length) ?? UNITS.at(-1);
  return new Intl.RelativeTimeFormat(language).format(Math.round(minuteCount / minutesPerUnit), unit);
}

function updateDisplay() {
  const { published_at: input, time_zone: select } = form.elements;
  const { siteZone, deviceLabel } = getField().dataset;
  if (deviceZone && deviceZone !== siteZone) {
    const option = [...select.options].find(({ value }) => value === deviceZone) ?? select.appendChild(new Option("", deviceZone));
    const label = `${deviceZone} (${deviceLabel})`;
    if (option.text !== label) option.text = label;
  }
  previousZone = select.value;
  const instant = parseLocalTime(input.value, select.value);
  const otherZone = [siteZone, deviceZone].find((zone) => zone && zone !== select.value);
  const isValid = !Number.isNaN(instant);
  const elsewhere = isValid && otherZone && `${formatLocalTime(instant, otherZone).replace("T", " ")} ${otherZone}`;
  getField().querySelector("output").value = isValid ? [formatDistance(instant), elsewhere].filter(Boolean).join(" · ") : "";
  const button = document.querySelector("[data-label-later]");
  if (!button) return;
  const isLater = instant > Date.now();
  button.value = isLater ? "schedule" : "publish"; // the server rejects "schedule" with a date that has passed
  const label = isLater ? button.dataset.labelLater : button.dataset.labelNow;
  if (button.textContent !== label) button.textContent = label;
}

/** The stored date keeps its instant in another zone. A date that the person typed keeps its digits. */
function convertStoredDate() {
  const { published_at: input, time_zone: select, base } = form.elements;
  const instant = Date.parse(JSON.parse(base.value || "null")?.published_at);
  if (!isDateTyped && !Number.isNaN(instant) && input.value === formatLocalTime(instant, previousZone)) input.value = formatLocalTime(instant, select.value);
}

function showIncompleteDate() {
  const input = form.elements.published_at;
  const error = Object.assign(document.createElement("p"), { className: "errorlist", role: "alert", textContent: getField().dataset.incomplete });
  input.after(error);
  input.ariaInvalid = "true";
  input.closest("details").open = true;
  input.focus();
  input.scrollIntoView({ block: "center" });
}

function clearDateError() {
  getField().querySelector(".errorlist")?.remove();
  form.elements.published_at.ariaInvalid = null;
}

form.addEventListener("input", ({ target }) => {
  if (target.name === "time_zone") convertStoredDate();
  isDateTyped ||= target.name === "published_at";
  if (!getField().contains(target)) return;
  clearDateError();
  updateDisplay();
});
form.addEventListener("submit", (event) => {
  if (!form.elements.published_at.validity.badInput) return;
  event.preventDefault();
  clearDateError();
  showIncompleteDate();
}, true);
form.addEventListener("post:submitted", () => { isDateTyped = false; });
for (const name of ["editor:rendered", "editor:restored"]) form.addEventListener(name, updateDisplay);
setInterval(updateDisplay, REFRESH_MS);

updateDisplay();
// Until an admin chooses a zone, the site's is only a default, and an author means the time on their own clock.
if (deviceZone && "prefersDeviceZone" in getField().dataset && !("refused" in form.dataset)) {
  form.elements.time_zone.value = deviceZone;
  convertStoredDate();
  updateDisplay();
}
