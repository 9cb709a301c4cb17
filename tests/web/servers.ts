// What a lab talks to, or stands behind. All listen on loopback ports of their own.

import { expect } from "@playwright/test";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

async function serve(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** For a program that must be told its port before it starts. */
export async function freePort() {
  const { server } = await serve();
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Writes certificate.pem and key.pem. */
export function makeCertificate(lab) {
  return lab.shell(`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost \
    -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout key.pem -out certificate.pem`);
}

/** nginx, with HTTPS. `locations` is its configuration. */
export async function startProxy(lab, port, locations) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  lab.write(
    "nginx.conf",
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        ${locations}
      }
    }`,
  );
  lab.spawn("nginx", "-p", lab.home, "-c", "nginx.conf", "-e", "stderr");
  await expect.poll(() => existsSync(join(lab.home, "nginx.pid"))).toBe(true);
}

/** Serves the bare repositories in a folder to whoever logs in as `login`. */
export async function startPrivateRemote(folder, login) {
  const { url } = await serve((request, response) => {
    const file = join(folder, new URL(request.url, url).pathname);
    if (request.headers.authorization !== `Basic ${btoa(login)}`) response.writeHead(401).end();
    else if (!existsSync(file)) response.writeHead(404).end();
    else response.end(readFileSync(file));
  });
  return url;
}

/** A stand-in for as much of GitHub's API as filing an issue takes. */
export async function startGitHub(token) {
  const issues = [];
  const { url } = await serve(async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (!request.headers.authorization?.endsWith(` ${token}`))
      return reply(401, { message: "Bad credentials" });
    const [, number, part] = /\/issues(?:\/(\d+)(\/\w+)?)?/.exec(request.url) ?? [];
    const sent = request.method === "GET" ? undefined : await json(request);
    if (part) return reply(200, sent ? { id: 1 } : []);
    if (number) return reply(200, Object.assign(issues[number - 1], sent));
    if (!sent) return reply(200, issues);
    const path = `o/r/issues/${issues.length + 1}`;
    issues.push({
      ...sent,
      state: "open",
      url: `${url}/repos/${path}`,
      html_url: `${url}/${path}`,
    });
    return reply(201, issues.at(-1));
  });
  return { url, issues };
}
