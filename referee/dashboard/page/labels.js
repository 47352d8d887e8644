// Moves the labels on the table apart, so that none is printed over another.
// @ts-check

const HALO = 0.15; // of a label's height: its dark outline, which its box leaves out
// Where to try it, in its own widths and heights, nearest first. Farther off, it would seem to name something else.
const SHIFTS = [[0, 0], [0, -1], [0, 1], [0.6, 0], [-0.6, 0], [0, -2], [0, 2], [0.6, -1], [-0.6, -1], [0.6, 1], [-0.6, 1], [0, -3], [0, 3]];

const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
const within = (along, span, from, to) => Math.min(Math.max(along, from + span / 2), to - span / 2);

// Figures and directions come first, then the names of units and markers, then those of terrain.
const rank = ({ classList }) => Number(classList.contains("small")) + Number(classList.contains("faint"));

function measured(text) {
  const { width, height } = text.getBBox();
  const [x, y] = ["x", "y"].map((name) => Number(text.getAttribute(name)));
  return { text, x, y, width: width + 2 * HALO * height, height: height * (1 + HALO) };
}

// A label keeps off the `bases` if it can. One that has no room at all is left out, until the table is zoomed in.
export function spreadLabels(group, [width, depth], bases) {
  const labels = [...group.querySelectorAll("text")].sort((a, b) => rank(a) - rank(b)).map(measured);
  const taken = [];
  for (const box of labels) {
    const free = SHIFTS.map(([across, down]) => ({
      ...box,
      x: within(box.x + across * box.width, box.width, 0, width),
      y: within(box.y + down * box.height, box.height, -depth, 0),
    })).filter((place) => !taken.some((other) => overlap(place, other)));
    const place = free.find((each) => !bases.some((base) => overlap(each, base))) ?? free[0];
    box.text.remove();
    if (!place) continue;
    taken.push(place);
    box.text.setAttribute("x", place.x);
    box.text.setAttribute("y", place.y);
    group.append(box.text);
  }
}
