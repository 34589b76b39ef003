// The commands that are about the whole song: a person's hints, and the way to Praat and back.

import { make } from "./dom.js";
import { json } from "./server.js";

export function songCommands(editor, { ask }) {
  async function pin() {
    const at = editor.cursor, lines = await json(`songs/${editor.shown.song.number}/lines`);
    const keys = new Map(lines.map(([key, number, text]) => [`${number} ${text}`, key]));
    const choose = (name) => keys.has(name) && editor.intend({ type: "pin_line", line: keys.get(name), at });
    return ask("The line that starts here", { choices: [...keys.keys()].map((name) => [name, ""]), closed: true }, choose);
  }
  const download = (what) => () => make("a", { href: `/downloads/songs/${editor.shown.song.number}/${what}`, download: "" }).click();
  function upload() {
    const input = make("input", { type: "file" }), { number } = editor.shown.song;
    input.onchange = () => editor.attempt(async () => {
      const [changed, moved] = await json(`songs/${number}/textgrid`, { method: "POST", body: input.files[0] });
      const notes = moved.slice(0, 3).map((line) => ` Where the tiers disagreed, ${line}.`).join("") + (moved.length > 3 ? ` ${moved.length - 3} more moved.` : "");
      editor.say(`The TextGrid changed ${changed} segment${changed === 1 ? "" : "s"}.${notes}`, { lasting: true });
    });
    input.click();
  }
  return [
    ["pin", "Pin a line of the lyrics at the cursor", "Shift+L", pin],
    ["unused", "Leave the selection out of the corpus", "Shift+X", () => editor.intend({ type: "leave_out", start: editor.stretch[0], end: editor.stretch[1] })],
    ["textgrid", "Download the TextGrid, for Praat", "Shift+T", download("textgrid")],
    ["vocal", "Download the vocal", "Shift+V", download("vocal")],
    ["upload", "Upload the TextGrid back", "Shift+G", upload],
  ];
}
