// The sound and the picture of a segment, kept for the last few so that the next one opens at once.

import { request } from "./server.js";

export const RATE = 44100;
export const PEAK_SAMPLES = 32;
const KEPT = 16;

export const audio = new AudioContext({ sampleRate: RATE });
const kept = new Map();

function cached(path, load) {
  const loading = kept.get(path) ?? request(path).then(load);
  kept.delete(path);
  kept.set(path, loading);
  loading.catch(() => kept.delete(path));
  if (kept.size > KEPT) kept.delete(kept.keys().next().value);
  return loading;
}

const stretch = (view, what) => `songs/${view.song.number}/${what}?start=${view.from}&end=${view.to}&vocal=${view.song.vocal}`;

/** `source` is vocal, mix, accompaniment, labels or voice. `origin` is the sample of the song at which the sound begins. */
export async function soundOf(view, source, slow = false) {
  const recorded = source !== "labels" && source !== "voice";
  // A voice goes on training, so what it sang is kept for a minute only.
  const version = `${view.revision}-${source === "voice" ? Math.floor(Date.now() / 60000) : 0}`;
  const path = recorded ? stretch(view, source) : `segments/${view.id}/sung/${source}?version=${version}`;
  const buffer = await cached(`${path}&slow=${slow}`, async (response) => audio.decodeAudioData(await response.arrayBuffer()));
  return { buffer, origin: recorded ? view.from : view.start, stretch: slow ? 2 : 1 };
}

export async function mediaOf(view) {
  const picture = cached(stretch(view, "spectrogram"), async (response) => createImageBitmap(await response.blob()));
  const [{ buffer }, spectrogram] = await Promise.all([soundOf(view, "vocal"), picture]);
  buffer.peaks ??= peaksOf(buffer.getChannelData(0));
  return { peaks: buffer.peaks, spectrogram };
}

/** The largest swing in each few samples, as a share of the largest of all. */
function peaksOf(samples) {
  const peaks = new Float32Array(Math.ceil(samples.length / PEAK_SAMPLES));
  let top = 0.01;
  for (let i = 0; i < samples.length; i++) {
    const size = Math.abs(samples[i]), slot = (i / PEAK_SAMPLES) | 0;
    if (size > peaks[slot]) peaks[slot] = size;
    if (size > top) top = size;
  }
  return peaks.map((peak) => peak / top);
}
