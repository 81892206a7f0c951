import { CheckCircleFilled } from "@openai/apps-sdk-ui/components/Icon";
import { LoadingIndicator } from "@openai/apps-sdk-ui/components/Indicator";
import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { Notice } from "../../shared/Notice.tsx";
import type { IssuedKey } from "../api/schema.ts";
import { Copyable } from "../ui/Copyable.tsx";

const CONNECTOR = "connector";

/** For the clients that cannot send a fixed key, and ask for it on a sign-in page instead. */
function Connector({ url }: { url: string }): ReactNode {
  return (
    <>
      <p className="text-sm text-secondary">
        Add a custom connector with this address, and paste the access key on the page that opens.
        {!url.startsWith("https:") && " These services need a public HTTPS address, which this one is not."}
      </p>
      <Copyable label="Address" text={url} />
    </>
  );
}

/** A token that has just been made, and what to paste into each client. */
export function Connect({ issued }: { issued: IssuedKey }): ReactNode {
  const { configurations, token } = issued;
  const [client, setClient] = useState(configurations[0]?.client ?? CONNECTOR);
  const chosen = configurations.find((configuration) => configuration.client === client);
  const options = configurations.map(({ client, label }) => ({ value: client, label }));
  return (
    <div className="grid grid-cols-1 gap-3">
      <Notice tone="caution">Copy what you need now. The key is shown only this once.</Notice>
      <Choice
        label="Client"
        options={[...options, { value: CONNECTOR, label: "ChatGPT, claude.ai" }]}
        value={client}
        onChange={setClient}
      />
      {chosen
        ? (
          <>
            <p className="text-sm text-secondary">{chosen.where}</p>
            <Copyable label={`${chosen.label} configuration`} text={chosen.text} />
          </>
        )
        : <Connector url={issued.url} />}
      <Copyable label="Access key" text={token} />
    </div>
  );
}

export function FirstCall({ arrived }: { arrived: boolean }): ReactNode {
  return (
    <div role="status" className="flex items-center gap-2.5 text-sm">
      <span aria-hidden="true" className="grid size-5 shrink-0 place-items-center">
        {arrived ? <CheckCircleFilled className="size-5 text-success" /> : <LoadingIndicator size={16} />}
      </span>
      {arrived ? <p className="font-medium">Your client is connected.</p> : (
        <p className="text-secondary">
          Waiting for your client. Restart it, then ask it to use one of the tools.
        </p>
      )}
    </div>
  );
}
