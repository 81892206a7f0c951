import { type Data, following, jobId, type Sample, samplesOf } from "./sample.ts";

export function gallerySamples(art: string): Sample[] {
  const sample = samplesOf("gallery", "generate_images");
  const prompt = "A mountain valley at dawn, noon, dusk and night";
  const model = "doubao-seedream-5-0-flash";
  const expires_at = new Date(Date.now() + 86_400_000).toJSON();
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
  const lost = { index: 1, message: "The reply was lost, so it may have been billed." };
  const checked = { card: "generation", tool: "check_generation" };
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
      unknowns: [{ ...lost, index: 3 }],
      note: "1 of 3 images came. Ask the user before paying for more, with repeat set.",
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
      note: "Nothing was sent. The size would be 2K.",
    }),
    sample("history", {
      kind: "image_history",
      count: 4,
      next_cursor: "next",
      images: [...past.slice(0, 3), { ...past[3], url: undefined, expired: true }],
    }, { tool: "list_images" }),
    sample("reopened after its link expired", {
      ...job("done", 1, 1),
      images: [{ ...images[0], expires_at: "2020-01-01T00:00:00Z" }],
    }),
    sample("no longer tracked", job("running", 2), {
      replies: [{ kind: "job", state: "unknown", errorCode: "job_not_found" }],
    }),
    sample("outcome unknown", { ...job("unknown", 0, 1), unknowns: [lost] }),
    sample("Seedream job", job("done", 3, 3), checked),
  ];
}
