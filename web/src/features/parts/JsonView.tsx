import { type ReactNode, useState } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { formatCount } from "@/lib/format";
import { t } from "./strings";

const MEMBERS_PER_PAGE = 50;
const CHARACTERS_PER_PAGE = 4000;
const MEMBERS_OF_A_SMALL_VALUE = 8;

/** Foldable JSON. Only what is unfolded and paged to is rendered, so size costs nothing. */
export function JsonView({ value }: { value: unknown }) {
  return (
    <div className="wrap-anywhere rounded-lg bg-muted/60 px-3 py-2 font-mono text-xs leading-relaxed">
      {isContainer(value) ? <Members container={value} isTop /> : <Scalar value={value} />}
    </div>
  );
}

function isContainer(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function Members({ container, isTop }: { container: object; isTop?: boolean }) {
  const members = Object.entries(container);
  const unfolds = isTop && members.length <= MEMBERS_OF_A_SMALL_VALUE;
  return (
    <Paged total={members.length} pageSize={MEMBERS_PER_PAGE}>
      {(shown) =>
        members
          .slice(0, shown)
          .map(([name, value]) => <Member key={name} name={name} value={value} unfolds={unfolds} />)
      }
    </Paged>
  );
}

function Member({ name, value, unfolds }: { name: string; value: unknown; unfolds?: boolean }) {
  if (!isContainer(value)) {
    return (
      <div>
        <span className="text-muted-foreground">{name}: </span>
        <Scalar value={value} isQuoted />
      </div>
    );
  }
  const size = Object.keys(value).length;
  const count = t("items", { count: formatCount(size) });
  return (
    <Disclosure
      defaultOpen={unfolds && size <= MEMBERS_OF_A_SMALL_VALUE}
      summary={
        <span className="text-xs">
          {name}: {Array.isArray(value) ? `[${count}]` : `{${count}}`}
        </span>
      }
    >
      <div className="border-l pl-3">
        <Members container={value} />
      </div>
    </Disclosure>
  );
}

function Scalar({ value, isQuoted }: { value: unknown; isQuoted?: boolean }) {
  if (typeof value !== "string") {
    return <span className="text-primary">{JSON.stringify(value ?? null)}</span>;
  }
  const text = isQuoted ? `"${value}"` : value;
  return (
    <Paged total={text.length} pageSize={CHARACTERS_PER_PAGE}>
      {(shown) => <span className="whitespace-pre-wrap">{text.slice(0, shown)}</span>}
    </Paged>
  );
}

interface PagedProps {
  total: number;
  pageSize: number;
  children: (shown: number) => ReactNode;
}

function Paged({ total, pageSize, children }: PagedProps) {
  const [shown, setShown] = useState(pageSize);
  return (
    <>
      {children(shown)}
      {shown < total && (
        <button
          type="button"
          className="block min-h-6 font-sans text-primary hover:underline"
          onClick={() => setShown(2 * shown)}
        >
          {t("showMore", { count: formatCount(total - shown) })}
        </button>
      )}
    </>
  );
}
