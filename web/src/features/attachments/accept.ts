import { toast } from "@/components/ui/toast";
import { formatBytes } from "@/lib/format";
import { t } from "./strings";

// The gateway's limits, checked here too so that a file is refused before its question is sent.
const MAX_FILES = 20;
const MAX_TOTAL_BYTES = 20_000_000;

/** Adds the files that are within the limits, and says why any other was left out. */
export function acceptFiles(attached: File[], added: File[]): File[] {
  const files = [...attached];
  for (const file of added) {
    const totalBytes = files.reduce((sum, { size }) => sum + size, file.size);
    if (files.length === MAX_FILES) toast(t("tooMany", { limit: MAX_FILES }));
    else if (totalBytes <= MAX_TOTAL_BYTES) files.push(file);
    else toast(t("tooLarge", { name: file.name, limit: formatBytes(MAX_TOTAL_BYTES) }));
  }
  return files;
}
