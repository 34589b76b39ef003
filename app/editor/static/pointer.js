// The mouse: select, drag a boundary or a note, scrub, scroll and zoom.

import { clamp } from "./dom.js";
import { TIERS } from "./preview.js";
import { GUTTER } from "./scale.js";

const GRIP = 5;
const SLACK = 3;

export function followPointer(editor, { rename, openMenu }) {
  const { canvas, scale } = editor;
  let gesture = null;

  canvas.addEventListener("pointerdown", (event) => {
    if (!editor.shown || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    gesture = { ...begin(editor, event), x: event.offsetX, y: event.offsetY, moved: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!editor.shown) return;
    if (!gesture) {
      canvas.style.cursor = cursorAt(editor, event);
      return;
    }
    gesture.moved ||= Math.hypot(event.offsetX - gesture.x, event.offsetY - gesture.y) >= (gesture.slack ?? SLACK);
    if (gesture.moved) gesture.move?.(event);
  });
  for (const name of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(name, () => {
      const action = editor.dragging;
      gesture = null;
      editor.drag(null);
      if (action && name === "pointerup") editor.intend(action);
    });
  }
  canvas.addEventListener("dblclick", (event) => editor.shown && TIERS.includes(scale.rowAt(event.offsetY)) && rename());
  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (!editor.shown) return;
    const time = scale.time(event.offsetX), { range } = editor;
    if (!(range && range[0] <= time && time <= range[1])) editor.select(time, tierAt(editor, event));
    openMenu(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("wheel", (event) => {
    if (!editor.shown) return;
    event.preventDefault();
    const pixels = (event.deltaX + event.deltaY) * (event.deltaMode ? 30 : 1), shift = pixels * scale.samplesPerPixel;
    if (event.ctrlKey || event.metaKey) scale.zoom(editor.shown, Math.exp(clamp(pixels, -100, 100) / 300), scale.time(event.offsetX));
    else scale.show(editor.shown, scale.left + shift, scale.right + shift);
    editor.repaint();
  }, { passive: false });
}

function tierAt(editor, event) {
  const row = editor.scale.rowAt(event.offsetY);
  return TIERS.includes(row) ? row : "phones";
}

/** The nearest boundary in reach. In the piano roll, only the ends of a note under the pointer count. */
function boundaryUnder(editor, event) {
  const { scale, shown } = editor, tier = tierAt(editor, event);
  const spans = tier === "notes" ? shown.notes.filter((note) => onNote(scale, note, event)) : shown[tier];
  const distance = (time) => Math.abs(scale.x(time) - event.offsetX);
  const times = [shown.start, shown.end, ...spans.flatMap((span) => [span.start, span.end])];
  const nearest = times.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  // A narrow label keeps its middle for being selected.
  const under = spans.find((span) => span.start <= scale.time(event.offsetX) && scale.time(event.offsetX) < span.end);
  const grip = under ? Math.min(GRIP, (under.end - under.start) / scale.samplesPerPixel / 3) : GRIP;
  return distance(nearest) <= grip ? editor.boundaryAt(nearest) : null;
}

const onNote = (scale, note, event) => Math.abs(scale.noteY(note) - event.offsetY) <= Math.max(7, scale.semitone * 0.7);

function noteUnder(editor, event) {
  const index = editor.indexAt("notes", editor.scale.time(event.offsetX));
  return tierAt(editor, event) === "notes" && index >= 0 && onNote(editor.scale, editor.shown.notes[index], event) ? index : -1;
}

function cursorAt(editor, event) {
  if (["overview", "ruler"].includes(editor.scale.rowAt(event.offsetY))) return "pointer";
  if (boundaryUnder(editor, event)) return "col-resize";
  return noteUnder(editor, event) >= 0 ? "ns-resize" : "default";
}

/** What a press does at once, and what dragging from it will do. */
function begin(editor, event) {
  const { scale, shown } = editor, row = scale.rowAt(event.offsetY), tier = tierAt(editor, event);
  const time = scale.time(event.offsetX), timeOf = (moved) => clamp(scale.time(moved.offsetX), shown.start, shown.end);
  if (row === "overview") {
    const inSong = ((event.offsetX - GUTTER) / (scale.width - GUTTER)) * shown.song.length;
    const [id] = shown.song.segments.find(([, start, end]) => start <= inSong && inSong < end) ?? [shown.id];
    if (id === shown.id) editor.goTo(inSong);
    else editor.open(id);
    return {};
  }
  if (row === "ruler") {
    const move = (moved) => {
      editor.select(timeOf(moved));
      editor.attempt(() => editor.player.scrub(shown, editor.cursor));
    };
    move(event);
    return { move };
  }
  const boundary = boundaryUnder(editor, event), note = noteUnder(editor, event);
  if (boundary) {
    editor.select(boundary.at, tier);
    const move = (moved) => {
      const to = clamp(boundary.at + scale.time(moved.offsetX) - time, ...boundary.range);
      editor.drag(to === boundary.at ? null : boundary.move(to));
      editor.select(to);
    };
    return { move, slack: 1 };
  }
  const anchor = event.shiftKey ? editor.cursor : timeOf(event);
  const extend = (moved) => editor.select(timeOf(moved), tier, [anchor, timeOf(moved)].sort((a, b) => a - b));
  if (event.shiftKey) extend(event);
  else editor.select(time, tier);
  if (note < 0) return { move: extend };
  const from = shown.notes[note].midi ?? Math.ceil(scale.low);
  return {
    move(moved) {
      const midi = clamp(from + Math.round((event.offsetY - moved.offsetY) / scale.semitone), Math.ceil(scale.low), Math.floor(scale.high));
      editor.drag(midi === from ? null : { type: "set_note", note, midi });
    },
  };
}
