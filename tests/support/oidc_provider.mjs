// Runs the oidc-provider package on the port given, with one client and no passwords.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json, text } from "node:stream/consumers";

const fromWeb = createRequire(new URL("../../web/package.json", import.meta.url));
const { default: Provider } = await import(fromWeb.resolve("oidc-provider"));

const FORM = `<!doctype html><title>Provider</title><form method="post">
  <input name="subject" aria-label="Subject"> <button>Authorize</button></form>`;

const port = Number(process.argv[2]);
const people = new Map();

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "threadkeep",
      client_secret: "client-secret",
      redirect_uris: ["http://127.0.0.1"],
    },
  ],
  claims: { email: ["email", "email_verified"], profile: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people.get(sub) }) }),
  renderError: (context, problem) => {
    context.body = problem;
  },
});
// The gateway starts later, on a port of its own choosing.
provider.Client.prototype.redirectUriAllowed = (uri) => uri.endsWith("/api/auth/callback");

async function interact(request, response) {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
  const accountId = new URLSearchParams(await text(request)).get("subject");
  if (!people.has(accountId)) {
    return provider.interactionFinished(request, response, { error: "access_denied" });
  }
  const grant = new provider.Grant({ accountId, clientId: "threadkeep" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serveProtocol = provider.callback();
createServer(async (request, response) => {
  if (request.url.startsWith("/interaction/")) return interact(request, response);
  if (request.url !== "/people") return serveProtocol(request, response);
  const person = await json(request);
  people.set(person.sub, person);
  response.end();
}).listen(port, "127.0.0.1");
