import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Check } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Connect, FirstCall } from "./access/Connect.tsx";
import { NewKey } from "./access/KeyForm.tsx";
import { read, readPage } from "./api/client.ts";
import { LIVE_MS, useLoad } from "./api/hooks.ts";
import { type AccessKey, accessKey, health, type IssuedKey, type Pool, type Status } from "./api/schema.ts";
import { Link, redirect } from "./navigation.tsx";
import { AddKeys } from "./pool/AddKeys.tsx";
import { workingKeys } from "./pool/states.ts";
import { Copyable } from "./ui/Copyable.tsx";
import { Await, BOX, Page, Panel } from "./ui/layout.tsx";
import { counted, PROVIDERS } from "./words.ts";

const KEYS_READ = 20;

interface Setup {
  pools: Pool[];
  /** The newest. */
  keys: AccessKey[];
  hasMoreKeys: boolean;
}

async function readSetup(): Promise<Setup> {
  const [{ providers }, { items, cursor }] = await Promise.all([
    read("/keys/health", health),
    readPage("/mcp-keys", accessKey, KEYS_READ),
  ]);
  return { pools: providers, keys: items, hasMoreKeys: cursor !== undefined };
}

/** `/admin` itself: the first steps until a client has called or there are many keys, and the pool from then on. */
export function Landing(): ReactNode {
  const loaded = useLoad(readSetup);
  useEffect(() => {
    if (!loaded.data) return;
    const { keys, hasMoreKeys } = loaded.data;
    redirect(hasMoreKeys || keys.some((key) => key.lastUsedAt) ? "/admin/keys" : "/admin/start");
  }, [loaded.data]);
  return <Await loaded={loaded}>{() => null}</Await>;
}

interface StepProps {
  position: number;
  current: number;
  done: boolean;
  title: string;
  detail: ReactNode;
  action?: ReactNode;
  /** Shown while this is the current step. */
  children: ReactNode;
}

function Step({ position, current, done, title, detail, action, children }: StepProps): ReactNode {
  const open = position === current;
  const heading = useRef<HTMLHeadingElement>(null);
  const wasOpen = useRef(open);
  useEffect(() => {
    if (open && !wasOpen.current) heading.current?.focus();
    wasOpen.current = open;
  }, [open]);
  const look = done
    ? "bg-success-surface text-success"
    : open
    ? "bg-info-solid text-info-solid"
    : "bg-primary-soft-alpha text-secondary";
  return (
    <li aria-current={open && "step"} className={`grid grid-cols-1 gap-4 p-5 ${BOX}`}>
      <div className="flex items-start gap-3.5">
        <span
          aria-hidden="true"
          className={`grid size-8 shrink-0 place-items-center rounded-full text-sm font-semibold ${look}`}
        >
          {done ? <Check className="size-4.5" /> : position}
        </span>
        <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-4 gap-y-2">
          <div className="grid flex-1 basis-56 gap-0.5">
            <h2 ref={heading} tabIndex={-1} className="heading-xs outline-none">
              {title}
              {done && <span className="sr-only">, done</span>}
            </h2>
            <p className="text-sm text-secondary">{detail}</p>
          </div>
          {!open && action}
        </div>
      </div>
      {open && <div className="grid grid-cols-1 gap-4 sm:ps-11.5">{children}</div>}
    </li>
  );
}

function Steps({ pools, keys }: Setup): ReactNode {
  const providers = pools.map(({ provider }) => provider);
  const stocked = pools.filter((pool) => workingKeys(pool) > 0);
  const [addingKeys, setAddingKeys] = useState(stocked.length === 0);
  const [issued, setIssued] = useState<IssuedKey>();
  const connected = keys.some(({ id, lastUsedAt }) => id === issued?.id && lastUsedAt);
  const current = addingKeys ? 1 : issued ? 3 : 2;
  const stock = stocked.map((pool) => counted(workingKeys(pool), `${PROVIDERS[pool.provider].name} key`));
  return (
    <ol className="grid max-w-3xl grid-cols-1 gap-3">
      <Step
        position={1}
        current={current}
        done={stocked.length > 0}
        title="Add a provider key"
        detail={stocked.length > 0
          ? `${stock.join(" and ")} in the pool.`
          : "The account that pays for the work. One provider is enough to begin."}
        action={
          <Button color="secondary" variant="soft" size="sm" onClick={() => setAddingKeys(true)}>
            Add more
          </Button>
        }
      >
        <AddKeys
          providers={providers}
          onDone={() => setAddingKeys(false)}
          onCancel={stocked.length > 0 ? () => setAddingKeys(false) : undefined}
        />
      </Step>
      <Step
        position={2}
        current={current}
        done={issued !== undefined}
        title="Create an access key"
        detail={issued ? `Created ${issued.label}.` : "Your client uses this, and never sees a provider key."}
      >
        <NewKey brief providers={providers} onIssued={setIssued} />
      </Step>
      <Step
        position={3}
        current={current}
        done={connected}
        title="Connect your client"
        detail="Pick your client and paste its configuration. The key is already filled in."
      >
        {issued && <Connect issued={issued} />}
        <FirstCall arrived={connected} />
        {connected && (
          <p className="text-sm text-secondary">
            Ask it for{" "}
            {stocked[0]?.provider === "ark" ? "a picture of a lighthouse" : "a pixel-art knight"}, and watch
            the work in <Link href="/admin/jobs">Jobs</Link>.
          </p>
        )}
      </Step>
    </ol>
  );
}

export function StartPage({ status: { origin, toolsets } }: { status: Status }): ReactNode {
  return (
    <Page title="Get started" detail="From an empty server to a working client.">
      <Await loaded={useLoad(readSetup, "", LIVE_MS)}>
        {(setup) => setup.pools.length > 0 && <Steps {...setup} />}
      </Await>
      {toolsets.includes("studio") && (
        <div className="max-w-3xl">
          <Panel
            title="Dreambooth Studio needs no key"
            detail="Operators add this address to their client and sign in with their own Studio account."
          >
            <div className="px-5 pb-5">
              <Copyable label="Studio address" text={`${origin}/mcp/studio`} />
            </div>
          </Panel>
        </div>
      )}
    </Page>
  );
}
