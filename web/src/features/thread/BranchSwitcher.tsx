import { ChevronLeft, ChevronRight, type LucideIcon } from "lucide-react";
import { IconButton } from "@/components/ui/button";
import { toastError } from "@/components/ui/toast";
import { chat } from "@/state";
import { t } from "./strings";

interface BranchSwitcherProps {
  currentId: string;
  siblingIds: string[];
  disabled: boolean;
}

export function BranchSwitcher({ currentId, siblingIds, disabled }: BranchSwitcherProps) {
  const index = siblingIds.indexOf(currentId);

  // A button that is really disabled would drop the focus on reaching the last branch.
  const arrow = (icon: LucideIcon, label: string, siblingId?: string) => (
    <IconButton
      icon={icon}
      label={label}
      disabled={disabled}
      aria-disabled={!siblingId}
      className="aria-disabled:pointer-events-none aria-disabled:opacity-35"
      onClick={() => siblingId && chat.switchBranch(siblingId).catch(toastError)}
    />
  );

  return (
    <div className="flex items-center">
      {arrow(ChevronLeft, t("previousBranch"), siblingIds[index - 1])}
      <span aria-live="polite" className="font-medium text-muted-foreground text-xs tabular-nums">
        {index + 1}/{siblingIds.length}
      </span>
      {arrow(ChevronRight, t("nextBranch"), siblingIds[index + 1])}
    </div>
  );
}
