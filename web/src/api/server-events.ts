import { createParser, type EventSourceMessage } from "eventsource-parser";

/**
 * Yields the server-sent events of each network chunk together; a ping yields none. It ends
 * quietly when the connection breaks, since only the events can say whether that was too soon.
 */
export async function* serverEvents(response: Response): AsyncGenerator<EventSourceMessage[]> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (chunk?.value === undefined) return;
    parser.feed(chunk.value);
    yield events.splice(0);
  }
}
