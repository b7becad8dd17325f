import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";

interface PartRowProps {
  icon: LucideIcon;
  kind?: string;
  name: string;
  status?: ReactNode;
  /** Shown on unfolding. A row without any does not fold. */
  children?: ReactNode;
}

export function PartRow({ icon: Icon, kind, name, status, children }: PartRowProps) {
  const summary = (
    <>
      <Icon aria-hidden className="mr-0.5 size-4 shrink-0" />
      {kind && <span className="shrink-0">{kind} </span>}
      <span className="truncate font-medium text-foreground/80">{name}</span>
      {status}
    </>
  );
  return children ? (
    <Disclosure summary={summary}>
      <div className="mt-1 mb-2 ml-2 grid grid-cols-1 gap-2 border-l pl-4 text-sm">{children}</div>
    </Disclosure>
  ) : (
    <div className="flex min-h-7 items-center gap-1.5 text-muted-foreground text-sm">{summary}</div>
  );
}
