import { mount } from "../kit/mount.tsx";
import { AssetsCard } from "./AssetsCard.tsx";
import { assetResult } from "./schema.ts";

mount(assetResult, AssetsCard);
