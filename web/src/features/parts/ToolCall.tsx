import { Wrench } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { CopyButton } from "@/components/ui/copy-button";
import type { PartOf } from "@/state";
import { JsonView } from "./JsonView";
import { PartRow } from "./PartRow";
import { t } from "./strings";
import { Unsettled } from "./Unsettled";

export function ToolCall({ part, messageId }: { part: PartOf<"tool">; messageId: string }) {
  const { outcome, output } = part;
  const status = (
    <>
      {part.status && part.status !== "completed" && <Unsettled messageId={messageId} />}
      {outcome === "error" && <Badge tone="error">{t("failed")}</Badge>}
      {outcome === "denied" && <Badge tone="warning">{t("denied")}</Badge>}
    </>
  );
  return (
    <PartRow icon={Wrench} name={part.toolName} status={status}>
      <Value label={t("input")} copyLabel={t("copyInput")} value={part.input} />
      {output != null && (
        <Value
          label={t(outcome === "error" ? "error" : "output")}
          copyLabel={t("copyOutput")}
          value={output}
        />
      )}
    </PartRow>
  );
}

function Value({ label, copyLabel, value }: { label: string; copyLabel: string; value: unknown }) {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);
  return (
    <div>
      <div className="flex items-center justify-between text-muted-foreground text-xs">
        {label}
        <CopyButton text={text} label={copyLabel} />
      </div>
      <JsonView value={value} />
    </div>
  );
}
