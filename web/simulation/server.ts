/** The real gateway, as one owner. One request at a time, so that a seed fixes their order. */
import { once } from "node:events";
import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import type { Ledger } from "./ledger";
import type { Call, Model } from "./model";

export interface Request {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface Answer {
  status: number;
  /** A stream's resolves when its reply ends. */
  body: Promise<string>;
  /** Set while the body waits for a reply that the model is holding. */
  runningReplyId?: string;
}

interface Run {
  call: Call;
  streams: Promise<string>[];
}

const agent = new Agent({ keepAlive: true });

/** `started` resolves at the first text, after which the gateway waits for the model. */
function read(response: IncomingMessage) {
  let text = "";
  response.setEncoding("utf8");
  const body = new Promise<string>((resolve) => response.on("close", () => resolve(text)));
  const started = new Promise<void>((resolve) => {
    response.on("data", (chunk) => {
      text += chunk;
      if (chunk.includes('"text-delta"')) resolve();
    });
  });
  response.on("error", () => undefined);
  return { body, started };
}

export class Server {
  /** Replies whose answer the model is holding, by id. */
  readonly runs = new Map<string, Run>();
  requestCount = 0;
  private cookie = "";

  constructor(
    private readonly url: string,
    private readonly model: Model,
    private readonly ledger: Ledger,
  ) {}

  /** It throws if the gateway cannot be reached. */
  async perform(request: Request): Promise<Answer> {
    const { method, path, body } = request;
    const sent = body && JSON.parse(body);
    const isSend = method === "POST" && path === "/api/chat";
    const called = isSend ? this.model.expect(`answer-${sent.replyId}.`) : undefined;
    const response = await this.open(request);
    const status = response.statusCode as number;
    const reading = read(response);
    const answer: Answer = { status, body: reading.body };
    if (status >= 500) this.ledger.sawOutage = true;

    const query = new URL(path, this.url).searchParams;
    const replyId: string | undefined = sent?.replyId ?? query.get("replyId");
    const run = replyId ? this.runs.get(replyId) : undefined;
    const isStream = response.headers["content-type"]?.startsWith("text/event-stream");
    if (replyId && isStream) reading.body.then((text) => this.ledger.noteStream(replyId, text));
    if (run && isStream && query.get("follow") !== "false") {
      run.streams.push(reading.body);
      return { ...answer, runningReplyId: replyId };
    }
    const outcome = await Promise.race([reading.body, ...(called ? [called] : [])]);
    if (typeof outcome !== "string") {
      await Promise.race([reading.started, reading.body]);
      this.ledger.noteModelCall(sent.replyId, sent.message.id, outcome.prompt);
      this.runs.set(sent.replyId, { call: outcome, streams: [reading.body] });
      return { ...answer, runningReplyId: replyId };
    }
    if (run && path.endsWith("/stop") && status < 300) await this.end(replyId as string, run);
    if (path.endsWith("/sync") && status === 200) this.ledger.noteSync(sent, JSON.parse(outcome));
    return answer;
  }

  async finishRun(replyId: string): Promise<void> {
    const run = this.runs.get(replyId);
    run?.call.finish();
    if (run) await this.end(replyId, run);
  }

  async json<Body>(method: string, path: string, body?: unknown) {
    const headers = { "Content-Type": "application/json" };
    const answer = await this.perform({ method, path, headers, body: JSON.stringify(body) });
    return { status: answer.status, body: JSON.parse(await answer.body) as Body };
  }

  private async end(replyId: string, run: Run): Promise<void> {
    await Promise.all(run.streams);
    this.runs.delete(replyId);
  }

  private async open({ method, path, headers, body }: Request): Promise<IncomingMessage> {
    this.requestCount++;
    const options = { agent, method, headers: { ...headers, Cookie: this.cookie } };
    const outgoing = httpRequest(this.url + path, options);
    if (body) outgoing.setHeader("Content-Length", Buffer.byteLength(body));
    const [response] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
    this.cookie ||= response.headers["set-cookie"]?.[0]?.split(";")[0] ?? "";
    return response;
  }
}
