import { toast } from "@/components/ui/toast";
import { formatBytes } from "@/lib/format";
import { t } from "./strings";

// The gateway's limits, checked here too so that a file is refused before its question is sent.
const MAX_FILES = 20;
const MAX_TOTAL_BYTES = 20_000_000;

/** Returns the added files that are within the limits, and says why any other was left out. */
export function acceptFiles(attached: File[], added: File[]): File[] {
  const files = [...attached];
  for (const file of added) {
    const totalBytes = files.reduce((sum, { size }) => sum + size, file.size);
    if (files.length === MAX_FILES) toast(t("tooMany", { limit: MAX_FILES }));
    else if (totalBytes <= MAX_TOTAL_BYTES) files.push(file);
    else toast(t("tooLarge", { name: file.name, limit: formatBytes(MAX_TOTAL_BYTES) }));
  }
  return files.slice(attached.length);
}

/**
 * A picked file is a reference to the disk, which goes bad when the file is edited or moved, and
 * would then fail the transaction that stores it. So the bytes are taken at once.
 */
export async function copyFiles(picked: File[]): Promise<File[]> {
  const copies: File[] = [];
  for (const file of picked) {
    const bytes = await file.arrayBuffer().catch(() => undefined);
    if (bytes) copies.push(new File([bytes], file.name, { type: file.type }));
    else toast(t("unreadable", { name: file.name }));
  }
  return copies;
}
