import { cva, type VariantProps } from "class-variance-authority";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

export const buttonVariants = cva(
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap font-medium transition-colors disabled:pointer-events-none disabled:opacity-45 [&_svg]:shrink-0",
  {
    variants: {
      variant: {
        default: "bg-primary text-primary-foreground hover:bg-primary/90",
        outline: "border bg-card text-foreground hover:bg-muted",
        ghost:
          "text-muted-foreground hover:bg-accent hover:text-foreground aria-expanded:bg-accent aria-pressed:bg-primary/10 aria-pressed:text-primary",
        destructive: "bg-destructive text-background hover:bg-destructive/90",
      },
      size: {
        default: "h-9 rounded-lg px-3.5 text-sm [&_svg]:size-4",
        sm: "h-8 rounded-lg px-2.5 text-[0.8125rem] [&_svg]:size-4",
        icon: "size-9 rounded-lg [&_svg]:size-4.5",
        "icon-sm": "size-8 rounded-lg [&_svg]:size-4",
        "icon-round": "size-9 rounded-full [&_svg]:size-4.5",
      },
    },
    defaultVariants: { variant: "default", size: "default" },
  },
);

export type ButtonProps = ComponentProps<"button"> & VariantProps<typeof buttonVariants>;

export function Button({ variant, size, className, ...props }: ButtonProps) {
  return (
    <button type="button" className={buttonVariants({ variant, size, className })} {...props} />
  );
}

export type IconButtonProps = ButtonProps & { icon: LucideIcon; label: string };

/** A button that shows only an icon; the label is its tooltip and its accessible name. */
export function IconButton({ icon: Icon, label, ...props }: IconButtonProps) {
  return (
    <Button variant="ghost" size="icon-sm" aria-label={label} title={label} {...props}>
      <Icon aria-hidden />
    </Button>
  );
}
