import { z } from "zod";
import { mount } from "../kit/mount.tsx";
import { AssetsCard } from "./AssetsCard.tsx";
import { PackCard } from "./PackCard.tsx";
import { assetResult, packResult } from "./schema.ts";

// A pack's quote, and the format of its manifest, have no `kind`.
mount(
  z.looseObject({}),
  ({ data }) =>
    data.kind === "pack" || "current" in data || "format" in data
      ? <PackCard data={packResult.parse(data)} />
      : <AssetsCard data={assetResult.parse(data)} />,
);
