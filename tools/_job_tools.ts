/** What check_generation and cancel_generation share: their callers and their schemas. */
import { z } from "zod";
import { AuthFailure } from "../common/errors.ts";
import { workspaceOf } from "../core/accounts/workspaces.ts";
import type { Access } from "../core/context.ts";
import { jobOutput } from "../core/jobs/calls.ts";
import type { Ownership } from "../core/jobs/lookup.ts";
import { enabledToolsets, TOOLSETS } from "./_toolsets.ts";

const MAX_JOBS = 100;

/** Either kind of credential. Grants the name that the caller's jobs go under in each toolset it may use. */
export const anyCredential: Access<Ownership[]> = {
  securitySchemes: [{ type: "oauth2", scopes: ["booths:read"] }],
  async admit(context) {
    const owners: Ownership[] = [];
    for (const { name, jobs, jobOwner } of enabledToolsets(context.app.settings)) {
      const owner = jobOwner ? await jobOwner(context) : workspaceOf(context.caller, name);
      owners.push({ toolset: name, kinds: jobs, owner });
    }
    if (owners.some(({ owner }) => owner) || context.caller.accessKey) return owners;
    throw new AuthFailure("studio", "missing", "Sign in, or send an access key, to read a job.");
  },
};

export const jobId = z.string().max(64).optional();
export const jobIds = z.array(z.string().max(64)).min(1).max(MAX_JOBS).optional();

const kindFields = TOOLSETS.flatMap(({ jobs }) => jobs).flatMap(({ output }) =>
  Object.entries(output.partial().shape)
);
const jobs = z.array(z.looseObject(jobOutput.pick({ jobId: true, state: true }).shape)).optional();

export const jobsOutput = z.object({ ...Object.fromEntries(kindFields), ...jobOutput.shape, jobs });
export const briefJobsOutput = z.looseObject({ ...jobOutput.shape, jobs });
