// Copies of the camera's picture: large ones to send, and small ones to judge it by.
/** @import { Size } from "./store.js" */

const MOST_STILL_PIXELS = 3840 * 2160; // more would delay each ruling, and show little more through so small a lens
const SAME_SHAPE = 0.01; // between two ratios of width to height
const JPEG_QUALITY = 0.9;

export const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });

/** @param {Size} size @param {number} mostPixels @returns {Size} */
export function shrunk([width, height], mostPixels) {
  const scale = Math.min(Math.sqrt(mostPixels / (width * height)), 1);
  return [Math.round(width * scale), Math.round(height * scale)];
}

/** The size to send. It is null if the camera's picture is not the shape that it was calibrated at.
 * @param {Size} size @param {Size | null | undefined} calibrated */
export function stillSize(size, calibrated) {
  if (!calibrated) return shrunk(size, MOST_STILL_PIXELS);
  return Math.abs(size[0] / size[1] / (calibrated[0] / calibrated[1]) - 1) < SAME_SHAPE ? calibrated : null;
}

/** A canvas that is used again and again, since an iPhone is slow to free them. */
export class Copy {
  /** @param {CanvasRenderingContext2DSettings} [settings] */
  constructor(settings) {
    this.canvas = document.createElement("canvas");
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false, ...settings }));
  }

  /** @param {Size} size */
  take([width, height]) {
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.pen.imageSmoothingQuality = "high";
    this.pen.drawImage(video, 0, 0, width, height);
    return this;
  }

  pixels() {
    return this.pen.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }

  /** @returns {Promise<Blob | null>} It is null if the phone is out of memory. */
  jpeg(quality = JPEG_QUALITY) {
    return new Promise((resolve) => this.canvas.toBlob(resolve, "image/jpeg", quality));
  }
}

/** It holds the picture of the latest glance. */
export const small = new Copy({ willReadFrequently: true });
