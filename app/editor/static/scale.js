// Where times, rows and pitches lie on the canvas, and what notes are called.

import { clamp } from "./dom.js";
import { RATE } from "./media.js";

export const GUTTER = 46;
const CLOSEST = 0.1 * RATE;
// A whole number is pixels; a fraction is a share of the rest.
const ROWS = { overview: 16, ruler: 18, waveform: 0.13, spectrogram: 0.42, phones: 34, syllables: 22, words: 30, notes: 0.45 };

export class Scale {
  /** The samples at the left and right edge, and the MIDI numbers at the bottom and top of the piano roll. */
  left = 0;
  right = 1;
  low = 48;
  high = 72;

  resize(width, height) {
    const sizes = Object.values(ROWS), rest = height - sizes.filter((size) => size > 1).reduce((a, b) => a + b);
    let top = 0;
    this.rows = Object.fromEntries(Object.entries(ROWS).map(([name, size]) => {
      const row = { top, height: size > 1 ? size : Math.round(size * rest) };
      top = row.bottom = top + row.height;
      return [name, row];
    }));
    Object.assign(this, { width, height });
  }

  get samplesPerPixel() { return (this.right - this.left) / (this.width - GUTTER); }
  get semitone() { return this.rows.notes.height / (this.high - this.low); }
  x(time) { return GUTTER + (time - this.left) / this.samplesPerPixel; }
  time(x) { return Math.round(this.left + (x - GUTTER) * this.samplesPerPixel); }
  y(midi) { return this.rows.notes.bottom - (midi - this.low) * this.semitone; }
  rowAt(y) { return Object.keys(ROWS).find((name) => y < this.rows[name].bottom) ?? "notes"; }

  /** Unvoiced notes lie along the bottom. */
  noteY(note) { return this.y(note.midi ?? this.low + 0.6); }

  show(view, left, right) {
    const span = Math.min(Math.max(right - left, CLOSEST), view.to - view.from);
    this.left = clamp(left, view.from, view.to - span);
    this.right = this.left + span;
  }

  zoom(view, factor, around) {
    const span = Math.max((this.right - this.left) * factor, CLOSEST);
    const left = around - ((around - this.left) * span) / (this.right - this.left);
    this.show(view, left, left + span);
  }

  /** Scroll, if that is needed to bring a time well into sight. */
  reveal(view, time) {
    const span = this.right - this.left;
    if (time < this.left + 0.05 * span || time > this.right - 0.1 * span) this.show(view, time - 0.35 * span, time + 0.65 * span);
  }

  /** With `keep`, the roll only grows, so that it holds still under an edit. */
  fitPitch(view, keep) {
    const sung = view.pitch.midi.filter((midi) => midi !== null).sort((a, b) => a - b);
    const most = [0.02, 0.98].map((share) => sung[Math.floor(share * sung.length)] ?? 60);
    const pitches = [...view.notes.map((note) => note.midi).filter((midi) => midi !== null), ...most.map(Math.round)];
    const low = Math.min(...pitches), high = Math.max(...pitches), spare = Math.max(2, Math.ceil((10 - high + low) / 2));
    if (keep && low > this.low + 1 && high < this.high - 1) return;
    Object.assign(this, { low: low - spare - 0.5, high: high + spare - 0.5 });
  }
}

const LETTERS = "C C# D D# E F F# G G# A A# B".split(" ");
// Komal notes are in lower case, and tivra Ma has a sharp.
const SARGAM = "Sa re Re ga Ga Ma Ma# Pa dha Dha ni Ni".split(" ");

export const isBlackKey = (midi) => LETTERS[midi % 12]?.length > 1;

/** With a `tonic`, sargam: a mark before the name is the octave below, and one after it the octave above. */
export function noteName(midi, tonic = null) {
  if (midi === null) return "unvoiced";
  if (tonic === null) return `${LETTERS[midi % 12]}${Math.floor(midi / 12) - 1}`;
  const octave = Math.floor((midi - tonic) / 12);
  return `${".".repeat(Math.max(0, -octave))}${SARGAM[midi - tonic - 12 * octave]}${"’".repeat(Math.max(0, octave))}`;
}
