import { useState } from "react";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field, Input } from "@/components/ui/field";
import { enterCode } from "./api";
import { t } from "./strings";

interface JoinDialogProps {
  initialCode?: string;
  onClose: () => void;
}

/** Always asks, since whoever made the code gains this browser's chats. */
export function JoinDialog({ initialCode = "", onClose }: JoinDialogProps) {
  const [code, setCode] = useState(initialCode);
  return (
    <ConfirmDialog
      title={t("joinTitle")}
      confirmLabel={t("join")}
      onConfirm={() => enterCode("redeem", code)}
      onClose={onClose}
    >
      <Field label={t("codeOrKey")}>
        <Input
          required
          data-autofocus={initialCode === "" || undefined}
          autoComplete="off"
          autoCapitalize="characters"
          spellCheck={false}
          className="font-mono"
          value={code}
          onChange={(event) => setCode(event.target.value)}
        />
      </Field>
      <p className="text-muted-foreground">{t("joinWarning")}</p>
    </ConfirmDialog>
  );
}
