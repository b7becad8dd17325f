import { cva, type VariantProps } from "class-variance-authority";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const noticeVariants = cva(
  "flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl border px-3.5 py-2.5 text-sm",
  {
    variants: {
      tone: {
        neutral: "bg-muted/60 text-muted-foreground",
        warning: "border-warning-foreground/20 bg-warning text-warning-foreground",
        error: "border-destructive/25 bg-destructive/5 text-destructive",
      },
    },
    defaultVariants: { tone: "neutral" },
  },
);

type NoticeProps = ComponentProps<"div"> &
  VariantProps<typeof noticeVariants> & { icon?: LucideIcon; actions?: ReactNode };

/** A line of explanation, with the buttons that answer it. */
export function Notice({ tone, icon: Icon, actions, className, children, ...props }: NoticeProps) {
  return (
    <div role="status" className={noticeVariants({ tone, className })} {...props}>
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        {Icon && <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />}
        <div className="wrap-anywhere min-w-0">{children}</div>
      </div>
      {actions && <div className="ml-auto flex flex-wrap gap-2">{actions}</div>}
    </div>
  );
}
