/**
 * Copies state from the worker to the page by its differences. Posting it whole would copy every
 * message for each token, and give each a new identity, so that React would render them all again.
 */

type Fields = Record<string, unknown>;

/** Undefined stands for no change. An item is given by its earlier index, with any change to it. */
export type Patch =
  | { value: unknown }
  | { fields: [name: string, change: Patch | undefined][] }
  | { items: (number | [index: number, change: Patch])[] };

export function diff(before: unknown, after: unknown): Patch | undefined {
  if (Object.is(before, after)) return undefined;
  if (Array.isArray(before) && Array.isArray(after)) return diffItems(before, after);
  if (isFields(before) && isFields(after)) return diffFields(before, after);
  return { value: after };
}

/** Whatever the patch does not change keeps its identity. */
export function applyPatch<Value>(before: Value, patch: Patch | undefined): Value {
  if (!patch) return before;
  if ("value" in patch) return patch.value as Value;
  if ("fields" in patch) {
    const fields = before as Fields;
    const entries = patch.fields.map(([name, change]) => [name, applyPatch(fields[name], change)]);
    return Object.fromEntries(entries);
  }
  const items = before as unknown[];
  return patch.items.map((item) =>
    typeof item === "number" ? items[item] : applyPatch(items[item[0]], item[1]),
  ) as Value;
}

function diffFields(before: Fields, after: Fields): Patch | undefined {
  const fields = Object.keys(after).map((name): [string, Patch | undefined] => [
    name,
    Object.hasOwn(before, name) ? diff(before[name], after[name]) : { value: after[name] },
  ]);
  const isSame = fields.length === Object.keys(before).length && fields.every(([, c]) => !c);
  return isSame ? undefined : { fields };
}

function diffItems(before: unknown[], after: unknown[]): Patch | undefined {
  const indexes = new Map(before.map((item, index) => [identify(item) ?? index, index]));
  const items = after.map((item, position): number | [number, Patch] => {
    const index = indexes.get(identify(item) ?? position);
    if (index === undefined) return [-1, { value: item }];
    const change = diff(before[index], item);
    return change ? [index, change] : index;
  });
  const isSame = items.length === before.length && items.every((item, index) => item === index);
  return isSame ? undefined : { items };
}

/** Lists of messages and conversations shift, so their items are matched by id. */
function identify(item: unknown): unknown {
  return isFields(item) ? (identify(item.message) ?? item.id) : undefined;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
