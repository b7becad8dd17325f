import type { ReactNode } from "react";
import { useTask } from "@/lib/useTask";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";
import { t } from "./strings";

interface ConfirmDialogProps {
  title: string;
  confirmLabel: string;
  destructive?: boolean;
  /** The dialog closes when this resolves, and stays open with the error when it rejects. */
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A question, or a small form, with Cancel and one action. */
export function ConfirmDialog(props: ConfirmDialogProps) {
  const { title, confirmLabel, destructive, onConfirm, onClose, children } = props;
  const { busy, error, run } = useTask();
  return (
    <Dialog title={title} onClose={() => busy || onClose()}>
      <form
        className="grid grid-cols-1 gap-4 text-sm"
        onSubmit={(event) => {
          event.preventDefault();
          // React would pass the event on to a form that this dialog was opened from.
          event.stopPropagation();
          run(() => onConfirm().then(onClose));
        }}
      >
        {children}
        {error && <Notice tone="error">{error}</Notice>}
        <div className="flex justify-end gap-2">
          <Button variant="outline" disabled={busy} onClick={onClose} data-autofocus>
            {t("cancel")}
          </Button>
          <Button type="submit" variant={destructive ? "destructive" : "default"} disabled={busy}>
            {confirmLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
