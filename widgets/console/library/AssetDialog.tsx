import { Button } from "@openai/apps-sdk-ui/components/Button";
import type { ReactNode } from "react";
import { Facts } from "../../shared/Facts.tsx";
import { Notice } from "../../shared/Notice.tsx";
import { change, download, read } from "../api/client.ts";
import { useLoad, useTask } from "../api/hooks.ts";
import { anything, type Asset, type AssetDetail, assetDetail } from "../api/schema.ts";
import { confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { Await } from "../ui/layout.tsx";
import { type Look, StateBadge } from "../ui/StateBadge.tsx";
import { announce } from "../ui/Toast.tsx";
import { capitalised, counted, dateAndTime, money, PROVIDERS } from "../words.ts";
import { Picture } from "./Picture.tsx";

const STATUSES: Record<Asset["status"], Look | undefined> = {
  completed: undefined,
  processing: { label: "Being made", color: "info" },
  review: { label: "Awaits a choice", color: "info" },
  failed: { label: "Failed", color: "danger" },
  unknown: { label: "Outcome unknown", color: "warning" },
};

export function kindName(kind: string): string {
  return capitalised(kind.replace("_", " "));
}

export function AssetTiles({ label, assets }: { label: string; assets: Asset[] }): ReactNode {
  return (
    <ul
      aria-label={label}
      className="grid grid-cols-[repeat(auto-fill,minmax(7rem,1fr))] gap-3 not-in-[dialog]:md:grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))]"
    >
      {assets.map(({ id, title, kind, size, status }) => {
        const look = STATUSES[status];
        return (
          <li key={id}>
            <button
              type="button"
              className="grid w-full cursor-pointer grid-cols-1 justify-items-start gap-0.5 rounded-xl text-start hover:opacity-85"
              onClick={() => showAsset(id, title)}
            >
              <Picture
                id={id}
                size="thumbnail"
                version={status}
                className="mb-1 aspect-square w-full rounded-xl"
              />
              <span dir="auto" className="line-clamp-2 text-sm font-medium">{title}</span>
              <span className="text-xs text-secondary">
                {kindName(kind)}
                {size && ` · ${size.replace("x", "×")}`}
              </span>
              {look && <StateBadge look={look} />}
            </button>
          </li>
        );
      })}
    </ul>
  );
}

function askToDelete({ id, title, isAtPixelLab, children }: AssetDetail): void {
  const consequence = [
    "Its record and this server's copies of its files are deleted for good, and its id stops working.",
    children.length > 0 && "What was made from it stays.",
    isAtPixelLab && "The original stays in the PixelLab account.",
  ];
  confirmFirst({
    title: `Delete ${title}?`,
    consequence: consequence.filter(Boolean).join(" "),
    verb: "Delete asset",
    async act() {
      await change("DELETE", `/assets/${encodeURIComponent(id)}`, anything);
      announce(`Deleted ${title}.`);
    },
  });
}

function Relatives(
  { title, assets, note }: { title: string; assets: Asset[]; note?: string | false },
): ReactNode {
  if (assets.length === 0 && !note) return null;
  return (
    <div className="grid grid-cols-1 gap-2">
      <h3 className="text-sm font-semibold">{title}</h3>
      {assets.length > 0 && <AssetTiles label={title} assets={assets} />}
      {note && <p className="text-xs text-secondary">{note}</p>}
    </div>
  );
}

function costOf({ cost }: AssetDetail): string | undefined {
  if (!cost) return undefined;
  const units = counted(cost.count, PROVIDERS[cost.provider].unit);
  return cost.money ? `${units}, ${money(cost.money.amount, cost.money.currency)}` : units;
}

function Details({ asset }: { asset: AssetDetail }): ReactNode {
  const { id, title, description, status, keptUntil, deletedParents } = asset;
  const saving = useTask();
  return (
    <>
      <Picture
        id={id}
        size="preview"
        version={status}
        alt={title}
        className="h-[min(22rem,45dvh)] w-full rounded-xl"
      />
      {asset.error && <Notice tone="danger">{asset.error}</Notice>}
      {description && description !== title && (
        <p dir="auto" className="text-sm whitespace-pre-wrap">{description}</p>
      )}
      <div className="flex flex-wrap gap-2">
        {asset.canDownload && (
          <Button
            color="info"
            loading={saving.busy}
            inert={false}
            onClick={() => saving.run(() => download(`/assets/${encodeURIComponent(id)}/download`))}
          >
            Download
          </Button>
        )}
        <Button color="danger" variant="soft" onClick={() => askToDelete(asset)}>Delete</Button>
      </div>
      {saving.error && <Notice tone="danger">{saving.error}</Notice>}
      <Relatives
        title="Made from"
        assets={asset.parents}
        note={deletedParents > 0 && `${counted(deletedParents, "asset")} no longer in the library.`}
      />
      <Relatives
        title="Used to make"
        assets={asset.children}
        note={asset.moreChildren && "Only the newest are shown."}
      />
      <Facts
        facts={[
          ["Kind", kindName(asset.kind)],
          ["State", STATUSES[status]?.label],
          ["Size", asset.size?.replace("x", "×")],
          ["Model", asset.model],
          ["Tags", asset.tags.join(", ")],
          ["Cost", costOf(asset)],
          ["Workspace", asset.workspace],
          ["Made", dateAndTime(asset.createdAt)],
          ["Kept until", keptUntil && dateAndTime(keptUntil)],
          ["Id", <code key="id" className="text-xs select-all">{id}</code>],
        ]}
      />
    </>
  );
}

function AssetBody({ id }: { id: string }): ReactNode {
  const loaded = useLoad(() => read(`/assets/${encodeURIComponent(id)}`, assetDetail));
  return <Await loaded={loaded}>{(asset) => <Details asset={asset} />}</Await>;
}

export function showAsset(id: string, title: string): void {
  openDialog({ title, wide: true, body: <AssetBody key={id} id={id} /> });
}
