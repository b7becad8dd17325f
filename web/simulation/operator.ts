/** Asks the test that started the services to act on them: one line of JSON, and one in return. */
import { createInterface } from "node:readline";

type Order = "kill" | "start" | "back_up" | "restore" | "report";

export class Operator {
  private readonly replies = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

  async ask(order: Order, subject: unknown): Promise<void> {
    process.stdout.write(`${JSON.stringify([order, subject])}\n`);
    if ((await this.replies.next()).done) process.exit(1);
  }
}
