import { clsx } from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { indexAfterKey } from "@/lib/keys";

const GAP = 6;

interface MenuProps {
  /** Renders the button that opens the menu, which must take these props. */
  trigger: (props: ComponentProps<"button">) => ReactNode;
  children: ReactNode;
}

export function Menu({ trigger, children }: MenuProps) {
  const [anchor, setAnchor] = useState<HTMLElement>();
  return (
    <>
      {trigger({
        "aria-haspopup": "menu",
        "aria-expanded": anchor !== undefined,
        onClick: (event) => setAnchor(anchor ? undefined : event.currentTarget),
      })}
      {anchor && (
        <MenuPopup anchor={anchor} onClose={() => setAnchor(undefined)}>
          {children}
        </MenuPopup>
      )}
    </>
  );
}

interface MenuPopupProps {
  anchor: HTMLElement;
  onClose: () => void;
  children: ReactNode;
}

function MenuPopup({ anchor, onClose, children }: MenuPopupProps) {
  const ref = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const popup = ref.current;
    if (!popup) return;
    popup.showPopover();
    placeBeside(anchor, popup);
    (itemsOf(popup)[0] ?? popup).focus();
  }, [anchor]);

  function dismiss() {
    anchor.focus();
    onClose();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const items = itemsOf(event.currentTarget);
    const next = indexAfterKey(event.key, items.indexOf(event.target as HTMLElement), items.length);
    if (next !== undefined) items[next]?.focus();
    else if (event.key === "Escape" || event.key === "Tab") dismiss();
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={ref}
      role="menu"
      popover="manual"
      tabIndex={-1}
      className="max-h-[70dvh] w-max min-w-44 max-w-[min(20rem,90vw)] animate-fade rounded-xl border bg-card p-1 text-foreground shadow-float outline-none"
      onKeyDown={onKeyDown}
      onClick={dismiss}
      // Safari does not focus a pressed button, which would look like focus leaving the menu.
      onMouseDown={(event) => event.preventDefault()}
      onBlur={({ currentTarget, relatedTarget }) => {
        if (relatedTarget !== anchor && !currentTarget.contains(relatedTarget)) onClose();
      }}
    >
      {children}
    </div>
  );
}

function itemsOf(popup: HTMLElement): HTMLElement[] {
  return [...popup.querySelectorAll<HTMLElement>("button:enabled")];
}

/** Below the anchor when there is room, else above, and never off the screen. */
function placeBeside(anchor: HTMLElement, popup: HTMLElement): void {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + popup.offsetHeight + 2 * GAP <= innerHeight;
  const y = fitsBelow ? bottom + GAP : top - popup.offsetHeight - GAP;
  const x = Math.min(left, innerWidth - popup.offsetWidth - GAP);
  popup.style.inset = `${Math.max(y, GAP)}px auto auto ${Math.max(x, GAP)}px`;
}

type MenuItemProps = ComponentProps<"button"> & {
  icon?: LucideIcon;
  destructive?: boolean;
  /** Makes the item one of a set of choices. */
  checked?: boolean;
};

export function MenuItem({ icon: Icon, destructive, checked, children, ...props }: MenuItemProps) {
  const role =
    checked === undefined
      ? { role: "menuitem" }
      : { role: "menuitemradio", "aria-checked": checked };
  return (
    <button
      type="button"
      tabIndex={-1}
      className={clsx(
        "flex min-h-9 w-full items-center gap-2.5 rounded-lg px-2.5 py-1.5 text-left text-sm outline-none focus-visible:bg-accent enabled:hover:bg-accent disabled:opacity-45",
        destructive && "text-destructive",
      )}
      {...role}
      {...props}
    >
      {Icon && <Icon aria-hidden className="size-4 shrink-0" />}
      <span className="min-w-0 flex-1">{children}</span>
      {checked && <Check aria-hidden className="size-4 shrink-0 text-primary" />}
    </button>
  );
}
