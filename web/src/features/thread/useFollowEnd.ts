import { useLayoutEffect, useMemo, useRef, useState } from "react";

const AT_END_PX = 8;

/** Keeps a scroller at its end as content grows, until the user scrolls up, and again once back. */
export function useFollowEnd() {
  const scroller = useRef<HTMLElement>(null);
  const [isFollowing, setIsFollowing] = useState(true);

  const controls = useMemo(() => {
    // Resizes and scrolls come faster than renders, so they cannot read the state.
    let following = true;
    let lastTop = 0;

    function setFollowing(value: boolean) {
      following = value;
      setIsFollowing(value);
    }

    function onResize() {
      if (!following || !scroller.current) return;
      scroller.current.scrollTop = scroller.current.scrollHeight;
      lastTop = scroller.current.scrollTop;
    }

    function onScroll() {
      if (!scroller.current) return;
      const { scrollTop, scrollHeight, clientHeight } = scroller.current;
      if (scrollHeight - scrollTop - clientHeight <= AT_END_PX) setFollowing(true);
      else if (scrollTop < lastTop) setFollowing(false);
      lastTop = scrollTop;
    }

    function follow() {
      // New rows have a guessed height until they are measured, which is followed anyway.
      if (following) return;
      setFollowing(true);
      onResize();
    }

    return { onResize, onScroll, follow, release: () => setFollowing(false) };
  }, []);

  // Before anything is measured, so that the rows at the start are never rendered in passing.
  useLayoutEffect(controls.onResize, []);

  return { scroller, isFollowing, ...controls };
}
