import { memo } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { t } from "./strings";
import { useHighlight } from "./useHighlight";
import "./code.css";

export const CodeBlock = memo(({ code, language }: { code: string; language?: string }) => {
  const { html, rest } = useHighlight(code, language);
  return (
    <div className="overflow-hidden rounded-xl border bg-sidebar text-foreground">
      <div className="flex items-center justify-between pt-1 pr-1 pl-4">
        <span className="truncate text-muted-foreground text-xs">{language || t("plainText")}</span>
        <CopyButton text={code} label={t("copyCode")} />
      </div>
      <pre
        tabIndex={0}
        className="-outline-offset-2 overflow-x-auto px-4 pb-3.5 text-[0.8125rem] leading-relaxed [font-variant-ligatures:none]"
      >
        <code>
          {/* biome-ignore lint/security/noDangerouslySetInnerHtml: highlight.js escapes the code */}
          <span dangerouslySetInnerHTML={{ __html: html }} />
          {rest}
        </code>
      </pre>
    </div>
  );
});
