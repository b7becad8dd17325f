import { useEffect, useState } from "react";
import { toastError } from "@/components/ui/toast";
import { download } from "@/lib/download";
import { type Attachment, chat } from "@/state";
import { FileCard, isImage, useObjectUrl } from "./FileCard";
import { t } from "./strings";

interface SentFilesProps {
  conversationId: string;
  attachments: Attachment[];
}

export default function SentFiles({ conversationId, attachments }: SentFilesProps) {
  return (
    <div className="flex max-w-full flex-wrap items-end justify-end gap-2">
      {attachments.map((attachment) => (
        <SentFile key={attachment.id} conversationId={conversationId} {...attachment} />
      ))}
    </div>
  );
}

function SentFile(props: Attachment & { conversationId: string }) {
  const { conversationId, id, name, mediaType, size } = props;
  const [image, setImage] = useState<Blob>();
  const imageUrl = useObjectUrl(image);

  useEffect(() => {
    // An image that cannot be had stays a card, and a click on that says why.
    if (isImage(mediaType)) chat.readAttachment(conversationId, id).then(setImage, console.warn);
  }, [conversationId, id, mediaType]);

  const save = async () => download(name, await chat.readAttachment(conversationId, id));

  return (
    <button
      type="button"
      title={t("download", { name })}
      className="max-w-full overflow-hidden rounded-2xl border bg-card transition-colors hover:bg-muted"
      onClick={() => save().catch(toastError)}
    >
      {imageUrl ? (
        <img src={imageUrl} alt={name} className="h-40 min-w-20 max-w-64 object-cover" />
      ) : (
        <FileCard name={name} size={size} />
      )}
    </button>
  );
}
