/** What Deno does before a program starts, and Node leaves to the program. */
import { readFileSync } from "node:fs";
import process from "node:process";
import { Failure } from "../errors.ts";
import { envFile } from "./env_file.ts";

/** What is set already is kept. */
async function loadEnvFile(): Promise<void> {
  const path = envFile();
  if (!path) return;
  const { parseEnv } = await import("node:util");
  // Node's own reader takes a byte order mark for part of the first name.
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  for (const [name, value] of Object.entries(parseEnv(text))) process.env[name] ??= value;
}

/** Gives DENO_CERT and DENO_TLS_CA_STORE their meaning here too, so that one configuration serves both runtimes. */
async function trustCertificates(): Promise<void> {
  const [file, stores] = [process.env.DENO_CERT?.trim(), process.env.DENO_TLS_CA_STORE?.trim()];
  if (!file && !stores) return;
  const { getCACertificates, setDefaultCACertificates } = await import("node:tls");
  try {
    const roots = (stores || "mozilla").split(",").map((name) => name.trim()).flatMap((name) => {
      if (name === "system") return getCACertificates("system");
      if (name === "mozilla") return getCACertificates("default");
      throw new Error(`Unknown certificate store ${name}`);
    });
    setDefaultCACertificates(file ? [...roots, readFileSync(file, "utf8")] : roots);
  } catch (cause) {
    const message =
      "The certificates to trust could not be loaded. Correct or remove DENO_CERT (the full path " +
      "of a PEM file) and DENO_TLS_CA_STORE.";
    throw new Failure("bad_setting", message, { cause });
  }
}

export async function prepareNode(): Promise<void> {
  await loadEnvFile();
  await trustCertificates();
}
