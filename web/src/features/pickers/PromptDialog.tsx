import { useState } from "react";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field, Input } from "@/components/ui/field";
import type { Prompt } from "./library";
import { t } from "./strings";

interface PromptDialogProps {
  prompt: Prompt;
  onSubmit: (values: Record<string, string>) => void;
  onClose: () => void;
}

/** Asks for a template's arguments. */
export function PromptDialog({ prompt, onSubmit, onClose }: PromptDialogProps) {
  const [values, setValues] = useState(new Map<string, string>());
  return (
    <ConfirmDialog
      title={prompt.name}
      confirmLabel={t("usePrompt")}
      onConfirm={async () => onSubmit(Object.fromEntries([...values].filter(([, text]) => text)))}
      onClose={onClose}
    >
      {prompt.description && <p className="text-muted-foreground">{prompt.description}</p>}
      {prompt.arguments.map(({ name, description, required }) => (
        <Field key={name} label={required ? name : t("optional", { name })} hint={description}>
          <Input
            data-autofocus
            required={required}
            value={values.get(name) ?? ""}
            onChange={(event) => setValues(new Map(values).set(name, event.target.value))}
          />
        </Field>
      ))}
    </ConfirmDialog>
  );
}
