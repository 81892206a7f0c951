import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StudioUrls } from "../../clients/studio/urls.ts";
import { isLoopback } from "../../common/loopback.ts";
import { envFileProblem } from "../../common/runtime/env_file.ts";
import { readSettings, settingsSchema, unexpandedSettings } from "../../common/settings.ts";
import { connectStdio } from "../../dev/harness/client.ts";
import { launch } from "../../dev/harness/process.ts";
import { startWorld } from "../../dev/harness/world.ts";

const VARIABLES = [
  "${user_config.output_dir}",
  " ${env:MY KEY} ",
  "${KEY:-}",
  "$MY_KEY",
  "%MY_KEY%",
  "{{key}}",
];

Deno.test("any setting that a host has left unexpanded is unset", () => {
  for (const name of Object.keys(settingsSchema.shape)) {
    for (const variable of VARIABLES) {
      assert.deepEqual(readSettings({ [name]: variable }), readSettings({}), `${name}=${variable}`);
      assert.match(unexpandedSettings({ [name]: variable }).join(), new RegExp(`^${name} `));
    }
  }
});

Deno.test("a variable inside a folder unsets it, one in a list is left out, and look-alikes are kept", () => {
  const shells = ["$HOME/art", "$home/art", "$env:UserProfile\\art", "%USERPROFILE%\\art"];
  for (const folder of ["${HOME}/art", "/srv/a-${user_config.x}", ...shells]) {
    assert.deepEqual(
      readSettings({ ATELIER_OUTPUT_DIR: folder, ATELIER_DATA_DIR: folder }),
      readSettings({}),
    );
  }
  assert.deepEqual(readSettings({ ARK_API_KEY: "${user_config.key}, real" }).ARK_API_KEY, ["real"]);
  const real = {
    ATELIER_OUTPUT_DIR: "/srv/$5 art/100%/c$",
    ATELIER_SECRET: "long-enough-${with}-$YMBOLS",
    ATELIER_ADMIN_TOKEN: "$ecretWord",
    ATELIER_BUCKET_URL: "https://example.com/%E4%B8%AD",
  };
  assert.partialDeepStrictEqual(readSettings(real), real);
  assert.deepEqual(unexpandedSettings(real), []);
});

Deno.test("with the output folder unexpanded, images go to the default one", async () => {
  await using world = await startWorld();
  const [home, cwd] = [join(world.folder, "home"), await Deno.makeTempDir({ dir: world.folder })];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const { denoDir } = JSON.parse(new TextDecoder().decode(stdout));
  const env = {
    ...world.env,
    HOME: home,
    USERPROFILE: home,
    DENO_DIR: denoDir,
    ATELIER_OUTPUT_DIR: "${user_config.output_dir}",
  };
  const client = await connectStdio({ ...launch("main.ts", ["--stdio"], env), cwd }, "sdk1");
  const { images } = await client.call("generate_images", { prompt: "a bay", size: "1K" }).finally(() =>
    client.close()
  );
  assert.ok(images[0].path.startsWith(join(home, "Pictures", "Atelier")), images[0].path);
  assert.deepEqual(readdirSync(cwd), []);
});

Deno.test("loopback is known in each spelling, and no look-alike passes", () => {
  for (const name of ["localhost", "LocalHost", "127.0.0.1", "127.8.0.2", "::1", "[::1]"]) {
    assert.ok(isLoopback(name), name);
  }
  for (
    const name of ["localhost.example.com", "127.0.0.1.example.com", "1127.0.0.1", "0.0.0.0", "::", "::11"]
  ) {
    assert.ok(!isLoopback(name), name);
  }
  assert.ok(new StudioUrls("http://127.0.0.2:9000").isLoopback);
});

Deno.test("keys are read as people copy them, and one that could not be sent stops the start", () => {
  for (const name of ["PIXELLAB_API_KEYS", "ARK_API_KEY"] as const) {
    for (const text of ["“one”, ‘two’", "Bearer one, bearer two", "o\u200bne，two\u2060", "one,two,…"]) {
      assert.deepEqual(readSettings({ [name]: text })[name], ["one", "two"]);
    }
    assert.deepEqual(readSettings({ [name]: "…" })[name], []);
    assert.throws(() => readSettings({ [name]: "one,密钥" }), {
      message: `${name} holds a character that no key has. Copy the key again.`,
    });
  }
});

Deno.test("a .env that the runtime would pass over is named, with the cause", () => {
  const path = Deno.makeTempFileSync();
  const problemOf = (text: string, encoding: "utf8" | "utf16le" | "latin1" = "utf8") => {
    writeFileSync(path, text, encoding);
    return envFileProblem(path);
  };
  for (const text of ["", "A=1\nB=é\n", "\uFEFFA=1\r\nB=2\r\n"]) assert.equal(problemOf(text), undefined);
  for (const text of ["\uFEFFA=1\r\n", "A=1\n"]) assert.match(problemOf(text, "utf16le") ?? "", /not UTF-8/);
  assert.match(problemOf("# café\nA=1\n", "latin1") ?? "", /not UTF-8/);
  assert.match(problemOf("A=1\rB=2\r") ?? "", /CR alone/);
  rmSync(path);
  assert.match(envFileProblem(path) ?? "", /could not be read \(ENOENT\)/);
});
