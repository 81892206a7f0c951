import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useEffect, useState } from "react";
import { useOptions } from "../api/hooks.ts";
import { asset, type Status, type Workspace, workspace as workspaceRow } from "../api/schema.ts";
import { Field, Select } from "../ui/forms.tsx";
import { Await, Page, Panel } from "../ui/layout.tsx";
import { RemoteList } from "../ui/Table.tsx";
import { AssetTiles, kindName } from "./AssetDialog.tsx";
import { askToImport } from "./Import.tsx";

const TYPING_MS = 250;
const TILES_A_PAGE = 24;

function optionOf({ name, accessKeys }: Workspace): { value: string; label: string } {
  const users = [...name === "local" ? ["stdio"] : [], ...accessKeys].join(", ");
  return { value: name, label: users ? `${users} · ${name}` : name };
}

interface AssetsProps {
  kinds: string[];
  known: Workspace[];
  workspace: string;
  onWorkspace: (name: string) => void;
  onMoreWorkspaces?: () => void;
}

function Assets({ kinds, known, workspace, onWorkspace, onMoreWorkspaces }: AssetsProps): ReactNode {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  const [kind, setKind] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const path = `/assets?${new URLSearchParams({ workspace, query, kind })}`;
  return (
    <>
      <div
        role="search"
        className="grid grid-cols-2 gap-3 max-md:*:first:col-span-2 md:grid-cols-[2fr_1.5fr_1fr]"
      >
        <Field label="Search">
          {(control) => (
            <Input
              {...control}
              type="search"
              size="lg"
              placeholder="Names, prompts and tags"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
        </Field>
        <Select
          label="Workspace"
          options={known.map(optionOf)}
          value={workspace}
          onChange={onWorkspace}
          onMore={onMoreWorkspaces}
        />
        <Select
          label="Kind"
          options={[
            { value: "", label: "All" },
            ...kinds.map((value) => ({ value, label: kindName(value) })),
          ]}
          value={kind}
          onChange={setKind}
        />
      </div>
      <Panel title="Newest first">
        <RemoteList
          key={path}
          label="Assets"
          path={path}
          item={asset}
          perPage={TILES_A_PAGE}
          empty={query || kind
            ? "Nothing in this workspace matches."
            : "Nothing yet. What its clients make or add appears here."}
        >
          {(assets) => (
            <div className="px-5 pb-5">
              <AssetTiles label="Assets" assets={assets} />
            </div>
          )}
        </RemoteList>
      </Panel>
    </>
  );
}

export function LibraryPage({ status }: { status: Status }): ReactNode {
  const { data, error, more } = useOptions("/workspaces", workspaceRow);
  const known = data?.toSorted((a, b) => (b.lastAssetAt ?? "").localeCompare(a.lastAssetAt ?? ""));
  const [chosen, setChosen] = useState<string>();
  // It opens on the listed workspace with the newest asset, and stays there when another gets a newer one.
  const workspace = chosen ?? (known && (known[0]?.name ?? "local"));
  useEffect(() => setChosen(workspace), [workspace]);
  return (
    <Page
      title="Library"
      detail="Everything that was made or added, by workspace."
      actions={
        <Button
          color="info"
          size="lg"
          onClick={() => askToImport({ workspace, onImported: setChosen })}
        >
          <Plus aria-hidden="true" />Import
        </Button>
      }
    >
      <Await loaded={{ data: known, error }}>
        {(items) =>
          workspace && (
            <Assets
              kinds={status.assetKinds}
              known={items.some(({ name }) => name === workspace)
                ? items
                : [...items, { name: workspace, accessKeys: [] }]}
              workspace={workspace}
              onWorkspace={setChosen}
              onMoreWorkspaces={more}
            />
          )}
      </Await>
    </Page>
  );
}
