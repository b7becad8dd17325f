import { useEffect, useEffectEvent, useState } from "react";
import type { components } from "@/api/schema.gen";
import { Button } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useTask } from "@/lib/useTask";
import { http } from "@/state";
import { t } from "./strings";

const PATH = "/api/preferences";

type Preferences = components["schemas"]["Preferences"];

export function CustomInstructions() {
  const [text, setText] = useState<string>();
  const [status, setStatus] = useState<"loaded" | "changed" | "saved">("loaded");
  const { busy, error, run } = useTask();

  const load = useEffectEvent(() =>
    run(async () => setText((await http.json<Preferences>("GET", PATH)).customInstructions)),
  );
  useEffect(() => void load(), []);

  async function save() {
    await http.request("PUT", PATH, { body: { customInstructions: text } });
    setStatus("saved");
  }

  return (
    <div className="space-y-3">
      <Field label={t("instructions")} hint={t("instructionsHint")}>
        <Textarea
          rows={7}
          placeholder={t("instructionsPlaceholder")}
          disabled={text === undefined}
          readOnly={busy}
          value={text ?? ""}
          onChange={(event) => {
            setText(event.target.value);
            setStatus("changed");
          }}
        />
      </Field>
      {error && <Notice tone="error">{error}</Notice>}
      <div className="flex items-center justify-end gap-3">
        <span role="status" className="text-muted-foreground">
          {status === "saved" && t("saved")}
        </span>
        <Button disabled={busy || status !== "changed"} onClick={() => run(save)}>
          {t("save")}
        </Button>
      </div>
    </div>
  );
}
