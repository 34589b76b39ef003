// How a segment is drawn while a drag is under way, or a move has not been answered yet.

export const TIERS = ["words", "syllables", "phones", "notes"];

/** These leave every label at its number, so further edits can be made before the answer comes. */
export const PREVIEWED = ["move_boundary", "move_slur", "set_note"];

export function previewed(view, actions) {
  return actions.reduce((shown, action) => {
    switch (action.type) {
      case "move_boundary": return moved(shown, shown.phones[action.phone]?.start, action.to);
      case "move_slur": return moved(shown, shown.notes[action.note]?.start, action.to);
      case "move_edge": {
        const edge = action.end ? "end" : "start";
        return { ...moved(shown, shown[edge], action.to), [edge]: action.to };
      }
      case "set_note": {
        const notes = shown.notes.map((note, i) => (i === action.note ? { ...note, midi: action.midi, doubtful: false } : note));
        return { ...shown, notes };
      }
      default: return shown;
    }
  }, view);
}

/** Every tier shares the time, so every tier follows. */
function moved(view, from, to) {
  const follow = (span) => ({ ...span, start: span.start === from ? to : span.start, end: span.end === from ? to : span.end });
  return { ...view, ...Object.fromEntries(TIERS.map((tier) => [tier, view[tier].map(follow)])) };
}
