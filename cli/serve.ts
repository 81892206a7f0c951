/** Runs the server until it is told to stop. Returns the exit code. */
export async function serve(transport: "http" | "stdio"): Promise<number> {
  const [{ readSettings }, { loadTools }, { runServer }] = await Promise.all([
    import("../common/settings.ts"),
    import("../server/catalogue/load.ts"),
    import("../server/run.ts"),
  ]);
  await runServer(transport, readSettings(Deno.env.toObject()), await loadTools());
  return 0;
}
