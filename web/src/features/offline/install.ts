import { toast } from "@/components/ui/toast";
import { t } from "./strings";

/** Leaves the network to the first chat before the rest of the app is fetched. */
const INSTALL_DELAY_MS = 1000;

/** Has the browser keep the app for offline starts, and offers each new version as it arrives. */
export function installOfflineApp(): void {
  // Plain HTTP has no service workers, and the development server builds none.
  const workers = navigator.serviceWorker;
  if (!workers || import.meta.env.DEV) return;

  let isInstalled = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (isInstalled) toast(t("updated"), { label: t("reload"), run: () => location.reload() });
    isInstalled = true;
  });

  // Both fail while the server is down, and are tried again on the next load or return.
  setTimeout(() => workers.register("/sw.js").catch(console.warn), INSTALL_DELAY_MS);
  // The browser looks for a new version on each load, but a tab can stay open for weeks.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) workers.ready.then((worker) => worker.update()).catch(console.warn);
  });
}
