// Painting the canvas.

import { PEAK_SAMPLES, RATE } from "./media.js";
import { GUTTER, isBlackKey, noteName } from "./scale.js";

const COLOURS = ["ink", "faint", "paper", "shade", "line", "accent", "chosen", "note", "pitch", "doubt", "good"];
const TEXT_SIZES = { phones: 14, syllables: 11.5, words: 16 };
const TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30];

export function themeOf(canvas) {
  const style = getComputedStyle(canvas);
  const colours = COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return { ...Object.fromEntries(colours), font: style.fontFamily, dark: Boolean(canvas.closest(".dark")) };
}

export function draw(context, editor) {
  const { scale, theme, shown: view } = editor;
  const pen = {
    context, scale, theme, view, editor,
    box(colour, x, y, width, height) {
      context.fillStyle = colour;
      context.fillRect(x, y, width, height);
    },
    text(colour, text, x, y, size, align = "center", room = undefined) {
      Object.assign(context, { fillStyle: colour, font: `${size}px ${theme.font}`, textAlign: align });
      if (room === undefined || context.measureText(text).width < 1.5 * room) context.fillText(text, x, y, room);
    },
    inSight: (spans) => spans.filter((span) => span.end > scale.left && span.start < scale.right),
  };
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.textBaseline = "middle";
  pen.box(theme.paper, 0, 0, scale.width, scale.height);
  if (!view) return;
  for (const part of [ruler, sound, roll, pitchCurve, tiers, boundaries, outside, selection, gutter, overview]) part(pen);
}

function overview({ box, text, scale, theme, view }) {
  const { height } = scale.rows.overview, x = (time) => GUTTER + (time / view.song.length) * (scale.width - GUTTER);
  box(theme.paper, 0, 0, scale.width, height);
  text(theme.faint, "song", GUTTER - 5, height / 2, 10, "right");
  for (const [id, start, end, status] of view.song.segments) {
    const colour = { approved: theme.good, flagged: theme.doubt, draft: theme.line, excluded: theme.shade }[status];
    const width = x(end) - x(start);
    box(colour, x(start), 2, width - 1.5, height - 5);
    if (width > 10) text(theme.paper, { approved: "✓", flagged: "!" }[status] ?? "", x(start) + width / 2, height / 2, 10);
    if (id === view.id) box(theme.accent, x(scale.left), height - 3, Math.max(2, x(scale.right) - x(scale.left)), 3);
  }
}

function ruler({ box, text, scale, theme }) {
  const { top, height, bottom } = scale.rows.ruler;
  const step = TICKS.find((seconds) => (seconds * RATE) / scale.samplesPerPixel > 70) ?? 60;
  box(theme.shade, 0, top, scale.width, height);
  for (let tick = Math.ceil(scale.left / RATE / step); tick * step * RATE < scale.right; tick++) {
    const x = Math.round(scale.x(tick * step * RATE));
    box(theme.faint, x, bottom - 6, 1, 6);
    text(theme.faint, `${+(tick * step).toFixed(2)} s`, x + 4, top + height / 2, 10, "left");
  }
}

function sound({ context, box, scale, theme, view, editor }) {
  if (!editor.media) return;
  const { peaks, spectrogram } = editor.media, { waveform, spectrogram: row } = scale.rows;
  const middle = waveform.top + waveform.height / 2, slot = (x) => Math.floor((scale.time(x) - view.from) / PEAK_SAMPLES);
  for (let x = GUTTER; x < scale.width; x++) {
    let peak = peaks[slot(x)] ?? 0;
    for (let i = slot(x), end = slot(x + 1); i < end; i++) if (peaks[i] > peak) peak = peaks[i];
    const size = Math.max(0.5, peak * (waveform.height / 2 - 2));
    box(theme.faint, x, middle - size, 1, 2 * size);
  }
  const columns = spectrogram.width / (view.to - view.from), area = [GUTTER, row.top, scale.width - GUTTER, row.height];
  context.drawImage(spectrogram, (scale.left - view.from) * columns, 0, (scale.right - scale.left) * columns, spectrogram.height, ...area);
  if (theme.dark) {
    context.globalCompositeOperation = "difference";
    box("#fff", ...area);
    context.globalCompositeOperation = "source-over";
  }
}

function roll({ context, box, text, inSight, scale, theme, view, editor }) {
  const size = scale.semitone;
  for (let midi = Math.ceil(scale.low); midi < scale.high; midi++) {
    if (isBlackKey(midi)) box(theme.shade, GUTTER, scale.y(midi + 0.5), scale.width, size);
  }
  for (const note of inSight(view.notes)) {
    const x = scale.x(note.start), width = scale.x(note.end) - x, height = Math.max(size, 7), y = scale.noteY(note) - height / 2;
    const chosen = editor.tier === "notes" && editor.item === note;
    box(note.midi === null ? theme.line : theme.note, x, y, width - 1, height);
    if (note.doubtful || chosen) {
      Object.assign(context, { strokeStyle: chosen ? theme.accent : theme.doubt, lineWidth: chosen ? 2 : 1.5 });
      context.setLineDash(chosen ? [] : [3, 2]);
      context.strokeRect(x, y, width - 1, height);
      context.setLineDash([]);
    }
    if (note.range) box(theme.accent, x - 1.5, y - 3, 3, height + 6);
    const name = `${note.range ? "~" : ""}${note.midi === null ? "–" : noteName(note.midi, editor.tonic)}${note.doubtful ? "?" : ""}`;
    text(note.doubtful ? theme.doubt : theme.ink, name, x + 1, y - 6, 10, "left", width + 2);
  }
}

function pitchCurve({ context, box, inSight, scale, theme, view }) {
  const { start, step, midi } = view.pitch, { top, height, bottom } = scale.rows.notes;
  context.save();
  context.beginPath();
  context.rect(GUTTER, top, scale.width, height);
  context.clip();
  context.beginPath();
  midi.forEach((value, i) => {
    if (value !== null) context[i && midi[i - 1] !== null ? "lineTo" : "moveTo"](scale.x(start + i * step), scale.y(value));
  });
  Object.assign(context, { strokeStyle: theme.pitch, lineWidth: 1.5, lineJoin: "bevel" });
  context.stroke();
  context.restore();
  for (const fix of inSight(view.fixes)) box(theme.pitch, scale.x(fix.start), bottom - 3, scale.x(fix.end) - scale.x(fix.start), 3);
}

function tiers({ box, text, inSight, scale, theme, view, editor }) {
  for (const [tier, size] of Object.entries(TEXT_SIZES)) {
    const { top, height } = scale.rows[tier];
    box(theme.shade, GUTTER, top, scale.width, height);
    for (const span of inSight(view[tier])) {
      const left = Math.max(GUTTER - 1, scale.x(span.start)), right = Math.min(scale.width + 1, scale.x(span.end));
      if (!span.pause) box(theme.paper, left, top, right - left, height);
      if (editor.tier === tier && editor.item === span) box(theme.note, left, top, right - left, height);
      for (const x of [left, right]) box(theme.line, Math.round(x), top, 1, height);
      const colour = span.pause || tier === "syllables" ? theme.faint : theme.ink;
      text(colour, span.text, (left + right) / 2 + 0.5, top + height / 2 + 1, size, "center", right - left - 1);
    }
    for (const y of [top, top + height]) box(theme.line, GUTTER, y, scale.width, 1);
  }
}

/** A doubtful boundary is dashed under a question mark, and a pinned one has a square head. */
function boundaries({ box, text, inSight, scale, theme, view, editor }) {
  const { top } = scale.rows.waveform, { bottom, top: tierTop } = scale.rows.phones;
  for (const phone of inSight(view.phones)) {
    const x = Math.round(scale.x(phone.start));
    if (phone.doubtful) {
      for (let y = top + 14; y < bottom - 4; y += 9) box(theme.doubt, x - 0.5, y, 2, 5);
      text(theme.doubt, "?", x + 0.5, top + 8, 13);
    } else {
      box(`${theme.accent}70`, x, top, 1, tierTop - top);
      box(theme.accent, x, tierTop, 1, bottom - tierTop);
    }
    if (phone.pinned) box(theme.accent, x - 2, tierTop, 5, 5);
  }
  if (editor.boundary) box(theme.accent, Math.round(scale.x(editor.boundary.at)) - 1, tierTop - 8, 3, bottom - tierTop + 8);
}

function outside({ box, scale, theme, view }) {
  const { top } = scale.rows.waveform, start = scale.x(view.start), end = scale.x(view.end);
  box(`${theme.line}90`, 0, top, Math.max(0, start), scale.height);
  box(`${theme.line}90`, end, top, scale.width, scale.height);
  for (const x of [start, end]) box(theme.ink, x - 1, top, 2, scale.height);
}

function selection({ box, scale, theme, editor }) {
  const { top } = scale.rows.ruler, [start, end] = editor.stretch.map((time) => scale.x(time));
  if (editor.range || editor.item) box(theme.chosen, start, top, end - start, editor.range ? scale.height : scale.rows.phones.top - top);
  box(theme.ink, Math.round(scale.x(editor.cursor)), top, 1, scale.rows.phones.top - top);
  box(theme.ink, Math.round(scale.x(editor.cursor)) - 3, top, 7, 4);
  const { playhead } = editor.player;
  if (playhead !== null) box("#e11d48", scale.x(playhead) - 1, top, 2, scale.height);
}

function gutter({ box, text, scale, theme, editor }) {
  const { rows } = scale, label = (name, y, colour = theme.faint) => text(colour, name, GUTTER - 5, y, 10, "right");
  box(theme.paper, 0, 0, GUTTER, scale.height);
  box(theme.line, GUTTER - 1, rows.ruler.top, 1, scale.height);
  for (const kHz of [1, 2, 4, 6]) label(`${kHz} kHz`, rows.spectrogram.bottom - (kHz / 8) * rows.spectrogram.height);
  for (const [tier, name] of Object.entries({ phones: "phone", syllables: "syllable", words: "word" })) {
    label(name, rows[tier].top + rows[tier].height / 2);
  }
  const every = Math.ceil(10 / scale.semitone);
  for (let midi = Math.max(0, Math.ceil(scale.low)); midi < scale.high; midi++) {
    if (midi % every === 0) label(noteName(midi, editor.tonic), scale.y(midi), midi % 12 === editor.shown.song.tonic ? theme.ink : theme.faint);
  }
  box(theme.accent, 0, rows[editor.tier].top + 2, 3, rows[editor.tier].height - 4);
}
