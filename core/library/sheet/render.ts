/** Arranges labelled pictures in rows, and encodes the sheet within a number of bytes. */
import { type Box, longerOf, type Size } from "../../../common/geometry.ts";
import { type Bitmap, blank, openBitmap, toBitmap } from "../bitmaps.ts";
import { checkerboard, draw, fill, write } from "./canvas.ts";
import { GLYPH_HEIGHT, GLYPH_WIDTH, printable } from "./font.ts";

const GAP = 8;
const TEXT_SCALE = 2;
const LINE = GLYPH_HEIGHT * TEXT_SCALE + 6;
const [PAPER, INK, QUIET_INK] = [255, 0, 50];
const MAX_ZOOM = 16;
const SMALLEST_CELL = 16;

export interface Picture extends Bitmap {
  /** It is scaled smoothly, and never enlarged. Anything else is pixel art. */
  isPhoto?: boolean;
}

export interface Cell {
  label: string;
  /** Absent if it could not be read, which leaves the cell empty. */
  picture?: Picture;
}

export interface Section {
  title?: string;
  cells: Cell[];
  columns: number;
  /** The longest side that a cell may have, however large the sheet is. */
  maxCell: number;
}

interface Arrangement extends Size {
  titles: { text: string; y: number }[];
  cells: (Cell & { box: Box; size: Size })[];
}

function shownSize(picture: Picture | undefined, side: number): Size {
  if (!picture) return { width: Math.min(side, 96), height: Math.min(side, 96) };
  const fitting = side / longerOf(picture);
  const zoom = picture.isPhoto || fitting < 1
    ? Math.min(1, fitting)
    : Math.min(MAX_ZOOM, Math.floor(fitting));
  return { width: Math.ceil(picture.width * zoom), height: Math.ceil(picture.height * zoom) };
}

function textWidth(text: string): number {
  return printable(text).length * GLYPH_WIDTH * TEXT_SCALE;
}

/** A row of sprites that is too long to enlarge is broken into even rows. */
function columnsFor({ cells, columns, maxCell }: Section, sheetSide: number, cellSide: number): number {
  const sides = cells.map(({ picture }) => picture && !picture.isPhoto ? longerOf(picture) : 0);
  const doubled = 2 * Math.max(0, ...sides);
  const fitting = Math.floor((sheetSide - GAP) / (doubled + GAP));
  if (doubled > Math.min(maxCell, cellSide) || fitting >= columns || fitting === 0) return columns;
  return Math.ceil(cells.length / Math.ceil(cells.length / fitting));
}

function arrange(sections: Section[], sheetSide: number, cellSide: number): Arrangement {
  const sheet: Arrangement = { width: 0, height: GAP, titles: [], cells: [] };
  for (const section of sections) {
    const { title, cells, maxCell } = section;
    const columns = columnsFor(section, sheetSide, cellSide);
    if (title) {
      sheet.titles.push({ text: title, y: sheet.height });
      sheet.width = Math.max(sheet.width, Math.min(sheetSide, textWidth(title) + 2 * GAP));
      sheet.height += LINE;
    }
    const columnWidth = Math.floor((sheetSide - GAP) / columns) - GAP;
    const sized = cells.map((cell) => ({
      ...cell,
      size: shownSize(cell.picture, Math.min(columnWidth, maxCell, cellSide)),
    }));
    const labelWidth = Math.min(columnWidth, 200, Math.max(...cells.map(({ label }) => textWidth(label))));
    const width = Math.max(labelWidth, ...sized.map(({ size }) => size.width));
    for (let start = 0; start < sized.length; start += columns) {
      const row = sized.slice(start, start + columns);
      const height = Math.max(...row.map(({ size }) => size.height));
      const y = sheet.height;
      sheet.cells.push(
        ...row.map((cell, column) => ({
          ...cell,
          box: { x: GAP + column * (width + GAP), y, width, height },
        })),
      );
      sheet.width = Math.max(sheet.width, GAP + row.length * (width + GAP));
      sheet.height += height + GAP + (row.some(({ label }) => label) ? LINE + 2 : 0);
    }
  }
  return sheet;
}

function arrangeWithin(sections: Section[], side: number): Arrangement {
  for (let cellSide = side;; cellSide = Math.floor(cellSide * 0.9)) {
    const sheet = arrange(sections, side, cellSide);
    if (sheet.height <= side || cellSide <= SMALLEST_CELL) return sheet;
  }
}

async function paint(sheet: Arrangement): Promise<Bitmap> {
  const canvas = blank(sheet);
  fill(canvas, { x: 0, y: 0, width: sheet.width, height: sheet.height }, PAPER);
  for (const { text, y } of sheet.titles) {
    write(canvas, text, { x: GAP, y, width: sheet.width - 2 * GAP }, TEXT_SCALE, INK);
  }
  for (const { label, picture, box, size } of sheet.cells) {
    const place = { ...size, x: box.x, y: box.y + box.height - size.height };
    write(canvas, label, { ...box, y: box.y + box.height + 2 }, TEXT_SCALE, QUIET_INK);
    if (!picture) {
      write(canvas, "no image", { ...box, y: box.y + Math.floor(box.height / 2) }, TEXT_SCALE, QUIET_INK);
      continue;
    }
    checkerboard(canvas, place);
    const needsSmoothing = picture.isPhoto && picture.width !== size.width;
    const source = needsSmoothing
      ? await toBitmap((await openBitmap(picture)).resize({ ...size, fit: "fill" }))
      : picture;
    draw(canvas, source, place);
  }
  return canvas;
}

export interface EncodedSheet {
  bytes: Uint8Array;
  format: "png" | "jpeg";
}

/** From the most faithful to the smallest. */
async function* encodings(canvas: Bitmap, hasPhotos: boolean): AsyncGenerator<EncodedSheet> {
  const image = (await openBitmap(canvas)).removeAlpha();
  if (!hasPhotos) {
    yield { format: "png", bytes: await image.clone().png({ compressionLevel: 9 }).toBuffer() };
    yield {
      format: "png",
      bytes: await image.clone().png({ palette: true, dither: 0, effort: 1 }).toBuffer(),
    };
    return;
  }
  for (const quality of [80, 55]) {
    yield { format: "jpeg", bytes: await image.clone().jpeg({ quality }).toBuffer() };
  }
}

/** Makes the sheet smaller than `side` if that is what it takes to fit `maxBytes`. */
export async function renderSheet(
  sections: Section[],
  side: number,
  maxBytes: number,
): Promise<EncodedSheet> {
  const hasPhotos = sections.some(({ cells }) => cells.some(({ picture }) => picture?.isPhoto));
  const canvas = await paint(arrangeWithin(sections, side));
  for await (const encoded of encodings(canvas, hasPhotos)) {
    if (encoded.bytes.length <= maxBytes || side < 300) return encoded;
  }
  return await renderSheet(
    sections,
    Math.floor(Math.min(side, longerOf(canvas)) * 0.8),
    maxBytes,
  );
}
