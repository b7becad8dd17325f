/** Safari ends the composition before this event, and marks the key only by this code. */
const IME_KEY_CODE = 229;

/** Whether the key went to an input method, where Enter confirms text and Escape drops it. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Where an arrow, Home or End key moves in a list that wraps; undefined for other keys. */
export function indexAfterKey(key: string, index: number, count: number): number | undefined {
  const moves: Record<string, number> = {
    ArrowDown: index + 1,
    ArrowRight: index + 1,
    ArrowUp: index - 1,
    ArrowLeft: index - 1,
    Home: 0,
    End: -1,
  };
  const target = moves[key];
  return target === undefined ? undefined : (target + count) % count;
}

/** Enter sends, except with Shift, in an input method, or as a touch keyboard's only line break. */
export function isSubmitKey(event: KeyboardEvent): boolean {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !isTouchScreen();
}

export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}
