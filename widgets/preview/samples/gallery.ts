import { type Data, following, jobId, type Sample, samplesOf } from "./sample.ts";

export function gallerySamples(art: string): Sample[] {
  const sample = samplesOf("gallery", "generate_images");
  const prompt = "A mountain valley at dawn, noon, dusk and night";
  const model = "doubao-seedream-5-0-flash";
  const expires_at = "2027-01-03T09:30:00Z";
  const images = [0, 1, 2, 3].map((hour) => ({
    id: `img_${hour}`,
    index: hour + 1,
    url: `${art}/landscape/${hour}`,
    size: "2048x2048",
    expires_at,
  }));
  const job = (state: string, count: number, requested = 4): Data => ({
    kind: "images",
    jobId,
    state,
    prompt,
    model,
    requested,
    count,
    images: images.slice(0, count),
  });
  const past = images.map(({ index: _, ...image }) => ({
    ...image,
    prompt,
    model,
    jobId,
    created_at: "2027-01-02T09:30:00Z",
  }));
  return [
    sample("drawing", job("running", 2), following),
    sample("filling in", job("running", 0), {
      replies: [job("running", 1), job("running", 3), job("done", 4)],
    }),
    sample("finished", job("done", 4)),
    sample("one image", job("done", 1, 1)),
    sample("partly done", {
      ...job("done", 1, 3),
      failures: [{ index: 2, code: "moderated", message: "Moderation refused it, and it was not billed." }],
      unknowns: [{ index: 3, message: "The reply was lost, so it may have been billed." }],
    }),
    sample("estimate", {
      kind: "images",
      dry_run: true,
      prompt,
      model,
      requested: 4,
      count: 0,
      images: [],
      cost: { amount: .8, currency: "CNY" },
    }),
    sample("history", {
      kind: "image_history",
      count: 4,
      images: [...past.slice(0, 3), { ...past[3], url: undefined, expired: true }],
    }, { tool: "list_images" }),
    sample("Seedream job", job("done", 3, 3), { card: "generation", tool: "check_generation" }),
  ];
}
