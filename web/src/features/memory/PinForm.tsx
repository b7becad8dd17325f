import { clsx } from "clsx";
import { type FormEvent, useState } from "react";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { isComposing } from "@/lib/keys";
import { useTask } from "@/lib/useTask";
import { t } from "./strings";

const PIN_CHARACTERS = 300;

interface PinFormProps {
  onSubmit(text: string): Promise<void>;
  /** Given when an existing pin is being edited. */
  editing?: { text: string; onCancel(): void };
}

export function PinForm({ onSubmit, editing }: PinFormProps) {
  const [text, setText] = useState(editing?.text ?? "");
  const { busy, error, run } = useTask();

  function submit(event: FormEvent) {
    event.preventDefault();
    void run(async () => {
      await onSubmit(text);
      setText("");
    });
  }

  return (
    <form onSubmit={submit} className="w-full space-y-2">
      <div className={clsx("flex justify-end gap-2", editing && "flex-wrap")}>
        <Input
          aria-label={t(editing ? "pinText" : "newPin")}
          placeholder={t("newPinPlaceholder")}
          autoFocus={Boolean(editing)}
          maxLength={PIN_CHARACTERS}
          readOnly={busy}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!editing || event.key !== "Escape" || isComposing(event.nativeEvent)) return;
            // On a narrow screen the panel is a dialog, which Escape would close too.
            event.preventDefault();
            editing.onCancel();
          }}
        />
        {editing && (
          <Button variant="ghost" onClick={editing.onCancel}>
            {t("cancel")}
          </Button>
        )}
        <Button type="submit" variant="outline" disabled={busy || !text.trim()}>
          {t(editing ? "save" : "pin")}
        </Button>
      </div>
      {error && <Notice tone="error">{error}</Notice>}
    </form>
  );
}
