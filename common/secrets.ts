import { Buffer } from "node:buffer";
import { createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import { Failure } from "./errors.ts";
import { SignedTokens } from "./signed_tokens.ts";

const IV_BYTES = 12;

/** SHA-256, for naming a credential without keeping it. */
export function digest(text: string): string {
  return hash("sha256", text, "base64url");
}

export function randomToken(bytes = 32): string {
  return randomBytes(bytes).toString("base64url");
}

/** Compares in constant time, whatever the two lengths. */
export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

/** Signs and seals under the server's secret. Each `purpose` has a key of its own. */
export class Secrets {
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** A name for `text` that only this server can work out. To hand one out and check it later, use `tokens`. */
  sign(purpose: string, text: string): string {
    return createHmac("sha256", this.#secret).update(`sign\n${purpose}\n${text}`).digest("base64url");
  }

  tokens(purpose: string): SignedTokens {
    return new SignedTokens(this, purpose);
  }

  /** AES-GCM. With a session id in `purpose`, the database and the secret together still open nothing. */
  async seal(purpose: string, text: string): Promise<Uint8Array<ArrayBuffer>> {
    const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
    const sealed = await crypto.subtle.encrypt(
      { name: "AES-GCM", iv },
      await this.#key(purpose),
      Buffer.from(text),
    );
    return new Uint8Array(Buffer.concat([iv, new Uint8Array(sealed)]));
  }

  async open(purpose: string, sealed: Uint8Array): Promise<string> {
    const algorithm = { name: "AES-GCM", iv: sealed.slice(0, IV_BYTES) };
    try {
      return Buffer.from(
        await crypto.subtle.decrypt(algorithm, await this.#key(purpose), sealed.slice(IV_BYTES)),
      )
        .toString();
    } catch {
      throw secretChanged();
    }
  }

  #key(purpose: string): Promise<CryptoKey> {
    const key = createHmac("sha256", this.#secret).update(`seal\n${purpose}`).digest();
    return crypto.subtle.importKey("raw", new Uint8Array(key), "AES-GCM", false, ["encrypt", "decrypt"]);
  }
}

export function secretChanged(): Failure {
  return new Failure(
    "secret_changed",
    "Stored keys and sign-ins were sealed under another ATELIER_SECRET. Nothing was removed: " +
      "restore the earlier secret, or add the keys and sign in again.",
  );
}
