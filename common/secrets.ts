import { Buffer } from "node:buffer";
import { createDecipheriv, createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import { Failure } from "./errors.ts";
import { SignedTokens } from "./signed_tokens.ts";

const IV_BYTES = 12;
const TAG_BYTES = 16;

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

  /**
   * AES-GCM, as the IV, the ciphertext and the tag. With a session id in `purpose`, the database and the secret
   * together still open nothing.
   */
  async seal(purpose: string, text: string): Promise<Uint8Array<ArrayBuffer>> {
    const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
    const key = await crypto.subtle.importKey("raw", this.#key(purpose), "AES-GCM", false, ["encrypt"]);
    const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, Buffer.from(text));
    return new Uint8Array(Buffer.concat([iv, new Uint8Array(sealed)]));
  }

  /** Not with Web Crypto, which goes through another thread: most calls to Studio open a sign-in. */
  open(purpose: string, sealed: Uint8Array): Promise<string> {
    try {
      const [iv, rest] = [sealed.subarray(0, IV_BYTES), sealed.subarray(IV_BYTES)];
      const decipher = createDecipheriv("aes-256-gcm", this.#key(purpose), iv, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(rest.subarray(-TAG_BYTES));
      const text = Buffer.concat([decipher.update(rest.subarray(0, -TAG_BYTES)), decipher.final()]);
      return Promise.resolve(text.toString());
    } catch {
      return Promise.reject(secretChanged());
    }
  }

  #key(purpose: string): Uint8Array<ArrayBuffer> {
    return new Uint8Array(createHmac("sha256", this.#secret).update(`seal\n${purpose}`).digest());
  }
}

export function secretChanged(): Failure {
  return new Failure(
    "secret_changed",
    "Stored keys and sign-ins were sealed under another ATELIER_SECRET. Nothing was removed: " +
      "restore the earlier secret, or add the keys and sign in again.",
  );
}
