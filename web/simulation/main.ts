/** Runs schedules against a gateway. tests/simulation starts the services, and then this. */
import { Model } from "./model";
import { Operator } from "./operator";
import { Schedule } from "./schedule";
import { disableRealTimeLimits } from "./time";

const [url = "", modelPort, ...seeds] = process.argv.slice(2);

disableRealTimeLimits();
const operator = new Operator();
const model = new Model();
await model.listen(Number(modelPort));

for (const seed of seeds.map(Number)) {
  const schedule = new Schedule(seed, url, model, operator);
  const failure = await schedule.run().catch((error: Error) => error.stack);
  const { ledger, server, trace } = schedule;
  const counts = {
    requests: server.requestCount,
    written: ledger.written.size,
    replies: ledger.finishedIds.size,
    edits: ledger.edits.length,
    deletes: ledger.deletedIds.size,
    restores: Number(ledger.wasRestored),
    outages: Number(ledger.sawOutage),
  };
  await operator.ask("report", { seed, counts, failure, trace: failure && trace });
}
process.exit(0);
