import { FileText, Sparkles, SquareSlash } from "lucide-react";
import type { PartOf } from "@/state";
import { JsonView } from "./JsonView";
import { PartRow } from "./PartRow";
import { t } from "./strings";

export function ResourcePart({ part }: { part: PartOf<"resource"> }) {
  return (
    <PartRow icon={FileText} kind={t("resource")} name={part.name}>
      <p className="wrap-anywhere text-muted-foreground text-xs">{part.uri}</p>
      <JsonView value={part.preview} />
    </PartRow>
  );
}

export function PromptPart({ part }: { part: PartOf<"prompt"> }) {
  return (
    <PartRow icon={SquareSlash} kind={t("prompt")} name={part.name}>
      {Object.keys(part.arguments).length > 0 && <JsonView value={part.arguments} />}
      <p className="wrap-anywhere whitespace-pre-wrap text-muted-foreground">{part.text}</p>
    </PartRow>
  );
}

export function SkillPart({ part }: { part: PartOf<"skill"> }) {
  return (
    <PartRow icon={Sparkles} kind={t("skill")} name={part.name}>
      <p className="wrap-anywhere text-muted-foreground">
        {part.description} {t(part.chosenBy === "user" ? "chosenByUser" : "chosenByModel")}
      </p>
    </PartRow>
  );
}
