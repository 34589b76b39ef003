// What surrounds the canvas: the toolbar, the lines above and below it, notices, the menu and the sheets.

import { make, placeAt } from "./dom.js";
import { RATE } from "./media.js";
import { MARKS } from "./queue.js";
import { noteName } from "./scale.js";
import { json } from "./server.js";

const SPELLINGS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", "Shift+/": "?" };
const spelled = (key) => Object.entries(SPELLINGS).reduce((text, [name, sign]) => text.replace(name, sign), key);
const MOUSE = [
  ["Move a boundary, slur or segment edge", "drag it"], ["Change a note", "drag it up or down"],
  ["Select a stretch", "drag, or Shift+click"], ["Change a label", "double-click"], ["Scrub", "drag along the ruler"],
  ["Scroll, or zoom", "wheel, or Ctrl+wheel"], ["Every command", "right-click"], ["Leave the editor by keyboard", "Shift+Tab"],
];
// A bar starts a group.
const TOOLBAR = {
  all: "▶ Play", loop: "Loop", slow: "½×", mix: "Mix", tones: "Tones", "|labels": "Labels", voice: "Voice",
  "|doubt": "Next doubt", menu: "Edit ▾", undo: "↶", redo: "↷", sargam: "Sa", keys: "?", "|flag": "Flag", approve: "Approve",
};

export function fillToolbar(root, editor, commands, openMenu) {
  const menu = { label: "Every command", keys: ["right-click"], run: () => openMenu(Infinity, 0) }, buttons = {};
  for (const [name, text] of Object.entries(TOOLBAR)) {
    const id = name.replace("|", ""), { label, keys, run } = commands.find((command) => command.id === id) ?? menu;
    const className = id === "approve" ? "primary" : id === name ? "" : "apart";
    const onclick = () => (editor.canvas.focus(), editor.shown && run());
    buttons[id] = make("button", { className, onclick, ariaLabel: label, title: `${label} (${spelled(keys[0])})` }, text);
  }
  root.querySelector(".tools").append(...Object.values(buttons));
  editor.addEventListener("change", () => {
    const { player, sargam } = editor, { loop, slow, mix, tones, audition } = player;
    const pressed = { all: Boolean(player.playing), loop, slow, mix, tones, sargam, labels: audition === "labels", voice: audition === "voice" };
    for (const [id, on] of Object.entries(pressed)) if (buttons[id].ariaPressed !== `${on}`) buttons[id].ariaPressed = on;
  });
}

export function keepCaptions(root, editor) {
  const write = (selector, text) => {
    const element = root.querySelector(selector);
    if (element.textContent !== text) element.textContent = text;
    return element;
  };
  editor.addEventListener("change", () => {
    const { shown, online } = editor, waiting = editor.outbox.waiting.length;
    const sharing = editor.others[shown?.id] ? `✎ ${editor.others[shown.id]} has this open too · ` : "";
    const offline = `The server cannot be reached.${waiting ? ` ${waiting} not stored yet: kept in this browser, and sent when it is back.` : ""}`;
    write(".saving", !online ? offline : waiting ? "Storing…" : shown ? `${sharing}Everything is stored` : "").classList.toggle("offline", !online);
    write(".selected", shown ? describe(editor) : "");
    write(".nothing", "No segment to correct. Add a song under Songs, or loosen the filters.").hidden = Boolean(shown);
    if (!shown) root.querySelector(".title").replaceChildren();
  });
  editor.addEventListener("view", ({ detail: { song, status, comment, approvers, defects } }) => {
    const title = root.querySelector(".title");
    const facts = [...defects.map((defect) => `⚠ ${defect}`), approvers.length > 1 && `reviewed by ${approvers.slice(1).join(", ")}`, song.singer];
    title.replaceChildren(make("b", {}, song.name), make("span", { className: status }, `${MARKS[status]} ${status}`), ...facts.filter(Boolean).map((text) => make("span", {}, text)));
    title.title = title.textContent;
    if (status === "flagged" && comment) editor.say(`Flagged: ${comment}.`, { lasting: true });
  });
}

function describe(editor) {
  const { item, range, tier, shown } = editor, [start, end] = editor.stretch;
  if (!shown.phones.length) return "This stretch has no labels. Press E to type its words, or Shift+F to exclude it.";
  const times = `${(start / RATE).toFixed(3)} s, ${Math.round(((end - start) / RATE) * 1000)} ms`;
  if (range || !item) return range ? `Stretch at ${times}` : "";
  const name = { phones: () => `${item.text} [${shown.table[item.text]}]`, notes: () => noteName(item.midi, editor.tonic), words: () => `${item.text} (${item.sung})` };
  return `${name[tier]?.() ?? item.text} at ${times}${item.doubtful ? ", doubtful" : ""}`;
}

export function showNotices(notice, editor) {
  let timer = 0;
  editor.addEventListener("say", ({ detail: { text, problem, lasting, button } }) => {
    const onclick = () => (editor.canvas.focus(), button.run());
    notice.replaceChildren(text[0].toUpperCase() + text.slice(1), button ? make("button", { onclick }, button.label) : "");
    Object.assign(notice, { hidden: false, className: `notice${problem ? " problem" : ""}` });
    clearTimeout(timer);
    timer = setTimeout(() => (notice.hidden = true), lasting || button ? 12000 : problem ? 7000 : 3000);
  });
  editor.canvas.addEventListener("pointerdown", () => (notice.hidden = true));
}

export function menuIn(menu, editor, groups) {
  const entry = ({ label, keys, run }) => {
    const onclick = () => (editor.canvas.focus(), run());
    return make("button", { role: "menuitem", onclick }, label, make("kbd", {}, spelled(keys[0])));
  };
  const listed = groups.filter(({ name }) => name !== "Move");
  menu.append(...listed.map(({ name, commands }) => make("div", {}, make("h3", {}, name), ...commands.map(entry))));
  menu.addEventListener("focusout", (event) => (menu.hidden = !menu.contains(event.relatedTarget)));
  menu.addEventListener("pointerdown", (event) => event.preventDefault());
  menu.addEventListener("keydown", (event) => event.key === "Escape" && editor.canvas.focus());
  return (x, y) => {
    placeAt(menu, x, y);
    menu.querySelector("button").focus();
  };
}

export function sheetsIn(dialog, editor) {
  dialog.addEventListener("close", () => editor.canvas.focus());
  function show(title, ...content) {
    const close = make("button", { onclick: () => dialog.close() }, "Close");
    dialog.replaceChildren(make("header", {}, make("b", {}, title), close), ...content);
    dialog.showModal();
  }
  const section = (name, rows) => make("div", {}, make("h3", {}, name), ...rows.map(([what, how]) => make("p", {}, what, make("kbd", {}, how))));
  return {
    showKeys(groups) {
      const sections = groups.map(({ name, commands }) => section(name, commands.map(({ label, keys }) => [label, keys.slice(0, 2).map(spelled).join("  or  ")])));
      show("Keys", make("div", { className: "keys" }, ...sections, section("Mouse", MOUSE)));
    },
    async showHistory() {
      const rows = (await json(`segments/${editor.view.id}/history`)).reverse().map(([revision, time, author, kind, status], index) => {
        const onclick = () => (dialog.close(), editor.intend({ type: "restore", revision }));
        const text = `${new Date(1000 * time).toLocaleString()} · ${author} · ${kind === "edit" ? status : kind}`;
        return make("p", {}, text, index ? make("button", { onclick }, "Restore") : make("kbd", {}, "now"));
      });
      show("History of this segment", ...rows);
    },
  };
}
