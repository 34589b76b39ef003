// Putting the editor together on the page.

import { commandsOf } from "./commands.js";
import { Editor } from "./editor.js";
import { fillToolbar, keepCaptions, menuIn, sheetsIn, showNotices } from "./panels.js";
import { followPointer } from "./pointer.js";
import { composing, promptIn } from "./prompt.js";
import { Queue } from "./queue.js";
import { json } from "./server.js";

const HEARTBEAT_MS = 1500;
const PUNCTUATION = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]", Equal: "=", Minus: "-", Slash: "/", Semicolon: ";", Quote: "'" };

export async function mount(element) {
  const root = element.querySelector("#editor"), find = (selector) => root.querySelector(selector);
  const editor = new Editor(find("canvas"), root.dataset.project);
  const queue = new Queue(find(".queue"), editor), sheets = sheetsIn(find(".sheet"), editor);
  const tools = { queue, ask: promptIn(find(".prompt"), editor), showHistory: sheets.showHistory, showKeys: () => sheets.showKeys(groups) };
  const groups = commandsOf(editor, tools), commands = groups.flatMap((group) => group.commands);
  const openMenu = menuIn(find(".menu"), editor, groups);
  root.editor = editor;
  fillToolbar(root, editor, commands, openMenu);
  keepCaptions(root, editor);
  showNotices(find(".notice"), editor);
  followPointer(editor, { rename: commands.find(({ id }) => id === "rename").run, openMenu });
  followKeys(root, editor, commands);
  keepInTouch(editor, queue);
  new ResizeObserver(() => editor.resize()).observe(editor.canvas);
  new MutationObserver(() => editor.resize()).observe(document.body, { attributeFilter: ["class"] });
  editor.resize();
  editor.outbox.send();
}

/** A Latin letter is taken as it is typed. Any other key goes by its place, so a Hindi layout has the same keys. */
function keyName(event) {
  const key = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : PUNCTUATION[event.code] ?? event.code.replace(/^(Key|Digit|Numpad)/, "");
  if (event.key === "?") return "Shift+/";
  return [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

function followKeys(root, editor, commands) {
  const byKey = new Map(commands.flatMap((command) => command.keys.map((key) => [key, command])));
  editor.canvas.addEventListener("keydown", (event) => {
    const command = byKey.get(keyName(event));
    if (!command || !editor.shown || composing(event) || editor.dragging) return;
    event.preventDefault();
    // A key that is held down may walk and nudge, but must not approve one segment after another.
    if (!event.repeat || /Arrow|Comma|Period|Semicolon|Quote|Equal|Minus/.test(event.code)) command.run();
  });
  root.querySelector(".filters").addEventListener("keydown", (event) => event.key === "Escape" && editor.canvas.focus());
}

/** Tell the server which segment is open, notice at once when it is gone, and keep the queue fresh. */
function keepInTouch(editor, queue) {
  let visible = false, seen = null;

  async function beat() {
    const { view } = editor, open = new URLSearchParams(view ? { segment: view.id } : {});
    const { revision, latest, others } = await json(`heartbeat?${open}`, { method: "POST", signal: AbortSignal.timeout(4000) });
    if (!editor.online) editor.reached(true);
    if (JSON.stringify(others) !== JSON.stringify(editor.others)) {
      editor.others = others;
      queue.draw();
      editor.repaint();
    }
    if (view && view === editor.view && !editor.outbox.waiting.length && !editor.dragging) {
      if (revision === null) editor.close();
      else if (revision > view.revision) await editor.open(view.id);
    }
    if (latest !== seen || !editor.view) await Promise.all([queue.refresh(), queue.refreshStanding()]);
    seen = latest;
  }

  setInterval(() => visible && editor.attempt(beat), HEARTBEAT_MS);
  new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting;
    if (!visible) return editor.player.stop();
    editor.canvas.focus({ preventScroll: true });
    return editor.attempt(async () => {
      const spot = window.wantedSpot;
      window.wantedSpot = null;
      if (spot) await editor.open(spot.id);
      if (spot && editor.shown?.id === spot.id) editor.goTo(editor.shown.start + spot.at, "phones");
      await beat();
    });
  }).observe(editor.canvas);
  editor.addEventListener("stored", ({ detail: { intent, view } }) => {
    const listed = queue.segments.find(([id]) => id === view.id);
    if (listed) listed[3] = view.status;
    if (intent.action.type === "set_status") editor.attempt(beat);
  });
  addEventListener("beforeunload", (event) => editor.outbox.waiting.length && !editor.online && event.preventDefault());
}
