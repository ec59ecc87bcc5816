// Going through the inbox by keyboard. Keys go by position, so that they work in a Thai layout too.

const box = (row) => row.querySelector("[name=entries]");
const press = (row, action) => row.querySelector(`button[value^="${action}:"]`)?.click();

function step(row, by) {
  const rows = [...document.querySelectorAll(".entry:not([inert])")];
  rows[row ? rows.indexOf(row) + by : 0]?.focus();
}

function accept(row, position) {
  const choice = [...row.querySelectorAll("[type=radio]")].at(position);
  if (!choice) return;
  choice.checked = true;
  press(row, "accept");
}

function pick(row) {
  if (!document.querySelector(".entry:not([inert]) > :checked")) box(row).click();
  document.querySelector(".bulk [name=target_name]")?.select();
}

const ON_A_ROW = {
  KeyA: (row) => press(row, "accept"),
  KeyD: (row) => press(row, "dismiss"),
  KeyT: (row) => accept(row, -1),
  KeyX: (row) => box(row).click(),
  KeyP: pick,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`Digit${number}`, (row) => accept(row, number - 1)])),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest(".picker, .narrow, dialog, select")) return;
  const row = event.target.closest(".entry");
  // The letter itself comes first, for Latin layouts such as AZERTY.
  const code = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  if (code === "KeyJ" || code === "KeyK") step(row, code === "KeyJ" ? 1 : -1);
  else if (row && code in ON_A_ROW && !event.repeat) ON_A_ROW[code](row);
  else return;
  event.preventDefault();
});
