// Tells when something has moved over the table. Drifting exposure and focus, flicker and soft shadows do not count.

export const GLANCE_PIXELS = 640 * 480; // a die at the far end still covers a few cells
const CELL_PX = 2; // averaging these takes out most of the sensor's noise
const BLACK_LEVEL = 35; // keeps the noise in dark paint from swamping the logs
const LIGHT_CELLS = 5; // each way. Whatever changes alike over so wide a patch is the light
const UNEVEN_LIGHT = 1.3; // pale paint may follow the light this much more than its patch does
const LEAST_CHANGE = 0.09; // in logs: about 15 of 255, on a middling grey
const EDGE_PLAY = 0.4; // of the contrast round a cell: a shaky stand or a hunting focus changes it by this much
const FEWEST_CELLS = 4; // that must change side by side
const FORGETTING = 0.98; // at each glance, which is a memory of about five seconds
const RESTLESS = 6; // changes in that memory. A hand passes on, but a flickering lamp on a model does not
const LAMP_CELLS = 150; // the most that such lamps are taken to light
const TILES = 3; // each way
const MOST_TILES = 6; // players seldom stir so many of them at once, and a phone that is carried stirs them all
const AROUND_TABLE = 0.01; // of the picture's width, for a base that overhangs the edge

/** A small picture, as the logs of its three colours. In logs, a change of light is only an offset. */
export class Glance {
  /** @param {{ data: Uint8ClampedArray, width: number, height: number }} picture */
  constructor({ data, width: across, height: down }) {
    const [width, height] = [Math.floor(across / CELL_PX), Math.floor(down / CELL_PX)];
    this.width = width;
    this.height = height;
    this.colours = [0, 1, 2].map((colour) => {
      const logs = new Float32Array(width * height);
      for (let y = 0; y < height; y++)
        for (let x = 0; x < width; x++) {
          const top = 4 * CELL_PX * (y * across + x) + colour;
          const below = top + 4 * across;
          logs[y * width + x] = LOG_OF_SUM[data[top] + data[top + 4] + data[below] + data[below + 4]];
        }
      return logs;
    });
  }

  /** `light` is a log. `sharpness` falls with blur, and not with the light. */
  quality() {
    const green = this.colours[1];
    let [light, sharpness] = [0, 0];
    for (let cell = this.width; cell < green.length; cell++) {
      light += green[cell];
      sharpness += (green[cell] - green[cell - 1]) ** 2 + (green[cell] - green[cell - this.width]) ** 2;
    }
    return { light: light / green.length, sharpness: sharpness / green.length };
  }
}

const LOG_OF_SUM = Float32Array.from({ length: 4 * 255 + 1 }, (_, sum) => Math.log(sum / 4 + BLACK_LEVEL));

/** Which cells lie on the table. With no outline they all do.
 * @param {Glance} glance @param {number[][] | null} outline In shares of the picture's width and height. */
function cellsInside({ width, height }, outline) {
  if (!outline) return new Float32Array(width * height).fill(1);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [x, y] of outline) pen.lineTo(x * width, y * height);
  pen.closePath();
  Object.assign(pen, { lineWidth: 2 * AROUND_TABLE * width, lineJoin: "round" });
  pen.fill();
  pen.stroke();
  const { data } = pen.getImageData(0, 0, width, height);
  return Float32Array.from({ length: width * height }, (_, cell) => Number(data[4 * cell + 3] > 127));
}

/** For each cell, the sum of the values within `reach` of it along a row and a column.
 * @param {Float32Array} values @param {number} width @param {number} reach */
function boxSums(values, width, reach) {
  const height = values.length / width;
  /** @param {Float32Array} from @param {number} lines @param {number} gap @param {number} length @param {number} step */
  function along(from, lines, gap, length, step) {
    const sums = new Float32Array(from.length);
    for (let start = 0; start < lines * gap; start += gap) {
      let sum = 0;
      for (let place = -reach; place < length; place++) {
        if (place + reach < length) sum += from[start + (place + reach) * step];
        if (place > reach) sum -= from[start + (place - reach - 1) * step];
        if (place >= 0) sums[start + place * step] = sum;
      }
    }
    return sums;
  }
  return along(along(values, height, width, width, 1), width, 1, height, width);
}

/** @param {Float32Array} logs @param {number} cell @param {number} width */
function contrastAt(logs, cell, width) {
  const around = [cell - 1, cell + 1, cell - width, cell + width].map((other) => logs[other] ?? logs[cell]);
  return Math.max(...around, logs[cell]) - Math.min(...around, logs[cell]);
}

/** Compares each glance with the last in which anything moved, so that a slow hand adds up to a change. */
export class Watch {
  /** @param {Glance} first @param {number[][] | null} outline In shares of the picture's width and height. */
  constructor(first, outline) {
    this.earlier = first;
    this.onTable = cellsInside(first, outline);
    this.neighbours = boxSums(this.onTable, first.width, LIGHT_CELLS);
    this.unrest = new Float32Array(this.onTable.length);
  }

  /** @param {Glance} glance @returns {"nothing" | "something" | "the phone"} What has moved. */
  see(glance) {
    const { width, height } = glance;
    const changed = this.changedCells(glance);
    const together = boxSums(changed, width, 1);
    const tiles = new Set();
    let count = 0;
    let hasNews = false;
    for (let cell = 0; cell < changed.length; cell++) {
      this.unrest[cell] *= FORGETTING;
      if (!changed[cell] || together[cell] < FEWEST_CELLS) continue;
      count++;
      if (++this.unrest[cell] < RESTLESS) hasNews = true;
      tiles.add(Math.floor((TILES * (cell % width)) / width) + TILES * Math.floor((TILES * cell) / (width * height)));
    }
    if (count) this.earlier = glance;
    if (!hasNews && count <= LAMP_CELLS) return "nothing";
    return tiles.size >= MOST_TILES ? "the phone" : "something";
  }

  /** @param {Glance} glance */
  changedCells({ colours, width }) {
    const { onTable, neighbours } = this;
    const changed = new Float32Array(onTable.length);
    const change = new Float32Array(onTable.length);
    colours.forEach((now, colour) => {
      const before = this.earlier.colours[colour];
      for (let cell = 0; cell < now.length; cell++) change[cell] = (now[cell] - before[cell]) * onTable[cell];
      const light = boxSums(change, width, LIGHT_CELLS);
      for (let cell = 0; cell < now.length; cell++) {
        if (!onTable[cell]) continue;
        // Black paint and burnt-out highlights follow the light less than the rest, or not at all.
        const gain = (UNEVEN_LIGHT * light[cell]) / neighbours[cell];
        const excess = Math.max(change[cell] - Math.max(gain, 0), Math.min(gain, 0) - change[cell]) - LEAST_CHANGE;
        if (excess <= 0) continue;
        const contrast = Math.min(contrastAt(now, cell, width), contrastAt(before, cell, width));
        if (excess > EDGE_PLAY * contrast) changed[cell] = 1;
      }
    });
    return changed;
  }
}
