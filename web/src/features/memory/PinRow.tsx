import { Pencil, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { toastError } from "@/components/ui/toast";
import { PinForm } from "./PinForm";
import { t } from "./strings";
import type { MemoryActions, Pin } from "./useMemory";

export function PinRow({ pin, actions }: { pin: Pin; actions: MemoryActions }) {
  const [isEditing, setEditing] = useState(false);
  const editButton = useRef<HTMLButtonElement>(null);

  function stopEditing() {
    flushSync(() => setEditing(false));
    editButton.current?.focus();
  }

  if (isEditing) {
    return (
      <li>
        <PinForm
          editing={{ text: pin.text, onCancel: stopEditing }}
          onSubmit={(text) => actions.editPin(pin.id, text).then(stopEditing)}
        />
      </li>
    );
  }
  return (
    <li className="flex items-start gap-0.5 rounded-lg border bg-card py-1 pr-1 pl-3">
      <div className="min-w-0 flex-1 space-x-1.5 space-y-1.5 py-1.5">
        <p className="wrap-anywhere">{pin.text}</p>
        {pin.modelMade && <Badge>{t("modelMade")}</Badge>}
        {!pin.included && <Badge tone="warning">{t("noRoom")}</Badge>}
      </div>
      <IconButton
        ref={editButton}
        icon={Pencil}
        label={t("editPin")}
        onClick={() => setEditing(true)}
      />
      <IconButton
        icon={Trash2}
        label={t("removePin")}
        onClick={() => actions.removePin(pin.id).catch(toastError)}
      />
    </li>
  );
}
