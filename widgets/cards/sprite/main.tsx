import { mount } from "../kit/mount.tsx";
import { sprite } from "./schema.ts";
import { SpriteCard } from "./SpriteCard.tsx";

mount(sprite, SpriteCard);
