import { FileText } from "lucide-react";
import { useEffect, useState } from "react";
import { formatBytes } from "@/lib/format";

export const isImage = (mediaType: string) => mediaType.startsWith("image/");

export function useObjectUrl(content: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = content && URL.createObjectURL(content);
    setUrl(created);
    return () => (created ? URL.revokeObjectURL(created) : undefined);
  }, [content]);
  return url;
}

interface FileCardProps {
  name: string;
  size: number;
  imageUrl?: string;
}

export function FileCard({ name, size, imageUrl }: FileCardProps) {
  return (
    <span className="flex min-w-0 max-w-52 items-center gap-2.5 p-1.5 pr-3 text-left">
      {imageUrl ? (
        <img src={imageUrl} alt="" className="size-10 shrink-0 rounded-lg object-cover" />
      ) : (
        <FileText
          aria-hidden
          className="size-10 shrink-0 rounded-lg bg-primary/10 p-2.5 text-primary"
        />
      )}
      <span className="min-w-0">
        <span className="block truncate font-medium text-sm">{name}</span>
        <span className="block text-muted-foreground text-xs">{formatBytes(size)}</span>
      </span>
    </span>
  );
}
