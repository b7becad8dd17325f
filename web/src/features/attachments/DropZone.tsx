import { FileUp } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { t } from "./strings";

/** Takes files dropped anywhere on the page, unless a dialog is open: that may take its own. */
export function DropZone({ onFiles }: { onFiles: (files: File[]) => void }) {
  const [dragging, setDragging] = useState(false);

  const onDragOver = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(!document.querySelector("dialog[open]"));
  });

  const onDrop = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The browser would leave the page to show the file.
    event.preventDefault();
    if (dragging) onFiles([...event.dataTransfer.files]);
    setDragging(false);
  });

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("dragover", onDragOver, { signal });
    addEventListener("drop", onDrop, { signal });
    return () => listening.abort();
  }, []);

  if (!dragging) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the file picker is the keyboard's way
    <div
      className="fixed inset-0 z-40 animate-fade bg-background/90 p-4"
      onDragLeave={() => setDragging(false)}
    >
      <div className="pointer-events-none flex h-full flex-col items-center justify-center gap-1 rounded-3xl border-2 border-primary border-dashed">
        <FileUp aria-hidden className="mb-2 size-10 text-primary" strokeWidth={1.5} />
        <p className="font-semibold text-lg">{t("drop")}</p>
        <p className="text-muted-foreground text-sm">{t("dropHint")}</p>
      </div>
    </div>
  );
}
