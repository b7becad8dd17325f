import { X } from "lucide-react";
import { IconButton } from "@/components/ui/button";
import { FileCard, isImage, useObjectUrl } from "./FileCard";
import { t } from "./strings";

interface PendingFilesProps {
  files: File[];
  onChange: (files: File[]) => void;
}

/** The files that will go with the question being written. */
export default function PendingFiles({ files, onChange }: PendingFilesProps) {
  return (
    <ul className="flex gap-2 overflow-x-auto px-2.5 pt-2.5">
      {files.map((file, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two pasted images share a name
        <PendingFile key={index} file={file} onRemove={() => onChange(files.toSpliced(index, 1))} />
      ))}
    </ul>
  );
}

function PendingFile({ file, onRemove }: { file: File; onRemove: () => void }) {
  const imageUrl = useObjectUrl(isImage(file.type) ? file : undefined);
  return (
    <li className="flex shrink-0 items-center rounded-2xl border pr-1.5">
      <FileCard name={file.name} size={file.size} imageUrl={imageUrl} />
      <IconButton icon={X} label={t("remove", { name: file.name })} onClick={onRemove} />
    </li>
  );
}
