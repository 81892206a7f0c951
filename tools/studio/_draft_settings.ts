/** The parts of a draft that `update_booth_draft` can set, screen by screen. */
import { z } from "zod";
import { briefly } from "../../common/listing.ts";

const on = z.boolean().optional();
const count = (min: number, max: number): z.ZodOptional<z.ZodInt> => z.int().min(min).max(max).optional();
const seconds = (min: number, max: number): z.ZodOptional<z.ZodInt> =>
  briefly(count(min, max).describe("Seconds."));
const retakes = count(-1, 20).describe("-1 is unlimited.");

function screen<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodOptional<z.ZodObject<Shape, z.core.$strict>> {
  return z.strictObject(shape).optional();
}

export const settings = z.strictObject({
  welcome: screen({ startWithPayment: on }),
  capture: screen({
    captureCount: count(1, 10),
    captureCountdown: seconds(1, 15),
    prepTimeout: seconds(5, 300),
    captureTimeout: seconds(30, 1800),
    selfPhotoDuration: seconds(30, 1800),
    gifEnabled: on,
    gifSpeed: count(200, 5000).describe("Milliseconds a frame."),
    recordingEnabled: on,
    recordingSpeed: count(1, 4),
  }),
  retake: screen({
    enabled: on,
    retakeTimeout: seconds(5, 600),
    maxRetakeCount: retakes,
    maxRetakeSession: retakes,
  }),
  select: screen({ enabled: on, selectionTimeout: seconds(10, 600) }),
  frame: screen({ displayFrameTitle: on }),
  filter: screen({ enabled: on, useLivePreview: on, applyAfterCapture: on }),
  checkout: screen({ enabled: on, promoEnabled: on, checkoutTimeout: seconds(10, 600) }),
  payment: screen({ enabled: on, paymentTimeout: seconds(30, 900) }),
  result: screen({
    askUserConsent: on,
    emailEnabled: on,
    reprintEnabled: on,
    resultTimeout: seconds(10, 600),
    reprintTimeout: seconds(10, 600),
  }),
}).describe("Timeouts, countdown and duration are in seconds.");

const colour = z.string().trim().overwrite((value) => value.replace(/^#?/, "#")).refine(
  (value) => /^#[0-9a-f]{6}$/i.test(value),
  "must be #RRGGBB",
)
  .optional();

export const palette = z.strictObject({
  primaryColor: colour,
  secondaryColor: colour,
  backgroundColor: colour,
});
