import type { S3Client } from "@bradenmacdonald/s3-lite-client";
import { type Clock, MINUTE } from "../../common/clock.ts";
import { codeOf, StorageFailure } from "../../common/errors.ts";
import { isFileName, type LastingStorage } from "./storage.ts";

export interface BucketSettings {
  /** `https://endpoint/bucket` or `https://bucket.s3.region.amazonaws.com`, with any folder after it. */
  url: string;
  region?: string;
  accessKeyId?: string;
  secretAccessKey?: string;
  sessionToken?: string;
}

export interface BucketAddress {
  endPoint: string;
  bucket: string;
  prefix: string;
  region: string;
}

const AWS_HOST = /^(?:(.+)\.)?s3(?:[.-]([a-z]{2}(?:-[a-z]+)+-\d))?\.amazonaws\.com$/;

export function bucketAddress(settings: Pick<BucketSettings, "url" | "region">): BucketAddress {
  const url = new URL(settings.url);
  const aws = AWS_HOST.exec(url.hostname);
  const region = aws?.[2] ?? settings.region ?? "us-east-1";
  const bucketInHost = aws?.[1];
  const [bucket, ...folders] = [bucketInHost, ...url.pathname.split("/").map(decodeURIComponent)].filter(
    Boolean,
  );
  if (!bucket) {
    throw new StorageFailure(
      "storage_failed",
      "ATELIER_BUCKET_URL names no bucket. Write it as https://endpoint/bucket.",
    );
  }
  const endPoint = bucketInHost ? `https://s3.${region}.amazonaws.com` : url.origin;
  return { endPoint, bucket, prefix: folders.map((folder) => `${folder}/`).join(""), region };
}

/** Kept files in an S3-compatible bucket. The bucket stays private: files are served through `/files`. */
export function bucketStorage(settings: BucketSettings, clock: Clock): LastingStorage {
  async function withObject<T>(
    name: string,
    action: (client: S3Client, key: string) => Promise<T>,
  ): Promise<T> {
    const { prefix, ...address } = bucketAddress(settings);
    const { accessKeyId: accessKey, secretAccessKey: secretKey, sessionToken } = settings;
    const { S3Client } = await import("@bradenmacdonald/s3-lite-client");
    const late = Promise.withResolvers<never>();
    const cancelLimit = clock.limit(MINUTE, () => late.reject({ code: "no answer in 60 s" }));
    try {
      const client = new S3Client({ ...address, accessKey, secretKey, sessionToken });
      return await Promise.race([action(client, prefix + name), late.promise]);
    } catch (cause) {
      // Only its code is shown, as S3's messages may quote the bucket and the access key id.
      const message = `The storage bucket failed (${codeOf(cause) ?? "no connection"}). ` +
        "The server's owner should check ATELIER_BUCKET_URL and the AWS_* settings.";
      throw new StorageFailure("storage_failed", message, cause);
    } finally {
      cancelLimit();
    }
  }

  function read<T>(name: string, take: (response: Response) => T | Promise<T>): Promise<T | undefined> {
    return withObject(name, async (client, key) => {
      try {
        return await take(await client.getObject(key));
      } catch (error) {
        if (codeOf(error) === "NoSuchKey") return undefined;
        throw error;
      }
    });
  }

  return {
    async put(name, bytes): Promise<void> {
      await withObject(name, (client, key) => client.putObject(key, new Uint8Array(bytes)));
    },
    list: () =>
      withObject("", async (client, prefix) => {
        const names = await Array.fromAsync(client.listObjects({ prefix }), ({ key }) =>
          key.slice(prefix.length));
        return names.filter(isFileName);
      }),
    get: (name) => read(name, (response) => response.bytes()),
    open: (name) => read(name, (response) => response.body ?? undefined),
    delete: (name) => withObject(name, (client, key) => client.deleteObject(key)),
  };
}
