import { Textarea } from "@openai/apps-sdk-ui/components/Textarea";
import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { change } from "../api/client.ts";
import { type AddedKeys, addedKeys, type Provider } from "../api/schema.ts";
import { Field, Form } from "../ui/forms.tsx";
import { type Look, StateBadge } from "../ui/StateBadge.tsx";
import { counted, PROVIDERS } from "../words.ts";

type Result = AddedKeys["results"][number];

const OUTCOMES: Record<Result["outcome"], Look> = {
  added: { label: "Added", color: "success" },
  unchecked: { label: "Added unchecked", color: "warning" },
  duplicate: { label: "Already here", color: "secondary" },
  skipped: { label: "Skipped", color: "warning" },
  rejected: { label: "Not added", color: "danger" },
};

interface AddKeysProps {
  providers: Provider[];
  /** Called once every pasted key is in. Otherwise the form stays, and says what became of each. */
  onDone: (summary: string) => void;
  onCancel?: () => void;
}

export function AddKeys({ providers, onDone, onCancel }: AddKeysProps): ReactNode {
  const [chosen, setChosen] = useState("");
  const [keys, setKeys] = useState("");
  const [results, setResults] = useState<Result[]>([]);
  const provider = providers.find((name) => name === chosen) ?? providers[0];
  if (!provider) return null;
  const { name, keysFrom } = PROVIDERS[provider];

  async function add(): Promise<void> {
    setResults([]);
    const reply = await change("POST", "/keys", addedKeys, { provider, keys });
    // The paste stays while any of it is not in, since the reasons refer to its lines.
    if (reply.results.every(({ outcome }) => outcome !== "rejected" && outcome !== "skipped")) setKeys("");
    if (reply.results.some(({ outcome }) => outcome !== "added")) return setResults(reply.results);
    onDone(`Added ${counted(reply.added, `${name} key`)}.`);
  }

  /** One provider's keys must not be sent to the other by a slip. */
  function switchTo(next: string): void {
    setChosen(next);
    setKeys("");
    setResults([]);
  }

  return (
    <Form
      submit="Check and add"
      onSubmit={add}
      cancel={onCancel && { label: results.length > 0 ? "Done" : "Cancel", onClick: onCancel }}
    >
      {providers.length > 1 && (
        <Choice
          label="Provider"
          options={providers.map((value) => ({ value, label: PROVIDERS[value].name }))}
          value={provider}
          onChange={switchTo}
        />
      )}
      <Field
        label={`${name} API keys`}
        hint={`${keysFrom} Paste one or a whole list. Checking them is free.`}
      >
        {(control) => (
          <Textarea
            {...control}
            data-first
            required
            size="lg"
            rows={3}
            className="font-mono"
            spellCheck={false}
            autoCapitalize="off"
            value={keys}
            onChange={(event) => setKeys(event.target.value)}
          />
        )}
      </Field>
      <div role="status" className="empty:absolute">
        {results.length > 0 && (
          <ul className="divide-y divide-(--color-border-subtle) rounded-xl border border-subtle text-sm">
            {results.map(({ masked, outcome, message }, index) => (
              <li key={index} className="flex flex-wrap items-center justify-between gap-1 px-3 py-2">
                <span className="font-mono">{masked}</span>
                <StateBadge look={OUTCOMES[outcome]} />
                {message && <p className="w-full text-xs text-secondary">{message}</p>}
              </li>
            ))}
          </ul>
        )}
      </div>
    </Form>
  );
}
