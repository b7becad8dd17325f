import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

const control =
  "w-full rounded-lg border border-input bg-card px-3 text-base font-normal placeholder:text-muted-foreground focus-visible:border-primary focus-visible:outline-1 focus-visible:outline-offset-0 disabled:opacity-50 sm:text-sm";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input className={clsx(control, "h-9", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return <textarea className={clsx(control, "py-2", className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<"select">) {
  return <select className={clsx(control, "h-9", className)} {...props} />;
}

interface FieldProps {
  label: string;
  hint?: string;
  children: ReactNode;
}

/** Names the one control inside it. */
export function Field({ label, hint, children }: FieldProps) {
  return (
    <div className="grid gap-1.5">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="grid gap-1.5 font-medium text-sm">
        {label}
        {children}
      </label>
      {hint && <p className="text-muted-foreground text-xs">{hint}</p>}
    </div>
  );
}
