// Everything that a user can do. The keys, the toolbar, the menu and the sheet of keys are all made from this table.

import { clamp } from "./dom.js";
import { RATE } from "./media.js";
import { noteName } from "./scale.js";
import { songCommands } from "./song.js";

const ROW_ORDER = ["phones", "syllables", "words", "notes"];
const MS = RATE / 1000;
const SIDE = 250 * MS;

/** Each group is a list of { id, label, keys, run }. Keys are named by their place, so they work on any layout. */
export function commandsOf(editor, tools) {
  const groups = { Listen: listening, Move: moving, "Phones and words": phones, "Notes and pitch": notes, Segment: segment, Song: songCommands };
  const command = ([id, label, keys, run]) => ({ id, label, keys: keys.split(" "), run: () => editor.attempt(run) });
  return Object.entries(groups).map(([name, rows]) => ({ name, commands: rows(editor, tools).map(command) }));
}

function listening(editor) {
  const { player } = editor;
  const play = (start, end) => player.play(editor.shown, start, end);
  const playLabel = (tier) => editor.at(tier) && play(editor.at(tier).start, editor.at(tier).end);
  const toggle = (setting) => () => {
    player[setting] = !player[setting];
    if (setting === "mix") player.accompaniment = false;
    editor.repaint();
    return player.refresh(editor.shown);
  };
  const audition = (by) => async () => {
    player.audition = player.audition === by ? null : by;
    editor.repaint();
    try {
      await (player.refresh(editor.shown) ?? play(...(editor.range ?? [editor.at("words")?.start ?? editor.cursor, editor.shown.end])));
    } catch (error) {
      player.audition = null;
      editor.repaint();
      throw error;
    }
  };
  const side = () => editor.item?.start ?? editor.cursor;
  return [
    ["play", "Play the selection, or stop", "Space Tab", () => (player.playing ? player.stop() : play(...editor.stretch))],
    ["all", "Play the segment, or stop", "Shift+Space", () => (player.playing ? player.stop() : play(editor.shown.start, editor.shown.end))],
    ["phone", "Play the phone", "P", () => playLabel("phones")],
    ["word", "Play the word", "W", () => playLabel("words")],
    ["before", "Play up to the boundary", "[", () => play(side() - SIDE, side())],
    ["after", "Play from the boundary", "]", () => play(side(), side() + SIDE)],
    ["stop", "Stop, and drop the stretch", "Escape", () => (player.stop(), editor.select(editor.cursor))],
    ["loop", "Loop", "L", toggle("loop")],
    ["slow", "Half speed", "H", toggle("slow")],
    ["mix", "Original mix, or the vocal", "M", toggle("mix")],
    ["accompaniment", "Accompaniment alone, or back", "Shift+M", toggle("accompaniment")],
    ["tones", "Notes as tones", "T", toggle("tones")],
    ["labels", "Sing the labels, or back to the recording", "A", audition("labels")],
    ["voice", "Sing with the trained voice, or back", "V", audition("voice")],
  ];
}

function moving(editor, { queue, showKeys }) {
  const { scale } = editor;
  const step = (by) => () => {
    const from = editor.item?.start ?? editor.cursor;
    const span = by > 0 ? editor.spans.find(({ start }) => start > from) : editor.spans.findLast(({ start }) => start < from);
    if (span) editor.goTo(span.start);
  };
  const extend = (by) => () => {
    const [start, end] = editor.stretch;
    const span = by > 0 ? editor.spans.find((other) => other.end > end) : editor.spans.findLast((other) => other.start < start);
    if (span) editor.goTo(span.start, editor.tier, [Math.min(start, span.start), Math.max(end, span.end)]);
  };
  const creep = (by, selecting) => () => {
    const anchor = editor.range?.find((edge) => edge !== editor.cursor) ?? editor.cursor;
    const to = clamp(editor.cursor + by * 10 * MS, editor.shown.start, editor.shown.end - 1);
    editor.goTo(to, editor.tier, selecting && to !== anchor ? [anchor, to].sort((a, b) => a - b) : null);
    if (!selecting) return editor.player.scrub(editor.shown, to);
  };
  const tier = (by) => () => editor.select(editor.cursor, ROW_ORDER[clamp(ROW_ORDER.indexOf(editor.tier) + by, 0, 3)]);
  const show = (left, right) => (scale.show(editor.shown, left, right), editor.repaint());
  const zoom = (factor) => () => (scale.zoom(editor.shown, factor, clamp(editor.cursor, scale.left, scale.right)), editor.repaint());
  const open = (id) => id && editor.open(id);
  function nextDoubt() {
    const doubts = ["phones", "notes"].flatMap((name) => editor.shown[name].filter((span) => span.doubtful).map((span) => [span.start, name]));
    const after = ([time, name]) => time > editor.cursor || (time === editor.cursor && name === "notes" && editor.tier !== "notes");
    const [time, name] = doubts.sort((a, b) => a[0] - b[0]).find(after) ?? [];
    if (!name) return editor.say(doubts.length ? "That was the last doubtful spot. Press D to approve." : "Nothing here is doubtful.");
    editor.goTo(time, name);
    return editor.player.play(editor.shown, ...(name === "notes" ? editor.stretch : [time - SIDE, time + SIDE]), { once: true });
  }
  return [
    ["doubt", "Next doubtful spot", "N", nextDoubt],
    ["previous", "Previous label", "ArrowLeft Alt+ArrowLeft", step(-1)],
    ["next", "Next label", "ArrowRight Alt+ArrowRight", step(1)],
    ["extendLeft", "Select the label before too", "Shift+ArrowLeft", extend(-1)],
    ["extendRight", "Select the label after too", "Shift+ArrowRight", extend(1)],
    ["tierUp", "Tier above", "Alt+ArrowUp", tier(-1)],
    ["tierDown", "Tier below", "Alt+ArrowDown", tier(1)],
    ["back", "Scrub 10 ms back", "Ctrl+ArrowLeft ;", creep(-1, false)],
    ["on", "Scrub 10 ms on", "Ctrl+ArrowRight '", creep(1, false)],
    ["selectBack", "Select 10 ms back", "Ctrl+Shift+ArrowLeft Shift+;", creep(-1, true)],
    ["selectOn", "Select 10 ms on", "Ctrl+Shift+ArrowRight Shift+'", creep(1, true)],
    ["home", "First label", "Home", () => editor.goTo(editor.spans[0]?.start ?? editor.shown.start)],
    ["end", "Last label", "End", () => editor.goTo(editor.spans.at(-1)?.start ?? editor.shown.end)],
    ["in", "Zoom in", "= Ctrl+I", zoom(0.6)],
    ["out", "Zoom out", "- Ctrl+O", zoom(1 / 0.6)],
    ["whole", "Show the whole segment", "0 Ctrl+A", () => show(editor.shown.from, editor.shown.to)],
    ["previousSegment", "Previous segment", "PageUp", () => open(queue.neighbour(-1))],
    ["nextSegment", "Next segment", "PageDown", () => open(queue.neighbour(1))],
    ["keys", "These keys", "Shift+/", showKeys],
  ];
}

/** The numbers of the first label of a tier that the selection touches, and of the one after the last. */
function touched(editor, tier) {
  const [start, end] = editor.stretch, spans = editor.shown[tier];
  return [spans.findIndex((span) => span.end > start), spans.findLastIndex((span) => span.start < end) + 1];
}

function phones(editor, { ask }) {
  const table = () => ({ choices: Object.entries(editor.shown.table), closed: true });
  const put = (name) => name && editor.intend({ type: "insert_phone", start: editor.stretch[0], end: editor.stretch[1], name });
  const nudge = (ms) => () => {
    const { boundary } = editor;
    if (!boundary) return;
    const to = clamp(Math.round(boundary.at + ms * MS), ...boundary.range);
    if (to !== boundary.at && editor.intend(boundary.move(to))) editor.select(to);
  };
  function retype() {
    const [first, last] = editor.shown.words.length ? touched(editor, "words") : [0, 0];
    if (editor.shown.words.length && (first < 0 || first >= last)) return editor.say("Select a word first.");
    const value = editor.shown.words.slice(first, last).map((word) => word.text).join(" ");
    return ask("The words that are sung", { value }, (text) => text && editor.intend({ type: "retype", first, last, text }));
  }
  function rename() {
    if (editor.tier === "notes") return chooseNote(editor, ask);
    if (editor.tier !== "phones" || !editor.shown.phones.length) return retype();
    if (editor.range) return ask("Phone to put in this stretch", table(), put);
    const phone = editor.indexAt("phones");
    return ask("Phone", { ...table(), value: editor.item.text }, (name) => name && editor.intend({ type: "rename_phone", phone, name }));
  }
  function pronounce() {
    const word = editor.at("words"), first = editor.indexAt("words");
    if (!word) return editor.say("Select a word first.");
    const choices = word.readings.map((reading) => [reading, reading === word.sung ? "now" : ""]);
    const choose = (chosen) => chosen && editor.intend({ type: "retype", first, last: first + 1, text: word.text, phones: chosen });
    return ask(`How ${word.text} is sung: choose, or type phones`, { value: word.sung, choices }, choose);
  }
  function realign() {
    const [first, last] = touched(editor, "phones"), reach = editor.range ? 0 : 3;
    editor.intend({ type: "realign", first: Math.max(0, first - reach), last: Math.min(editor.shown.phones.length, last + reach) });
  }
  const onNotes = () => editor.tier === "notes";
  return [
    ["earlier", "Nudge the boundary 5 ms earlier", ",", nudge(-5)],
    ["later", "Nudge the boundary 5 ms later", ".", nudge(5)],
    ["muchEarlier", "Nudge it 20 ms earlier", "Shift+,", nudge(-20)],
    ["muchLater", "Nudge it 20 ms later", "Shift+.", nudge(20)],
    ["rename", "Change the phone, word or note", "E F2", rename],
    ["split", "Split the phone or note at the cursor", "Enter", () => editor.intend({ type: onNotes() ? "add_slur" : "split_phone", at: cutAt(editor) })],
    ["insert", "Insert a phone in the selection", "I", () => ask("Phone to put in this stretch", table(), put)],
    ["delete", "Delete: merge into the one before", "Backspace Delete Alt+Backspace", () =>
      editor.intend(onNotes() ? { type: "remove_slur", note: editor.indexAt("notes") } : { type: "merge_phones", phone: editor.indexAt("phones") })],
    ["breath", "Mark as breath", "B", () => put("AP")],
    ["silence", "Mark as silence", "Q", () => put("SP")],
    ["retype", "Correct the word", "Shift+W", retype],
    ["pronounce", "Choose its pronunciation", "Shift+E", pronounce],
    ["spread", "Use it in every untouched draft", "G", () => editor.intend({ type: "spread_reading", word: editor.indexAt("words") })],
    ["realign", "Re-align the neighbours", "R", realign],
    ["realignAll", "Re-align the segment", "Shift+R", () => editor.intend({ type: "realign", first: 0, last: editor.shown.phones.length })],
  ];
}

/** The cursor, or the middle of the selected label if the cursor is still at its start. */
function cutAt(editor) {
  const { item, cursor } = editor;
  return item && cursor === item.start ? Math.round((item.start + item.end) / 2) : cursor;
}

function chooseNote(editor, ask) {
  const note = editor.indexAt("notes"), midi = editor.at("notes")?.midi ?? Math.round((editor.scale.low + editor.scale.high) / 2);
  if (note < 0) return editor.say("Select a note first.");
  const nearest = Array.from({ length: 61 }, (_, i) => midi + (i % 2 ? (i + 1) / 2 : -i / 2)).filter((each) => each >= 12);
  const named = new Map([...nearest, null].map((each) => [noteName(each, editor.tonic), each]));
  const choose = (name) => (named.has(name) ? editor.intend({ type: "set_note", note, midi: named.get(name) }) : editor.say(`“${name}” is not a note near this one.`, { problem: true }));
  return ask("Note", { value: noteName(editor.at("notes").midi, editor.tonic), choices: [...named.keys()].map((name) => [name, ""]), closed: true }, choose);
}

function notes(editor, { ask }) {
  const transpose = (by) => () => {
    const note = editor.at("notes");
    if (!note) return;
    const midi = note.midi === null ? Math.round((editor.scale.low + editor.scale.high) / 2) : note.midi + by;
    editor.intend({ type: "set_note", note: editor.indexAt("notes"), midi });
  };
  const fix = (octaves) => () => editor.intend({ type: "fix_pitch", start: editor.stretch[0], end: editor.stretch[1], octaves });
  function sargam() {
    localStorage.setItem("lapsdiff-sargam", (editor.sargam = !editor.sargam));
    editor.repaint();
  }
  return [
    ["up", "Note a semitone up", "ArrowUp", transpose(1)],
    ["down", "Note a semitone down", "ArrowDown", transpose(-1)],
    ["octaveUp", "Note an octave up", "Shift+ArrowUp", transpose(12)],
    ["octaveDown", "Note an octave down", "Shift+ArrowDown", transpose(-12)],
    ["note", "Choose the note by name", "Shift+N", () => chooseNote(editor, ask)],
    ["slur", "Add a slur at the cursor", "S", () => editor.intend({ type: "add_slur", at: cutAt(editor) })],
    ["unslur", "Remove the slur", "Shift+S", () => editor.intend({ type: "remove_slur", note: editor.indexAt("notes") })],
    ["curveUp", "Pitch curve an octave up", "O", fix(1)],
    ["curveDown", "Pitch curve an octave down", "Shift+O", fix(-1)],
    ["unvoiced", "Pitch curve unvoiced", "U", fix(null)],
    ["unfix", "Pitch curve as it was tracked", "Shift+U", fix(0)],
    ["sargam", "Sargam, or letters", "K", sargam],
    ["tonic", "This note is Sa", "Shift+K", () => editor.at("notes")?.midi && editor.setTonic(editor.at("notes").midi % 12)],
  ];
}

function segment(editor, { ask, showHistory }) {
  const finish = (status, comment = "") => editor.intend({ type: "set_status", status, comment }, true);
  const trim = (end) => () => editor.intend({ type: "move_edge", to: editor.cursor, end });
  return [
    ["approve", "Approve, and open the next", "D Ctrl+Enter", () => finish("approved")],
    ["flag", "Flag with a comment", "F", () => ask("What is wrong?", { value: editor.shown.comment }, (comment) => finish("flagged", comment))],
    ["exclude", "Exclude from the corpus", "Shift+F", () => finish("excluded", editor.shown.comment)],
    ["draft", "Make it a draft again", "Shift+D", () => editor.intend({ type: "set_status", status: "draft" })],
    ["repeats", "Copy to the line’s repeats", "C", () => editor.copyToRepeats()],
    ["cut", "Split the segment at the cursor", "X", () => editor.intend({ type: "split_segment", at: editor.cursor })],
    ["join", "Merge with the next", "J", () => editor.intend({ type: "merge_with_next" })],
    ["trimStart", "Trim its start to the cursor", "Shift+[", trim(false)],
    ["trimEnd", "Trim its end to the cursor", "Shift+]", trim(true)],
    ["undo", "Undo", "Ctrl+Z", () => editor.intend({ type: "undo" })],
    ["redo", "Redo", "Ctrl+Y Ctrl+Shift+Z", () => editor.intend({ type: "redo" })],
    ["history", "History", "Y", showHistory],
  ];
}
