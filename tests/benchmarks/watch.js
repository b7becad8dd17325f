// Runs in every measured page. A word counts as visible once it is bold, which shows that its
// Markdown has been rendered, and inside the viewport with no splash screen over it.
window.bench = {
  whenVisible(word) {
    const isShown = (element) => {
      const box = element.getBoundingClientRect();
      const isInView = box.height > 0 && box.top >= 0 && box.top < innerHeight;
      return isInView && element.checkVisibility({ visibilityProperty: true });
    };
    return new Promise((resolve) => {
      const look = () => {
        const bold = [...document.querySelectorAll("strong")];
        const found = bold.some((element) => element.textContent.includes(word) && isShown(element));
        if (found && !document.getElementById("splash-screen")) resolve(performance.now());
        else requestAnimationFrame(look);
      };
      look();
    });
  },

  // The time from the next event of that type until the word is visible.
  time(eventType, word) {
    this.elapsed = new Promise((resolve) => {
      const begin = ({ timeStamp }) =>
        requestAnimationFrame(async () => resolve((await this.whenVisible(word)) - timeStamp));
      addEventListener(eventType, begin, { capture: true, once: true });
    });
  },

  // Chromium reports only tasks of over 50 ms.
  longTasks: [],
};

bench.loaded = bench.whenVisible("Lastword");
new PerformanceObserver((list) =>
  bench.longTasks.push(...list.getEntries().map((task) => task.duration)),
).observe({ type: "longtask" });
