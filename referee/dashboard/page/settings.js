// The game's settings, and joining by phone.

import { command, getJson, post, refuse } from "./api.js";
import { button, buttons, byId, choice, fileButton, html, show } from "./dom.js";
import { isHost, mayPlay } from "./ui.js";
import { LEEWAY } from "./words.js";

const SEATS = { blue: "● Blue", red: "◆ Red", spectator: "Spectators" };
const LOGOS = Object.fromEntries([1, 2, 3, 4, 5, 6].map((face) => [face, `A logo on a die is a ${face}`]));

function jumps({ game, round, sides }) {
  const rounds = [round - 1, round, round + 1].filter(Boolean);
  const stop = (turn, words) => [JSON.stringify(turn), words];
  const stops = rounds.flatMap((each) => (game.alternating ? [null] : [0, 1]).flatMap((side) =>
    Object.entries(game.phases).map(([phase, name]) => stop({ round: each, side, phase }, `Round ${each}, ${sides[side] ?? ""} ${name}`))));
  const setup = Object.entries(game.steps).map(([phase, name]) => stop({ round: 1, phase }, `Set-up: ${name}`));
  return Object.fromEntries([["", "Jump to…"], ...setup, ...stops, stop({ round, phase: "over" }, "The end of the game")]);
}

async function showCodes() {
  const seats = await getJson("join").catch((error) => refuse(error.message) && null);
  if (!seats) return;
  show("codes", seats, () => seats.length
    ? seats.map(({ seat, link, code }) => html("a", { href: link }, html("img", { src: code, alt: "" }), SEATS[seat])).concat(
      html("p", {}, "For a stream overlay: ", html("code", {}, `${seats.find(({ seat }) => seat === "spectator").link}&overlay`)))
    : html("p", {}, "Phones cannot reach this referee. Start it again with ", html("code", {}, "referee play --lan"), ", and resume the game."));
  byId("phones").showModal();
}

export function drawSettings(state) {
  const { game, leeway, round, side, phase, demo, replay, question, logo, dice_note } = state;
  const isRolling = question?.may_cancel === false;
  show("settings", [leeway, round, side, phase, game, mayPlay(), isRolling, logo, dice_note], () => !replay && [
    html("h2", {}, "Game"),
    dice_note && html("small", {}, dice_note),
    mayPlay() && [
      round === 1 && choice("Rule set", game.choices, game.rules, (rules) => command("set_rules", { rules })),
      choice("Leeway", LEEWAY, leeway, (chosen) => command("set_leeway", { leeway: chosen })),
      logo && choice("A logo on a die", LOGOS, String(logo), (face) => command("set_logo", { face: Number(face) })),
      !isRolling && choice("Jump to a phase", jumps(state), "", (stop) => command("jump_to", JSON.parse(stop))),
      buttons(game.off.map((rule) => button(`Switch ${rule} back on`, () => command("switch_rule", { rule, on: true })))),
    ],
    buttons(
      html("a", { class: "button", href: "?game=live" }, "Replay so far"),
      html("a", { class: "button", href: "?overlay", target: "_blank" }, "Stream overlay"),
      mayPlay() && fileButton("House rules…", ".toml", async (file) => post("house-rules", { toml: await file.slice(0, 65000).text() })),
      isHost() && button("Join by phone", showCodes),
      isHost() && !demo && button("Put the game away", () => post("setup/put-away")),
    ),
  ]);
}
