// Playing a stretch of any of a segment's sounds, with its notes as tones if asked.

import { RATE, audio, soundOf } from "./media.js";

const FADE = 0.003;
const SCRUB_SAMPLES = 0.08 * RATE;

export class Player {
  loop = false;
  slow = false;
  tones = false;
  mix = false;
  accompaniment = false;
  /** "labels" or "voice" while one of them is heard in place of the recording. */
  audition = null;
  playing = null;
  #turn = 0;

  constructor(changed) {
    this.changed = changed;
  }

  get source() {
    return this.audition ?? (this.accompaniment ? "accompaniment" : this.mix ? "mix" : "vocal");
  }

  /** The sample of the song that is sounding, or null. */
  get playhead() {
    const { playing } = this;
    return playing && Math.min(playing.end, playing.from + (Math.max(0, audio.currentTime - playing.began) * RATE) / playing.stretch);
  }

  /** With `carryOn`, the sound goes on from the playhead: that is how two sources are compared. */
  async play(view, start, end, { carryOn = false, once = false } = {}) {
    const turn = ++this.#turn;
    audio.resume();
    const { buffer, origin, stretch } = await soundOf(view, this.source, this.slow);
    if (turn !== this.#turn) return;
    const from = Math.max((carryOn ? this.playhead : null) ?? start, origin);
    this.#silence();
    const seconds = (samples) => (samples * stretch) / RATE;
    const began = audio.currentTime, length = Math.max(2 * FADE, seconds(end - from));
    const out = new GainNode(audio, { gain: 0 });
    out.gain.setValueAtTime(0, began).linearRampToValueAtTime(1, began + FADE);
    out.gain.setValueAtTime(1, began + length - FADE).linearRampToValueAtTime(0, began + length);
    out.connect(audio.destination);
    const sound = new AudioBufferSourceNode(audio, { buffer });
    sound.connect(out);
    sound.start(began, seconds(from - origin), length);
    for (const note of this.tones ? view.notes : []) {
      if (note.midi === null || note.end <= from || note.start >= end) continue;
      const hz = 440 * 2 ** ((note.midi + view.song.tuning / 100 - 69) / 12);
      tone(hz, began + seconds(Math.max(0, note.start - from)), began + seconds(note.end - from), out);
    }
    sound.onended = () => (this.loop && !once ? this.play(this.playing.view, start, end) : this.stop());
    this.playing = { view, start, end, from, began, stretch, sound, out };
    this.changed();
  }

  /** Go on with what is playing, under the present settings and labels. */
  refresh(view) {
    return this.playing && this.play(view, this.playing.start, this.playing.end, { carryOn: true });
  }

  scrub(view, at) {
    if (this.playing && audio.currentTime - this.playing.began < 0.05) return null;
    return this.play(view, at - SCRUB_SAMPLES / 2, at + SCRUB_SAMPLES / 2, { once: true });
  }

  stop() {
    this.#turn++;
    this.#silence();
    this.changed();
  }

  #silence() {
    if (this.playing) {
      this.playing.sound.onended = null;
      this.playing.sound.stop();
      this.playing.out.disconnect();
    }
    this.playing = null;
  }
}

function tone(frequency, start, end, out) {
  const oscillator = new OscillatorNode(audio, { type: "triangle", frequency });
  const level = new GainNode(audio, { gain: 0 });
  level.gain.setTargetAtTime(0.16, start, 0.004).setTargetAtTime(0, Math.max(start, end - 0.02), 0.005);
  oscillator.connect(level).connect(out);
  oscillator.start(start);
  oscillator.stop(end);
}
