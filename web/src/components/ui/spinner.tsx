import { LoaderCircle } from "lucide-react";
import { t } from "./strings";

export function Spinner({ label = t("loading") }: { label?: string }) {
  return (
    <LoaderCircle
      role="img"
      aria-label={label}
      className="size-4 shrink-0 animate-spin text-muted-foreground"
    />
  );
}
